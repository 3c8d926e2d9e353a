"""Find a toolkit file's spellings in a line. They come before anything that is inferred."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from upgrader.index import notation
from upgrader.rulebook.spelling import Spelling
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document


class Spelled(NamedTuple):
    start: int  # within the line
    end: int
    version: str
    form: str
    spelling: Spelling
    is_ignored: bool


@lru_cache(maxsize=16384)  # build files repeat each other a lot
def spelled_in(toolkit: Toolkit, line: str) -> tuple[Spelled, ...]:
    """Look-alikes first, then the spellings in their order; they may overlap."""
    lowered = line.lower()
    ignored = (each for each in toolkit.ignore if each.form)
    return tuple(
        found
        for spelling in (*ignored, *toolkit.spellings)
        if spelling.may_match(lowered)
        for found in _matches(toolkit, spelling, line, lowered)
    )


def applies_at(spelling: Spelling, document: Document, offset: int) -> bool:
    """`near` means the same command, or the nearest call or scope; outside any, the file."""
    if not fnmatchcase(document.path.rpartition("/")[2].lower(), spelling.file):
        return False
    if (
        not spelling.near
        or spelling.near in document.lowered[slice(*document.statement_at(offset))]
    ):
        return True
    around = next(document.brackets_at(offset), None) or next(
        iter(document.scopes_at(offset)), None
    )
    start, end = (around.start, around.end) if around else (0, len(document.text))
    return spelling.near in document.lowered[start:end]


def _matches(toolkit: Toolkit, spelling: Spelling, line: str, lowered: str) -> Iterator[Spelled]:
    masked = lowered
    for name in toolkit.codenames.values() if spelling.form == "{codename}" else ():
        masked = (
            re.sub(rf"{name}(?![a-z])", "\x01" * len(name), masked) if name in masked else masked
        )
    if spelling.form == "{codename}" and masked == lowered:
        return
    for found in spelling.pattern.finditer(masked):
        fields = {
            name: lowered[slice(*found.span(name))]
            for name, text in found.groupdict().items()
            if text
        }
        reading = notation.read(toolkit, spelling.form, fields)
        if reading and _starts_word(line, found.start()):
            yield Spelled(*found.span("span"), *reading, spelling, spelling in toolkit.ignore)


def _starts_word(text: str, offset: int) -> bool:
    """`cu118` starts one in `gpu_cu118` and `BuildCu118`, but not in `accu118`."""
    if offset == 0 or not text[offset].isalpha():
        return True
    previous = text[offset - 1]
    return not previous.isalpha() or (previous.islower() and text[offset].isupper())
