"""The one resolver: which literals a variable can hold where it is used, and the reverse."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from upgrader.grouping import grouped
from upgrader.index.links import Links
from upgrader.index.project import Project
from upgrader.index.words import plain_name
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE, references, variable_of
from upgrader.syntax.model import Scope, Use
from upgrader.syntax.yaml import Node

MOST_LINKS = 20  # in a chain of variables, each set from the one before
MOST_EXPANSIONS = 200

_START = attrgetter("start")
_MAY_REFER = re.compile(r"[$%{<*]")
_ALIAS = re.compile(r"\*(?<![^\s\[,]\*)([\w-]{1,80})")
_SOURCES = re.compile(r"(?:source|include|\.)[ (]")
_POWERSHELL_ASSIGNS = re.compile(r" += ")
_NAME = re.compile(r"[\w-]+")
_BEFORE_VALUE = re.compile(r"[\"']?(?:[ \t]*(?::-|[:?+]?=|:)[ \t]*|[ \t]+in +|[ \t]+)[\"'(]?")
_VALUE = re.compile(rf"(?:{REFERENCE.pattern}|[^\s\"'`;,()\[\]{{}}\\])*")
_BLOCK_DEFAULT = re.compile(r"\" *\{[^{}]*?\bdefault *= *\"([^\"\n]*)")  # of Terraform and Bake
_NEXT_NUMBER = re.compile(r" +\d[\w.]*")
_DEFAULT = re.compile(r"(?::?-|:=|\|\| *')([^{}']*)'? ?\}+$")
_UNCHANGED = re.compile(r"\W*(?:env:)?[\w.-]+?(?:(?::-|:=| ?\|\|)[^{}]*)?[ })%>]*")


class Piece(NamedTuple):
    """A span of a file."""

    document: Document
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    def holds(self, path: str, offset: int) -> bool:
        return self.document.path == path and self.start <= offset < self.end


@dataclass(frozen=True, eq=False)
class Reference:
    document: Document
    start: int
    end: int
    name: str  # as it is written: `matrix.cuda`

    @property
    def is_unchanged(self) -> bool:
        """False for `${V%.*}`, which gives something other than the variable's value."""
        return _UNCHANGED.fullmatch(self.document.text, self.start, self.end) is not None


@dataclass(frozen=True, eq=False)
class Definition:
    values: tuple[Piece, ...]  # several in a list, none for `ARG NAME`
    at: int  # where its name stands
    scopes: tuple[Scope, ...]
    is_default: bool  # whoever runs the file can give another value


