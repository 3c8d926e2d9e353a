"""What an upgrade may break in a workflow, although every edit is right."""

from upgrader.plan.draft import Draft


def find_hazards(draft: Draft) -> None:
    """Add to the draft's hazards and notes, once every edit is decided."""
