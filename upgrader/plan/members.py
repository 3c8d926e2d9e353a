"""Copy a member of a family or take one out, laid out like the others."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.index.families import Family, Member, lockstep
from upgrader.index.model import Mention
from upgrader.index.sites import sites
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Copy, Outcome, Request, ask
from upgrader.plan.select import Selection
from upgrader.plan.write import move
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document
from upgrader.syntax.lines import comment_start
from upgrader.syntax.model import Item, Layout, Listing
from upgrader.syntax.text import HASH

ANCHOR = re.compile(r"&([\w-]+) +")
ROW_NAME = re.compile(r"(?<![\w-])(?:name|id): +[^\s,}$][^\n,}]*")
_COMMENT = re.compile(r"\s*#(?!.*upgrader)")
_COMMENT_LINE = re.compile(r"\r?\n[ \t]*#[^\r\n]*")


def copy(
    request: Request,
    selection: Selection,
    family: Family,
    model: Member,
    inside: list[Mention],
    reason: str,
) -> Iterator[Outcome]:
    """`inside` are the model's mentions that nothing has settled yet."""
    target = selection.target
    own = [m for m in inside if not (m.operator or versions.compare(m.version, model.version))]
    if not own:
        return
    # What an `if` does for the version that is replaced need not suit the new one.
    is_whole = family.listing.editable or request.rule.mode is not Mode.REPLACE
    can_copy = is_whole and family.can_edit(model)
    if family.is_table and (not can_copy or _is_for_one_version(family, model, own)):
        question = f"This table has no row for {target.toolkit.title} {target.to}."
        question += f" Should it get what {model.version} gets?"
        answer = f"Add {target.to} by hand, or put '# upgrader: keep' on the line above."
        yield ask(model.key, "missing-row", question, answer)
    elif can_copy:
        known = selection.within(family.document, model.item.start, model.item.end)
        own += list(lockstep(target.toolkit, family, model, [*inside, *known]))
        if _names_first_releases(selection, family.document.path):
            target = replace(target, release=versions.cut(f"{target.to}.0", 3))
        yield from (move(request, target, mention, reason) for mention in own)
        yield Copy(family, model, tuple(own), target.to, reason)


def remove(
    selection: Selection, family: Family, leaving: Sequence[Member], reason: str
) -> Iterator[Change]:
    document, listing = family.document, family.listing
    items = {member.item for member in leaving}
    heirs = (member for member in family.members if member.item not in items)
    heir = min(heirs, key=lambda member: versions.numbers(member.version), default=None)
    last_staying = next((item for item in reversed(listing.items) if item not in items), None)
    for member in leaving:
        start, _, end = member.item
        if last_staying:
            edits = [_removal(document, listing, member.item, start > last_staying.start)]
        elif not (edits := _removal_of_key(family)):
            return
        if last_staying and len(listing.items) - len(items) == 1 and _is_tuple(document, listing):
            edits.append(Edit(document.path, last_staying.end, last_staying.end, ","))
        anchor = ANCHOR.search(document.text, start, member.key.start)
        if anchor and heir and listing.layout is Layout.VALUES:
            # `&oldest` goes on meaning the oldest.
            at = heir.item.end - len(family.text(heir).lstrip("- "))
            edits.append(Edit(document.path, at, at, anchor[0]))
        for mention in dict.fromkeys([member.key, *selection.within(document, start, end)]):
            yield Change(mention, tuple(edits), reason)


def insertion(family: Family, member: Member, text: str, version: str) -> Edit:
    """Beside `member`, on the side that keeps the family's order."""
    document, item = family.document, member.item
    is_descending = versions.compare(family.members[0].version, family.members[-1].version) > 0
    gap = _gap(document, family.listing, item)
    if is_descending == (versions.compare(version, member.version) > 0):
        return Edit(document.path, item.start, item.start, text + gap)
    item = family.run_ends[member]  # rows of one version stay together, and so do their copies
    rest = _trailing(document, item)
    if _has_own_lines(document, item) and all(mark in rest for mark in ",\\" if mark in gap):
        end = document.line_span(document.line_of(item.end - 1))[1]
        return Edit(document.path, end, end, gap.lstrip(", \t\\") + text + rest)
    return Edit(document.path, item.end, item.end, gap + text)


