"""Read trees, and commit, pick, fetch and push without a work tree."""
