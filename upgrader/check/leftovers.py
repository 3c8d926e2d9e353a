"""What an upgrade left behind. The planner gives the fixes."""

from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Changes, Move
from upgrader.check.fix import in_words
from upgrader.check.infer import Inferred
from upgrader.check.model import Finding, place_of, sentence
from upgrader.check.scope import Leftover, select_leftovers
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.plan.planner import make_plan, mentions_of
from upgrader.plan.proposal import KEEP_ANSWER, Change, Request, Target
from upgrader.plan.select import is_old
from upgrader.plan.targets import target_for
from upgrader.plan.write import move
from upgrader.rulebook.rule import is_action

LEFT_BEHIND = "left-behind"

_CAN_LAG = (Role.PIN, Role.MEMBER, Role.LABEL, Role.SELECTOR, Role.BUILD, Role.BOUND)


def find_leftovers(
    upgrade: Inferred, changes: Changes, index: Index, catalog: Catalog
) -> Iterator[Finding]:
    request = Request(upgrade.rule, index, catalog)
    target = target_for(request, request.toolkit(upgrade.toolkit), upgrade.source, upgrade.to)
    written = {(mention.path, mention.start) for mention in changes.written}
    old = [
        mention
        for mention in mentions_of(index, catalog, upgrade.toolkit)
        if (mention.path, mention.start) not in written and _lags(request, target, upgrade, mention)
    ]
    if not (leftovers := select_leftovers(upgrade, old, index)):
        return
    plan = make_plan(upgrade.rule, index, catalog)
    decisions = {decision.mention: decision for decision in reversed(plan.decisions)}
    for leftover in leftovers:
        if leftover.mention.role in (
            Role.LABEL,
            Role.SELECTOR,
        ):  # its pin has moved, so the plan sees no cause
            change = move(request, target, leftover.mention)
            if isinstance(change, Change):
                decisions[change.mention] = Decision(
                    change.mention, Verdict.CHANGE, change.reason, change.edits
                )
        decision = decisions.get(leftover.mention)
        if decision and decision.verdict is not Verdict.KEEP:
            yield _left_behind(index, plan, decision, leftover)


def _lags(request: Request, target: Target, upgrade: Inferred, mention: Mention) -> bool:
    if mention.role not in _CAN_LAG or not mention.version:
        return False
    if is_action(mention.toolkit):
        is_source = versions.compare(mention.version, upgrade.source) == 0
        return is_source and versions.compare(mention.version, upgrade.to) != 0
    if mention.role is Role.BOUND and mention.kind != "wheel":  # others are feature gates
        return False
    # Builds for an earlier release of the same major work, and often there are no others.
    if mention.kind in ("wheel index", "build"):
        moved_one = mention.kind != "build" and any(
            m.kind == mention.kind for m in upgrade.arrivals
        )
        if not moved_one and versions.major(mention.version) == versions.major(upgrade.to):
            return False
    return is_old(request, target, mention)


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
