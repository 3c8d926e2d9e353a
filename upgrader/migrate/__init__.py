"""Upgrades of GitHub actions: their refs, what must change with them, and what may break."""
