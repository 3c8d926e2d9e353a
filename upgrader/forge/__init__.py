"""Where pull requests live: GitHub or the local repository, behind one protocol."""
