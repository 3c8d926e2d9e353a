"""Pins by commit whose version is in a comment: `rev: SHA  # frozen: v1.2`.

The number in the comment is the mention, and its owner is that of the commit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader.index.actions import VersionComment, version_comment
from upgrader.index.claims import Basis, Claim, claims_on
from upgrader.index.flows import surroundings
from upgrader.index.model import Mention
from upgrader.index.owners import Finding, weigh
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

COMMIT = "commit"  # the `kind` of such a mention

_SHA = re.compile(r"(?<![0-9a-z])[0-9a-f]{40}(?![0-9a-z])")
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


def commit_pins(document: Document) -> Iterator[CommitPin]:
    """Those of `uses:` are left to `actions.py`."""
    for sha in _SHA.finditer(document.lowered) if "#" in document.text else ():
        line = document.line_of(sha.start())
        before, after = surroundings(None, document, *sha.span())
        if re.search(r"\buses\W", before) or document.in_comment(sha.start()):
            continue
        if comment := version_comment(document, Mention(document.path, line, *sha.span(), "", "")):
            claims = tuple(_claims(document, sha.start(), before, after))
            paths = [claim.path.lower() for claim in claims if claim.basis is Basis.REPOSITORY]
            is_on_github = paths and paths[0] in _ON_GITHUB.findall(document.lowered)
            yield CommitPin(sha.span(), comment, claims, paths[0] if is_on_github else "")


def _claims(document: Document, start: int, before: str, after: str) -> Iterator[Claim]:
    """In `git clone URL && git checkout SHA`, the command's only repository is the owner."""
    named = set(_ON_GITHUB.findall(document.lowered, *document.statement_at(start)))
    if len(named) == 1:
        yield Claim(Basis.REPOSITORY, (path := named.pop()).partition("/")[2], path)
    for claim in claims_on(document, start, before, after):
        is_key = claim.basis is Basis.KEY
        yield claim._replace(name=_COMMIT_WORD.sub("version", claim.name)) if is_key else claim
