"""Gather the findings in a tree, or those that a change brought."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check import images, packages, stacks
from upgrader.check.actions import find_action_conflicts, find_missing_pythons
from upgrader.check.matrices import find_missing_rows
from upgrader.check.model import Finding
from upgrader.git.tree import Tree
from upgrader.index.index import Index
from upgrader.plan.model import Plan, Verdict
from upgrader.plan.reach import covers, kept_by
from upgrader.rulebook.rule import CHOICES, LATEST, Rule, is_action
from upgrader.rulebook.settings import CheckSettings
lazy from upgrader.check.changes import Changes, Move, read_changes
lazy from upgrader.check.diff import Diff
lazy from upgrader.check.infer import infer_upgrades
lazy from upgrader.check.leftovers import (
    find_leftovers,
    find_unfinished,
)
lazy from upgrader.check.migrations import find_skipped_migrations  # slow to import
lazy from upgrader.check.support import find_unadded, find_undropped
lazy from upgrader.plan.planner import make_plan


def search(
    index: Index, before: Tree | None, settings: CheckSettings, catalog: Catalog
) -> list[Finding]:
    """With `before`, only what the change from that tree is to blame for."""
    found = _contradictions(index, catalog) if before is None else _since(before, index, catalog)
    heard = (
        finding
        for finding in found
        if finding.code not in settings.ignore
        and not kept_by(
            settings.keep, index.project.document(finding.place.path), finding.place.start
        )
    )
    return sorted(_one_a_line(heard), key=lambda each: (each.place.path, each.place.line))


def _one_a_line(findings: Iterable[Finding]) -> list[Finding]:
    """For each code. A line is fixed whole or not at all."""
    kept: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        first = kept.setdefault(
            key := (finding.place.path, finding.place.line, finding.code), finding
        )
        edits = first.edits + finding.edits if first.edits and finding.edits else ()
        kept[key] = replace(first, edits=tuple(dict.fromkeys(edits)))
    return list(kept.values())


def _contradictions(index: Index, catalog: Catalog) -> Iterator[Finding]:
    yield from images.find_wrong_folders(index)
    yield from packages.find_wrong_wheels(index)
    yield from packages.find_wrong_packages(index)
    yield from (unpublished := list(images.find_unpublished_images(index, catalog)))
    said = {(each.code, each.place.path, each.place.line) for each in unpublished}
    misfits = stacks.find_misfits(index, catalog)
    yield from (f for f in misfits if (f.code, f.place.path, f.place.line) not in said)
    yield from find_action_conflicts(index.project, catalog)
    yield from find_missing_pythons(index.project, catalog)
    yield from find_missing_rows(index.project)


def _since(before: Tree, index: Index, catalog: Catalog) -> Iterator[Finding]:
    changes = read_changes(Diff(before, index), catalog)
    found: list[Finding] = []
    plans, by_hand = [], list(changes.moves)
    for rule, moves in _rules_at_work(changes, index, catalog):
        plans.append(make_plan(rule, index, catalog, offers_carry=False))
        by_hand = [move for move in by_hand if move not in moves]
        found += find_unfinished(plans[-1], moves, index)
        found += _migrations(rule, moves, index, catalog)
    for upgrade in infer_upgrades(by_hand):
        found += find_leftovers(upgrade, changes, catalog)
    if not plans:  # a rule's own scope is better than a guess
        found += [*find_unadded(changes, catalog), *find_undropped(changes, catalog)]
    found += _migrations(Rule("check", ()), by_hand, index, catalog)
    yield from found
    for finding in _new_contradictions(changes, catalog):
        is_answered = any(_is_answered(plan, finding) for plan in plans)
        if not is_answered and not any(_repeats(finding, other) for other in found):
            yield finding


def _repeats(finding: Finding, other: Finding) -> bool:
    lines = {(place.path, place.line) for place in (finding.place, finding.related) if place}
    return (other.place.path, other.place.line) in lines


def _migrations(rule: Rule, moves: list[Move], index: Index, catalog: Catalog) -> list[Finding]:
    if not (refs := [move for move in moves if is_action(move.new.toolkit)]):
        return []

    return list(find_skipped_migrations(rule, refs, index, catalog))


def _rules_at_work(
    changes: Changes, index: Index, catalog: Catalog
) -> Iterator[tuple[Rule, list[Move]]]:
    """The repository's rules that make some of the moves, each with its moves."""
    rulebook = index.project.rulebook
    for rule in rulebook.select([]) if changes.moves else ():
        if (aimed := _aimed(rule, changes.moves)) is None:
            continue
        plan = make_plan(aimed, changes.diff.before, catalog, offers_carry=False)
        lines = {(d.mention.path, d.mention.line) for d in plan.having(Verdict.CHANGE)}
        if moves := [move for move in changes.moves if (move.old.path, move.old.line) in lines]:
            yield aimed, moves


def _aimed(rule: Rule, moves: list[Move]) -> Rule | None:
    """With `latest` and ranges read as what the change chose; None if it chose otherwise."""
    upgrades = []
    for upgrade in rule.upgrades:
        to = upgrade.to or LATEST
        reached = (move.new.version for move in moves if move.new.toolkit == upgrade.toolkit)
        chosen = versions.newest(v for v in reached if to in CHOICES or versions.matches(v, to))
        if chosen:
            upgrades.append(upgrade if versions.is_version(to) else replace(upgrade, to=chosen))
    return replace(rule, upgrades=tuple(upgrades)) if upgrades else None


def _new_contradictions(changes: Changes, catalog: Catalog) -> list[Finding]:
    found = list(_contradictions(changes.diff.differing[1], catalog))
    old = _contradictions(changes.diff.differing[0], catalog) if found else ()
    known = {(each.place.path, each.message) for each in old}
    return [each for each in found if (each.place.path, each.message) not in known]


def _is_answered(plan: Plan, finding: Finding) -> bool:
    """The rule accepts the hazard, or leaves one of the two places alone."""
    kept = {(d.mention.path, d.mention.line) for d in plan.having(Verdict.KEEP)}
    places = [place for place in (finding.place, finding.related) if place]
    return finding.code in plan.rule.accept or any(
        not covers(plan.rule, place.path) or (place.path, place.line) in kept for place in places
    )
