"""Where a name's releases are listed. The artifact in which its version stands tells."""

import re
from collections.abc import Iterator, Sequence

from upgrader import versions
from upgrader.catalog.queries import Source
from upgrader.catalog.releases import Candidate, Origin, choosable
from upgrader.catalog.stack import Fit, one_of
from upgrader.index.artifacts import Artifact, artifacts_of, image_of
from upgrader.index.claims import Basis, Claim, claims_on
from upgrader.index.flows import surroundings
from upgrader.index.model import Mention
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
    others = [one_of([c.version for c in each]) for each in lists if each is not longest]
    return [each for each in longest if all(has(each.version) is Fit.YES for has in others)]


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
    claims = [(place[0], place[1], claim) for place in places for claim in claims_on(*place)]
    declared = (_declared(pin, document, c) for _, _, c in claims if c.basis is Basis.DECLARED)
    if origin := next(filter(None, declared), None):
        yield origin
        return
    found = [origin for each in artifacts_of(index, pin) if (origin := _of_artifact(pin, each))]
    yield from found
    for place in places:
        nearest = next((c for d, at, c in claims if (d, at) == place[:2] and c.is_artifact), None)
        if nearest and nearest.basis is Basis.PACKAGE:
            yield from filter(None, [_of_package(place[0], place[1], place[2], nearest)])
        elif nearest and nearest.basis is Basis.REPOSITORY and not found:
            is_github = f"github.com/{nearest.path}".lower() in place[0].lowered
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
    if not versions.is_version(pin.version):
        return None
    return Origin(
        image.repository, Source.IMAGE_TAGS, prefix.removesuffix("v"), suffix, pin.version
    )


def _of_package(document: Document, offset: int, before: str, claim: Claim) -> Origin | None:
    """The command that installs it decides, else the list that it is in, else the kind of file."""
    command = document.lowered[document.statement_at(offset)[0] : offset]
    node, name = document.yaml.at(offset), claim.name.lower()
    if installers := list(_INSTALLERS.finditer(command)):
        source = Source(group) if (group := installers[-1].lastgroup) else None
    elif node and node.name == "" and node.path[:1] == ("pip",):
        source = Source.PYPI
    else:
        by_file = (source for files, source in _FILES if files.search(document.path.lower()))
        source = next(by_file, Source.PYPI if before.endswith("==") else None)
    if source is Source.CONDA and (channel := _CHANNEL.search(command)):
        name = f"{channel[1]}/{name}".removeprefix("conda-forge/")
    if source is Source.NPM and "/" in name:
        name = f"@{name}"
    return Origin(name, source) if source else None
