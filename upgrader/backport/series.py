"""What a move from one version to another says about a branch that has a third."""

from enum import Enum, auto

from upgrader import versions


class Standing(Enum):
    BEHIND = auto()  # the move applies
    THERE = auto()  # the branch has the new version, or a later one
    APART = auto()  # another series, which the move says nothing about


def standing(own: str, old: str, new: str, *, action: bool = False) -> Standing:
    """An action's series is its major version, and nobody stays on an old one for its own sake."""
    series = (lambda version: versions.cut(version, 1)) if action else versions.series
    crosses, rises = series(old) != series(new), versions.compare(old, new) <= 0
    if own == old:
        return Standing.BEHIND
    if (sign := versions.compare(own, new)) == 0:
        return Standing.THERE
    if sign > 0:
        near = action or crosses or series(own) == series(new)
        return Standing.THERE if rises and near else Standing.APART
    on_the_way = rises and (versions.compare(own, old) >= 0 or (action and crosses))
    in_series = series(own) == series(old if rises else new) and (rises or crosses)
    return Standing.BEHIND if on_the_way or in_series else Standing.APART
