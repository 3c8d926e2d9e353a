"""Work out which branches, pull requests and comments should exist, and mend the difference."""
