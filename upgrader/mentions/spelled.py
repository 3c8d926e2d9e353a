"""The first net: spellings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from upgrader.mentions import notation
from upgrader.rulebook.spelling import Spelling
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

_NEAR_BYTES = 200
_DIGIT = re.compile(r"\d")
_VARIABLE = re.compile(r"\$|%\w+%|<<|\{\{")


class Sighting(NamedTuple):
    """A version of a toolkit, before its role is known."""

    start: int
    end: int
    version: str
    form: str
    kind: str
    found_by: str
    distinctive: bool = True
    name: str = ""
    until: str = ""


@dataclass
class Catch:
    lines: list[Span] = field(default_factory=list)  # those with one of the toolkit's words
    names: list[Span] = field(default_factory=list)  # of variables that may name the toolkit
    sightings: list[Sighting] = field(default_factory=list)  # the first to claim a place keeps it
    slots: list[tuple[Spelling, int]] = field(default_factory=list)  # a variable for the version
    ignored: set[int] = field(default_factory=set)  # the bytes of look-alikes' versions


class _Hit(NamedTuple):
    spelling: Spelling
    start: int
    end: int
    reading: tuple[str, str] | None  # version and form; None where a variable stands instead


class SpellingNet:
    """Patterns are slow to compile and to run, so they see only lines with their fixed text."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._spellings = [*toolkit.spellings, *(s for s in toolkit.ignore if s.form)]
        self._by_anchor: dict[str, list[int]] = {}
        for index, spelling in enumerate(self._spellings):
            for anchor in self._anchors(spelling):
                self._by_anchor.setdefault(anchor, []).append(index)
        words = {*toolkit.names, *(word for s in toolkit.spellings for word in self._anchors(s))}
        self.words = [w for w in words if not any(other in w and other != w for other in words)]
        self._lines: dict[str, list[_Hit]] = {}  # build files repeat each other a lot

    def cast(self, document: Document) -> Catch | None:
        """None if the file holds none of the toolkit's words."""
        if not (words := list(filter(document.lowered.__contains__, self.words))):
            return None
        catch = Catch(sorted({span for word in words for span in document.lines_holding(word)}))
        for start, end in catch.lines:
            if (line := document.text[start:end]) not in self._lines:
                self._lines[line] = list(self._search(line))
            for spelling, first, last, reading in self._lines[line]:
                span = (start + first, start + last)
                if spelling in self._toolkit.ignore:
                    catch.ignored.update(range(*span))
                elif reading is None:
                    catch.slots.append((spelling, span[0]))
                elif _is_near(document, spelling.near, *span):
                    found_by, distinctive = f"spelling {spelling.text}", spelling.is_distinctive
                    catch.sightings.append(
                        Sighting(
                            *span,
                            *reading,
                            spelling.kind,
                            found_by,
                            distinctive,
                            until=spelling.until,
                        )
                    )
        return catch

    def _anchors(self, spelling: Spelling) -> tuple[str, ...]:
        """Words of which a matching line holds one; if possible, those with the toolkit's name."""
        if spelling.form == "{codename}":
            return tuple(self._toolkit.codenames.values())

        def worth(choice: tuple[str, ...]) -> tuple[bool, int]:
            is_named = all(any(name in word for name in self._toolkit.names) for word in choice)
            return is_named, min(map(len, choice))

        return max(spelling.fixed_texts, key=worth)

    def _search(self, line: str) -> Iterator[_Hit]:
        has_digit, has_variable = _DIGIT.search(line), _VARIABLE.search(line)
        if not (has_digit or has_variable or self._toolkit.codenames):
            return
        lowered = line.lower()
        indexes = {i for anchor, each in self._by_anchor.items() if anchor in lowered for i in each}
        for spelling in (self._spellings[index] for index in sorted(indexes)):
            if spelling.may_match(lowered) and (has_digit or spelling.form == "{codename}"):
                yield from self._versions(spelling, line, lowered)
            if has_variable and spelling.may_lead(lowered):
                leads = (f for f in spelling.lead.finditer(lowered) if starts_word(line, f.start()))
                yield from (_Hit(spelling, lead.end(), lead.end(), None) for lead in leads)

    def _versions(self, spelling: Spelling, line: str, lowered: str) -> Iterator[_Hit]:
        for found in spelling.pattern.finditer(lowered):
            fields = {name: text for name, text in found.groupdict().items() if text}
            reading = notation.read(self._toolkit, spelling.form, fields)
            if reading and starts_word(line, found.start()):
                yield _Hit(spelling, *found.span("span"), reading)


def starts_word(text: str, offset: int) -> bool:
    """`cu118` starts one in `gpu_cu118` and `BuildCu118`, but not in `accu118`."""
    if offset == 0 or not text[offset].isalpha():
        return True
    previous = text[offset - 1]
    return not previous.isalpha() or (previous.islower() and text[offset].isupper())


def _is_near(document: Document, word: str, start: int, end: int) -> bool:
    return document.lowered.find(word, max(0, start - _NEAR_BYTES), end + _NEAR_BYTES) >= 0
