"""The rules that `scan` and the dashboard offer for a dependency."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.inventory import ENDING, Stock
from upgrader.errors import UpgraderError
from upgrader.git.tree import MemoryTree
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.planner import make_plan
from upgrader.rulebook.book import CARRY
from upgrader.rulebook.rule import Mode, is_action
from upgrader.rulebook.toolkit import DATED
from upgrader.syntax.text import as_bytes


@dataclass(frozen=True)
class Offer:
    rule: str  # inline
    toolkit: str
    why: str

    @property
    def arguments(self) -> list[str]:
        """As a person types the rule."""
        return [self.rule.removesuffix(CARRY), *["--carry"] * self.rule.endswith(CARRY)]


def offers_for(stock: Stock, project: Project) -> list[Offer]:
    """A list of supported versions loses a retired one and gains a new one; a pin is replaced."""

    def first(*offers: Iterator[Offer]) -> list[Offer]:
        workable = (each for each in chain(*offers) if _makes_edits(each, stock, project))
        return list(islice(workable, 1))

    added = first(_add(stock))
    if stock.standing in ENDING:
        return first(_drop(stock), _replace(stock), _agree(stock)) + added
    if is_action(stock.toolkit):
        return first(_replace(stock), _agree(stock))
    # Agreeing on a version that is in use is a smaller step than moving to a new one.
    return added or first(_agree(stock), _replace(stock))


def why_due(stock: Stock) -> str:
    """Names the most urgent versions: `Python 3.8 and 3.9 are retired`."""
    due = list(dict.fromkeys(use.version for use in stock.uses if use.standing is stock.standing))
    return f"{stock.title} {_and(due)} {'are' if due[1:] else 'is'} {stock.standing}"


def _replace(stock: Stock) -> Iterator[Offer]:
    if stock.suggestion:
        yield Offer(stock.suggestion, stock.toolkit, why_due(stock))
        if stock.standing in ENDING:  # an image for a newer system may need a newer toolkit
            yield Offer(stock.suggestion + CARRY, stock.toolkit, why_due(stock))


def _drop(stock: Stock) -> Iterator[Offer]:
    retired = [use.version for use in stock.uses if use.standing in ENDING and use.retired]
    for last in retired[-1:]:
        if any(
            versions.compare(v[0], last) <= 0 < versions.compare(v[-1], last) for v in stock.lists
        ):
            wanted = "<=" * (len(retired) > 1) + last
            yield Offer(f"drop:{stock.toolkit}@{wanted}", stock.toolkit, why_due(stock))


def _add(stock: Stock) -> Iterator[Offer]:
    name, new, newest = stock.toolkit, stock.successor, stock.uses[-1]
    is_listed = any(versions.compare(each[-1], newest.version) == 0 for each in stock.lists)
    if new and is_listed and newest.standing not in ENDING:
        yield Offer(f"add:{name}@{new}", name, f"{stock.title} {new} is out")


def _agree(stock: Stock) -> Iterator[Offer]:
    if stock.disagreeing:
        *older, newest = stock.disagreeing
        wanted = f"{older[0]}..{newest}" if len(older) == 1 else newest
        why = f"{stock.title} is pinned to {_and(list(stock.disagreeing))}"
        yield Offer(f"{stock.toolkit.removesuffix(DATED)}@{wanted}", stock.toolkit, why)


def _makes_edits(offer: Offer, stock: Stock, project: Project) -> bool:
    """It is planned on one of the files first, since that is quick and nearly always enough."""
    if is_action(stock.toolkit):  # any ref can move, and its plan may need look-ups
        return True
    try:
        rule = project.rulebook.rule(offer.rule)
    except UpgraderError:  # no rule can have this name or version
        return False
    uses = stock.uses[::-1] if rule.mode is Mode.ADD else stock.uses
    paths = list(dict.fromkeys(mention.path for use in uses for mention in use.mentions))
    for tried in dict.fromkeys((tuple(paths[:1]), tuple(paths))):
        files = MemoryTree({path: as_bytes(project.document(path).text) for path in tried})
        if make_plan(
            rule, Index(Project(files, project.rulebook)), Catalog(), offers_carry=False
        ).changes:
            return True
    return False


def _and(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
