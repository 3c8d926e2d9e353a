"""Merge a build file line by line, where git gives up because neighbouring lines differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from upgrader.backport.lines import bare, counterparts, indentation, outline
from upgrader.backport.words import is_swap, merge_line

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_COLLIDES = "the branch has changed these lines too"


@dataclass(frozen=True)
class Stuck:
    """A line of the branch that did not take its change. A rule may still move it."""

    number: int
    line: str
    why: str
    apart: bool = False  # it is on another series


@dataclass
class FileMerge:
    text: str = ""
    found: bool = False  # some of the change has its place in the branch's file
    stuck: list[Stuck] = field(default_factory=list)
    conflicts: list[tuple[int, str]] = field(default_factory=list)
    # Hunks that have no place: the first line of each, and whether only versions move in it.
    skipped: list[tuple[str, bool]] = field(default_factory=list)


def merge_file(base: str, ours: str, theirs: str, kept: frozenset[int] = frozenset()) -> FileMerge:
    """`ours` with the change from `base` to `theirs`, but for its lines numbered in `kept`."""
    merger = _Merger(split_lines(base), split_lines(ours), split_lines(theirs), kept)
    for hunk in _hunks(merger.base, merger.theirs):
        merger.carry(hunk)
    ends = [line[len(line.rstrip("\r\n")) :] for line in _LINE.findall(ours)]
    usual = "\r\n" if "\r\n" in ends[:1] else "\n"
    text = "".join(
        line + (end or usual)
        for lines, end in zip(merger.written(), ["", *ends], strict=True)
        for line in lines
    )
    merger.result.text = text if ours.endswith("\n") else text.removesuffix(usual)
    return merger.result


def only_versions_move(base: str, theirs: str) -> bool:
    old, new = split_lines(base), split_lines(theirs)
    pairs = zip(old, new, strict=True)
    return len(old) == len(new) and all(a == b or is_swap(a, b) for a, b in pairs)


def split_lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in _LINE.findall(text)]


@dataclass(frozen=True)
class _Hunk:
    old: range
    new: range
    pairs: dict[int, int]  # its lines that are edited, rather than removed or added


def _hunks(base: Sequence[str], theirs: Sequence[str]) -> Iterator[_Hunk]:
    """Runs of changed lines. A line on which only versions move stands alone."""
    pairs, start, first = counterparts(base, theirs), 0, 0
    edited: dict[int, int] = {}
    for old, new in [*pairs.items(), (len(base), len(theirs))]:
        swap = old < len(base) and is_swap(base[old], theirs[new])
        if old < len(base) and base[old] != theirs[new] and not swap:
            edited[old] = new
            continue
        if (start, first) != (old, new):
            yield _Hunk(range(start, old), range(first, new), edited)
        if swap:
            yield _Hunk(range(old, old + 1), range(new, new + 1), {old: new})
        start, first, edited = old + 1, new + 1, {}


class _Merger:
    def __init__(
        self, base: list[str], ours: list[str], theirs: list[str], kept: frozenset[int]
    ) -> None:
        self.base, self.ours, self.theirs, self.kept = base, ours, theirs, kept
        self.result = FileMerge()
        self._places = counterparts(base, ours)
        self._arrived = counterparts(theirs, ours)
        self._staying = Counter(map(bare, theirs))
        self._lines: dict[int, list[str]] = {}  # what stands for a line of ours
        self._added: dict[int, list[str]] = {}  # what follows it

    def written(self) -> Iterator[list[str]]:
        """What comes before our first line, and then what each of our lines becomes."""
        yield self._added.get(-1, [])
        for index, line in enumerate(self.ours):
            yield self._lines.get(index, [line]) + self._added.get(index, [])

    def carry(self, hunk: _Hunk) -> None:
        places = [self._place(index) for index in hunk.old]
        found = [place for place in places if place is not None]
        if len(hunk.old) == len(hunk.new) == len(hunk.pairs) == len(found):
            for (old, new), place in zip(hunk.pairs.items(), found, strict=True):
                self._edit(old, new, place)
        elif self._is_there(hunk, found):
            self.result.found = True
        elif not hunk.old:
            self._insert(hunk)
        elif not any(bare(self.ours[place]) for place in found):
            self._miss(hunk)
        elif places == list(range(found[0], found[0] + len(places))) and all(
            self.ours[place] == self.base[index]
            for index, place in zip(hunk.old, found, strict=True)
        ):
            self._lines |= {place: [] for place in found}
            self._lines[found[0]] = [self.theirs[index] for index in hunk.new]
            self.result.found = True
        else:
            self.result.conflicts.append((found[0] + 1, _COLLIDES))

    def _place(self, index: int) -> int | None:
        """Where the change spared a twin of the line, the job or step around it must match too."""
        place, text = self._places.get(index), bare(self.base[index])
        if place is None and not self._staying[text]:
            return self._moved(index)
        if place is None or not (text and self._staying[text]):
            return place
        return place if outline(self.base, index) == outline(self.ours, place) else None

    def _moved(self, index: int) -> int | None:
        """The same line in another part of the file, if there is no doubt which it is."""
        line = self.base[index]
        if not bare(line) or self.base.count(line) != 1 or self.ours.count(line) != 1:
            return None
        place = self.ours.index(line)
        is_free = place not in self._places.values()
        return place if is_free and outline(self.base, index) == outline(self.ours, place) else None

    def _edit(self, old: int, new: int, place: int) -> None:
        merged = merge_line(self.base[old], self.theirs[new], self.ours[place])
        if merged.line is None or place + 1 in self.kept:
            self.result.skipped.append((self.theirs[new], True))
            return
        self._lines[place], self.result.found = [merged.line], True
        if merged.trouble:
            self.result.stuck.append(Stuck(place + 1, merged.line, merged.trouble, merged.apart))

    def _is_there(self, hunk: _Hunk, found: list[int]) -> bool:
        arrived = {index: self._arrived.get(index) for index in hunk.new}
        return (
            bool(hunk.new)
            and all(
                place is not None and bare(self.ours[place]) == bare(self.theirs[index])
                for index, place in arrived.items()
            )
            and set(found) <= set(arrived.values())
        )

    def _insert(self, hunk: _Hunk) -> None:
        """Only between the same two neighbours, standing as they do in the original."""
        at = hunk.old.start
        above = self._places.get(at - 1) if at else -1
        below = self._places.get(at) if at < len(self.base) else len(self.ours)
        if above is None or below != above + 1:
            self._miss(hunk)
        elif at and indentation(self.ours[above]) != indentation(self.base[at - 1]):
            self.result.conflicts.append((above + 1, _COLLIDES))
        else:
            self._added[above], self.result.found = [self.theirs[i] for i in hunk.new], True

    def _miss(self, hunk: _Hunk) -> None:
        """A hunk with no lines of its own here. Beside a neighbour, it may well be needed."""
        lines = [self.theirs[i] for i in hunk.new] + [self.base[i] for i in hunk.old]
        first = next((line for line in lines if line.strip()), None)
        sides = (self._places.get(hunk.old.start - 1), self._places.get(hunk.old.stop))
        near = [place for place in sides if place is not None and bare(self.ours[place])]
        if first and near and not hunk.old:
            self.result.conflicts.append((near[0] + 1, _COLLIDES))
        elif first and not hunk.new and bare(first) not in map(bare, self.ours):
            self.result.found = True  # what the change removes is gone already
        elif first:
            swap = len(lines) == 2 and bool(hunk.pairs) and is_swap(*lines)
            self.result.skipped.append((first, swap))
