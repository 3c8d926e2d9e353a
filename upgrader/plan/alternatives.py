"""What the members of a family are to each other: alternatives, or jobs of their own."""

from upgrader import versions
from upgrader.index.families import Family, Member
from upgrader.index.sites import sites
from upgrader.plan import members
from upgrader.plan.proposal import (
    Target,
)
from upgrader.plan.select import Selection
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Layout
from upgrader.syntax.text import HASH


def has_several(family: Family) -> bool:
    return any(versions.compare(version, family.versions[-1]) for version in family.versions)


def is_oldest_tested(family: Family, successor: Target) -> bool:
    """`[3.9, 3.13]` tests the two ends of a range. Without 3.9 that range begins at 3.10."""
    is_sample = family.listing.layout is Layout.VALUES and family.is_list
    return (
        is_sample
        and not (family.is_exceptions or family.has(successor.to))
        and versions.compare(family.versions[-1], successor.to) > 0
    )


def is_matrix(family: Family) -> bool:
    node = family.document.yaml.at(family.members[0].key.start)
    return not {"include", "matrix"}.isdisjoint((family.listing.name, *(node.path if node else ())))


def holds_other_versions(family: Family, row: Member, selection: Selection) -> bool:
    """What a row gives its own version may not suit another, so a copy would be a guess."""

    ours = selection.within(family.document, row.item.start, row.item.end)
    starts = {m.start for m in ours if not versions.compare(m.version, row.version)}
    found = sites(family.document, row.item.start, row.item.end)
    return bool(HASH.search(family.text(row))) or any(
        site.is_dotted and site.start not in starts and not family.document.in_comment(site.start)
        for site in found
    )


def likeness(selection: Selection, family: Family, member: Member) -> str:
    """A member's text without this toolkit's versions."""
    start, _, end = member.item
    text = family.document.text
    for mention in reversed(selection.within(family.document, start, end)):
        end_text = mention.version.partition("-")[2] + text[mention.end : end]
        text, end = text[: mention.start] + end_text, mention.start + len(end_text)
    return "".join(
        members.ANCHOR.sub("", text[start:end]).replace('"', "").replace("'", "").split()
    )


def may_go(family: Family, member: Member, leaving: list[Member]) -> bool:
    """A row that no other version has is a job of its own: it moves, and does not go."""
    if family.listing.layout is not Layout.ROWS or family.is_exceptions or family.is_table:
        return family.listing.editable
    if shape(family.text(member)) in (
        shape(family.text(m)) for m in family.members if m not in leaving
    ):
        return True
    node = family.document.yaml.at(member.key.start)
    if node is None or node.parent is None:
        return False
    matrices = [each for each in node.ancestors() if each.name == "matrix"][:1]
    axes = {child.name for matrix in matrices for child in matrix.children if child.is_list}
    # A row whose only axis is the version adds settings to that version's jobs.
    return axes & {child.name for child in node.parent.children} == {node.name}
