"""What `replace`, `add`, `rotate` and `drop` do to the lists whose members have been moved."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.reach import admit, out_of_reach
from upgrader.plan.verdicts.lists import VersionList, lists_of
from upgrader.rulebook.rule import Mode, Upgrade

_ROW_NAME = re.compile(r"\b(?:name|id): +[^\s,}$][^\n,}]*")
_HASH = re.compile(r"\b[0-9a-f]{32,}\b")
_ANCHOR = re.compile(r"&[\w-]+ ")


def spare_older_members(draft: Draft, upgrade: Upgrade) -> None:
    """A list of several versions is a promise of support: without `from`, only its newest moves."""
    for each in lists_of(draft, upgrade.toolkit) if upgrade.source is None else ():
        newest = each.versions[-1]
        older = [i for i in each.members if versions.compare(each.version(i), newest) < 0]
        for mention in (m for m in each.mentions(older) if m in draft.decisions):
            draft.keep(mention, "an older member of a list of supported versions")
        if older and draft.rule.mode is Mode.REPLACE and _moving(draft, each):
            draft.note("In lists the newest version is replaced. To keep it too, use 'mode: add'.")


def apply_mode(draft: Draft, upgrade: Upgrade) -> set[Mention]:
    """Gives the mentions that were removed from their lists."""
    mode, to, removed = draft.rule.mode, upgrade.to or "", set()
    lists = lists_of(draft, upgrade.toolkit)
    if mode is Mode.REPLACE:
        return {m for each in lists for m in _remove(draft, each, _replace(draft, each, to))}
    with_several = {each.document for each in lists if len(each.versions) > 1}
    for each in lists:
        if mode is Mode.DROP:
            leaving = _moving(draft, each)
        elif len(each.listing.items) == 1 and each.document in with_several:
            _keep(draft, each, _moving(draft, each), f"a default, which mode '{mode}' leaves")
            continue
        else:
            leaving = _add(draft, each, upgrade, rotate=mode is Mode.ROTATE)
        removed |= _remove(draft, each, _spare_unique_rows(draft, each, leaving, lists))
    for each in lists_of(draft, upgrade.toolkit, Role.SELECTOR):  # a matrix's `exclude`
        leaving = _moving(draft, each) if mode is Mode.DROP else _add(draft, each, upgrade)
        removed |= _remove(draft, each, leaving)
    _ask_about_defaults(draft, upgrade, removed)
    return removed


def _moving(draft: Draft, each: VersionList) -> list[int]:
    return [index for index, mentions in each.members.items() if any(map(draft.changed, mentions))]


def _replace(draft: Draft, each: VersionList, to: str) -> list[int]:
    """Gives the items that would be duplicates."""
    moving = _moving(draft, each)
    if not each.listing.table:
        return each.duplicates(moving, to)
    others = (each.version(index) for index in each.members if index not in moving)
    if any("." in version and versions.compare(version, to) == 0 for version in others):
        _keep(draft, each, moving, "in a table that has a row for the new version")
    return []


def _add(draft: Draft, each: VersionList, upgrade: Upgrade, *, rotate: bool = False) -> list[int]:
    """Copy the moving items with their edits made. Gives the items that rotate out."""
    duplicates = each.duplicates(_moving(draft, each), upgrade.to or "")
    _keep(draft, each, duplicates, "the list has the new version already")
    adding = _moving(draft, each)
    oldest = [i for i in each.members if rotate and adding and each.version(i) == each.versions[0]]
    for index in (index for index in adding if index not in oldest):
        _copy(
            draft, each, index, f"{draft.title(upgrade.toolkit)} {upgrade.to} is added to the list"
        )
    leaving = (i for i in oldest if i not in adding and _moving(draft, each))
    return [index for index in leaving if not out_of_reach(draft, each.members[index][0])]


def _copy(draft: Draft, each: VersionList, index: int, reason: str) -> None:
    span = each.listing.items[index]
    copy = _ANCHOR.sub("", draft.text_after(each.document, *span))
    changing = draft.changes_within(each.document, *span)
    names = _ROW_NAME.findall(each.document.text, *span) if each.listing.rows else []
    for mention in changing:
        if any(name in copy for name in names):
            draft.ask(mention, "unique-row", "A copy of this row needs a name of its own.")
        elif _HASH.search(copy):
            draft.ask(
                mention, "digest", "A copy of this item needs a digest or checksum of its own."
            )
        else:
            draft.change(mention, reason, each.insertion(index, copy))


def _spare_unique_rows(
    draft: Draft, each: VersionList, leaving: list[int], lists: list[VersionList]
) -> list[int]:
    """A row that is the only one of its kind is a job of its own, not a version of one."""
    if not each.listing.rows:
        return leaving
    axes = (other for other in lists if other.document is each.document and not other.listing.rows)
    on_an_axis = {version for axis in axes for version in axis.versions}
    kinds = {each.kind(index) for index in each.members if index not in leaving}
    unique = [i for i in leaving if each.version(i) not in on_an_axis and each.kind(i) not in kinds]
    for mention in each.mentions(unique):
        draft.ask(mention, "unique-row", "No other row does what this one does. Should it go?")
    return [index for index in leaving if index not in unique]


def _remove(draft: Draft, each: VersionList, leaving: list[int]) -> set[Mention]:
    if len(leaving) == len(each.listing.items):
        for mention in each.mentions(leaving):
            draft.ask(mention, "empty-list", "Dropping this version would leave the list empty.")
        return set()
    is_merged = draft.rule.mode is Mode.REPLACE
    reason = "dropped: the list has the new version" if is_merged else "dropped from the list"
    for index, edit in each.removals(leaving).items():
        for mention in each.members[index]:
            draft.change(mention, reason, edit)
    return set(each.mentions(leaving))


def _ask_about_defaults(draft: Draft, upgrade: Upgrade, removed: set[Mention]) -> None:
    """A default cannot name a version that has left its list."""
    gone = {(mention.path, mention.version) for mention in removed}
    for mention in draft.finder.mentions(upgrade.toolkit):
        is_left = mention.sets_version and not (draft.changed(mention) or draft.asked(mention))
        if is_left and (mention.path, mention.version) in gone and admit(draft, mention):
            question = f"This still uses {mention.version}, which is dropped from the list."
            draft.ask(mention, "dropped-default", question)


def _keep(draft: Draft, each: VersionList, indexes: list[int], reason: str) -> None:
    for index in indexes:
        for mention in draft.changes_within(each.document, *each.listing.items[index]):
            draft.keep(mention, reason)
