"""Versions are text. They are compared by their numbers and never printed from them."""

import re
from collections.abc import Iterable
from functools import cache

from packaging.version import Version

# 12.4.1, or 15-intel: numbers, then a variant that takes no part in ordering.
_VERSION = re.compile(
    r"(\d{1,9}(?:\.\d{1,9}){0,4})(-[a-z][a-z0-9-]*(?:\.\d{1,9})?|(?<=\.\d)-\d{1,9})?", re.ASCII
)
_CLAUSE = re.compile(r"(>=|<=|==|!=|>|<) ?v?(\d{1,9}(?:\.\d{1,9}){0,4})", re.ASCII)


@cache
def is_version(text: str) -> bool:
    return _VERSION.fullmatch(text) is not None


def is_range(text: str) -> bool:
    return all(_CLAUSE.fullmatch(clause.strip()) for clause in text.split(","))


def parts(version: str) -> list[str]:
    """The numbers as written: `22.04` gives 22 and 04."""
    return version.partition("-")[0].split(".")


@cache
def order(version: str) -> Version:
    return Version(version.partition("-")[0])


@cache
def numbers(version: str) -> tuple[int, ...]:
    return order(version).release


@cache
def major(version: str) -> int:
    return numbers(version)[0]


@cache
def cut(version: str, precision: int) -> str:
    return ".".join(parts(version)[:precision])


@cache
def series(version: str) -> str:
    return cut(version, 2)


@cache
def compare(left: str, right: str) -> int:
    """-1, 0 or 1 at the precision that both have, so that `12.4` equals `12.4.1`."""
    for ours, theirs in zip(numbers(left), numbers(right), strict=False):
        if ours != theirs:
            return -1 if ours < theirs else 1
    return 0


@cache
def within(version: str, prefix: str) -> bool:
    """`10.1.243` is within `10.1`; `10.10` and `10` are not."""
    return len(parts(version)) >= len(parts(prefix)) and compare(version, prefix) == 0


def satisfies(version: str, operator: str, limit: str) -> bool:
    sign = compare(version, limit)
    if sign == 0 and operator in ("<", ">=") and len(parts(version)) < len(parts(limit)):
        sign = -int(order(version) < order(limit))
    return sign in _SIGNS[operator]


_SIGNS = {">=": (0, 1), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">": (1,), "<": (-1,)}


@cache
def matches(version: str, wanted: str) -> bool:
    """Whether a version fits a prefix (`10.1`) or a range (`>=10.0,<10.2`).

    A shorter version fits a prefix that it may stand for: `libcudnn7` fits `7.6`.
    """
    if clauses := _CLAUSE.findall(wanted):
        return all(satisfies(version, operator, limit) for operator, limit in clauses)
    return compare(version, wanted) == 0


def crosses(old: str, limit: str, new: str) -> bool:
    """Whether a move from `old` to `new` reaches `limit` from below."""
    return compare(old, limit) < 0 <= compare(new, limit)


def newest(versions: Iterable[str]) -> str | None:
    return max(versions, key=numbers, default=None)


def ascending(versions: Iterable[str]) -> list[str]:
    return sorted(set(versions), key=lambda version: (numbers(version), version))
