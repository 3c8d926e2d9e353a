"""Names that no toolkit describes, such as a runner's or a box's, which a change replaces."""

import re
from collections.abc import Iterator, Mapping

from upgrader.backport.lines import counterparts
from upgrader.backport.merge import split_lines

_NAME = re.compile(r"(?<![\w./@-])(?=[\w./@-]*[0-9])[\w./@-]{5,}", re.ASCII)


def retired_names(base: str, theirs: str) -> dict[str, str | None]:
    """Those that leave the file altogether, each with its successor if it always has the same."""
    old, new = split_lines(base), split_lines(theirs)
    successors: dict[str, set[str]] = {
        name: set() for name in set(_NAME.findall(base)) - set(_NAME.findall(theirs))
    }
    for first, second in counterparts(old, new).items():
        before, after = _NAME.findall(old[first]), _NAME.findall(new[second])
        if len(before) == len(after) and _NAME.sub("", old[first]) == _NAME.sub("", new[second]):
            for name, successor in zip(before, after, strict=True):
                successors.get(name, set()).add(successor)
    # A bare version could be anything's on another line.
    return {
        name: min(found) if len(found) == 1 and re.search("[A-Za-z]{2}", name) else None
        for name, found in successors.items()
    }


def renamed(text: str, retired: Mapping[str, str | None], kept: frozenset[int]) -> str:
    """A line that has the successor already is a list, and gets no duplicate."""

    def successor(name: re.Match[str]) -> str:
        new = retired.get(name[0])
        return new if new and new not in _NAME.findall(name.string) else name[0]

    lines = enumerate(text.split("\n"), 1)
    return "\n".join(line if n in kept else _NAME.sub(successor, line) for n, line in lines)


def still_named(text: str, retired: Mapping[str, str | None]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(split_lines(text), 1):
        if found := retired.keys() & _NAME.findall(line):
            yield number, min(found)
