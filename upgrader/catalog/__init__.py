"""Which releases exist, under which names, and what works with what."""