class Variables:
    def __init__(self, project: Project, links: Links) -> None:
        self._project = project
        self._links = links
        self.references = cache(_references)
        self.definitions = cache(_definitions)
        self.values = cache(self._values)
        self.expansions = cache(self._expansions)
        self._readers = cache(self._readers_in)
        self._by_name = cache(self._references_by_name)
        self.sourced = cache(self._sourced_by)
        # No job sees another's variables, so a file of many jobs is not searched for each use.
        self._by_job = cache(lambda *key: grouped(self.definitions(*key), lambda d: _job(d.scopes)))

    def references_in(self, piece: Piece) -> list[Reference]:
        document, start, end = piece
        if not _MAY_REFER.search(document.text, start, end):
            return []
        found = self.references(document)
        first, last = bisect_left(found, start, key=_START), bisect_left(found, end, key=_START)
        return [each for each in found[first:last] if each.end <= end]

    def reach(self, document: Document) -> list[Document]:
        """A file, and those that it can give a value to."""
        used = map(self._project.document, self._links.used_by(document.path))
        may_be_sourced = document.kind in (Kind.SHELL, Kind.LINES)
        users = self._links.users_of(document.path) if may_be_sourced else ()
        return [document, *used, *(user for user in users if document in self.sourced(user))]

    def uses(
        self, document: Document, offset: int, names: tuple[str, ...]
    ) -> list[tuple[Piece, Reference]]:
        """Each reference that takes the value around a byte, in any file that this one reaches."""
        line = document, document.line_of(offset)
        return [
            (value, reference)
            for each in self.reach(document)
            for name in dict.fromkeys(map(plain_name, names))
            for value, reference in self._readers(each, name).get(line, ())
            if value.holds(document.path, offset)
        ]

    def sources(self, *pieces: Piece) -> list[Piece]:
        """Some spans, then every value that can flow into them."""
        found, seen = list(pieces), set(pieces)
        for piece in found:
            for reference in self.references_in(piece):
                new = [
                    value for value in dict.fromkeys(self.values(reference)) if value not in seen
                ]
                seen.update(new)
                found += new
        return found

    def _expansions(self, piece: Piece) -> list[tuple[Piece, ...]]:
        """Every text that a span can stand for, as the literals that it is made of.

        A reference that nothing defines, or that changes its value, stays as it is written.
        """
        return list(islice(self._expand((), [piece], frozenset()), MOST_EXPANSIONS))

    def _expand(
        self, done: tuple[Piece, ...], rest: list[Piece], seen: frozenset[Reference]
    ) -> Iterator[tuple[Piece, ...]]:
        if not rest:
            yield done
            return
        piece, *later = rest
        usable = (r for r in self.references_in(piece) if r.is_unchanged and r not in seen)
        reference = next((each for each in usable if self.values(each)), None)
        if reference is None or len(seen) >= MOST_LINKS:
            yield from self._expand((*done, piece), later, seen)
            return
        done = (*done, piece._replace(end=reference.start))
        for value in _in_same_row(self.values(reference), done):
            after = piece._replace(start=reference.end)
            yield from self._expand(done, [value, after, *later], seen | {reference})

    def _readers_in(
        self, document: Document, name: str
    ) -> dict[object, list[tuple[Piece, Reference]]]:
        """By each file and line that the value stands on."""
        readers: dict[object, list[tuple[Piece, Reference]]] = {}
        for reference in (
            self._by_name(document).get(name, ()) if document.holds(_written(name)) else ()
        ):
            for value in self.values(reference):
                first, last = map(value.document.line_of, value[1:])
                for line in range(first, last + 1):
                    readers.setdefault((value.document, line), []).append((value, reference))
        return readers

    def _references_by_name(self, document: Document) -> dict[str, list[Reference]]:
        return grouped(self.references(document), lambda each: plain_name(each.name))

    def _values(self, reference: Reference) -> list[Piece]:
        document, name = reference.document, plain_name(reference.name)
        if document.text[reference.start] == "*":
            node = document.yaml.at(reference.start)
            return list(_node_values(document, node.resolved)) if node else []
        by_job, job = self._by_job(document, name), _job(document.scopes_at(reference.start))
        near = (each for key in {None, job} for each in by_job.get(key, ()))
        visible = _visible(sorted(near, key=lambda each: each.at), reference)
        values = [value for definition in visible for value in definition.values]
        if default := _DEFAULT.search(document.text, reference.start + 2, reference.end):
            values.append(Piece(document, *default.span(1)))
        if all(each.is_default for each in visible) and not reference.name.startswith("matrix."):
            values += self._given(document, name)
        return values

    def _given(self, document: Document, name: str) -> Iterator[Piece]:
        """From the files that build, call or source this one, and those that it sources."""
        file = document.path.rpartition("/")[2].lower()
        for user in self._links.users_of(document.path):
            for definition in self.definitions(user, name):
                jobs = [each for each in definition.scopes if each.kind == "job"]
                is_named = file in user.lowered
                if not is_named or all(file in user.lowered[job.start : job.end] for job in jobs):
                    yield from definition.values
        for used in self.sourced(document):
            yield from (value for each in self.definitions(used, name) for value in each.values)

    def _sourced_by(self, document: Document) -> list[Document]:
        paths = self._links.used_by(document.path)

        def is_sourced(path: str) -> bool:
            name = path.rpartition("/")[2].lower()
            lines = (document.lowered[start:end] for start, end in document.lines_holding(name))
            return any(_SOURCES.search(line.rpartition(name)[0]) for line in lines)

        return [self._project.document(path) for path in paths if is_sourced(path)]


def _references(document: Document) -> list[Reference]:
    found = [(each, variable_of(each)) for each in references(document.text, 0, len(document.text))]
    if document.kind is Kind.YAML and "&" in document.text:
        found += [(each, each[1]) for each in _ALIAS.finditer(document.text)]
    found.sort(key=lambda each: each[0].start())
    return [Reference(document, *each.span(), name) for each, name in found]


def _written(name: str) -> set[str]:
    return {name, name.replace("_", "-")} - {""}


def _definitions(document: Document, name: str) -> list[Definition]:
    text, starts = document.lowered, set()
    for written in _written(name):
        at = -1
        while (at := text.find(written, at + 1)) >= 0:
            lead = text[at - 1 : at]
            is_use = lead == "$" and not _POWERSHELL_ASSIGNS.match(text, at + len(name))
            if not is_use and not (
                _NAME.match(text, at + len(name)) or _NAME.match(lead.strip("d-"))
            ):
                starts.add(at)
    found = (_definition(document, start, start + len(name)) for start in sorted(starts))
    return [definition for definition in found if definition]


