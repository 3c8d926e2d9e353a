"""Digests and checksums: what they vouch for changes together with them, or not at all."""

import re
from functools import lru_cache

from upgrader.catalog.queries import Query, Source
from upgrader.mentions.flow import REFERENCE, variable_of
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.variables import plain_name
from upgrader.plan.also import is_swapped
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.names.images import image_around
from upgrader.plan.verdicts.pins import ALSO_ANSWER
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Span
from upgrader.syntax.text import from_user

_HEX = re.compile(
    r"(?<![0-9a-z@])(?:[0-9a-f]{128}|[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?![0-9a-z])"
)
_CHECKSUM_WORD = re.compile(r"sha\d|md5|checksum|hash|sum\b")
_DOWNLOAD = re.compile(r"://|\.(tar|tgz|txz|zip|run|exe|deb|whl)\b")
_REDIST = re.compile(r"(\w+)-(?:linux|windows)-\w+-(\d+\.\d+\.\d+)[\w.]*-archive\.(?:tar\.xz|zip)")
_NAMES_A_RELEASE = ("download", "installer", "archive", "package version")
_NEARBY_LINES = 6


def decide_checksums(draft: Draft, upgrade: Upgrade) -> None:
    for mention in draft.changes(upgrade.toolkit):
        if draft.changed(mention) and mention.role in (Role.PIN, Role.MEMBER, Role.BUILD):
            document = draft.document(mention)
            if "@sha256:" in document.lowered:
                _decide_digests(draft, document, mention)
            if draft.changed(mention) and (vouched := _checksum_for(draft, document, mention)):
                _decide_checksum(draft, document, mention, *vouched)


def _places_of(document: Document, mention: Mention) -> list[int]:
    """Where a mention stands, and where its variable is used."""
    name = plain_name(mention.name)
    uses = REFERENCE.finditer(document.text) if name else ()
    return [mention.start, *(use.start() for use in uses if variable_of(use) == name)]


def _is_answered(draft: Draft, document: Document, span: Span) -> bool:
    text = document.text[slice(*span)]
    given = any(text in from_user(swap.new) for swap in draft.rule.also)
    return given or is_swapped(draft, document.path, *span)


def _decide_digests(draft: Draft, document: Document, mention: Mention) -> None:
    for offset in _places_of(document, mention):
        image = image_around(document, offset)
        if image is None or image.digest is None or _is_answered(draft, document, image.digest):
            continue
        tag = draft.text_after(document, *image.tag)
        query = Query(Source.IMAGE, image.repository, tag)
        answer = None if "$" in tag else draft.catalog.live(query, needed=True)
        if answer and answer["digest"]:
            place = draft.place(document, *image.digest, mention.toolkit)
            edit = Edit(document.path, *image.digest, answer["digest"].removeprefix("sha256:"))
            draft.change(place, "the digest of the new tag", edit)
        else:
            question = "The digest decides which image is pulled. What is that of the new tag?"
            draft.ask(mention, "digest", question, f"Plan again with a network. Or: {ALSO_ANSWER}")


def _checksum_for(draft: Draft, document: Document, mention: Mention) -> tuple[Span, Span] | None:
    """A checksum of the download that the mention is part of, and the block that holds both."""
    checksums = _checksums(document)
    names = draft.toolkit(mention.toolkit).names
    for offset in _places_of(document, mention) if checksums else ():
        lines = (document.line_at(at) for at in (mention.start, offset))
        is_download = any(map(_DOWNLOAD.search, lines))
        start, end = _block(document, offset)
        for span in (span for span in checksums if start <= span[0] < end):
            line = document.line_text(document.line_of(span[0])).lower()
            if is_download or (mention.name and any(name in line for name in names)):
                return span, (start, end)
    return None


@lru_cache(maxsize=1)
def _checksums(document: Document) -> list[Span]:
    text = document.lowered
    return [
        found.span()
        for found in (_HEX.finditer(text) if _CHECKSUM_WORD.search(text) else ())
        if _CHECKSUM_WORD.search(text, max(0, found.start() - 80), found.end() + 80)
        and not text.endswith("@sha256:", 0, found.start())
        and not document.in_comment(found.start())
    ]


def _block(document: Document, offset: int) -> Span:
    """The lines around a place, up to blank lines, within its scope."""
    first = last = document.line_of(offset)
    final = document.line_of(len(document.text))
    reach = range(first - _NEARBY_LINES, first + _NEARBY_LINES)
    while first > 1 and first in reach and document.line_text(first - 1).strip():
        first -= 1
    while last < final and last in reach and document.line_text(last + 1).strip():
        last += 1
    start, end = document.line_span(first)[0], document.line_span(last)[1]
    scopes = document.scopes_at(offset) if document.kind is not Kind.LINES else []
    return (max(start, scopes[0].start), min(end, scopes[0].end)) if scopes else (start, end)


def _decide_checksum(
    draft: Draft, document: Document, mention: Mention, checksum: Span, block: Span
) -> None:
    if _is_answered(draft, document, checksum):
        return
    archive = _REDIST.search(draft.text_after(document, *block))
    if archive and archive[1] == "cudnn" and checksum[1] - checksum[0] == 64:
        answer = draft.catalog.live(Query(Source.REDIST, "cudnn", archive[2]), needed=True)
        if answer and (known := answer["files"].get(archive[0])):
            place = draft.place(document, *checksum, mention.toolkit)
            edit = Edit(document.path, *checksum, known)
            draft.change(place, "the checksum in NVIDIA's manifest", edit)
            return
    line = document.line_of(checksum[0])
    question = f"What is the new download's checksum? The old one is on line {line}."
    together = [m for name in draft.upgrades for m in draft.finder.within(name, document, *block)]
    # The variable that names the release, and the folder that the download unpacks to.
    for archive_version in [m for m in [mention, *together] if m.kind in _NAMES_A_RELEASE]:
        others = draft.finder.in_file(archive_version.toolkit, mention.path)
        together += [other for other in others if other.version == archive_version.version]
    for each in filter(draft.changed, [mention, *together]):
        draft.ask(each, "checksum", question, ALSO_ANSWER)
