"""Wheels that are built for one CUDA or ROCm, and named for it."""

from collections.abc import Iterator

from upgrader.index.model import Mention
from upgrader.plan.proposal import (
    Outcome,
    Proposal,
    doubt,
)
from upgrader.plan.renaming import release_of
from upgrader.vendors.edits import unnamed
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
        elif _is_third_party_wheel(proposal, mention):
            yield doubt(mention, "nothing confirms that a package of the new name exists")


def _is_third_party_wheel(proposal: Proposal, mention: Mention) -> bool:
    """Such as `spconv-cu124`."""
    document = proposal.request.document(mention)
    is_installed = "pip" in document.line_text(mention.line) or document.path.endswith(
        (".txt", ".toml")
    )
    return (
        is_installed and "." in mention.version and document.text.endswith("-cu", 0, mention.start)
    )
