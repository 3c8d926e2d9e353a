"""Wheels that are built for one CUDA or ROCm, and named for it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index.model import Mention
from upgrader.plan.model import Edit
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Outcome,
    Proposal,
    ask,
    doubt,
)
from upgrader.vendors.edits import confirmed, release_of, unnamed
from upgrader.vendors.torch import name_index


def name_wheels(proposal: Proposal) -> Iterator[Outcome]:
    for mention in unnamed(proposal, "cuda", "rocm"):
        to = release_of(proposal, mention)
        # A dotted variable that reaches an index's name is reshaped on its way there.
        is_index = mention.kind == "wheel index" and (
            mention.is_spelled or mention.form != "{version}"
        )
        if is_index and "." in mention.version:
            yield from name_index(proposal, mention, to)
        elif mention.kind == "cupy" and mention.is_spelled:
            yield from _name_cupy(proposal, mention, to)
        elif _is_third_party_wheel(proposal, mention):
            yield doubt(mention, "nothing confirms that a package of the new name exists")
        elif mention.kind == "pytorch-cuda":
            yield from _check_conda_package(proposal, mention, to)
        elif mention.form == "{major}" and versions.major(to) >= 13:
            yield from _drop_suffix(proposal, mention)


def _is_third_party_wheel(proposal: Proposal, mention: Mention) -> bool:
    """Such as `spconv-cu124`."""
    document = proposal.request.document(mention)
    is_installed = "pip" in document.line_text(mention.line) or document.path.endswith(
        (".txt", ".toml")
    )
    return (
        is_installed and "." in mention.version and document.text.endswith("-cu", 0, mention.start)
    )


def _name_cupy(proposal: Proposal, mention: Mention, to: str) -> Iterator[Outcome]:
    end = mention.end + proposal.request.document(mention).text.startswith("x", mention.end)
    names = ("".join(versions.parts(to)[:2]), f"{versions.major(to)}x")
    published = (
        name
        for name in names
        if f"cupy-cuda{name}" in proposal.request.catalog.data("pytorch")["cupy"]
    )
    if name := next(published, None):
        edit = Edit(mention.path, mention.start, end, name)
        yield replace(
            confirmed(proposal, mention), edits=(edit,), reason=f"CuPy's package for CUDA {to}"
        )
    else:
        yield ask(mention, "no-wheel", f"CuPy has no known package for CUDA {to}.", ALSO_ANSWER)


def _check_conda_package(proposal: Proposal, mention: Mention, to: str) -> Iterator[Outcome]:
    published = proposal.request.catalog.data("pytorch")["pytorch-cuda"]
    if versions.series(to) not in published and versions.compare(to, published[0]) > 0:
        question = f"There is no pytorch-cuda {versions.series(to)}, only {', '.join(published)}."
        yield ask(mention, "no-wheel", question, f"Install PyTorch with pip. Or: {ALSO_ANSWER}")


def _drop_suffix(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    """`nvidia-cublas-cu13` exists, but as a stub: the real wheel is `nvidia-cublas`."""
    document = proposal.request.document(mention)
    start = document.word_at(mention.start)[0]
    name = document.lowered[start : mention.start].replace("_", "-")
    if not (name.startswith("nvidia-") and name.endswith("-cu")) or re.search("cudnn|nccl", name):
        return
    is_known = (
        name.removesuffix("-cu")
        in proposal.request.catalog.data("pytorch")["wheels_without_cu13_suffix"]
    )
    if is_known and not re.match(r" ?[=~<]", document.text[mention.end : mention.end + 2]):
        reason = "from CUDA 13 this wheel has no suffix"
        edit = Edit(mention.path, mention.start - len("-cu"), mention.end, "")
        yield replace(confirmed(proposal, mention), edits=(edit,), reason=reason)
    else:
        question = "From CUDA 13 most of NVIDIA's wheels have no suffix, and other versions."
        yield ask(mention, "wheel-name", f"{question} What replaces this one?", ALSO_ANSWER)
