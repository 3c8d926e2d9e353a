"""The edits that put a member into a family or take one out, laid out like the others."""

import re
from collections.abc import Collection

from upgrader import versions
from upgrader.index.families import Family, Member
from upgrader.plan.model import Edit
from upgrader.syntax.document import Document
from upgrader.syntax.lines import comment_start
from upgrader.syntax.model import Item, Listing

ANCHOR = re.compile(r"&([\w-]+) +")


def insertion(family: Family, member: Member, text: str, version: str) -> Edit:
    """Beside `member`, on the side that keeps the family's order."""
    document, item = family.document, member.item
    first, last = family.members[0].version, family.members[-1].version
    goes_before = (versions.compare(first, last) > 0) == (
        versions.compare(version, member.version) > 0
    )
    gap = _gap(document, family.listing, item)
    if goes_before:
        return Edit(document.path, item.start, item.start, text + gap)
    # Rows of one version stay together, and their copies follow them.
    run = family.members[family.members.index(member) :]
    items = family.listing.items
    for following in run[1:]:
        if (
            following.version != member.version
            or items.index(following.item) != items.index(item) + 1
        ):
            break
        item = following.item
    if _has_own_lines(document, item) and (
        "," not in gap or _trailing(document, item).startswith(",")
    ):
        end = document.line_span(document.line_of(item.end - 1))[1]
        rest = _trailing(document, item)
        if "\\" not in gap or "\\" in rest:
            opening = gap.lstrip(", \t\\")
            return Edit(document.path, end, end, opening + text + rest)
    return Edit(document.path, item.end, item.end, gap + text)


def removal(document: Document, listing: Listing, item: Item, leaving: Collection[Item]) -> Edit:
    """An item goes with its lines, or with one separator."""
    items = listing.items
    at = items.index(item)
    is_last = all(each in leaving for each in items[at:])
    ends_list = (
        is_last and at and _trailing(document, items[at - 1]) != _trailing(document, items[-1])
    )
    if _has_own_lines(document, item) and not ends_list:
        first, last = document.line_of(item.start), document.line_of(item.end - 1)
        while first > 1 and _is_own_comment(document, first - 1, item):
            first -= 1
        end = min(
            document.text.find("\n", item.end - 1) + 1 or len(document.text), len(document.text)
        )
        if last > first and not document.line_text(first - 1 or 1).strip():
            first -= 1  # blocks that blank lines part leave one of them behind
        return Edit(document.path, document.line_span(first)[0], end, "")
    if is_last:
        return Edit(document.path, items[at - 1].end, item.end, "")
    return Edit(document.path, item.start, items[at + 1].start, "")


def _is_own_comment(document: Document, line: int, item: Item) -> bool:
    """A comment directly above a row of several lines is about that row."""
    is_block = "\n" in document.text[item.start : item.end]
    return (
        is_block
        and document.line_text(line).lstrip().startswith("#")
        and "upgrader" not in document.line_text(line)
    )


def _has_own_lines(document: Document, item: Item) -> bool:
    return not document.before(item.start).strip() and not _trailing(document, item).strip(", \t\\")


def _trailing(document: Document, item: Item) -> str:
    """What follows an item on its line, without a comment."""
    start, end = document.line_span(document.line_of(item.end - 1))
    return document.text[item.end : start + comment_start(document.text[start:end])].rstrip()


def _gap(document: Document, listing: Listing, item: Item) -> str:
    """What parts this item from a neighbour, without any comment."""
    items, text = listing.items, document.text
    at = items.index(item)
    left = items[at - 1] if at else item
    right = item if at else items[1] if len(items) > 1 else None
    between = text[left.end : right.start] if right else ""
    if not document.before(item.start).strip():
        newline = document.newline_at(item.start)
        is_spaced = re.search(r"\n[ \t\r]*\n", between) and "\n" in text[item.start : item.end]
        mark = (
            _trailing(document, left) if right else "," * text[: item.start].rstrip().endswith("[")
        )
        indent = text[document.line_span(document.line_of(item.start))[0] : item.start]
        return (
            (mark if not mark.strip(", \t\\") else ",") + newline * (2 if is_spaced else 1) + indent
        )
    if between and "\n" not in between:
        return between
    return " " if text[: items[0].start].rstrip().endswith("=(") else ", "
