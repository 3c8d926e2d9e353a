"""One file. It is parsed only when, and only as far as, someone asks about a place in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from upgrader.syntax import lines
from upgrader.syntax.blocks import block_comments, blocks
from upgrader.syntax.brackets import Bracket, Brackets, item_at
from upgrader.syntax.dockerfile import Dockerfile
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Binding, Scope, Span, Use
from upgrader.syntax.shell import Shell
from upgrader.syntax.text import Text
from upgrader.syntax.yaml import YamlFile

MAX_LINE_BYTES = 20_000
MAX_NESTING = 200  # columns of indentation; the YAML grammar keeps its levels in a fixed buffer

_PARSED = (Kind.DOCKERFILE, Kind.YAML, Kind.SHELL)
_BEFORE_KEY = re.compile(r"(?:^|[{,(])\s*[\"'\[]{1,2}$")
_AFTER_KEY = re.compile(r"[\"'\]]{1,2} ?(?::|=(?!=))")
_SCRIPT_KEY = re.compile(r"run|bash|cmd|commands?|\w*script", re.IGNORECASE)
_FLAG = re.compile(r"[\"']?--[\w-]+[\"']?")
_NOT_PROSE = re.compile(r"[,\"'\n$_]")
_GOES_ON = re.compile(r"\\[ \t\r]*\n")
_CONTINUED_LIST = re.compile(r"([\w.-]+) *[:?+]?=[\d.\s\\]*")
_DEEP_LINE = re.compile(rf"\n[ ?:-]{{{MAX_NESTING + 1}}}[ ?:-]*[^\s?:-]")


class Document(Text):
    def __init__(self, path: str, kind: Kind, data: bytes) -> None:
        super().__init__(data)
        self.path = path
        self.kind = kind
        self._shells: dict[int, Shell] = {}
        self._bindings: dict[int, Binding | None] = {}
        self._scopes: dict[int, list[Scope]] = {}
        self._comments: dict[int, int] = {}
        self._inline_brackets: dict[int, Brackets] = {}

    @cached_property
    def refusal(self) -> str:
        """Why the file cannot be searched, if it cannot."""
        if "\0" in self.text:
            return "it is binary, or UTF-16 without a BOM; save it as UTF-8"
        if "\n" not in self.text and "\r" in self.text.rstrip():
            return "its lines end in a bare CR; save it with LF or CRLF"
        # A line that long covers one of these halves whole.
        halves = range(0, len(self.text) - MAX_LINE_BYTES // 2, MAX_LINE_BYTES // 2)
        may_be_long = any(self.text.find("\n", at, at + MAX_LINE_BYTES // 2) < 0 for at in halves)
        if may_be_long and max(map(len, self.text.split("\n"))) > MAX_LINE_BYTES:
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
    def blocks(self) -> list[Scope]:
        """Of a file without a grammar."""
        return [] if self.kind in (*_PARSED, Kind.DOCS) else blocks(self.text)

    @cached_property
    def _brackets(self) -> Brackets:
        return Brackets(self.text, 0, len(self.text), skips_strings=True)

    @cached_property
    def _block_comments(self) -> list[Span]:
        return [] if self.kind in _PARSED else block_comments(self.path, self.text)

    @cached_property
    def _script_metadata(self) -> range:
        """A Python script may list its dependencies in a comment (PEP 723)."""
        start = self.text.find("# /// script") if self.kind.is_code else -1
        return range(start, self.text.find("# ///", start + 1)) if start >= 0 else range(0)

    def in_comment(self, offset: int) -> bool:
        if self.kind is Kind.DOCS:
            return False
        opened = bisect_right(self._block_comments, (offset, offset))
        if opened and offset < self._block_comments[opened - 1][1]:
            return True
        if offset in self._script_metadata:
            return False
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

    @property
    def is_misread(self) -> bool:
        """Invalid YAML is not safe to edit. A Helm or Jinja template is expected to be invalid."""
        return self.kind is Kind.YAML and self.broken and "{{" not in self.text.replace("${{", "")

    def binding_at(self, offset: int) -> Binding | None:
        if offset not in self._bindings:
            self._bindings[offset] = self._find_binding(offset)
        return self._bindings[offset]

    def named_binding_at(self, offset: int) -> Binding | None:
        """Only if a name stands in front on the line, which spares a search through brackets."""
        line_start = self.line_span(self.line_of(offset))[0]
        is_named = lines.binding_on_line(self.text, line_start, offset)
        return self.binding_at(offset) if is_named or self.kind is not Kind.SHELL else None

    def scopes_at(self, offset: int) -> list[Scope]:
        """The scopes that hold a byte, nearest first. The line and the file are not among them."""
        if offset not in self._scopes:
            shell = self.shell_at(offset)
            inner = list(shell.scopes_at(offset)) if shell else []
            self._scopes[offset] = inner + self._outer_scopes(offset)
        return self._scopes[offset]

    def statement_at(self, offset: int) -> Span:
        """The line that holds a byte, with the lines that a backslash joins to it."""
        first, last = self.line_span(self.line_of(offset))
        joins = self._joins
        index = bisect_right(joins, (first, len(self.text)))
        return joins[index - 1] if index and first <= joins[index - 1][1] else (first, last)

    @cached_property
    def _joins(self) -> list[Span]:
        """The statements of several lines."""
        joins: list[Span] = []
        for found in _GOES_ON.finditer(self.text):
            start = self.line_span(self.line_of(found.start()))[0]
            start = joins.pop()[0] if joins and start <= joins[-1][1] else start
            joins.append((start, self.line_span(self.line_of(found.end()))[1]))
        return joins

    def brackets_at(self, offset: int) -> Iterator[Bracket]:
        """Innermost first. On the byte's own line, those inside strings count too."""
        line = self.line_of(offset)
        if line not in self._inline_brackets:
            self._inline_brackets[line] = Brackets(self.text, *self.line_span(line))
        start, end = self.line_span(line)
        # YAML's own brackets are known to its grammar.
        node = self.yaml.at(offset)
        inline = self._inline_brackets[line].around(offset)
        yield from (each for each in inline if node is None or each.start >= node.start)
        if self.kind not in (Kind.YAML, Kind.DOCKERFILE, Kind.DOCS):
            yield from (b for b in self._brackets.around(offset) if b.start < start or b.end > end)

    def shell_at(self, offset: int) -> Shell | None:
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

    def _outer_scopes(self, offset: int) -> list[Scope]:
        if self.kind is Kind.DOCKERFILE:
            return [stage] if (stage := self.dockerfile.stage_at(offset)) else []
        if self.kind is Kind.YAML:
            return list(self.yaml.scopes_at(offset))
        first = bisect_right(self.blocks, offset, key=lambda block: block.end)
        return [block for block in self.blocks[first:] if block.start <= offset]

    def _find_binding(self, offset: int) -> Binding | None:
        line_start, line_end = self.line_span(self.line_of(offset))
        on_line = lines.binding_on_line(self.text, line_start, offset) or self._continued(offset)
        in_yaml = self.yaml.binding_at(offset)
        # Azure writes conditions as keys.
        if in_yaml and in_yaml.use is Use.KEY and not (on_line and on_line.use is Use.TEST):
            return in_yaml
        start, end = self.word_at(offset)
        if _AFTER_KEY.match(self.text, end) and _BEFORE_KEY.search(self.text[line_start:start]):
            return self._binding_in_brackets(offset, start) or Binding("", start, Use.KEY)
        if on_line:
            return in_yaml if in_yaml and on_line.start == in_yaml.start else on_line
        shell = self.shell_at(offset) if ")" in self.text[offset:line_end] else None
        if shell and (subject := shell.case_subject(offset)) is not None:
            return Binding(subject, start, Use.CASE)
        return self._binding_in_brackets(offset, start) or in_yaml

    def _continued(self, offset: int) -> Binding | None:
        """A list whose values stand one a line, after `NAME := \\`."""
        if self.kind is not Kind.LINES or self.before(offset).strip():
            return None
        start = self.statement_at(offset)[0]
        found = _CONTINUED_LIST.fullmatch(self.text, start, offset)
        return Binding(found[1], offset, name_start=found.start(1)) if found else None

    def _binding_in_brackets(self, offset: int, start: int) -> Binding | None:
        """An item of a list, or the argument of a call, belongs to whatever holds the brackets."""
        if (bracket := next(self.brackets_at(offset), None)) is None:
            return None
        inside = self.text[bracket.start - 1 : bracket.end]
        if inside.startswith(" (") and " " in inside[2:].strip() and not _NOT_PROSE.search(inside):
            return None  # a remark, as in "Debug build (Zork 18)"
        item = item_at(bracket.listing, offset)
        if item is None or self.text[item.start : start].strip("\\\"'[^~=<>* "):
            return None
        is_key = offset < item.header_end
        if bracket.callee.lower() == "set" and item is not bracket.listing.items[0]:
            name_start, _, name_end = bracket.listing.items[0]
            return Binding(self.text[name_start:name_end], start, name_start=name_start)
        items = bracket.listing.items
        previous = items[bisect_left(items, item) - 1]
        name = self.text[previous.start : previous.end] if previous < item else ""
        is_keyword = bracket.callee and name.isupper() and name.isidentifier()
        if is_keyword or _FLAG.fullmatch(name):  # CMake's `GIT_TAG v1.2`, or `["--zork", "1.2"]`
            return Binding(name.strip("\"'"), start)
        holder = self.binding_at(bracket.opening) if bracket.opening < offset else None
        holder = holder or Binding("", start)
        return replace(holder, start=start, use=Use.KEY if is_key else holder.use)

    def _shell(self, script: str, origin: int) -> Shell:
        if origin not in self._shells:
            self._shells[origin] = Shell(script, origin)
        return self._shells[origin]
