"""The GPUs and drivers that a new CUDA or cuDNN leaves behind."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.proposal import (
    Note,
    Outcome,
    Proposal,
    hazard,
    place,
)
from upgrader.plan.reach import covers
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind

_ARCH_LIST = re.compile(
    r"(?:cuda_?arch(?:_list|itectures|s|_bin)?|compute_capabilities)"
    r"[\"']?[=: ]{1,3}[\"']?([\d.;, +ptxrealviu-]{2,200})"
)
_GENCODE = re.compile(r"(?:arch=|-arch[= ])(?:compute|sm)_(\d{2,3})")


def check_gpus(proposal: Proposal) -> Iterator[Outcome]:
    if moved := [mention for mention in proposal.moving("cuda") if mention.sets_version]:
        yield from _check_architectures(proposal, moved)
        yield from _note_driver(proposal, moved)
    yield from _check_cudnn_gpus(proposal)


def architectures(document: Document) -> Iterator[tuple[int, str]]:
    """Each GPU architecture that a file compiles for, as in `sm_70`, with its offset."""
    lines = sorted({*document.lines_holding("arch"), *document.lines_holding("capab")})
    text = document.lowered
    found = [(each.start(1), each[1]) for line in lines for each in _GENCODE.finditer(text, *line)]
    for listed in (each for line in lines for each in _ARCH_LIST.finditer(text, *line)):
        numbers = re.finditer(r"\d{1,2}\.\d|\d{2,3}", listed[1])
        found += [(listed.start(1) + each.start(), each[0].replace(".", "")) for each in numbers]
    yield from (each for each in found if not document.in_comment(each[0]))


def moving_cuda(proposal: Proposal, at: Mention, or_alone: bool = False) -> Mention | None:
    """The changing CUDA pin that holds at a place, or at one of its matrix rows."""

    def sets_version(other: Mention) -> bool:
        return "." in other.version and other.role is not Role.BUILD

    evidence = version_evidence(proposal.request.index, "cuda", at, sets_version)
    candidates = evidence.mentions if evidence else proposal.moving("cuda") if or_alone else ()
    return next((m for m in candidates if m in proposal.changes and proposal.changes[m].to), None)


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


def _check_architectures(proposal: Proposal, moved: list[Mention]) -> Iterator[Outcome]:
    target = proposal.version_after(moved[0])
    for document in (
        d
        for d in proposal.request.project.documents.values()
        if covers(proposal.request.rule, d.path)
    ):
        asked = set()
        for offset, architecture in architectures(document):
            last = facts.last_cuda_for(proposal.request.catalog, architecture, target)
            if last is None or architecture in asked or _is_gated(document, offset):
                continue
            at = place(document, offset, offset + 1, "cuda")
            pin = moving_cuda(proposal, at, or_alone=True)
            if pin and versions.compare(pin.version, last) <= 0:
                asked.add(architecture)
                question = f"After CUDA {last}, nvcc cannot compile for sm_{architecture}."
                remedy = f"Take it off the list, or stay on CUDA {last}."
                yield hazard(at, "architecture", question, remedy)


def _note_driver(proposal: Proposal, moved: list[Mention]) -> Iterator[Outcome]:
    target = proposal.version_after(moved[0])
    needed = facts.series_facts(proposal.request.catalog, target).get("min_driver")
    before = (
        facts.series_facts(proposal.request.catalog, m.version).get("min_driver") for m in moved
    )
    if needed and any(old and versions.compare(needed, old) > 0 for old in before):
        yield Note(
            f"CUDA {versions.series(target)} needs Linux driver {needed} or newer wherever it runs."
        )


def _check_cudnn_gpus(proposal: Proposal) -> Iterator[Outcome]:
    for mention in (m for m in proposal.moving("cudnn") if m.sets_version):
        new = proposal.version_after(mention)
        for since, oldest in proposal.request.catalog.data("cudnn")["min_architecture"].items():
            if "." not in new or not versions.crosses(mention.version, since, new):
                continue
            fact = f"cuDNN {since} and later do not run on GPUs older than sm_{oldest}."
            if any(int(sm) < oldest for _, sm in architectures(proposal.request.document(mention))):
                yield hazard(mention, "architecture", fact, "Take those off this file's list.")
            else:
                yield Note(fact)
