"""Bounds such as `>= 11.7` stay, unless they are a pin in disguise."""

import re

from upgrader import versions
from upgrader.mentions.bounds import bound_operator
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.reach import admit
from upgrader.plan.verdicts.pins import move, write
from upgrader.rulebook.rule import Mode, Upgrade

_STOPS = re.compile(r"\bexit\b|fatal")
_TEST_OR_PROSE = re.compile(r"\b(?:if|elif|elseif|and|or|message|echo|with)\b|\[ |; ?python")


def decide_bounds(draft: Draft, upgrade: Upgrade, old: set[Mention]) -> None:
    if upgrade.to is None:
        return
    moving = {mention.version for mention in draft.changes(upgrade.toolkit)}
    for bound in draft.finder.mentions(upgrade.toolkit):
        if bound.role is not Role.BOUND or bound in draft.decisions:
            continue
        if bound in old and draft.rule.mode is Mode.REPLACE and _move_window(draft, upgrade, bound):
            continue
        operator = _operator(draft, bound)
        if _shuts_out(draft, bound, upgrade.to, moving) and admit(draft, bound):
            title = draft.title(bound.toolkit)
            question = f"This bound, {operator}{bound.version}, shuts {title} {upgrade.to} out."
            draft.ask(bound, "outside-bound", question)
        elif bound in old:
            draft.keep(bound, "a bound, which says what is supported and not what is used")


def _operator(draft: Draft, bound: Mention) -> str:
    return bound_operator(draft.document(bound), bound.start)


def _shuts_out(draft: Draft, bound: Mention, to: str, moving: set[str]) -> bool:
    """A requirement can. A test such as `if version < 12` can only if its branch ends the build."""
    document, operator = draft.document(bound), _operator(draft, bound)
    before = {versions.satisfies(version, operator, bound.version) for version in moving}
    after = versions.satisfies(to, operator, bound.version)
    if (not after) not in before:
        return False
    for scope in document.scopes_at(bound.start)[:1]:
        if scope.is_branch and bound.start < scope.header_end:
            is_taken = after != ("not " in document.before(bound.start))
            return is_taken and bool(_STOPS.search(document.lowered, scope.header_end, scope.end))
    return not after and not _TEST_OR_PROSE.search(document.line_text(bound.line).lower())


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
