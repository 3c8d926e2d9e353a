"""Families: versions of one toolkit that are kept side by side, in whatever syntax."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from upgrader import versions
from upgrader.index import notation
from upgrader.index.model import Mention, Role
from upgrader.index.sites import Site, sites
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.brackets import item_at
from upgrader.syntax.document import Document
from upgrader.syntax.listings import listings_at, shape
from upgrader.syntax.model import Item, Layout, Listing, Span, Use

_FORMS = (
    *("{major}.{minor}", "{major}{minor}", "{major}-{minor}", "{major}_{minor}"),
    *("{major}.{minor}.{patch}", "{major}{minor}{patch}"),
)
_NEXT_INDENT = re.compile(r"[^\n\\]*\n(?:[ \t\r]*\n)*([ \t]*)")
_REST_OF_RANGE = re.compile(r"-\d+(?:, ?[\d-]+)*\}")
_DASH = re.compile(r"[-, ]+")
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

    @cached_property
    def versions(self) -> list[str]:
        return versions.ascending(member.version for member in self.members)

    @property
    def has_several(self) -> bool:
        return any(versions.compare(version, self.versions[-1]) for version in self.versions)

    @cached_property
    def is_table(self) -> bool:
        """Its members are looked up by their version, as the arms of a `case` are."""
        is_schema = self.listing.name == "enum"  # what exists already must stay valid
        return is_schema or any(member.key.role is Role.SELECTOR for member in self.members)

    @cached_property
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

    @property
    def is_matrix(self) -> bool:
        node = self.document.yaml.at(self.members[0].key.start)
        return not {"include", "matrix"}.isdisjoint(
            (self.listing.name, *(node.path if node else ()))
        )

    @property
    def is_paired(self) -> bool:
        groups = self.document.yaml.get("zip_keys")
        return groups is not None and self.listing.name in re.findall(r"\w+", groups.text)

    @cached_property
    def run_ends(self) -> dict[Member, Item]:
        """For each member, the last of the items of its version that directly follow it."""
        by_item, ends = {member.item: member for member in self.members}, {}
        for _, items in groupby(self.listing.items, lambda i: i in by_item and by_item[i].version):
            run = list(items)
            ends.update({by_item[item]: run[-1] for item in run if item in by_item})
        return ends

    @cached_property
    def samples(self) -> list[Member]:
        """One member for each version."""
        return list({member.version: member for member in self.members}.values())

    def has(self, version: str) -> bool:
        return any(versions.compare(each, version) == 0 for each in self.versions)

    def can_edit(self, member: Member) -> bool:
        """Whether it can be copied or taken out as it stands.

        Of an `if`, only an `elif` can. A line that opens a block cannot, nor tox's `311-315`.
        """
        if self.listing.layout is Layout.STATEMENTS:
            below = _NEXT_INDENT.match(self.document.text, member.item.end)
            if below and len(below[1]) > len(self.document.before(member.item.start)):
                return False
        if _REST_OF_RANGE.match(self.document.text, member.key.end):
            return False
        return self.listing.editable or self.text(member).startswith("elif ")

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
    found: dict[Span, tuple[Listing, Item]] = {}
    for listing in listings_at(document, mention.start):
        if item := item_at(listing, mention.start):
            dash = _DASH.match(text, item.start)
            written = dash.end() if dash else item.start, item.end - (text[item.end - 1] == ",")
            if written not in found or listing.layout is not Layout.STATEMENTS:
                found[written] = listing, item
    for listing, item in found.values():
        if mention.start < item.header_end:
            header = shape(text[item.start : item.header_end])
            yield listing, item, header.removeprefix("}").removeprefix("else").removeprefix("el")
        elif listing.layout is Layout.VALUES:
            yield listing, item, shape(_DASH_AND_ANCHOR.sub("", text[item.start : mention.start]))
        elif listing.layout is Layout.ROWS and not _is_test(document, mention):
            word = document.word_at(mention.start)[0]
            yield listing, item, f"{mention.name} {shape(text[word : mention.start])}"
        elif listing.layout is Layout.STATEMENTS:
            yield listing, item, shape(text[item.start : item.end]).replace("0", "")


def _is_test(document: Document, mention: Mention) -> bool:
    binding = document.binding_at(mention.start)
    return binding is not None and binding.use is not Use.VALUE


def lockstep(
    toolkit: Toolkit, family: Family, member: Member, known: Iterable[Mention]
) -> Iterator[Mention]:
    """A member's other numbers that repeat its version, as the same places do in another member.

    `TAG: "11.6"` names no toolkit, but it is CUDA's if the row for 11.5 has `TAG: "11.5"`.
    """
    document, starts = family.document, {mention.start for mention in known}
    rivals = [each for each in family.samples if versions.compare(each.version, member.version)]
    if not rivals or "." not in member.version:
        return

    def repeats(each: Member) -> dict[tuple[str, str], Site]:
        forms = {notation.write(toolkit, form, each.version): form for form in _FORMS}
        found = (
            site for site in sites(document, each.item.start, each.item.end) if site.text in forms
        )
        return {
            (shape(document.before(site.start)).lstrip("-#"), forms[site.text]): site
            for site in found
        }

    others = {key for rival in (rivals[0], rivals[-1]) for key in repeats(rival)}
    for (lead, form), site in repeats(member).items():
        is_new = site.start not in starts and not document.in_comment(site.start)
        if (lead, form) in others and is_new:
            version = member.version if "{patch}" in form else versions.series(member.version)
            place = document.path, document.line_of(site.start), site.start, site.end
            evidence = "it repeats the version in each row"
            yield Mention(*place, toolkit.name, version, form=form, found_by=evidence)
