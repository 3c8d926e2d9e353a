"""Splice edits into text, and show changes as a diff that `git apply` takes."""

import os
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from io import BytesIO
from itertools import groupby, pairwise, takewhile
from operator import eq

from upgrader.plan.model import Edit, FileChange

_Opcode = tuple[str, int, int, int, int]
_Block = tuple[int, int, int, int]  # old lines from and to, new lines from and to
_CONTEXT = 3


def splice(text: str, edits: Iterable[Edit], origin: int = 0) -> str:
    """`origin` is the offset of `text` in its file. An edit that is given twice is made once."""
    pieces, at = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        pieces += [text[at : edit.start - origin], edit.text]
        at = edit.end - origin
    return "".join([*pieces, text[at:]])


def unified_diff(changes: Iterable[FileChange], context: int = _CONTEXT) -> str:
    """Bytes that are not UTF-8 are kept as surrogates."""
    lines = (line for change in changes for line in _file_diff(change, context))
    return b"".join(lines).decode(errors="surrogateescape")


def line_opcodes(change: FileChange) -> list[_Opcode]:
    """As difflib's, with only `equal` and `replace`."""
    old, new = BytesIO(change.old).readlines(), BytesIO(change.new).readlines()
    return _in_place(old, new) or _searched(old, new, _cuts(change))


def _file_diff(change: FileChange, context: int) -> Iterator[bytes]:
    old, new = BytesIO(change.old).readlines(), BytesIO(change.new).readlines()
    before, after = _quoted(f"a/{change.path}"), _quoted(f"b/{change.target}")
    yield b"diff --git %s %s\n" % (before, after)
    if change.new_path:
        yield b"rename from %s\nrename to %s\n" % (_quoted(change.path), _quoted(change.new_path))
    mode = b"100755" if change.is_executable else b"100644"
    if change.is_created:
        yield b"new file mode %s\n" % mode
        before = b"/dev/null"
    if change.is_deleted:
        yield b"deleted file mode %s\n" % mode
        after = b"/dev/null"
    if old == new:
        return
    yield b"--- %s\n+++ %s\n" % (before, after)
    for hunk in _LineMatcher(line_opcodes(change)).get_grouped_opcodes(context):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield b"@@ -%s +%s @@\n" % (_range(old_start, old_end), _range(new_start, new_end))
        for tag, old_from, old_to, new_from, new_to in hunk:
            yield from _marked(b" " if tag == "equal" else b"-", old[old_from:old_to])
            yield from _marked(b"+", [] if tag == "equal" else new[new_from:new_to])


class _LineMatcher(SequenceMatcher[bytes]):
    """Groups opcodes of our own into hunks."""

    def __init__(self, opcodes: list[_Opcode]) -> None:
        super().__init__(None, [], [])
        self._opcodes = opcodes

    def get_opcodes(self) -> list[_Opcode]:  # type: ignore[override]
        return self._opcodes


def _in_place(old: list[bytes], new: list[bytes]) -> list[_Opcode]:
    """Most upgrades change lines where they stand, which needs no search. Empty if lines moved."""
    if len(old) != len(new):
        return []
    pairs = list(zip(old, new, strict=True))
    if not {a for a, b in pairs if a != b}.isdisjoint(b for a, b in pairs if a != b):
        return []
    opcodes, at = [], 0
    for same, run in groupby(a == b for a, b in pairs):
        end = at + len(list(run))
        opcodes.append(("equal" if same else "replace", at, end, at, end))
        at = end
    return opcodes


def _cuts(change: FileChange) -> Iterator[tuple[int, int]]:
    """A line between each two edits, by its old and new number. No search need cross one."""
    old_line = growth = at = 0
    for edit in change.edits:
        if change.old.find(b"\n", at, edit.start) >= 0:
            yield old_line + 1, old_line + 1 + growth
        old_line += change.old.count(b"\n", at, edit.end)
        growth += edit.text.count("\n") - change.old.count(b"\n", edit.start, edit.end)
        at = edit.end


def _blocks(old: list[bytes], new: list[bytes], old_at: int, new_at: int) -> Iterator[_Block]:
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    old_at, new_at = old_at + head, new_at + head
    for tag, a, b, c, d in middle.get_opcodes():
        if tag != "equal":
            yield a + old_at, b + old_at, c + new_at, d + new_at


def _searched(old: list[bytes], new: list[bytes], cuts: Iterable[tuple[int, int]]) -> list[_Opcode]:
    blocks: list[_Block] = []
    for (old_at, new_at), (old_end, new_end) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
        for a, b, c, d in _blocks(old[old_at:old_end], new[new_at:new_end], old_at, new_at):
            if blocks and blocks[-1][1] == a:
                a, _, c, _ = blocks.pop()
            blocks.append((a, b, c, d))
    opcodes: list[_Opcode] = []
    old_at = new_at = 0
    for index, (a, b, c, d) in enumerate(blocks):
        following = blocks[index + 1][0] if index + 1 < len(blocks) else len(old)
        if a == b or c == d:
            lines, start, end = (old, a, b) if c == d else (new, c, d)
            shift = _best_shift(lines, start, end, above=a - old_at, below=following - b)
            a, b, c, d = a + shift, b + shift, c + shift, d + shift
        opcodes += [("equal", old_at, a, new_at, c), ("replace", a, b, c, d)]
        old_at, new_at = b, d
    return [*opcodes, ("equal", old_at, len(old), new_at, len(new))]


def _common_start(old: list[bytes], new: list[bytes]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, old, new, strict=False)))


def _best_shift(lines: list[bytes], start: int, end: int, above: int, below: int) -> int:
    """Where rows begin or end alike, a removed or added block can be shown at several places.

    A reviewer expects it to start where a row does: at the least indented line.
    """
    up = _common_start(lines[start - above : start][::-1], lines[start - above : end][::-1])
    down = _common_start(lines[start : end + below], lines[end : end + below])

    def awkwardness(shift: int) -> tuple[bool, int, int]:
        text = (line := lines[start + shift]).lstrip()
        return not text or text.startswith((b"}", b"]", b")")), len(line) - len(text), -shift

    return min(range(-up, down + 1), key=awkwardness)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    unsafe = {byte for byte in name if byte < 32 or byte in b'"\\'}
    if not unsafe and b" " not in name:
        return name
    return b'"%s"' % b"".join(b"\\%03o" % b if b in unsafe else bytes([b]) for b in name)
