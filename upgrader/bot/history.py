"""What a plan comes to, in digests, and whether people have turned the same thing down."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from upgrader import versions
from upgrader.bot import reasons
from upgrader.bot.markers import digest
from upgrader.bot.ownership import recipe_for
from upgrader.bot.pulls import state_of
from upgrader.forge.model import PullRequest
from upgrader.index.actions import is_called
from upgrader.plan.model import FileChange, Plan
from upgrader.rulebook.rule import LATEST, Rule, Upgrade, rule_data

MOST_TRACES = 200


def recipe(plan: Plan, message: str) -> str:
    return recipe_for(plan.changes, message)


def target(plan: Plan) -> str:
    rule = plan.resolved
    goals = sorted((u.toolkit, u.to or u.source or "") for u in rule.upgrades)
    windows = sorted((window.toolkit, window.series) for window in rule.support)
    return digest(rule.mode.value, goals, sorted(rule.migrate), *windows)


def recorded(plan: Plan) -> Rule:
    """The resolved rule, so written that it gives the same edits after later releases too."""

    def lasting(upgrade: Upgrade) -> Upgrade:
        if not (upgrade.to or "").startswith("=="):
            return upgrade
        release = (upgrade.to or "").removeprefix("==")
        shorter = {versions.cut(release, n) for n in range(1, len(versions.parts(release)))}
        decisions = (d for d in plan.decisions if is_called(d.mention.toolkit, upgrade.toolkit))
        if shorter.isdisjoint(edit.text.lstrip("vV") for d in decisions for edit in d.edits):
            return upgrade
        return replace(upgrade, to=f"=={versions.major(release)},<={release}")

    return replace(plan.resolved, upgrades=tuple(map(lasting, plan.resolved.upgrades)))


def traces(plan: Plan) -> dict[str, int]:
    """Lines that the plan adds or only removes, each with how often its file then holds it."""
    found = {key: after for change in plan.changes for key, _, after in _moves(change)}
    return dict(sorted(found.items())[:MOST_TRACES])


def undone(change: FileChange, data: bytes) -> list[str]:
    """The traces of the change that a later version of its file lacks."""
    old, new = _lines(change)
    now = Counter(data.splitlines())
    lines = [x for x in new - old if now[x] < new[x]]
    lines += [] if new - old else [x for x in old - new if now[x] > new[x]]
    return [digest(change.path, line) for line in lines]


def declined(plan: Plan, pulls: Sequence[PullRequest]) -> str:
    """Why this plan must not be proposed again; empty if it may be. `pulls` are newest first."""
    for pull, state in _ignoring(pulls):
        if state["ignored"] == "always":
            return f"a person asked on #{pull.number} to ignore it always"
        majors = {(move.toolkit, versions.cut(move.new, 1)) for move in reasons.moves(plan)}
        if state["ignored"] == "major" and majors <= {*_majors(state, jumps_only=False).items()}:
            return f"a person asked on #{pull.number} to ignore this major version"
    for pull in (pull for pull in pulls if pull.mine):
        state = state_of(pull)
        targets = (state.get("target"), state.get("first_target"))
        same = target(plan) in targets if state else pull.title == plan.title
        # `latest` moves on with each patch release, also while the edit stays `@v7`.
        if not (same or state.get("traces") == traces(plan)):
            continue
        if pull.state == "merged":
            return f"#{pull.number} was merged and then reverted" if _undone(plan, state) else ""
        # The bot's own closing ends a retry too, so older refusals no longer count.
        is_open_to_it = state.get("closed") or (
            pull.closed_by_deletion and not state.get("ignored")
        )
        return "" if is_open_to_it else f"#{pull.number} was closed by a person"
    return ""


def without_ignored(rule: Rule, pulls: Sequence[PullRequest]) -> Rule:
    """`latest` and ranges pass over an ignored major, and go on updating the one in use."""
    ignored = [_majors(s, jumps_only=True) for _, s in _ignoring(pulls) if s["ignored"] == "major"]

    def narrowed(upgrade: Upgrade) -> Upgrade:
        clauses = sorted(
            {f"!={each[upgrade.toolkit]}" for each in ignored if upgrade.toolkit in each}
        )
        if not (clauses and upgrade.to) or versions.is_version(upgrade.to):
            return upgrade
        return replace(upgrade, to=",".join([upgrade.to] * (upgrade.to != LATEST) + clauses))

    return replace(rule, upgrades=tuple(map(narrowed, rule.upgrades)))


def is_alike(rule: Rule, state: Mapping[str, Any]) -> bool:
    """Whether the rule moves the same things in the same files as the one in this marker."""

    def scope(data: Mapping[str, Any]) -> list[Any]:
        sources = {name: each.get("from") for name, each in data.get("upgrade", {}).items()}
        return [
            sources,
            sorted(data.get("support", ())),
            *map(data.get, ("mode", "migrate", "paths", "exclude", "where")),
        ]

    return scope(rule_data(rule)) == scope(state["rule"])


def overlaps(plan: Plan, state: Mapping[str, Any]) -> bool:
    """Whether the plan makes some of the marker's edits, and moves all of its toolkits."""
    shares_edits = not traces(plan).keys().isdisjoint(state["traces"])
    return shares_edits and set(plan.rule.toolkits) >= set(state["rule"].get("upgrade", ()))


def _ignoring(pulls: Sequence[PullRequest]) -> list[tuple[PullRequest, Mapping[str, Any]]]:
    closed = ((pull, state_of(pull)) for pull in pulls if pull.state == "closed")
    return [(pull, state) for pull, state in closed if state.get("ignored")]


def _majors(state: Mapping[str, Any], jumps_only: bool) -> dict[str, str]:
    moves = {toolkit: (old, versions.cut(new, 1)) for toolkit, old, new in state.get("moves", ())}
    return {
        toolkit: major
        for toolkit, (old, major) in moves.items()
        if not jumps_only or (major and major not in [versions.cut(each, 1) for each in old])
    }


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
    lines = [(digest(change.path, line), old[line], new[line]) for line in new - old or old - new]
    return lines + [(digest(change.path, "->", change.new_path), 0, 1)] * bool(change.new_path)


def _lines(change: FileChange) -> tuple[Counter[bytes], Counter[bytes]]:
    return Counter(change.old.splitlines()), Counter(change.new.splitlines())
