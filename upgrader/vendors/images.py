"""The tags of nvidia/cuda and of ROCm's images, however they are composed."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import Artifact, artifacts_at, artifacts_of, image_of
from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.plan.checks import check_image
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Note, Outcome, Proposal, ask, doubt, hazard
from upgrader.plan.renaming import release_of
from upgrader.rulebook.rule import Mode
from upgrader.vendors.edits import confirmed, unnamed, written

_REPOSITORY = "nvidia/cuda"


def name_versions(proposal: Proposal) -> Iterator[Outcome]:
    """Tags have two numbers up to CUDA 10.2, and three since."""
    for mention in (m for m in unnamed(proposal, "cuda") if m.form == "{version}"):
        release, document = release_of(proposal, mention), proposal.request.document(mention)
        own = proposal.text_after(document, mention.start, mention.end).strip("\"'")
        tags = (_tag(proposal, each) for each in _images_of(proposal, mention))
        if any(tag.partition("-")[0] == own for tag in tags):
            published = versions.series(release) if versions.major(release) < 11 else release
            yield from written(proposal, mention, published)


def name_infixes(proposal: Proposal) -> Iterator[Outcome]:
    """`cudnn8` up to 12.2.2, `cudnn9` for 12.3.2, `cudnn` since."""
    request = proposal.request
    for artifact in _moving_images(proposal, "cuda", "cudnn"):
        version, infix, flavor = [*_tag(proposal, artifact).split("-", 2), "", ""][:3]
        infixes = facts.cudnn_infixes(request.catalog, version)
        if not (flavor and infix.startswith("cudnn") and infixes) or infix in infixes:
            continue
        cudnn = next((m for p in artifact.pieces for m in request.index.within("cudnn", *p)), None)
        number = infixes[-1].removeprefix("cudnn")
        major = number or "9"
        if cudnn is None or _is_shared(proposal, artifact, cudnn, infixes[-1]):
            continue
        if cudnn in proposal.changes and infix != f"cudnn{major}":
            continue  # the rule wants a cuDNN that this image was not built with
        if not (number or cudnn.is_spelled):
            continue  # a variable cannot be left empty
        edit = Edit(cudnn.path, cudnn.start, cudnn.end, number)
        reason = f"CUDA {version} images are published as '{infixes[-1]}'"
        leaders = tuple(m for m in proposal.moving_in(artifact) if m != cudnn)
        yield Change(cudnn, (edit,), reason, major, follows=leaders)
        if major != cudnn.version and "cudnn" not in request.targets:
            yield Note(
                f"CUDA {version} images hold cuDNN {major}, not {cudnn.version}. "
                "Binaries built for one do not load the other."
            )


def check_images(proposal: Proposal) -> Iterator[Outcome]:
    catalog = proposal.request.catalog
    for artifact in _moving_images(proposal, "cuda", "cudnn", "ubuntu"):
        tag, moving = _tag(proposal, artifact), proposal.moving_in(artifact)
        yield from (confirmed(proposal, mention) for mention in moving)
        status, exists = facts.image_status(catalog, tag), _exists(proposal, tag)
        is_missing = exists is False or (exists is None and status is facts.Status.NEVER)
        if is_missing and _is_incomplete(proposal, artifact):
            yield from (doubt(m, "only a run knows the rest of the image's tag") for m in moving)
        elif is_missing:
            question = f"There is no image {_REPOSITORY}:{tag}.{_nearest(proposal, tag)}"
            remedy = "Move the tag's other parts in the same rule, or change 'to'."
            yield from (ask(m, "no-image", question, f"{remedy} Or: {ALSO_ANSWER}") for m in moving)
        elif exists is None and status is facts.Status.UNKNOWN:
            why = f"the image {_REPOSITORY}:{tag} could not be confirmed"
            yield from (doubt(mention, why) for mention in moving)


def _is_incomplete(proposal: Proposal, artifact: Artifact) -> bool:
    """Put together from variables, and no image even today: `ARG OS=notset` is set by a run."""
    image = image_of(artifact)
    status = facts.image_status(proposal.request.catalog, image.tag.lower()) if image else None
    return len(artifact.pieces) > 1 and status is facts.Status.NEVER


def find_withdrawn(proposal: Proposal) -> Iterator[Outcome]:
    for artifact in _moving_images(proposal, "cuda", "cudnn", "ubuntu"):
        tag = _tag(proposal, artifact)
        status = facts.image_status(proposal.request.catalog, tag)
        pins = [mention for mention in proposal.moving_in(artifact) if not mention.only_describes]
        if pins and status is facts.Status.WITHDRAWN and not _exists(proposal, tag):
            reason = f"The image {_REPOSITORY}:{tag} has been withdrawn.{_nearest(proposal, tag)}"
            yield hazard(pins[0], "withdrawn", reason, "Change the rule's 'to'.")


def why_withdrawn(index: Index, catalog: Catalog, mention: Mention) -> str:
    """Empty if the version, as it stands, is in no such image."""
    if (mention.toolkit, mention.kind) != ("cuda", "image"):
        return ""
    tags = (image.tag for image in map(image_of, artifacts_of(index, mention)) if image)
    is_gone = any(facts.image_status(catalog, t.lower()) is facts.Status.WITHDRAWN for t in tags)
    return "image withdrawn by NVIDIA" if is_gone else ""


def check_rocm_images(proposal: Proposal) -> Iterator[Outcome]:
    request = proposal.request
    for mention in (m for m in unnamed(proposal, "rocm") if m.kind == "image"):
        release = versions.cut(f"{release_of(proposal, mention)}.0.0", 3)
        listed = request.catalog.releases("rocm").get(release, {}).get("images", ())
        for artifact in artifacts_of(request.index, mention):
            if image := image_of(artifact, proposal.artifact_after(artifact)):
                name = f"{image.repository.rpartition('/')[2]}:{image.tag}"
                yield confirmed(proposal, mention)
                yield from check_image(proposal, artifact, name in listed)


def _images_of(proposal: Proposal, mention: Mention) -> list[Artifact]:
    artifacts = artifacts_of(proposal.request.index, mention)
    return [each for each in artifacts if _is_nvidias(each)]


def _is_nvidias(artifact: Artifact) -> bool:
    """Also in a mirror, such as `nvcr.io/nvidia/cuda`."""
    image = image_of(artifact) if _REPOSITORY in artifact.text else None
    return image is not None and f"/{image.repository}".endswith(f"/{_REPOSITORY}")


def _moving_images(proposal: Proposal, *toolkits: str) -> list[Artifact]:
    moving = (m for toolkit in toolkits for m in proposal.moving(toolkit) if m.kind != "file")
    return list(dict.fromkeys(each for m in moving for each in _images_of(proposal, m)))


def _tag(proposal: Proposal, artifact: Artifact) -> str:
    image = image_of(artifact, proposal.artifact_after(artifact))
    return image.tag if image else ""


def _is_shared(proposal: Proposal, artifact: Artifact, cudnn: Mention, infix: str) -> bool:
    """The same `cudnn8` also serves a CUDA version that has no image with the new infix."""
    request = proposal.request
    if request.rule.mode in (Mode.ADD, Mode.ROTATE):
        rows = [request.document(m).scopes_at(m.start) for m in proposal.moving_in(artifact)]
        if any(each != request.document(cudnn).scopes_at(cudnn.start) for each in rows):
            return True
    tags = (
        _tag(proposal, each)
        for each in artifacts_at(request.index, artifact.word.document, artifact.word.start)
        if any(piece.holds(cudnn.path, cudnn.start) for piece in each.pieces)
    )
    return any(infix not in facts.cudnn_infixes(request.catalog, t.partition("-")[0]) for t in tags)


def _exists(proposal: Proposal, tag: str) -> bool | None:
    """What the registry says, if it has been asked."""
    catalog = proposal.request.catalog
    is_unknown = facts.image_status(catalog, tag) is facts.Status.UNKNOWN
    query = Query(Source.IMAGE, _REPOSITORY, tag)
    answer = catalog.live(query, needed=is_unknown) if re.fullmatch(r"[\w.-]+", tag) else None
    return bool(answer["exists"]) if answer else None


def _nearest(proposal: Proposal, tag: str) -> str:
    nearest = [each for each in facts.nearest_images(proposal.request.catalog, tag) if each != tag]
    return f" The nearest: {' or '.join(nearest)}." if nearest else ""
