"""One module a command, importing only what it runs."""
