"""A path does not install anything. What it leads to must come from somewhere that moves too."""

from collections.abc import Iterator

from upgrader.caching import cached_on_first_argument
from upgrader.index.artifacts import artifacts_at, word_at
from upgrader.index.model import Mention
from upgrader.plan.proposal import Outcome, Proposal, ask
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind


def check_bases(proposal: Proposal) -> Iterator[Outcome]:
    """Ask about `/usr/local/zork-1.2` where only a base image that stays can have put it there."""
    request = proposal.request
    for mention in (m for m in proposal.moving() if m.sets_version and m.is_spelled):
        document = request.document(mention)
        if document.kind is not Kind.DOCKERFILE or not _is_in_path(document, mention):
            continue
        if (base := _fixed_base(proposal, document, mention)) and not _is_installed(
            proposal, document, mention.toolkit
        ):
            title = request.title(mention.toolkit)
            question = (
                f"This folder comes from {base}, which does not change. "
                f"Which image has {title} {proposal.version_after(mention)}?"
            )
            yield ask(mention, "fixed-base", question)


def _is_in_path(document: Document, mention: Mention) -> bool:
    word = word_at(document, mention.start).text
    return word.startswith(("/", "$")) and "/" in word and "://" not in word


def _fixed_base(proposal: Proposal, document: Document, mention: Mention) -> str:
    """The image under a mention's stage, if its tag has a number and the plan leaves it."""
    if (first := document.dockerfile.first_stage_under(mention.start)) is None:
        return ""
    index, written = proposal.request.index, document.dockerfile.source_of(first)
    images = artifacts_at(index, document, document.text.index(written, first.start))
    is_fixed = all(
        "$" not in each.text and any(map(str.isdigit, each.text.partition(":")[2]))
        for each in images
    )
    return images[0].text if is_fixed and not any(map(proposal.moving_in, images)) else ""


@cached_on_first_argument
def _is_installed(proposal: Proposal, document: Document, toolkit: str) -> bool:
    """The version also moves outside a path, in this file or in one that it uses."""
    index = proposal.request.index
    used = (index.project.document(path) for path in index.links.used_by(document.path))
    return any(
        mention.toolkit == toolkit and not mention.only_describes and not _is_in_path(each, mention)
        for each in (document, *used)
        for mention in proposal.moving_within(each, 0, len(each.text))
    )
