"""The order in which roles are decided: values first, then all that follows them."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.also import is_swapped
from upgrader.plan.draft import Draft
from upgrader.plan.names.confirm import refuse_unpublished
from upgrader.plan.reach import admit
from upgrader.plan.verdicts import file_names, identifiers, modes
from upgrader.plan.verdicts.bounds import decide_bounds
from upgrader.plan.verdicts.labels import decide_labels
from upgrader.plan.verdicts.lists import lists_of
from upgrader.plan.verdicts.pins import ALSO_ANSWER, belongs_to_another, is_old, move
from upgrader.plan.verdicts.rows import spare_rows
from upgrader.plan.verdicts.second_look import look_again
from upgrader.plan.verdicts.selectors import decide_selectors
from upgrader.plan.verdicts.unparsed_lists import spare_unparsed_lists
from upgrader.rulebook.rule import Mode, Upgrade

_FOLLOWERS = (Role.SELECTOR, Role.BOUND, Role.LABEL, Role.COMMENT)


def decide_values(draft: Draft, upgrade: Upgrade) -> list[Mention]:
    """Decide the mentions that set the version. Gives those that must wait for them."""
    old = [m for m in draft.finder.mentions(upgrade.toolkit) if is_old(draft, upgrade, m)]
    admitted = [mention for mention in old if admit(draft, mention)]
    values = [mention for mention in admitted if mention.role not in _FOLLOWERS]
    if not refuse_unpublished(draft, upgrade, values):
        for mention in values:
            _decide_value(draft, upgrade, mention)
        if draft.rule.mode is Mode.REPLACE:
            modes.spare_older_members(draft, upgrade)
            spare_unparsed_lists(draft, upgrade)
            spare_rows(draft, upgrade)
            file_names.decide_file_names(draft, upgrade)
        else:
            _move_members(draft, upgrade, admitted)
            modes.spare_older_members(draft, upgrade)
    return [mention for mention in admitted if mention not in draft.decisions]


def decide_structure(draft: Draft, upgrade: Upgrade, waiting: list[Mention]) -> None:
    """Lists, tables, bounds and names: what depends on which values have moved."""
    removed = modes.apply_mode(draft, upgrade)
    decide_selectors(draft, upgrade, [m for m in waiting if m.role is Role.SELECTOR], removed)
    decide_bounds(draft, upgrade, {m for m in waiting if m.role is Role.BOUND})
    if draft.rule.mode is Mode.REPLACE:
        file_names.decide_references(draft, upgrade)
        identifiers.decide_identifiers(draft, upgrade)


def decide_the_rest(draft: Draft, upgrade: Upgrade, waiting: list[Mention]) -> None:
    decide_labels(draft, [mention for mention in waiting if mention not in draft.decisions])
    if draft.rule.mode is Mode.REPLACE:
        look_again(draft, upgrade)


def _move_members(draft: Draft, upgrade: Upgrade, admitted: list[Mention]) -> None:
    """All that stands in a list's items moves, for the mode to copy or remove those items."""
    lists = [*lists_of(draft, upgrade.toolkit), *lists_of(draft, upgrade.toolkit, Role.SELECTOR)]
    listed = {mention for each in lists for mention in each.mentions(each.members)}
    for mention in (mention for mention in admitted if mention in listed):
        if upgrade.to:
            move(draft, mention)
        else:
            draft.change(mention, "dropped from the list")


def _decide_value(draft: Draft, upgrade: Upgrade, mention: Mention) -> None:
    title = draft.title(mention.toolkit)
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
