"""CUDA's installers and packages, whose names hold numbers that cannot be derived."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index.artifacts import word_at
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Outcome,
    Proposal,
    ask,
)
from upgrader.vendors.edits import confirmed, release_of, unnamed, written

_URL_START = re.compile(r"(?<=://)developer\.(?:download\.)?nvidia\.com/compute/cuda/[\w./]*$")
_PACKAGE = re.compile(r"(?P<prefix>cuda-|lib)(?P<name>[a-z\d-]+?)(?P<dev>-dev|-devel)?-$")
_PINNED = re.compile(r"[=_-](\d+(?:\.\d+){2,3})")
_BUILD_NUMBER = re.compile(r"-\d{2,3}\b|=\d")
_PINNED_BY_VARIABLE = re.compile(r"cuda-([a-z][^\s=]*)=\S*$")
_MOST_UPDATES = 9
# These were `cuda-cufft-10-2` and are `libcufft-11-0`.
_LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse", "npp", "nvjpeg")
_METAPACKAGES = (
    "command-line-tools",
    "libraries",
    "minimal-build",
    "toolkit",
    "compiler",
    "runtime",
)


def name_installers(proposal: Proposal) -> Iterator[Outcome]:
    installers = (m for m in unnamed(proposal, "cuda") if m.kind == "installer" and m.is_spelled)
    folders = {folder for each in installers for folder in _address(proposal, each)[1]}
    for mention in unnamed(proposal, "cuda"):
        if mention.role is Role.BUILD or mention in folders:
            continue
        release, numbers = release_of(proposal, mention), versions.numbers(mention.version)
        if numbers[0] >= 11 and len(numbers) > 2 and numbers[2] > _MOST_UPDATES:
            yield from _name_component(proposal, mention, release)
        elif not mention.is_spelled:
            has_build_number = _BUILD_NUMBER.match(
                proposal.request.document(mention).text, mention.end
            )
            if has_build_number or (
                versions.major(release) >= 11 and _pins_part(proposal, mention)
            ):
                yield from _ask_for_component(proposal, mention, release)
        elif mention.kind == "installer":
            yield from _name_installer(proposal, mention, release)
        elif mention.kind == "package":
            yield from _name_package(proposal, mention, release)
        elif mention.kind == "local repository":
            question = "This installer's name holds a driver version. What is the new name?"
            yield ask(mention, "local-repository", question, ALSO_ANSWER)


def _pins_part(proposal: Proposal, mention: Mention) -> bool:
    """Until CUDA 11, `cuda-cudart-10-2=$CUDA_VERSION-1` could use the toolkit's own version."""
    if len(versions.parts(mention.version)) < 3 or mention.form in ("{major}", "{minor}"):
        return False
    pins = (_PINNED_BY_VARIABLE.search(f.before) for f in proposal.request.index.flows(mention))
    return any(pin and not pin[1].startswith(_METAPACKAGES) for pin in pins)


def _name_component(proposal: Proposal, mention: Mention, release: str) -> Iterator[Outcome]:
    """12.4.99 is no release of CUDA, but the version of one of its parts."""
    words = re.split(r"[\W_]", mention.name.lower())
    known = (v for word in words if (v := _component_version(proposal, word, release)))
    if version := next(known, None):
        yield from written(proposal, mention, version, f"its version in CUDA {release}")
    else:
        yield from _ask_for_component(proposal, mention, release)


def _component_version(proposal: Proposal, name: str, release: str) -> str | None:
    known = proposal.request.catalog.releases("cuda").get(release, {}).get("components", {})
    version = release if name in _METAPACKAGES else known.get(name) or known.get(f"lib{name}")
    return version if version and len(versions.parts(version)) >= 3 else None


def _ask_for_component(proposal: Proposal, mention: Mention, release: str) -> Iterator[Outcome]:
    question = f"Each part of CUDA has a version of its own. What is this one's in {release}?"
    yield ask(mention, "component-version", question, ALSO_ANSWER)


def _name_installer(proposal: Proposal, mention: Mention, release: str) -> Iterator[Outcome]:
    document = proposal.request.document(mention)
    start, end = mention.start - len("cuda_"), document.word_at(mention.start)[1]
    old = document.lowered[start:end]
    if "linux" in old:
        platform = next((f"linux_{cpu}" for cpu in ("sbsa", "ppc64le") if cpu in old), "linux")
    else:
        platform = "windows_network" if "network" in old else "windows_local"
    url = (
        proposal.request.catalog.releases("cuda")
        .get(release, {})
        .get("installers", {})
        .get(platform)
    )
    first, folders = _address(proposal, mention)
    if url is None:
        question = f"The catalog does not know the name of the CUDA {release} installer."
        for each in (mention, *folders):
            yield ask(each, "no-installer", question, ALSO_ANSWER)
        return
    reason = f"the installer of CUDA {release}, as it is published"
    name = url.partition("://")[2] if first < start else url.rpartition("/")[2]
    if old.endswith(("_network", "_win10", "_windows")):  # Windows runs it without its `.exe`
        name = name.removesuffix(".exe")
    edit = Edit(mention.path, first, end, name)
    yield replace(confirmed(proposal, mention), edits=(edit,), reason=reason)
    yield from (replace(confirmed(proposal, each), edits=(), reason=reason) for each in folders)


def _address(proposal: Proposal, installer: Mention) -> tuple[int, list[Mention]]:
    """Where an installer's name starts, with NVIDIA's address, and the versions in that."""
    document, start = proposal.request.document(installer), installer.start - len("cuda_")
    address = _URL_START.search(document.text, word_at(document, start).start, start)
    first = address.start() if address else start
    return first, proposal.moving_within(document, first, start)


def _name_package(proposal: Proposal, mention: Mention, release: str) -> Iterator[Outcome]:
    document = proposal.request.document(mention)
    start = document.word_at(mention.start)[0]
    package = _PACKAGE.fullmatch(document.text, start, mention.start)
    if package is None:
        return
    name, edits = package["name"], list(proposal.changes[mention].edits)
    if name == "cublas" and versions.series(release) in ("10.1", "10.2"):
        question = "For CUDA 10.1 and 10.2 cuBLAS is 'libcublas10', with versions of its own."
        yield ask(mention, "package-name", question, ALSO_ANSWER)
        return
    if name in _LIBRARIES and package["prefix"] == "cuda-" and versions.major(release) >= 11:
        edits.append(Edit(mention.path, *package.span("prefix"), "lib"))
    if pinned := _PINNED.match(document.text, mention.end):
        if (version := _component_version(proposal, name, release)) is None:
            yield from _ask_for_component(proposal, mention, release)
            return
        edits.append(Edit(mention.path, *pinned.span(1), version))
    elif document.text.startswith(("=$", "-$"), mention.end):
        pin = word_at(document, mention.end + 1)._replace(start=mention.end + 1)
        sources = proposal.request.index.variables.sources(pin)
        if not any(proposal.moving_within(*piece) for piece in sources):
            yield from _ask_for_component(proposal, mention, release)
            return
    yield replace(proposal.changes[mention], edits=tuple(edits))
