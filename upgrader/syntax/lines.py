"""What one line says about a value, in any language: assignments, flags, tests and short lists."""

import re

from upgrader.syntax.model import Binding, Listing, Use

_REACH = 120  # how far back a name can stand; it keeps every search here bounded
_LIST_REACH = 600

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

_WORD_BREAK = re.compile(r"[\s\"'=,;()\[\]{}<>|]")
_NAME = r"(?<![\w.-])(?P<name>[\w.-]+)"
_CLOSE = r"(?:\[\w+\])?(?:\.[x*]|[%})\]\"'\\]){0,4}"
_OPERATION = re.compile(
    rf"(?P<sigil>[$%][{{(]?)?{_NAME}(?P<close>{_CLOSE})(?: ?\}}\}}[\"']?)?(?P<gap>[ \t]*)"
    r"(?P<operator>[=!<>~:?+]=|=~|:-|[=<>:]|(?<=[ \t])(?:-[a-z]{2,5}|[A-Z_]{3,21})(?=[ \t]))"
    r"[ \t]*x?$"
)
_SECOND_BOUND = re.compile(rf"{_NAME} ?[<>=!~]=? ?[\d.*a-z]+, ?(?P<operator>[<>]=?|!=) ?$")
_CALL = re.compile(rf"\b(?P<call>[a-zA-Z]+) ?\((?:\$\(|\w+\[')?{_NAME}{_CLOSE}, ?$")
_DECLARATION = re.compile(
    rf"(?i)(?:^[ \t]*(?:env|arg)[ \t]+|\bsetx?[ \t]*\(?[ \t]*|(?<!\S)(?=-)){_NAME}[ \t]+$"
)
_TESTING_CALLS = ("eq", "ne", "ifeq", "ifneq", "contains", "startswith", "endswith", "in")
_PARAMETER = re.compile(r"\(\s*name: *[\"'](\w+)[\"'],[^()]*\Z")
_NUMBER = re.compile(r"\d+(?:\.\d+){1,3}")
_NUMBERS = re.compile(rf"{_NUMBER.pattern}(?:(?:[,;] ?| ){_NUMBER.pattern})+")
_FALLBACK = re.compile(rf"{_NAME}{_CLOSE} ?\|\| ?$")
_INLINE_LIST = re.compile(
    rf"{_NAME}[\"']?\s*[:=]\s*[\"']?(?:\$\{{\{{ ?fromJ\w+\(')?(?:\[|@?\()(?=[^\[\]()]*$)"
)
_ITEM = re.compile(r"\\?\"[^\"\n]*\"|'[^'\n]*'|[\w.+-]+|(?P<close>[\])])|(?P<other>[^\s,])")
_COMMENT = re.compile(
    r"(?i)(?:^|(?<=\s))(?:#(?!SBATCH|PBS|!)|// )|^[\s\xef\xbb\xbf]*(?:::\s|//|@?rem\s)"
)
_QUOTES = re.compile(r"\\.|\"(?:[^\"\\]|\\.){0,2000}+\"|(?<!\w)'[^']{0,2000}+'")


def comment_start(line: str) -> int:
    """Where a line's comment begins; its length if it has none."""
    if _COMMENT.search(line) is None:
        return len(line)
    found = _COMMENT.search(_QUOTES.sub(lambda text: "x" * len(text[0]), line))
    return found.start() if found else len(line)


def binding_on_line(text: str, line_start: int, offset: int) -> Binding | None:
    """The name just before the word that holds `offset`."""
    window = max(line_start, offset - _REACH)
    word = _WORD_BREAK.split(text[window:offset])[-1]
    if (colon := max(word.rfind(":-"), word.rfind(":="))) >= 0:  # ${NAME:-default}
        word = word[colon + 2 :]
    start = offset - len(word)
    before = text[window:start].rstrip("\"'\\*")
    if found := _SECOND_BOUND.search(before) if "," in before[-5:] else None:
        return Binding(found["name"], start, Use.BOUND, found["operator"])
    if found := _OPERATION.search(before):
        binding = _operation(found, start)
        if binding is not None:
            return binding
    if found := _CALL.search(before):
        if (call := found["call"].lower()) in _BOUNDS:
            return Binding(found["name"], start, Use.BOUND, _BOUNDS[call])
        return Binding(found["name"], start, Use.TEST) if call in _TESTING_CALLS else None
    found = _DECLARATION.search(before) or _FALLBACK.search(before)
    return Binding(found["name"].lstrip("-"), start) if found else None


def _operation(found: re.Match[str], start: int) -> Binding | None:
    name, operator = found["name"].lstrip("-"), found["operator"]
    if operator in _BOUNDS:
        return Binding(name, start, Use.BOUND, _BOUNDS[operator])
    # `torch==2.4` pins a package and `A=1` sets a variable; `a == 1` and `"$A" = 1` test.
    is_equality = operator == "==" and bool(found["sigil"] or found["gap"] or found["close"])
    is_shell_test = (
        operator == "=" and bool(found["sigil"] and found["gap"]) and "[ " in found.string
    )
    if operator in _TESTS or is_equality or is_shell_test:
        return Binding(name, start, Use.TEST)
    return Binding(name, start) if operator[-1] in "=:" or operator == ":-" else None


def separated_list(text: str, line_start: int, offset: int) -> Binding | None:
    """Numbers that share one value: `PYTHONS="3.9 3.10"`, `set(CUDAS 11.8;12.1)`."""
    window = max(line_start, offset - _REACH)
    runs = _NUMBERS.finditer(text, window, offset + _REACH)
    run = next((each for each in runs if each.start() <= offset < each.end()), None)
    first = binding_on_line(text, line_start, run.start()) if run else None
    if run is None or first is None or first.use is not Use.VALUE:
        return None
    spans = tuple(each.span() for each in _NUMBER.finditer(text, *run.span()))
    index = max(at for at, (start, _) in enumerate(spans) if start <= offset)
    return Binding(first.name, spans[index][0], listing=Listing(spans, index))


def parameter_name(text: str, offset: int) -> tuple[str, ...]:
    """Of the Jenkins parameter being declared: `string(name: 'CUDA', defaultValue: '12.1')`."""
    found = _PARAMETER.search(text, max(0, offset - 2 * _REACH), offset)
    return (found[1],) if found else ()


def inline_list(text: str, offset: int) -> Binding | None:
    """A list of literals in a language that is not parsed: `versions = ["11.8", "12.1"]`."""
    window = max(0, offset - _LIST_REACH)
    bracket = max(text.rfind("[", window, offset), text.rfind("(", window, offset))
    if bracket <= max(text.rfind("]", window, offset), text.rfind(")", window, offset)):
        return None
    opening = _INLINE_LIST.search(text, max(0, bracket - _REACH), offset)
    if opening is None:
        return None
    spans = []
    for item in _ITEM.finditer(text, opening.end(), offset + _LIST_REACH):
        if item["other"]:
            return None
        if item["close"]:
            break
        spans.append(item.span())
    for index, (start, end) in enumerate(spans):
        if start <= offset < end:
            quotes = len(text[start:end]) - len(text[start:end].lstrip("\\\"'"))
            return Binding(opening["name"], start + quotes, listing=Listing(tuple(spans), index))
    return None
