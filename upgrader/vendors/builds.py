"""The CUDA that a library's build is labelled with, as in `8.9.6.50-1+cuda12.2`."""

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.queries import Query, Source
from upgrader.index import notation
from upgrader.index.evidence import version_evidence
from upgrader.index.flow import REFERENCE, variable_of
from upgrader.index.model import Mention, Role
from upgrader.index.variables import plain_name
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write
from upgrader.vendors.libraries import LIBRARIES, WORD, cuda_at

_APT_PACKAGES = {"cudnn": "libcudnn{major}", "nccl": "libnccl2", "tensorrt": "libnvinfer{major}"}


def name_builds(draft: Draft, dropped: set[Mention]) -> None:
    paths = sorted({m.path for name in ("cuda", *LIBRARIES) for m in draft.changes(name)})
    mentions = (mention for path in paths for mention in draft.index.in_file("cuda", path))
    for suffix in (m for m in mentions if m.role is Role.BUILD and m not in dropped):
        library = _library_of(draft, suffix)
        if library and not draft.asked(suffix) and any(map(draft.changed, (suffix, library))):
            _use_published_build(draft, suffix, library)
        elif draft.changed(suffix):
            draft.doubt(suffix, "nothing confirms that this build exists")


def _library_of(draft: Draft, suffix: Mention) -> Mention | None:
    """The version that a suffix labels: in the same word, or in a variable that the word uses."""
    document = draft.document(suffix)
    start, end = document.line_span(suffix.line)
    start = max(document.text.rfind(" ", start, suffix.start) + 1, start)
    word = WORD.match(document.text, suffix.end)
    end = word.end() if word else end
    used = set(map(variable_of, REFERENCE.finditer(document.text, start, end)))
    candidates = [
        mention
        for library in LIBRARIES
        for mention in draft.index.in_file(library, suffix.path)
        if "." in mention.version
        and mention.role is not Role.COMMENT
        and (start <= mention.start < end or plain_name(mention.name) in used)
    ]
    return min(candidates, key=lambda mention: abs(mention.start - suffix.start), default=None)


def _use_published_build(draft: Draft, suffix: Mention, library: Mention) -> None:
    version, cuda = draft.version_after(library), _cuda_wanted(draft, suffix)
    name = f"{draft.title(library.toolkit)} {version}"
    draft.confirmed.update(filter(draft.changed, (suffix, library)))
    confirmed, seen = _builds(draft, library, suffix, version)
    build = _closest(confirmed + seen, cuda, notation.precision(suffix.form, suffix.version))
    if build is None and _is_known_to_lack(draft, library, cuda, confirmed):
        _ask_for_build(draft, suffix, library, cuda)
        return
    if build and versions.compare(build, draft.version_after(suffix)) != 0:
        write(draft, suffix, build, f"{name} is published as built for CUDA {build}")
        draft.new_versions[suffix] = build
    if not any(map(draft.changed, (suffix, library))):
        draft.keep(suffix, f"{name} has no build for CUDA {cuda}; this one works with it")
        if newer := facts.library_built_for(draft.catalog, library.toolkit, cuda):
            draft.note(
                f"For CUDA {cuda}'s own build, add '{library.toolkit}: {newer}' to 'upgrade'."
            )
    for mention in filter(draft.changed, (suffix, library) if build not in confirmed else ()):
        draft.doubt(mention, f"nothing confirms a build of {name} for CUDA {build or cuda}")


def _cuda_wanted(draft: Draft, suffix: Mention) -> str:
    """A suffix that lagged behind the toolkit follows it into a new major."""
    own = draft.version_after(suffix)
    around = cuda_at(draft, suffix) if "cuda" in draft.upgrades else None
    if around is None or versions.major(around) == versions.major(own):
        return own
    return around if versions.compare(around, draft.release("cuda")) == 0 else own


def _is_known_to_lack(draft: Draft, library: Mention, cuda: str, confirmed: list[str]) -> bool:
    # Beside its own CUDA major, a release is built only for the last minor of the one before.
    is_odd = versions.major(cuda) >= 11 and not facts.ends_major(draft.catalog, cuda)
    version = draft.version_after(library)
    return bool(confirmed and is_odd) or facts.lacks_build(
        draft.catalog, library.toolkit, version, cuda
    )


def _ask_for_build(draft: Draft, suffix: Mention, library: Mention, cuda: str) -> None:
    version = draft.version_after(library)
    question = f"{draft.title(library.toolkit)} {version} has no build for CUDA {cuda}."
    nearest = facts.nearest_library(draft.catalog, library.toolkit, version, cuda)
    if nearest and not draft.changed(library):
        answer = f"Add '{library.toolkit}: {nearest}' under 'upgrade'."
    else:
        answer = f"Move 'cuda' in the same rule. Or: {ALSO_ANSWER}"
    for mention in filter(draft.changed, (suffix, library)):
        draft.ask(mention, "no-build", question, answer)


def _builds(
    draft: Draft, library: Mention, suffix: Mention, version: str
) -> tuple[list[str], list[str]]:
    """The CUDA labels that are confirmed for this form of the release, and those only seen."""
    known = facts.library_facts(draft.catalog, library.toolkit, version)
    form = "archive" if library.kind in ("archive", "download") else "package"
    confirmed = known.get("builds", {}).get(form, [])
    evidence = version_evidence(draft.index, "ubuntu", suffix, lambda other: "." in other.version)
    if form == "package" and evidence:
        system = "ubuntu" + draft.version_after(evidence.mentions[0]).replace(".", "")
        package = _APT_PACKAGES[library.toolkit].format(major=versions.major(version))
        answer = draft.catalog.live(Query(Source.APT, system, package), needed=not confirmed)
        listed = (v.partition("+cuda") for v in (answer["versions"] if answer else ()))
        if live := [cuda for own, _, cuda in listed if cuda and own.startswith(f"{version}-")]:
            return live, []
    return confirmed, known.get("unconfirmed_builds", [])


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
