"""Names that a vendor publishes and that cannot be derived from a version."""

NAMING = ()
HAZARDS = ()
