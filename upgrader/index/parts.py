"""A version that is split between variables, or between a variable and the text after it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader.index.model import Mention
from upgrader.index.variables import Piece, Reference, Variables
from upgrader.index.words import plain_name
from upgrader.syntax.document import Document
from upgrader.syntax.lines import REFERENCE

_FIELDS = ("{major}", "{minor}", "{patch}")
_NEXT_PART = re.compile(rf"\.(?P<part>\d+|{REFERENCE.pattern})")


def with_other_parts(
    variables: Variables, document: Document, head: Mention, uses: list[Reference]
) -> list[Mention]:
    """A mention for each part, all with the whole version; none if it is not split."""
    shown = head.version.count(".") + 1
    if head.form not in ("{major}", "{version}", "{major}.{minor}") or shown > 2:
        return []
    tails = [
        list(_by_name(variables, document, head)),
        *(list(_by_use(variables, use)) for use in uses),
    ]
    tails = [
        tail[: 3 - shown] for tail in tails if tail and all(p.document is document for p in tail)
    ]
    if not tails:
        return []
    longest = max(tails, key=len)
    version = ".".join([head.version, *(piece.text for piece in longest)])
    parts = [replace(head, version=version, form=".".join(_FIELDS[:shown]))]
    for tail in (t for t in tails if [p.text for p in t] == [p.text for p in longest[: len(t)]]):
        parts += [
            replace(parts[0], line=document.line_of(start), start=start, end=end, form=field)
            for (_, start, end), field in zip(tail, _FIELDS[shown:], strict=False)
        ]
    return parts


def _by_name(variables: Variables, document: Document, head: Mention) -> Iterator[Piece]:
    """`CUDA_MAJOR=11` beside `CUDA_MINOR=8`, and perhaps `CUDA_PATCH=0`."""
    name, scopes = plain_name(head.name), tuple(document.scopes_at(head.start))
    for part in ("minor", "patch") if "major" in name and "." not in head.version else ():
        definitions = variables.definitions(document, name.replace("major", part))
        values = [value for each in definitions if each.scopes == scopes for value in each.values]
        numbers = [value for value in values if value.text.isdigit()]
        if not numbers:
            return
        yield min(
            numbers, key=lambda value: (value.start < head.start, abs(value.start - head.start))
        )


def _by_use(variables: Variables, use: Reference) -> Iterator[Piece]:
    """`${MAJOR}.0.1`, or `${MAJOR}.${MINOR}`."""
    document, at = use.document, use.end
    if document.text.endswith(("}.", ")."), 0, use.start):
        return  # it is itself a later part
    while use.is_unchanged and (found := _NEXT_PART.match(document.text, at)):
        expansions = variables.expansions(Piece(document, *found.span("part")))
        pieces = [piece for each in expansions for piece in each if piece.text]
        if len(pieces) != 1 or not pieces[0].text.isdigit():
            return
        yield pieces[0]
        at = found.end()
