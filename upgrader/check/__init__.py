"""What `check` reports: contradictions in a tree, and what a change left behind."""
