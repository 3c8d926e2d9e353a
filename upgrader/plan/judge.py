"""The one place where changes and objections become verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from upgrader.index.model import Mention
from upgrader.plan.model import Decision, Verdict
from upgrader.plan.proposal import Group, Objection, Outcome, Proposal, Stance, ask, keep
from upgrader.plan.reach import is_confirmed


def judge(proposal: Proposal, outcomes: Sequence[Outcome]) -> dict[Mention, Decision]:
    """To keep outranks a question, and a question outranks a change."""
    objections = [each for each in outcomes if isinstance(each, Objection)]
    groups = [each for each in outcomes if isinstance(each, Group)]
    kept = _first(each for each in objections if each.stance is Stance.KEEP)
    questions = [
        each for each in objections if each.stance is Stance.ASK and each.mention not in kept
    ]
    questions += [question for group in groups for question in _if_split(proposal, group, kept)]
    is_confirming = bool(proposal.request.rule.change)
    asked = _spread(
        _first(
            each
            for each in questions
            if not (
                is_confirming
                and each.mention in proposal.changes
                and is_confirmed(proposal.request, each.mention)
            )
        ),
        groups,
        proposal,
    )
    stopped: dict[Mention, Objection] = {**asked, **kept}
    # A label's question is not worth a person's time.
    stopped |= {
        m: keep(m, o.reason)
        for m, o in stopped.items()
        if m.only_describes and m in proposal.changes
    }
    pending = [change for change in proposal.changes.values() if change.follows]
    while idle := [
        c
        for c in pending
        if c.mention not in stopped
        and all(m in stopped or m not in proposal.changes for m in c.follows)
    ]:
        stopped |= {c.mention: keep(c.mention, "what it follows does not change") for c in idle}
    doubts = _first(each for each in objections if each.stance is Stance.DOUBT)
    decisions = {}
    for mention, objection in stopped.items():
        change = proposal.changes.get(mention) if objection.stance is Stance.ASK else None
        decisions[mention] = replace(
            decision_for(objection), proposal=change.edits if change else ()
        )
    for mention, change in proposal.changes.items():
        if mention not in stopped:
            unverified = doubts[mention].reason if mention in doubts else ""
            decisions[mention] = Decision(
                mention, Verdict.CHANGE, change.reason, change.edits, change.code,
                unverified=unverified, evidence=change.evidence, to=change.to,
            )  # fmt: skip
    return decisions


def decision_for(objection: Objection) -> Decision:
    mention, stance, reason, code = (
        objection.mention,
        objection.stance,
        objection.reason,
        objection.code,
    )
    if stance is Stance.KEEP:
        return Decision(mention, Verdict.KEEP, reason)
    decision = Decision(
        mention, Verdict.ASK, reason, code=code, answer=objection.answer, carry=objection.carry
    )
    if stance is Stance.ASK:
        return decision
    answer = f"{objection.answer} If it is no problem here, add 'accept: [{code}]' to the rule."
    return replace(decision, answer=answer, remedy=objection.answer)


def _first(objections: Iterable[Objection]) -> dict[Mention, Objection]:
    first: dict[Mention, Objection] = {}
    for objection in objections:
        first.setdefault(objection.mention, objection)
    return first


def _if_split(
    proposal: Proposal, group: Group, kept: Mapping[Mention, Objection]
) -> list[Objection]:
    if not group.code or not any(member in kept for member in group.members):
        return []
    moving = (m for m in group.members if m in proposal.changes and m not in kept)
    return [ask(mention, group.code, group.question) for mention in moving]


def _spread(
    asked: dict[Mention, Objection], groups: list[Group], proposal: Proposal
) -> dict[Mention, Objection]:
    """What is tied to an open question waits for its answer, so that no edit is half made."""
    groups_of: dict[Mention, list[Group]] = {}
    for group in groups:
        for member in group.members:
            groups_of.setdefault(member, []).append(group)
    queue = list(asked)
    for mention in queue:
        for group in groups_of.get(mention, ()):
            if group.needs_all and not all(member in asked for member in group.members):
                continue
            for other in (*group.members, *group.waiting):
                if other not in asked and other in proposal.changes:
                    asked[other] = replace(asked[mention], mention=other)
                    queue.append(other)
    return asked
