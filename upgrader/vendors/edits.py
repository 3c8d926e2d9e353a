"""What the vendors' steps share: amending a change, and the CUDA that holds at a place."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Outcome, Proposal
from upgrader.plan.targets import target_for
from upgrader.plan.write import rewrite


def unnamed(proposal: Proposal, *toolkits: str) -> list[Mention]:
    """The versions that move, and whose whole new name no step has given yet."""
    moving = (mention for toolkit in toolkits for mention in proposal.moving(toolkit))
    return [m for m in moving if m.version and m.kind != "file" and not is_named(proposal, m)]


def is_named(proposal: Proposal, mention: Mention) -> bool:
    return proposal.changes[mention].is_confirmed


def release_of(proposal: Proposal, mention: Mention) -> str:
    """The whole release that a mention moves to, as far as it is known."""
    request = proposal.request
    target = request.targets.get(mention.toolkit)
    if target and target.to:
        return target.release
    to = proposal.version_after(mention)
    return target_for(request, request.toolkit(mention.toolkit), None, to).release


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


def cuda_at(proposal: Proposal, mention: Mention, *, suffixes: bool = False) -> str | None:
    """The one CUDA series that holds at a place after the upgrade."""

    def usable(other: Mention) -> bool:
        return suffixes or (other.role is not Role.BUILD and "." in other.version)

    evidence = version_evidence(proposal.request.index, "cuda", mention, usable)
    after = map(proposal.version_after, evidence.mentions if evidence else ())
    found = set(map(versions.series, after))
    return versions.newest(found) if len(set(map(versions.major, found))) == 1 else None
