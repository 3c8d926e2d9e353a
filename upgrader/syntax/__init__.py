"""From bytes to values, variables and scopes, with byte offsets."""
