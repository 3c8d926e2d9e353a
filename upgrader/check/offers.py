"""The rules that `scan` and the dashboard offer for a dependency."""

from collections.abc import Iterator
from dataclasses import dataclass

from upgrader import versions
from upgrader.check.inventory import ENDING, Standing, Stock, Use
from upgrader.rulebook.rule import is_action


@dataclass(frozen=True)
class Offer:
    rule: str  # inline
    toolkit: str
    why: str


def offers_for(stock: Stock) -> Iterator[Offer]:
    """A list of supported versions loses a retired one and gains a new one; a pin is replaced."""
    name, ending = stock.toolkit, [use for use in stock.uses if use.standing in ENDING]
    dropped = [use for use in ending if use.retired]
    is_dropped = bool(dropped) and any(_outlives(each, dropped) for each in stock.lists)
    is_added = bool(stock.successor) and any(
        versions.compare(each[-1], stock.uses[-1].version) == 0 for each in stock.lists
    )
    if is_dropped:
        wanted = "<=" * (len(dropped) > 1) + dropped[-1].version
        yield Offer(f"drop:{name}@{wanted}", name, why_due(stock))
    elif stock.suggestion and (ending or not is_added) and not _only_disagrees(stock):
        yield Offer(stock.suggestion, name, why_due(stock))
    elif stock.disagreeing:
        *older, newest = stock.disagreeing
        wanted = f"{older[0]}..{newest}" if len(older) == 1 else newest
        why = f"{stock.title} is pinned to {_and(list(stock.disagreeing))}"
        yield Offer(f"{name}@{wanted}", name, why)
    if is_added and stock.uses[-1].standing not in ENDING:
        yield Offer(
            f"add:{name}@{stock.successor}", name, f"{stock.title} {stock.successor} is out"
        )


def why_due(stock: Stock) -> str:
    """Names the most urgent versions: `Python 3.8 and 3.9 are retired`."""
    due = list(dict.fromkeys(use.version for use in stock.uses if use.standing is stock.standing))
    return f"{stock.title} {_and(due)} {'are' if due[1:] else 'is'} {stock.standing}"


def _only_disagrees(stock: Stock) -> bool:
    """Agreeing on a version that is in use is a smaller step than moving to a new one."""
    is_small = stock.standing is Standing.OUTDATED and not is_action(stock.toolkit)
    return bool(stock.disagreeing) and is_small


def _outlives(listed: tuple[str, ...], dropped: list[Use]) -> bool:
    last = dropped[-1].version
    return versions.compare(listed[0], last) <= 0 < versions.compare(listed[-1], last)


def _and(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
