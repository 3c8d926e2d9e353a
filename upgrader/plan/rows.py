"""Branches and functions that are for one version without naming the toolkit: `install_118`."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.selectors import ask_for_row
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.document import Document
from upgrader.syntax.model import Scope

_NUMBER = r"(\d+(?:[._-]\d+){0,3})"


def spare_rows(draft: Draft, upgrade: Upgrade) -> None:
    """What such a row sets stays. If it is the last of its table, the target needs one too."""
    title, to = draft.toolkit(upgrade.toolkit).title, upgrade.to or ""
    for mention in draft.changes(upgrade.toolkit):
        document = draft.document(mention)
        if not draft.changed(mention) or "." not in mention.version:
            continue
        row = _row_for(draft, document, mention)
        if row is None or versions.compare(versions.series(mention.version), to) == 0:
            continue
        scope, siblings = row
        for each in draft.changes_within(document, scope.start, scope.end):
            draft.keep(
                each,
                f"in the {scope.kind} for {title} {versions.series(mention.version)}, which stays",
            )
        own, target = _digits(mention.version), _digits(to)
        is_newest = upgrade.source is not None or all(int(s) <= int(own) for s in siblings)
        if is_newest and not any(sibling.startswith(target) for sibling in siblings):
            ask_for_row(draft, mention, in_table=len(siblings) > 1)


def _digits(version: str) -> str:
    return "".join(versions.parts(version)[:2])


def _row_for(draft: Draft, document: Document, mention: Mention) -> tuple[Scope, set[str]] | None:
    """The scope whose header holds the mention's version, and the numbers of headers like it."""
    major, minor = versions.parts(mention.version)[:2]
    number = re.compile(rf"(?<![\d.]){major}[._-]?{minor}(?:\.\d+)?(?!\d)")
    for scope in document.scopes_at(mention.start):
        if not (scope.is_branch or scope.kind == "function") or mention.start < scope.header_end:
            continue
        found = number.search(document.text, scope.start, scope.header_end)
        if found and not draft.finder.within(
            mention.toolkit, document, scope.start, scope.header_end
        ):
            before = document.text[max(scope.start, found.start() - 8) : found.start()]
            after = document.text[found.end() : found.end() + 1]
            alike = re.findall(re.escape(before) + _NUMBER + re.escape(after), document.text)
            return scope, {"".join(re.split(r"\D", each)[:2]) for each in alike}
    return None
