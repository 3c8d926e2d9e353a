"""One pass over a file's numbers, which gives each the name that a rule would call its owner."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import dropwhile, groupby

from upgrader import versions
from upgrader.index import notation
from upgrader.index.artifacts import artifacts_at, image_of
from upgrader.index.claims import Basis, Claim, claims_in_word
from upgrader.index.families import Family, families_in
from upgrader.index.flows import flows_from, surroundings
from upgrader.index.index import Index
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.neighbours import claims_on
from upgrader.index.owners import fit, says_nothing
from upgrader.index.regions import named_lines
from upgrader.index.roles import is_own_version, operator_at, role_at
from upgrader.index.sites import Site, sites
from upgrader.index.spellings import spelled_in
from upgrader.index.words import is_generic, says_version
from upgrader.rulebook.toolkit import DATED, Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.listings import listings_at
from upgrader.syntax.model import Layout

# Before a number without a dot: `gcc-13`, `redis:7`, `v2`, `Task@2`, or a name that says "version".
_MAY_LEAD_VERSION = re.compile(r"(?:\w[-_:@]|==|[a-z])$|(?:ver|tag|ref|rev|major)\w*\W+$")
_CONDA_PIN = re.compile(r"(?<!\S)- [a-z][a-z\d_-]* ?=$")
_BETWEEN_WORDS = re.compile(r"[^a-zA-Z\d+]+|(?<=[a-z])(?=[A-Z])")
_AROUND_NAME = re.compile(r"^-D|^(?:mirrors?|setup|install|actions?)-|(?i:versions?)$|\.git$")
# `apiVersion` and the like number a file's format. The index calls an unwritten name `unnamed`.
_NO_DEPENDENCY = ("", "api", "app", "schema", "format", "manifest", "unnamed")
_MOST_WORDS = 6  # more make a sentence
_NAMES_OUTRIGHT = (Basis.KEY, Basis.SUBJECT, Basis.DECLARED)


def all_pins(index: Index) -> Iterator[Mention]:
    """In a file whose name does not say that it builds, only lines about an image are read."""
    for document in index.project.documents.values():
        lines: Collection[int] = range(1, document.line_of(len(document.text)) + 1)
        if document.kind is Kind.OTHER:
            spans = (span for word in ("image", "from") for span in document.lines_holding(word))
            lines = {document.line_of(start) for start, _ in spans}
        pins = pins_on(index, document, lines)
        yield from (pin for pin in pins if document.kind is not Kind.OTHER or pin.kind == "image")


def pins_on(index: Index, document: Document, lines: Collection[int]) -> list[Mention]:
    """The versions on some lines, of any role. Toolkits with a file are asked first."""
    if not lines:
        return []
    known = tuple(index.project.rulebook.known_toolkits)
    named = [toolkit for toolkit in known if index.is_named_in(toolkit.name, document)]
    asked = {toolkit: set(_spelling_lines(toolkit, document, lines)) for toolkit in named}
    claims: dict[Site, Claim] = {}
    for site in sites(
        document, document.line_span(min(lines))[0], document.line_span(max(lines))[1]
    ):
        line = document.line_of(site.start)
        if line in lines and (claim := _claim_at(index, document, site, named)):
            claims[site] = claim
            for toolkit in _fitting(claim, known):
                asked.setdefault(toolkit, set()).add(line)
    found = {
        mention.start: mention
        for toolkit, own in asked.items()
        if (spans := [document.line_span(line) for line in sorted(own)])
        for mention in index.candidates(toolkit.name, document.path, *spans)
        if mention.grade is Grade.SURE and mention.line in lines
    }
    taken = {offset for mention in found.values() for offset in range(mention.start, mention.end)}
    for site, claim in claims.items():
        if site.start not in taken and _is_version(document, site, claim):
            found.update((m.start, m) for m in _plain_mention(index, document, site, claim))
    return [found[start] for start in sorted(found)]


def lists_of(pins: Iterable[Mention], index: Index) -> Iterator[Family]:
    """The lists in which these mentions of one toolkit have several versions side by side."""
    for path, found in groupby(pins, key=lambda pin: pin.path):
        keys = [pin for pin in found if pin.role in (Role.PIN, Role.SUPPORT)]
        if len({key.version for key in keys}) > 1:
            families = families_in(index.project.document(path), keys)
            yield from (each for each in families if each.is_list and len(each.versions) > 1)


def listed_with(mention: Mention, index: Index) -> list[str]:
    """The versions in the lists that a mention is a member of."""
    document, lines = index.project.document(mention.path), set[int]()
    for listing in listings_at(document, mention.start):
        if listing.layout in (Layout.VALUES, Layout.ROWS) and len(listing.items) > 1:
            first, last = listing.items[0].start, listing.items[-1].end
            lines.update(range(document.line_of(first), document.line_of(last - 1) + 1))
    spans = map(document.line_span, sorted(lines))
    found = index.candidates(mention.toolkit, mention.path, *spans) if lines else []
    return versions.ascending(
        version
        for family in lists_of((m for m in found if m.grade >= Grade.LIKELY), index)
        if any(member.key.start == mention.start for member in family.members)
        for version in family.versions
    )


def _spelling_lines(toolkit: Toolkit, document: Document, lines: Collection[int]) -> Iterator[int]:
    for start, end in named_lines(document, toolkit):
        if (line := document.line_of(start)) in lines and spelled_in(
            toolkit, document.text[start:end]
        ):
            yield line


@cache
def _fitting(claim: Claim, known: tuple[Toolkit, ...]) -> list[Toolkit]:
    name = re.sub(r"[\W_]", "", claim.name.lower())
    named = (each for each in known if any(word.strip("+") in name for word in each.search_words))
    return [toolkit for toolkit in named if fit(toolkit, claim) is Grade.SURE]


def _claim_at(index: Index, document: Document, site: Site, named: list[Toolkit]) -> Claim | None:
    """The nearest name if that is firm, else what the number's variable is used in."""
    if not site.is_dotted:
        before = document.before(site.start)
        is_named = any(name in before for toolkit in named for name in toolkit.names if name[2:])
        if not (is_named or _MAY_LEAD_VERSION.search(before[-40:]) or len(document.text) < 100):
            return None
    if document.in_comment(site.start):
        return None
    around = surroundings(index.variables, document, site.start, site.end)
    own = _nearest(claims_on(document, site.start, *around), around[0])
    if (
        (own and own.is_firm)
        or not (binding := document.binding_at(site.start))
        or not is_generic(binding.name)
    ):
        return own
    flows = flows_from(index.variables, document, site.start, site.end)
    used = (_nearest(claims_in_word(flow.before, flow.after), flow.before) for flow in flows)
    return next(filter(None, used), own)


