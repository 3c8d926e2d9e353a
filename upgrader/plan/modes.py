"""What each mode does to families, to pins outside them, and to floors and ceilings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from upgrader import versions
from upgrader.index.families import Family, Member, families_in, lockstep
from upgrader.index.index import between
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan import bounds, members
from upgrader.plan.alternatives import (
    has_several,
    holds_other_versions,
    is_matrix,
    is_oldest_tested,
    likeness,
    may_go,
)
from upgrader.plan.model import Edit
from upgrader.plan.proposal import (
    Change,
    Copy,
    Note,
    Objection,
    Outcome,
    Request,
    Target,
    ask,
    keep,
)
from upgrader.plan.select import Selection, other_owner
from upgrader.plan.twins import majors_in_use, older_twins
from upgrader.plan.write import move
from upgrader.syntax.document import Document
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Item, Layout

_SET_HERE = (Role.PIN, Role.BUILD, Role.IDENTIFIER, Role.OUTSIDE)


class Modes:
    """Each mention is settled by the first step that has something to say about it."""

    def __init__(self, request: Request, selection: Selection, settled: Iterable[Mention]) -> None:
        """`settled`: the mentions that the rule does not reach, or that go with their file."""
        self._request = request
        self._selection = selection
        self._target = selection.target
        self._title = selection.target.toolkit.title
        self.open = dict.fromkeys(
            sorted(set(selection.old).difference(settled), key=lambda m: (m.path, m.start))
        )

    @cached_property
    def all_families(self) -> list[Family]:
        """With those that have only one version."""
        found = []
        for path in dict.fromkeys(m.path for m in self._selection.old if not m.only_describes):
            document, ours = self._request.project.document(path), self._selection.by_path[path]
            names = {mention.name for mention in ours if mention.grade < Grade.SURE} - {""}
            starts = {mention.start for mention in ours}
            alike = self._request.index.candidates(self._target.name, path) if names else []
            others = [
                m
                for m in alike
                if m.name in names and m.grade >= Grade.HINTED and m.start not in starts
            ]
            keys = [
                m
                for m in (*ours, *others)
                if not (m.only_describes or m.operator or m.role is Role.BUILD)
            ]
            found += families_in(document, sorted(keys, key=lambda mention: mention.start))
        return found

    @cached_property
    def families(self) -> list[Family]:
        return [family for family in self.all_families if has_several(family)]

    def replace(self) -> Iterator[Outcome]:
        target = self._target
        spared = [outcome for family in self.families for outcome in self._spare(family)]
        yield from spared
        if target.source is None:
            listed = [each.mention for each in spared if isinstance(each, Objection)]
            yield from self._spare_older_twins(listed)
        for family in self.all_families:
            if family.is_table and (has_several(family) or family.listing.layout is Layout.ROWS):
                yield from self._extend_table(family)
        pins = [mention for mention in self.open if mention.role in _SET_HERE]
        yield from self._move_all(target, pins)
        yield from bounds.replace_bounds(
            self._request, self._selection, self._take(Role.BOUND), pins
        )
        for mention in self._take(Role.SUPPORT):
            yield keep(mention, "says what is supported, and not what is used")

    def add(self) -> Iterator[Outcome]:
        for family in self._extensible():
            for member in self._nearest(family):
                yield from self._copy(family, member, f"{self._title} {self._target.to} is added")
        yield from bounds.raise_ceilings(self._request, self._selection)

    def rotate(self) -> Iterator[Outcome]:
        leaving: list[tuple[Family, list[Member]]] = []
        for family in self._extensible():
            nearest = self._nearest(family)
            oldest = [m for m in family.members if m.version == family.versions[0] and nearest]
            if oldest == nearest:
                yield from self._move_all(self._target, self._inside(family, oldest))
            else:
                for member in nearest:
                    yield from self._copy(
                        family, member, f"{self._title} {self._target.to} is added"
                    )
                leaving.append((family, oldest))
        for family, oldest in leaving:
            yield from self._remove(family, [m for m in oldest if may_go(family, m, oldest)])
        yield from bounds.raise_ceilings(self._request, self._selection)

    def drop(self, successor: Target | None) -> Iterator[Outcome]:
        """`successor` is where pins and floors go. `require` is a drop of all below its target."""
        for family in self.all_families:
            leaving = [member for member in family.members if member.key in self.open]
            stays = any(member.key not in self.open for member in family.members)
            if successor and leaving and is_oldest_tested(family, successor):
                continue
            if family.is_exceptions or (stays and has_several(family)):
                yield from self._remove(family, [m for m in leaving if may_go(family, m, leaving)])
        for mention in self._take(Role.SELECTOR):
            question = f"This tests for {mention.version}, which is dropped. Is it still needed?"
            yield ask(mention, "dropped-test", question)
        if successor is None:
            question = (
                f"This uses {self._title} {self._target.source}, and no later release is known."
            )
            yield from (
                ask(m, "dropped-default", question) for m in self._take(*_SET_HERE, Role.BOUND)
            )
            return
        pins = [m for m in self.open if m.role in (*_SET_HERE, Role.SUPPORT)]
        yield from self._move_all(successor, pins)
        yield from bounds.raise_floors(self._request, successor, self._take(Role.BOUND))

    def _take(self, *roles: Role) -> list[Mention]:
        return self._settle([mention for mention in self.open if mention.role in roles])

    def _settle(self, mentions: list[Mention]) -> list[Mention]:
        return [mention for mention in mentions if self.open.pop(mention, False) is None]

    def _inside(self, family: Family, chosen: Iterable[Member]) -> list[Mention]:
        spans = ((member.item.start, member.item.end) for member in chosen)
        found = (m for span in spans for m in between(self._old_in(family), *span))
        return [mention for mention in found if mention in self.open]

    def _old_in(self, family: Family) -> list[Mention]:
        return self._old_by_path.get(family.document.path, [])

    @cached_property
    def _old_by_path(self) -> dict[str, list[Mention]]:
        by_path: dict[str, list[Mention]] = {}
        for mention in self._selection.old:
            by_path.setdefault(mention.path, []).append(mention)
        return by_path

    def _spare(self, family: Family) -> Iterator[Outcome]:
        """Under `replace`, the members of a family that stay as they are."""
        if family.is_exceptions:
            return
        is_rows = family.listing.layout is Layout.ROWS and not family.is_table
        is_dispensable = family.is_list and (not is_rows or is_matrix(family))
        if family.has(self._target.to) and not (is_dispensable and self._target.source):
            # A row that has no twin for the target is a job of its own, if `from` names it.
            twins = {
                shape(family.text(m))
                for m in family.members
                if not versions.compare(m.version, self._target.to)
            }
            is_spared = not (is_rows and self._target.source)
            staying = [m for m in family.members if is_spared or shape(family.text(m)) in twins]
            reason = f"kept beside {self._title} {self._target.to}"
        elif self._target.source is None:
            staying = [
                m for m in family.members if versions.compare(m.version, family.versions[-1]) < 0
            ]
            reason = "an older member of a list of supported versions"
            if family.is_list and family.members[-1].key.role is Role.PIN:
                yield Note(
                    "In lists the newest version is replaced. To keep it too, use 'mode: add'."
                )
        else:
            # A row for 11.7 may use a wheel for 11.8, which is the row's business.
            staying = [member for member in family.members if member.key not in self.open]
            reason = "belongs to another version's row"
        staying = [
            member for member in staying if versions.compare(member.version, self._target.to)
        ]
        yield from (
            keep(mention, reason) for mention in self._settle(self._inside(family, staying))
        )

    def _spare_older_twins(self, listed: list[Mention]) -> Iterator[Outcome]:
        for path, mentions in self._selection.by_path.items():
            document = self._request.project.document(path)
            staying = [mention for mention in listed if mention.path == path]
            older = [
                m for m in older_twins(document, self._target, mentions, staying) if m in self.open
            ]
            yield from (keep(m, "used beside a newer version") for m in self._settle(older))
        pins = [mention for mention in self.open if mention.role in _SET_HERE]
        majors = list(majors_in_use(self._target, pins, listed))
        yield from (keep(m, "this major version stays in use") for m in self._settle(majors))

    def _extend_table(self, family: Family) -> Iterator[Outcome]:
        """A look-up table gains a row and loses none."""
        rows = [member for member in family.members if member.key in self.open]
        tested = [
            m for m in self.open if m.sets_version and m.path == family.document.path and m.name
        ]
        is_pair = len(family.versions) == 2 and not family.listing.editable
        if is_pair and not set(tested).issubset(self._inside(family, rows)):
            return  # "the old way or the new": its test follows the value
        if rows and not family.has(self._target.to):
            row = max(rows, key=lambda member: versions.numbers(member.version))
            yield from self._copy(family, row, f"the table gains a row for {self._target.to}")
        reason = f"in a table's row for another {self._title} version"
        yield from (keep(mention, reason) for mention in self._settle(self._inside(family, rows)))

    def _move_all(self, target: Target, mentions: list[Mention]) -> Iterator[Outcome]:
        """A member that would repeat another is taken out instead."""
        changes = {}
        for mention in self._settle(mentions):
            if other := other_owner(self._request, self._target, mention):
                yield keep(mention, f"belongs to {self._title} {other}")
            elif isinstance(outcome := move(self._request, target, mention), Change):
                changes[mention] = outcome
            else:
                yield outcome
        for family in (each for each in self.families if each.is_list):
            moved = [member for member in family.members if member.key in changes]
            for member in moved:
                steps = (move(self._request, target, m) for m in self._in_step(family, member))
                changes |= {
                    c.mention: replace(c, follows=(member.key,))
                    for c in steps
                    if isinstance(c, Change)
                }
            seen = {
                likeness(self._selection, family, m)
                for m in family.members
                if not versions.compare(m.version, target.to) and m not in moved
            }
            repeats = []
            for member in reversed(moved):
                repeats += [member] if likeness(self._selection, family, member) in seen else []
                seen.add(likeness(self._selection, family, member))
            for change in self._removals(family, repeats, "dropped: the list has the new version"):
                changes[change.mention] = change
        yield from changes.values()

    def _extensible(self) -> Iterator[Family]:
        """A list of one counts too if it plainly lists versions, and is not a job's default."""
        with_several = {family.document for family in self.families if not family.is_exceptions}
        seen: set[tuple[Document, Item]] = set()
        for family in self.all_families:
            # A row that gives the version under two keys is in two families, and is copied once.
            items = {(family.document, member.item) for member in family.members}
            is_bare = family.listing.layout is Layout.VALUES and not shape(
                family.text(family.members[0])
            ).strip("-0v")
            is_lone_list = is_bare and family.is_list and family.document not in with_several
            if (has_several(family) or is_lone_list) and not family.is_exceptions:
                yield from [family] if seen.isdisjoint(items) else ()
                seen |= items

    def _nearest(self, family: Family) -> list[Member]:
        """The members that a new version is modelled on."""
        to = self._target.to
        usable = [member for member in family.members if member.key in self.open]
        newest = versions.newest(member.version for member in usable)
        if newest is None or family.has(to):
            return []
        return [member for member in usable if member.version == newest]

    def _copy(self, family: Family, member: Member, reason: str) -> Iterator[Outcome]:
        is_guess = family.is_table and holds_other_versions(family, member, self._selection)
        if is_guess or not family.listing.editable:
            yield from self._ask_for_row(member) if family.is_table else ()
            return
        inside = (
            m
            for m in self._inside(family, [member])
            if not versions.compare(m.version, member.version)
        )
        mentions = self._settle([mention for mention in inside if not mention.operator])
        mentions += self._in_step(family, member) if mentions else []
        target = self._target
        if (
            all(versions.parts(each)[2:] == ["0"] for each in family.versions)
            and len(family.versions) > 1
        ):
            target = replace(target, release=versions.cut(f"{target.to}.0", 3))
        outcomes = [move(self._request, target, mention, reason) for mention in mentions]
        yield from outcomes
        if mentions:
            yield Copy(family, member, tuple(mentions), self._target.to, reason)

    def _ask_for_row(self, row: Member) -> Iterator[Outcome]:
        to = self._target.to
        question = (
            f"This table has no row for {self._title} {to}. Should it get what {row.version} gets?"
        )
        answer = f"Add {to} by hand, or put '# upgrader: keep' on the line above."
        yield from (ask(key, "missing-row", question, answer) for key in self._settle([row.key]))

    def _in_step(self, family: Family, member: Member) -> list[Mention]:
        known = {m.start for m in between(self._old_in(family), member.item.start, member.item.end)}
        return [m for m in lockstep(self._target.toolkit, family, member) if m.start not in known]

    def _remove(self, family: Family, leaving: list[Member]) -> Iterator[Outcome]:
        is_word = (
            family.listing.layout is Layout.STATEMENTS or family.listing.layout is Layout.ENTRIES
        )
        if len(leaving) == len(family.listing.items) or (is_word and not has_several(family)):
            if family.is_exceptions and not is_word:
                yield from self._remove_whole(family)
            return
        for change in self._removals(family, leaving, "dropped from the list"):
            self._settle([change.mention])
            yield change

    def _remove_whole(self, family: Family) -> Iterator[Outcome]:
        """An `exclude` without rows is an error, so its key goes with the last."""
        node = family.document.yaml.at(family.listing.items[0].start)
        holder = next((n for n in node.ancestors() if n.is_list), None) if node else None
        if holder and holder.parent and holder.key and len(holder.parent.children) > 1:
            listing = holder.parent.listing
            item = listing.items[holder.parent.children.index(holder)]
            edit = members.removal(family.document, listing, item, [item])
            for mention in self._settle(self._inside(family, family.members)):
                yield Change(mention, (edit,), "an exception for the dropped version")

    def _removals(self, family: Family, leaving: list[Member], reason: str) -> Iterator[Change]:
        document, items = family.document, {member.item for member in leaving}
        for member in leaving:
            edits = [members.removal(document, family.listing, member.item, items)]
            heirs = [each for each in family.members if each.item not in items]
            anchor = members.ANCHOR.search(document.text, member.item.start, member.key.start)
            if anchor and heirs and family.listing.layout is Layout.VALUES:
                # `&oldest` goes on meaning the oldest.
                heir = min(heirs, key=lambda each: versions.numbers(each.version))
                at = heir.item.start + len(family.text(heir)) - len(family.text(heir).lstrip("- "))
                edits.append(Edit(document.path, at, at, anchor[0]))
            inside = {
                member.key,
                *self._selection.within(document, member.item.start, member.item.end),
            }
            yield from (Change(mention, tuple(edits), reason) for mention in inside)
