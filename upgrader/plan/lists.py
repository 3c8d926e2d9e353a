"""Lists of versions: which members move, and the modes `add`, `rotate` and `drop`."""

import re
from dataclasses import dataclass

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.diff import splice
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.reach import out_of_reach
from upgrader.rulebook.rule import Mode, Upgrade
from upgrader.syntax.document import Document
from upgrader.syntax.model import Listing

_ROW_NAME = re.compile(r"\b(?:name|id): +[^\s,}$][^\n,}]*")


@dataclass(frozen=True, eq=False)
class VersionList:
    document: Document
    listing: Listing
    members: dict[int, list[Mention]]  # by the index of their item

    def version(self, index: int) -> str:
        return max((mention.version for mention in self.members[index]), key=len)

    @property
    def versions(self) -> list[str]:
        return versions.ascending(map(self.version, self.members))

    def shape(self, index: int) -> str:
        """An item without its versions: two items of one shape and version are duplicates."""
        start, end = self.listing.items[index]
        blanks = (
            Edit(m.path, m.start, m.end, m.version.partition("-")[2]) for m in self.members[index]
        )
        return re.sub(r"[\s\"']|cudnn\d?", "", splice(self.document.text[start:end], blanks, start))


def lists_of(draft: Draft, toolkit: str, role: Role = Role.MEMBER) -> list[VersionList]:
    lists: dict[tuple[str, int], VersionList] = {}
    for mention in draft.finder.mentions(toolkit):
        document = draft.document(mention)
        binding = document.binding_at(mention.start) if mention.role is role else None
        if binding and (listing := binding.listing):
            key = (mention.path, listing.items[0][0])
            if key not in lists:
                inside = (draft.finder.within(toolkit, document, *item) for item in listing.items)
                code = ([m for m in found if m.role is not Role.COMMENT] for found in inside)
                lists[key] = VersionList(document, listing, {i: m for i, m in enumerate(code) if m})
    return list(lists.values())


def spare_older_members(draft: Draft, upgrade: Upgrade) -> None:
    """A list of several versions is a promise of support: without `from`, only its newest moves."""
    for each in lists_of(draft, upgrade.toolkit) if upgrade.source is None else ():
        newest = each.versions[-1]
        for index, mentions in each.members.items():
            if versions.compare(each.version(index), newest) < 0:
                for mention in (m for m in mentions if m in draft.decisions):
                    draft.keep(mention, "an older member of a list of supported versions")
            elif (
                draft.rule.mode is Mode.REPLACE
                and len(each.versions) > 1
                and draft.changed(mentions[0])
            ):
                draft.note(
                    "In lists the newest version is replaced. To keep it too, use 'mode: add'."
                )


def apply_mode(draft: Draft, upgrade: Upgrade) -> set[Mention]:
    """Turn changes in lists into what the mode asks for. Gives the mentions that were removed."""
    mode, removed = draft.rule.mode, set()
    lists = lists_of(draft, upgrade.toolkit)
    matrices = {each.document.path for each in lists if len(each.versions) > 1}
    exclusions = lists_of(draft, upgrade.toolkit, Role.SELECTOR) if mode is not Mode.REPLACE else []
    for each in [*lists, *exclusions]:
        moving = [i for i, mentions in each.members.items() if any(map(draft.changed, mentions))]
        is_default = len(each.listing.items) == 1 and each.document.path in matrices
        if mode is Mode.DROP:
            leaving = moving
        elif mode is Mode.REPLACE and each.listing.table:
            leaving = []
            if any(
                versions.within(v, upgrade.to or "") or versions.within(upgrade.to or "", v)
                for i in each.members
                if i not in moving and "." in (v := each.version(i))
            ):
                _keep(draft, each, moving, "in a table that has a row for the new version")
        elif mode is Mode.REPLACE:
            leaving = _duplicates(each, moving, upgrade)
        elif is_default and each not in exclusions:
            leaving = []
            _keep(draft, each, moving, f"a default, which mode '{mode}' leaves")
        else:
            leaving = _add(draft, each, moving, upgrade, mode is Mode.ROTATE and each in lists)
        if mode is not Mode.REPLACE and each in lists:
            leaving = _spare_unique_rows(draft, each, leaving, lists)
        removed |= _remove(draft, each, leaving)
    return removed


def _duplicates(each: VersionList, moving: list[int], upgrade: Upgrade) -> list[int]:
    there = (i for i in each.members if versions.compare(each.version(i), upgrade.to or "") == 0)
    shapes = {each.shape(index) for index in there if index not in moving}
    duplicates = []
    for index in reversed(moving):
        if each.shape(index) in shapes:
            duplicates.append(index)
        shapes.add(each.shape(index))
    return duplicates


