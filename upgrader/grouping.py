"""Things sorted into lists by a key, in the order in which they come."""

from collections.abc import Callable, Iterable


def grouped[Thing, Key](
    things: Iterable[Thing], key: Callable[[Thing], Key]
) -> dict[Key, list[Thing]]:
    groups: dict[Key, list[Thing]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups
