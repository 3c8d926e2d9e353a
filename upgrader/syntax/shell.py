"""Case arms, if branches, functions and arrays of a shell script, or of a part of a file."""

from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from upgrader.syntax.model import Binding, Listing, Scope, Span, Use
from upgrader.syntax.parsing import in_error, lineage, parse

_BRANCHES = ("if_statement", "elif_clause", "else_clause")


class Shell:
    def __init__(self, text: str, origin: int = 0) -> None:
        """`origin` is the offset of `text` in its file; all other offsets are the file's."""
        self._text = text
        self._origin = origin
        self._items: dict[int, tuple[Span, ...]] = {}  # by the id of their array or loop
        self.root = parse("bash", text)

    def in_error(self, offset: int) -> bool:
        return in_error(self.root, offset - self._origin)

    def scopes_at(self, offset: int) -> Iterator[Scope]:
        at = offset - self._origin
        for node in reversed(list(lineage(self.root, at))):
            if node.type == "case_item":
                yield self._scope("case arm", node, _token_end(node, ")"), node.end_byte)
            elif node.type == "function_definition" and (name := node.child_by_field_name("name")):
                yield self._scope("function", node, name.end_byte, node.end_byte, self._of(name))
            elif node.type in _BRANCHES:
                later = (child.start_byte for child in node.children if child.type in _BRANCHES[1:])
                if at < (end := next(later, node.end_byte)):
                    yield self._scope("if branch", node, _token_end(node, "then"), end)

    def binding_at(self, offset: int) -> Binding | None:
        nodes = list(lineage(self.root, offset - self._origin))
        for outer, node, item in reversed(list(zip(nodes, nodes[1:], nodes[2:], strict=False))):
            if node.type == "case_item" and item.end_byte <= _token_end(node, ")"):
                return Binding(self._field(outer, "value"), self._value_start(item), Use.CASE)
            if node.type == "array" and self._of(item).startswith("["):
                return self._table_cell(self._field(outer, "name"), item, offset)
            if node.type == "array":
                return self._member(self._field(outer, "name"), node, item)
            if node.type == "for_statement":
                return self._member(self._field(node, "variable"), node, item)
        return None

    def _table_cell(self, table: str, cell: Node, offset: int) -> Binding | None:
        start = cell.start_byte + self._origin
        key = self._of(cell).partition("]=")[0]
        if offset >= start + len(key):
            return None
        return Binding(table, start + len(key) - len(key.lstrip("[\"'")), Use.KEY)

    def _member(self, name: str, holder: Node, item: Node) -> Binding | None:
        if holder.id not in self._items:
            is_array = holder.type == "array"
            items = holder.named_children if is_array else holder.children_by_field_name("value")
            self._items[holder.id] = tuple(self._span(n) for n in items if n.type != "comment")
        spans = self._items[holder.id]
        index = bisect_left(spans, self._span(item))
        if spans[index : index + 1] != (self._span(item),):
            return None
        return Binding(name, self._value_start(item), listing=Listing(spans, index))

    def _span(self, node: Node) -> Span:
        return node.start_byte + self._origin, node.end_byte + self._origin

    def _value_start(self, node: Node) -> int:
        text = self._of(node)
        return self._origin + node.start_byte + len(text) - len(text.lstrip("\"'*"))

    def _scope(self, kind: str, node: Node, header_end: int, end: int, name: str = "") -> Scope:
        origin = self._origin
        return Scope(kind, name, node.start_byte + origin, header_end + origin, end + origin)

    def _of(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]

    def _field(self, node: Node, field: str) -> str:
        child = node.child_by_field_name(field)
        return self._of(child).strip("\"'${}").partition(":")[0] if child else ""


def _token_end(node: Node, token: str) -> int:
    return next((child.end_byte for child in node.children if child.type == token), node.start_byte)
