"""YAML nodes with byte offsets. A node's children are built only when they are asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

import tree_sitter

from upgrader.syntax.model import Binding, Item, Layout, Listing, Scope, Use
from upgrader.syntax.parsing import parse

MAX_LINES = 30_000  # the grammar counts rows in 16 bits, so a longer file is read by its lines

_MAPS = ("block_mapping", "flow_mapping")
_LISTS = ("block_sequence", "flow_sequence")
_WRAPPERS = ("document", "block_node", "flow_node", "block_sequence_item")
_PAIRS = ("block_mapping_pair", "flow_pair")
_ASIDES = ("comment", "anchor", "tag", "yaml_directive", "tag_directive")
_QUOTED = ("double_quote_scalar", "single_quote_scalar")
_ALL_RUN = re.compile(
    r"steps|tasks|env|variables|parameters|\w*containers|run|\w*script|commands?|args"
)
_MOST_MERGES = 16
_ENTRY_START = attrgetter("entry_start")


class Node:
    """A mapping, list or scalar. Missing keys give None, and aliases are followed."""

    def __init__(self, file: YamlFile, entry: tree_sitter.Node, parent: Node | None = None) -> None:
        self.file = file
        self.parent = parent
        # The entry is the whole `key: value` pair or `- item`; start and end are the value's.
        self.entry_start, self.entry_end = entry.start_byte, entry.end_byte
        self.key: Node | None = None
        self.name = ""  # the key that it stands under; empty for a list item
        self.anchor = ""
        inner: tree_sitter.Node | None = entry
        if entry.type in _PAIRS:
            if key := entry.child_by_field_name("key"):
                self.key = Node(file, key)
                self.name = self.key.text
            inner = entry.child_by_field_name("value")
        while inner is not None and inner.type in _WRAPPERS:
            children, inner = inner.named_children, None
            for child in children:
                if child.type not in _ASIDES:
                    inner = child
                    break
                if child.type == "anchor":
                    self.anchor = file.text[child.start_byte + 1 : child.end_byte]
        self._inner = inner
        self.style = inner.type if inner else "empty"
        quote = int(self.style in _QUOTED)
        self.start = inner.start_byte + quote if inner else self.entry_end
        self.end = inner.end_byte - quote if inner else self.entry_end

    @property
    def is_map(self) -> bool:
        return self.style in _MAPS

    @property
    def is_list(self) -> bool:
        return self.style in _LISTS

    @property
    def is_flow(self) -> bool:
        return self.style.startswith("flow")

    @property
    def text(self) -> str:
        """The source of the value, without quotes. Escapes and block headers stay."""
        return self.file.text[self.start : self.end]

    @cached_property
    def children(self) -> list[Node]:
        """A mapping's values, each with its `key`, or a list's items, as they are written."""
        if self._inner is None or not (self.is_map or self.is_list):
            return []
        entries = self._inner.named_children
        return [Node(self.file, entry, self) for entry in entries if entry.type != "comment"]

    @cached_property
    def listing(self) -> Listing:
        """Of a mapping or list."""
        items = tuple(
            Item(each.entry_start, each.key.end if each.key else each.entry_start, _last_byte(each))
            for each in self.children
        )
        has_rows = any(child.children for child in self.children)
        if self.is_list:
            layout = Layout.ROWS if has_rows else Layout.VALUES
            layout = Layout.STATEMENTS if _ALL_RUN.fullmatch(self.name) else layout
        else:  # Azure gives each row of a matrix a name
            is_rows = self.name == "matrix" and all(child.is_map for child in self.children)
            layout = Layout.ROWS if is_rows else Layout.ENTRIES
        return Listing(layout, items, self.name)

    @property
    def resolved(self) -> Node:
        return self.file.anchored(self) if self.style == "alias" else self

    @property
    def items(self) -> list[Node]:
        """A list's items, where a lone value counts as a list of one."""
        return [child.resolved for child in self.children] if self.is_list else [self]

    def get(self, *keys: str) -> Node | None:
        node: Node | None = self
        for key in keys:
            node = node._lookup(key) if node else None
        return node

    def _lookup(self, key: str) -> Node | None:
        maps = [self]
        for mapping in maps:
            for child in mapping.children:
                if child.name == key:
                    return child.resolved
                if child.name == "<<":
                    maps += child.resolved.items[: _MOST_MERGES - len(maps)]
        return None

    def ancestors(self) -> Iterator[Node]:
        """Itself, then what holds it, nearest first."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The keys that lead here, nearest first."""
        return tuple(node.name for node in self.ancestors() if node.key)


class YamlFile:
    def __init__(self, text: str) -> None:
        self.text = text
        root = parse("yaml", text) if text and text.count("\n") <= MAX_LINES else None
        self.broken = root is not None and root.has_error
        documents = (
            [n for n in root.named_children if n.type == "document"]
            if root and not self.broken
            else []
        )
        self._nodes: dict[int, Node | None] = {}
        self.roots = [Node(self, document) for document in documents]

    def get(self, *keys: str) -> Node | None:
        return self.roots[0].get(*keys) if self.roots else None

    def at(self, offset: int) -> Node | None:
        """The innermost node whose entry, key included, holds a byte."""
        if offset not in self._nodes:
            found, nodes = None, self.roots
            while (index := bisect_right(nodes, offset, key=_ENTRY_START) - 1) >= 0:
                if offset >= nodes[index].entry_end:
                    break
                found = nodes[index]
                nodes = found.children
            self._nodes[offset] = found
        return self._nodes[offset]

    def anchored(self, alias: Node) -> Node:
        offsets = self._anchors.get(alias.text[1:], [])
        for offset in reversed(offsets[: bisect_right(offsets, alias.start)]):
            if (node := self.at(offset)) and node.anchor == alias.text[1:]:
                return node
        return alias

    @cached_property
    def _anchors(self) -> dict[str, list[int]]:
        offsets: dict[str, list[int]] = {}
        for found in re.finditer(r"&([\w.-]+)", self.text):
            offsets.setdefault(found[1], []).append(found.start())
        return offsets

    def binding_at(self, offset: int) -> Binding | None:
        if (node := self.at(offset)) is None:
            return None
        if node.key and offset < node.key.end:
            return Binding("".join(node.path[1:2]), node.key.start, Use.KEY)
        if node.children or offset < node.start:
            return None
        return Binding("".join(node.path[:1]), node.start)

    def scopes_at(self, offset: int) -> Iterator[Scope]:
        if (innermost := self.at(offset)) is None:
            return
        for node in innermost.ancestors():
            if node.parent is None or not node.is_map:
                continue
            holder = node.parent.name
            if node.parent.is_list or holder == "matrix":
                kinds = {"steps": "step", "jobs": "job", "stages": "stage"}
                kind = kinds.get(holder, "matrix row" if "matrix" in node.path[:3] else "block")
                label = node.get("job") or node.get("name")
                yield Scope(kind, label.text if label else "", node.start, node.start, node.end)
            elif node.key and (holder in ("jobs", "services") or node.parent.parent is None):
                # GitLab's jobs stand at the top.
                is_job = holder or node.get("script") or node.get("extends")
                kind = "job" if is_job else "block"
                yield Scope(kind, node.name, node.entry_start, node.key.end, node.end)


def _last_byte(node: Node) -> int:
    """Where a node's own text ends: the grammar counts the comments after a block as its own."""
    while node.children and not node.is_flow:
        node = node.children[-1]
    end = node.end + int(node.style in _QUOTED)
    return node.entry_start + len(node.file.text[node.entry_start : end].rstrip())
