"""Whether the names that a plan writes exist, and what must change together with them."""
