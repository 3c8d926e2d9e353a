"""Which version of a toolkit, and which system, holds at a place. The nearest scope answers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.variables import Piece
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Scope

_SYSTEMS = {
    "linux": re.compile(r"linux|ubuntu|centos|debian|/usr/local/cuda|apt-get|\byum |nvidia-docker"),
    "windows": re.compile(r"windows|(?<![a-z])win(?![a-z])|\b[a-z]:\\|\.(exe|bat)\b|visual studio"),
    "macos": re.compile(r"macos|(?<![a-z])(mac|osx)(?![a-z])|darwin|\bbrew "),
}
_MACHINE = re.compile(r"(?m)^[ \t-]*(?:runs-on|vmimage|pool|os|job|executor):.*")


@dataclass(frozen=True)
class Evidence:
    mentions: tuple[Mention, ...]
    source: str  # such as "case label, line 40"


def version_evidence(
    index: Index, toolkit: str, at: Mention, usable: Callable[[Mention], bool]
) -> Evidence | None:
    for source, mentions in _outward(index, toolkit, at):
        exact = (m for m in mentions if m.role is not Role.COMMENT and not m.operator and m != at)
        if found := tuple(filter(usable, exact)):
            first = found[0]
            place = f"line {first.line}" if first.path == at.path else f"{first.path}:{first.line}"
            return Evidence(
                found, f"{source}, {place}" if first.line not in (0, at.line) else source
            )
    return None


def _outward(index: Index, toolkit: str, at: Mention) -> Iterator[tuple[str, list[Mention]]]:
    document = index.project.document(at.path)
    scopes = document.scopes_at(at.start)
    apart = {scope.kind for scope in scopes} & {"stage", "job"}

    def holds_here(mention: Mention) -> bool:
        """Not if it is set in another branch, stage or job, or is the subject of `!=`."""
        others = (scope for scope in document.scopes_at(mention.start) if scope not in scopes)
        is_negated = "!=" in document.text[max(0, mention.start - 12) : mention.start]
        return not is_negated and not any(s.is_branch or s.kind in apart for s in others)

    def holding(start: int, end: int) -> list[Mention]:
        return list(filter(holds_here, index.within(toolkit, document, start, end)))

    yield "the same line", holding(*document.line_span(at.line))
    for scope in scopes:
        header = {"case arm": "case label", "if branch": "condition", "stage": "base image"}
        yield header.get(scope.kind, f"{scope.kind} name"), holding(scope.start, scope.header_end)
        yield scope.kind, holding(scope.header_end, scope.end)
        if scope.kind == "stage" and document.kind is Kind.DOCKERFILE:
            yield from (
                ("base image", found) for found in _inherited(index, toolkit, document, scope)
            )
    yield "file name", [replace(each, line=0) for each in index.in_path(toolkit, at.path)]
    yield "file", holding(0, len(document.text)) if apart else index.in_file(toolkit, at.path)
    users = index.links.users_of(at.path)
    yield "a file that uses this one", [m for u in users for m in index.in_file(toolkit, u.path)]


def _inherited(
    index: Index, toolkit: str, document: Document, stage: Scope
) -> Iterator[list[Mention]]:
    """What a stage has from the stages that it is built on, and from the ARGs in its FROM."""
    stages = document.dockerfile.lineage(stage)
    yield from (index.within(toolkit, document, base.start, base.end) for base in stages[1:])
    pieces = index.variables.sources(Piece(document, stages[-1].start, stages[-1].header_end))
    yield [
        m for piece in pieces if piece.document is document for m in index.within(toolkit, *piece)
    ]


def system_evidence(document: Document, at: Mention) -> tuple[set[str], str]:
    """The operating systems in the nearest scope that names any, and which scope that is."""
    for source, text in _texts(document, at):
        if systems := {name for name, sign in _SYSTEMS.items() if sign.search(text)}:
            return systems, source
    by_kind = {Kind.DOCKERFILE: {"linux"}}.get(document.kind, set())
    return by_kind, "kind of file"


def _texts(document: Document, at: Mention) -> Iterator[tuple[str, str]]:
    scopes = document.scopes_at(at.start)
    if not any(scope.kind == "job" for scope in scopes):
        yield "the same line", document.lowered[slice(*document.line_span(at.line))]
    for scope in scopes:
        source = f"{scope.kind}, line {document.line_of(scope.start)}"
        if scope.kind != "step":  # a step runs wherever its job does
            yield source, document.lowered[scope.start : scope.header_end]
            yield source, "\n".join(_MACHINE.findall(document.lowered, scope.start, scope.end))
            yield source, document.lowered[scope.start : scope.end]
    yield "file name", at.path.lower()
    yield "file", document.lowered
