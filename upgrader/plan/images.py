"""A new tag must exist. Where the catalog lists an image's tags, it is written as published."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog.images import Status, Tags, tags_of
from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import Artifact, artifacts_at, artifacts_of, image_of
from upgrader.index.model import Mention
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Note, Outcome, Proposal, ask, doubt, hazard
from upgrader.plan.renaming import release_of
from upgrader.plan.vendor_names import confirmed, unnamed, written
from upgrader.rulebook.rule import Mode


def name_versions(proposal: Proposal) -> Iterator[Outcome]:
    """A tag has as many numbers as it was published with."""
    for artifact, tags, tag in _moving_images(proposal):
        moving = proposal.moving_in(artifact) if tags.three_numbers_since else []
        for mention in (m for m in unnamed(proposal, moving) if m.toolkit == tags.toolkit):
            own = proposal.text_after(
                proposal.request.document(mention), mention.start, mention.end
            )
            if mention.form == "{version}" and tag.partition("-")[0] == own.strip("\"'"):
                release = release_of(proposal, mention)
                is_short = versions.compare(release, tags.three_numbers_since) < 0
                yield from written(
                    proposal, mention, versions.series(release) if is_short else release
                )


def name_infixes(proposal: Proposal) -> Iterator[Outcome]:
    """`cudnn8` becomes `cudnn9` or `cudnn`, whichever the new release has."""
    request = proposal.request
    for artifact, tags, tag in _moving_images(proposal):
        version, infix, flavor = [*tag.split("-", 2), "", ""][:3]
        infixes, moving = tags.infixes(version), proposal.moving_in(artifact)
        is_due = any(mention.toolkit in (tags.toolkit, tags.holds) for mention in moving)
        if not (is_due and flavor and infix.startswith(tags.holds) and infixes) or infix in infixes:
            continue
        held = next(
            (m for p in artifact.pieces for m in request.index.within(tags.holds, *p)), None
        )
        number = infixes[-1].removeprefix(tags.holds)
        major = number or tags.unnumbered
        if held is None or _is_shared(proposal, artifact, tags, held, infixes[-1]):
            continue
        if held in proposal.changes and infix != tags.holds + major:
            continue  # the rule wants a version that this image was not built with
        if not (number or held.is_spelled):
            continue  # a variable cannot be left empty
        images = f"{request.title(tags.toolkit)} {version} images"
        edit, leaders = (
            Edit(held.path, held.start, held.end, number),
            [m for m in moving if m != held],
        )
        reason = f"{images} are published as '{infixes[-1]}'"
        yield Change(held, (edit,), reason, major, follows=tuple(leaders))
        if major != held.version and tags.holds not in request.targets:
            yield Note(
                f"{images} hold {request.title(tags.holds)} {major}, not {held.version}. "
                "Binaries built for one do not load the other."
            )


def check_tags(proposal: Proposal) -> Iterator[Outcome]:
    for artifact, _, _ in _moving_images(proposal):
        yield from (confirmed(proposal, mention) for mention in proposal.moving_in(artifact))
        yield from check_image(proposal, artifact, is_known=False)


def check_image(proposal: Proposal, artifact: Artifact, is_known: bool) -> Iterator[Outcome]:
    """The registry decides, and until it has answered the bundled list, if the image has one."""
    if (image := image_of(artifact, proposal.artifact_after(artifact))) is None:
        return
    tags = tags_of(proposal.request.catalog, image.repository) or Tags(image.repository, {})
    tag, moving = image.tag, proposal.moving_in(artifact)
    status, name = Status.LISTED if is_known else tags.status(tag), f"{tags.repository}:{tag}"
    exists = _exists(proposal, tags, tag, status)
    is_missing = exists is False or (exists is None and status is Status.NEVER)
    if is_missing and _is_incomplete(artifact, tags):
        yield from (doubt(m, "only a run knows the rest of the image's tag") for m in moving)
    elif is_missing:
        question = f"There is no image {name}.{_nearest(tags, tag) or ' Which one should be used?'}"
        remedy = "Move the tag's other parts in the same rule, or change 'to'. Or: " * bool(
            tags.flavors
        )
        yield from (ask(mention, "no-image", question, remedy + ALSO_ANSWER) for mention in moving)
    elif exists is None and status is Status.UNKNOWN:
        yield from (doubt(m, f"nothing confirms that the image {name} exists") for m in moving)


def find_withdrawn(proposal: Proposal) -> Iterator[Outcome]:
    for artifact, tags, tag in _moving_images(proposal):
        pins = [mention for mention in proposal.moving_in(artifact) if not mention.only_describes]
        if (
            pins
            and (status := tags.status(tag)) is Status.WITHDRAWN
            and not _exists(proposal, tags, tag, status)
        ):
            reason = f"The image {tags.repository}:{tag} has been withdrawn.{_nearest(tags, tag)}"
            yield hazard(pins[0], "withdrawn", reason, "Change the rule's 'to'.")


def _moving_images(proposal: Proposal) -> Iterator[tuple[Artifact, Tags, str]]:
    """Each with its list, and its tag after the upgrade."""
    request = proposal.request
    known = (m for m in proposal.moving() if m.version and request.toolkit(m.toolkit).has_file)
    artifacts = (a for m in known if m.kind != "file" for a in artifacts_of(request.index, m))
    for artifact in dict.fromkeys(each for each in artifacts if ":" in each.text):
        image = image_of(artifact, proposal.artifact_after(artifact))
        if image and (tags := tags_of(request.catalog, image.repository)):
            yield artifact, tags, image.tag


def _is_incomplete(artifact: Artifact, tags: Tags) -> bool:
    """Put together from variables, and no image even today: `ARG OS=notset` is set by a run."""
    image = image_of(artifact) if len(artifact.pieces) > 1 else None
    return image is not None and tags.status(image.tag.lower()) is Status.NEVER


def _is_shared(proposal: Proposal, artifact: Artifact, tags: Tags, held: Mention, new: str) -> bool:
    """The same infix also serves a release that has no image with the new one."""
    request = proposal.request
    if request.rule.mode in (Mode.ADD, Mode.ROTATE):
        rows = [request.document(m).scopes_at(m.start) for m in proposal.moving_in(artifact)]
        if any(each != request.document(held).scopes_at(held.start) for each in rows):
            return True
    images = (
        image_of(each, proposal.artifact_after(each))
        for each in artifacts_at(request.index, artifact.word.document, artifact.word.start)
        if any(piece.holds(held.path, held.start) for piece in each.pieces)
    )
    return not all(each and new in tags.infixes(each.tag.partition("-")[0]) for each in images)


def _exists(proposal: Proposal, tags: Tags, tag: str, status: Status) -> bool | None:
    """What the registry says, if it has been asked."""
    if "$" in tags.repository or not re.fullmatch(r"[\w.-]+", tag):
        return None
    query = Query(Source.IMAGE, tags.repository, tag)
    answer = proposal.request.catalog.live(query, needed=status is Status.UNKNOWN)
    return bool(answer["exists"]) if answer else None


def _nearest(tags: Tags, tag: str) -> str:
    return f" The nearest: {' or '.join(nearest)}." if (nearest := tags.nearest(tag)) else ""
