"""Make the edits, and read the result again: a file that they would damage is left as it is."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
lazy import tomllib

from upgrader.index.project import Project
from upgrader.plan.diff import splice
from upgrader.plan.model import Edit, FileChange
from upgrader.plan.proposal import FileMove, outermost
from upgrader.syntax.document import Document
from upgrader.syntax.text import as_bytes

_ALIAS = re.compile(r"\*(?<![^\s\[,]\*)[\w-]+")


def damage(document: Document, edits: Iterable[Edit]) -> str:
    """What the edits would break; empty if nothing."""
    made = outermost(edits)
    if any(later.start < edit.end for edit, later in pairwise(made)):
        return "Two edits would change the same text."
    new = Document(document.path, document.kind, as_bytes(splice(document.text, made)))
    shift, offsets = 0, []
    for edit in made:
        offsets += [edit.start + shift + found.start() for found in re.finditer(r"\d+", edit.text)]
        shift += len(edit.text) - (edit.end - edit.start)
    if faults := set(_faults(new, offsets)):
        faults -= set(_faults(document, [edit.start for edit in made]))
    return min(faults, default="")


def file_changes(
    project: Project, edits: Iterable[Edit], moves: Sequence[FileMove]
) -> list[FileChange]:
    by_path: dict[str, list[Edit]] = {move.path: [] for move in moves}
    for edit in edits:
        by_path.setdefault(edit.path, []).append(edit)
    fates = {move.path: move for move in moves}
    stored = project.tree.read(path for path in fates if not by_path[path])
    changes = []
    for path, made in sorted(by_path.items()):
        data = stored.get(path)
        old = data if isinstance(data, bytes) else as_bytes(project.document(path).text)
        new = as_bytes(splice(project.document(path).text, outermost(made))) if made else old
        change = FileChange(path, old, new, edits=tuple(outermost(made)))
        if (fate := fates.get(path)) is None:
            changes += [change] * (new != old)
        elif fate.is_copy:
            copy = replace(change, path=fate.new_path, old=b"", is_created=True)
            changes.append(replace(copy, model=path, model_data=old))
        elif fate.new_path:
            changes.append(replace(change, new_path=fate.new_path))
        else:
            changes.append(FileChange(path, old, b"", is_deleted=True))
    return changes


def _faults(document: Document, offsets: list[int]) -> Iterator[str]:
    if document.broken or not _loads(document):
        yield f"The edits would not leave this file valid {_format(document)}."
    for found in (
        _ALIAS.finditer(document.text) if document.yaml.roots and "&" in document.text else ()
    ):
        node = document.yaml.at(found.start())
        if node and node.style == "alias" and node.resolved is node:
            yield f"The edits would leave the alias {found[0]} without its anchor."
    nodes = {node for offset in offsets if (node := document.yaml.at(offset))}
    for mapping in {node.parent for node in nodes if node.key and node.parent}:
        names = [child.name for child in mapping.children]
        if len(set(names)) < len(names):
            yield "The edits would give two keys the same name."


def _format(document: Document) -> str:
    ending = document.path.rpartition(".")[2].upper()
    return ending if ending in ("JSON", "TOML") else document.kind.value


def _loads(document: Document) -> bool:
    try:
        if (name := _format(document)) == "JSON":
            json.loads(as_bytes(document.text))
        elif name == "TOML":
            tomllib.loads(as_bytes(document.text).decode("utf-8-sig"))
    except ValueError, RecursionError:
        return False
    return True
