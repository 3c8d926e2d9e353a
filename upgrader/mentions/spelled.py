"""The first net: spellings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader.mentions import notation
from upgrader.rulebook.spelling import Spelling
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

_NEAR_BYTES = 200


@dataclass(frozen=True)
class Sighting:
    """A version of a toolkit, before its role is known."""

    start: int
    end: int
    version: str
    form: str
    kind: str
    found_by: str
    distinctive: bool = True
    name: str = ""


def spelled(toolkit: Toolkit, document: Document) -> Iterator[Sighting]:
    """In the order of the spellings, so that the first to claim a place can keep it."""
    for spelling in toolkit.spellings:
        for found in _matches(spelling, document):
            fields = {name: text for name, text in found.groupdict().items() if text}
            near = document.lowered[max(0, found.start() - _NEAR_BYTES) : found.end() + _NEAR_BYTES]
            if spelling.near in near and (version := notation.read(toolkit, spelling.form, fields)):
                evidence = f"spelling {spelling.text}"
                start, end = found.span("span")
                yield Sighting(
                    start, end, *version, spelling.kind, evidence, spelling.is_distinctive
                )


def ignored_bytes(toolkit: Toolkit, document: Document) -> set[int]:
    """Where look-alikes write their versions."""
    with_version = (spelling for spelling in toolkit.ignore if spelling.form)
    spans = (f.span("span") for s in with_version for f in _matches(s, document))
    return {offset for start, end in spans for offset in range(start, end)}


def _matches(spelling: Spelling, document: Document) -> Iterator[re.Match[str]]:
    if any(anchor in document.lowered for anchor in spelling.anchors):
        for found in spelling.pattern.finditer(document.lowered):
            if starts_word(document.text, found.start()):
                yield found


def starts_word(text: str, offset: int) -> bool:
    """`cu118` starts one in `gpu_cu118` and `BuildCu118`, but not in `accu118`."""
    if offset == 0 or not text[offset].isalpha():
        return True
    previous = text[offset - 1]
    return not previous.isalpha() or (previous.islower() and text[offset].isupper())
