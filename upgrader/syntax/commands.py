"""What a command acts on, in any shell."""

import re

from upgrader.syntax.document import Document

_WORD = re.compile(r"&&|[|;]|[^\s\"'`,|;&\[\]()\\]+")
_BETWEEN_COMMANDS = ("&&", "|", ";")
_GOES_ON = ("\\", "`", "^")  # at the end of a line: in sh, PowerShell and cmd
_FETCHES = re.compile(r"(?i)install(?:-\w+)?|add|upgrade|update|pull|fetch|get|clone|template")
# The word after any other flag is that flag's value.
_TAKES_NO_SETTING = re.compile(
    r"(?i)-+(?:name|id|install|y|yes|g|global|force|locked|classic|quiet|q)"
)


def is_installed(document: Document, offset: int) -> bool:
    """Whether a byte is in an argument of a command that installs, and in no flag."""
    start, _ = document.statement_at(offset)
    words = _WORD.findall(re.split(r"&&|[|;]", document.text[start:offset])[-1])
    return not "".join(words[-1:]).startswith("-") and any(map(_FETCHES.fullmatch, words))


def operand_of(document: Document, offset: int) -> str:
    """What the command around a byte installs or fetches: `zork` in `cargo install zork -v 1.2`."""
    first = document.line_of(offset)
    while first > 1 and document.line_text(first - 1).rstrip().endswith(_GOES_ON):
        first -= 1
    before: list[str] = []
    after: list[str] = []
    span = document.line_span(first)[0], document.statement_at(offset)[1]
    has_verb, previous = False, ""
    for found in _WORD.finditer(document.text, *span):
        word = found[0]
        is_setting = previous[:1] == "-" and "=" not in previous and previous != "-"
        if word in _BETWEEN_COMMANDS:
            if found.start() > offset:
                break
            has_verb, before = False, []
        elif not has_verb:
            has_verb = _FETCHES.fullmatch(word.removeprefix("un")) is not None
        elif word[0].isalpha() and (not is_setting or _TAKES_NO_SETTING.fullmatch(previous)):
            (before if found.end() <= offset else after).append(word)
        previous = word
    return before[-1] if before else after[0] if after else ""
