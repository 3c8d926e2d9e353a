"""Branches and functions that are for one version without naming the toolkit: `install_118`."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.selectors import ask_for_row
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.model import Scope

_NUMBER = r"(\d+(?:[._-]\d+){0,3})"


def spare_rows(draft: Draft, upgrade: Upgrade) -> None:
    """What such a row sets stays. If it is the last of its table, the target needs one too."""
    to = upgrade.to or ""
    for mention in draft.changes(upgrade.toolkit):
        document, series = draft.document(mention), versions.series(mention.version)
        leaves_series = "." in series and versions.compare(series, to) != 0
        if not (leaves_series and draft.changed(mention) and (row := _row_for(draft, mention))):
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


def _row_for(draft: Draft, mention: Mention) -> tuple[Scope, set[str]] | None:
    """The scope whose header holds the mention's version, and the numbers of headers like it."""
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
