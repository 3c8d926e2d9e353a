"""The CUDA that a library's build is labelled with, as in `8.9.6.50-1+cuda12.2`."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.queries import Query, Source
from upgrader.index import notation
from upgrader.index.artifacts import artifacts_at
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention
from upgrader.plan.proposal import ALSO_ANSWER, Change, Note, Outcome, Proposal, ask, doubt, keep
from upgrader.vendors import LIBRARIES
from upgrader.vendors.edits import confirmed, cuda_at, written

_APT_PACKAGES = {"cudnn": "libcudnn{major}", "nccl": "libnccl2", "tensorrt": "libnvinfer{major}"}


def name_builds(proposal: Proposal) -> Iterator[Outcome]:
    index, changes = proposal.request.index, proposal.changes
    moving = (m for name in ("cuda", *LIBRARIES) for m in proposal.moving(name) if m.kind != "file")
    for path in sorted({mention.path for mention in moving}):
        for suffix in index.in_file("cuda", path):
            is_settled = suffix in changes and (
                changes[suffix].is_confirmed or not changes[suffix].to
            )
            if suffix.kind != "build" or not suffix.is_spelled or is_settled:
                continue
            library = _library_of(proposal, suffix)
            if library and (suffix in changes or (library in changes and changes[library].to)):
                yield from _use_published_build(proposal, suffix, library)
            elif suffix in changes:
                yield doubt(suffix, "nothing confirms that this build exists")


def _library_of(proposal: Proposal, suffix: Mention) -> Mention | None:
    """The version that a suffix labels: in the same word, or in a variable that the word uses."""
    index = proposal.request.index
    candidates = (
        mention
        for artifact in artifacts_at(index, proposal.request.document(suffix), suffix.start)
        for piece in reversed(artifact.pieces)
        for library in LIBRARIES
        for mention in reversed(index.within(library, *piece))
    )
    return next((mention for mention in candidates if "." in mention.version), None)


def _use_published_build(
    proposal: Proposal, suffix: Mention, library: Mention
) -> Iterator[Outcome]:
    catalog = proposal.request.catalog
    version, cuda = proposal.version_after(library), _cuda_wanted(proposal, suffix)
    name = f"{proposal.request.title(library.toolkit)} {version}"
    moving = [mention for mention in (suffix, library) if mention in proposal.changes]
    yield from (confirmed(proposal, mention) for mention in moving)
    sure, seen = _builds(proposal, library, suffix, version)
    build = _closest(sure + seen, cuda, notation.precision(suffix.form, suffix.version))
    if build is None and _is_known_to_lack(proposal, library, cuda, sure):
        nearest = facts.nearest_library(catalog, library.toolkit, version, cuda)
        answer = f"Move 'cuda' in the same rule. Or: {ALSO_ANSWER}"
        if nearest and library not in moving:
            answer = f"Add '{library.toolkit}: {nearest}' under 'upgrade'."
        question = f"{name} has no build for CUDA {cuda}."
        yield from (ask(mention, "no-build", question, answer) for mention in moving)
        return
    if build == suffix.version and library not in moving:
        yield keep(suffix, f"{name} has no build for CUDA {cuda}; this one works with it")
        if newer := facts.library_built_for(catalog, library.toolkit, cuda):
            yield Note(
                f"For CUDA {cuda}'s own build, add '{library.toolkit}: {newer}' to 'upgrade'."
            )
    if build and versions.compare(build, proposal.version_after(suffix)) != 0:
        reason = f"{name} is published as built for CUDA {build}"
        for each in written(proposal, suffix, build, reason, build):
            yield replace(each, follows=(library,)) if isinstance(each, Change) else each
        moving.append(suffix)
    if build not in sure:
        why = f"nothing confirms a build of {name} for CUDA {build or cuda}"
        yield from (doubt(mention, why) for mention in moving)


def _cuda_wanted(proposal: Proposal, suffix: Mention) -> str:
    """A suffix that lagged behind the toolkit follows it into a new major."""
    own, target = proposal.version_after(suffix), proposal.request.targets.get("cuda")
    around = cuda_at(proposal, suffix) if target and target.to else None
    if around is None or target is None or versions.major(around) == versions.major(own):
        return own
    return around if versions.compare(around, target.release) == 0 else own


def _is_known_to_lack(proposal: Proposal, library: Mention, cuda: str, sure: list[str]) -> bool:
    catalog, version = proposal.request.catalog, proposal.version_after(library)
    # Beside its own CUDA major, a release is built only for the last minor of the one before.
    is_odd = versions.major(cuda) >= 11 and not facts.ends_major(catalog, cuda)
    return bool(sure and is_odd) or facts.lacks_build(catalog, library.toolkit, version, cuda)


def _builds(
    proposal: Proposal, library: Mention, suffix: Mention, version: str
) -> tuple[list[str], list[str]]:
    """The CUDA labels that are confirmed for this form of the release, and those only seen."""
    index, catalog = proposal.request.index, proposal.request.catalog
    known = facts.library_facts(catalog, library.toolkit, version)
    form = "archive" if library.kind in ("archive", "download") else "package"
    sure = known.get("builds", {}).get(form, [])
    evidence = version_evidence(index, "ubuntu", suffix, lambda other: "." in other.version)
    if form == "package" and evidence:
        system = "ubuntu" + proposal.version_after(evidence.mentions[0]).replace(".", "")
        package = _APT_PACKAGES[library.toolkit].format(major=versions.major(version))
        answer = catalog.live(Query(Source.APT, system, package), needed=not sure)
        listed = (v.partition("+cuda") for v in (answer["versions"] if answer else ()))
        if live := [cuda for own, _, cuda in listed if cuda and own.startswith(f"{version}-")]:
            return live, []
    return sure, known.get("unconfirmed_builds", [])


def _closest(builds: list[str], cuda: str, shown: int) -> str | None:
    """The exact label; from CUDA 11, whose minors are compatible, else the nearest of its major."""
    alike = [build for build in builds if len(versions.parts(build)) == shown]
    if exact := next((build for build in alike if versions.compare(build, cuda) == 0), None):
        return exact
    same_major = [
        b for b in versions.ascending(alike) if versions.major(b) == versions.major(cuda) >= 11
    ]
    earlier = [build for build in same_major if versions.compare(build, cuda) < 0]
    return earlier[-1] if earlier else next(iter(same_major), None)
