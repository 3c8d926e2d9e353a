"""What a plan comes to, in digests, and whether people have turned the same thing down."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from upgrader import versions
from upgrader.bot.markers import digest
from upgrader.bot.pulls import state_of
from upgrader.forge.model import PullRequest
from upgrader.plan.model import FileChange, Plan
from upgrader.rulebook.rule import Rule, Upgrade

MOST_TRACES = 200


def recipe(plan: Plan, message: str) -> str:
    """The same for the same edits, wherever in their files a moving base has put them."""
    edits = []
    for change in sorted(plan.changes, key=lambda change: change.path):
        old, new = _lines(change)
        edits.append((change.path, sorted((old - new).items()), sorted((new - old).items())))
    return digest(message, edits)


def target(plan: Plan) -> str:
    rule = plan.resolved
    goals = sorted((u.toolkit, u.to or u.source or "") for u in rule.upgrades)
    return digest(rule.mode.value, goals, sorted(rule.migrate))


def recorded(plan: Plan) -> Rule:
    """The resolved rule, so written that it gives the same edits after later releases too."""

    def lasting(upgrade: Upgrade) -> Upgrade:
        if not (upgrade.to or "").startswith("=="):
            return upgrade
        release = (upgrade.to or "").removeprefix("==")
        shorter = {versions.cut(release, n) for n in range(1, len(versions.parts(release)))}
        decisions = (d for d in plan.decisions if d.mention.toolkit == upgrade.toolkit)
        if shorter.isdisjoint(edit.text.lstrip("vV") for d in decisions for edit in d.edits):
            return upgrade
        return replace(upgrade, to=f"=={versions.major(release)},<={release}")

    return replace(plan.resolved, upgrades=tuple(map(lasting, plan.resolved.upgrades)))


def traces(plan: Plan) -> dict[str, int]:
    """Lines that the plan adds or only removes, each with how often its file then holds it."""
    found = {key: after for change in plan.changes for key, _, after in _moves(change)}
    return dict(sorted(found.items())[:MOST_TRACES])


def declined(plan: Plan, pulls: Iterable[PullRequest]) -> str:
    """Why this plan must not be proposed again; empty if it may be. `pulls` are newest first."""
    for pull in (pull for pull in pulls if pull.mine):
        state = state_of(pull)
        same = state.get("target") == target(plan) if state else pull.title == plan.title
        # `latest` moves on with each patch release, also while the edit stays `@v7`.
        if not (same or state.get("traces") == traces(plan)):
            continue
        if pull.state == "merged":
            return f"#{pull.number} was merged and then reverted" if _undone(plan, state) else ""
        # The bot's own closing ends a retry too, so older refusals no longer count.
        return "" if state.get("closed") else f"#{pull.number} was closed by a person"
    return ""


def _undone(plan: Plan, state: Mapping[str, Any]) -> bool:
    """Whether a merged edit is gone again, as against an old version newly written elsewhere."""
    merged = state.get("traces", {})
    return any(
        before < merged[key] if after > before else before > merged[key]
        for change in plan.changes
        for key, before, after in _moves(change)
        if key in merged
    )


def _moves(change: FileChange) -> list[tuple[str, int, int]]:
    old, new = _lines(change)
    return [(digest(change.path, line), old[line], new[line]) for line in new - old or old - new]


def _lines(change: FileChange) -> tuple[Counter[bytes], Counter[bytes]]:
    return Counter(change.old.splitlines()), Counter(change.new.splitlines())
