"""The releases that a target, or a toolkit that is carried along, may move to. Best first."""

from collections.abc import Sequence

from upgrader import versions
from upgrader.catalog.releases import Candidate
from upgrader.rulebook.rule import CHOICES, LATEST, LTS, MINOR, PATCH

STAY = ""  # among the versions of a variable: it does not move


def for_target(to: str, current: str, candidates: Sequence[Candidate]) -> list[str]:
    """Newest first. `current` is the newest version that the target is to replace."""
    fitting = _whole([each for each in candidates if _is_wanted(each, to, current)])
    names = versions.ascending(each.version for each in fitting)[::-1]
    if forward := [name for name in names if versions.compare(name, current) >= 0]:
        return forward
    if to in CHOICES:
        return [STAY]
    if versions.is_version(to):
        return [current] if versions.within(current, to) else names or [to]
    return [STAY] if versions.matches(current, to) else names or [STAY]


def for_carried(current: str, candidates: Sequence[Candidate]) -> list[str]:
    """The smallest move first: the oldest series, at its newest patch. Never backwards."""
    later = [each for each in _whole(candidates) if versions.compare(each.version, current) > 0]
    later.sort(key=lambda each: versions.numbers(each.version), reverse=True)
    later.sort(key=lambda each: versions.numbers(each.series))
    return [each.version for each in later]


def last_resorts(current: str, candidates: Sequence[Candidate]) -> set[str]:
    """The retired releases that a carried toolkit takes only if nothing else fits.

    Not the patches of its own series. Nor, if that is retired too, the very next series, which
    leaves it no worse off; where some have long-term support, only those count.
    """
    own = [each for each in candidates if versions.compare(each.series, current) == 0]
    has_lts = any(each.lts for each in candidates)
    later = (c for c in candidates if versions.compare(c.series, current) > 0 and c.lts == has_lts)
    usable = {each.series for each in own}
    if any(each.retired for each in own):
        usable.update(versions.ascending(each.series for each in later)[:1])
    return {each.version for each in candidates if each.retired and each.series not in usable}


def _is_wanted(candidate: Candidate, to: str, current: str) -> bool:
    """A retired release is wanted only within a series that the rule names or that is in use."""
    if versions.is_version(to):
        return "-" not in to and versions.within(candidate.version, to)
    is_same_series = versions.compare(candidate.series, current) == 0
    if to == PATCH:
        return is_same_series
    if to == MINOR:
        is_same_major = versions.major(candidate.version) == versions.major(current)
        return is_same_major and (is_same_series or not candidate.retired)
    if candidate.retired:
        return False
    return to == LATEST or (candidate.lts if to == LTS else versions.matches(candidate.version, to))


def _whole(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Without `3.12` where `3.12.14` is there to stand for it."""
    shortened = {
        versions.cut(each.version, precision)
        for each in candidates
        for precision in range(1, len(versions.parts(each.version)))
    }
    return [each for each in candidates if each.version not in shortened]
