"""What each mode does to families, to pins outside them, and to floors and ceilings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from upgrader import versions
from upgrader.index.families import Family, Member, lockstep
from upgrader.index.index import between
from upgrader.index.model import Mention, Role
from upgrader.plan import alternatives, bounds, members, twins
from upgrader.plan.old_versions import other_owner
from upgrader.plan.proposal import Change, Note, Objection, Outcome, Request, Target, ask, keep
from upgrader.plan.select import Selection
from upgrader.plan.write import move
from upgrader.rulebook.rule import Mode
from upgrader.syntax.model import Layout

_SET_HERE = (Role.PIN, Role.BUILD, Role.IDENTIFIER, Role.OUTSIDE)
_REPLACES_NEWEST = "In lists the newest version is replaced. To keep it too, use 'mode: add'."
_STAYS_IN_USE = "a list keeps this version or its major. To move it, name it under 'from'"
_PAIRED = "'zip_keys' pairs this list with another, item by item. How should that one change?"


class Modes:
    """Each mention is settled by the first step that has something to say about it."""

    def __init__(self, request: Request, selection: Selection, settled: Iterable[Mention]) -> None:
        """`settled`: the mentions that the rule does not reach, or that go with their file."""
        self._request = request
        self._selection = selection
        self._target = selection.target
        self._title = selection.target.toolkit.title
        unsettled = sorted(set(selection.old).difference(settled), key=lambda m: (m.path, m.start))
        self.open = dict.fromkeys(unsettled)
        self._by_path = {path: list(found) for path, found in groupby(unsettled, lambda m: m.path)}
        self._families = list(alternatives.families_of(request, selection))
        self.lists = [each for each in self._families if each.is_list and each.has_several]

    def decide(self, successor: Target | None) -> Iterator[Outcome]:
        """`successor` is where a drop moves pins and floors. `require` drops all below it."""
        steps = {Mode.REPLACE: self._replace, Mode.ADD: self._add, Mode.ROTATE: self._rotate}
        step = steps.get(self._request.rule.mode)
        paired = (f for f in self.lists if f.is_paired and step != self._replace)
        zipped = {member.key for family in paired for member in family.members}
        for outcome in step() if step else self._drop(successor):
            if isinstance(outcome, Change | Objection):
                self.open.pop(outcome.mention, None)
            yield outcome
            if isinstance(outcome, Change) and outcome.mention in zipped:
                yield ask(outcome.mention, "paired-list", _PAIRED)

    def _replace(self) -> Iterator[Outcome]:
        target, staying = self._target, dict[Mention, Family]()
        for family in (f for f in self._families if f.has_several and not f.is_exceptions):
            spared, reason = twins.spared_members(family, target, self.open)
            staying |= dict.fromkeys(inside := self._inside(family, spared), family)
            yield from (keep(mention, reason) for mention in inside)
        if target.source is None:
            ends = (family.members[-1].key for family in self.lists if not family.has(target.to))
            yield from (Note(_REPLACES_NEWEST) for key in ends if key.role is Role.PIN)
            older = twins.older_twins(self._request, self._selection, list(staying))
            yield from (keep(m, "used beside a newer version") for m in older if m in self.open)
            kept = twins.kept_elsewhere(target, self._having(*_SET_HERE, Role.BOUND), staying)
            yield from (keep(mention, _STAYS_IN_USE) for mention in kept)
        for family in self._families:
            if family.is_table and (family.has_several or family.listing.layout is Layout.ROWS):
                yield from self._extend_table(family)
        yield from self._move_all(target, pins := self._having(*_SET_HERE))
        yield from bounds.replace_bounds(self._request, self._selection, self._take_bounds(), pins)
        for mention in self._having(Role.SUPPORT):
            yield keep(mention, "says what is supported, and not what is used")

    def _add(self) -> Iterator[Outcome]:
        families = list(alternatives.extensible(self._families))
        # `py{39,310}: tomli` ends early for a reason, if the file's other lists go on to 3.12.
        ends, series = dict[str, str](), self._target.toolkit.series
        for family in (each for each in families if each.is_list):
            older = (v for v in family.versions if versions.compare(v, self._target.to) < 0)
            path = family.document.path
            ends[path] = versions.newest([ends.get(path, "0"), *map(series, older)]) or "0"
        for family in families:
            end, nearest = ends.get(family.document.path, "0"), self._nearest(family)
            if self._target.source is None and versions.compare(family.versions[-1], end) < 0:
                reason = f"its list stops before {self._title} {end}, which this file has"
                yield from (keep(member.key, reason) for member in nearest)
            else:
                yield from self._copy(family, nearest)
        yield from bounds.raise_ceilings(self._request, self._selection, self._target.to)

    def _rotate(self) -> Iterator[Outcome]:
        leaving: list[tuple[Family, list[Member]]] = []
        for family in alternatives.extensible(self._families):
            nearest = self._nearest(family)
            oldest = [m for m in family.members if m.version == family.versions[0] and nearest]
            if oldest == nearest:
                yield from self._move_all(self._target, self._inside(family, oldest))
            else:
                yield from self._copy(family, nearest)
                leaving.append((family, alternatives.dispensable(family, oldest, None)))
        for family, oldest in leaving:
            yield from members.remove(self._selection, family, oldest, "dropped from the list")
        yield from bounds.raise_ceilings(self._request, self._selection, self._target.to)

    def _drop(self, successor: Target | None) -> Iterator[Outcome]:
        for family in self._families:
            leaving = alternatives.dispensable(family, self._old_members(family), successor)
            yield from members.remove(self._selection, family, leaving, "dropped from the list")
        for table in (family for family in self._families if family.is_table):
            rows = self._inside(table, self._old_members(table))
            reason = "in a branch for the dropped version"
            yield from (keep(m, reason) for m in rows if m.role is not Role.SELECTOR)
        for test in (m for m in self._having(Role.SELECTOR) if m.operator in ("", "!=")):
            question = f"This tests for {test.version}, which is dropped. Is it still needed?"
            yield ask(test, "dropped-test", question)
        if successor is None:
            old = f"{self._title} {self._target.source}"
            for mention in self._having(*_SET_HERE, Role.BOUND):
                question = f"This uses {old}, and no later release is known."
                yield ask(mention, "dropped-default", question)
            return
        yield from self._move_all(successor, self._having(*_SET_HERE, Role.SUPPORT))
        yield from bounds.lift(self._request, self._selection, successor, self._take_bounds())

    def _having(self, *roles: Role) -> list[Mention]:
        return [mention for mention in self.open if mention.role in roles]

    def _take_bounds(self) -> list[Mention]:
        """A ceiling that rises with its floor gets no verdict of its own."""
        for bound in (taken := self._having(Role.BOUND)):
            del self.open[bound]
        return taken

    def _old_members(self, family: Family) -> list[Member]:
        return [member for member in family.members if member.key in self.open]

    def _inside(self, family: Family, chosen: Iterable[Member]) -> list[Mention]:
        old = self._by_path.get(family.document.path, [])
        found = (m for each in chosen for m in between(old, each.item.start, each.item.end))
        return [mention for mention in found if mention in self.open]

    def _nearest(self, family: Family) -> list[Member]:
        """The members that a new version is modelled on."""
        usable = [] if family.has(self._target.to) else self._old_members(family)
        newest = versions.newest(member.version for member in usable)
        return [member for member in usable if member.version == newest]

    def _extend_table(self, family: Family) -> Iterator[Outcome]:
        """A look-up table gains a row and loses none."""
        rows = self._old_members(family)
        if len(family.versions) == 2 and not family.listing.editable:
            old = self._by_path.get(family.document.path, [])
            tested = {m for m in old if m in self.open and m.sets_version and m.name}
            if not tested.issubset(self._inside(family, rows)):
                return  # "the old way or the new": its test follows the value
        reason = f"the table gains a row for {self._target.to}"
        yield from self._copy(family, self._nearest(family)[:1], reason)
        reason = f"in a table's row for another {self._title} version"
        yield from (keep(mention, reason) for mention in self._inside(family, rows))

    def _copy(self, family: Family, models: list[Member], reason: str = "") -> Iterator[Outcome]:
        reason = reason or f"{self._title} {self._target.to} is added"
        for model in models:
            own = self._inside(family, [model])
            yield from members.copy(self._request, self._selection, family, model, own, reason)

    def _move_all(self, target: Target, mentions: list[Mention]) -> Iterator[Outcome]:
        """A member that would repeat another is taken out instead."""
        changes = {}
        for mention in mentions:
            if other := other_owner(self._request, self._target, mention):
                yield keep(mention, f"belongs to {self._title} {other}")
            elif isinstance(outcome := move(self._request, target, mention), Change):
                changes[mention] = outcome
            else:
                yield outcome
        for family in self.lists:
            moved = [member for member in family.members if member.key in changes]
            for member in moved:
                known = between(self._by_path[member.key.path], member.item.start, member.item.end)
                for echo in lockstep(target.toolkit, family, member, known):
                    if isinstance(change := move(self._request, target, echo), Change):
                        changes[echo] = replace(change, follows=(member.key,))
            repeats = alternatives.repeated(self._selection, family, moved, target.to)
            reason = "dropped: the list has the new version"
            for change in members.remove(self._selection, family, repeats, reason):
                changes[change.mention] = change
        yield from changes.values()
