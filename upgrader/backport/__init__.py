"""Carry merged work to release branches: pick it, or else make the upgrade again there."""
