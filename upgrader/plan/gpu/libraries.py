"""cuDNN, NCCL and TensorRT: package names, and the CUDA that each build is labelled with."""

import re

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.queries import Query, Source
from upgrader.mentions import notation
from upgrader.mentions.evidence import version_evidence
from upgrader.mentions.flow import REFERENCE, variable_of
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.named import plain_name
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit, Verdict
from upgrader.plan.pins import ALSO_ANSWER, write

LIBRARIES = ("cudnn", "nccl", "tensorrt")

_PACKAGE_TAIL = re.compile(r"(-(?:dev|devel|samples|static|headers))?")
_SUFFIX = re.compile(rf"(?<=-1)[+.](?:cuda)?(?:\d+\.\d+|{REFERENCE.pattern})|(?<=\*)\+cuda\d+\.\d+")
_LATER_REVISION = re.compile(r"-[2-9](?=[+.]cuda)")
_WORD = re.compile(r"(?:\$\{\{[^}\n]*\}\}|[^\s\"';]){0,200}")
_APT_PACKAGES = {"cudnn": "libcudnn{major}", "nccl": "libnccl2", "tensorrt": "libnvinfer{major}"}


def cuda_at(draft: Draft, mention: Mention, *, suffixes: bool = False) -> str | None:
    """The one CUDA series that holds at a place after the upgrade."""

    def usable(other: Mention) -> bool:
        return suffixes or (other.role is not Role.BUILD and "." in other.version)

    evidence = version_evidence(draft.finder, "cuda", mention, usable)
    found = {versions.series(draft.version_after(m)) for m in evidence.mentions} if evidence else ()
    return versions.newest(found) if len({versions.major(v) for v in found}) == 1 else None


def name_libraries(draft: Draft) -> None:
    for mention in draft.changes("tensorrt"):
        _use_tensorrt_precision(draft, mention)
    for mention in (m for library in LIBRARIES for m in draft.changes(library)):
        _use_first_revision(draft, mention)
    dropped = {
        suffix
        for mention in draft.changes("cudnn")
        for suffix in _use_cudnn_9_names(draft, mention)
    }
    paths = sorted({m.path for name in ("cuda", *LIBRARIES) for m in draft.changes(name)})
    for suffix in (m for path in paths for m in draft.finder.in_file("cuda", path)):
        if suffix.role is Role.BUILD and suffix not in dropped:
            _use_published_build(draft, suffix)


def _use_tensorrt_precision(draft: Draft, mention: Mention) -> None:
    """apt has four numbers from 8.6, and wheels from 10.8."""
    first_with_four = {"package version": "8.6", "wheel": "10.8"}.get(mention.kind)
    release = draft.release("tensorrt")
    if first_with_four is None or len(versions.parts(release)) < 3:
        return

    def published(version: str) -> int:
        return 4 if versions.compare(version, first_with_four) >= 0 else 3

    if len(versions.parts(mention.version)) == published(mention.version):
        text = versions.cut(release, published(release))
        write(draft, mention, text, draft.decisions[mention].reason)


def _use_first_revision(draft: Draft, mention: Mention) -> None:
    """The `-2` of `2.3.5-2+cuda9.0` counts rebuilds of the old release."""
    if revision := _LATER_REVISION.match(draft.document(mention).text, mention.end):
        decision = draft.decisions[mention]
        edit = Edit(mention.path, *revision.span(), "-1")
        draft.change(mention, decision.reason, *decision.edits, edit)


def _use_cudnn_9_names(draft: Draft, mention: Mention) -> list[Mention]:
    """From 9 the CUDA major is in the name, not in a suffix. Gives the suffixes that go."""
    if not versions.major(mention.version) < 9 <= versions.major(draft.version_after(mention)):
        return []
    document, edits = draft.document(mention), list(draft.decisions[mention].edits)
    if mention.kind == "package" and mention.is_spelled:
        if (cuda := cuda_at(draft, mention) or cuda_at(draft, mention, suffixes=True)) is None:
            question = "cuDNN 9 packages are named for a CUDA major. Which is it here?"
            draft.ask(mention, "cudnn-package", question, ALSO_ANSWER)
            return []
        tail = _PACKAGE_TAIL.match(document.text, mention.end)
        end = tail.end() if tail else mention.end
        edits.append(Edit(mention.path, end, end, f"-cuda-{versions.major(cuda)}"))
    word = _WORD.match(document.text, mention.end)
    suffix = _SUFFIX.search(document.text, mention.end, word.end()) if word else None
    if suffix:
        edits.append(Edit(mention.path, *suffix.span(), ""))
    draft.change(mention, draft.decisions[mention].reason, *edits)
    lost = draft.finder.within("cuda", document, *suffix.span()) if suffix else []
    for each in lost:
        draft.change(each, "cuDNN 9 packages have no build suffix")
    return lost


