"""The parts of a file where a toolkit's version can stand, found without parsing the file.

They are chosen generously, by indentation. They only spare work: the claims still decide.
"""

import re
from functools import cache

from upgrader.caching import cached_on_first_argument
from upgrader.index.words import squeezed
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.holders import SUBJECT_KEYS
from upgrader.syntax.model import Span
from upgrader.syntax.parsing import BOM

# `name: zork`, `compiler: gcc`, or the first argument of a call: the lines beside it are about it.
_SUBJECT = re.compile(
    rf"[\s\"'<{{-]*(?:[\w.]+/)?(?:{'|'.join(SUBJECT_KEYS)}"
    r"|project|engine|[\w-]*(?:type|compiler))\b[\"']?[ :=>]+\S+\s*$"
    r"|.*(?:image|repo)\w* *[:?]?[:=] *[\"']?[\w./-]+[\"']?\s*$"  # an image without its tag
    r"|\s*[\w\"'-]+,?\s*$|.*\(\s*name\b"
)
_LONGEST_VERSION = 20
# The lines after it belong to it although they are not indented.
_HEADING = re.compile(r"\s*\[|.*\bin\s*$|.*renovate:")
_HEADER = re.compile(
    r"\n[ \t}]*+(?:(?:(?:el(?:se ?)?)?if\b|function )[^\d\n]*+\d"
    r"|(?:[^\W\d]|[\"'\[*.\\|-])*+\d[^\s(]*(?: ?\(|\)|:|\]=)).*"
)


def is_named(document: Document, toolkit: Toolkit) -> bool:
    return is_in_path(document.path, toolkit) or bool(named_lines(document, toolkit))


def is_in_path(path: str, toolkit: Toolkit) -> bool:
    return _names_path(toolkit).search(path.lower()) is not None


@cached_on_first_argument
def named_lines(document: Document, toolkit: Toolkit) -> list[Span]:
    spans, patterns, text = set[Span](), _patterns(toolkit), document.lowered
    for word in _shortest_words(toolkit):
        if word not in patterns:
            spans.update(document.lines_holding(word) if word in text else ())
        elif word in text if len(word) <= 3 else squeezed(word) in document.squeezed:
            spans.update(_line_around(document, at.start()) for at in patterns[word].finditer(text))
    return sorted(spans)


@cached_on_first_argument
def regions(document: Document, toolkit: Toolkit) -> list[Span]:
    """The lines that name a toolkit, each with the lines that it is the key or subject of."""
    # A file that holds only a version, such as `zork/VERSION`, may be named by its folder.
    is_one_word = len(document.text) < _LONGEST_VERSION
    if is_in_path(document.path if is_one_word else document.path.rpartition("/")[2], toolkit):
        return [(0, len(document.text))]
    found: list[Span] = []
    for start, end in named_lines(document, toolkit):
        if not found or start >= found[-1][1]:
            found.append(_region(document, start, end))
    return merged(found)


@cached_on_first_argument
def numbered_headers(document: Document) -> list[Span]:
    """Functions, case labels, conditions and keys that may repeat a version without its name."""
    return [(found.start(), found.end() - 1) for found in _HEADER.finditer("\n" + document.text)]


def merged(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _region(document: Document, start: int, end: int) -> Span:
    text, line = document.text, document.lowered[start:end].removeprefix(BOM)
    is_subject, is_heading = _SUBJECT.match(line[:300]), _HEADING.match(line[:300])
    own = _indent(line.replace("- ", "  ", 1) if is_subject else line)
    is_key = line.rstrip().endswith(":")
    while end < len(text):
        following = text[end + 1 : _line_around(document, end + 1)[1]]
        is_level = is_subject or is_heading or (is_key and following.lstrip().startswith("- "))
        if not _is_blank(following) and _indent(following) < own + (not is_level):
            break
        end += len(following) + 1
    while start and is_subject and not line.lstrip().startswith("- "):
        start, last = _line_around(document, start - 1)
        if not _is_blank(text[start:last]) and _indent(text[start:last]) < own:
            break
    return start, end


def _is_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _line_around(document: Document, offset: int) -> Span:
    end = document.text.find("\n", offset)
    return document.text.rfind("\n", 0, offset) + 1, len(document.text) if end < 0 else end


@cache
def _shortest_words(toolkit: Toolkit) -> list[str]:
    """A search for `torch` finds the lines with `pytorch` too."""
    words = toolkit.search_words
    plain = [word for word in words if word not in _patterns(toolkit)]
    return [word for word in words if not any(each != word and each in word for each in plain)]


@cache
def _names_path(toolkit: Toolkit) -> re.Pattern[str]:
    words = [re.escape(word) for word in toolkit.search_words if len(word) > 3]
    return re.compile(
        "|".join([*words, *(each.pattern for each in _patterns(toolkit).values())]) or "$^"
    )


@cache
def _patterns(toolkit: Toolkit) -> dict[str, re.Pattern[str]]:
    """For the words that plain searching would find too often, as `go`, or miss, as `open-mpi`."""
    patterns = {}
    for word in toolkit.search_words:
        if len(word) <= 3 and word.isalpha():
            patterns[word] = re.compile(
                rf"{word}(?:(?<![a-z]{word})|(?<=lib{word})|(?<=-d{word}))(?:\w{{0,12}}version|ver|(?![a-z]))"
            )
        elif not toolkit.has_file:
            patterns[word] = re.compile("[-_]?".join(map(re.escape, squeezed(word))))
    return patterns
