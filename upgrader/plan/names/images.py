"""Image references that a change reaches, and whether their new tags exist."""

import re
from dataclasses import dataclass

from upgrader.catalog.queries import Query, Source
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import ALSO_ANSWER
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

_TAG = r"(?:[\w.-]|\$\{\{[^}\n]{1,80}\}\}|\$\{[^}\n]{1,80}\}|\$\(\w{1,80}\)|\$){1,200}"
IMAGE = re.compile(
    rf"(?<![\w./:$-])(?P<repository>[a-z][\w.-]{{0,80}}(?::\d{{2,5}})?(?:/[\w.-]{{1,80}}){{0,5}})"
    rf":(?P<tag>{_TAG})(?:@sha256:(?P<digest>[0-9a-f]{{64}}))?"
)
_PULLS = re.compile(r"(?i)\bfrom\b|image|container|\b(?:docker|podman) +(?:run|pull)|base")


@dataclass(frozen=True)
class Image:
    repository: str
    tag: Span
    digest: Span | None


def image_around(document: Document, offset: int) -> Image | None:
    """The reference whose tag holds a byte."""
    for found in IMAGE.finditer(document.text, *document.line_span(document.line_of(offset))):
        if found.start("tag") <= offset < found.end("tag"):
            digest = found.span("digest") if found["digest"] else None
            return Image(found["repository"], found.span("tag"), digest)
    return None


def confirm_image(draft: Draft, mention: Mention, known: bool) -> bool:
    """Check the new tag of the image that a mention is part of. False if it is part of none."""
    document = draft.document(mention)
    image = image_around(document, mention.start)
    if image is None or not (
        mention.kind in ("image", "tag") or _PULLS.search(document.line_text(mention.line))
    ):
        return False
    tag = draft.text_after(document, *image.tag)
    query = Query(Source.IMAGE, image.repository, tag)
    answer = None if "$" in tag else draft.catalog.live(query, needed=not known)
    if answer is None and not known:
        draft.doubt(mention, f"nothing confirms that the image {image.repository}:{tag} exists")
    elif answer and not answer["exists"]:
        question = f"There is no image {image.repository}:{tag}. Which one should be used?"
        for name in draft.upgrades:
            for each in filter(draft.changed, draft.finder.within(name, document, *image.tag)):
                draft.ask(each, "no-image", question, ALSO_ANSWER)
    return True