def _add(
    draft: Draft, each: VersionList, moving: list[int], upgrade: Upgrade, rotate: bool
) -> list[int]:
    """Copy the moving items with their edits made. Gives the items that rotate out."""
    duplicates = _duplicates(each, moving, upgrade)
    _keep(draft, each, duplicates, "the list has the new version already")
    adding = [index for index in moving if index not in duplicates]
    oldest = [i for i in each.members if each.version(i) == each.versions[0] and rotate and adding]
    for index in (index for index in adding if index not in oldest):
        start, end = each.listing.items[index]
        copy = re.sub(r"&[\w-]+ ", "", draft.text_after(each.document, start, end))
        first, *others = draft.changes_within(each.document, start, end)
        if each.listing.rows and any(
            n in copy for n in _ROW_NAME.findall(each.document.text, start, end)
        ):
            for mention in (first, *others):
                draft.ask(
                    mention,
                    "unique-row",
                    "A copy of this row needs a name of its own. What should it be?",
                )
            continue
        at = each.document.line_span(each.document.line_of(end))[1] if each.listing.block else end
        edit = Edit(first.path, at, at, _separator(each, index) + copy)
        title = draft.toolkit(upgrade.toolkit).title
        draft.change(first, f"{title} {upgrade.to} is added to the list", edit)
        for other in others:
            draft.change(other, draft.decisions[first].reason)
    return [i for i in oldest if i not in adding and not out_of_reach(draft, each.members[i][0])]


def _spare_unique_rows(
    draft: Draft, each: VersionList, leaving: list[int], lists: list[VersionList]
) -> list[int]:
    """A row that is the only one of its kind is a job of its own, not a version of one."""
    axes = (other for other in lists if other.document is each.document and not other.listing.rows)
    on_an_axis = {version for axis in axes for version in axis.versions}
    kinds = {re.sub(r"[\d.]", "", each.shape(i)) for i in each.members if i not in leaving}
    unique = [
        index
        for index in (leaving if each.listing.rows else ())
        if each.version(index) not in on_an_axis
        and re.sub(r"[\d.]", "", each.shape(index)) not in kinds
    ]
    for mention in (m for index in unique for m in each.members[index]):
        draft.ask(
            mention,
            "unique-row",
            "No other row does what this one does. Should it go, or move to a newer version?",
        )
    return [index for index in leaving if index not in unique]


def _separator(each: VersionList, index: int) -> str:
    document, items = each.document, each.listing.items
    start = items[index][0]
    indent = document.text[document.line_span(document.line_of(start))[0] : start]
    between = document.text[items[0][1] : items[1][0]] if len(items) > 1 else None
    opening = document.text[: items[0][0]].rstrip()[-1:]
    comma = "," if ("," in between if between else opening == "[" or ".ps" in document.path) else ""
    if each.listing.block or not indent.strip():
        return comma * (not each.listing.block) + document.newline_at(start) + " " * len(indent)
    return between if between and "\n" not in between else f"{comma} "


def _remove(draft: Draft, each: VersionList, leaving: list[int]) -> set[Mention]:
    mentions = {mention for index in leaving for mention in each.members[index]}
    if leaving and len(leaving) == len(each.listing.items):
        for mention in mentions:
            draft.ask(mention, "empty-list", "Dropping this version would leave the list empty.")
        return set()
    for index in leaving:
        edit = Edit(each.document.path, *_extent(each, index, leaving), "")
        is_merged = draft.rule.mode is Mode.REPLACE
        for mention in each.members[index]:
            reason = (
                "dropped: the list has the new version" if is_merged else "dropped from the list"
            )
            draft.change(mention, reason, edit)
    return mentions


def _extent(each: VersionList, index: int, leaving: list[int]) -> tuple[int, int]:
    """An item with its lines, or with one separator."""
    document, items = each.document, each.listing.items
    start, end = items[index]
    if each.listing.block:
        last_line = document.line_span(document.line_of(end))
        return document.line_span(document.line_of(start) - 1)[1], last_line[1]
    is_trailing = set(range(index, len(items))) <= set(leaving)
    return (items[index - 1][1], end) if is_trailing else (start, items[index + 1][0])


def _keep(draft: Draft, each: VersionList, indexes: list[int], reason: str) -> None:
    for index in indexes:
        for mention in draft.changes_within(each.document, *each.listing.items[index]):
            draft.keep(mention, reason)
