"""Ask the tables whether two versions work together. The solver and `check` both ask here."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog import builds
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.images import image_fit
from upgrader.catalog.patterns import has_pattern
from upgrader.catalog.stack import Fit, Stack, Use, fit_if
from upgrader.grouping import grouped
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.compatibility import (
    Compatibility,
    Row,
    Table,
    bundled_compatibility,
    bundled_naming,
)

_CLAUSE = re.compile(r"([<>=!]+)([\d.]+)")


class Pair(NamedTuple):
    """Two uses that a table speaks of, and the stacks in which they meet."""

    table: Table
    own: Use
    other: Use
    stacks: tuple[str, ...]


class Misfit(NamedTuple):
    """Versions that do not work together or, if `fit` is UNKNOWN, are not known to."""

    fit: Fit
    code: str
    sentence: str
    uses: tuple[Use, ...]  # as they are written now
    stacks: tuple[str, ...]


@dataclass(frozen=True)
class Knowledge:
    """The bundled tables, followers and hazards, after those of the user's own toolkit files."""

    catalog: Catalog
    own: Mapping[str, Compatibility] = field(default_factory=dict)  # by toolkit
    _answers: dict[tuple[Table, str, str, str, str], Fit] = field(default_factory=dict, repr=False)

    @cached_on_first_argument
    def of(self, toolkit: str) -> Compatibility:
        """An own entry replaces the bundled ones that have its code, or name its follower."""
        bundled = bundled_compatibility(toolkit)
        if (own := self.own.get(toolkit)) is None:
            return bundled
        tables = {(table.other, table.code) for table in own.fits}
        hazards = {hazard.code for hazard in own.hazards}
        return Compatibility(
            (*own.fits, *(t for t in bundled.fits if (t.other, t.code) not in tables)),
            (*own.hazards, *(h for h in bundled.hazards if h.code not in hazards)),
        )

    def followers(self, toolkit: str) -> list[Table]:
        return [table for table in self.of(toolkit).fits if table.is_follower]

    def around(self, toolkits: set[str]) -> set[str]:
        """Those of these that any table or hazard is about, and all that share a table with one."""
        found = {name for name in toolkits if any(h.matches for h in self.of(name).hazards)}
        naming = {other for name in toolkits for other in bundled_naming(name)}
        for table in (t for name in {*toolkits, *naming, *self.own} for t in self.of(name).fits):
            if table.toolkit in toolkits or table.other in toolkits:
                found |= {table.toolkit, table.other}
        return found

    def followers_of(self, toolkits: Iterable[str]) -> set[str]:
        """With the followers' own followers."""
        found: set[str] = set()
        queue = list(toolkits)
        for name in queue:
            new = {table.other for table in self.followers(name)} - found
            found |= new
            queue += new
        return found

    def named_versions(self, toolkit: str) -> list[str]:
        """For a toolkit without release data: those that the repository's own tables name."""
        tables = [table for name in self.own for table in self.of(name).fits]
        named = [
            version
            for table in tables
            if toolkit in (table.toolkit, table.other)
            for row in table.rows
            for version in (
                row.works if (table.toolkit == toolkit) == table.is_by_other else [row.versions]
            )
        ]
        return versions.ascending(filter(versions.is_version, named))

    def pairs(self, stacks: Iterable[Stack]) -> list[Pair]:
        met: dict[tuple[Table, Use, Use], set[str]] = {}
        for stack in stacks:
            for key in self._pairs_in(stack):
                _, own, other = key
                if (
                    stack.is_sure
                    or self.fit(Pair(*key, ()), own.version, other.version) is not Fit.NO
                ):
                    met.setdefault(key, set()).add(stack.name)
        pairs = (Pair(*key, tuple(sorted(names))) for key, names in met.items())
        return sorted(pairs, key=lambda p: (p.own.site, p.other.site, p.table.code, p.table.says))

    def _pairs_in(self, stack: Stack) -> Iterator[tuple[Table, Use, Use]]:
        by_toolkit = grouped(stack.uses, lambda use: use.toolkit)
        for own in stack.uses if len(by_toolkit) > 1 else ():
            for table in self.of(own.toolkit).fits:
                others = [
                    other
                    for other in by_toolkit.get(table.other, ())
                    if _applies(table, own, other)
                ]
                if others and not (table.unless and has_pattern(table.unless, stack.text)):
                    yield from ((table, own, other) for other in others)

    def fit(self, pair: Pair, version: str, other: str) -> Fit:
        """Whether the pair would work at these versions."""
        key = (pair.table, version, other, pair.own.artifact, pair.own.kind)
        if key not in self._answers:
            self._answers[key] = self._ask(pair, version, other)
        return self._answers[key]

    def _ask(self, pair: Pair, version: str, other: str) -> Fit:
        table = pair.table
        if table.built_in and not any(_is_surely(version, row.versions) for row in table.rows):
            moved = pair.own._replace(version=version), pair.other._replace(version=other)
            return _built_in(self.catalog, table.built_in, *moved)
        if table.is_follower and not (table.rows or table.fact):
            return fit_if(versions.compare(version, other) == 0)
        if table.is_by_other:
            version, other = other, version
        rows = self._rows(table, version)
        answers = {_row_fit(row, other) for row in rows}
        return answers.pop() if len(answers) == 1 else Fit.UNKNOWN

    def misfit(self, pair: Pair, version: str, other: str) -> Misfit | None:
        if (fit := self.fit(pair, version, other)) is Fit.YES:
            return None
        table = pair.table
        sentence = table.says.replace("{version}", version).replace("{other}", other)
        if fit is Fit.UNKNOWN:
            names = f"{table.toolkit} {version} works with {table.other} {other}"
            sentence = f"Nothing confirms that {names}."
        return Misfit(fit, table.code, sentence, (pair.own, pair.other), pair.stacks)

    def following(self, follower: Table, version: str) -> tuple[str, ...]:
        """The follower's versions for one of its leader, the best first. Empty if unknown."""
        if not (follower.rows or follower.fact):
            return (version,)
        rows = self._rows(follower, version)
        return rows[-1].works if rows else ()

    def _rows(self, table: Table, version: str) -> list[Row]:
        """The first row that the version is in. A short one such as 2.9 may be in several."""
        releases = self.catalog.releases(table.toolkit).items() if (fact := table.fact) else ()
        from_facts = (
            Row(release, (value,) if isinstance(value := facts[fact], str) else tuple(value))
            for release, facts in releases
            if fact in facts and versions.compare(release, version) == 0
        )
        found: list[Row] = []
        for row in (*table.rows, *from_facts):
            if _is_surely(version, row.versions):
                return [*found, row]
            if _may_be(version, row.versions):
                found.append(row)
        return found