def _nearest(claims: Iterable[Claim], before: str) -> Claim | None:
    """An image or repository owns its version even under a name as bland as `base`."""
    telling = (c for c in claims if c.is_artifact or "/" in c.path or not says_nothing(c))
    claim = next((claim for claim in telling if claim.basis is not Basis.VARIANT), None)
    # `ucx-1.14` in an address is a download, whereas `Apache-2.0` elsewhere may be anything.
    is_download = claim and claim.basis is Basis.PREFIX and "://" in before.rpartition(" ")[2]
    return claim._replace(basis=Basis.REPOSITORY) if claim and is_download else claim


def _is_version(document: Document, site: Site, claim: Claim) -> bool:
    """`timeout: 30`, `rate: 0.5` and `worker-1` hold none."""
    has_v = document.lowered.endswith("v", 0, site.start)
    if claim.basis in (Basis.PREFIX, Basis.GLUED):
        return site.is_dotted or (claim.basis is Basis.PREFIX and len(site.text) == 2)
    if claim.basis is Basis.ACTION and "uses" in document.before(site.start):
        return False  # index/actions.py reads those
    if claim.basis is Basis.SUBJECT and not (has_v or site.text.count(".") == 2):
        binding = document.binding_at(site.start)
        return says_version(claim.name) or bool(binding and says_version(binding.name))
    if claim.is_firm:
        return site.is_dotted or has_v or claim.basis is not Basis.REPOSITORY
    if site.is_dotted and _CONDA_PIN.search(
        document.text, document.line_span(document.line_of(site.start))[0], site.start
    ):
        return True
    is_plainly_one = site.text.count(".") == 2 or (site.is_dotted and has_v)
    return is_plainly_one and claim.basis in (Basis.KEY, Basis.CALL, Basis.FOLDER)


def _plain_mention(index: Index, document: Document, site: Site, claim: Claim) -> Iterator[Mention]:
    rulebook, image = index.project.rulebook, _image_name(index, document, site, claim)
    if claim.basis is Basis.IMAGE and not (image or site.is_dotted):  # such as `localhost:8080`
        return
    name = f"image:{image}" if image else rulebook.canonical(_name(claim))
    name += DATED * (name in rulebook.toolkit_names)  # the number is none of that toolkit's
    toolkit = rulebook.toolkit(name)
    reading = None if name in _NO_DEPENDENCY else notation.read_number(toolkit, site.text)
    if reading is None or not notation.is_possible(toolkit, reading[0]):
        return
    operator = operator_at(document, site.start, site.end + len(site.suffix), claim.name)
    binding = document.binding_at(site.start)
    is_named = claim.is_artifact or claim.basis in _NAMES_OUTRIGHT or site.text.count(".") == 2
    is_own = claim.basis is Basis.SUBJECT and is_own_version(document, site.start)
    yield Mention(
        *(document.path, document.line_of(site.start), site.start, site.end, name, reading[0]),
        role=role_at(document, site.start, operator, claim.is_artifact),
        kind="image" if image else "",
        name=binding.name.lstrip("-") if binding else "",
        grade=Grade.SURE if is_named and not is_own else Grade.LIKELY,
        operator=operator,
    )


def _image_name(index: Index, document: Document, site: Site, claim: Claim) -> str:
    if claim.basis not in (Basis.IMAGE, Basis.SUBJECT, Basis.REPOSITORY):
        return ""
    image = next(filter(None, map(image_of, artifacts_at(index, document, site.start))), None)
    node = document.yaml.at(site.start)
    is_image = "/" in claim.path or (node is not None and node.path[:1] == ("services",))
    path = image.repository if image else claim.path * (is_image and claim.basis is Basis.IMAGE)
    return path.lower().rpartition("$/")[2]


@cache
def _name(claim: Claim) -> str:
    """`DEFAULT_RUFF_VERSION` and `ruff-pre-commit` both give `ruff`."""
    if claim.basis in (Basis.PACKAGE, Basis.DECLARED, Basis.ACTION):
        return claim.name.lower().replace("_", "-")
    words = _BETWEEN_WORDS.split(_AROUND_NAME.sub("", claim.name))
    words = list(dropwhile(is_generic, reversed(words)))[::-1]
    if not claim.path:  # a repository's name is whole: `source-controller`, `git-lfs`
        words = list(dropwhile(is_generic, words))
    name = "-".join(words).lower() if len(words) <= _MOST_WORDS else ""
    return name or claim.name.lower() * ("/" in claim.path and claim.basis is not Basis.SUBJECT)
