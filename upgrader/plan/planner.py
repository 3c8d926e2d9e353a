"""Apply a rule to an index: choose releases, propose changes, judge them, and verify the result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from upgrader import vendor
from upgrader.catalog.catalog import Catalog
from upgrader.index.actions import action_mentions
from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.migrate.commits import move_commits
from upgrader.plan import checks, checksums, images
from upgrader.plan.also import ALSO, is_swapped, swap_literals
from upgrader.plan.bases import check_bases
from upgrader.plan.breakage import find_breakage, find_runner_packages, mend_breakage
from upgrader.plan.builds import name_builds
from upgrader.plan.computed import compute_checksums
from upgrader.plan.conflicts import Conflicts
from upgrader.plan.examples import check_examples
from upgrader.plan.exclusions import exclusions
from upgrader.plan.finish import finish
from upgrader.plan.globs import with_names
from upgrader.plan.judge import decision_for, judge
from upgrader.plan.model import Plan, Verdict
from upgrader.plan.proposal import (
    Change,
    Copy,
    Group,
    Note,
    Objection,
    Outcome,
    Proposal,
    Request,
    Stance,
    Target,
    keep,
)
from upgrader.plan.propose import propose
from upgrader.plan.reach import admission, out_of_reach
from upgrader.plan.select import Selection, select
from upgrader.plan.targets import wishes_of
from upgrader.plan.together import narrowed, settle
from upgrader.plan.vendor_names import check_variables, find_stale_names, use_vendor_names
from upgrader.plan.write import UNKNOWN_RELEASE
from upgrader.rulebook.rule import Mode, Rule
lazy from upgrader.migrate.workflows import decide_workflows
lazy from upgrader.plan.window import plan_windows

Step = Callable[[Proposal], Iterable[Outcome]]

# Each of these may give a change its whole new name, so each sees the work of those before it.
NAMING: tuple[Step, ...] = (
    use_vendor_names,
    check_variables,
    images.name_versions,
    images.name_infixes,
    images.check_tags,
    name_builds,
    *vendor.NAMING,
    checksums.check_digests,
    move_commits,
    compute_checksums,
)
# These only object, and cannot see each other.
CHECKS: tuple[Step, ...] = (
    checks.check_releases,
    checks.check_places,
    check_bases,
    check_examples,
    checksums.check_checksums,
    checks.check_names,
    checks.find_groups,
    checks.find_builds,
)
# These see only the changes that are made.
HAZARDS: tuple[Step, ...] = (
    find_stale_names,
    images.find_withdrawn,
    vendor.find_stale_drivers,
    find_runner_packages,
    checks.find_stale_locks,
)


def make_plan(rule: Rule, index: Index, catalog: Catalog, *, offers_carry: bool = True) -> Plan:
    """What `carry: true` would move takes long to work out, and only some callers show it."""
    if rule.support:
        return plan_windows(Request(rule, index, catalog))
    proposer = _Proposer(with_names(Request(rule, index, catalog)))
    wishes = wishes_of(proposer.request)
    request, outcomes = first = proposer.propose([wish.first for wish in wishes if wish.first])
    if settled := settle(*first, wishes, rule.carry):
        request, outcomes = proposer.propose(settled.targets)
        outcomes += settled.outcomes
    outcomes, evidence = list(outcomes), proposer.evidence
    unwritten = (
        o.mention for o in outcomes if isinstance(o, Objection) and o.code == UNKNOWN_RELEASE
    )
    proposal = Proposal(request, {}, tuple(unwritten)).amended(outcomes)
    for step in NAMING:
        outcomes += (found := list(step(proposal)))
        proposal = proposal.amended(found)
    conflicts = Conflicts(proposal, outcomes)
    outcomes += (found := list(mend_breakage(conflicts, proposal)))
    outcomes += (excluded := list(exclusions(conflicts, proposal, outcomes)))
    proposal = proposal.amended([*found, *excluded])
    all_checks = (*CHECKS, conflicts.check_names, conflicts.check_doubts)
    outcomes += [outcome for check in all_checks for outcome in check(proposal)]
    outcomes += [Group(each.mentions) for each in outcomes if isinstance(each, Copy)]
    outcomes += _out_of_reach(request, outcomes)
    decisions = judge(proposal, outcomes)
    made = {m: c for m, c in proposal.changes.items() if decisions[m].verdict is Verdict.CHANGE}
    outcomes += [o for step in (*HAZARDS, conflicts.hazards) for o in step(Proposal(request, made))]
    outcomes += find_breakage(conflicts, Proposal(request, made))
    if _concerns_workflows(request, made):
        outcomes += (found := decide_workflows(Proposal(request, made)))
        decisions |= judge(Proposal(request, {}).amended(found), found)
    hazards = [
        decision_for(each)
        for each in dict.fromkeys(o for o in outcomes if isinstance(o, Objection))
        if each.stance is Stance.HAZARD and each.code not in rule.accept
    ]
    # A move that the rule does not name is explained where everybody reads it.
    unasked = {target.reason for target in settled.targets if target.reason} if settled else ()
    made_for = (d.reason for d in decisions.values() if d.verdict is Verdict.CHANGE)
    notes = sorted({reason for reason in made_for if reason in unasked})
    notes += [each.text for each in outcomes if isinstance(each, Note)]
    decided = [replace(d, evidence=evidence.get(m, ()) + d.evidence) for m, d in decisions.items()]
    carry_all = partial(settle, *first, narrowed(wishes, request), carry=True)
    offered = conflicts.offer([*decided, *hazards] if offers_carry else [], carry_all)
    decided, hazards = list(map(offered, decided)), list(map(offered, hazards))
    missing = [wish.toolkit.name for wish in wishes if wish.first is None]
    return finish(Proposal(request, made), decided, hazards, outcomes, notes, missing)


def mentions_of(index: Index, catalog: Catalog, toolkit: str) -> list[Mention]:
    is_plain = not index.project.rulebook.toolkit(toolkit).has_file
    refs = action_mentions(index.project, catalog, toolkit) if is_plain else []
    return [*index.mentions(toolkit), *refs]


class _Proposer:
    """Proposes each target once, though the solver may change some and add others."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.evidence: dict[Mention, tuple[str, ...]] = {}
        self._swapped = list(swap_literals(request))
        self._proposed: dict[Target, list[Outcome]] = {}
        self._selected: dict[Target, Selection] = {}

    def propose(self, targets: Sequence[Target]) -> tuple[Request, list[Outcome]]:
        request = replace(self.request, targets={t.name: t for t in reversed(targets)})
        # What follows or is carried is replaced in the places that the solver names, in any mode.
        along = replace(request, rule=replace(request.rule, mode=Mode.REPLACE, where={}))
        for target in (each for each in targets if each not in self._proposed):
            swaps = Proposal(along if target.reason else request, {}).amended(self._swapped)
            is_aimed = target.to or request.rule.mode is Mode.DROP
            found = (
                _propose(swaps, self._select(swaps.request, target), self.evidence)
                if is_aimed
                else ()
            )
            self._proposed[target] = list(found)
        return request, [*self._swapped, *(o for each in targets for o in self._proposed[each])]

    def _select(self, request: Request, target: Target) -> Selection:
        """Which patch a series stands for makes no difference to what is selected."""
        if (key := replace(target, release="")) not in self._selected:
            self._selected[key] = select(request, target)
        return replace(self._selected[key], target=target)


