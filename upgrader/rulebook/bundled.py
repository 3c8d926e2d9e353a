"""Read the YAML files that ship with upgrader.

They need no error messages, so the tree-sitter reader serves: ruamel.yaml would take longer over
the toolkits than a whole scan. A test holds the two readers to the same result.
"""

import json
from pathlib import Path

from upgrader.data import RULES_DIR
from upgrader.rulebook.located import Entry
from upgrader.syntax.text import as_bytes, as_text
from upgrader.syntax.yaml import Node, YamlFile


def read_bundled(file: Path) -> Entry:
    path = f"rules/{file.relative_to(RULES_DIR).as_posix()}"
    return _entry(YamlFile(as_text(file.read_bytes())).roots[0], "the file", path)


def _entry(node: Node, key: str, path: str) -> Entry:
    node = node.resolved
    value: str | list[Entry] | dict[str, Entry]
    if node.is_map:
        value = {child.name: _entry(child, child.name, path) for child in node.children}
    elif node.is_list:
        value = [_entry(child, key, path) for child in node.children]
    else:
        value = _scalar(node)
    return Entry(value, key, path, node.file.text.count("\n", 0, node.entry_start) + 1)


def _scalar(node: Node) -> str:
    text = as_bytes(node.text).decode()
    if "\n" in text:  # folded over several lines, as long reasons are
        lines = text.split("\n")[node.style == "block_scalar" :]
        text = " ".join(line.strip() for line in lines)
    if node.style == "double_quote_scalar" and "\\" in text:
        return str(json.loads(f'"{text}"'))
    return text.replace("''", "'") if node.style == "single_quote_scalar" else text
