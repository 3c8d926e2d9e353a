"""Two states of a tree: the build files that differ, and where each old line is now."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from upgrader.check.model import Place
from upgrader.git.tree import MemoryTree, Tree, paths_that_may_differ
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, kind_of

_NUMBERS = re.compile(r"[0-9a-f]{40,64}|\d[\d._-]*|[\s\"']")
_LARGE_BYTES = 65_536
_TOKEN = re.compile(r"\d+(?:[._-]\d+)*|[a-zA-Z]+|\S")


@dataclass(frozen=True)
class Side:
    document: Document
    hunks: dict[int, int] = field(default_factory=dict)  # by each line that only this side has

    @property
    def path(self) -> str:
        return self.document.path


class Diff:
    def __init__(self, old: Tree, new: Index) -> None:
        tree, rulebook = new.project.tree, new.project.rulebook
        was, now = _differing_files(old, tree)
        self.after = new
        # The old tree has only build files, since searching docs and source takes long.
        others = frozenset(tree.paths) - new.project.documents.keys() - new.project.unread.keys()
        self.before = Index(Project(MemoryTree(was, tree, others | set(now) - set(was)), rulebook))
        # The same two states, with only the files that differ.
        self.differing = [Index(Project(MemoryTree(files), rulebook)) for files in (was, now)]
        self.files: list[tuple[Side, Side]] = []
        self._gone = set(was) - set(now)
        self._lines: dict[str, tuple[Document, dict[int, int]]] = {}
        olds, news = (index.project.documents for index in self.differing)
        # `cuda11.8.sh` may have become `cuda12.4.sh`.
        renamed = {shape(path): document for path, document in olds.items() if path not in news}
        for path, after in news.items():
            nothing = Document(path, after.kind, b"")
            self._align(olds.get(path) or renamed.pop(shape(path), nothing), after)
        self._gone.update(set(was) - set(self._lines))

    def locate(self, path: str, start: int, end: int) -> tuple[Document, int] | None:
        """Where a span of an old file starts now; None if the change touched it."""
        old = self.before.project.document(path)
        if path not in self._lines:
            return None if path in self._gone else (old, start)
        (new, lines), line = self._lines[path], old.line_of(start)
        if line not in lines or old.line_of(end) != line:
            return None
        was, now = (
            list(_TOKEN.finditer(d.text, *d.line_span(n)))
            for d, n in ((old, line), (new, lines[line]))
        )
        matcher = SequenceMatcher(None, [t[0] for t in was], [t[0] for t in now], autojunk=False)
        for at, to, size in matcher.get_matching_blocks()[:-1]:
            if was[at].start() <= start and end <= was[at + size - 1].end():
                token = max(n for n in range(size) if was[at + n].start() <= start)
                moved = start + now[to + token].start() - was[at + token].start()
                return (new, moved) if new.text.startswith(old.text[start:end], moved) else None
        return None

    def changed_lines(self, path: str) -> set[int]:
        """Of an old file."""
        return {line for old, _ in self.files if old.path == path for line in old.hunks}

    def near(self, path: str, line: int) -> Place:
        """Where a line of an old file is now, or else the last line before it that is left."""
        new, lines = self._lines[path]
        last = max((each for each in lines if each <= line), default=0)
        return Place.at(new, new.line_span(lines.get(last, 1))[0])

    def _align(self, before: Document, after: Document) -> None:
        old, new = Side(before), Side(after)
        was, now = ([line.strip() for line in each.text.split("\n")] for each in (before, after))
        lines: dict[int, int] = {}
        for hunk, (tag, *bounds) in enumerate(SequenceMatcher(None, was, now).get_opcodes()):
            olds, news = (range(bounds[at] + 1, bounds[at + 1] + 1) for at in (0, 2))
            if tag != "equal":
                old.hunks.update(dict.fromkeys(olds, hunk))
                new.hunks.update(dict.fromkeys(news, hunk))
            else:
                lines.update(zip(olds, news, strict=True))
        # Of the others, a line is the first new one with its text, or else with its shape.
        for key in (str, shape):
            taken, free = set(lines.values()), dict[str, list[int]]()
            for line in (n for n in reversed(new.hunks) if n not in taken):
                free.setdefault(key(now[line - 1]), []).append(line)
            for line in (n for n in old.hunks if n not in lines):
                if alike := free.get(key(was[line - 1])):
                    lines[line] = alike.pop()
        self.files.append((old, new))
        self._lines[before.path] = after, lines


def shape(text: str) -> str:
    """Without its numbers, blanks and quotes."""
    return _NUMBERS.sub("", text)


def _differing_files(old: Tree, new: Tree) -> list[dict[str, bytes]]:
    paths = {p for p in paths_that_may_differ(old, new) if (kind := kind_of(p)) and kind.builds}
    before, after = (
        {p: d for p, d in tree.read(paths.intersection(tree.paths)).items() if isinstance(d, bytes)}
        for tree in (old, new)
    )
    # A checkout may have other line ends than its commit.
    same = {p for p, data in after.items() if data.splitlines() == before.get(p, b"").splitlines()}
    # A large file whose name does not say that it builds is data, and slow to compare.
    sizes = {p: len(data) for files in (before, after) for p, data in files.items()}
    same |= {p for p in sizes if kind_of(p) is Kind.OTHER and sizes[p] > _LARGE_BYTES}
    return [{p: files[p] for p in files.keys() - same} for files in (before, after)]
