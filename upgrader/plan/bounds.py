"""Bounds such as `>= 11.7` stay, unless they are a pin in disguise."""

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.roles import bound_operator
from upgrader.plan.draft import Draft
from upgrader.plan.pins import move, write
from upgrader.plan.reach import admit
from upgrader.rulebook.rule import Mode, Upgrade


def decide_bounds(draft: Draft, upgrade: Upgrade, old: list[Mention]) -> None:
    if upgrade.to is None:
        return
    moving = {mention.version for mention in draft.changes(upgrade.toolkit)}
    for bound in draft.finder.mentions(upgrade.toolkit):
        if bound.role is not Role.BOUND or bound in draft.decisions:
            continue
        if bound in old and draft.rule.mode is Mode.REPLACE and _move_window(draft, upgrade, bound):
            continue
        operator = _operator(draft, bound)
        let_old_in = any(versions.satisfies(version, operator, bound.version) for version in moving)
        shuts_out = let_old_in and not versions.satisfies(upgrade.to, operator, bound.version)
        if shuts_out and not _is_feature_gate(draft, bound) and admit(draft, bound):
            title = draft.toolkit(bound.toolkit).title
            question = f"{title} {upgrade.to} falls outside this bound, {operator}{bound.version}."
            draft.ask(bound, "outside-bound", question)
        elif bound in old:
            draft.keep(bound, "a bound, which says what is supported and not what is used")


def _operator(draft: Draft, bound: Mention) -> str:
    return bound_operator(draft.document(bound), bound.start)


def _is_feature_gate(draft: Draft, bound: Mention) -> bool:
    """`if version < 12` has an answer for newer versions too, unless it stops the build."""
    document = draft.document(bound)
    for scope in document.scopes_at(bound.start)[:1]:
        if scope.is_branch and bound.start < scope.header_end:
            return not any(
                s in document.lowered[scope.start : scope.end] for s in ("exit", "fatal")
            )
    return ";" in document.line_text(bound.line) and bound.name.startswith("python")


def _move_window(draft: Draft, upgrade: Upgrade, lower: Mention) -> bool:
    """`>=10.11.0,<10.12.0` admits one series, so it moves like a pin."""
    document, to = draft.document(lower), upgrade.to or ""
    upper = document.text[lower.end : lower.end + 40].replace(" ", "")
    major, minor, *_ = (*versions.numbers(lower.version), -1)
    closing = f"{major}.{minor + 1}"
    if _operator(draft, lower) != ">=" or "." not in to or not upper.startswith(f",<{closing}"):
        return False
    start = document.text.index(closing, lower.end)
    known = draft.finder.within(lower.toolkit, document, start, start + 1)
    end_of_window = (
        known[0] if known else draft.place(document, start, start + len(closing), lower.toolkit)
    )
    move(draft, lower)
    if draft.changed(lower):
        following = f"{versions.major(to)}.{versions.numbers(to)[1] + 1}"
        rest = document.text[start + len(closing) : end_of_window.end]
        write(draft, end_of_window, following + rest, "the end of a range of one series")
    return True
