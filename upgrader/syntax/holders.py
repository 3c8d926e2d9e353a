"""The names around a value, from its own variable or key outward."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from upgrader.syntax.brackets import Bracket
from upgrader.syntax.document import Document
from upgrader.syntax.lines import binding_on_line
from upgrader.syntax.model import Binding, Use
from upgrader.syntax.yaml import Node


class Tie(Enum):
    KEY = "the name"  # a variable, key or flag that holds the value, or holds what holds it
    CALL = "the call"
    SUBJECT = "beside"  # what a record is about: `name: ruff` beside `version: 0.8.0`


class Holder(NamedTuple):
    tie: Tie
    name: str


# The keys that say what a record is about, from the most exact.
SUBJECT_KEYS = (
    *("uses", "task", "repo", "repository", "git_repository", "git_url", "git", "remote", "url"),
    *("newname", "image", "artifactid", "package", "chart", "modulename", "include"),
    *("compiler", "tool", "name", "id"),
)
_FLAGS = ("true", "false")
_FIELD = re.compile(r"[\"'<]?([\w-]+)[\"']?\s*[:=>]\s*[\"']?([^\s\"',<]+)")
_TWIN = re.compile(r"(?i)(?P<stem>.+?)[._-]?(?:ver(?:sion)?s?|(?P<tag>tag))")
_BLOCK_LABEL = re.compile(
    r"(?:(?<=variable \")|^[ \t]*)([\w-]+)\"? $"
)  # `variable "ZORK" {`, `zork {`
_SUBSCRIPT = re.compile(r"\[(?:\w+\[)?[\"'${]*([a-zA-Z_]\w*)")


def holders(document: Document, binding: Binding) -> Iterator[Holder]:
    yield from _twin_setting(document, binding)
    if binding.use is Use.KEY:
        yield from _looked_up_by(document, binding)
    if binding.name:
        yield Holder(Tie.KEY, binding.name)
    line_start = document.line_span(document.line_of(binding.start))[0]
    outer: Binding | None = binding
    # In `cuda=${version:-11.8}` the value is the default of one variable, and so another's value.
    while outer and document.text.endswith(
        ("${", "${{ "), line_start + 1, max(outer.name_start, 0)
    ):
        at = line_start + len(document.text[line_start : outer.name_start].rstrip("${ "))
        if outer := binding_on_line(document.text, line_start, at):
            yield Holder(Tie.KEY, outer.name)
    if (line := document.line_at(binding.start)).lstrip().startswith("<"):
        yield from _subjects(_fields(line.split()))  # the attributes of an element
    for bracket in document.brackets_at(binding.start):
        yield from _around_bracket(document, bracket)
    if node := document.yaml.at(binding.start):
        yield from _around_node(node, binding)
    for scope in document.scopes_at(binding.start) if document.blocks else ():
        if scope.kind == "section" or document.text.startswith("<", binding.name_start - 1):
            attributes = document.text[scope.start : scope.header_end].split()
            lines = document.text[scope.header_end : scope.end].split("\n")
            yield from _subjects(_fields(attributes + lines))
            yield from (Holder(Tie.KEY, part) for part in reversed(scope.name.split(".")) if part)


def _around_bracket(document: Document, bracket: Bracket) -> Iterator[Holder]:
    items = [document.text[item.start : item.end] for item in bracket.listing.items[:50]]
    fields = _fields(items)
    if bracket.callee:  # CMake: `GIT_REPOSITORY url GIT_TAG 1.2`
        fields |= {key.lower(): value for key, value in pairwise(items)}
    yield from _subjects(fields)
    if bracket.callee and items and re.fullmatch(r"[\"']?[a-zA-Z][\w.:/-]*[\"']?", items[0]):
        yield Holder(Tie.SUBJECT, items[0].strip("\"'"))
    if bracket.callee.strip("@"):
        yield Holder(Tie.CALL, bracket.callee.rpartition(".")[2])
    line_start = document.line_span(document.line_of(bracket.start))[0]
    is_block = document.text[bracket.start] == "{"
    if is_block and (label := _BLOCK_LABEL.search(document.text[line_start : bracket.start])):
        yield Holder(Tie.KEY, label[1])
    elif holder := document.binding_at(bracket.opening):
        key = re.search(r"\"([^\"]*[/:][^\"]*)\"\s*:\s*$", document.before(bracket.opening))
        yield Holder(Tie.SUBJECT, key[1]) if key else Holder(Tie.KEY, holder.name)


def _around_node(node: Node, binding: Binding) -> Iterator[Holder]:
    for each in node.ancestors():
        if each is not node and each.is_map:
            fields = {
                c.name.lower().rpartition("/")[2]: c.text
                for c in each.children[:50]
                if not c.children and c is not node
            }
            # As in a Helm chart's dependencies, where `repository` only says where to get it.
            if node.name == "version" and node.parent is each and fields.keys() & {"name", "image"}:
                fields.pop("repository", None)
            yield from _subjects(fields)
        if each.name and not (each is node and binding.use is Use.KEY):
            yield Holder(Tie.KEY, each.name)
        if each.anchor:
            yield Holder(Tie.KEY, each.anchor)


def _fields(items: list[str]) -> dict[str, str]:
    fields = (_FIELD.match(item.lstrip()) for item in reversed(items))
    return {found[1].lower(): found[2] for found in fields if found}


def _subjects(fields: dict[str, str]) -> list[Holder]:
    """An `owner/name` or address says most. Without one, a `source` is only an index's name."""
    named = [fields[key] for key in SUBJECT_KEYS if fields.get(key, "true") not in _FLAGS]
    exact = [
        name
        for name in (*named, fields.get("source", ""), fields.get("project", ""))
        if "/" in name
    ]
    return [Holder(Tie.SUBJECT, name) for name in (exact or named)[:1]]


