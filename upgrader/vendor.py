"""The names of CUDA, cuDNN and PyTorch that the data under rules/ has no form for.

Each is parsed out of a longer text, or chosen by more conditions than a template should have.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog import builds
from upgrader.catalog.queries import Query, Source
from upgrader.index.artifacts import artifacts_of, word_at
from upgrader.index.model import Mention, Role
from upgrader.index.variables import Piece
from upgrader.plan.also import is_swapped
from upgrader.plan.checksums import vouched_downloads
from upgrader.plan.model import Edit
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Change,
    Group,
    Outcome,
    Proposal,
    ask,
    doubt,
    hazard,
    place,
)
from upgrader.plan.renaming import facts_of, release_of
from upgrader.plan.vendor_names import confirmed, unnamed, written
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind

# Versions that no toolkit file can spell, since they stand in lists, each with what reads them.
LISTED = {"sm": "cuda"}
WHEELS_FOR = "cuda"  # `check` compares the wheels that are named for it with the image

_ARCH_LIST = (
    r"(?:cuda_?arch(?:_list|itectures|s|_bin)?|compute_capabilities)"
    r"[\"']?[=: ]{1,3}[\"']?([\d.;, +ptxrealviu-]{2,200})"
)
_GENCODE = r"(?:arch=|-arch[= ])(?:compute|sm)_(\d{2,3})"
_ADDRESS = r"(?<=://)developer\.(?:download\.)?nvidia\.com/compute/cuda/[\w./]*$"
_DRIVER = r"_(?:\d{3}\.[\d.]+|\$[\w{}]+?)_(?:linux|win)\w*"
_PACKAGE = r"(?:cuda-|lib)([a-z\d-]+?)(?:-dev|-devel)?-"
_ARCHIVE = r"cudnn-(?:linux|windows)-\w+-(\d+\.\d+\.\d+)[\w.]*-archive\.(?:tar\.xz|zip)"
_MOST_UPDATES, _SHA256_DIGITS = 9, 64


def architectures(document: Document, toolkit: str) -> Iterator[Mention]:
    """Each GPU architecture that a file compiles for whatever its CUDA, as in `sm_70`."""
    lines = sorted({*document.lines_holding("arch"), *document.lines_holding("capab")})
    text, seen = document.lowered, set()

    def spans(pattern: str, within: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [
            each.span(1) for span in within for each in re.compile(pattern).finditer(text, *span)
        ]

    listed = spans(r"(\d{1,2}\.\d|\d{2,3})", spans(_ARCH_LIST, lines))
    for start, end in spans(_GENCODE, lines) + listed:
        key = (number := text[start:end], *document.scopes_at(start))
        if not (key in seen or document.in_comment(start) or _is_gated(document, start)):
            seen.add(key)
            yield replace(place(document, start, end, toolkit), version=number.replace(".", ""))


def _is_gated(document: Document, offset: int) -> bool:
    """A branch on the CUDA version has its own answer for the new one."""
    branches = (scope for scope in document.scopes_at(offset) if scope.is_branch)
    headers = [document.lowered[scope.start : scope.header_end] for scope in branches]
    headers += _conditions_above(document, offset) if document.kind is Kind.PROGRAM else ()
    return any(re.search(r"cu|nvcc|^\s*else\b", header) or not header for header in headers)


def _conditions_above(document: Document, offset: int) -> Iterator[str]:
    """Program source is not parsed, so its indentation shows which branches hold a line."""
    depth = None
    for line in map(document.line_text, range(document.line_of(offset), 0, -1)):
        indent = len(line) - len(line.lstrip())
        if line.strip() and (depth is None or indent < depth):
            depth = indent
            if re.match(r"\s*(?:if|elif|else)\b", line):
                yield line.lower()
        if depth == 0:
            return


def is_wheel(document: Document, mention: Mention) -> bool:
    word = document.lowered[slice(*document.word_at(mention.start))]
    return mention.kind in ("wheel index", "cupy") or bool(re.search(r"[a-z][-_]cu\d\d$", word))


def name_installers(proposal: Proposal) -> Iterator[Outcome]:
    """Their names hold a driver's version, which cannot be derived."""
    moving = unnamed(proposal, proposal.moving("cuda"))
    for mention in (m for m in moving if m.kind == "installer" and m.is_spelled):
        document, release = proposal.request.document(mention), release_of(proposal, mention)
        start, end = mention.start - len("cuda_"), document.word_at(mention.start)[1]
        old = document.lowered[start:end]
        address = re.compile(_ADDRESS).search(document.text, word_at(document, start).start, start)
        start = address.start() if address else start
        together = proposal.moving_within(document, start, mention.end)  # a folder has it too
        if not (url := _installer(proposal, mention, old)):
            question = f"The catalog does not know the name of the CUDA {release} installer."
            yield from (ask(each, "no-installer", question, ALSO_ANSWER) for each in together)
            continue
        name = url.partition("://")[2] if address else url.rpartition("/")[2]
        if old.endswith(("_network", "_win10", "_windows")):  # Windows runs it without its `.exe`
            name = name.removesuffix(".exe")
        edits = (Edit(mention.path, start, end, name),)
        reason = f"the installer of CUDA {release}, as it is published"
        yield from (replace(confirmed(proposal, m), edits=edits, reason=reason) for m in together)


