"""Splice edits into text, and show changes as a diff that `git apply` takes."""

import os
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from io import BytesIO
from itertools import groupby

from upgrader.plan.model import Edit, FileChange

_Opcode = tuple[str, int, int, int, int]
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


def _file_diff(change: FileChange, context: int) -> Iterator[bytes]:
    old, new = BytesIO(change.old).readlines(), BytesIO(change.new).readlines()
    before, after = _quoted(f"a/{change.path}"), _quoted(f"b/{change.path}")
    yield b"diff --git %s %s\n--- %s\n+++ %s\n" % (before, after, before, after)
    for hunk in _LineMatcher(old, new).get_grouped_opcodes(context):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield b"@@ -%s +%s @@\n" % (_range(old_start, old_end), _range(new_start, new_end))
        for tag, old_from, old_to, new_from, new_to in hunk:
            yield from _marked(b" " if tag == "equal" else b"-", old[old_from:old_to])
            yield from _marked(b"+", [] if tag == "equal" else new[new_from:new_to])


class _LineMatcher(SequenceMatcher[bytes]):
    """Most upgrades change lines in place, which needs no search for matching blocks."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        self._pairs = list(zip(old, new, strict=True)) if len(old) == len(new) else None
        super().__init__(None, *((old, new) if self._pairs is None else ([], [])))

    def get_opcodes(self) -> list[_Opcode]:  # type: ignore[override]
        if self._pairs is None:
            return list(super().get_opcodes())
        opcodes, at = [], 0
        for same, run in groupby(old == new for old, new in self._pairs):
            end = at + len(list(run))
            opcodes.append(("equal" if same else "replace", at, end, at, end))
            at = end
        return opcodes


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
