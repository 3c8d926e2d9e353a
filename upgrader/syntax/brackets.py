"""Brackets and their items: the structure of JSON, TOML, CMake, shell arrays and program source."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from upgrader.syntax.model import Item, Layout, Listing

# Each choice begins with a plain character, which lets a search skip ahead.
_IN_QUOTES = r"(?:[^\"\\\n]|\\[^\"\n]){0,2000}+\\?\""
_STRING = rf"\"{_IN_QUOTES}|\\\"{_IN_QUOTES}|'(?<!\w')[^'\n]{{0,2000}}+'"
_COMMENT = r"#(?<!\S#)[^\n]*|// (?<!\S// )[^\n]*"
_MARK = re.compile(r"[][(){}]")
_MARK_OUTSIDE_STRINGS = re.compile(rf"\(|\)|\[|\]|\{{|\}}|{_STRING}|{_COMMENT}")
_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|{_STRING}|[][(){{}},]|[^][(){{}},\s\"']+|\S")
_KEY = re.compile(r"(?:\[?\"[^\"\n]*\"\]?|\[?'[^'\n]*'\]?|\[?[\w.-]+\]?)(?= *(?:=(?!=)|:\s))")
_CALLEE = re.compile(r"[\w.@]*$")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_LIST_CALLS = ("", "@", "set", "list", "foreach")


class Bracket:
    def __init__(self, text: str, start: int, parent: Bracket | None) -> None:
        self._text = text
        self.start = start
        self.end = -1  # after the closing bracket; it stays -1 if there is none
        self.parent = parent

    @cached_property
    def opening(self) -> int:
        """Where it begins, with the name of a call."""
        found = _CALLEE.search(self._text, max(0, self.start - 60), self.start)
        return found.start() if found else self.start

    @property
    def callee(self) -> str:
        return self._text[self.opening : self.start]

    @cached_property
    def listing(self) -> Listing:
        items = tuple(self._items())
        if any(item.header_end > item.start for item in items):
            layout = Layout.ENTRIES
        elif any(self._text[item.end - 1] in ")]}" for item in items):
            layout = Layout.ROWS
        else:
            layout = Layout.VALUES
        is_list = self._text[self.start] != "(" or self.callee.lower() in _LIST_CALLS
        return Listing(layout, items, editable=is_list)

    def _items(self) -> Iterator[Item]:
        """Items end at commas. Without commas, each word is an item, or each `key = value`."""
        words: list[list[int]] = []
        commas, depth = set(), 0
        for token in _TOKEN.finditer(self._text, self.start + 1, self.end - 1):
            if token[0] == "," and not depth:
                commas.add(len(words))
            elif not token["comment"]:
                if depth or (words and words[-1][1] == token.start()):
                    words[-1][1] = token.end()
                else:
                    words.append([*token.span()])
                depth = max(0, depth + (token[0] in "([{") - (token[0] in ")]}"))
        if not commas and words and _KEY.match(self._text, words[0][0]):
            commas = {at for at, word in enumerate(words) if _KEY.match(self._text, word[0])}
        firsts = sorted({0, *commas, len(words)}) if commas else list(range(len(words) + 1))
        for first, following in pairwise(firsts):
            start, end = words[first][0], words[following - 1][1]
            key = _KEY.match(self._text, start, end)
            yield Item(start, key.end() if key else start, end)


class Brackets:
    """A bracket without its partner is passed over, as the `)` of a case label is."""

    def __init__(self, text: str, start: int, end: int, *, skips_strings: bool = False) -> None:
        self._text = text
        self._all: list[Bracket] = []
        inner: Bracket | None = None
        for mark in (_MARK_OUTSIDE_STRINGS if skips_strings else _MARK).finditer(text, start, end):
            if (sign := mark[0]) in "([{":
                inner = Bracket(text, mark.start(), inner)
                self._all.append(inner)
            elif inner and text[inner.start] == _OPENER_OF.get(sign):
                inner.end, inner = mark.end(), inner.parent

    def around(self, offset: int) -> Iterator[Bracket]:
        """Innermost first, without those of a variable or command: `${A}`, `$(date)`."""
        index = bisect_right(self._all, offset - 1, key=lambda bracket: bracket.start)
        bracket = self._all[index - 1] if index else None
        while bracket:
            before = self._text[max(0, bracket.start - 2) : bracket.start]
            if offset < bracket.end and not before.endswith(("$", "${")):
                yield bracket
            bracket = bracket.parent


def item_at(listing: Listing, offset: int) -> Item | None:
    index = bisect_right(listing.items, offset, key=lambda item: item.start) - 1
    return listing.items[index] if index >= 0 and offset < listing.items[index].end else None