def find_stale_drivers(proposal: Proposal) -> Iterator[Outcome]:
    """In `cuda_${VERSION}_520.61.05_linux.run` the driver is still that of the old release."""
    for mention in (m for m in proposal.moving("cuda") if m.kind != "file"):
        for reference, before, after, _ in proposal.request.index.flows(mention):
            use = Piece(reference.document, reference.start, reference.end)
            driver = re.match(_DRIVER, after) if before.endswith("cuda_") else None
            if driver and not is_swapped(proposal, *word_at(use.document, use.start)):
                name = _installer(proposal, mention, driver[0]).rpartition("/")[2]
                known = f" The new one is {name}." if name else ""
                reason = f"This installer's name also holds the old release's driver.{known}"
                yield hazard(place(*use, "cuda"), "no-installer", reason, ALSO_ANSWER)


def _installer(proposal: Proposal, mention: Mention, old: str) -> str:
    """The address of the new one that is for the same platform; empty if it is not known."""
    platform = "windows_network" if "network" in old else "windows_local"
    if "linux" in old:
        platform = next((f"linux_{cpu}" for cpu in ("sbsa", "ppc64le") if cpu in old), "linux")
    return str(facts_of(proposal, mention).get("installers", {}).get(platform, ""))


def name_components(proposal: Proposal) -> Iterator[Outcome]:
    """From CUDA 11 each part has a version of its own: 12.4.1 has cuBLAS 12.4.5.8."""
    for mention in unnamed(proposal, proposal.moving("cuda")):
        if mention.role is Role.BUILD or (found := _component(proposal, mention)) is None:
            continue
        (names, pin), release = found, release_of(proposal, mention)
        known = facts_of(proposal, mention).get("components", {})
        known = known | dict.fromkeys(_metapackages(proposal), release)
        new = (known.get(name) or known.get(f"lib{name}", "") for name in names)
        if (version := next((each for each in new if each.count(".") >= 2), None)) is None:
            question = (
                f"Each part of CUDA has a version of its own. What is this one's in {release}?"
            )
            yield ask(mention, "component-version", question, ALSO_ANSWER)
        elif pin:
            change = proposal.changes[mention]
            yield replace(change, edits=(*change.edits, Edit(mention.path, *pin.span(1), version)))
        else:
            yield from written(proposal, mention, version, f"its version in CUDA {release}")


def _component(
    proposal: Proposal, mention: Mention
) -> tuple[list[str], re.Match[str] | None] | None:
    """If a part is pinned here: the words that may name it, and its version if that comes after."""
    index, document = proposal.request.index, proposal.request.document(mention)
    text, numbers = document.text, versions.numbers(mention.version)
    if numbers[0] >= 11 and len(numbers) > 2 and numbers[2] > _MOST_UPDATES:
        return re.split(r"[\W_]", mention.name.lower()), None  # 12.4.99 is no release of CUDA
    if not mention.is_spelled:
        # Until CUDA 11, `cuda-cudart-10-2=$CUDA_VERSION-1` could use the toolkit's own version.
        is_past = len(numbers) > 2 and versions.major(proposal.version_after(mention)) >= 11
        flows = index.flows(mention) if is_past else ()
        pins = filter(None, (re.search(r"cuda-([a-z][^\s=]*)=\S*$", f.before) for f in flows))
        is_part = any(not pin[1].startswith(_metapackages(proposal)) for pin in pins)
        has_build = re.compile(r"-\d{2,3}\b|=\d").match(text, mention.end)
        return ([], None) if is_part or has_build else None
    package = re.compile(_PACKAGE).fullmatch(
        text, document.word_at(mention.start)[0], mention.start
    )
    if mention.kind != "package" or not package:
        return None
    if pin := re.compile(r"[=_-](\d+(?:\.\d+){2,3})").match(text, mention.end):
        return [package[1]], pin  # as in `cuda-cudart-11-8=11.8.89-1`
    if not text.startswith(("=$", "-$"), mention.end):
        return None
    variable = word_at(document, mention.end + 1)._replace(start=mention.end + 1)
    is_moved = any(proposal.moving_within(*piece) for piece in index.variables.sources(variable))
    return None if is_moved else ([], None)


