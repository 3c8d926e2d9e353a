"""The versions that are in use together, as the solver and `check` describe them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Fit(Enum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


def fit_if(works: bool) -> Fit:
    return Fit.YES if works else Fit.NO


class Use(NamedTuple):
    """One version of one toolkit, written in one place. A tuple, since the solver hashes many."""

    toolkit: str
    version: str
    site: str  # names the place, as in `Dockerfile:3:17`; the same in every stack that it reaches
    kind: str = ""  # that of its mention, such as `image` or `wheel index`
    artifact: str = ""  # the image or requirement that it is part of, with variables expanded
    movable: bool = True  # False if the rule does not select it, or keeps it
    # Whether this place can have a release, where that is not true of every release.
    can_have: Callable[[str], Fit] | None = None


@dataclass(frozen=True)
class Stack:
    """What one job, stage or matrix row uses."""

    name: str
    uses: tuple[Use, ...]
    text: str = ""  # of the job or stage, for a table's `unless`
    # False if its versions are only near each other. Two of them that do not fit as they are
    # written are then taken to serve different ends, as `python2.7` beside a new torch does.
    is_sure: bool = True
