"""The names around a value, from its own variable or key outward."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from upgrader.syntax.brackets import Bracket
from upgrader.syntax.document import Document
from upgrader.syntax.lines import binding_on_line
from upgrader.syntax.model import Binding, Use
from upgrader.syntax.yaml import Node


class Tie(Enum):
    KEY = "the name"  # a variable, key or flag that holds the value, or holds what holds it
    SUBJECT = "beside"  # what a record is about: `name: ruff` beside `version: 0.8.0`


class Holder(NamedTuple):
    tie: Tie
    name: str


# The keys that say what a record is about, from the most exact.
SUBJECT_KEYS = (
    *("uses", "task", "repo", "repository", "git_repository", "git_url", "git", "remote", "url"),
    *("newname", "image", "artifactid", "package", "chart", "name", "id"),
)
_FIELD = re.compile(r"[\"'<]?([\w-]+)[\"']?\s*[:=>]\s*[\"']?([^\s\"',<]+)")
_VERSION_ENDING = re.compile(r"(?i)[_-]?ver(sion)?s?$")
_TYPE_ENDING = re.compile(r"(?i)[_-]?(type|name|kind)$")


def holders(document: Document, binding: Binding) -> Iterator[Holder]:
    if binding.name:
        yield Holder(Tie.KEY, binding.name)
    line_start = document.line_span(document.line_of(binding.start))[0]
    outer: Binding | None = binding
    # In `cuda=${version:-11.8}` the value is the default of one variable, and so another's value.
    while (
        outer and (at := len(document.text[: max(outer.name_start, 0)].rstrip("${ "))) > line_start
    ):
        is_inside = "$" in document.text[at : outer.name_start]
        if outer := binding_on_line(document.text, line_start, at) if is_inside else None:
            yield Holder(Tie.KEY, outer.name)
    for bracket in document.brackets_at(binding.start):
        yield from _around_bracket(document, bracket, binding)
    if node := document.yaml.at(binding.start):
        yield from _around_node(node, binding)
    for scope in document.scopes_at(binding.start) if document.blocks else ():
        if scope.kind == "section" or document.text.startswith("<", binding.name_start - 1):
            lines = document.text[scope.header_end : scope.end].split("\n")
            yield from _subjects(_fields(lines), binding.name)
            yield from (Holder(Tie.KEY, part) for part in reversed(scope.name.split(".")) if part)


def _around_bracket(document: Document, bracket: Bracket, binding: Binding) -> Iterator[Holder]:
    items = [document.text[item.start : item.end] for item in bracket.listing.items[:50]]
    fields = _fields(items)
    if bracket.callee:  # CMake: `GIT_REPOSITORY url GIT_TAG 1.2`
        fields |= {key.lower(): value for key, value in zip(items, items[1:], strict=False)}
    yield from _subjects(fields, binding.name)
    if bracket.callee and items and re.fullmatch(r"[\"']?[a-zA-Z][\w.:/-]*[\"']?", items[0]):
        yield Holder(Tie.SUBJECT, items[0].strip("\"'"))
    if holder := document.binding_at(bracket.opening):
        key = re.search(r"\"([^\"]*[/:][^\"]*)\"\s*:\s*$", document.before(bracket.opening))
        yield Holder(Tie.SUBJECT, key[1]) if key else Holder(Tie.KEY, holder.name)


def _around_node(node: Node, binding: Binding) -> Iterator[Holder]:
    for each in node.ancestors():
        if each is not node and each.is_map:
            fields = {c.name.lower(): c.text for c in each.children[:50] if not c.children}
            yield from _subjects(fields, binding.name)
        if each.name and not (each is node and binding.use is Use.KEY):
            yield Holder(Tie.KEY, each.name)
        if each.anchor:
            yield Holder(Tie.KEY, each.anchor)


def _fields(items: list[str]) -> dict[str, str]:
    fields = (_FIELD.match(item.lstrip()) for item in reversed(items))
    return {found[1].lower(): found[2] for found in fields if found}


def _subjects(fields: dict[str, str], key: str) -> Iterator[Holder]:
    """`compiler: gcc` beside `compiler_version`, or else the record's name or repository."""
    stem = _VERSION_ENDING.sub("", key.lower())
    typed = [name for name in fields if name != key.lower() and _TYPE_ENDING.sub("", name) == stem]
    keys = [*(typed if stem else ()), *(name for name in SUBJECT_KEYS if name in fields)]
    for name in keys[:1]:
        yield Holder(Tie.SUBJECT, fields[name])
