"""What a change left behind when it added a supported version, or dropped one."""

from collections.abc import Iterable, Iterator

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Changes, Move
from upgrader.check.leftovers import left_behind
from upgrader.check.model import Finding, place_of
from upgrader.check.pins import listed_with
from upgrader.grouping import grouped
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.rulebook.rule import Mode, Rule, Upgrade

_PROMISES = (Role.BOUND, Role.SUPPORT)


def find_unadded(changes: Changes, catalog: Catalog) -> Iterator[Finding]:
    """The other lists that ended where the lengthened ones did, unless they are more."""
    index = changes.diff.after
    added: dict[tuple[str, str, str], list[Mention]] = {}
    for mention in changes.added:
        if (listed := listed_with(mention, index)) and listed[-1] == mention.version:
            added.setdefault((mention.toolkit, listed[-2], listed[-1]), []).append(mention)
    for (name, last, new), places in added.items():
        rule = Rule(f"add:{name}@{new}", (Upgrade(name, new),), mode=Mode.ADD)
        plan = make_plan(rule, index, catalog, offers_carry=False)
        due = [d for d in _due(plan) if versions.compare(d.mention.version, last) == 0]
        if _count(places) >= _count(decision.mention for decision in due):
            message = f"{_title(index, name)} {new} is missing here: the change adds it."
            cause = place_of(index.project, places[0])
            yield from (left_behind(index, plan, each, cause, message) for each in due)


def find_undropped(changes: Changes, catalog: Catalog) -> Iterator[Finding]:
    """A raised floor or a withdrawn classifier holds everywhere; one shortened list may not."""
    diff, index = changes.diff, changes.diff.after
    oldest = [m for m in changes.removed if listed_with(m, diff.before)[:1] == [m.version]]
    floors = {move.old: move.new.version for move in changes.moves if _raises_floor(move, index)}
    dropped = grouped((*floors, *oldest), lambda mention: (mention.toolkit, mention.version))
    for (name, old), places in dropped.items():
        rule = Rule(f"drop:{name}@{old}", (Upgrade(name, None, old),), mode=Mode.DROP)
        # A floor that rises by several series drops all of them.
        if new := versions.ascending(floors[place] for place in places if place in floors)[:1]:
            rule = Rule(f"require:{name}@{new[0]}", (Upgrade(name, new[0]),), mode=Mode.REQUIRE)
        plan = make_plan(rule, index, catalog, offers_carry=False)
        due = [each for each in _due(plan) if versions.compare(each.mention.version, old) >= 0]
        is_withdrawn = any(place.role in _PROMISES and not place.kind for place in places)
        if is_withdrawn or _count(places) > _count(decision.mention for decision in due):
            cause, title = diff.near(places[0].path, places[0].line), _title(index, name)
            for each in due:
                series = index.project.rulebook.toolkit(name).series(each.mention.version)
                message = f"{title} {series} is left behind: the change drops it."
                yield left_behind(index, plan, each, cause, message)


def _raises_floor(move: Move, index: Index) -> bool:
    """By a whole series, as from `>=3.9` to `>=3.10`."""
    toolkit, old = index.project.rulebook.toolkit(move.old.toolkit), move.old
    is_floor = old.role is Role.BOUND and old.operator == ">="
    is_series = toolkit.has_file and toolkit.series(old.version) == old.version
    return is_floor and is_series and versions.compare(old.version, move.new.version) < 0


def _due(plan: Plan) -> list[Decision]:
    changed = (d for d in plan.having(Verdict.CHANGE) if d.mention.kind != "file")
    roles = (Role.PIN, Role.MEMBER, *_PROMISES)
    return [d for d in changed if d.mention.version and d.mention.role in roles]


def _count(mentions: Iterable[Mention]) -> int:
    return len({(mention.path, mention.line) for mention in mentions})


def _title(index: Index, toolkit: str) -> str:
    return index.project.rulebook.toolkit(toolkit).title
