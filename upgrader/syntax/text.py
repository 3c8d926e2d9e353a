"""A file's text, by line and by word."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from upgrader.syntax.model import Span
from upgrader.syntax.parsing import BOM

HASH = re.compile(
    r"(?<![0-9a-z])(?:[0-9a-f]{128}|[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?![0-9a-z])"
    r"|\bsha(?:256|384|512)-[a-z\d+/]{43,}"
)
_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_EXCERPT_WIDTH = 160
_WORD_REACH = 200
_WORD = re.compile(r"[\w.+-]*")


def as_text(data: bytes) -> str:
    """One character a byte: offsets are byte offsets, and every encoding survives an edit."""
    return data.decode("latin-1")


def as_bytes(text: str) -> bytes:
    return text.encode("latin-1")


def from_user(text: str) -> str:
    """Text from a rule, as it would stand in a `Text.text`."""
    return as_text(text.encode(errors="replace"))


def printable(text: str) -> str:
    """A part of a `Text.text`, for people to read."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", as_bytes(text).decode("utf-8-sig", "replace"))


class Text:
    def __init__(self, data: bytes) -> None:
        self.text = as_text(data)

    @cached_property
    def lowered(self) -> str:
        return as_text(as_bytes(self.text).lower())

    @cached_property
    def squeezed(self) -> str:
        """In lower case and without `-` and `_`, so that `openmpi` is found in `OPEN_MPI`."""
        return as_text(as_bytes(self.lowered).translate(None, b"-_"))

    @cached_property
    def hashes(self) -> list[re.Match[str]]:
        """The commits, checksums and digests."""
        # A plain search finds the lines that may have one far sooner than the pattern does.
        text, zeroed = self.lowered, as_text(as_bytes(self.lowered).translate(_HEX_AS_ZERO))
        lines = {*_lines_holding(zeroed, "0" * 32), *_lines_holding(text, "sha")}
        return [found for line in sorted(lines) for found in HASH.finditer(text, *line)]

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = list(accumulate(map((1).__add__, map(len, self.text.split("\n"))), initial=0))
        starts[0] = len(BOM) if self.text.startswith(BOM) else 0
        return starts

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) or 1

    def line_span(self, line: int) -> Span:
        """From the line's first byte to its last, without the line end."""
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return start, end - self.text.endswith("\r", start, end)

    def line_text(self, line: int) -> str:
        return self.text[slice(*self.line_span(line))]

    def line_at(self, offset: int) -> str:
        return self.line_text(self.line_of(offset))

    def before(self, offset: int) -> str:
        """What stands just before a byte on its line, in lower case."""
        line_start = self.line_span(self.line_of(offset))[0]
        return self.lowered[max(line_start, offset - _WORD_REACH) : offset]

    def word_at(self, offset: int) -> Span:
        """The identifier or file name around a byte."""
        before = _WORD.match(self.before(offset)[::-1])
        after = _WORD.match(self.text, offset, offset + _WORD_REACH)
        return offset - (before.end() if before else 0), after.end() if after else offset

    def word_up_to(self, start: int, end: int) -> str:
        """A span with the beginning of its word: `zork-1.2` for the version in `zork-1.2.tgz`."""
        return self.text[self.word_at(start)[0] : end]

    def excerpt(self, offset: int) -> str:
        """The line around a byte, fit to print."""
        line_start, line_end = self.line_span(self.line_of(offset))
        start = max(line_start, min(offset - _EXCERPT_WIDTH // 2, line_end - _EXCERPT_WIDTH))
        end = min(line_end, start + _EXCERPT_WIDTH)
        text = printable(self.text[start:end]).strip()
        return "…" * (start > line_start) + text + "…" * (end < line_end)

    def holds(self, words: Iterable[str]) -> bool:
        """Whether any of these lower-case words is in the file."""
        return any(map(self.lowered.__contains__, words))

    def lines_holding(self, word: str) -> list[Span]:
        """The lines with this lower-case word in them."""
        return _lines_holding(self.lowered, word)

    def newline_at(self, offset: int) -> str:
        """The line end in use at a place, for lines that are added there."""
        end = self.text.find("\n", offset)
        end = self.text.rfind("\n") if end < 0 else end
        return "\r\n" if end > 0 and self.text[end - 1] == "\r" else "\n"


def _lines_holding(text: str, word: str) -> list[Span]:
    spans, at = [], text.find(word)
    while at >= 0:
        end = text.find("\n", at)
        end = len(text) if end < 0 else end
        spans.append((text.rfind("\n", 0, at) + 1, end))
        at = text.find(word, end)
    return spans
