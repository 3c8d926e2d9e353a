"""Run a tree-sitter grammar on text whose template expressions are hidden."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

BOM = "\xef\xbb\xbf"

_MAY_BE_STATEMENT = re.compile(r"\{(?<!\$\{)[%#{]")
_STATEMENT = re.compile(r"(?m)^[ \t]*(\{%|\{#|\{\{-? ?(if|else|end|range|with|define)\b)[^\r\n]*")
_EXPRESSION = re.compile(
    r"\$\{\{[^\n]{0,500}?\}\}|\{\{[^\n]{0,500}?\}\}|\{%[^\n]{0,500}?%\}|<< ?\w+\.[\w.-]+ ?>>"
)
_UNPORTABLE = bytes.maketrans(bytes(range(128, 256)), b"x" * 128)


@cache
def _language(grammar: str) -> Language:
    return Language(import_module(f"tree_sitter_{grammar}").language())


def parse(grammar: str, text: str) -> Node:
    """Every replacement keeps the length, so that the tree's offsets are the file's."""
    if text.startswith(BOM):
        text = "\n\n\n" + text[len(BOM) :]
    if _MAY_BE_STATEMENT.search(text):
        text = _STATEMENT.sub(lambda found: " " * len(found[0]), text)
    if "{{" in text or "{%" in text or "<<" in text:
        text = _EXPRESSION.sub(lambda found: "x" * len(found[0]), text)
    text = text.replace("\\\r\n", " \\\n").replace("\r", " ")
    data = text.encode("latin-1").translate(_UNPORTABLE) + b"\n"
    return Parser(_language(grammar)).parse(data).root_node


def lineage(root: Node, offset: int) -> Iterator[Node]:
    """The nodes that hold a byte, outermost first."""
    cursor = root.walk()
    while (node := cursor.node) is not None and node.start_byte <= offset < node.end_byte:
        yield node
        if cursor.goto_first_child_for_byte(offset) is None:
            return
