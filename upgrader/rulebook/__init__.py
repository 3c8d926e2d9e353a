"""Read and validate rules, toolkits and settings."""
