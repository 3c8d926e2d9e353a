"""Apply a rule to a tree: verdicts and edits. Nothing here does I/O."""