def _definition(document: Document, start: int, end: int) -> Definition | None:
    if document.text.endswith(("${", ".", "%", "$("), 0, start) or document.in_comment(start):
        return None
    before = document.before(start)
    node = document.yaml.at(start)
    is_default = before.strip().endswith("arg") and "-" not in before
    values: tuple[Piece, ...] = ()
    if node and (
        (node.key and node.key.start == start) or (node.name == "name" and node.start == start)
    ):
        record = node.parent if node.name == "name" and node.start == start else node
        inner = record and (record.get("default") or record.get("value") or record.get("options"))
        is_default = record is not None and record.get("value") is None and record.is_map
        values = tuple(_node_values(document, inner or node)) if inner or record is node else ()
    elif before.endswith('variable "') and (block := _BLOCK_DEFAULT.match(document.text, end)):
        return Definition((Piece(document, *block.span(1)),), start, (), is_default=True)
    elif (
        (gap := _BEFORE_VALUE.match(document.text, end))
        and (binding := document.named_binding_at(gap.end()))
        and binding.use is Use.VALUE
        and plain_name(binding.name) == plain_name(document.text[start:end])
    ):
        values = tuple(_words(document, gap.end()))
        is_default |= "?=" in gap[0] or any(":-" in each.text for each in values)
    elif not is_default:
        return None
    return Definition(values, start, tuple(document.scopes_at(start)), is_default)


def _words(document: Document, start: int) -> Iterator[Piece]:
    """A value, and the numbers after it: `for v in 3.9 3.10`."""
    found = _VALUE.match(document.text, start)
    while found and found[0].strip():
        yield Piece(document, found.end() - len(found[0].lstrip()), found.end())
        found = _NEXT_NUMBER.match(document.text, found.end())


def _node_values(document: Document, node: Node) -> Iterator[Piece]:
    for item in node.items:
        if not item.children and item.style not in ("empty", "alias"):
            yield Piece(document, item.start, item.end)


def _job(scopes: Sequence[Scope]) -> Scope | None:
    """The outermost, since a service container sees the variables of its job."""
    return next((scope for scope in reversed(scopes) if scope.kind == "job"), None)


def _visible(definitions: list[Definition], reference: Reference) -> list[Definition]:
    """The nearest scope that has any answers. In a script, a later value replaces an earlier."""
    document = reference.document
    around = document.scopes_at(reference.start)
    stage = next((scope for scope in around if scope.kind == "stage"), None)
    while (
        stage and document.kind is Kind.DOCKERFILE and (stage := document.dockerfile.base_of(stage))
    ):
        around = [*around, stage]
    is_matrix = reference.name.startswith("matrix.")

    def walls(definition: Definition) -> list[Scope]:
        return [each for each in definition.scopes if each.kind in ("job", "stage", "step")]

    def is_seen(definition: Definition) -> bool:
        node = document.yaml.at(definition.at)
        path = node.path if node else ()
        is_own_value = any(v.holds(document.path, reference.start) for v in definition.values)
        fits = ("matrix" in path) == is_matrix and "exclude" not in path and path[1:2] != ("with",)
        is_exported = "GITHUB_ENV" in document.line_at(definition.at)
        within = all(
            each in around or (is_exported and each.kind == "step") for each in walls(definition)
        )
        return fits and within and not is_own_value

    seen = list(filter(is_seen, definitions))
    valued = [each for each in seen if each.values] or seen
    depth = max((len(walls(each)) for each in valued), default=0)
    nearest = [each for each in valued if len(walls(each)) == depth]
    if is_matrix or (document.kind is Kind.YAML and document.shell_at(reference.start) is None):
        return nearest
    always = [d for d in nearest if d.at < reference.start and all(s in around for s in d.scopes)]
    if not always:
        return nearest
    # What a branch sets after the last sure value may hold too.
    return [each for each in nearest if always[-1].at <= each.at < reference.start]


def _in_same_row(values: list[Piece], chosen: tuple[Piece, ...]) -> list[Piece]:
    """Values of one matrix row, job or branch go together, and never with another's."""

    def row(piece: Piece) -> tuple[Document, Scope] | None:
        scopes = piece.document.scopes_at(piece.start)
        return (piece.document, scopes[0]) if scopes else None

    rows = set(map(row, chosen)) - {None} if len(values) > 1 else set()
    return [value for value in values if row(value) in rows] or values
