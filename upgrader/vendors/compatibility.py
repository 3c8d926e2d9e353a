"""What a new CUDA or cuDNN may no longer work with: compilers, GPUs, drivers and libraries."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.also import is_swapped
from upgrader.plan.draft import Draft
from upgrader.plan.reach import covers
from upgrader.syntax.document import Document
from upgrader.vendors.libraries import LIBRARIES, cuda_at

_ARCH_LIST = re.compile(
    r"(?:cuda_?arch(?:_list|itectures|s|_bin)?|compute_capabilities)"
    r"[\"']?[=: ]{1,3}[\"']?([\d.;, +ptxrealviu-]{2,200})"
)
_NGC_IMAGE = re.compile(r"nvcr\.io/nvidia/[\w-]{1,40}:\d\d\.\d\d[\w-]{0,40}")
_GENCODE = re.compile(r"(?:arch=|-arch[= ])(?:compute|sm)_(\d{2,3})")


def check(draft: Draft) -> None:
    moved = [m for m in draft.changes("cuda") if m.sets_version and m in draft.new_versions]
    if moved:
        _check_architectures(draft, moved)
        _check_ngc_images(draft, moved)
        _note_driver(draft, moved)
    if moved or draft.changes("gcc"):
        _check_compiler(draft)
    for library in LIBRARIES:
        if moved or draft.changes(library):
            _check_library(draft, library)
    _check_cudnn_gpus(draft)


def _check_ngc_images(draft: Draft, moved: list[Mention]) -> None:
    """Their tags are dates, so no edit reaches the CUDA inside."""
    for mention in (m for m in moved if "nvcr.io" in draft.document(m).text):
        document = draft.document(mention)
        rows = (s for s in document.scopes_at(mention.start) if s.kind == "matrix row")
        for image in (_NGC_IMAGE.search(document.text, row.start, row.end) for row in rows):
            if image and not is_swapped(draft, mention.path, *image.span()):
                reason = f"This row runs in {image[0]}, which brings its own CUDA."
                remedy = f"Name the tag for CUDA {draft.version_after(mention)} under 'also'."
                draft.hazard(mention, "ngc-image", reason, remedy)


def architectures(document: Document) -> Iterator[tuple[int, str]]:
    """Each GPU architecture that a file compiles for, as in `sm_70`, with its offset."""
    lines = sorted({*document.lines_holding("arch"), *document.lines_holding("capab")})
    text = document.lowered
    found = [(each.start(1), each[1]) for line in lines for each in _GENCODE.finditer(text, *line)]
    for listed in (each for line in lines for each in _ARCH_LIST.finditer(text, *line)):
        numbers = re.finditer(r"\d{1,2}\.\d|\d{2,3}", listed[1])
        found += [(listed.start(1) + each.start(), each[0].replace(".", "")) for each in numbers]
    yield from (each for each in found if not document.in_comment(each[0]))


def _moving_cuda(draft: Draft, at: Mention, or_alone: bool = False) -> Mention | None:
    """The changing CUDA pin that holds at a place, or at one of its matrix rows."""

    def sets_version(other: Mention) -> bool:
        return "." in other.version and other.role is not Role.BUILD

    evidence = version_evidence(draft.index, "cuda", at, sets_version)
    candidates = evidence.mentions if evidence else draft.changes("cuda") if or_alone else ()
    return next((m for m in candidates if draft.changed(m) and m in draft.new_versions), None)


def _is_gated(document: Document, offset: int) -> bool:
    """A branch on the CUDA version has its own answer for the new one."""
    headers = (
        document.lowered[s.start : s.header_end] for s in document.scopes_at(offset) if s.is_branch
    )
    return any(re.search(r"cu|nvcc|^\s*else\b", header) or not header for header in headers)


def _check_architectures(draft: Draft, moved: list[Mention]) -> None:
    target = draft.version_after(moved[0])
    for document in (d for d in draft.project.documents.values() if covers(draft.rule, d.path)):
        asked = set()
        for offset, architecture in architectures(document):
            last = facts.last_cuda_for(draft.catalog, architecture, target)
            if last is None or architecture in asked or _is_gated(document, offset):
                continue
            place = draft.place(document, offset, offset + 1, "cuda")
            pin = _moving_cuda(draft, place, or_alone=True)
            if pin and versions.compare(pin.version, last) <= 0:
                asked.add(architecture)
                question = f"After CUDA {last}, nvcc cannot compile for sm_{architecture}."
                remedy = f"Take it off the list, or stay on CUDA {last}."
                draft.hazard(place, "architecture", question, remedy)


def _note_driver(draft: Draft, moved: list[Mention]) -> None:
    target = draft.version_after(moved[0])
    needed = facts.series_facts(draft.catalog, target).get("min_driver")
    before = (facts.series_facts(draft.catalog, m.version).get("min_driver") for m in moved)
    if needed and any(old and versions.compare(needed, old) > 0 for old in before):
        draft.note(
            f"CUDA {versions.series(target)} needs Linux driver {needed} or newer wherever it runs."
        )


def _check_compiler(draft: Draft) -> None:
    for gcc in _near_changes(draft, "gcc"):
        cuda = cuda_at(draft, gcc) if draft.index.in_file("cuda", gcc.path) else None
        newest = facts.series_facts(draft.catalog, cuda).get("gcc_max") if cuda else None
        used = versions.major(draft.version_after(gcc))
        if newest and used > newest and (draft.changed(gcc) or _moving_cuda(draft, gcc)):
            question = f"CUDA {cuda} supports GCC up to {newest}, not {used}."
            draft.hazard(gcc, "compiler", question, f"Use GCC {newest}, or a newer CUDA.")


def _check_library(draft: Draft, library: str) -> None:
    asked = {(m.path, m.line) for m in draft.decisions if draft.asked(m)}
    for mention in _near_changes(draft, library):
        document, version = draft.document(mention), draft.version_after(mention)
        # In `nvidia-cudnn-cu12==9.1.0.70` the CUDA major is part of the same name.
        in_name = draft.index.within("cuda", document, mention.start - len("12=="), mention.start)
        moving = [each for each in (mention, *in_name) if draft.changed(each)]
        if (mention.path, mention.line) in asked or not (moving or _moving_cuda(draft, mention)):
            continue
        cuda = draft.version_after(in_name[0]) if in_name else cuda_at(draft, mention)
        if cuda and facts.lacks_build(draft.catalog, library, version, cuda):
            asked.add((mention.path, mention.line))
            question = (
                f"{draft.title(library)} {version} is not built for CUDA {versions.major(cuda)}."
            )
            nearest = facts.nearest_library(draft.catalog, library, version, cuda)
            remedy = f"Add '{library}: {nearest}' under 'upgrade'." if nearest else "Move it too."
            for each in moving if in_name else ():
                draft.ask(each, "no-build", question, remedy)
            if not in_name:
                draft.hazard(mention, "library-build", question, remedy)


def _near_changes(draft: Draft, toolkit: str) -> list[Mention]:
    """Its pins in the files where it or CUDA changes, and in the files that those use."""
    paths = {mention.path for name in ("cuda", toolkit) for mention in draft.changes(name)}
    paths |= {used for path in paths for used in draft.index.used_by(path)}
    found = (m for path in sorted(paths) for m in draft.index.in_file(toolkit, path))
    return [mention for mention in found if mention.sets_version]


def _check_cudnn_gpus(draft: Draft) -> None:
    for mention in draft.changes("cudnn"):
        new = draft.version_after(mention)
        for since, oldest in draft.catalog.data("cudnn")["min_architecture"].items():
            if "." not in new or not versions.crosses(mention.version, since, new):
                continue
            fact = f"cuDNN {since} and later do not run on GPUs older than sm_{oldest}."
            if any(int(sm) < oldest for _, sm in architectures(draft.document(mention))):
                draft.hazard(mention, "architecture", fact, "Take those off this file's list.")
            else:
                draft.note(fact)
