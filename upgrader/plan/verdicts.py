"""The verdict on each mention of a toolkit's old version, by its role."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan import identifiers, lists
from upgrader.plan.also import is_swapped
from upgrader.plan.bounds import decide_bounds
from upgrader.plan.confirm import refuse_unpublished
from upgrader.plan.draft import Draft
from upgrader.plan.model import Verdict
from upgrader.plan.pins import ALSO_ANSWER, belongs_to_another, is_old, move
from upgrader.plan.reach import admit
from upgrader.plan.rows import spare_rows
from upgrader.plan.runs import spare_runs
from upgrader.plan.selectors import decide_selectors
from upgrader.rulebook.rule import Mode, Upgrade

_LABEL_REACH = 15  # lines
_FOLLOWERS = (Role.SELECTOR, Role.BOUND, Role.LABEL, Role.COMMENT)


def decide_values(draft: Draft, upgrade: Upgrade) -> list[Mention]:
    """Decide the mentions that set the version. Gives those that must wait for them."""
    old = [m for m in draft.finder.mentions(upgrade.toolkit) if is_old(draft, upgrade, m)]
    admitted = [mention for mention in old if admit(draft, mention)]
    values = [mention for mention in admitted if mention.role not in _FOLLOWERS]
    if refuse_unpublished(draft, upgrade, values):
        return [mention for mention in admitted if mention.role in _FOLLOWERS]
    listed = _listed(draft, upgrade) if draft.rule.mode is not Mode.REPLACE else set()
    for mention in values:
        _decide_value(draft, upgrade, mention)
    for mention in (mention for mention in admitted if mention in listed):
        move(draft, mention) if upgrade.to else draft.change(mention, "dropped")
    lists.spare_older_members(draft, upgrade)
    if draft.rule.mode is Mode.REPLACE:
        spare_runs(draft, upgrade)
        spare_rows(draft, upgrade)
        identifiers.decide_file_names(draft, upgrade)
    return [mention for mention in admitted if mention not in draft.decisions]


def decide_structure(draft: Draft, upgrade: Upgrade, waiting: list[Mention]) -> None:
    """Lists, tables, bounds and names: what depends on which values have moved."""
    removed = lists.apply_mode(draft, upgrade)
    decide_selectors(draft, upgrade, [m for m in waiting if m.role is Role.SELECTOR], removed)
    decide_bounds(draft, upgrade, [m for m in waiting if m.role is Role.BOUND])
    if draft.rule.mode is Mode.REPLACE:
        identifiers.decide_references(draft, upgrade)
        identifiers.decide_identifiers(draft, upgrade)
    else:
        _ask_about_orphans(draft, upgrade, removed)


def decide_prose(draft: Draft, upgrade: Upgrade, waiting: list[Mention]) -> None:
    """Labels and comments follow the pin that they describe."""
    moved: dict[str, list[Mention]] = {}
    for mention in draft.changes(upgrade.toolkit) if draft.rule.mode is Mode.REPLACE else ():
        if mention.version:
            moved.setdefault(mention.path, []).append(mention)
    for mention in (m for m in waiting if m not in draft.decisions):
        is_comment = mention.role is Role.COMMENT
        described = (pin for pin in moved.get(mention.path, []) if _describes(draft, mention, pin))
        if pin := next(described, None):
            move(draft, mention, "follows the pin that it describes")
            draft.explain(mention, f"it describes the pin on line {pin.line}")
        if not draft.changed(mention):
            draft.keep(mention, "a comment" if is_comment else "describes nothing that changes")


def _describes(draft: Draft, label: Mention, pin: Mention) -> bool:
    if versions.compare(pin.version, label.version) != 0:
        return False
    if label.role is Role.COMMENT:
        return pin.line == label.line
    document = draft.document(label)
    on_line = draft.finder.within(label.toolkit, document, *document.line_span(label.line))
    if any(versions.compare(other.version, label.version) for other in on_line):
        return False  # it compares versions
    shared = (s for s in document.scopes_at(label.start) if s.start <= pin.start < s.end)
    is_title = document.line_text(label.line).startswith("name:")
    return (
        is_title
        or abs(pin.line - label.line) <= _LABEL_REACH
        or any(s.name or s.kind == "stage" for s in shared)
    )


def _listed(draft: Draft, upgrade: Upgrade) -> set[Mention]:
    every = (lists.lists_of(draft, upgrade.toolkit, role) for role in (Role.MEMBER, Role.SELECTOR))
    return {m for found in every for each in found for ms in each.members.values() for m in ms}


def _decide_value(draft: Draft, upgrade: Upgrade, mention: Mention) -> None:
    title = draft.toolkit(mention.toolkit).title
    if is_swapped(draft, mention.path, mention.start, mention.end):
        draft.change(mention, "given under 'also'")
        draft.confirmed.add(mention)
    elif draft.rule.mode is not Mode.REPLACE:
        draft.keep(mention, f"a default, which mode '{draft.rule.mode}' leaves")
    elif other := belongs_to_another(draft, upgrade, mention) or _slot(upgrade, mention):
        draft.keep(mention, f"belongs to {title} {other}")
    elif mention.until and versions.compare(upgrade.to or "", mention.until) > 0:
        question = f"This name exists only up to {title} {mention.until}. What replaces it?"
        draft.ask(mention, "retired-name", question, ALSO_ANSWER)
    elif mention.role is Role.OUTSIDE:
        question = f"This names a machine. Has someone provisioned one for {title} {upgrade.to}?"
        answer = "If so, give its name under 'also'; if not, mark the line '# upgrader: keep'."
        draft.ask(mention, "outside-resource", question, answer)
    elif draft.document(mention).unparsed_at(mention.start):
        question = (
            f"This is not valid {draft.document(mention).kind.value}, so an edit is not safe."
        )
        draft.ask(mention, "unparsed", question)
    else:
        move(draft, mention)


def _slot(upgrade: Upgrade, mention: Mention) -> str:
    """`CUDA_11_VERSION=11.3` is the slot for 11: without `from`, it is not made to hold 12."""
    major = versions.parts(mention.version)[0]
    in_name = not mention.is_spelled and major in re.findall(r"\d+", mention.name)
    leaves = versions.compare(upgrade.to or major, major) != 0
    return major if in_name and leaves and upgrade.source is None else ""


def _ask_about_orphans(draft: Draft, upgrade: Upgrade, removed: set[Mention]) -> None:
    """A default cannot name a version that has left its list."""
    gone = {(mention.path, mention.version) for mention in removed}
    for mention in draft.finder.mentions(upgrade.toolkit):
        decision = draft.decisions.get(mention)
        is_open = decision is None or (
            decision.verdict is Verdict.KEEP and "default" in decision.reason
        )
        is_value = mention.role in (Role.PIN, Role.MEMBER)
        if (
            is_open
            and is_value
            and (mention.path, mention.version) in gone
            and admit(draft, mention)
        ):
            question = f"This still uses {mention.version}, which is dropped from the list."
            draft.ask(mention, "dropped-default", question)
