"""Scopes of files that are read by line, from indentation, sections and batch labels."""

import re

from upgrader.syntax.model import Scope, Span
from upgrader.syntax.parsing import BOM

_CONDITION = re.compile(r"(?i)[\s})]*(?:else ?)?(?:if|ifn?eq|when|case)\b")
_FUNCTION = re.compile(r"(?i)\s*(?:def |function[ (]|macro ?\(|void )\s*([\w-]+)")
_LABEL = re.compile(r":(\w+)\s*$")
_SECTION = re.compile(r"\[\[?([^\[\]=,]+)\]\]?\s*(?:#.*)?$")
_COMMENT_MARKS = [
    (words, (re.compile(opening), re.compile(closing)))
    for words, opening, closing in (
        ((".cmake", "cmakelists"), r"#\[=*\[", r"\]=*\]"),
        ((".py",), r"(?m)^[ \t]*r?\"\"\"", '"""'),
        ((".toml",), r"(?m)^(?:notes|preface|description) ?= ?\"\"\"", '"""'),
        ((".spec",), r"(?m)^%changelog", r"\Z"),
        ((".ps1", ".psm1"), "<#", "#>"),
        ((".groovy", "jenkins", ".gradle"), r"/\*(?<!\S/\*)", r"\*/"),
    )
]
_MOST_LEVELS = 40


def blocks(text: str) -> list[Scope]:
    """Each line that others are indented under, with those lines; in the order of their ends."""
    scopes: list[Scope] = []
    opened: list[tuple[int, int, str]] = []  # indentation, offset and text of each header
    offset = len(BOM) if text.startswith(BOM) else 0
    for line in [*text[offset:].split("\n"), ":end"]:
        if line.strip():
            is_heading = _LABEL.match(line) or _SECTION.match(line)
            indent = -1 if is_heading else len(line) - len(line.lstrip())
            while opened and opened[-1][0] >= indent:
                _, start, header = opened.pop()
                if text[start + len(header) : offset].strip():
                    scopes.append(_scope(header, start, min(offset, len(text))))
            if len(opened) < _MOST_LEVELS:
                opened.append((indent, offset, line))
        offset += len(line) + 1
    return scopes


def block_comments(path: str, text: str) -> list[Span]:
    """Comments of several lines, in the languages that have them."""
    marks = next((m for words, m in _COMMENT_MARKS if any(w in path.lower() for w in words)), None)
    spans: list[Span] = []
    while marks and (opening := marks[0].search(text, spans[-1][1] if spans else 0)):
        if (closing := marks[1].search(text, opening.end())) is None:
            break
        spans.append((opening.start(), closing.end()))
    return spans


def _scope(header: str, start: int, end: int) -> Scope:
    if named := _FUNCTION.match(header) or _LABEL.match(header):
        return Scope("function", named[1], start, start + named.end(), end)
    if section := _SECTION.match(header):
        return Scope("section", section[1], start, start + len(header), end)
    if header.lstrip().startswith("stage("):  # Jenkins
        return Scope("stage", "", start, start + len(header), end)
    kind = "if branch" if _CONDITION.match(header) else "block"
    return Scope(kind, "", start, start + len(header), end)
