"""The new checksum of a download, where no vendor publishes it. See docs/lookups.md."""

import re
from collections.abc import Iterator

from upgrader.catalog.checksums import DIGEST_BYTES, new_checksum
from upgrader.index.artifacts import artifacts_of
from upgrader.index.model import Mention
from upgrader.index.variables import Piece
from upgrader.plan.checksums import outward, vouched_downloads
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Group, Outcome, Proposal, doubt, place
from upgrader.rulebook.rule import Mode

# Each address that a checksum may belong to costs a download of the old file.
MOST_ADDRESSES = 4

_ADDRESS = re.compile(r"https://[\w.:-]+/[\w./+~%@-]+", re.ASCII)
_INTEGRITY = re.compile(r"(sha\d{3})-", re.IGNORECASE)


def compute_checksums(proposal: Proposal) -> Iterator[Outcome]:
    """Not where a member is copied, since the old version may need the same checksum still."""
    if proposal.request.rule.mode in (Mode.ADD, Mode.ROTATE):
        return
    for vouching, mentions in list(vouched_downloads(proposal)):
        checksum, algorithm = _digest_in(vouching)
        addresses = _addresses(proposal, vouching, mentions) if algorithm else []
        answers = [
            (new, new_checksum(proposal.request.catalog, old, checksum.text, algorithm, new))
            for old, new in addresses
        ]
        computed = {answer.checksum: new for new, answer in answers if answer and answer.confirmed}
        if len(computed) == 1:
            ((text, address),) = computed.items()
            at = place(*checksum, mentions[0].toolkit)
            edit = Edit(at.path, at.start, at.end, text)
            yield Change(at, (edit,), "the checksum of the new download", follows=tuple(mentions))
            yield doubt(at, f"upgrader computed this checksum itself, from {address}")
            yield Group((at, *mentions))


def _digest_in(checksum: Piece) -> tuple[Piece, str]:
    """The digits and their algorithm, which is empty for what may be a commit."""
    document, start, end = checksum
    if named := _INTEGRITY.match(checksum.text):
        end += len(document.text[end : end + 2]) - len(document.text[end : end + 2].lstrip("="))
        return Piece(document, start + named.end(), end), named[1].lower()
    algorithm = next((name for name, size in DIGEST_BYTES.items() if 2 * size == end - start), "")
    said = document.lowered[slice(*document.statement_at(start))].replace("-", "")
    return checksum, algorithm if algorithm != "sha1" or "sha1" in said else ""


def _addresses(
    proposal: Proposal, checksum: Piece, mentions: list[Mention]
) -> list[tuple[str, str]]:
    """The old and new address of each download that is nearest to the checksum."""
    artifacts = (a for mention in mentions for a in artifacts_of(proposal.request.index, mention))
    moves = {
        (artifact.word, old[0], new[0])
        for artifact in artifacts
        if (old := _ADDRESS.fullmatch(artifact.text))
        and (new := _ADDRESS.fullmatch(proposal.artifact_after(artifact)))
        and old[0] != new[0]
    }
    for start, end in outward(proposal, checksum):
        own = (move for move in moves if move[0].document is checksum.document)
        if near := sorted({(old, new) for word, old, new in own if start <= word.start < end}):
            return near if len(near) <= MOST_ADDRESSES else []
    return []
