"""What one line says about a value, in any language: assignments, flags and tests."""

import re
from collections.abc import Iterator
from functools import lru_cache

from upgrader.syntax.model import Binding, Use

_REACH = 120  # how far back a name can stand; it keeps every search here bounded

_BOUNDS = {
    **{sign: sign for sign in (">=", "<=", ">", "<")},
    **dict.fromkeys(("-ge", "GEQ", "VERSION_GREATER_EQUAL", "GREATER_EQUAL", "ge"), ">="),
    **dict.fromkeys(("-le", "LEQ", "VERSION_LESS_EQUAL", "LESS_EQUAL", "le"), "<="),
    **dict.fromkeys(("-gt", "GTR", "VERSION_GREATER", "GREATER", "gt"), ">"),
    **dict.fromkeys(("-lt", "LSS", "VERSION_LESS", "LESS", "lt"), "<"),
}
_TESTS = (
    *("!=", "=~", "-eq", "-ne", "-like", "-match", "EQU", "NEQ"),
    *("EQUAL", "STREQUAL", "VERSION_EQUAL", "MATCHES"),
)

# ${{ matrix.cuda }}, << parameters.cuda >>, ${CUDA:-12}, $(CUDA), %CUDA%, $env:CUDA, $CUDA
REFERENCE = re.compile(
    r"(?:\$?\{\{|<<) ?([\w.-]{1,80})(?:\[\d\])?[^{}<>\n]{0,80}(?:\}\}|>>)"
    r"|\$\{([\w.]{1,80})[^{}\n]{0,80}\}|\$\(([\w.]{1,80})\)|%(\w{1,80})%|\$(?:env:)?([a-zA-Z_]\w*)"
)

_SIGIL = re.compile(r"\$|%|\{\{|<<")
_WORD_BREAK = re.compile(r"[\s\"'`=,;()\[\]{}<>|]")
_NAME = r"(?<![\w.-])(?P<name>[\w.-]+)"
_CLOSE = r"(?:\[[\w\"']+\]|(?::-|[%#/])[^{}\s]{0,20}(?=\}))?(?:\.[x*]|[%})\]\"'\\]){0,4}"
_OPERATION = re.compile(
    rf"(?P<sigil>[$%][{{(]?)?{_NAME}(?P<close>{_CLOSE})(?P<braces> ?\}}\}}[\"']?)?"
    r"(?:: ?str)?(?P<gap>[ \t]*)"
    r"(?P<operator>[=!<>~:?+]=|=~|=>|:-|[=<>:]|(?<=[ \t])(?:-[a-z]{2,5}|[A-Z_]{3,21})(?=[ \t]))"
    r"[ \t]*(?:&\S+ +)?x?$"
)
_NAME_BEFORE_VARIABLE = re.compile(r"-[a-z]+\$\{[^=<>]*\}[=<>~]=$")  # `zork-cu${MAJOR}==`
_SHELL_TEST = re.compile(r"\[ |\btest ")
_ELEMENT = re.compile(r"<(?P<name>[\w.-]+)>$")
_CALL = re.compile(rf"\b(?P<call>[a-zA-Z]+) ?\((?:\$\(|\w+\[')?{_NAME}{_CLOSE}, ?$")
_DECLARATION = re.compile(
    rf"(?i)(?:^[ \t]*(?:env|arg)[ \t]+|\bsetx?[ \t]*\(?[ \t]*|(?<!\S)(?=--?\w)){_NAME}[ \t]+$"
)
_TESTING_CALLS = ("eq", "ne", "ifeq", "ifneq", "contains", "startswith", "endswith", "in")
_FALLBACK = re.compile(rf"(?:\b(?i:env)\[[\"'])?{_NAME}{_CLOSE} ?\|\| ?$")
_LOOP = re.compile(r"\bfor +(?P<name>\w+) +in +$")
# The values before this one in `PYTHONS="3.9 3.10"` or `envlist = py39, py310`.
_EARLIER_VALUES = re.compile(r"(?<![^\s\"'=(])(?:[a-z]{0,8}\d[\w.*-]*[\"']?(?:[,;] ?| +)[\"']?)+$")
# In `python = ">=3.9,<4"` and `cuda>=11.2,<12`, each number belongs to the name in front.
_SIGNS = ("<", ">", "=", "< ", "> ", "= ")
_EARLIER_CLAUSES = re.compile(r"(?:(?:[<>]=?|[=!~]=) ?[\w.*]+(?:, ?| ))+(?=[<>=!~]+ ?$)")
_EARLIER_RANGES = re.compile(r"\"(?:[~^]?\d[\w.]* \|\| )+(?:>=)?$")  # as in `"^18.0 || ^20.0"`
_RANGE_IN_VALUE = re.compile(r"(?:(?<=[=:])|(?<=[=:] ))(?:[\"']|(?<= ))[<>=!~]{1,2} ?$")
_COMMENT = re.compile(
    r"(?i)(?:^|(?<=\s))(?:#(?!SBATCH|PBS|!| ?syntax ?=)|// |<!--)"
    r"|^[\s\xef\xbb\xbf]*(?:::\s|//(?!go:generate)|@?rem\s)|(?<=^\xef\xbb\xbf)#"
)
_QUOTES = re.compile(r"\\.|\"(?:[^\"\\]|\\.){0,2000}+\"|(?<!\w\w)(?<![^\Wfrb])'[^']{0,2000}+'")


