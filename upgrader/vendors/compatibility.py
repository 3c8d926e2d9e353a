"""What a new CUDA may no longer work with: compilers, libraries and NGC's images."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.index.model import Mention
from upgrader.plan.also import is_swapped
from upgrader.plan.proposal import (
    Outcome,
    Proposal,
    ask,
    hazard,
)
from upgrader.vendors import LIBRARIES
from upgrader.vendors.edits import cuda_at
from upgrader.vendors.gpus import architectures as architectures
from upgrader.vendors.gpus import moving_cuda

_NGC_IMAGE = re.compile(r"nvcr\.io/nvidia/[\w-]{1,40}:\d\d\.\d\d[\w-]{0,40}")


def check(proposal: Proposal) -> Iterator[Outcome]:
    moved = [mention for mention in proposal.moving("cuda") if mention.sets_version]
    yield from _check_ngc_images(proposal, moved)
    if moved or proposal.moving("gcc"):
        yield from _check_compiler(proposal)
    for library in (each for each in LIBRARIES if moved or proposal.moving(each)):
        yield from _check_library(proposal, library, is_in_name=False)


def check_library_names(proposal: Proposal) -> Iterator[Outcome]:
    for library in LIBRARIES:
        yield from _check_library(proposal, library, is_in_name=True)


def _check_ngc_images(proposal: Proposal, moved: list[Mention]) -> Iterator[Outcome]:
    """Their tags are dates, so no edit reaches the CUDA inside."""
    for mention in (m for m in moved if "nvcr.io" in proposal.request.document(m).text):
        document = proposal.request.document(mention)
        rows = (s for s in document.scopes_at(mention.start) if s.kind == "matrix row")
        for image in (_NGC_IMAGE.search(document.text, row.start, row.end) for row in rows):
            if image and not is_swapped(proposal, document, *image.span()):
                reason = f"This row runs in {image[0]}, which brings its own CUDA."
                remedy = f"Name the tag for CUDA {proposal.version_after(mention)} under 'also'."
                yield hazard(mention, "ngc-image", reason, remedy)


def _check_compiler(proposal: Proposal) -> Iterator[Outcome]:
    for gcc in _near_changes(proposal, "gcc"):
        cuda = cuda_at(proposal, gcc) if proposal.request.index.in_file("cuda", gcc.path) else None
        newest = facts.series_facts(proposal.request.catalog, cuda).get("gcc_max") if cuda else None
        used = versions.major(proposal.version_after(gcc))
        if newest and used > newest and (gcc in proposal.changes or moving_cuda(proposal, gcc)):
            question = f"CUDA {cuda} supports GCC up to {newest}, not {used}."
            yield hazard(gcc, "compiler", question, f"Use GCC {newest}, or a newer CUDA.")


def _check_library(proposal: Proposal, library: str, *, is_in_name: bool) -> Iterator[Outcome]:
    asked = set()
    for mention in _near_changes(proposal, library):
        document, version = proposal.request.document(mention), proposal.version_after(mention)
        # In `nvidia-cudnn-cu12==9.1.0.70` the CUDA major is part of the same name.
        in_name = proposal.request.index.within(
            "cuda", document, mention.start - len("12=="), mention.start
        )
        if bool(in_name) != is_in_name:
            continue
        moving = [each for each in (mention, *in_name) if each in proposal.changes]
        if (mention.path, mention.line) in asked or not (moving or moving_cuda(proposal, mention)):
            continue
        cuda = proposal.version_after(in_name[0]) if in_name else cuda_at(proposal, mention)
        if cuda and facts.lacks_build(proposal.request.catalog, library, version, cuda):
            asked.add((mention.path, mention.line))
            title = proposal.request.title(library)
            question = f"{title} {version} is not built for CUDA {versions.major(cuda)}."
            nearest = facts.nearest_library(proposal.request.catalog, library, version, cuda)
            remedy = f"Add '{library}: {nearest}' under 'upgrade'." if nearest else "Move it too."
            for each in moving if in_name else ():
                yield ask(each, "no-build", question, remedy)
            if not in_name:
                yield hazard(mention, "library-build", question, remedy)


def _near_changes(proposal: Proposal, toolkit: str) -> list[Mention]:
    """Its pins in the files where it or CUDA changes, and in the files that those use."""
    paths = {mention.path for name in ("cuda", toolkit) for mention in proposal.moving(name)}
    paths |= {used for path in paths for used in proposal.request.index.links.used_by(path)}
    found = (m for path in sorted(paths) for m in proposal.request.index.in_file(toolkit, path))
    return [mention for mention in found if mention.sets_version]
