"""Where a name's releases are listed. The artifact in which its version stands tells."""

import re
from collections.abc import Iterator, Sequence

from upgrader import versions
from upgrader.catalog.queries import Source
from upgrader.catalog.releases import Candidate, Origin, choosable
from upgrader.index.artifacts import Artifact, artifacts_of, image_of
from upgrader.index.claims import Basis, Claim
from upgrader.index.flows import surroundings
from upgrader.index.model import Mention
from upgrader.index.neighbours import claims_on
from upgrader.plan.proposal import Request
from upgrader.rulebook.toolkit import RELEASE_SOURCES, Toolkit
from upgrader.syntax.document import Document

_DATASOURCE = re.compile(r"renovate:.*\bdatasource=([\w-]+)")
_TAG_PREFIX = re.compile(r"\bextractVersion=\^?([\w-]*?)v?\??\(")
_GITHUB_URL = re.compile(
    r"github\.com/([\w.-]+/[\w.-]+?)(?:\.git@|/(releases/download|archive(?:/refs/tags)?)/|@)"
    r"([a-zA-Z][\w-]*?[-_/])?v?\d"
)
_INSTALLERS = re.compile(
    r"\b(?:(?P<conda>conda|mamba|micromamba|pixi)|(?P<npm>npm|npx|pnpm|yarn|bunx?)"
    r"|(?P<pypi>pip[x\d.]*|uvx?|poetry|pdm)|apt|apt-get|apk|yum|dnf|brew|cargo|gem|go|choco)\s"
)
_LIST = re.compile(r"(?i)dependencies|packages")
_CHANNEL = re.compile(r"(?:-c|--channel)[ =]([\w-]+)")
_FILES = (
    (re.compile(r"(?:^|/)package\.json$"), Source.NPM),
    (re.compile(r"(?:env|conda)[^/]*\.ya?ml$|(?:^|/)(?:meta\.yaml|pixi\.toml)$"), Source.CONDA),
    (re.compile(r"\.(?:txt|in|py|cfg|ini)$|pyproject\.toml$|pipfile$"), Source.PYPI),
)


def releases_for(request: Request, toolkit: Toolkit, pins: Sequence[Mention]) -> list[Candidate]:
    """Those that every place can have, oldest first. Empty if a source has not answered."""
    catalog, cooldown = request.catalog, request.rule.cooldown
    origins = _origins(request, toolkit, pins)
    answers = [choosable(catalog, origin, cooldown, retired=True) for origin in origins]
    lists = [each for each in answers if each is not None]
    if not lists or len(lists) < len(answers):
        return []
    # The tag `0.14` and the package 0.14.3 agree, and the longer one can be written in both.
    longest = max(lists, key=lambda each: max((c.version.count(".") for c in each), default=0))
    for other in [each for each in lists if each is not longest]:
        longest = [
            c for c in longest if any(not versions.compare(c.version, o.version) for o in other)
        ]
    return longest


def has_source(request: Request, toolkit: Toolkit) -> bool:
    return bool(_origins(request, toolkit, request.index.mentions(toolkit.name)))


def _origins(request: Request, toolkit: Toolkit, pins: Sequence[Mention]) -> list[Origin]:
    if toolkit.releases:
        return [Origin(toolkit.releases[1], Source(toolkit.releases[0]))]
    if toolkit.has_file and request.catalog.releases(toolkit.name):
        return [Origin(toolkit.name)]
    found = {_shape(o): o for pin in pins for o in _origins_of(request, toolkit, pin)}
    if found or request.catalog.releases(toolkit.name):
        return list(found.values()) or [Origin(toolkit.name)]
    spelled = (each.text.rpartition(":")[0] for each in toolkit.spellings if each.kind == "image")
    image = toolkit.path if toolkit.name.startswith("image:") else next(spelled, "")
    return [Origin(image, Source.IMAGE_TAGS)] if image else []


