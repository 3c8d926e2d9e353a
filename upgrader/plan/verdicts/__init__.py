"""The verdict on each mention of a toolkit's old version: one module for each role."""
