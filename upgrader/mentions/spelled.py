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
        for found in search_near_anchors(spelling, document):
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
    spans = (f.span("span") for s in with_version for f in search_near_anchors(s, document))
    return {offset for start, end in spans for offset in range(start, end)}


def search_near_anchors(
    spelling: Spelling, document: Document, *, lead: bool = False
) -> Iterator[re.Match[str]]:
    """Most patterns would try every byte of a file; this tries only the lines that can match."""
    anchors = spelling.anchors
    spans = (
        document.lines_holding(anchors[0])
        if len(anchors) == 1
        else sorted({s for a in anchors for s in document.lines_holding(a)})
    )
    if spans and (pattern := spelling.lead if lead else spelling.pattern):
        for span in spans:
            for found in pattern.finditer(document.lowered, *span):
                if starts_word(document.text, found.start()):
                    yield found


def starts_word(text: str, offset: int) -> bool:
    """`cu118` starts one in `gpu_cu118` and `BuildCu118`, but not in `accu118`."""
    if offset == 0 or not text[offset].isalpha():
        return True
    previous = text[offset - 1]
    return not previous.isalpha() or (previous.islower() and text[offset].isupper())