@lru_cache(maxsize=4096)  # build files repeat each other a lot
def comment_start(line: str) -> int:
    """Where a line's comment begins; its length if it has none."""
    may_have = "#" in line or "//" in line or "<!--" in line or "::" in line
    if not (may_have or "rem" in line.lower()) or _COMMENT.search(line) is None:
        return len(line)
    found = _COMMENT.search(_QUOTES.sub(lambda text: "x" * len(text[0]), line))
    return found.start() if found else len(line)


def quote_around(line: str, column: int) -> str:
    """The quotation mark of the string that holds a column; empty outside strings."""
    strings = (found for found in _QUOTES.finditer(line) if found[0][0] != "\\")
    return next((found[0][0] for found in strings if found.start() < column < found.end()), "")


def variable_of(reference: re.Match[str]) -> str:
    return next(name for name in reference.groups() if name)


def references(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Like `REFERENCE.finditer`, which is slow over a file since it cannot skip ahead."""
    while sigil := _SIGIL.search(text, start, end):
        found = REFERENCE.match(text, sigil.start(), end)
        start = found.end() if found else sigil.start() + 1
        if found:
            yield found


def binding_on_line(text: str, line_start: int, offset: int) -> Binding | None:
    """The name just before the word that holds `offset`."""
    window = max(line_start, offset - _REACH)
    word = _WORD_BREAK.split(text[window:offset])[-1]
    if (colon := max(word.rfind(":-"), word.rfind(":="))) >= 0:  # ${NAME:-default}
        word = word[colon + 2 :]
    start = offset - len(word)
    before = text[window:start].rstrip("\"'\\*")
    if before.endswith((" ", ",", ";")) and (earlier := _EARLIER_VALUES.search(before)):
        before = before[: earlier.start()].rstrip("\"'")
    if "|| " in before:
        before = _EARLIER_RANGES.sub("", before)
    if before.endswith(_SIGNS):
        before = _RANGE_IN_VALUE.sub("", _EARLIER_CLAUSES.sub("", before))
    if not before or before.isspace() or (before[-1] == "<" and "://" in word):
        return None
    found = _ELEMENT.search(before) if before[-1] == ">" else None
    if not found and (found := _OPERATION.search(before)) and (how := _operation(found)):
        key = re.match(r"\[[\"']([a-zA-Z]\w*)", found["close"])  # `env["CUDA"] = "12.1"`
        return Binding(key[1] if key else found["name"], start, *how, window + found.start("name"))
    if before.endswith((",", ", ")) and (found := _CALL.search(before)):
        call = found["call"].lower()
        is_test = call in _BOUNDS or call in _TESTING_CALLS
        return Binding(found["name"], start, Use.TEST, _BOUNDS.get(call, "")) if is_test else None
    if before[-1] != ">":
        found = _DECLARATION.search(before) or _FALLBACK.search(before) or _LOOP.search(before)
    return Binding(found["name"], start, name_start=window + found.start("name")) if found else None


def _operation(found: re.Match[str]) -> tuple[Use, str] | None:
    """`torch==2.4` and `torch>=2` ask for a package; `a == 1` and `"$A" = 1` test a variable."""
    operator = found["operator"]
    if not found["name"].strip("-"):  # an arrow
        return None
    is_spaced = found["gap"] and found.string[: found.start()].strip("- \t\"'")  # not `a == 1.5`
    is_test = bool(found["sigil"] or is_spaced or found["close"].strip("\\")[-1:] not in "]")
    if not found["gap"] and _NAME_BEFORE_VARIABLE.search(found.string):
        is_test = False
    if operator in _BOUNDS:
        return Use.TEST if is_test else Use.VALUE, _BOUNDS[operator]
    is_read = bool((found["sigil"] or found["braces"]) and found["gap"])
    is_shell_test = operator == "=" and is_read and _SHELL_TEST.search(found.string) is not None
    if operator in _TESTS or (operator == "==" and is_test) or is_shell_test:
        return Use.TEST, ""
    return (Use.VALUE, "") if operator[-1] in "=:" or operator in (":-", "=>") else None
