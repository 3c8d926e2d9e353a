"""One build file. It is parsed only when, and only as far as, someone asks about a place in it."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property

from upgrader.syntax import lines
from upgrader.syntax.blocks import block_comments, blocks, header_name
from upgrader.syntax.dockerfile import Dockerfile
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Binding, Scope, Span, Use
from upgrader.syntax.shell import Shell
from upgrader.syntax.text import Text
from upgrader.syntax.yaml import YamlFile

MAX_LINE_BYTES = 20_000
MAX_NESTING = 200  # columns of indentation; the YAML grammar keeps its levels in a fixed buffer

_ARRAY_REACH = 4_000
_SCRIPT_KEY = re.compile(r"run|bash|cmd|commands?|\w*script", re.IGNORECASE)
_DEEP_LINE = re.compile(rf"\n[ ?:-]{{{MAX_NESTING}}}[ ?:-]*[^\s?:-]")


class Document(Text):
    def __init__(self, path: str, kind: Kind, data: bytes) -> None:
        super().__init__(data)
        self.path = path
        self.kind = kind
        self._shells: dict[int, Shell] = {}
        self._bindings: dict[int, Binding | None] = {}
        self._scopes: dict[int, list[Scope]] = {}
        self._comments: dict[int, int] = {}

    @cached_property
    def refusal(self) -> str:
        """Why the file cannot be searched, if it cannot."""
        if "\0" in self.text:
            return "it is binary or UTF-16; save it as UTF-8"
        if "\n" not in self.text and "\r" in self.text.rstrip():
            return "its lines end in a bare CR; save it with LF or CRLF"
        if len(self.text) > MAX_LINE_BYTES < max(map(len, self.text.split("\n"))):
            return f"it has a line of more than {MAX_LINE_BYTES:,} bytes"
        if self.kind is Kind.YAML and _DEEP_LINE.search("\n" + self.text):
            return f"it is nested deeper than {MAX_NESTING} columns"
        return ""

    @cached_property
    def yaml(self) -> YamlFile:
        """Without roots if the file is not YAML, or is broken."""
        return YamlFile(self.text if self.kind is Kind.YAML else "")

    @cached_property
    def dockerfile(self) -> Dockerfile:
        return Dockerfile(self.text)

    @cached_property
    def _blocks(self) -> list[Scope]:
        return blocks(self.text)

    @cached_property
    def _block_comments(self) -> list[Span]:
        return block_comments(self.path, self.text) if self.kind is Kind.LINES else []

    def in_comment(self, offset: int) -> bool:
        opened = bisect_right(self._block_comments, (offset, offset))
        if opened and offset < self._block_comments[opened - 1][1]:
            return True
        line = self.line_of(offset)
        if line not in self._comments:
            self._comments[line] = lines.comment_start(self.line_text(line))
        return offset >= self._line_starts[line - 1] + self._comments[line]

    @property
    def broken(self) -> bool:
        if self.kind is Kind.DOCKERFILE:
            return self.dockerfile.root.has_error
        if self.kind is Kind.SHELL:
            return self._shell(self.text, 0).root.has_error
        return self.kind is Kind.YAML and self.yaml.broken

    def unparsed_at(self, offset: int) -> bool:
        if self.kind is Kind.DOCKERFILE:
            return self.dockerfile.in_error(offset)
        if self.kind is Kind.SHELL:
            return self._shell(self.text, 0).in_error(offset)
        return self.broken

    def binding_at(self, offset: int) -> Binding | None:
        if offset not in self._bindings:
            self._bindings[offset] = self._find_binding(offset)
        return self._bindings[offset]

    def scopes_at(self, offset: int) -> list[Scope]:
        """The scopes that hold a byte, nearest first. The line and the file are not among them."""
        if offset not in self._scopes:
            shell = self._shell_at(offset)
            inner = list(shell.scopes_at(offset)) if shell else []
            self._scopes[offset] = inner + self._outer_scopes(offset)
        return self._scopes[offset]

    def _outer_scopes(self, offset: int) -> list[Scope]:
        if self.kind is Kind.DOCKERFILE:
            return [stage] if (stage := self.dockerfile.stage_at(offset)) else []
        if self.kind is Kind.LINES:
            first = bisect_right(self._blocks, offset, key=lambda block: block.end)
            return [block for block in self._blocks[first:] if block.start <= offset]
        return list(self.yaml.scopes_at(offset)) if self.kind is Kind.YAML else []

    def _find_binding(self, offset: int) -> Binding | None:
        line_start = self._line_starts[self.line_of(offset) - 1]
        if separated := lines.separated_list(self.text, line_start, offset):
            return separated
        on_line = lines.binding_on_line(self.text, line_start, offset)
        in_yaml = self.yaml.binding_at(offset) if self.kind is Kind.YAML else None
        if on_line and in_yaml and in_yaml.use is Use.KEY and on_line.use is not Use.VALUE:
            return on_line  # Azure writes conditions as keys
        if in_yaml and (in_yaml.use is Use.KEY or (on_line and on_line.start == in_yaml.start)):
            return in_yaml
        if on_line is None and self._may_be_listed(offset) and (shell := self._shell_at(offset)):
            on_line = shell.binding_at(offset)
        found = on_line or lines.inline_list(self.text, offset)
        if found and in_yaml and found.start > in_yaml.start:
            return replace(found, parents=(in_yaml.name, *in_yaml.parents))
        if found and self.kind is Kind.LINES:
            return replace(found, parents=self._holders(found))
        return in_yaml or found

    def _may_be_listed(self, offset: int) -> bool:
        """Whether a place may be a case label, or in an array or loop; else it needs no parsing."""
        line = self.line_at(offset)
        return (
            ")" in line
            or "for " in line
            or self.text.find("=(", max(0, offset - _ARRAY_REACH), offset) >= 0
        )

    def _holders(self, binding: Binding) -> tuple[str, ...]:
        """What says whose a plain `version` or `defaultValue` is, in a file read by line."""
        if "json" in self.path:
            scopes = self.scopes_at(binding.start)[:2]
            return tuple(header_name(self.text[scope.start : scope.header_end]) for scope in scopes)
        return lines.parameter_name(self.text, binding.start)

    def _shell_at(self, offset: int) -> Shell | None:
        if self.kind is Kind.SHELL:
            return self._shell(self.text, 0)
        if self.kind is Kind.DOCKERFILE:
            run = self.dockerfile.instruction_at(offset)
            is_script = run is not None and run.keyword == "run"
            return self._shell(*self.dockerfile.script_of(run)) if run and is_script else None
        node = self.yaml.at(offset)
        if node is None or node.children or not _SCRIPT_KEY.fullmatch("".join(node.path[:1])):
            return None
        is_block = node.style == "block_scalar"
        start = self.line_span(self.line_of(node.start))[1] if is_block else node.start
        return self._shell(self.text[start : node.end], start) if offset >= start else None

    def _shell(self, script: str, origin: int) -> Shell:
        if origin not in self._shells:
            self._shells[origin] = Shell(script, origin)
        return self._shells[origin]
