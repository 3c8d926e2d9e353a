"""From verdicts to a plan: the copies, the changed files, the notes and the title."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from upgrader import versions
from upgrader.index.model import Mention, Role
from upgrader.plan import members
from upgrader.plan.also import ALSO
from upgrader.plan.model import Decision, Edit, Plan, Verdict
from upgrader.plan.proposal import (
    KEEP_ANSWER,
    Copy,
    FileMove,
    Listed,
    Outcome,
    Proposal,
    Request,
    Target,
)
from upgrader.plan.reach import covers, out_of_reach
from upgrader.plan.targets import action_of
from upgrader.plan.verify import damage, file_changes
from upgrader.rulebook.rule import MINOR, PATCH, Mode, Upgrade
lazy from upgrader.plan.origins import has_source
lazy from upgrader.plan.planner import mentions_of

_PINNED_NAME = re.compile(r"([a-z][a-z\d-]{1,40}?)(?:_ver(?:sion)?\W{1,4}|[=:@><~-]{1,2}v?)\d")
_VERBS = {
    Mode.REPLACE: "Upgrade",
    Mode.ADD: "Add",
    Mode.ROTATE: "Rotate in",
    Mode.DROP: "Drop",
    Mode.REQUIRE: "Require",
}


def finish(
    made: Proposal,
    decided: Sequence[Decision],
    hazards: Sequence[Decision],
    outcomes: Sequence[Outcome],
    notes: Sequence[str],
    missing: Sequence[str],
) -> Plan:
    """`missing` are the toolkits for which no release could be chosen."""
    request, rule = made.request, made.request.rule
    decisions = {decision.mention: decision for decision in decided}
    for copy in (each for each in outcomes if isinstance(each, Copy)):
        decisions |= {d.mention: d for d in _copied(made, copy, decisions)}
    for mention, decision in decisions.items():
        if decision.verdict is not Verdict.KEEP and (reason := out_of_reach(request, mention)):
            decisions[mention] = Decision(mention, Verdict.KEEP, reason)
    decisions |= {d.mention: d for d in _unsafe(request, list(decisions.values()))}
    moves = [
        o
        for o in outcomes
        if isinstance(o, FileMove) and decisions[o.mention].verdict is Verdict.CHANGE
    ]
    for member in (o.mention for o in outcomes if isinstance(o, Listed) and o.mention in decisions):
        decisions[member] = replace(decisions[member], mention=replace(member, role=Role.MEMBER))
    shown = [*decisions.values(), *(h for h in hazards if not out_of_reach(request, h.mention))]
    notes = [*(_unresolved(request, name) for name in missing), *notes, *_idle(request, shown)]
    return Plan(
        rule=rule,
        resolved=replace(rule, upgrades=tuple(_resolved(request, u) for u in rule.upgrades)),
        title=rule.title or _title(request, shown),
        decisions=tuple(
            sorted(
                (_presented(request, d) for d in shown),
                key=lambda d: (d.mention.path, d.mention.start, d.mention.toolkit),
            )
        ),
        changes=tuple(file_changes(request.project, _edits(decisions.values()), moves)),
        notes=tuple(dict.fromkeys(notes)),
        unread=tuple(item for item in request.project.unread.items() if covers(rule, item[0])),
        incomplete=bool(missing),
    )


def _edits(decisions: Iterable[Decision]) -> list[Edit]:
    """A swap that the user gave comes first, and so outranks an edit of the same span."""
    ordered = sorted(decisions, key=lambda decision: decision.code != ALSO)
    return [edit for decision in ordered for edit in decision.edits]


def _copied(made: Proposal, copy: Copy, decisions: dict[Mention, Decision]) -> Iterator[Decision]:
    """The edits inside a member become one insertion of its edited copy."""
    document, (start, _, end) = copy.family.document, copy.member.item
    moving = made.moving_within(document, start, end)
    text = made.text_after(document, start, end)
    for anchor in members.ANCHOR.finditer(document.text, start, end):
        text = text.replace(anchor[0], "")
    edit = members.insertion(copy.family, copy.member, text, copy.to)
    names = members.ROW_NAME.findall(document.text, start, end) if copy.family.is_list else []
    for mention in moving:
        if any(name in text for name in names):
            question = "A copy of this row needs a name of its own."
            yield Decision(mention, Verdict.ASK, question, code="unique-row", answer=KEEP_ANSWER)
        else:
            is_carried = mention.toolkit != copy.member.key.toolkit
            reason = decisions[mention].reason if is_carried else copy.reason
            yield replace(decisions[mention], reason=reason, edits=(edit,))


def _unsafe(request: Request, decisions: list[Decision]) -> Iterator[Decision]:
    by_path: dict[str, list[Decision]] = {}
    for decision in decisions:
        for path in {edit.path for edit in decision.edits}:
            by_path.setdefault(path, []).append(decision)
    for path, editing in by_path.items():
        edits = (edit for edit in _edits(editing) if edit.path == path)
        if problem := damage(request.project.document(path), edits):
            for each in editing:
                yield Decision(
                    each.mention, Verdict.ASK, problem, code="unsafe-edit", answer=KEEP_ANSWER
                )


def _resolved(request: Request, upgrade: Upgrade) -> Upgrade:
    """A chosen action release stays a range: `==7.0.1` lets `@v3` become `@v7`; 7.0.1 would not."""
    target = request.targets.get(upgrade.toolkit)
    if target is None or not target.to or upgrade.to in (target.to, MINOR, PATCH):
        return upgrade
    return replace(upgrade, to="==" * bool(action_of(request, target.toolkit)) + target.to)


def _presented(request: Request, decision: Decision) -> Decision:
    mention = decision.mention
    found_by = [f"found by {mention.found_by}"] if mention.found_by else []
    excerpt = (
        mention.path if mention.kind == "file" else request.document(mention).excerpt(mention.start)
    )
    return replace(decision, evidence=(*found_by, *decision.evidence), excerpt=excerpt)


def _unresolved(request: Request, toolkit: str) -> str:
    wanted = next((u.to for u in request.rule.upgrades if u.toolkit == toolkit), "")
    known = request.toolkit(toolkit)
    if not (action_of(request, known) or has_source(request, known)):
        return (
            f"Nothing tells where the releases of {toolkit} are listed. Name a version, or put "
            f"'# renovate: datasource=github-releases depName=OWNER/{toolkit}' above the pin."
        )
    remedy = "plan again with a network"
    if request.rule.cooldown:
        remedy += ". If a release fits but is too new, set 'cooldown: 0d' in the rule"
    return f"No known release of {toolkit} fits '{wanted}'. Name a version, or {remedy}."


def _idle(request: Request, decisions: Sequence[Decision]) -> Iterator[str]:
    if (
        any(decision.verdict is not Verdict.KEEP for decision in decisions)
        and len(request.rule.upgrades) < 2
    ):
        return
    active = {d.mention.toolkit for d in decisions if d.verdict is not Verdict.KEEP}
    named = (u for u in request.rule.upgrades if not (u.glob and active))
    for target in (t for u in named if (t := request.targets.get(u.toolkit))):
        names = (target.name, *target.toolkit.includes)
        if not active.isdisjoint(names):
            continue
        mentions = (m for name in names for m in mentions_of(request.index, request.catalog, name))
        in_use = (m for m in mentions if m.version and m.role is not Role.COMMENT)
        found = versions.ascending(m.version for m in in_use if covers(request.rule, m.path))
        within = " within the rule's paths" if request.rule.paths or request.rule.exclude else ""
        seen = (
            f"Versions found{within}: {', '.join(found)}."
            if found
            else _absent(request, target, within)
        )
        yield f"Nothing to change for {target.toolkit.title}. {seen}"


def _absent(request: Request, target: Target, within: str) -> str:
    documents = [d for d in request.project.documents.values() if covers(request.rule, d.path)]
    if named := [d.path for d in documents if request.index.is_named_in(target.name, d)]:
        return (
            f"It is named in {', '.join(named[:3])}{', …' * (len(named) > 3)}, but with no "
            "version that is plainly its own."
        )
    words = {word for d in documents for word in _PINNED_NAME.findall(d.lowered)}
    near = get_close_matches(target.toolkit.title.lower(), sorted(words), cutoff=0.7)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"No build file{within} mentions it.{hint}"


def _title(request: Request, decisions: Sequence[Decision]) -> str:
    mode = request.rule.mode

    def named(upgrade: Upgrade) -> str:
        target = request.targets.get(upgrade.toolkit)
        to = (target.to if target else "") or upgrade.to or ""
        if action := action_of(request, request.toolkit(upgrade.toolkit)):
            # What is written, such as v7: a patch release must not retitle the same edits.
            written = {d.to for d in decisions if d.to and d.mention.toolkit == action}
            to = written.pop() if len(written) == 1 else to
            return f"{upgrade.toolkit} to {'v' * to[:1].isdigit()}{to}"
        link = " to " if mode is Mode.REPLACE else " "
        return f"{request.title(upgrade.toolkit)}{link}{to or upgrade.source}"

    active = {d.mention.toolkit for d in decisions if d.verdict is not Verdict.KEEP}
    upgrades = [u for u in request.rule.upgrades if not u.glob or u.toolkit in active]
    names = [named(upgrade) for upgrade in upgrades or request.rule.upgrades]
    if not names:
        return "Replace deprecated workflow commands"
    if len(names) > 3:
        names[2:] = [f"{len(names) - 2} more"]
    return f"{_VERBS[mode]} {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))}"
