"""Digests, checksums and commits: what they vouch for changes with them, or not at all."""

import re
from collections.abc import Iterator
from itertools import islice

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import Artifact, artifacts_of, image_of
from upgrader.index.claims import Basis, Claim, claims_on
from upgrader.index.commits import COMMIT_DIGITS
from upgrader.index.flows import surroundings
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.owners import fit
from upgrader.index.variables import Piece
from upgrader.index.words import is_generic
from upgrader.plan.also import is_swapped
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Group, Outcome, Proposal, ask, place
from upgrader.syntax.document import Document
from upgrader.syntax.holders import holders
from upgrader.syntax.model import Span
from upgrader.syntax.text import from_user

_HASH_WORD = re.compile(
    r"(?i)sha-?\d*(?:sum)?|md5(?:sum)?|checksum|hash|sum\b|digest|integrity|commit"
)
_DOWNLOAD = re.compile(r"://|\.(?:tar|tgz|txz|zip|run|exe|deb|rpm|whl)\b")
_DIGEST = re.compile(r"@sha256:([0-9a-f]{64})")


def check_digests(proposal: Proposal) -> Iterator[Outcome]:
    """The digest decides which image is pulled, so a new tag alone would change nothing."""
    request = proposal.request
    for mention in (m for m in proposal.moving() if m.version and m.role is Role.PIN):
        for artifact in artifacts_of(request.index, mention):
            image = image_of(artifact, proposal.artifact_after(artifact))
            found = _DIGEST.search(artifact.text) if image and image.digest else None
            digest = artifact.locate(*found.span(1)) if found else None
            if image is None or digest is None or is_answered(proposal, digest):
                continue
            query = Query(Source.IMAGE, image.repository, image.tag)
            answer = None if "$" in image.tag else request.catalog.live(query, needed=True)
            if answer and answer["digest"] and _serves_one(proposal, artifact, digest):
                edit = Edit(digest.document.path, digest.start, digest.end, answer["digest"][7:])
                new = place(*digest, mention.toolkit)
                yield Change(new, (edit,), "the digest of the new tag", follows=(mention,))
                yield Group((mention, new))
            else:
                question = "The digest decides which image is pulled. What is that of the new tag?"
                yield ask(
                    mention, "digest", question, f"Plan again with a network. Or: {ALSO_ANSWER}"
                )


def check_checksums(proposal: Proposal) -> Iterator[Outcome]:
    for checksum, mentions in vouched_downloads(proposal):
        line = checksum.document.line_of(checksum.start)
        question = f"What is the new checksum or commit? The old one is on line {line}."
        yield from (ask(mention, "checksum", question, ALSO_ANSWER) for mention in mentions)


def vouched_downloads(proposal: Proposal) -> Iterator[tuple[Piece, list[Mention]]]:
    """Each checksum that nothing replaces, with the moving versions of what it vouches for."""
    request = proposal.request
    by_path: dict[str, list[Mention]] = {}
    for mention in proposal.moving():
        if mention.version and mention.role in (Role.PIN, Role.BUILD, Role.IDENTIFIER):
            for path in {
                mention.path,
                *(f.reference.document.path for f in request.index.flows(mention)),
            }:
                by_path.setdefault(path, []).append(mention)
    for path, moving in by_path.items():
        document = request.project.document(path)
        for checksum in _checksums(document):
            if not is_answered(proposal, checksum) and (
                found := _vouched(proposal, checksum, moving)
            ):
                yield checksum, found


def _checksums(document: Document) -> Iterator[Piece]:
    text = document.lowered
    for start, end in (found.span() for found in document.hashes):
        is_in_name = text.endswith(("@sha256:", "@", "/"), 0, start) or text.startswith("/", end)
        if not (is_in_name or document.in_comment(start)):
            binding = document.binding_at(start)
            names = [each.name for each in islice(holders(document, binding), 3)] if binding else []
            said = " ".join([text[slice(*document.statement_at(start))], *names])
            yield from [Piece(document, start, end)] if _HASH_WORD.search(said) else ()


def _vouched(proposal: Proposal, checksum: Piece, moving: list[Mention]) -> list[Mention]:
    """A checksum belongs to the toolkit that it is named for, or else to the nearest download."""
    request, (document, start, end) = proposal.request, checksum
    claims = claims_on(document, start, *surroundings(None, document, start, end))
    names = [
        Claim(Basis.FILE, _HASH_WORD.sub("", c.name))
        for c in claims
        if c.basis in (Basis.KEY, Basis.SUBJECT, Basis.REPOSITORY)
    ]
    name = next((claim for claim in names if not is_generic(claim.name)), None)

    def places(mention: Mention) -> list[int]:
        uses = (flow.reference for flow in request.index.flows(mention))
        own = [mention.start] * (mention.path == document.path)
        return own + [use.start for use in uses if use.document is document]

    for span in outward(proposal, checksum):
        inside = [m for m in moving if any(span[0] <= at < span[1] for at in places(m))]
        named = [m for m in inside if name and fit(request.toolkit(m.toolkit), name) is Grade.SURE]
        loaded = [
            m
            for m in inside
            if any(
                span[0] <= at < span[1] and _DOWNLOAD.search(document.line_at(at))
                for at in places(m)
            )
        ]
        is_whole_file = span == (0, len(document.text))
        if chosen := named or (
            [] if is_whole_file and (name or end - start == COMMIT_DIGITS) else loaded
        ):
            if all(mention.role is Role.BUILD for mention in chosen):
                return chosen
            # The folder that the download unpacks to, and the like, wait with it.
            branch = next(
                (
                    s
                    for s in document.scopes_at(start)
                    if s.kind != "block" and s.holds(places(chosen[0])[0])
                ),
                None,
            )
            alike = (
                m
                for m in moving
                if m.toolkit == chosen[0].toolkit
                and not versions.compare(m.version, chosen[0].version)
            )
            return [m for m in alike if m in inside or not branch or branch.holds(m.start)]
        sources = request.index.variables.sources(Piece(document, *span))
        if any("://" in piece.text for piece in sources) and not (
            name and any(fit(request.toolkit(m.toolkit), name) for m in moving)
        ):
            break  # it is that download's
    return []


def outward(proposal: Proposal, checksum: Piece) -> Iterator[Span]:
    """Its command and those that use its variable, then each record or scope around it."""
    document, variables = checksum.document, proposal.request.index.variables
    yield document.statement_at(checksum.start)
    binding = document.binding_at(checksum.start)
    for _, use in variables.uses(document, checksum.start, (binding.name,)) if binding else ():
        yield from [document.statement_at(use.start)] if use.document is document else ()
    yield from ((each.start, each.end) for each in document.brackets_at(checksum.start))
    if node := document.yaml.at(checksum.start):
        yield from ((each.start, each.end) for each in node.ancestors() if each.parent)
    yield from ((scope.start, scope.end) for scope in document.scopes_at(checksum.start))
    yield 0, len(document.text)


def is_answered(proposal: Proposal, checksum: Piece) -> bool:
    given = any(checksum.text in from_user(swap.new) for swap in proposal.request.rule.also)
    return given or is_swapped(proposal, *checksum) or bool(proposal.moving_within(*checksum))


def _serves_one(proposal: Proposal, artifact: Artifact, digest: Piece) -> bool:
    """One digest cannot stand for several tags, as it would beside a matrix."""
    expansions = proposal.request.index.variables.expansions(artifact.word)
    return (
        sum(any(p.holds(digest.document.path, digest.start) for p in each) for each in expansions)
        <= 1
    )
