"""What the solver decides."""

from collections.abc import Mapping
from dataclasses import dataclass

from upgrader.catalog.fits import Misfit
from upgrader.catalog.stack import Use


@dataclass(frozen=True)
class Move:
    use: Use
    to: str
    cause: str  # `target`, `carried` or `follower`
    reason: str
    causes: tuple[Use, ...] = ()  # the places whose moves call for it

    @property
    def line(self) -> str:
        """The same for all places that make the same move for the same reason."""
        return f"{self.use.toolkit} {self.use.version} → {self.to}: {self.reason}"


@dataclass(frozen=True)
class Conflict:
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

    @property
    def lines(self) -> list[str]:
        return list(dict.fromkeys(move.line for move in self.moves))
