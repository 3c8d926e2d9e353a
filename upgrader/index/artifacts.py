"""The whole names that a version is part of, with their variables filled in."""

import re
from dataclasses import dataclass
from functools import cached_property

from upgrader.caching import cached_on_first_argument
from upgrader.index.claims import TRANSPORT
from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.index.variables import Piece
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE

_WORD = re.compile(
    r"(?:[\w./-]++|\$?\{\{[^{}\n]{0,120}\}\}|\$\{[\w.]+\}|\$\([\w.]+\)|(?!:-)[^\s\"'`=,;()\[\]{}<>|])+"
)
_IMAGE = re.compile(
    rf"-?(?:{TRANSPORT})?"
    r"(?P<repository>(?:[\w${}.-]+(?::\d+)?/)*[a-z][\w.-]*):(?P<tag>[^/@:]+)"
    r"(?:@(?P<digest>.+))?"
)
_PULLS = re.compile(r"(?i)\bfrom\b|image|container|docker|podman|base")
_HUB = re.compile(r"^(?:\$(?=[a-z])|\$[^/]*/|docker\.io/)?(?:library/)?")

Part = Piece | str  # text that stands nowhere, such as the colon between Helm's name and tag


@dataclass(frozen=True)
class Artifact:
    """One text that a word can stand for, as the literals that it is made of."""

    parts: tuple[Part, ...]
    word: Piece  # as it is written

    @cached_property
    def pieces(self) -> list[Piece]:
        return [part for part in self.parts if isinstance(part, Piece)]

    @cached_property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def locate(self, start: int, end: int) -> Piece | None:
        """Where a span of `text` is written, if it is in one literal."""
        for part in self.parts:
            size = len(part if isinstance(part, str) else part.text)
            if start < size:
                fits = isinstance(part, Piece) and end <= size
                return Piece(part.document, part.start + start, part.start + end) if fits else None  # type: ignore[union-attr]
            start, end = start - size, end - size
        return None


@dataclass(frozen=True)
class Image:
    repository: str  # without Docker Hub's prefixes, or a registry that only a run knows
    tag: str
    digest: str


@cached_on_first_argument
def word_at(document: Document, offset: int) -> Piece:
    words = _WORD.finditer(document.text, *document.line_span(document.line_of(offset)))
    span = next((word.span() for word in words if offset < word.end()), (offset, offset))
    return Piece(document, *span)


@cached_on_first_argument
def artifacts_of(index: Index, mention: Mention) -> list[Artifact]:
    """The word that a mention stands in, and each word that its variable is used in."""
    document = index.project.document(mention.path)
    places = [(document, mention.start)]
    places += [(flow.reference.document, flow.reference.start) for flow in index.flows(mention)]
    return [
        artifact
        for place in places
        for artifact in artifacts_at(index, *place)
        if any(piece.holds(mention.path, mention.start) for piece in artifact.pieces)
    ]


@cached_on_first_argument
def artifacts_at(index: Index, document: Document, offset: int) -> list[Artifact]:
    word = word_at(document, offset)
    before, after = _split_image(document, offset)
    return [Artifact((*before, *each, *after), word) for each in index.variables.expansions(word)]


def image_of(artifact: Artifact, text: str = "") -> Image | None:
    """`text` is the artifact's text after some edits, if not as it stands."""
    text = text or artifact.text
    found = _IMAGE.fullmatch(REFERENCE.sub("$", text)) if ":" in text else None
    if found is None or not ("/" in found["repository"] or _is_pulled(artifact.word)):
        return None
    return Image(_HUB.sub("", found["repository"]), found["tag"], found["digest"] or "")


def _is_pulled(word: Piece) -> bool:
    node = word.document.yaml.at(word.start)
    setting = [word.document.line_at(word.start), *(node.path[:3] if node else ())]
    return any(map(_PULLS.search, setting))


def _split_image(document: Document, offset: int) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
    """Helm and Kustomize give an image's name, tag and digest a key each."""
    node = document.yaml.at(offset) if document.kind is Kind.YAML else None
    if node is None or node.parent is None or node.name.lower() not in ("tag", "newtag"):
        return (), ()
    fields = {
        child.name.lower(): Piece(document, child.start, child.end)
        for child in node.parent.children
        if child.text and not child.children
    }
    name = next(
        (fields[key] for key in ("newname", "repository", "image", "name") if key in fields), None
    )
    if name is None:
        return (), ()
    registry = (fields["registry"], "/") if "registry" in fields else ()
    return (*registry, name, ":"), ("@", fields["digest"]) if "digest" in fields else ()
