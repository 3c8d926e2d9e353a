"""Edit a step's `with:` and `env:`, in the style in which they are written."""

import re
from dataclasses import dataclass, field

from upgrader.index.model import Mention
from upgrader.migrate.ledger import Ledger
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, place
from upgrader.syntax.document import Document
from upgrader.syntax.workflow import Step, entry, scalar
from upgrader.syntax.yaml import Node

_PLAIN = re.compile(r"(?!\d+\.\d+$)[\w$./](?:(?!: | #).)*", re.ASCII)


@dataclass(frozen=True)
class Cause:
    code: str
    reason: str


@dataclass
class StepEditor:
    """Collects the changes to one step, so that each sees the earlier ones and none overlap.

    A key is `with.NAME` or `env.NAME`.
    """

    step: Step
    mention: Mention  # the step's ref
    _renamed: dict[Node, tuple[str, Cause]] = field(default_factory=dict)
    _removed: dict[Node, Cause] = field(default_factory=dict)
    _rewritten: dict[Node, tuple[str, Cause]] = field(default_factory=dict)
    _added: dict[str, tuple[str, Cause]] = field(default_factory=dict)

    def keys(self, section: str) -> list[str]:
        added = (key for key in self._added if key.startswith(f"{section}."))
        return [*self._written(section), *(key.lower() for key in added)]

    def has(self, key: str) -> bool:
        return key.lower() in self.keys(key.partition(".")[0])

    def node(self, key: str) -> Node | None:
        return self._written(key.partition(".")[0]).get(key.lower())

    def can_edit(self, key: str) -> bool:
        """Not if an anchor shares the mapping with other steps, or an expression stands for it."""
        section = entry(self.step.node, key.partition(".")[0])
        if section is None:
            return entry(self.step.node, "uses") is not None
        shared = any(child.anchor for child in section.children)
        return bool(section.children) and section.is_map and not section.anchor and not shared

    def rename(self, key: str, new_key: str, cause: Cause) -> None:
        if node := self.node(key):
            self._renamed[node] = new_key.partition(".")[2], cause

    def remove(self, key: str, cause: Cause) -> None:
        if node := self.node(key):
            self._removed[node] = cause

    def set(self, key: str, value: str, cause: Cause) -> None:
        if node := self.node(key):
            self._rewritten[node] = value, cause
        else:
            self._added[key] = value, cause

    def commit(self, ledger: Ledger) -> None:
        document = self.step.document

        def change(start: int, end: int, cause: Cause, edit: Edit) -> None:
            here = place(document, start, end, self.mention.toolkit)
            ledger.add(Change(here, (edit,), cause.reason, code=cause.code))

        for node, (name, cause) in self._renamed.items():
            key = node.key or node
            change(key.start, key.end, cause, Edit(document.path, key.start, key.end, name))
        for node, (value, cause) in self._rewritten.items():
            change(node.start, node.end, cause, _rewriting(document, node, value))
        for node, cause in self._removed.items():
            change(node.entry_start, node.end, cause, self._removal(node))
        # What is added is reported on the `uses:` line, where a keep comment would stand.
        for nudge, section in enumerate(("with", "env")):
            if added := {k: v for k, v in self._added.items() if k.startswith(f"{section}.")}:
                causes = list(dict.fromkeys(cause for _, cause in added.values()))
                joint = Cause(causes[0].code, "; ".join(cause.reason for cause in causes))
                pairs = {key.partition(".")[2]: value for key, (value, _) in added.items()}
                at = self.mention.start - nudge
                change(at, at, joint, _addition(self.step, section, pairs))

    def _written(self, section: str) -> dict[str, Node]:
        mapping = self.step.node.get(section)
        nodes = [n for n in mapping.children if n not in self._removed] if mapping else []
        names = (self._renamed[n][0] if n in self._renamed else n.name for n in nodes)
        return {f"{section}.{name}".lower(): n for name, n in zip(names, nodes, strict=True)}

    def _removal(self, node: Node) -> Edit:
        document, mapping = self.step.document, node.parent or node
        if mapping.is_flow:
            # It takes the comma after it, or, where nothing stays behind it, the one before.
            later = mapping.children[mapping.children.index(node) + 1 :]
            earlier = mapping.children[: mapping.children.index(node)]
            if any(other not in self._removed for other in later):
                return Edit(document.path, node.entry_start, later[0].entry_start, "")
            start = earlier[-1].entry_end if earlier else node.entry_start
            return Edit(document.path, start, node.entry_end, "")
        first = node
        if node is mapping.children[0] and not self.keys(mapping.name):
            first = mapping  # an empty `with:` is an error
        start = _line_start(document, first.entry_start)
        if document.text[start : first.entry_start].strip():  # `- with:` keeps its dash
            return Edit(document.path, first.entry_start, _end_of(document, node), "with: {}")
        before = document.line_span(document.line_of(start) - 1)[1]
        return Edit(document.path, before, _end_of(document, node), "")


def column(document: Document, offset: int) -> int:
    return offset - _line_start(document, offset)


def _line_start(document: Document, offset: int) -> int:
    return document.line_span(document.line_of(offset))[0]


def _end_of(document: Document, node: Node) -> int:
    """The end of the last line of an entry whose value is a scalar."""
    last = node.entry_start + len(document.text[node.entry_start : node.end].rstrip()) - 1
    return document.line_span(document.line_of(last))[1]


def _quoted(value: str, in_flow: bool) -> str:
    plain = _PLAIN.fullmatch(value) and not (in_flow and re.search(r"[][{},]", value))
    return value if plain else "'{}'".format(value.replace("'", "''"))


def _rewriting(document: Document, node: Node, value: str) -> Edit:
    """`value` is written as `scalar(node)` is, so inside quotes it needs no more escaping."""
    if node.style.endswith("quote_scalar"):
        return Edit(document.path, node.start, node.end, value)
    text = _quoted(value, in_flow=bool(node.parent and node.parent.is_flow))
    end = node.start + len(node.text.rstrip())
    return Edit(document.path, node.start, end, text if scalar(node) else f" {text}")


def _addition(step: Step, section: str, values: dict[str, str]) -> Edit:
    document, mapping = step.document, entry(step.node, section)
    last = mapping.children[-1] if mapping else entry(step.node, "uses") or step.node
    in_flow = (mapping or step.node).is_flow
    pairs = [f"{name}: {_quoted(value, in_flow)}" for name, value in values.items()]
    if in_flow:
        text = ", ".join(pairs) if mapping else f"{section}: {{{', '.join(pairs)}}}"
        return Edit(document.path, last.entry_end, last.entry_end, f", {text}")
    lines = pairs if mapping else [f"{section}:", *(f"  {pair}" for pair in pairs)]
    return lines_after(document, last, lines)


def lines_after(document: Document, node: Node, lines: list[str]) -> Edit:
    """More entries for a block mapping, after one whose value is a scalar."""
    at = _end_of(document, node)
    margin = document.newline_at(at) + " " * column(document, node.entry_start)
    return Edit(document.path, at, at, "".join(margin + line for line in lines))
