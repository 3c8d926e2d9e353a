"""What an upgrade left behind, and the migrations that it skipped. The planner gives the fixes."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.mentions.find import Finder
from upgrader.mentions.model import Mention, Role
from upgrader.plan.changes import Changes, Move
from upgrader.plan.diff import splice
from upgrader.plan.draft import Draft
from upgrader.plan.findings.model import Finding, place_of
from upgrader.plan.findings.scope import Leftover, select_leftovers
from upgrader.plan.finish import finish
from upgrader.plan.infer import Inferred
from upgrader.plan.model import Decision, Edit, Plan, Verdict
from upgrader.plan.pins import is_old, move
from upgrader.plan.planner import make_plan, mentions_of
from upgrader.rulebook.rule import Rule, is_action
from upgrader.syntax.document import printable

LEFT_BEHIND = "left-behind"

_BY_HAND = "Move it by hand, or put '# upgrader: keep' on the line above."


def find_leftovers(
    upgrade: Inferred, changes: Changes, finder: Finder, catalog: Catalog
) -> Iterator[Finding]:
    draft = Draft(upgrade.rule, finder, catalog, {upgrade.toolkit: upgrade.rule.upgrades[0]})
    written = {(mention.path, mention.start) for mention in changes.written}
    old = [
        mention
        for mention in mentions_of(finder, catalog, upgrade.toolkit)
        if (mention.path, mention.start) not in written and _lags(draft, upgrade, mention)
    ]
    if not (leftovers := select_leftovers(upgrade, old, finder)):
        return
    plan = make_plan(upgrade.rule, finder, catalog)
    decisions = {decision.mention: decision for decision in reversed(plan.decisions)}
    for leftover in leftovers:
        if leftover.mention.role is Role.LABEL:  # its pin has moved, so the plan sees no cause
            move(draft, leftover.mention)
        decision = draft.decisions.get(leftover.mention) or decisions.get(leftover.mention)
        if decision and decision.verdict is not Verdict.KEEP:
            yield _left_behind(finder, plan, decision, leftover)


def _lags(draft: Draft, upgrade: Inferred, mention: Mention) -> bool:
    if mention.role not in (Role.PIN, Role.MEMBER, Role.LABEL) or not mention.version:
        return False
    if is_action(mention.toolkit):
        is_source = versions.compare(mention.version, upgrade.source) == 0
        return is_source and versions.compare(mention.version, upgrade.to) != 0
    # Wheels for an earlier CUDA of the same major work, and often there are no others.
    if mention.kind == "wheel index" and mention.toolkit == "cuda":
        moved_one = any(each.kind == mention.kind for each in upgrade.arrivals)
        if not moved_one and versions.major(mention.version) == versions.major(upgrade.to):
            return False
    return is_old(draft, draft.upgrades[upgrade.toolkit], mention)


def find_unfinished(plan: Plan, moves: list[Move], finder: Finder) -> Iterator[Finding]:
    """What a rule that made a change would still edit: its own scope and answers hold."""
    for decision in plan.having(Verdict.CHANGE):
        mention = decision.mention
        alike = [each.new for each in moves if each.new.toolkit == mention.toolkit]
        if alike and mention.version and decision.edits:
            nearest = next((each for each in alike if each.path == mention.path), alike[0])
            finding = _left_behind(finder, plan, decision, Leftover(mention, nearest, True))
            fix = finding.fix if finding.edits else f"Run 'upgrader apply {plan.rule.id}'."
            yield replace(finding, fix=fix)


def _left_behind(finder: Finder, plan: Plan, decision: Decision, leftover: Leftover) -> Finding:
    project, mention, moved = finder.project, leftover.mention, leftover.moved
    name = mention.toolkit
    title = name if is_action(name) else project.rulebook.toolkit(name).title
    # A checksum or an input that must change along with it is not this finding's to edit.
    others = (d for d in plan.having(Verdict.CHANGE) if d.mention.path == mention.path)
    stands_alone = all(d.mention.toolkit == name and d.mention.version for d in others) and all(
        project.document(e.path).line_of(e.start) == mention.line for e in decision.edits
    )
    is_sure = leftover.is_beside and stands_alone and not decision.unverified
    if decision.verdict is Verdict.ASK:
        fix = f"{decision.reason} {_BY_HAND}"
    else:
        fix = _in_words(finder, decision.edits) if stands_alone else _BY_HAND
    return Finding(
        LEFT_BEHIND,
        f"{title} {mention.version} is left behind: the change moves to {moved.version}.",
        place_of(project, mention),
        place_of(project, moved),
        fix,
        decision.edits if is_sure else (),
    )


def _in_words(finder: Finder, edits: tuple[Edit, ...]) -> str:
    """The word that holds the edits, as it should read."""
    if not edits:
        return _BY_HAND
    document = finder.project.document(edits[0].path)
    first, last = min(e.start for e in edits), max(e.end for e in edits)
    start, end = document.line_span(document.line_of(first))
    start = max(start, document.text.rfind(" ", start, first) + 1)
    end = space if (space := document.text.find(" ", last, end)) >= 0 else max(end, last)
    return f"Write {printable(splice(document.text[start:end], edits, start)).strip()}"


def find_skipped_migrations(
    rule: Rule, moves: list[Move], finder: Finder, catalog: Catalog
) -> Iterator[Finding]:
    """Plan as if the refs that have moved were about to: what is still to do was skipped."""
    from upgrader.plan.actions.hazards import find_hazards
    from upgrader.plan.actions.migrate import migrate

    draft = Draft(rule, finder, catalog)
    for each in moves:
        draft.change(replace(each.new, version=each.old.version), "moved", to=each.new.version)
    migrate(draft)
    find_hazards(draft)
    plan = finish(draft)
    for decision in (d for d in plan.decisions if d.code and d.verdict is not Verdict.KEEP):
        mention = decision.mention
        cause = min(
            (each.new for each in moves),
            key=lambda m: (m.path != mention.path, abs(m.line - mention.line)),
        )
        is_edit = decision.verdict is Verdict.CHANGE
        yield Finding(
            decision.code,
            f"{decision.reason.rstrip('.')}.",
            place_of(finder.project, mention),
            place_of(finder.project, cause),
            "Run 'upgrader check' with --fix."
            if is_edit
            else decision.answer.split(" If it is")[0],
            decision.edits,
        )
