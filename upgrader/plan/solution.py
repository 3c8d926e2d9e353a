"""What the solver decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from upgrader.catalog.fits import Misfit
from upgrader.catalog.stack import Use


class Move(NamedTuple):
    use: Use
    to: str
    cause: str  # `target`, `carried` or `follower`
    reason: str
    causes: tuple[Use, ...] = ()  # the places whose moves call for it


class Conflict(NamedTuple):
    """Demands that cannot all be met, though they could with any one of them taken away."""

    misfits: tuple[Misfit, ...]  # those that fail as the plan stands
    sentence: str
    is_certain: bool = True  # False if the search stopped at its limit before it could meet them


@dataclass(frozen=True)
class Solution:
    """With conflicts, the targets still move: the rule asked for them."""

    releases: Mapping[str, str]  # by target; with `patch` or `minor`, the newest of those chosen
    by_site: Mapping[str, str]  # the release chosen for each place of a target
    moves: tuple[Move, ...]
    conflicts: tuple[Conflict, ...]
    unknown: tuple[Misfit, ...]  # what the moves rely on and no table confirms
    # Why a target is not at the newest release that it allows, and which searches were cut short.
    held_back: tuple[str, ...]
