"""Every version number of a tree, and whose it is. Nothing here knows a rule."""
