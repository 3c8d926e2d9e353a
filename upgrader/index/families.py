"""Families: versions of one toolkit that are kept side by side, in whatever syntax."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from upgrader import versions
from upgrader.index.model import Mention, Role
from upgrader.syntax.brackets import item_at
from upgrader.syntax.document import Document
from upgrader.syntax.listings import listings_at, shape
from upgrader.syntax.model import Item, Layout, Listing

_DASH_AND_ANCHOR = re.compile(r"^- +|&\S+ +")


@dataclass(frozen=True)
class Member:
    item: Item
    key: Mention  # the mention that says which version the item is for

    @property
    def version(self) -> str:
        return self.key.version


@dataclass(frozen=True, eq=False)
class Family:
    document: Document
    listing: Listing
    members: tuple[Member, ...]

    @property
    def versions(self) -> list[str]:
        return versions.ascending(member.version for member in self.members)

    @property
    def is_table(self) -> bool:
        """Its members are looked up by their version, as the arms of a `case` are."""
        return any(member.key.role is Role.SELECTOR for member in self.members)

    @property
    def is_list(self) -> bool:
        """Its members are alternatives, as the values of a matrix are, and not twins by chance."""
        if self.is_table or not self.listing.editable:
            return False
        return self.listing.layout in (Layout.VALUES, Layout.ROWS) or all(
            not shape(self.text(member)).strip("0v") for member in self.members
        )

    @property
    def is_exceptions(self) -> bool:
        return all(member.key.role is Role.EXCEPTION for member in self.members)

    def has(self, version: str) -> bool:
        return any(versions.compare(member.version, version) == 0 for member in self.members)

    def text(self, member: Member) -> str:
        return self.document.text[member.item.start : member.item.end]


def families_in(document: Document, mentions: Iterable[Mention]) -> list[Family]:
    """Also those with only one version so far, whose listings could take another."""
    groups: dict[tuple[Listing, str], dict[Item, list[Mention]]] = {}
    for mention in mentions:
        for listing, item, likeness in _memberships(document, mention):
            groups.setdefault((listing, likeness), {}).setdefault(item, []).append(mention)
    families = []
    for (listing, _), items in groups.items():
        members = tuple(
            Member(item, max(keys, key=lambda key: len(key.version)))
            for item, keys in items.items()
            if not any(versions.compare(key.version, keys[0].version) for key in keys)
        )
        families += [Family(document, listing, members)] if members else []
    return families


def _memberships(document: Document, mention: Mention) -> Iterator[tuple[Listing, Item, str]]:
    """Each listing that a mention may tell the items of apart, with what its like items share."""
    text = document.text
    # A line may be an item of a list too. Then the list knows its syntax.
    found: dict[str, tuple[Listing, Item]] = {}
    for listing in listings_at(document, mention.start):
        if item := item_at(listing, mention.start):
            written = text[item.start : item.end].strip("-, ")
            if written not in found or listing.layout is not Layout.STATEMENTS:
                found[written] = listing, item
    for listing, item in found.values():
        if mention.start < item.header_end:
            header = shape(text[item.start : item.header_end])
            yield listing, item, header.removeprefix("}").removeprefix("else").removeprefix("el")
        elif listing.layout is Layout.VALUES:
            yield listing, item, shape(_DASH_AND_ANCHOR.sub("", text[item.start : mention.start]))
        elif listing.layout is Layout.ROWS:
            word = document.word_at(mention.start)[0]
            yield listing, item, f"{mention.name} {shape(text[word : mention.start])}"
        elif listing.layout is Layout.STATEMENTS:
            yield listing, item, shape(text[item.start : item.end])
