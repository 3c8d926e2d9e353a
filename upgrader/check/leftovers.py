"""What an upgrade left behind. The planner gives the fixes."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Changes, Move
from upgrader.check.diff import Diff
from upgrader.check.fix import in_words
from upgrader.check.infer import Inferred
from upgrader.check.model import Finding, place_of, sentence
from upgrader.check.scope import Leftover, select_leftovers
from upgrader.index.index import Index
from upgrader.index.model import Role
from upgrader.plan.model import Decision, Edit, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.plan.proposal import KEEP_ANSWER
from upgrader.rulebook.rule import is_action

LEFT_BEHIND = "left-behind"

_NO_LEFTOVER = ("missing-row", "outside-bound")
_CAN_LAG = (Role.PIN, Role.MEMBER, Role.LABEL, Role.SELECTOR, Role.BUILD, Role.BOUND)


def find_leftovers(
    upgrade: Inferred, changes: Changes, index: Index, catalog: Catalog
) -> Iterator[Finding]:
    """The upgrade is planned on the old tree: half moved, a file seems to keep two versions."""
    diff = changes.diff
    plan = make_plan(upgrade.rule, diff.before, catalog)
    due = (d for d in plan.decisions if d.verdict is not Verdict.KEEP)
    undone = {now.mention: now for decision in due if (now := _carried_over(diff, decision))}
    old = [mention for mention, decision in undone.items() if _lags(upgrade, decision)]
    plan = replace(plan, decisions=tuple(undone.values()))
    for leftover in select_leftovers(upgrade, old, index):
        yield _left_behind(index, plan, undone[leftover.mention], leftover)


def _carried_over(diff: Diff, decision: Decision) -> Decision | None:
    """The same decision in the new tree; None if the change has touched its place."""
    mention = decision.mention
    if mention.kind == "file" or not (
        found := diff.locate(mention.path, mention.start, mention.end)
    ):
        return None
    edits = [
        Edit(at[0].path, at[1], at[1] + edit.end - edit.start, edit.text)
        for edit in decision.edits
        if (at := diff.locate(edit.path, edit.start, edit.end))
    ]
    document, start = found
    place = {
        "line": document.line_of(start),
        "start": start,
        "end": start + mention.end - mention.start,
    }
    return replace(
        decision,
        mention=replace(mention, path=document.path, **place),  # type: ignore[arg-type]
        edits=tuple(edits) if len(edits) == len(decision.edits) else (),
    )


def _lags(upgrade: Inferred, decision: Decision) -> bool:
    mention = decision.mention
    if mention.role not in _CAN_LAG or not mention.version:
        return False
    if versions.compare(mention.version, upgrade.source) or decision.code in _NO_LEFTOVER:
        return False
    # Builds for an earlier release of the same major work, and often there are no others.
    if mention.kind in ("wheel index", "build"):
        moved_one = mention.kind != "build" and any(
            m.kind == mention.kind for m in upgrade.arrivals
        )
        return moved_one or versions.major(mention.version) != versions.major(upgrade.to)
    return True


def find_unfinished(plan: Plan, moves: list[Move], index: Index) -> Iterator[Finding]:
    """What a rule that made a change would still edit: its own scope and answers hold."""
    for decision in plan.having(Verdict.CHANGE):
        mention = decision.mention
        alike = [each.new for each in moves if each.new.toolkit == mention.toolkit]
        if alike and mention.version and decision.edits:
            nearest = next((each for each in alike if each.path == mention.path), alike[0])
            yield _left_behind(index, plan, decision, Leftover(mention, nearest, is_beside=True))


def _left_behind(index: Index, plan: Plan, decision: Decision, leftover: Leftover) -> Finding:
    project, mention, moved = index.project, leftover.mention, leftover.moved
    name = mention.toolkit
    title = name if is_action(name) else project.rulebook.toolkit(name).title
    in_file = [d for d in plan.decisions if d.mention.path == mention.path]
    on_line = [decision, *(d for d in in_file if d.mention.line == mention.line)]
    edits = tuple(dict.fromkeys(edit for each in on_line for edit in each.edits))
    # A checksum or an input that must change along with it is not this finding's to edit.
    stands_alone = all(
        d in on_line or (d.mention.toolkit == name and d.mention.version)
        for d in in_file
        if d.edits
    ) and all(project.document(e.path).line_of(e.start) == mention.line for e in edits)
    is_doubted = any(d.unverified or d.verdict is Verdict.ASK for d in on_line)
    is_sure = leftover.is_beside and stands_alone and not is_doubted
    if decision.verdict is Verdict.ASK:
        fix = f"{sentence(decision.reason)} {KEEP_ANSWER}"
    elif stands_alone and edits:
        fix = in_words(project, edits)
    else:
        fix = f"'upgrader plan {plan.rule.id}' shows all that changes with it."
    to = next((each.to for each in plan.resolved.upgrades if each.toolkit == name), moved.version)
    return Finding(
        LEFT_BEHIND,
        f"{title} {mention.version} is left behind: the change moves to {to}.",
        place_of(project, mention),
        place_of(project, moved),
        fix,
        edits if is_sure else (),
    )