def _propose(
    swaps: Proposal, selection: Selection, evidence: dict[Mention, tuple[str, ...]]
) -> Iterator[Outcome]:
    request, target = swaps.request, selection.target
    settled = set(target.spared)
    for mention in (each for each in selection.old if each not in target.spared):
        objection, evidence[mention] = admission(request, mention)
        if objection and objection.stance is Stance.ASK and mention.only_describes:
            objection = keep(mention, "nothing says that the rule's 'where' holds here")
        if objection is None and is_swapped(
            swaps, request.document(mention), mention.start, mention.end
        ):
            settled.add(mention)
            yield Change(mention, (), "given under 'also'", code=ALSO, is_confirmed=True)
        elif objection:
            settled.update([mention] * (objection.stance is Stance.KEEP))
            yield objection
    yield from propose(request, selection, settled)


def _out_of_reach(request: Request, outcomes: list[Outcome]) -> list[Objection]:
    """References and bounds are found from what moves, and may lie where the rule does not go."""
    mentions = dict.fromkeys(o.mention for o in outcomes if isinstance(o, Change | Objection))
    return [keep(m, reason) for m in mentions if (reason := out_of_reach(request, m))]


def _concerns_workflows(request: Request, made: Iterable[Mention]) -> bool:
    may_be_action = any(not target.toolkit.has_file for target in request.targets.values())
    return bool(
        may_be_action or request.rule.migrate or any(m.path.startswith(".github/") for m in made)
    )
