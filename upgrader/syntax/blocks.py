"""Scopes of files that are read by line, taken from their indentation and batch labels."""

import re

from upgrader.syntax.model import Scope, Span

_CONDITION = re.compile(r"(?i)[\s})]*(?:else ?)?(?:if|ifn?eq|when|case)\b")
_FUNCTION = re.compile(r"(?i)\s*(?:def |function[ (]|macro ?\(|void )\s*([\w-]+)")
_LABEL = re.compile(r":(\w+)\s*$")
_KEY = re.compile(r"(?<![\w-])([\w-]+)(?::[\d.]+)?\" ?:")
_SCRIPT_KEY = re.compile(r"before|after|command|cmd|run|script|environment|test|install")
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


def header_name(header: str) -> str:
    """The key that opens a JSON block; of a devcontainer feature, its last part."""
    return found[1] if (found := _KEY.search(header[:300])) else ""


def prose_in_toml(text: str) -> list[Span]:
    """Strings of several lines, such as release notes, unless their key says that they run."""
    marks = [found.start() for found in re.finditer("\"\"\"|'''", text)]
    strings = zip(marks[::2], marks[1::2], strict=False)
    return [
        (start, end)
        for start, end in strings
        if not _SCRIPT_KEY.search(text, text.rfind("\n", 0, start) + 1, start)
    ]


def _scope(header: str, start: int, end: int) -> Scope:
    if named := _FUNCTION.match(header) or _LABEL.match(header):
        return Scope("function", named[1], start, start + named.end(), end)
    kind = "if branch" if _CONDITION.match(header) else "block"
    return Scope(kind, "", start, start + len(header), end)
