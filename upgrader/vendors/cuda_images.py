"""nvidia/cuda tags, also where variables supply their parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.queries import Query, Source
from upgrader.index.flow import REFERENCE, variable_of
from upgrader.index.model import Mention
from upgrader.index.variables import plain_name
from upgrader.plan.draft import Draft
from upgrader.plan.names.images import image_around
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write
from upgrader.syntax.document import Document

_PARTS = ("cuda", "cudnn", "ubuntu")
_Piece = tuple[Document, int, int]


@dataclass(frozen=True)
class _Tag:
    """One tag that a reference can expand to."""

    pieces: tuple[_Piece, ...]
    is_one_of_many: bool

    def mentions(self, draft: Draft, toolkit: str) -> list[Mention]:
        return [m for piece in self.pieces for m in draft.index.within(toolkit, *piece)]

    def changing(self, draft: Draft) -> list[Mention]:
        return [mention for piece in self.pieces for mention in draft.changes_within(*piece)]

    def after(self, draft: Draft) -> str:
        return "".join(draft.text_after(*piece).strip("\"'") for piece in self.pieces)


def name_images(draft: Draft) -> None:
    for tag in _tags(draft):
        if changing := tag.changing(draft):
            draft.confirmed.update(changing)
            if any(mention.toolkit in ("cuda", "cudnn") for mention in changing):
                _use_published_version(draft, tag)
                _use_published_infix(draft, tag)
            _judge(draft, tag)


def _tags(draft: Draft) -> Iterator[_Tag]:
    for document in draft.project.holding(["nvidia/cuda:"]):
        for site in re.finditer("nvidia/cuda:", document.text):
            image = image_around(document, site.end())
            if image and not document.in_comment(site.start()):
                yield from _expansions(draft, document, *image.tag)


def _expansions(draft: Draft, document: Document, start: int, end: int) -> Iterator[_Tag]:
    """For each value of the variable that has the most, the tag with the nearest other values."""
    slots: list[list[_Piece]] = []
    for reference in REFERENCE.finditer(document.text, start, end):
        slots += [[(document, start, reference.start())], _values(draft, document, reference)]
        start = reference.end()
    slots.append([(document, start, end)])
    for lead in max(slots, key=len):
        pieces = (
            min(slot, key=lambda piece: (piece[0] is not lead[0], abs(piece[1] - lead[1])))
            for slot in slots
        )
        yield _Tag(tuple(pieces), is_one_of_many=_has_several_values(draft, slots))


def _has_several_values(draft: Draft, slots: list[list[_Piece]]) -> bool:
    return len({draft.text_after(*piece).strip("\"'") for piece in max(slots, key=len)}) > 1


def _values(draft: Draft, document: Document, reference: re.Match[str]) -> list[_Piece]:
    """The literals that a variable is set to, here and in the files that use this one."""
    variable, pieces = variable_of(reference), []
    for holder in (document, *draft.index.users_of(document.path)):
        for mention in (m for name in _PARTS for m in draft.index.in_file(name, holder.path)):
            flows_here = mention.kind == "image" and not mention.is_spelled
            is_value = plain_name(mention.name) == variable or (flows_here and "cuda" in variable)
            if is_value and mention.sets_version:
                start, end = holder.word_at(mention.start)
                pieces.append((holder, start + (holder.text[start] == "-"), end))
    return list(dict.fromkeys(pieces)) or [(document, *reference.span())]


def _use_published_version(draft: Draft, tag: _Tag) -> None:
    """Tags have two numbers up to CUDA 10.2, and three since."""
    to = draft.upgrades["cuda"].to if "cuda" in draft.upgrades else None
    for mention in filter(draft.changed, tag.mentions(draft, "cuda")[:1] if to else ()):
        release = draft.releases.get("cuda", to or "")
        published = versions.series(release) if versions.major(release) < 11 else release
        fills_version = re.match(r"\d[\d.]*", tag.after(draft))
        own = draft.text_after(draft.document(mention), mention.start, mention.end).strip("\"'")
        if mention.form == "{version}" and fills_version and fills_version[0] == own:
            write(draft, mention, published, draft.decisions[mention].reason)


def _use_published_infix(draft: Draft, tag: _Tag) -> None:
    """`cudnn8` up to 12.2.2, `cudnn9` for 12.3.2, `cudnn` since."""
    version, _, rest = tag.after(draft).partition("-")
    infix, _, tail = rest.partition("-")
    cudnn = next(iter(tag.mentions(draft, "cudnn")), None)
    infixes = facts.cudnn_infixes(draft.catalog, version)
    if cudnn is None or not infixes or infix in infixes or tag.is_one_of_many or not tail:
        return
    published = infixes[-1]
    major = published.removeprefix("cudnn") or "9"
    if draft.changed(cudnn) and infix != f"cudnn{major}":
        return  # the rule wants a cuDNN that this image was not built with
    reason = f"CUDA {version} images are published as '{published}'"
    draft.rewrite(cudnn, cudnn.start, cudnn.end, published.removeprefix("cudnn"), reason)
    draft.new_versions[cudnn] = major
    draft.confirmed.add(cudnn)
    if major != cudnn.version and "cudnn" not in draft.upgrades:
        draft.note(
            f"CUDA {version} images hold cuDNN {major}, not {cudnn.version}. "
            "Binaries built for one do not load the other."
        )


def _judge(draft: Draft, tag: _Tag) -> None:
    name, changing = tag.after(draft), tag.changing(draft)
    status = facts.image_status(draft.catalog, name)
    query = Query(Source.IMAGE, "nvidia/cuda", name)
    is_whole = re.fullmatch(r"[\w.-]+", name)
    answer = draft.catalog.live(query, needed=status is facts.Status.UNKNOWN) if is_whole else None
    if (answer and answer["exists"]) or (answer is None and status is facts.Status.LISTED):
        return
    if status is facts.Status.NEVER or (answer and status is facts.Status.UNKNOWN):
        nearest = facts.nearest_images(draft.catalog, name)
        question = f"There is no image nvidia/cuda:{name}."
        question += f" The nearest: {' or '.join(nearest)}." if nearest else ""
        remedy = f"Move the tag's other parts in the same rule, or change 'to'. Or: {ALSO_ANSWER}"
        for mention in changing:
            draft.ask(mention, "no-image", question, remedy)
        return
    state = "could not be confirmed" if status is facts.Status.UNKNOWN else "has been withdrawn"
    for mention in changing:
        draft.doubt(mention, f"the image nvidia/cuda:{name} {state}")
