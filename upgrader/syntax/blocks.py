"""Scopes of files that are read by line, taken from their indentation and batch labels."""

import re

from upgrader.syntax.model import Scope

_CONDITION = re.compile(r"(?i)[\s})]*(?:else ?)?(?:if|ifn?eq|when|case)\b")
_FUNCTION = re.compile(r"(?i)\s*(?:def |function[ (]|macro ?\(|void )\s*([\w-]+)")
_LABEL = re.compile(r":(\w+)\s*$")
_MOST_LEVELS = 40


def blocks(text: str) -> list[Scope]:
    """Each line that others are indented under, with those lines; in the order of their ends."""
    scopes: list[Scope] = []
    opened: list[tuple[int, int, str]] = []  # indentation, offset and text of each header
    offset = 0
    for line in [*text.split("\n"), ":end"]:
        if line.strip():
            indent = -1 if _LABEL.match(line) else len(line) - len(line.lstrip())
            while opened and opened[-1][0] >= indent:
                _, start, header = opened.pop()
                if text[start + len(header) : offset].strip():
                    scopes.append(_scope(header, start, min(offset, len(text))))
            if len(opened) < _MOST_LEVELS:
                opened.append((indent, offset, line))
        offset += len(line) + 1
    return scopes


def _scope(header: str, start: int, end: int) -> Scope:
    if named := _FUNCTION.match(header) or _LABEL.match(header):
        return Scope("function", named[1], start, start + named.end(), end)
    kind = "if branch" if _CONDITION.match(header) else "block"
    return Scope(kind, "", start, start + len(header), end)
