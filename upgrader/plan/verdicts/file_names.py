"""Versions in the names of files, and in references to those files. No file is renamed."""

from functools import cache

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.identifiers import DIGITS, is_superseded
from upgrader.rulebook.rule import Upgrade

_SHORTEST_NAME = 12  # a shorter word, such as `cu118`, may be in a path by chance


def decide_file_names(draft: Draft, upgrade: Upgrade) -> None:
    """A file named for its version is one of a family, or needs a new name."""
    by_path: dict[str, list[Mention]] = {}
    for mention in (m for m in draft.decisions if m.toolkit == upgrade.toolkit):
        if draft.changed(mention) or draft.asked(mention):
            by_path.setdefault(mention.path, []).append(mention)
    title, families = draft.title(upgrade.toolkit), _families(draft) if by_path else {}

    def version_in(path: str) -> str:
        named = draft.finder.in_text(upgrade.toolkit, path)
        return named[-1].version if named else ""

    for path, mentions in by_path.items():
        if not (version := version_in(path)) or versions.compare(version, upgrade.to or "0") == 0:
            continue
        family = filter(None, map(version_in, families.get(DIGITS.sub("", path), ())))
        if is_superseded(upgrade, version, list(family)):
            for mention in mentions:
                draft.keep(mention, f"in a file for {title} {version}, beside one for a newer")
        elif first := next(filter(draft.changed, mentions), None):
            remedy = "Rename it with 'git mv'; references follow."
            draft.hazard(first, "file-name", f"This file's name says {title} {version}.", remedy)


def _families(draft: Draft) -> dict[str, list[str]]:
    families: dict[str, list[str]] = {}
    for path in draft.project.documents:
        families.setdefault(DIGITS.sub("", path), []).append(path)
    return families


def decide_references(draft: Draft, upgrade: Upgrade) -> None:
    """A reference to a file moves only if the file of the new name exists."""
    is_in_a_path = cache(draft.project.listing.__contains__)
    for mention in draft.changes(upgrade.toolkit):
        document = draft.document(mention)
        start, end = document.word_at(mention.start)
        if document.text[start - 1 : start] == "/" and end - start < _SHORTEST_NAME:
            start = document.word_at(start - 1)[0]
        old = document.text[start:end].strip(".-")
        if len(old) < _SHORTEST_NAME or old in mention.path or not is_in_a_path(old):
            continue
        if not is_in_a_path(draft.text_after(document, start, end).strip(".-")):
            question = "This names a file of the repository, and no file has the new name."
            draft.ask(mention, "file-name", question, "Rename or copy the file, then plan again.")
