"""What the vendors' steps share: amending a change, and the CUDA that holds at a place."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader.index.model import Mention
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Outcome, Proposal
from upgrader.plan.renaming import series_at
from upgrader.plan.write import rewrite


def unnamed(proposal: Proposal, *toolkits: str) -> list[Mention]:
    """The versions that move, and whose whole new name no step has given yet."""
    moving = (mention for toolkit in toolkits for mention in proposal.moving(toolkit))
    return [m for m in moving if m.version and m.kind != "file" and not is_named(proposal, m)]


def is_named(proposal: Proposal, mention: Mention) -> bool:
    return proposal.changes[mention].is_confirmed


def written(
    proposal: Proposal, mention: Mention, text: str, reason: str = "", to: str = ""
) -> Iterator[Outcome]:
    """Give a mention the text that the vendor publishes. If it has that text, it stays."""
    reason = reason or proposal.changes[mention].reason
    to = to or proposal.version_after(mention)
    outcome = rewrite(proposal.request, mention, text, reason, to)
    if isinstance(outcome, Change):
        yield replace(outcome, is_confirmed=True)
        return
    if mention in proposal.changes:  # later steps must not see the edit that was proposed
        yield Change(mention, (), reason, to, is_confirmed=True)
    yield outcome


def extended(proposal: Proposal, mention: Mention, *edits: Edit) -> Change:
    """A change with edits for the other parts of its name."""
    change = proposal.changes[mention]
    return replace(change, edits=(*change.edits, *edits))


def confirmed(proposal: Proposal, mention: Mention) -> Change:
    return replace(proposal.changes[mention], is_confirmed=True)


def cuda_at(proposal: Proposal, mention: Mention) -> str | None:
    return series_at(proposal, "cuda", mention)
