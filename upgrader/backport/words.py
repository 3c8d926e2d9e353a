"""Make one line's change on the branch's version of that line.

Only words that the change itself wrote are written, so no tag or package name is made up.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from upgrader.backport.lines import NUMBER, bare, shape
from upgrader.backport.series import Standing, standing

_PIECE = re.compile(r"""[^\s,;"'\[\](){}]+|\s+|.""", re.ASCII)
_ACTION = re.compile(r"\buses[\"']?:")
_DIFFERS = "the branch has changed this line too"


@dataclass(frozen=True)
class Merged:
    line: str | None  # None if the branch's line is about something else
    trouble: str = ""  # why the change could not be made, or not all of it
    apart: bool = False  # the trouble is that the branch is on another series


@dataclass(frozen=True)
class _Word:
    """A word with a number in it."""

    index: int  # among the line's pieces
    label: str  # the last plain word before it, such as its key
    text: str

    @property
    def stem(self) -> tuple[str, str]:
        return self.label, NUMBER.split(self.text)[0].removesuffix("v")


def is_swap(old: str, new: str) -> bool:
    """Whether numbers change and nothing else."""
    return shape(old) == shape(new) and bare(old) != bare(new)


def merge_line(old: str, new: str, own: str) -> Merged:
    if own in (old, new):
        return Merged(new)
    if is_swap(old, new) and bare(own) == bare(old):  # only the layout differs
        numbers = (number[0] for number in NUMBER.finditer(new))
        return Merged(NUMBER.sub(lambda same: next(numbers, same[0]), own))
    before, after = _words(old), _words(new)
    if not (is_swap(old, new) and len(before) == len(after)):
        return _merge_pieces(old, new, own)
    moves = [(a, b.text) for a, b in zip(before, after, strict=True) if a.text != b.text]
    if {a.text for a, _ in moves} & {text for _, text in moves}:  # a list that rotates
        return _merge_pieces(old, new, own)
    action = bool(_ACTION.search(old))
    if any(_hashes(word.text) for word, _ in moves):
        return _swap_with_hash(moves, own, action)
    spared = {word.text for word in before} & {word.text for word in after}
    merged = _swap(moves, spared, own, action)
    if merged.line is None and shape(own) == shape(old):
        return Merged(own, "" if bare(own) == bare(new) else _DIFFERS)
    return merged


def _swap(moves: Sequence[tuple[_Word, str]], spared: set[str], own: str, action: bool) -> Merged:
    pieces = _PIECE.findall(own)
    met = set()
    missed: list[tuple[_Word, str, _Word, Standing | None]] = []
    for old, new in moves:
        words = [word for word in _words("".join(pieces)) if word.stem == old.stem]
        found = {
            word: _standing(word.text, old.text, new, action)
            for word in words
            if word.text == new or word.text not in spared or len(words) == 1
        }
        behind = [word for word, place in found.items() if place is Standing.BEHIND]
        exact = [word for word in behind if word.text == old.text]
        is_there = Standing.THERE in found.values()
        if not (behind or is_there):
            missed += [(old, new, word, place) for word, place in found.items()]
            continue
        met.add(old.stem)
        # A list gets no duplicate, and of its members only one stands for the old version.
        for word in () if new in pieces and is_there else (exact or behind * (not is_there))[-1:]:
            pieces[word.index] = new
    for old, new, word, place in missed:
        if old.stem not in met:
            why = f"the original moves `{old.text}` to `{new}`, and the branch has `{word.text}`"
            return Merged("".join(pieces), why, place is Standing.APART)
    return Merged("".join(pieces) if met else None)


def _swap_with_hash(moves: Sequence[tuple[_Word, str]], own: str, action: bool) -> Merged:
    """A hash has no order, so it goes where the version beside it goes, or nowhere."""
    pieces, words, places = _PIECE.findall(own), _words(own), set()
    for old, new in moves:
        alike = [word for word in words if word.stem == old.stem]
        if len(alike) != 1 or shape(alike[0].text) != shape(old.text):
            return Merged(own, _DIFFERS)
        if _numbers(old.text) != _numbers(new) or alike[0].text in (old.text, new):
            places.add(_standing(alike[0].text, old.text, new, action))
        elif _numbers(alike[0].text) != _numbers(new):
            return Merged(own, _DIFFERS)
        pieces[alike[0].index] = new
    if places == {Standing.THERE}:
        return Merged(own)
    return Merged("".join(pieces)) if places == {Standing.BEHIND} else Merged(own, _DIFFERS)


def _standing(own: str, old: str, new: str, action: bool) -> Standing | None:
    """None if the branch's word differs in more than the versions that move."""
    if own in (old, new):
        return Standing.BEHIND if own == old else Standing.THERE
    if not shape(own) == shape(old) == shape(new):
        return None
    slots = list(zip(_numbers(own), _numbers(old), _numbers(new), strict=False))
    places = {standing(*slot, action=action) for slot in slots if slot[1] != slot[2]}
    if Standing.APART in places or places == {Standing.THERE}:
        return Standing.APART if Standing.APART in places else Standing.THERE
    # A lone number can be a time-out or a port, which has no series to be behind in.
    plain = not action and all("." not in "".join(slot) for slot in slots)
    differs = any(ours != before == after for ours, before, after in slots)
    return None if plain or differs or len(places) != 1 else Standing.BEHIND


def _merge_pieces(old: str, new: str, own: str) -> Merged:
    """Both sides' edits, unless they touch."""
    pieces = _PIECE.findall(old)
    theirs, ours = (set(_edits(pieces, _PIECE.findall(line))) for line in (new, own))
    if any(a[0] <= b[1] and b[0] <= a[1] for a in theirs - ours for b in ours - theirs):
        return Merged(own, _DIFFERS)
    for start, end, replacement in sorted(theirs | ours, reverse=True):
        pieces[start:end] = replacement
    return Merged("".join(pieces))


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield start, end, tuple(new[first:last])


def _words(line: str) -> list[_Word]:
    words, label = [], ""
    for index, piece in enumerate(_PIECE.findall(line)):
        if NUMBER.search(piece):
            words.append(_Word(index, label, piece))
        elif re.search("[A-Za-z]", piece):
            label = piece
    return words


def _numbers(word: str) -> list[str]:
    return [re.sub("[_-]", ".", n[0]) for n in NUMBER.finditer(word) if not n["hash"]]


def _hashes(word: str) -> bool:
    return any(number["hash"] for number in NUMBER.finditer(word))
