"""What else changes when an action crosses a version."""

from upgrader.plan.draft import Draft


def migrate(draft: Draft) -> None:
    """Amend the draft, once every ref has its verdict."""
