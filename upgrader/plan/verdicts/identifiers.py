"""A function, job or stage changes its name together with every reference, or not at all."""

import re
from functools import cache, partial

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import move
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.document import Document

DIGITS = re.compile(r"\d+(?:[._-]\d+)*")

_Use = tuple[Document, int, int]


def decide_identifiers(draft: Draft, upgrade: Upgrade) -> None:
    uses_of = cache(partial(_uses, draft))
    done: set[tuple[str, str | None]] = set()
    for mention in (m for m in draft.changes(upgrade.toolkit) if m.role is Role.IDENTIFIER):
        document = draft.document(mention)
        span = document.word_at(mention.start)
        old, new = document.text[slice(*span)], draft.text_after(document, *span)
        scope = next((s for s in document.scopes_at(mention.start) if s.name == old), None)
        # A function may be called from any file; a job or stage is known only in its own.
        name = (old, None if scope and scope.kind == "function" else mention.path)
        named = [m for use in uses_of(*name) for m in draft.finder.within(upgrade.toolkit, *use)]
        if scope and (uses_of(new, mention.path) or _has_newer_twin(draft, upgrade, mention)):
            inside = draft.finder.within(upgrade.toolkit, document, scope.start, scope.end)
            for each in (m for m in [*inside, *named] if m in draft.decisions):
                draft.keep(each, f"belongs to a {scope.kind} that has a twin for a newer version")
        elif name not in done and old != new:
            done.add(name)
            _rename(draft, uses_of(*name), named, old, new)


def is_superseded(upgrade: Upgrade, version: str, family: list[str]) -> bool:
    if any(versions.compare(other, upgrade.to or "0") == 0 for other in family):
        return True
    return upgrade.source is None and any(versions.compare(o, version) > 0 for o in family)


def _rename(draft: Draft, uses: list[_Use], named: list[Mention], old: str, new: str) -> None:
    for label in (m for m in named if m.role is Role.LABEL and m not in draft.decisions):
        move(draft, label, "follows the name that it repeats")
    if any(draft.text_after(*use) != new for use in uses):
        for mention in filter(draft.changed, named):
            draft.ask(mention, "identifier", f"'{old}' cannot become '{new}' wherever it is used.")


def _has_newer_twin(draft: Draft, upgrade: Upgrade, identifier: Mention) -> bool:
    document = draft.document(identifier)

    def stem(mention: Mention) -> str:
        return DIGITS.sub("", document.text[slice(*document.word_at(mention.start))])

    others = draft.finder.in_file(upgrade.toolkit, identifier.path)
    newer = (m for m in others if m.version != identifier.version and m.role is Role.IDENTIFIER)
    twins = (mention for mention in newer if stem(mention) == stem(identifier))
    return is_superseded(upgrade, identifier.version, [twin.version for twin in twins])


def _uses(draft: Draft, name: str, only_in: str | None) -> list[_Use]:
    documents = [draft.project.document(only_in)] if only_in else draft.project.documents.values()
    pattern = re.compile(rf"{re.escape(name)}(?![\w-])")
    return [
        (document, *found.span())
        for document in documents
        if name in document.text
        for found in pattern.finditer(document.text)
        if not re.match(r"[\w-]", document.text[found.start() - 1 : found.start()])
        and not document.in_comment(found.start())
    ]
