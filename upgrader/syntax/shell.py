"""Case arms, if branches and functions of a shell script, or of a part of a file."""

from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from upgrader.syntax.model import Item, Layout, Listing, Scope
from upgrader.syntax.parsing import lineage, parse

_BRANCHES = ("if_statement", "elif_clause", "else_clause")


class Shell:
    def __init__(self, text: str, origin: int = 0) -> None:
        """`origin` is the offset of `text` in its file; all other offsets are the file's."""
        self._text = text
        self._origin = origin
        self._listings: dict[int, Listing] = {}  # by the id of the node that holds them
        self.root = parse("bash", text)

    def scopes_at(self, offset: int) -> Iterator[Scope]:
        nodes = reversed(list(lineage(self.root, offset - self._origin)))
        return (scope for node in nodes if (scope := self._scope_of(node)) and scope.holds(offset))

    def case_subject(self, offset: int) -> str | None:
        """The variable that a `case` tests, if the byte is in one of its labels."""
        at = offset - self._origin
        for outer, node in pairwise(lineage(self.root, at)):
            if node.type == "case_item" and at < _token_end(node, ")"):
                subject = outer.child_by_field_name("value")
                return self._of(subject).strip("\"'${}").partition(":")[0] if subject else ""
        return None

    def listings_at(self, offset: int) -> Iterator[Listing]:
        """The arms of each `case` around a byte, the branches of each `if`, and functions."""
        for outer, node in reversed(list(pairwise(lineage(self.root, offset - self._origin)))):
            if node.type in ("case_item", "function_definition"):
                key, nodes = outer.id, [each for each in outer.children if each.type == node.type]
            elif node.type == "if_statement":
                key, nodes = node.id, [node, *(n for n in node.children if n.type in _BRANCHES[1:])]
            else:
                continue
            if key not in self._listings:
                scopes = filter(None, map(self._scope_of, nodes))
                items = tuple(map(self._item, scopes))
                is_whole = node.type != "if_statement"
                self._listings[key] = Listing(Layout.ENTRIES, items, editable=is_whole)
            yield self._listings[key]

    def _scope_of(self, node: Node) -> Scope | None:
        if node.type == "case_item":
            return self._scope("case arm", node, _token_end(node, ")"), node.end_byte)
        if node.type == "function_definition" and (name := node.child_by_field_name("name")):
            return self._scope("function", node, name.end_byte, node.end_byte, self._of(name))
        if node.type in _BRANCHES:
            later = (child.start_byte for child in node.children if child.type in _BRANCHES[1:])
            end = next(later, node.end_byte)
            return self._scope("if branch", node, _token_end(node, "then"), end)
        return None

    def _scope(self, kind: str, node: Node, header_end: int, end: int, name: str = "") -> Scope:
        origin = self._origin
        return Scope(kind, name, node.start_byte + origin, header_end + origin, end + origin)

    def _item(self, scope: Scope) -> Item:
        text = self._text[scope.start - self._origin : scope.end - self._origin]
        return Item(scope.start, scope.header_end, scope.start + len(text.rstrip()))

    def _of(self, node: Node) -> str:
        return self._text[node.start_byte : node.end_byte]


def _token_end(node: Node, token: str) -> int:
    return next((child.end_byte for child in node.children if child.type == token), node.start_byte)