def _shape(origin: Origin) -> tuple[object, ...]:
    return origin.name, origin.source, origin.prefix, origin.suffix, origin.like.count(".")


def _origins_of(request: Request, toolkit: Toolkit, pin: Mention) -> Iterator[Origin]:
    index, document = request.index, request.document(pin)
    places = [(document, pin.start, *surroundings(index.variables, document, pin.start, pin.end))]
    places += [
        (f.reference.document, f.reference.start, f.before, f.after) for f in index.flows(pin)
    ]
    claims = [list(claims_on(*place)) for place in places]
    declared = (_declared(pin, document, c) for c in claims[0] if c.basis is Basis.DECLARED)
    if origin := next(filter(None, declared), None):
        yield origin
        return
    found = [origin for each in artifacts_of(index, pin) if (origin := _of_artifact(pin, each))]
    yield from found
    for (used_in, offset, before, _), own in zip(places, claims, strict=True):
        # `name=1.2` and `"name": "1.2"` are requirements in some commands and lists.
        named = (c for c in own[:1] if c.basis is Basis.KEY and c.name == toolkit.name)
        nearest = next(named, None) or next((claim for claim in own if claim.is_artifact), None)
        if nearest and nearest.basis in (Basis.PACKAGE, Basis.KEY):
            is_listed = nearest.is_artifact or any(_LIST.search(claim.name) for claim in own)
            source = _installer(used_in, offset, before, is_listed)
            yield from [_of_package(source, nearest.name, before)] if source else ()
        elif nearest and nearest.basis is Basis.REPOSITORY and not found:
            is_github = f"github.com/{nearest.path}".lower() in used_in.lowered
            yield from [Origin(nearest.path, Source.GITHUB_TAGS, like=pin.version)] * is_github


def _declared(pin: Mention, document: Document, claim: Claim) -> Origin | None:
    """From `# renovate: datasource=pypi depName=ruff`, on the line or above it."""
    for line in (pin.line, max(1, pin.line - 1)):
        text = document.line_text(line)
        if (found := _DATASOURCE.search(text)) and found[1] in RELEASE_SOURCES:
            prefix, source = _TAG_PREFIX.search(text), Source(RELEASE_SOURCES[found[1]])
            return Origin(claim.path, source, prefix[1] if prefix else "", like=pin.version)
    return None


def _of_artifact(pin: Mention, artifact: Artifact) -> Origin | None:
    if found := _GITHUB_URL.search(artifact.text):
        source = Source.GITHUB_RELEASES if found[2] == "releases/download" else Source.GITHUB_TAGS
        return Origin(found[1], source, found[3] or "", like=pin.version)
    image = image_of(artifact)
    if image is None or "$" in image.tag or pin.version not in image.tag:
        return None
    prefix, _, suffix = image.tag.partition(pin.version)
    return Origin(
        image.repository, Source.IMAGE_TAGS, prefix.removesuffix("v"), suffix, pin.version
    )


def _installer(document: Document, offset: int, before: str, is_listed: bool) -> Source | None:
    """The command that installs it decides, else the list that it is in, else the kind of file."""
    command = document.lowered[document.statement_at(offset)[0] : offset]
    if installers := list(_INSTALLERS.finditer(command)):
        return Source(group) if (group := installers[-1].lastgroup) else None
    node = document.yaml.at(offset)
    if node and node.path[:1] == ("pip",):
        return Source.PYPI
    if not (is_listed or (node and node.path[:1] == ("dependencies",))):
        return None
    by_file = (source for files, source in _FILES if files.search(document.path.lower()))
    return next(by_file, Source.PYPI if before.endswith("==") else None)


def _of_package(source: Source, name: str, before: str) -> Origin:
    name = name.lower()
    if source is Source.CONDA and (channel := _CHANNEL.search(before)):
        name = f"{channel[1]}/{name}".removeprefix("conda-forge/")
    return Origin(f"@{name}" if source is Source.NPM and "/" in name else name, source)