def _library_of(draft: Draft, suffix: Mention) -> Mention | None:
    """The version that a suffix labels: in the same word, or in a variable that the word uses."""
    document = draft.document(suffix)
    start, end = document.line_span(suffix.line)
    start = max(document.text.rfind(" ", start, suffix.start) + 1, start)
    word = _WORD.match(document.text, suffix.end)
    end = word.end() if word else end
    used = set(map(variable_of, REFERENCE.finditer(document.text, start, end)))
    candidates = [
        mention
        for library in LIBRARIES
        for mention in draft.finder.in_file(library, suffix.path)
        if "." in mention.version
        and mention.role is not Role.COMMENT
        and (start <= mention.start < end or plain_name(mention.name) in used)
    ]
    return min(candidates, key=lambda mention: abs(mention.start - suffix.start), default=None)


def _use_published_build(draft: Draft, suffix: Mention) -> None:
    library = _library_of(draft, suffix)
    decision = draft.decisions.get(suffix)
    if library is None or not (draft.changed(suffix) or draft.changed(library)):
        if draft.changed(suffix):
            draft.doubt(suffix, "nothing confirms that this build exists")
        return
    if decision and decision.verdict is Verdict.ASK:
        return
    version, cuda = draft.version_after(library), draft.version_after(suffix)
    around = cuda_at(draft, suffix) if "cuda" in draft.upgrades else None
    if around and versions.major(around) == versions.major(draft.release("cuda")) != versions.major(
        cuda
    ):
        cuda = around  # the suffix lagged behind the toolkit, which now leaves its major
    name = f"{draft.toolkit(library.toolkit).title} {version}"
    moving = [mention for mention in (suffix, library) if draft.changed(mention)]
    draft.confirmed.update(moving)
    confirmed, seen = _builds(draft, library, suffix, version)
    build = _closest(confirmed + seen, cuda, notation.precision(suffix.form, suffix.version))
    # Beside its own CUDA major, a release is built only for the last minor of the one before.
    is_odd_label = (
        bool(confirmed) and versions.major(cuda) >= 11 and not facts.ends_major(draft.catalog, cuda)
    )
    if build is None and (
        is_odd_label or facts.lacks_build(draft.catalog, library.toolkit, version, cuda)
    ):
        nearest = facts.nearest_library(draft.catalog, library.toolkit, version, cuda)
        question = f"{name} has no build for CUDA {cuda}."
        has_other = (
            nearest and versions.compare(nearest, version) != 0 and not draft.changed(library)
        )
        answer = (
            f"Add '{library.toolkit}: {nearest}' under 'upgrade'."
            if has_other
            else f"Move 'cuda' in the same rule. Or: {ALSO_ANSWER}"
        )
        for mention in moving:
            draft.ask(mention, "no-build", question, answer)
        return
    if build and versions.compare(build, draft.version_after(suffix)) != 0:
        write(draft, suffix, build, f"{name} is published as built for CUDA {build}")
        draft.new_versions[suffix] = build
    if build and not draft.changed(suffix) and not draft.changed(library):
        draft.keep(suffix, f"{name} has no build for CUDA {cuda}; this one works with it")
        if newer := facts.library_built_for(draft.catalog, library.toolkit, cuda):
            draft.note(
                f"For CUDA {cuda}'s own build, add '{library.toolkit}: {newer}' to 'upgrade'."
            )
    if build not in confirmed:
        for mention in filter(draft.changed, (suffix, library)):
            draft.doubt(mention, f"nothing confirms a build of {name} for CUDA {build or cuda}")


def _builds(
    draft: Draft, library: Mention, suffix: Mention, version: str
) -> tuple[list[str], list[str]]:
    """The CUDA labels that are confirmed for this form of the release, and those only seen."""
    known = facts.library_facts(draft.catalog, library.toolkit, version)
    form = "archive" if library.kind in ("archive", "download") else "package"
    confirmed = known.get("builds", {}).get(form, [])
    evidence = version_evidence(draft.finder, "ubuntu", suffix, lambda other: "." in other.version)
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
