"""Pins by commit whose version is in a comment: `rev: SHA  # frozen: v1.2`.

The number in the comment is the mention, and its owner is that of the commit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader.caching import cached_on_first_argument
from upgrader.index.actions import VersionComment, version_comment
from upgrader.index.claims import Basis, Claim
from upgrader.index.flows import surroundings
from upgrader.index.model import Mention
from upgrader.index.neighbours import claims_on, repository_of_command
from upgrader.index.owners import Finding, weigh
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

COMMIT = "commit"  # the `kind` of such a mention
COMMIT_DIGITS = 40

_ON_GITHUB = re.compile(r"\bgithub\.com[/:]([\w-]+/[\w.-]+?)(?:\.git)?(?![\w.-])")
_COMMIT_WORD = re.compile(r"(?i)(?<![a-z])(?:git_)?(?:commit|sha|hash|rev|ref)(?![a-z\d])")


@dataclass(frozen=True)
class CommitPin:
    sha: Span
    comment: VersionComment
    claims: tuple[Claim, ...]
    repository: str  # `owner/name` if it is on github.com, else empty


def commit_mentions(toolkit: Toolkit, document: Document) -> Iterator[Mention]:
    for pin in commit_pins(document):
        if isinstance(found := weigh(toolkit, pin.claims), Finding) and found.claim:
            start, end = pin.comment.span
            yield Mention(
                *(document.path, document.line_of(start), start, end),
                *(toolkit.name, pin.comment.version),
                kind=COMMIT,
                found_by=f"the comment on a commit of {found.claim.name.strip()[:60]}",
                grade=found.grade,
            )


@cached_on_first_argument
def commit_pins(document: Document) -> list[CommitPin]:
    """Those of `uses:` are left to `actions.py`."""
    pins = []
    for sha in document.hashes:
        if len(sha[0]) != COMMIT_DIGITS:
            continue
        line = document.line_of(sha.start())
        before, after = surroundings(None, document, *sha.span())
        if re.search(r"\buses\W", before) or document.in_comment(sha.start()):
            continue
        if comment := version_comment(document, Mention(document.path, line, *sha.span(), "", "")):
            claims = tuple(_claims(document, sha.start(), before, after))
            paths = [claim.path.lower() for claim in claims if claim.basis is Basis.REPOSITORY]
            is_on_github = paths and paths[0] in _ON_GITHUB.findall(document.lowered)
            pins.append(CommitPin(sha.span(), comment, claims, paths[0] if is_on_github else ""))
    return pins


def _claims(document: Document, start: int, before: str, after: str) -> Iterator[Claim]:
    yield from repository_of_command(document, start)
    for claim in claims_on(document, start, before, after):
        is_key = claim.basis is Basis.KEY
        yield claim._replace(name=_COMMIT_WORD.sub("version", claim.name)) if is_key else claim
