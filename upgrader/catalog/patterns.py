"""The text patterns of hazards and of a table's `unless`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

_PARTS = {
    "*": r"(?:\\\r?\n|[^\n;&|]){0,200}?",  # any text within one command
    " ": r"(?:[ \t]|\\\r?\n){1,200}",
    "(": "(?:",
    "|": "|",
    ")": ")",
    "{version}": r"(?:\d[\d.]{0,20}|\$\w{1,60}|\$\{\{?[^{}\n]{1,80}\}\}?)",
}
# A match neither starts nor ends in the middle of a word: `1000` is not in `10001`.
_EDGE = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"


def find_patterns(patterns: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """In any letter case, across continued lines, and outside comments."""
    lowered = text.lower()
    for pattern in (each for each in patterns if _fixed_text(each) in lowered):
        for found in _compile(pattern).finditer(text):
            line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            if not re.search(r"(?:^|\s)#", line):
                yield found


@lru_cache(maxsize=1024)  # many stacks share one job or stage
def has_pattern(patterns: tuple[str, ...], text: str) -> bool:
    return any(find_patterns(patterns, text))


@cache
def _fixed_text(pattern: str) -> str:
    """What every match holds. To look for that is far quicker than to try the pattern."""
    return max(re.split(r"\([^()]*\)|\{version\}|[*\s]", pattern.lower()), key=len)


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    parts = re.findall(r"\{version\}|.", " ".join(pattern.split()))
    body = "".join(_PARTS.get(part) or re.escape(part) for part in parts)
    return re.compile(f"{_EDGE}{body}{_EDGE}", re.IGNORECASE | re.ASCII)
