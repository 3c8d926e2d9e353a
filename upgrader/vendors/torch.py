"""PyTorch's wheel indexes: which exist, and which torch releases each serves."""

import re
from collections.abc import Iterator
from functools import lru_cache

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.index.model import Mention
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Outcome,
    Proposal,
    ask,
    doubt,
    hazard,
)
from upgrader.syntax.document import Document
from upgrader.vendors.edits import confirmed, written

COMPLETE_SINCE = "1.13.1"  # for older releases the catalog knows only some of the indexes

_TORCH = re.compile(
    r"(?<![a-z_-])(?:py)?torch(?:==|-|:|[_-]?ver(?:sion)?[\"']?[=: ]{1,3}[\"']?)"
    r"(\d\.\d{1,2}\.\d{1,2})(?![\d.]*dev)"
)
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


def check_images(proposal: Proposal) -> Iterator[Outcome]:
    yield from _check(proposal, [m for m in proposal.moving("cuda") if m.kind == "torch image"])


def check_torch(proposal: Proposal) -> Iterator[Outcome]:
    moving = [*proposal.moving("cuda"), *proposal.moving("rocm")]
    yield from _check(proposal, [m for m in moving if m.kind not in ("torch image", "file")])


def _check(proposal: Proposal, mentions: list[Mention]) -> Iterator[Outcome]:
    request = proposal.request
    for mention in (m for m in mentions if _names_index(m) and not m.only_describes):
        torch = torch_at(request.document(mention), mention)
        if torch and not any(torch in swap.old for swap in request.rule.also):
            index = index_name(mention.toolkit, proposal.version_after(mention))
            yield from _check_index(proposal, mention, index, torch)


def _check_index(proposal: Proposal, mention: Mention, index: str, torch: str) -> Iterator[Outcome]:
    releases = proposal.request.catalog.releases("pytorch")
    listed = releases.get(torch, {}).get("indexes", ())
    answer = proposal.request.catalog.live(Query(Source.WHEELS, index, "torch"), needed=not listed)
    if torch in answer["versions"] if answer else index in listed:
        return
    served = versions.ascending(v for v in releases if index in releases[v].get("indexes", ()))
    is_old = versions.compare(torch, COMPLETE_SINCE) < 0
    is_newer_index = bool(served) and versions.compare(served[0], COMPLETE_SINCE) > 0
    if not (answer or (is_newer_index if is_old else listed)):
        yield doubt(mention, f"nothing confirms that the index {index} has torch {torch}")
        return
    remedy = "Choose another index."
    if served:
        nearest = next((v for v in served if versions.compare(v, torch) > 0), served[-1])
        vision = releases[nearest].get("torchvision")
        with_vision = f" and torchvision to {vision}" if vision else ""
        remedy = f"Move torch to {nearest}{with_vision}, under 'also'."
    if mention.kind != "torch image":
        yield hazard(mention, "torch-wheel", f"The index {index} has no torch {torch}.", remedy)
        return
    document = proposal.request.document(mention)
    question = f"PyTorch {torch} was not built for {index}, so there is no such image."
    for each in proposal.moving_within(document, *document.word_at(mention.start)):
        yield ask(each, "no-image", question, remedy)


def _names_index(mention: Mention) -> bool:
    is_short_form = mention.found_by == "spelling cu{compact}"  # PyTorch's way to write it
    return "." in mention.version and (
        is_short_form or mention.kind in ("wheel index", "torch image")
    )


def torch_at(document: Document, mention: Mention) -> str | None:
    """The one torch version that the nearest scope pins."""
    pins = _torch_pins(document)
    spans = (
        [(scope.start, scope.end) for scope in document.scopes_at(mention.start)] if pins else []
    )
    for start, end in (document.line_span(mention.line), *spans, (0, len(document.text))):
        if found := {pin[1] for pin in pins if start <= pin.start() < end}:
            return found.pop() if len(found) == 1 else None
    return None


@lru_cache(maxsize=64)
def _torch_pins(document: Document) -> list[re.Match[str]]:
    lines = document.lines_holding("torch")
    pins = (found for line in lines for found in _TORCH.finditer(document.lowered, *line))
    return [pin for pin in pins if not document.in_comment(pin.start())]
