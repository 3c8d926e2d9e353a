"""Find where a toolkit's version is written."""
