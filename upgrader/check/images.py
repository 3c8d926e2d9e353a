"""What a Docker stage or a job's container is built on, and what contradicts that."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.images import Status, image_toolkits, tags_of
from upgrader.check.model import Finding, place_of
from upgrader.index.artifacts import artifacts_at, artifacts_of, image_of
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.variables import Piece
from upgrader.plan.model import Edit
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Span

_INSTALLS = ("package", "installer", "download", "local repository")
_MAKES_FOLDER = re.compile(r"--from=|\b(?:ln|mkdir|mv|cp|rm|test|if)\b|compat|^\s*(?:copy|add)\b")


def may_have_base(document: Document) -> bool:
    is_job = document.kind is Kind.YAML and "container" in document.lowered
    return is_job or document.kind is Kind.DOCKERFILE


def base_of(index: Index, toolkit: str, document: Document, offset: int) -> Mention | None:
    """The version that the image brings, if no branch and no installation puts it in doubt."""
    if not may_have_base(document):
        return None
    if any(scope.is_branch for scope in document.scopes_at(offset)):
        return None
    reader = _stage_image if document.kind is Kind.DOCKERFILE else _job_image
    image, body = reader(index, toolkit, document, offset)
    if len({versions.series(mention.version) for mention in image}) != 1:
        return None
    installed = (m for span in body for m in index.within(toolkit, document, *span))
    others = (m for m in installed if versions.compare(m.version, image[0].version) != 0)
    is_replaced = any(m.kind in _INSTALLS and m.role is not Role.COMMENT for m in others)
    return None if is_replaced else image[0]


def _stage_image(
    index: Index, toolkit: str, document: Document, offset: int
) -> tuple[list[Mention], list[Span]]:
    if (stage := document.dockerfile.stage_at(offset)) is None:
        return [], []
    stages = document.dockerfile.lineage(stage)
    body = [(each.header_end, each.end) for each in stages]
    sources = index.variables.sources(Piece(document, stages[-1].start, stages[-1].header_end))
    image = (m for p in sources if p.document is document for m in index.within(toolkit, *p))
    return [mention for mention in image if mention.role is Role.PIN], body


def _job_image(
    index: Index, toolkit: str, document: Document, offset: int
) -> tuple[list[Mention], list[Span]]:
    job = next((scope for scope in document.scopes_at(offset) if scope.kind == "job"), None)
    container = document.yaml.get("jobs", job.name, "container") if job else None
    if job is None or container is None:
        return [], []
    image = container.get("image") or container
    found = index.within(toolkit, document, image.start, image.end)
    return found, [(job.start, job.end)]


def find_wrong_folders(index: Index) -> Iterator[Finding]:
    for toolkit in (each for each in index.project.rulebook.known_toolkits if each.folder):
        for document in index.project.holding([toolkit.folder.lower()]):
            if may_have_base(document):
                yield from _wrong_folders(index, toolkit, document)


def _wrong_folders(index: Index, known: Toolkit, document: Document) -> Iterator[Finding]:
    toolkit, title, folder = known.name, known.title, known.folder
    named = [
        mention
        for mention in index.in_file(toolkit, document.path)
        if mention.role is Role.PIN and document.text.endswith(folder, 0, mention.start)
    ]
    made = {m.version for m in named if _MAKES_FOLDER.search(document.line_text(m.line).lower())}
    for mention in (m for m in named if m.version not in made):
        base = base_of(index, toolkit, document, mention.start)
        if base is None or versions.compare(base.version, mention.version) == 0:
            continue
        if not known.one_per_build and base.kind != "image":  # other images may put it elsewhere
            continue
        right = versions.cut(base.version, len(versions.parts(mention.version)))
        is_whole = right.count(".") == mention.version.count(".")
        yield Finding(
            "wrong-folder",
            f"This uses {folder}{mention.version}, but the image has {title} {base.version}.",
            place_of(index.project, mention),
            place_of(index.project, base),
            f"Write {folder}{right}." if is_whole else "Write the folder of the image's release.",
            (Edit(mention.path, mention.start, mention.end, right),) * is_whole,
        )


def find_unpublished_images(index: Index, catalog: Catalog) -> Iterator[Finding]:
    mentions = (
        mention
        for toolkit in image_toolkits(catalog)
        for mention in index.spelled_as(toolkit, "image")
    )
    for mention in (m for m in mentions if m.sets_version):
        written = artifacts_at(index, index.project.document(mention.path), mention.start)[0]
        image = image_of(written, written.word.text)
        if not (image and (tags := tags_of(catalog, image.repository))):
            continue
        # Old tags may leave the system out, and a script may add it later.
        system = image.tag.rpartition("-")[2].removeprefix(tags.holds)
        if re.search(r"[a-z]\d[\d.]*$", system) and tags.status(image.tag) is Status.NEVER:
            nearest = " or ".join(tags.nearest(image.tag))
            message = f"The image {tags.repository}:{image.tag} was never published."
            fix = f"Use {nearest}." if nearest else "Use a tag that exists."
            yield Finding("no-image", message, place_of(index.project, mention), None, fix)


def why_withdrawn(index: Index, catalog: Catalog, mention: Mention) -> str:
    """Empty if the version, as it stands, is in no such image."""
    artifacts = artifacts_of(index, mention) if mention.kind == "image" else ()
    for image in filter(None, map(image_of, artifacts)):
        tags = tags_of(catalog, image.repository)
        if tags and tags.status(image.tag.lower()) is Status.WITHDRAWN:
            return f"image withdrawn by {tags.publisher}"
    return ""
