"""Digests, checksums and commits: what they vouch for changes with them, or not at all."""

import re
from collections.abc import Iterator
from itertools import islice

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import Artifact, artifacts_of, image_of, word_at
from upgrader.index.claims import Basis
from upgrader.index.commits import COMMIT_DIGITS
from upgrader.index.flows import surroundings
from upgrader.index.model import Mention, Role
from upgrader.index.neighbours import claims_on
from upgrader.index.variables import Piece
from upgrader.index.words import find_name, is_generic, product_words, words_of
from upgrader.plan.also import is_swapped
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Group, Outcome, Proposal, ask, place
from upgrader.syntax.document import Document
from upgrader.syntax.holders import holders
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Span
from upgrader.syntax.text import from_user

_HASH_WORD = re.compile(
    r"(?i)sha-?\d*(?:sum)?|md5(?:sum)?|checksum|hash|sum\b|digest|integrity|commit"
)
_DOWNLOAD = re.compile(r"://|\.(?:tar|tgz|txz|zip|run|exe|deb|rpm|whl)\b")
_CHECKED_FILE = re.compile(r" [ *]([\w./-]+)[\"']")  # `echo "HASH  file" | sha256sum -c`
_KEYED_BY_VERSION = re.compile(r"\W*v?(\d+(?:\.\d+)+)[\"'\]]* *[:=)]")
_COMMANDS = re.compile(r"&&|;")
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
            uses = document.lines_holding(f"${names[0].lower()}") if names else []
            first, last = document.statement_at(start)
            # A key's fingerprint may share its statement with a checksum, but not its command.
            own = _COMMANDS.split(text[first:start])[-1] + _COMMANDS.split(text[start:last])[0]
            said = " ".join([own, *(text[a:b] for a, b in uses), *names])
            yield from [Piece(document, start, end)] if _HASH_WORD.search(said) else ()


def _vouched(proposal: Proposal, checksum: Piece, moving: list[Mention]) -> list[Mention]:
    """A checksum belongs to what it is named for, or else to the nearest download."""
    request, (document, start, end) = proposal.request, checksum
    value = start - len("sha256:") * document.lowered.endswith("sha256:", 0, start)
    claims = claims_on(document, value, *surroundings(None, document, value, end))
    keys = (c.name for c in claims if c.basis in (Basis.KEY, Basis.SUBJECT, Basis.REPOSITORY))
    names = (_HASH_WORD.sub("", name) for name in keys)
    words = words_of(next((name for name in names if not is_generic(name)), ""))

    def is_named(mention: Mention) -> bool:
        """For its toolkit, or like its variable: `distributionSha256Sum`, `distributionUrl`."""
        is_alike = words and product_words(words) == product_words(words_of(mention.name))
        return bool(is_alike or find_name(words, request.toolkit(mention.toolkit).names))

    places = {m: [m.start] * (m.path == document.path) for m in moving}
    for mention in moving:
        uses = (flow.reference for flow in request.index.flows(mention))
        places[mention] += [use.start for use in uses if use.document is document]
    is_of_package = document.before(value).endswith("--hash=")  # in a requirements file
    if suffixed := proposal.moving_within(*word_at(document, start)):  # `zork@1.2+sha512.…`
        return suffixed
    if _table_has_new_row(proposal, checksum, moving):
        return []
    twin = _twin_variable(document, words)
    is_for_any = not words and end - start != COMMIT_DIGITS  # any download of the file may be meant
    *nearer, whole_file = outward(proposal, checksum)
    for span, is_near in [*((each, True) for each in nearer), (whole_file, False)]:
        inside = {m: [at for at in places[m] if span[0] <= at < span[1]] for m in moving}
        chosen = [m for m in moving if inside[m] and (is_of_package or is_named(m))]
        if not chosen and (is_near or is_for_any):
            lines = {m: "\n".join(map(document.line_at, inside[m])) for m in moving}
            chosen = [m for m in moving if _DOWNLOAD.search(lines[m]) and twin in lines[m].lower()]
        if chosen and all(mention.role is Role.BUILD for mention in chosen):
            return chosen
        if chosen:
            # The folder that the download unpacks to, and the like, wait with it.
            first, scopes = chosen[0], document.scopes_at(start)
            branch = next(
                (s for s in scopes if s.kind != "block" and s.holds(places[first][0])), None
            )
            return [
                m
                for m in moving
                if m.toolkit == first.toolkit
                and not versions.compare(m.version, first.version)
                and (inside[m] or not branch or branch.holds(m.start))
            ]
        sources = request.index.variables.sources(Piece(document, *span))
        is_download = any("://" in piece.text for piece in sources)
        if is_of_package or (is_download and not any(map(is_named, moving))):
            break  # it is that download's
    return []


def _twin_variable(document: Document, words: tuple[str, ...]) -> str:
    """`GRUE_SHA256` is for a download that has `GRUE_VERSION` in its name, if there is one."""
    name = "[_-]".join(map(re.escape, product_words(words)))
    found = re.search(rf"(?<![\w-]){name}[_-]version", document.lowered) if name else None
    return found[0] if found else ""


def outward(proposal: Proposal, checksum: Piece) -> Iterator[Span]:
    """Its command, those that use its variable or save its file, then each scope around it."""
    document, variables = checksum.document, proposal.request.index.variables
    yield document.statement_at(checksum.start)
    binding = document.binding_at(checksum.start)
    for _, use in variables.uses(document, checksum.start, (binding.name,)) if binding else ():
        yield from [document.statement_at(use.start)] if use.document is document else ()
    if file := _CHECKED_FILE.match(document.text, checksum.end):
        saved = (
            rf"(?:[oO]|>) ?[\"']?{re.escape(file[1])}(?![\w.-])|/{re.escape(file[1])}(?![\w./-])"
        )
        for found in list(re.finditer(saved, document.text[: checksum.start]))[-1:]:
            yield document.statement_at(found.start())
    yield from ((each.start, each.end) for each in document.brackets_at(checksum.start))
    if node := document.yaml.at(checksum.start):
        yield from ((each.start, each.end) for each in node.ancestors() if each.parent)
    yield from ((scope.start, scope.end) for scope in document.scopes_at(checksum.start))
    yield 0, len(document.text)


def _table_has_new_row(proposal: Proposal, checksum: Piece, moving: list[Mention]) -> bool:
    """Checksums are looked up by version, and the new one has its own already."""
    document = checksum.document
    if not _KEYED_BY_VERSION.match(own := document.before(checksum.start)):
        return False
    leads = (document.before(each.start()) for each in document.hashes)
    rows = (_KEYED_BY_VERSION.match(lead) for lead in leads if shape(lead) == shape(own))
    return {row[1] for row in rows if row} >= set(map(proposal.version_after, moving))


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
