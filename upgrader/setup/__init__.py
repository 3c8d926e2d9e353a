"""Set a repository up (`init`), and examine its set-up (`doctor`)."""
