"""Which versions a change replaced by which. Only the files that differ are searched."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.names import image_toolkits
from upgrader.git.tree import MemoryTree, Tree, paths_that_may_differ
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.plan.planner import mentions_of
from upgrader.rulebook.book import Rulebook
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, kind_of
from upgrader.syntax.text import as_bytes

_NUMBERS = re.compile(r"[0-9a-f]{40,64}|\d[\d._-]*|[\s\"']")
_VALUE = re.compile(r"(?<![a-zA-Z\d])v?\d")
_ACTION = re.compile(r"(?<![\w./-])(\w[\w-]*/[\w.-]+)[\w./-]*@", re.ASCII)


@dataclass(frozen=True)
class Move:
    old: Mention  # in the old tree
    new: Mention


@dataclass(frozen=True)
class Changes:
    before: Index  # these two hold only the build files that differ
    after: Index
    moves: tuple[Move, ...]
    written: tuple[Mention, ...]  # each version that the change wrote, moved or added


@dataclass(frozen=True)
class _Changed:
    """A mention on a line that only one side has."""

    mention: Mention
    hunk: int
    shape: str  # the line without its numbers


@dataclass(frozen=True)
class _Side:
    document: Document
    hunks: dict[int, int]  # by line

    @property
    def text(self) -> str:
        return "\n".join(map(self.document.line_text, self.hunks)).lower()


# From the surest sign that two mentions are one place to the weakest.
_SAME_PLACE: tuple[Callable[[_Changed], Hashable], ...] = (
    lambda each: (each.hunk, each.shape),
    lambda each: each.shape,
    lambda each: (each.hunk, each.mention.role, each.mention.name, each.mention.found_by),
    lambda each: (each.hunk, each.mention.role),
    lambda each: (each.mention.role, each.mention.name, each.mention.found_by),
)


def compare_trees(old: Tree, new: Tree, rulebook: Rulebook, catalog: Catalog) -> Changes:
    before, after = (
        Index(Project(MemoryTree(files), rulebook)) for files in differing_files(old, new)
    )
    pairs = list(_sides(before.project.documents, after.project.documents))
    moves: list[Move] = []
    written: list[Mention] = []
    gone = [side for side, _ in pairs]
    for toolkit in _candidates(gone, before):
        found = [_by_path(mentions_of(index, catalog, toolkit)) for index in (before, after)]
        for pair in pairs:
            removed, added = map(_changed, pair, found)
            if toolkit.startswith("image:"):  # `golang:1.22` is Go's
                claimed = {(m.path, m.start) for m in written}
                added = [a for a in added if (a.mention.path, a.mention.start) not in claimed]
            _drop_unmoved(removed, added)
            written += [each.mention for each in added]
            moves += _pair(removed, added)
    return Changes(before, after, tuple(moves), tuple(written))


def differing_files(old: Tree, new: Tree) -> list[dict[str, bytes]]:
    paths = {p for p in paths_that_may_differ(old, new) if (kind := kind_of(p)) and kind.builds}
    before, after = (
        {p: d for p, d in tree.read(paths.intersection(tree.paths)).items() if isinstance(d, bytes)}
        for tree in (old, new)
    )
    # A checkout may have other line ends than its commit.
    same = {p for p, data in after.items() if data.splitlines() == before.get(p, b"").splitlines()}
    return [{p: files[p] for p in files.keys() - same} for files in (before, after)]


def _sides(old: dict[str, Document], new: dict[str, Document]) -> Iterator[tuple[_Side, _Side]]:
    """Each file's two states. `cuda11.8.sh` may have become `cuda12.4.sh`."""
    gone = {_NUMBERS.sub("", path): document for path, document in old.items() if path not in new}
    for path, after in new.items():
        before = old.get(path) or gone.pop(_NUMBERS.sub("", path), Document(path, after.kind, b""))
        matcher = SequenceMatcher(None, _lines(before), _lines(after))
        sides = _Side(before, {}), _Side(after, {})
        for hunk, (tag, *bounds) in enumerate(matcher.get_opcodes()):
            for side, (start, end) in zip(sides, (bounds[:2], bounds[2:]), strict=True):
                side.hunks.update((at + 1, hunk) for at in range(start, end) if tag != "equal")
        yield sides


def _lines(document: Document) -> list[str]:
    return [line.strip() for line in document.text.split("\n")]


def _candidates(gone: list[_Side], before: Index) -> list[str]:
    """Images come last, so that a toolkit that knows an image has it first."""
    text = "\n".join(side.text for side in gone)
    lines = [line for line in text.split("\n") if line.strip()]
    only_refs = all("uses:" in line for line in lines) and "docker://" not in text
    toolkits = [] if only_refs else before.project.rulebook.toolkit_names
    removed = Document("", Kind.LINES, as_bytes(text))
    named = [name for name in toolkits if before.is_named_in(name, removed)]
    # A line such as `default: '5.3'` names none, and may belong to any.
    if not all(_is_explained(side, line, named, before) for side in gone for line in side.hunks):
        named = toolkits
    return [*sorted(set(_ACTION.findall(text))), *named, *sorted(image_toolkits(text))]


def _is_explained(side: _Side, line: int, toolkits: list[str], before: Index) -> bool:
    text, span = side.document.line_text(line), side.document.line_span(line)
    if "uses:" in text or not _VALUE.search(text):
        return True
    return any(before.within(name, side.document, *span) for name in toolkits)


def _by_path(mentions: list[Mention]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for mention in mentions:
        if mention.version and mention.role is not Role.COMMENT:
            found.setdefault(mention.path, []).append(mention)
    return found


def _changed(side: _Side, found: dict[str, list[Mention]]) -> list[_Changed]:
    return [
        _Changed(m, side.hunks[m.line], _NUMBERS.sub("", side.document.line_text(m.line)))
        for m in found.get(side.document.path, ())
        if m.line in side.hunks
    ]


def _drop_unmoved(removed: list[_Changed], added: list[_Changed]) -> None:
    """A line may be edited, or moved elsewhere, with its version as it was."""
    for key in _SAME_PLACE:
        _match(removed, added, partial(_with_version, key))


def _with_version(key: Callable[[_Changed], Hashable], each: _Changed) -> Hashable:
    return key(each), each.mention.version


def _pair(removed: list[_Changed], added: list[_Changed]) -> list[Move]:
    moves = [move for key in _SAME_PLACE for move in _match(removed, added, key)]
    return [move for move in moves if not versions.within(move.old.version, move.new.version)]


def _match(
    removed: list[_Changed], added: list[_Changed], key: Callable[[_Changed], Hashable]
) -> list[Move]:
    """Take those with equal keys out of both lists, in the order of their places."""
    waiting: dict[Hashable, list[_Changed]] = {}
    for each in added:
        waiting.setdefault(key(each), []).append(each)
    pairs = [(each, partners.pop(0)) for each in removed if (partners := waiting.get(key(each)))]
    for side, taken in ((removed, {old for old, _ in pairs}), (added, {new for _, new in pairs})):
        side[:] = [each for each in side if each not in taken]
    return [Move(old.mention, new.mention) for old, new in pairs]
