"""Versions in the names of functions, jobs, stages and files."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.model import Verdict
from upgrader.plan.verdicts.pins import move
from upgrader.rulebook.rule import Upgrade

_DIGITS = re.compile(r"\d+(?:[._-]\d+)*")


def decide_file_names(draft: Draft, upgrade: Upgrade) -> None:
    """A file named for its version is one of a family, or needs a new name."""
    title = draft.title(upgrade.toolkit)
    for path in {m.path for m in draft.decisions if m.toolkit == upgrade.toolkit}:
        mentions = [m for m in draft.finder.in_file(upgrade.toolkit, path) if _is_open(draft, m)]
        named = draft.finder.in_text(upgrade.toolkit, path) if mentions else []
        if not named or versions.compare(named[-1].version, upgrade.to or "0") == 0:
            continue
        version, (start, end) = named[-1].version, (named[-1].start, named[-1].end)
        family = [
            draft.finder.in_text(upgrade.toolkit, other)[-1:]
            for other in draft.project.documents
            if other.startswith(path[:start]) and other.endswith(path[end:])
        ]
        if _is_superseded(upgrade, version, [seen.version for last in family for seen in last]):
            for mention in mentions:
                draft.keep(mention, f"in a file for {title} {version}, beside one for a newer")
        elif first := next(filter(draft.changed, mentions), None):
            question = f"This file's name says {title} {version}."
            draft.hazard(
                first, "file-name", question, "Rename it with 'git mv'; references follow."
            )


def decide_references(draft: Draft, upgrade: Upgrade) -> None:
    """A reference to a file moves only if the file of the new name exists."""
    paths = "\n".join(path for path in draft.project.tree.paths if _DIGITS.search(path))
    for mention in draft.changes(upgrade.toolkit):
        document = draft.document(mention)
        start, end = document.word_at(mention.start)
        if document.text[start - 1 : start] == "/" and end - start < 12:
            start = document.word_at(start - 1)[0]
        old = document.text[start:end].strip(".-")
        if len(old) < 12 or old not in paths or old in mention.path:
            continue
        if draft.text_after(document, start, end).strip(".-") not in paths:
            question = "This names a file of the repository, and no file has the new name."
            draft.ask(mention, "file-name", question, "Rename or copy the file, then plan again.")


def decide_identifiers(draft: Draft, upgrade: Upgrade) -> None:
    """A function, job or stage changes its name together with every reference, or not at all."""
    for mention in [m for m in draft.changes(upgrade.toolkit) if m.role is Role.IDENTIFIER]:
        document = draft.document(mention)
        span = document.word_at(mention.start)
        old, new = document.text[slice(*span)], draft.text_after(document, *span)
        scope = next((s for s in document.scopes_at(mention.start) if s.name == old), None)
        is_shared = scope is not None and scope.kind == "function"
        uses = _uses(draft, old, None if is_shared else document.path)
        if scope and (_uses(draft, new, document.path) or _has_newer_twin(draft, upgrade, mention)):
            inside = draft.finder.within(upgrade.toolkit, document, scope.start, scope.end)
            named = [m for use in uses for m in _inside(draft, upgrade, use)]
            for each in (m for m in [*inside, *named] if m in draft.decisions):
                draft.keep(each, f"belongs to a {scope.kind} that has a twin for a newer version")
            continue
        for each in (m for use in uses for m in _inside(draft, upgrade, use)):
            if each.role is Role.LABEL and each not in draft.decisions:
                move(draft, each, "follows the name that it repeats")
        if not all(_follows(draft, use, new) for use in uses):
            question = f"'{old}' cannot become '{new}' everywhere that it is used."
            for each in (
                m for use in uses for m in _inside(draft, upgrade, use) if draft.changed(m)
            ):
                draft.ask(each, "identifier", question)


def _is_open(draft: Draft, mention: Mention) -> bool:
    return mention in draft.decisions and draft.decisions[mention].verdict is not Verdict.KEEP


def _is_superseded(upgrade: Upgrade, version: str, family: list[str]) -> bool:
    if any(versions.compare(other, upgrade.to or "0") == 0 for other in family):
        return True
    return upgrade.source is None and any(versions.compare(o, version) > 0 for o in family)


def _has_newer_twin(draft: Draft, upgrade: Upgrade, identifier: Mention) -> bool:
    document = draft.document(identifier)

    def stem(mention: Mention) -> str:
        return _DIGITS.sub("", document.text[slice(*document.word_at(mention.start))])

    others = draft.finder.in_file(upgrade.toolkit, identifier.path)
    newer = (m for m in others if m.role is Role.IDENTIFIER and m.version != identifier.version)
    twins = (mention for mention in newer if stem(mention) == stem(identifier))
    return _is_superseded(upgrade, identifier.version, [twin.version for twin in twins])


def _uses(draft: Draft, name: str, only_in: str | None) -> list[tuple[str, int, int]]:
    pattern = re.compile(rf"{re.escape(name)}(?![\w-])")
    documents = [draft.project.document(only_in)] if only_in else draft.project.documents.values()
    return [
        (document.path, *found.span())
        for document in documents
        for found in pattern.finditer(document.text)
        if not re.match(r"[\w-]", document.text[found.start() - 1 : found.start()])
        and not document.in_comment(found.start())
    ]


def _inside(draft: Draft, upgrade: Upgrade, use: tuple[str, int, int]) -> list[Mention]:
    return draft.finder.within(upgrade.toolkit, draft.project.document(use[0]), *use[1:])


def _follows(draft: Draft, use: tuple[str, int, int], new: str) -> bool:
    return draft.text_after(draft.project.document(use[0]), *use[1:]) == new
