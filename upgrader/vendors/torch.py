"""PyTorch's wheel indexes: which exist, and which torch releases each serves."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.index.model import Mention
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Outcome,
    Proposal,
    ask,
    doubt,
)
from upgrader.vendors.edits import confirmed, written

_OTHER_HOST = re.compile(r"://[\w-]+\.")


def index_name(toolkit: str, version: str) -> str:
    return f"rocm{version}" if toolkit == "rocm" else "cu" + "".join(versions.parts(version)[:2])


def name_index(proposal: Proposal, mention: Mention, to: str) -> Iterator[Outcome]:
    line = proposal.request.document(mention).line_text(mention.line)
    if _OTHER_HOST.search(line) and "pytorch.org" not in line:
        yield doubt(mention, "nothing confirms that this host has wheels for the new version")
    yield confirmed(proposal, mention)
    known = _indexes(proposal, mention.toolkit)
    if exact := [version for version in known if versions.compare(version, to) == 0]:
        yield from _use_index(
            proposal, mention, to if to in exact else exact[0], proposal.changes[mention].reason
        )
    else:
        yield from _use_nearest_index(proposal, mention, to, known)


def _use_nearest_index(
    proposal: Proposal, mention: Mention, to: str, known: list[str]
) -> Iterator[Outcome]:
    """Not every release has an index; within a CUDA major, that of an earlier one works."""
    name = index_name(mention.toolkit, versions.series(to))
    answer = proposal.request.catalog.live(Query(Source.WHEELS, name, "torch"), needed=True)
    is_covered = mention.toolkit == "cuda" and versions.matches(to, f">=11.6,<={known[-1]}")
    earlier = [v for v in known if versions.matches(v, f">={versions.major(to)},<{to}")]
    if answer and answer["versions"]:
        yield from _use_index(
            proposal, mention, versions.series(to), proposal.changes[mention].reason
        )
    elif is_covered and earlier:
        reason = f"PyTorch has no index {name}; this is the nearest that works"
        yield from _use_index(proposal, mention, earlier[-1], reason)
    elif is_covered or answer:
        later = next((v for v in known if versions.compare(v, to) > 0), known[-1])
        nearest = f"The nearest is {index_name(mention.toolkit, later)}."
        yield ask(mention, "no-wheel", f"PyTorch has no index {name}. {nearest}", ALSO_ANSWER)
    else:
        yield doubt(mention, f"nothing confirms that PyTorch has an index {name}")


def _use_index(
    proposal: Proposal, mention: Mention, version: str, reason: str
) -> Iterator[Outcome]:
    text = version.replace(".", "") if mention.toolkit == "cuda" else version
    yield from written(proposal, mention, text, reason, version)


def _indexes(proposal: Proposal, toolkit: str) -> list[str]:
    """The versions that PyTorch has had an index for."""
    releases = proposal.request.catalog.releases("pytorch").values()
    names = {name for facts in releases for name in facts.get("indexes", ())}
    if toolkit == "rocm":
        return versions.ascending(n.removeprefix("rocm") for n in names if n.startswith("rocm"))
    return versions.ascending(f"{n[2:-1]}.{n[-1]}" for n in names if n.startswith("cu"))