def _is_for_one_version(family: Family, row: Member, own: list[Mention]) -> bool:
    """A checksum or another number in a row may not suit the new version."""
    document, starts = family.document, {mention.start for mention in own}
    return bool(HASH.search(family.text(row))) or any(
        site.is_dotted and site.start not in starts and not document.in_comment(site.start)
        for site in sites(document, row.item.start, row.item.end)
    )


@cached_on_first_argument
def _names_first_releases(selection: Selection, path: str) -> bool:
    """A file that has 2.3.0 and 2.4.0, and no later patch of any series, wants 2.5.0."""
    whole = {m.version for m in selection.by_path[path] if m.version.count(".") == 2}
    return len(whole) > 1 and all(version.endswith(".0") for version in whole)


def _is_tuple(document: Document, listing: Listing) -> bool:
    """Without a comma at its end. In Python, `("3.10")` is a string."""
    whole = document.text[max(0, listing.items[0].start - 2) : listing.items[-1].end + 1]
    return document.path.endswith(".py") and re.fullmatch(r"(?s)\W\(.*\)", whole) is not None


def _removal_of_key(family: Family) -> list[Edit]:
    """An `exclude` without rows is an error, so its key goes with the last."""
    node = family.document.yaml.at(family.listing.items[0].start)
    holder = next((each for each in node.ancestors() if each.is_list), None) if node else None
    if not (holder and holder.listing is family.listing and holder.parent and holder.key):
        return []
    listing, at = holder.parent.listing, holder.parent.children.index(holder)
    edit = _removal(family.document, listing, listing.items[at], at == len(listing.items) - 1)
    return [edit] if len(listing.items) > 1 else []


def _removal(document: Document, listing: Listing, item: Item, ends_list: bool) -> Edit:
    """An item goes with its lines, or with one separator. `ends_list`: no later item stays."""
    items, text = listing.items, document.text
    at = bisect_left(items, item)
    # The last item may lack the comma or backslash that the others have.
    is_bare = ends_list and _trailing(document, items[at - 1]) != _trailing(document, items[-1])
    if is_bare or not _has_own_lines(document, item):
        span = (items[at - 1].end, item.end) if ends_list else (item.start, items[at + 1].start)
        return Edit(document.path, *span, "")
    first, last = document.line_of(item.start), document.line_of(item.end - 1)
    end = text.find("\n", item.end - 1) + 1 or len(text)
    # A comment above a row of several lines is that row's, unless it heads the next row too.
    heads_next = not ends_list and not text[end : items[at + 1].start].strip(" \t")
    while last > first > 1 and not heads_next and _COMMENT.match(document.line_text(first - 1)):
        first -= 1
    if last > first > 1 and not document.line_text(first - 1).strip() and not heads_next:
        first -= 1  # blocks that blank lines part leave one of them behind
    return Edit(document.path, document.line_span(first)[0], end, "")


def _has_own_lines(document: Document, item: Item) -> bool:
    return not document.before(item.start).strip() and not _trailing(document, item).strip(", \t\\")


def _trailing(document: Document, item: Item) -> str:
    """What follows an item on its line, without a comment."""
    start, end = document.line_span(document.line_of(item.end - 1))
    return document.text[item.end : start + comment_start(document.text[start:end])].rstrip()


def _gap(document: Document, listing: Listing, item: Item) -> str:
    """What parts this item from a neighbour, without any comment."""
    items, text = listing.items, document.text
    at = bisect_left(items, item)
    left = items[at - 1] if at else item
    right = item if at else items[1] if len(items) > 1 else None
    between = text[left.end : right.start] if right else ""
    bare = _COMMENT_LINE.sub("", between)
    if bare.strip(" \t\r\n\\") in ("&&", ";"):
        return bare
    if not document.before(item.start).strip():
        is_spaced = re.search(r"\n[ \t\r]*\n", between) and "\n" in text[item.start : item.end]
        mark = (
            _trailing(document, left) if right else "," * (text[: item.start].strip()[-1:] == "[")
        )
        indent = text[document.line_span(document.line_of(item.start))[0] : item.start]
        newlines = document.newline_at(item.start) * (2 if is_spaced else 1)
        return ("," if mark.strip(", \t\\") else mark) + newlines + indent
    if between and "\n" not in between:
        return between
    return " " if text[: items[0].start].rstrip().endswith("=(") else ", "
