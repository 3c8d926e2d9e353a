"""Keep reports short: one entry for each cause."""

from collections.abc import Iterable

from upgrader.plan.model import Decision


def group_by_reason(decisions: Iterable[Decision]) -> dict[str, list[Decision]]:
    """One decision a line within each reason, in the order of their first places."""
    groups: dict[str, dict[tuple[str, int], Decision]] = {}
    for decision in decisions:
        place = (decision.mention.path, decision.mention.line)
        groups.setdefault(decision.reason, {}).setdefault(place, decision)
    return {reason: list(group.values()) for reason, group in groups.items()}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
