"""Work out `${{ }}` expressions as far as the workflow's own text decides them."""

import ast
import re
from collections.abc import Callable
from functools import cache

Lookup = Callable[[str], str | None]  # from `matrix.os` to its value; None if only a run can tell

_EMBEDDED = re.compile(r"\$\{\{\s*(.*?)\s*\}\}", re.DOTALL)
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_TOKEN = re.compile(rf"'(?:[^']|'')*'|[\d.]+|{_NAME.pattern}\s*\(?|&&|\|\||[=!]=|\S", re.ASCII)
_OPERATORS = {"&&": "and", "||": "or", "!": "~"}  # `~` binds as tightly as `!` does
_CONSTANTS = {"true": "true", "false": "false", "null": ""}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": str.__contains__,
    "startswith": str.startswith,
    "endswith": str.endswith,
}
_OUTCOMES = ("always", "success", "failure")  # a step under any of these can run
_MOST_CHARACTERS = 2000


def render(text: str, lookup: Lookup) -> str:
    """Fill in what is known. The rest stays, in one spelling, so that results can be compared."""

    def fill(found: re.Match[str]) -> str:
        source = found[1]
        value = lookup(source.lower()) if _NAME.fullmatch(source) else _evaluate(source, lookup)
        return f"${{{{ {source} }}}}" if value is None else value

    return _EMBEDDED.sub(fill, text)


def holds(condition: str, lookup: Lookup) -> bool | None:
    """Whether an `if:` lets its step run; None if only a run can tell."""
    value = _evaluate(_EMBEDDED.sub(r"\1", condition), lookup)
    return None if value is None else _truth(value)


def open_expressions(text: str) -> list[str]:
    return _EMBEDDED.findall(text)


def _evaluate(source: str, lookup: Lookup) -> str | None:
    tree = _parse(source) if len(source) <= _MOST_CHARACTERS else None
    return _value(tree, lookup) if tree else None


@cache
def _parse(source: str) -> ast.expr | None:
    """Python's parser gives the structure, once the tokens are spelt its way. Nothing is run."""
    try:
        return ast.parse(" ".join(map(_as_python, _TOKEN.findall(source))), mode="eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def _as_python(token: str) -> str:
    word = token.strip().lower()
    if token.startswith("'"):
        return repr(token[1:-1].replace("''", "'"))
    if token[0].isdigit() or word in _CONSTANTS:
        return repr(_CONSTANTS.get(word, word))
    return f"name({word!r})" if _NAME.fullmatch(word) else _OPERATORS.get(word, word)


def _value(node: ast.expr, lookup: Lookup) -> str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Call(func=ast.Name(id="name"), args=[ast.Constant(value=str(name))]):
            value = lookup(name)
            return None if value and "${{" in value else value
        case ast.Call(func=ast.Name(id=function), args=[]) if function in _OUTCOMES:
            return "true"
        case ast.Call(func=ast.Name(id="cancelled")):
            return "false"
        case ast.Call(func=ast.Name(id=function), args=[left, right]) if function in _TEXT_TESTS:
            return _test(_TEXT_TESTS[function], _value(left, lookup), _value(right, lookup))
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as sign], comparators=[right]):
            test = str.__eq__ if isinstance(sign, ast.Eq) else str.__ne__
            return _test(test, _value(left, lookup), _value(right, lookup))
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            inner = _value(operand, lookup)
            return None if inner is None else str(not _truth(inner)).lower()
        case ast.BoolOp(op=operator, values=operands):
            return _first(isinstance(operator, ast.Or), [_value(n, lookup) for n in operands])
    return None


def _test(test: Callable[[str, str], bool], left: str | None, right: str | None) -> str | None:
    return None if left is None or right is None else str(test(left.lower(), right.lower())).lower()


def _first(deciding: bool, values: list[str | None]) -> str | None:
    """`a || b` is the first true value, and `a && b` the first false one."""
    for index, value in enumerate(values):
        if value is not None and _truth(value) is deciding:
            return None if deciding and None in values[:index] else value
    return None if None in values else values[-1]


def _truth(value: str) -> bool:
    return value.lower() not in ("", "false", "0")
