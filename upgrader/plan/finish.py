"""Make the draft's edits, check the result, and freeze it as a plan."""

from dataclasses import replace
from itertools import pairwise

from upgrader.mentions.model import Mention
from upgrader.plan.also import ALSO
from upgrader.plan.diff import splice
from upgrader.plan.draft import Draft
from upgrader.plan.model import Decision, Edit, FileChange, Plan, Verdict
from upgrader.plan.reach import covers, out_of_reach
from upgrader.rulebook.rule import Mode, Upgrade, is_action
from upgrader.syntax.document import Document
from upgrader.syntax.text import as_bytes


def finish(draft: Draft) -> Plan:
    for mention, decision in list(draft.decisions.items()):
        if decision.verdict is not Verdict.KEEP and (reason := out_of_reach(draft, mention)):
            draft.keep(mention, reason)
    changes = _changes(draft)
    hazards = [hazard for hazard in draft.hazards if not out_of_reach(draft, hazard.mention)]
    decisions = [_presented(draft, decision) for decision in [*draft.decisions.values(), *hazards]]
    rule = draft.rule
    return Plan(
        rule=rule,
        resolved=replace(rule, upgrades=tuple(_resolved(draft, u) for u in rule.upgrades)),
        title=rule.title or _title(draft),
        decisions=tuple(sorted(decisions, key=lambda d: (d.mention.path, d.mention.start))),
        changes=changes,
        notes=tuple(draft.notes),
        unread=tuple(item for item in draft.project.unread.items() if covers(rule, item[0])),
        incomplete=draft.incomplete,
    )


def _resolved(draft: Draft, upgrade: Upgrade) -> Upgrade:
    """A chosen action release stays a range: `==7.0.1` lets `@v3` become `@v7`; 7.0.1 would not."""
    chosen = draft.upgrades.get(upgrade.toolkit, upgrade)
    is_chosen_action = is_action(upgrade.toolkit) and chosen.to != upgrade.to
    return replace(chosen, to=f"=={chosen.to}") if is_chosen_action else chosen


def _changes(draft: Draft) -> tuple[FileChange, ...]:
    by_path: dict[str, dict[Edit, Mention]] = {}
    for mention in draft.changes():
        for edit in draft.decisions[mention].edits:
            by_path.setdefault(edit.path, {})[edit] = mention
    changes = []
    for path, edits in sorted(by_path.items()):
        document = draft.project.document(path)
        outermost = _outermost(edits)
        new = as_bytes(splice(document.text, outermost))
        collides = any(later.start < edit.end for edit, later in pairwise(outermost))
        if collides or (Document(path, document.kind, new).broken and not document.broken):
            question = f"The edits would not leave this file valid {document.kind.value}."
            for mention in (m for m in draft.changes() if m.path == path or m in edits.values()):
                draft.ask(mention, "unsafe-edit", question)
        elif new != (old := as_bytes(document.text)):
            changes.append(FileChange(path, old, new))
    return tuple(changes)


def _outermost(edits: dict[Edit, Mention]) -> list[Edit]:
    """A removal, or a swap that the user gave, makes the edits inside it needless."""
    kept: list[Edit] = []
    for edit in sorted(
        edits, key=lambda e: (e.start, e.end > e.start, -e.end, edits[e].toolkit != ALSO)
    ):
        outer = kept[-1] if kept else None
        is_inside = outer is not None and edit.start < outer.end >= edit.end
        if not (outer and is_inside and (not outer.text or edits[outer].toolkit == ALSO)):
            kept.append(edit)
    return kept


def _presented(draft: Draft, decision: Decision) -> Decision:
    mention = decision.mention
    found_by = [f"found by {mention.found_by}"] if mention.found_by else []
    evidence = (*found_by, *draft.evidence.get(mention, ()))
    return replace(
        decision, evidence=evidence, excerpt=draft.document(mention).excerpt(mention.start)
    )


def _title(draft: Draft) -> str:
    mode = draft.rule.mode

    def target(upgrade: Upgrade) -> str:
        if is_action(upgrade.toolkit):
            # What is written, such as v7: a patch release must not retitle the same edits.
            written = {draft.new_versions.get(m) for m in draft.changes(upgrade.toolkit)} - {None}
            to = (written.pop() if len(written) == 1 else upgrade.to) or ""
            return f"{upgrade.toolkit} to {'v' * to[:1].isdigit()}{to}"
        link = " to " if mode is Mode.REPLACE else " "
        return f"{draft.title(upgrade.toolkit)}{link}{upgrade.to or upgrade.source}"

    targets = [target(draft.upgrades.get(u.toolkit, u)) for u in draft.rule.upgrades]
    if not targets:
        return "Replace deprecated workflow commands"
    if len(targets) > 3:
        targets[2:] = [f"{len(targets) - 2} more"]
    verb = {Mode.REPLACE: "Upgrade", Mode.ADD: "Add", Mode.ROTATE: "Rotate in", Mode.DROP: "Drop"}
    return f"{verb[mode]} {' and '.join(filter(None, [', '.join(targets[:-1]), targets[-1]]))}"
