"""The GPUs and drivers that a new CUDA or cuDNN leaves behind."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.index.model import Mention
from upgrader.plan.proposal import (
    Note,
    Outcome,
    Proposal,
    place,
)
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind

_ARCH_LIST = re.compile(
    r"(?:cuda_?arch(?:_list|itectures|s|_bin)?|compute_capabilities)"
    r"[\"']?[=: ]{1,3}[\"']?([\d.;, +ptxrealviu-]{2,200})"
)
_NUMBER = re.compile(r"\d{1,2}\.\d|\d{2,3}")
_GENCODE = re.compile(r"(?:arch=|-arch[= ])(?:compute|sm)_(\d{2,3})")


def architectures(document: Document, toolkit: str) -> Iterator[Mention]:
    """Each GPU architecture that a file compiles for whatever its CUDA, as in `sm_70`."""
    lines = sorted({*document.lines_holding("arch"), *document.lines_holding("capab")})
    text = document.lowered
    spans = [each.span(1) for line in lines for each in _GENCODE.finditer(text, *line)]
    for listed in (each for line in lines for each in _ARCH_LIST.finditer(text, *line)):
        spans += [each.span() for each in _NUMBER.finditer(text, *listed.span(1))]
    seen = set()
    for start, end in spans:
        key = (text[start:end], *document.scopes_at(start))
        if not (key in seen or document.in_comment(start) or _is_gated(document, start)):
            seen.add(key)
            yield replace(
                place(document, start, end, toolkit), version=text[start:end].replace(".", "")
            )


def note_needs(proposal: Proposal) -> Iterator[Outcome]:
    """What the machines need, which no file in the repository tells."""
    if moved := [mention for mention in proposal.moving("cuda") if mention.sets_version]:
        yield from _note_driver(proposal, moved)
    for mention in (m for m in proposal.moving("cudnn") if m.sets_version):
        new = proposal.version_after(mention)
        for since, oldest in proposal.request.catalog.data("cudnn")["min_architecture"].items():
            if "." in new and versions.crosses(mention.version, since, new):
                yield Note(f"cuDNN {since} and later do not run on GPUs older than sm_{oldest}.")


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