def _twin_setting(document: Document, binding: Binding) -> Iterator[Holder]:
    """`compiler: gcc` says whose `compiler_version` is, and `base-image: zork` whose `base-tag`."""
    twin = _TWIN.fullmatch(binding.name)
    if twin is None:
        return
    node = document.yaml.at(binding.start)
    record = node.parent if node and node.key else next(document.brackets_at(binding.start), None)
    if not (record or twin["tag"] or "." in binding.name):
        return
    start, end = (record.start, record.end) if record else (0, len(document.text))
    tie, endings, signs = Tie.KEY, ["", "type", "name"], ""
    if twin["tag"]:
        tie, endings, signs = Tie.SUBJECT, ["image", "repo", "repository"], "./"
        if "image" in twin["stem"].lower():  # `image_name` names an image, and `db_name` does not
            endings += ["", "name", "base"]
    sibling = (
        rf"(?m)(?<![\w-]){re.escape(twin['stem'])}(?i:[._-]?(?:{'|'.join(endings)}))"
        rf"\"? *[:?]?[:=] *[\"']?([a-z][\w+{signs}-]*)[\"']?(?: *(?:[,}}]|\r?$)| --)"
    )
    if len(names := set(re.findall(sibling, document.text[start:end]))) == 1:
        yield Holder(tie, names.pop())


def _looked_up_by(document: Document, key: Binding) -> Iterator[Holder]:
    """If a table is read as `urls[$zork]`, its keys are versions of zork."""
    brackets = document.brackets_at(key.start)
    tables = (
        b for b in brackets if len(b.listing.items) > 1 or "\n" in document.text[b.start : b.end]
    )
    bracket = next(tables, None)
    holder = document.binding_at(bracket.opening) if bracket else None
    found = _SUBSCRIPT.match(document.text, bracket.end) if bracket else None
    if holder and holder.name and not found:
        name = re.escape(holder.name)  # it comes first, so that the search can skip ahead
        found = re.search(rf"{name}(?<!\w{name}){_SUBSCRIPT.pattern}", document.text)
    if found:
        yield Holder(Tie.KEY, found[1])
