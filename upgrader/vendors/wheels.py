"""Wheels that are built for one CUDA or ROCm, and named for it."""

import re

from upgrader import versions
from upgrader.index.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import ALSO_ANSWER
from upgrader.vendors.torch import name_index


def name_wheels(draft: Draft) -> None:
    for mention in [*draft.changes("cuda"), *draft.changes("rocm")]:
        if mention in draft.confirmed or mention not in draft.new_versions:
            continue
        to = draft.releases.get(mention.toolkit) or draft.version_after(mention)
        # A dotted variable that reaches an index's name is reshaped on its way there.
        is_index = mention.kind == "wheel index" and (
            mention.is_spelled or mention.form != "{version}"
        )
        if is_index and "." in mention.version:
            name_index(draft, mention, to)
        elif mention.kind == "cupy" and mention.is_spelled:
            _name_cupy(draft, mention, to)
        elif _is_third_party_wheel(draft, mention):
            draft.doubt(mention, "nothing confirms that a package of the new name exists")
        elif mention.kind == "pytorch-cuda":
            _check_conda_package(draft, mention, to)
        elif mention.form == "{major}" and versions.major(to) >= 13:
            _drop_suffix(draft, mention)


def _is_third_party_wheel(draft: Draft, mention: Mention) -> bool:
    """Such as `spconv-cu124`."""
    document = draft.document(mention)
    is_installed = "pip" in document.line_text(mention.line) or document.path.endswith(
        (".txt", ".toml")
    )
    return (
        is_installed and "." in mention.version and document.text.endswith("-cu", 0, mention.start)
    )


def _name_cupy(draft: Draft, mention: Mention, to: str) -> None:
    end = mention.end + draft.document(mention).text.startswith("x", mention.end)
    names = ("".join(versions.parts(to)[:2]), f"{versions.major(to)}x")
    published = (
        name for name in names if f"cupy-cuda{name}" in draft.catalog.data("pytorch")["cupy"]
    )
    if name := next(published, None):
        draft.rewrite(mention, mention.start, end, name, f"CuPy's package for CUDA {to}")
    else:
        draft.ask(mention, "no-wheel", f"CuPy has no known package for CUDA {to}.", ALSO_ANSWER)


def _check_conda_package(draft: Draft, mention: Mention, to: str) -> None:
    published = draft.catalog.data("pytorch")["pytorch-cuda"]
    if versions.series(to) not in published and versions.compare(to, published[0]) > 0:
        question = f"There is no pytorch-cuda {versions.series(to)}, only {', '.join(published)}."
        draft.ask(mention, "no-wheel", question, f"Install PyTorch with pip. Or: {ALSO_ANSWER}")


def _drop_suffix(draft: Draft, mention: Mention) -> None:
    """`nvidia-cublas-cu13` exists, but as a stub: the real wheel is `nvidia-cublas`."""
    document = draft.document(mention)
    start = document.word_at(mention.start)[0]
    name = document.lowered[start : mention.start].replace("_", "-")
    if not (name.startswith("nvidia-") and name.endswith("-cu")) or re.search("cudnn|nccl", name):
        return
    is_known = (
        name.removesuffix("-cu") in draft.catalog.data("pytorch")["wheels_without_cu13_suffix"]
    )
    if is_known and not re.match(r" ?[=~<]", document.text[mention.end : mention.end + 2]):
        reason = "from CUDA 13 this wheel has no suffix"
        draft.rewrite(mention, mention.start - len("-cu"), mention.end, "", reason)
    else:
        question = "From CUDA 13 most of NVIDIA's wheels have no suffix, and other versions."
        draft.ask(mention, "wheel-name", f"{question} What replaces this one?", ALSO_ANSWER)