def _metapackages(proposal: Proposal) -> tuple[str, ...]:
    """These have the toolkit's own version."""
    return tuple(proposal.request.catalog.data("cuda")["metapackages"])


def name_wheels(proposal: Proposal) -> Iterator[Outcome]:
    moving = unnamed(proposal, [*proposal.moving("cuda"), *proposal.moving("rocm")])
    for mention in (m for m in moving if "." in m.version):
        document = proposal.request.document(mention)
        line = document.line_text(mention.line)
        is_installed = "pip" in line or document.path.endswith((".txt", ".toml"))
        if re.search(r"\s[\w/-]+/whl/[a-z]+$", document.before(mention.start)):
            continue  # a folder in which the project builds an index of its own
        # A dotted variable that reaches an index's name is reshaped on its way there.
        if mention.kind == "wheel index" and (mention.is_spelled or mention.form != "{version}"):
            if re.search(r"://[\w-]+\.", line) and "pytorch.org" not in line:
                yield doubt(
                    mention, "nothing confirms that this host has wheels for the new version"
                )
            yield from _name_index(proposal, mention)
        elif is_installed and document.text.endswith("-cu", 0, mention.start):  # `spconv-cu124`
            yield doubt(mention, "nothing confirms that a package of the new name exists")


def _name_index(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    """Not every release has an index at PyTorch; that of an earlier one may work."""
    catalog, to = proposal.request.catalog, release_of(proposal, mention)
    subject, reason = (catalog, "pytorch", mention.toolkit), ""
    index, query = builds.index_for(*subject, to), builds.index_query(*subject, versions.series(to))
    is_own = index and versions.compare(index, to) == 0
    answer = None if is_own else catalog.live(query, needed=True)
    if answer and answer["versions"]:
        index = versions.series(to)
    elif not is_own:
        reason = f"PyTorch has no index {query.subject}; this is the nearest that works"
    yield confirmed(proposal, mention)
    if index:
        text = index.replace(".", "") if mention.toolkit == "cuda" else index
        yield from written(proposal, mention, text, reason, index)
    elif index == "" or answer:
        known = builds.indexes(*subject)
        later = next((each for each in known if versions.compare(each, to) > 0), known[-1])
        nearest = builds.index_query(*subject, later).subject
        question = f"PyTorch has no index {query.subject}. The nearest is {nearest}."
        yield ask(mention, "no-wheel", question, ALSO_ANSWER)
    else:
        yield doubt(mention, f"nothing confirms that PyTorch has an index {query.subject}")


def name_checksums(proposal: Proposal) -> Iterator[Outcome]:
    """NVIDIA's manifests give those of cuDNN's archives."""
    request, is_due = proposal.request, proposal.moving("cudnn") or proposal.moving("cuda")
    for checksum, mentions in vouched_downloads(proposal) if is_due else ():
        artifacts = (each for m in mentions for each in artifacts_of(request.index, m))
        found = (re.search(_ARCHIVE, proposal.artifact_after(each)) for each in artifacts)
        archives = {each[0]: each[1] for each in found if each}
        if len(archives) != 1 or len(checksum.text) != _SHA256_DIGITS:
            continue
        name, label = archives.popitem()
        answer = request.catalog.live(Query(Source.REDIST, "cudnn", label), needed=True)
        if answer and (known := answer["files"].get(name)):
            new = place(*checksum, mentions[0].toolkit)
            edits = (Edit(new.path, new.start, new.end, known),)
            yield Change(new, edits, "the checksum in NVIDIA's manifest", follows=tuple(mentions))
            yield Group((*mentions, new))


NAMING = (name_installers, name_components, name_wheels, name_checksums)
