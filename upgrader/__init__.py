"""Finish toolkit upgrades: every mention is edited, kept with a reason, or asked about."""

__version__ = "0.1.0"
