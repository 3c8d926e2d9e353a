"""A list of versions, and the edits that add an item to it or take one out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.diff import splice
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Listing


@dataclass(frozen=True, eq=False)
class VersionList:
    document: Document
    listing: Listing
    members: dict[int, list[Mention]]  # by the index of their item

    def mentions(self, indexes: Iterable[int]) -> list[Mention]:
        return [mention for index in indexes for mention in self.members[index]]

    def version(self, index: int) -> str:
        return max((mention.version for mention in self.members[index]), key=len)

    @cached_property
    def versions(self) -> list[str]:
        return versions.ascending(map(self.version, self.members))

    def shape(self, index: int) -> str:
        """An item without this toolkit's versions."""
        start, end = self.listing.items[index]
        blanks = (
            Edit(m.path, m.start, m.end, m.version.partition("-")[2]) for m in self.members[index]
        )
        return re.sub(r"[\s\"']|cudnn\d?", "", splice(self.document.text[start:end], blanks, start))

    def kind(self, index: int) -> str:
        """An item without any numbers."""
        return re.sub(r"[\d.]", "", self.shape(index))

    def duplicates(self, moving: list[int], to: str) -> list[int]:
        """The moving items that would repeat another once they are at `to`."""
        staying = (index for index in self.members if index not in moving)
        shapes = {self.shape(i) for i in staying if versions.compare(self.version(i), to) == 0}
        found = []
        for index in reversed(moving):
            if self.shape(index) in shapes:
                found.append(index)
            shapes.add(self.shape(index))
        return found

    def insertion(self, index: int, item: str) -> Edit:
        """Put an item after another, laid out like it."""
        document, (start, end) = self.document, self.listing.items[index]
        indent = document.before(start)
        if self.listing.block:
            end = document.line_span(document.line_of(end))[1]
            separator = document.newline_at(start) + " " * len(indent)
        elif indent.isspace():
            separator = self._comma + document.newline_at(start) + indent
        else:
            separator = self._gap if self._gap and "\n" not in self._gap else f"{self._comma} "
        return Edit(document.path, end, end, separator + item)

    def removals(self, leaving: list[int]) -> dict[int, Edit]:
        """Take items out, each with its lines or with one separator."""
        document, items, edits = self.document, self.listing.items, {}
        last_staying = max(set(range(len(items))) - set(leaving))
        for index in leaving:
            start, end = items[index]
            if self.listing.block:
                lines = (document.line_of(start) - 1, document.line_of(end))
                start, end = (document.line_span(line)[1] for line in lines)
                if lines[0] == 0:  # no line end before it, so it takes the one after
                    start, end = items[index][0], items[index + 1][0]
            elif index > last_staying:
                start = items[index - 1][1]
            else:
                end = items[index + 1][0]
            edits[index] = Edit(document.path, start, end, "")
        return edits

    @property
    def _gap(self) -> str:
        items = self.listing.items
        return self.document.text[items[0][1] : items[1][0]] if len(items) > 1 else ""

    @property
    def _comma(self) -> str:
        """Shell arrays have none."""
        opening = self.document.text[: self.listing.items[0][0]].rstrip()
        has_commas = "," in self._gap if self._gap else opening.endswith(("[", "@("))
        return "," if has_commas else ""


def lists_of(draft: Draft, toolkit: str, role: Role = Role.MEMBER) -> list[VersionList]:
    lists: dict[tuple[str, int], VersionList] = {}
    for mention in (m for m in draft.finder.mentions(toolkit) if m.role is role):
        document = draft.document(mention)
        binding = document.binding_at(mention.start)
        if (
            binding
            and binding.listing
            and (key := (mention.path, binding.listing.items[0][0])) not in lists
        ):
            inside = (
                draft.finder.within(toolkit, document, *item) for item in binding.listing.items
            )
            code = ([m for m in found if m.role is not Role.COMMENT] for found in inside)
            members = {index: found for index, found in enumerate(code) if found}
            lists[key] = VersionList(document, binding.listing, members)
    return list(lists.values())
