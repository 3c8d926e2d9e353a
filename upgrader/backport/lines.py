"""Find a line's counterpart in another version of its file."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

# A commit or checksum, or numbers that belong together: `1.24.5`, `11-8`, `8.9.6.50-1`.
NUMBER = re.compile(r"\b(?P<hash>[0-9a-f]{32,})\b|[0-9]+(?:[._-][0-9]+)*")

_LAYOUT = re.compile(r"^[\xef\xbb\xbf \t]*(- )?|[\s\"']", re.ASCII)
_SERIES = re.compile(r"([0-9]+\.[0-9]+)[0-9.]*")
_WORD = re.compile(r"[\w./@-]+", re.ASCII)
_ALIKE = 0.5
_MOST_PAIRS = 10_000


def bare(line: str) -> str:
    """Without quotes, spacing and the dash of a list item."""
    return _LAYOUT.sub("", line)


def shape(line: str) -> str:
    """What stays the same when only versions move."""
    return NUMBER.sub("0", bare(line))


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def outline(lines: Sequence[str], index: int) -> list[str]:
    """The less indented lines that this one stands under, such as its step and its job."""
    found, depth = [], len(indentation(lines[index]))
    for line in reversed(lines[:index]):
        if line.strip()[:1] not in ("", "#") and len(indentation(line)) < depth:
            found.append(shape(line))
            depth = len(indentation(line))
    return found


def counterparts(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Pairs of line indexes, in order: equal lines first, then ever looser ones between them."""
    keys = (bare, lambda line: _SERIES.sub(r"\1", bare(line)), shape)
    return _paired(old, new, range(len(old)), range(len(new)), keys)


def _paired(
    old: Sequence[str],
    new: Sequence[str],
    left: range,
    right: range,
    keys: Sequence[Callable[[str], str]],
) -> dict[int, int]:
    if not keys:
        return _similar(old, new, left, right)
    sides = [keys[0](old[index]) for index in left], [keys[0](new[index]) for index in right]
    pairs: dict[int, int] = {}
    for tag, start, end, first, last in SequenceMatcher(None, *sides, False).get_opcodes():
        if tag == "equal":
            pairs |= zip(left[start:end], right[first:last], strict=True)
        elif tag == "replace":
            pairs |= _paired(old, new, left[start:end], right[first:last], keys[1:])
    return pairs


def _similar(old: Sequence[str], new: Sequence[str], left: range, right: range) -> dict[int, int]:
    if not 0 < len(left) * len(right) <= _MOST_PAIRS:
        return {}
    scores = {(a, b): _likeness(old[a], new[b]) for a in left for b in right}
    a, b = max(scores, key=scores.__getitem__)
    if scores[a, b] <= _ALIKE:
        return {}
    above = _similar(old, new, range(left.start, a), range(right.start, b))
    below = _similar(old, new, range(a + 1, left.stop), range(b + 1, right.stop))
    return above | {a: b} | below


def _likeness(one: str, other: str) -> float:
    ours, theirs = (set(_WORD.findall(NUMBER.sub("0", line))) for line in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
