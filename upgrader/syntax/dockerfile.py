"""Stages and instructions of a Dockerfile."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from upgrader.syntax.model import Scope
from upgrader.syntax.parsing import parse

_BACKTICK_ESCAPE = re.compile(r"(?im)^.{0,3}# *escape *= *`")
# Valid, but the grammar trips on them: `${A%%.*}`, and `[ -e a ]` at a line's start.
_BEYOND_GRAMMAR = re.compile(r"\$\{[^{}\n]{0,200}\}|^[ \t]*\[", re.MULTILINE)
_PADDED_BACKSLASH = re.compile(r"\\([ \t]+)(?=\r?\n)")
_RUN_PREFIX = re.compile(r"(?i)run\s+(--\S+\s+)*(<<-?\S+[ \t\r]*\n)?")


@dataclass(frozen=True)
class Instruction:
    keyword: str  # lower case
    start: int
    end: int


class Dockerfile:
    def __init__(self, text: str) -> None:
        if _BACKTICK_ESCAPE.search(text, 0, 300):
            text = text.replace("\\", "/").replace("`", "\\")
        # Docker takes blanks after a backslash for none.
        text = self._text = _PADDED_BACKSLASH.sub(lambda found: found[1] + "\\", text)
        self.root = parse(
            "containerfile", _BEYOND_GRAMMAR.sub(lambda part: "x" * len(part[0]), text)
        )
        nodes = [node for node in self.root.named_children if node.type != "comment"]
        self.instructions = [
            Instruction(node.type.removesuffix("_instruction"), node.start_byte, node.end_byte)
            for node in nodes
        ]
        froms = [node for node in nodes if node.type == "from_instruction"]
        ends = [node.start_byte for node in froms[1:]] + [len(text)]
        self.stages: list[Scope] = []
        self._bases: dict[Scope, Scope | None] = {}
        named: dict[str, Scope] = {}
        for node, end in zip(froms, ends, strict=False):
            alias = node.child_by_field_name("as")
            name = text[alias.start_byte : alias.end_byte] if alias else ""
            self.stages.append(stage := Scope("stage", name, node.start_byte, node.end_byte, end))
            self._bases[stage] = named.get(self.source_of(stage).lower() or "-")
            named.setdefault(name.lower(), stage)

    def stage_at(self, offset: int) -> Scope | None:
        index = bisect_right(self.stages, offset, key=lambda stage: stage.start)
        return self.stages[index - 1] if index else None

    def base_of(self, stage: Scope) -> Scope | None:
        """The earlier stage that this one is built on."""
        return self._bases.get(stage)

    def source_of(self, stage: Scope) -> str:
        """The image or stage that its FROM line names."""
        words = self._text[stage.start : stage.header_end].split()[1:]
        return next((word for word in words if not word.startswith("--")), "")

    def lineage(self, stage: Scope) -> list[Scope]:
        """A stage, then those that it is built on. The last one starts from an image."""
        stages = [stage]
        while base := self.base_of(stages[-1]):
            stages.append(base)
        return stages

    def first_stage_under(self, offset: int) -> Scope | None:
        """The stage whose FROM line names the image that a byte is built on."""
        stage = self.stage_at(offset)
        return self.lineage(stage)[-1] if stage else None

    def instruction_at(self, offset: int) -> Instruction | None:
        index = bisect_right(self.instructions, offset, key=lambda each: each.start) - 1
        inside = index >= 0 and offset < self.instructions[index].end
        return self.instructions[index] if inside else None

    def script_of(self, run: Instruction) -> tuple[str, int]:
        """A RUN's shell text and its offset, without the comment lines that Docker drops."""
        prefix = _RUN_PREFIX.match(self._text, run.start)
        start = prefix.end() if prefix else run.start
        script = self._text[start : run.end]
        if not (prefix and prefix[2]):
            script = re.sub(r"(?m)^[ \t]*#.*", lambda line: "\\".rjust(len(line[0])), script)
        return script, start