def knowledge_of(rulebook: Rulebook, catalog: Catalog) -> Knowledge:
    """A repository's tables may call a toolkit by any of its names."""

    def own(name: str) -> Compatibility:
        fits, hazards = rulebook.toolkit(name).compatibility
        return Compatibility(
            tuple(replace(t, other=rulebook.canonical(t.other)) for t in fits), hazards
        )

    return Knowledge(catalog, {name: own(name) for name, _ in rulebook.own_toolkit_files})


def _built_in(catalog: Catalog, table: str, own: Use, other: Use) -> Fit:
    if table == "images":
        system = other.toolkit + versions.series(other.version)
        return image_fit(catalog, own.artifact, own.version, system)
    if table == "builds":
        is_infix = own.kind == "image suffix"  # it becomes whichever the new image has
        fit = builds.build_fit(catalog, own.toolkit, own.version, other.version)
        return Fit.YES if is_infix else fit
    return (builds.wheel_fit if table == "wheels" else builds.wheel_image_fit)(catalog, own, other)


def _applies(table: Table, own: Use, other: Use) -> bool:
    return (
        (not table.kinds or own.kind in table.kinds)
        and (not table.other_kinds or other.kind in table.other_kinds)
        and (not table.same_artifact or own.artifact == other.artifact != "")
    )


def _row_fit(row: Row, version: str) -> Fit:
    if any(_is_surely(version, wanted) for wanted in row.fails):
        return Fit.NO
    if any(_is_surely(version, wanted) for wanted in row.works):
        return Fit.YES
    may_work = not row.complete or any(_may_be(version, wanted) for wanted in row.works)
    return Fit.UNKNOWN if may_work else Fit.NO


@cache
def _is_surely(version: str, wanted: str) -> bool:
    return all(outcomes == {True} for outcomes in _outcomes(version, wanted))


@cache
def _may_be(version: str, wanted: str) -> bool:
    return all(True in outcomes for outcomes in _outcomes(version, wanted))


def _outcomes(version: str, wanted: str) -> Iterator[set[bool]]:
    """For each clause, what it can be for a release that the version stands for.

    `12` stands for 12.0 and for 12.9, so `>=12.4` can be true or false.
    """
    for operator, limit in _CLAUSE.findall(wanted) or [("==", wanted.partition("-")[0])]:
        missing = len(versions.parts(limit)) - len(versions.parts(version))
        releases = [version]
        if missing > 0 and versions.compare(version, limit) == 0:
            stem = version.partition("-")[0]
            releases = [stem + ".0" * missing, limit, stem + ".999999" * missing]
        yield {versions.satisfies(release, operator, limit) for release in releases}
