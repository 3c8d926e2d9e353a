"""CUDA's installers, whose names hold a driver's version that cannot be derived."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader.index.artifacts import word_at
from upgrader.index.model import Mention
from upgrader.index.variables import Piece
from upgrader.plan.also import is_swapped
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Outcome, Proposal, ask, hazard, place
from upgrader.plan.renaming import release_of
from upgrader.vendors.edits import confirmed, unnamed

_ADDRESS = re.compile(r"(?<=://)developer\.(?:download\.)?nvidia\.com/compute/cuda/[\w./]*$")
_DRIVER = re.compile(r"_(?:\d{3}\.[\d.]+|\$[\w{}]+?)_(?:linux|win)\w*")


def name_installers(proposal: Proposal) -> Iterator[Outcome]:
    for mention in unnamed(proposal, "cuda"):
        if mention.kind == "installer" and mention.is_spelled:
            yield from _name_installer(proposal, mention)


def find_stale_drivers(proposal: Proposal) -> Iterator[Outcome]:
    """In `cuda_${VERSION}_520.61.05_linux.run` the driver is still that of the old release."""
    request = proposal.request
    for mention in (m for m in proposal.moving("cuda") if m.kind != "file"):
        for reference, before, after, _ in request.index.flows(mention):
            use = Piece(reference.document, reference.start, reference.end)
            driver = _DRIVER.match(after) if before.endswith("cuda_") else None
            if driver and not is_swapped(proposal, *word_at(use.document, use.start)):
                url = _installers(proposal, mention).get(_platform(driver[0]), "")
                known = f" The new one is {url.rpartition('/')[2]}." if url else ""
                reason = f"This installer's name also holds the old release's driver.{known}"
                yield hazard(place(*use, "cuda"), "no-installer", reason, ALSO_ANSWER)


def _name_installer(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    document, release = proposal.request.document(mention), release_of(proposal, mention)
    start, end = mention.start - len("cuda_"), document.word_at(mention.start)[1]
    old = document.lowered[start:end]
    address = _ADDRESS.search(document.text, word_at(document, start).start, start)
    start = address.start() if address else start
    # The address holds the version too, in a folder.
    together = proposal.moving_within(document, start, mention.end)
    if (url := _installers(proposal, mention).get(_platform(old))) is None:
        question = f"The catalog does not know the name of the CUDA {release} installer."
        yield from (ask(each, "no-installer", question, ALSO_ANSWER) for each in together)
        return
    name = url.partition("://")[2] if address else url.rpartition("/")[2]
    if old.endswith(("_network", "_win10", "_windows")):  # Windows runs it without its `.exe`
        name = name.removesuffix(".exe")
    edits = (Edit(mention.path, start, end, name),)
    reason = f"the installer of CUDA {release}, as it is published"
    yield from (replace(confirmed(proposal, m), edits=edits, reason=reason) for m in together)


def _installers(proposal: Proposal, mention: Mention) -> dict[str, str]:
    facts = proposal.request.catalog.releases("cuda").get(release_of(proposal, mention), {})
    return dict(facts.get("installers", {}))


def _platform(name: str) -> str:
    if "linux" in name:
        return next((f"linux_{cpu}" for cpu in ("sbsa", "ppc64le") if cpu in name), "linux")
    return "windows_network" if "network" in name else "windows_local"
