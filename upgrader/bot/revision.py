"""What a pull request's branch should hold, given its rule and the answers so far."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from upgrader.git.encoding import as_utf8
from upgrader.plan.model import Decision, Edit, FileChange, Plan
from upgrader.rulebook.globs import glob_for
from upgrader.rulebook.rule import Rule


@dataclass(frozen=True)
class Line:
    path: str
    start: int  # its offset in the file
    raw: bytes

    @classmethod
    def at(cls, path: str, data: bytes, offset: int) -> Line:
        data = as_utf8(data)
        start = data.rfind(b"\n", 0, offset) + 1
        return cls(path, start, data[start:].partition(b"\n")[0])

    @property
    def text(self) -> str:
        return _text(self.raw)

    def edited(self, edits: Iterable[Edit], given: tuple[int, int, str] | None = None) -> str:
        """With the edits that lie in it. `given` is a span of the line with its text, and wins."""
        spans = {
            (edit.start - self.start, edit.end - self.start, edit.text.encode("latin-1"))
            for edit in edits
            if edit.path == self.path and self.start <= edit.start <= edit.end
            if edit.end <= self.start + len(self.raw)
        }
        if given:
            spans = {span for span in spans if span[1] <= given[0] or span[0] >= given[1]}
            spans.add((given[0], given[1], given[2].encode()))
        raw = self.raw
        for start, end, text in sorted(spans, reverse=True):
            raw = raw[:start] + text + raw[end:]
        return _text(raw)


@dataclass(frozen=True)
class Revision:
    rule: Rule  # with the answers
    plan: Plan  # all that the pull request does, and the questions that are still open
    line: Callable[[Decision], Line]
    file: str  # where answers are recorded
    recorded: FileChange | None = None  # the change to that file
    files: Mapping[str, bytes | None] = field(default_factory=dict)  # for the next commit
    beside_people: bool = False  # that commit goes on top of the branch, not on top of the base
    renames: list[list[str]] = field(default_factory=list)  # required checks: old and new name

    @property
    def changes(self) -> list[FileChange]:
        return [*self.plan.changes, *filter(None, [self.recorded])]


def place_of(path: str, text: str) -> dict[str, str]:
    """An item of `keep` or `change` that names this line of this file."""
    # A byte that is not UTF-8 cannot be written in a rule, so the text stops at one.
    text = max(text.split("\ufffd"), key=len)
    return {"path": glob_for(path)} | ({"text": text} if text else {})


def _text(raw: bytes) -> str:
    return raw.decode("utf-8-sig", "replace").strip()
