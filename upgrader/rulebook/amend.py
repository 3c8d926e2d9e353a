"""Answers to a plan's questions: as changes to a rule's data, and spliced into its file."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML

from upgrader.git.encoding import as_utf8, encoded_like

LISTS = ("keep", "change", "also", "accept")

Data = Mapping[str, Any]  # as `rule_data` gives it

_PLAIN = re.compile(
    r"(?!(?:null|true|false|yes|no|on|off)$)(?:[a-z/]|\.\w+/)[\w./-]*", re.ASCII | re.I
)


@dataclass(frozen=True)
class Answer:
    """An item for one of LISTS, `carry` with True, or `to` with `[toolkit, version]`."""

    key: str
    value: Any


def answered(data: Data, answers: Iterable[Answer]) -> dict[str, Any]:
    result = dict(data)
    for answer in answers:
        key, value = answer.key, answer.value
        if key == "to":
            upgrades = result["upgrade"]
            result["upgrade"] = upgrades | {value[0]: upgrades[value[0]] | {"to": value[1]}}
        elif key not in LISTS:
            result[key] = value
        elif value not in (items := result.get(key, [])):
            kept = [value if _supersedes(answer, item) else item for item in items]
            result[key] = kept if value in kept else [*kept, value]
    return result


def answers_in(data: Data, before: Data) -> list[Answer]:
    """The answers that `data` has and `before` lacks."""
    found = [Answer(k, v) for k in LISTS for v in data.get(k, ()) if v not in before.get(k, ())]
    if data.get("carry") and data["carry"] != before.get("carry"):
        found.append(Answer("carry", data["carry"]))
    for toolkit, old in before.get("upgrade", {}).items():
        if (to := data.get("upgrade", {}).get(toolkit, old).get("to")) != old.get("to"):
            found.append(Answer("to", [toolkit, to]))
    return found


def merged(common: Any, first: Any, second: Any) -> Any:
    """Both sides' changes to a rule's data. Where they disagree, `first` wins. None is absent."""
    if first == common or second in (common, first):
        return second if first == common else first
    if isinstance(first, dict) and isinstance(second, dict):
        sides = (common or {}, first, second)
        values = {key: merged(*(side.get(key) for side in sides)) for key in {**first, **second}}
        return {key: value for key, value in values.items() if value is not None}
    if all(isinstance(side or [], list) for side in (common, first, second)):
        common, first, second = common or [], first or [], second or []
        kept = [item for item in first if item in second or item not in common]
        return kept + [item for item in second if item not in common and item not in first]
    return first


def new_file(data: Data) -> bytes:
    return "".join(_entry(key, value, "") for key, value in data.items()).encode()


def amended(file: bytes, path: str, answers: Iterable[Answer]) -> bytes:
    """Everything else in the file stays. An alias can defeat it, so parse the result."""
    text = as_utf8(file).decode()
    bom, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
    for answer in answers:
        start, end, new = _splice(text, answer, path.lower().endswith(".json"))
        text = text[:start] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
    return encoded_like(file, (bom + text).encode())


def _supersedes(answer: Answer, item: Any) -> bool:
    return answer.key == "also" and item["replace"] == answer.value["replace"]


def _splice(text: str, answer: Answer, is_json: bool) -> tuple[int, int, str]:
    documents = YAML(typ="base", pure=True).compose_all(text.replace("\t", " "))
    root = next(node for node in documents if node.id == "mapping")
    if answer.key == "to":
        return *_span(_target(root, answer.value[0])), _flow(answer.value[1], is_json)
    value = [answer.value] if answer.key in LISTS else answer.value
    found = next((pair for pair in root.value if pair[0].value.lower() == answer.key), None)
    if not found and root.flow_style:
        return _after(root.value[-1][1], f", {_flow({answer.key: value}, is_json)[1:-1]}")
    if not found:
        return _below(text, root, _entry(answer.key, value, _indent(text, root)))
    key, node = found
    if node.id == "scalar" and not node.value:
        colon = text.index(":", key.end_mark.index) + 1
        return colon, max(colon, _span(node)[1] if node.style else 0), f" {_flow(value, is_json)}"
    is_null = node.id == "scalar" and node.value.lower() in ("null", "~")
    if answer.key not in LISTS or is_null or not node.value:
        return *_span(node), _flow(value, is_json)
    return _added_item(text, node, answer, is_json)


def _added_item(text: str, node: Any, answer: Answer, is_json: bool) -> tuple[int, int, str]:
    new = _flow(answer.value, is_json)
    for item in node.value if node.id == "sequence" else [node]:
        if answer.key == "also" and _child(item, "replace").value == answer.value["replace"]:
            return *_span(_child(item, "with")), _flow(answer.value["with"], is_json)
    if node.id == "sequence" and node.flow_style:
        return _after(node.value[-1], f", {new}")
    indent = _indent(text, node)
    if node.id == "sequence":
        return _below(text, node, f"{indent}- {new}\n")
    # A lone value counts as a list of one.
    start, end = _span(node)
    if node.id == "scalar" or node.flow_style:
        lone = _flow(node.value, is_json) if node.id == "scalar" else text[start:end]
        return start, end, f"[{lone}, {new}]"
    end = _line_end(text, end)
    lines = "\n  ".join(text[start:end].splitlines())
    return start, end, f"- {lines}\n{indent}- {new}"


def _target(root: Any, toolkit: str) -> Any:
    upgrade = _child(root, "upgrade")
    groups = upgrade.value if upgrade.id == "sequence" else [upgrade]
    pairs = (pair for group in groups for pair in group.value)
    node = next(value for key, value in pairs if f"{key.value.lower()}/".startswith(f"{toolkit}/"))
    return node if node.id == "scalar" else _child(node, "to")


def _child(node: Any, name: str) -> Any:
    return next(value for key, value in node.value if key.value.lower() == name)


def _span(node: Any) -> tuple[int, int]:
    """Without the comments and blank lines that follow a block."""
    if node.id == "scalar" or node.flow_style:
        return node.start_mark.index, node.end_mark.index
    key, last = node.value[-1] if node.id == "mapping" else (None, node.value[-1])
    is_empty = last.id == "scalar" and not (last.value or last.style)
    return node.start_mark.index, _span(key if key and is_empty else last)[1]


def _after(node: Any, new: str) -> tuple[int, int, str]:
    return _span(node)[1], _span(node)[1], new


def _below(text: str, node: Any, lines: str) -> tuple[int, int, str]:
    end = _line_end(text, len(text[: _span(node)[1]].rstrip("\r\n")))
    return end, end, "\n" + lines.removesuffix("\n")


def _indent(text: str, node: Any) -> str:
    start = node.start_mark
    return text[start.index - start.column : start.index]


def _line_end(text: str, offset: int) -> int:
    return offset + len(re.split(r"[\r\n]", text[offset:], maxsplit=1)[0])


def _entry(key: str, value: Any, indent: str) -> str:
    if isinstance(value, list):
        lines = [f"- {_flow(item)}" for item in value]
    elif isinstance(value, dict):
        lines = [f"{_flow(name)}: {_flow(item)}" for name, item in value.items()]
    else:
        return f"{indent}{key}: {_flow(value)}\n"
    return f"{indent}{key}:\n" + "".join(f"{indent}  {line}\n" for line in lines)


def _flow(value: Any, is_json: bool = False) -> str:
    if isinstance(value, list) and not is_json:
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, dict) and not is_json:
        return "{" + ", ".join(f"{_flow(k)}: {_flow(v)}" for k, v in value.items()) + "}"
    is_plain = isinstance(value, str) and not is_json and _PLAIN.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
