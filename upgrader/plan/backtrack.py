"""Backtracking over variables whose values are listed best first. It knows nothing of versions."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

MAX_STEPS = 30_000  # values weighed in one search; the best assignment so far then stands

Values = Mapping[str, str]


class Constraint(NamedTuple):
    variables: tuple[str, ...]
    cost: Callable[[Values], int]  # 0 where it holds


class Found(NamedTuple):
    values: dict[str, str] | None
    is_cut_short: bool = False  # it ran out of steps, so there may be better values


def remembered(variables: Iterable[str], cost: Callable[[Values], int]) -> Constraint:
    """A constraint that is worked out once for each combination of its variables."""
    names = tuple(sorted(set(variables)))
    ask = cache(lambda chosen: cost(dict(zip(names, chosen, strict=True))))
    return Constraint(names, lambda values: ask(tuple(map(values.__getitem__, names))))


def search(
    domains: Mapping[str, Sequence[str]],
    constraints: Sequence[Constraint],
    given: Values,
    *,
    may_break: bool,
) -> Found:
    """The assignment that costs least, and among those the first.

    "First" compares the variables in the order of their names, each by its place in its domain.
    Without `may_break`, there are no values unless every constraint holds.
    """
    names, values = sorted(domains), dict(given)
    depth_of = {name: depth for depth, name in enumerate(names)}
    # Under its last variable: each constraint, and the depth from which its others have values.
    due: dict[str, list[tuple[int, Constraint]]] = {name: [] for name in ("", *names)}
    for constraint in constraints:
        *earlier, last = sorted(v for v in constraint.variables if v in domains) or [""]
        due[last].append((depth_of[earlier[-1]] + 1 if earlier else 0, constraint))
    # By depth: the variables that have more constraints to meet from there on.
    narrowed = [
        [n for n in names[at:] if any(ready == at for ready, _ in due[n])]
        for at in range(len(names) + 1)
    ]
    best, bound, steps, is_cut_short = None, math.inf if may_break else 1, 0, False

    def cost(name: str, value: str, depth: int) -> int:
        nonlocal steps
        values[name], steps = value, steps + 1
        return sum(constraint.cost(values) for ready, constraint in due[name] if ready <= depth)

    def unavoidable(name: str, depth: int) -> int:
        """Looking ahead like this saves trying every value of the variables in between."""
        costs = []
        for value in domains[name]:
            costs.append(cost(name, value, depth))
            if not costs[-1]:
                break
        return min(costs)

    def extend(depth: int, spent: int, ahead: dict[str, int]) -> None:
        nonlocal best, bound, is_cut_short
        ahead = ahead | {name: unavoidable(name, depth) for name in narrowed[depth]}
        if (least := spent + sum(ahead.get(name, 0) for name in names[depth:])) >= bound:
            return
        if depth == len(names):
            best, bound = {name: values[name] for name in names}, spent
            return
        for value in domains[names[depth]]:
            if least >= bound or (is_cut_short := steps > MAX_STEPS and bound < math.inf):
                return
            if (more := spent + cost(names[depth], value, depth)) < bound:
                extend(depth + 1, more, ahead)

    extend(0, cost("", "", 0), {})
    return Found(best, is_cut_short)


def connected[T](items: Iterable[T], variables: Callable[[T], Collection[str]]) -> list[list[T]]:
    """The items in groups that share no variable, so that each can be searched on its own."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            name = leaders[name]
        return name

    listed = [(item, sorted(variables(item))) for item in items]
    for _, names in listed:
        for name in names:
            leaders[leader(name)] = leader(names[0])
    groups: dict[str | int, list[T]] = {}
    for index, (item, names) in enumerate(listed):
        groups.setdefault(leader(names[0]) if names else index, []).append(item)
    return list(groups.values())


def smallest[T](items: list[T], fails: Callable[[list[T]], bool]) -> list[T]:
    """Items that fail together, and not without any one. Halves are left out first, to be quick."""
    size = len(items)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(items):
            if fails(rest := items[:start] + items[start + size :]):
                items = rest
            else:
                start += size
    return items
