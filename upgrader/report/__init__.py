"""Word results for terminals, programs and pull requests."""
