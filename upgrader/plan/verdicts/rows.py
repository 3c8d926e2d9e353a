"""Branches, functions and rows for one version that do not name the toolkit: `install_118`."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.selectors import ask_for_row
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.model import Scope

_KEY = re.compile(r"(?m)^[ \t]*[\"'\[]{0,2}(\d{1,4}(?:\.\d{1,3}){0,2})[\"'\]]{0,2} ?[:=]")
_TABLE_REACH = 4_000
_NUMBER = r"(\d+(?:[._-]\d+){0,3})"


def spare_rows(draft: Draft, upgrade: Upgrade) -> None:
    """What such a row sets stays. If it is the last of its table, the target needs one too."""
    to = upgrade.to or ""
    for mention in draft.changes(upgrade.toolkit):
        document, series = draft.document(mention), versions.series(mention.version)
        leaves_series = versions.compare(series, to) != 0 and draft.changed(mention)
        row = leaves_series and (_line_for(draft, mention) or _row_for(draft, mention))
        if not row:
            continue
        scope, siblings = row
        reason = f"in the {scope.kind} for {draft.title(upgrade.toolkit)} {series}, which stays"
        for each in draft.changes_within(document, scope.start, scope.end):
            draft.keep(each, reason)
        is_last = upgrade.source or max(map(int, siblings), default=0) <= int(_digits(series))
        if is_last and not any(sibling.startswith(_digits(to)) for sibling in siblings):
            ask_for_row(draft, mention, in_table=len(siblings) > 1)


def _digits(version: str) -> str:
    return "".join(versions.parts(version)[:2])


def _line_for(draft: Draft, mention: Mention) -> tuple[Scope, set[str]] | None:
    """A line whose key is the mention's version, and the keys of the lines like it."""
    document = draft.document(mention)
    start, end = document.line_span(mention.line)
    key = _KEY.match(document.text, start, mention.start)
    if key is None or _digits(key[1]) != _digits(mention.version):
        return None
    if draft.finder.within(mention.toolkit, document, *key.span()):
        return None  # a selector
    keys = _KEY.findall(document.text, max(0, start - _TABLE_REACH), end + _TABLE_REACH)
    return Scope("row", "", start, key.end(), end), set(map(_digits, keys))


def _row_for(draft: Draft, mention: Mention) -> tuple[Scope, set[str]] | None:
    """The scope whose header holds the mention's version, and the numbers of headers like it."""
    if "." not in mention.version:
        return None
    document, (major, minor, *_) = draft.document(mention), versions.parts(mention.version)
    number = re.compile(rf"(?<![\d.]){major}[._-]?{minor}(?:\.\d+)?(?!\d)")
    for scope in document.scopes_at(mention.start):
        if not (scope.is_branch or scope.kind == "function") or mention.start < scope.header_end:
            continue
        header = (scope.start, scope.header_end)
        found = number.search(document.text, *header)
        if found and not draft.finder.within(mention.toolkit, document, *header):
            before = document.text[max(scope.start, found.start() - 8) : found.start()]
            after = document.text[found.end() : found.end() + 1]
            alike = re.findall(re.escape(before) + _NUMBER + re.escape(after), document.text)
            return scope, {"".join(re.split(r"\D", each)[:2]) for each in alike}
    return None
