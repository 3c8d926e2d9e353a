"""A plan: a verdict with a reason for each mention, and the edits."""

from dataclasses import dataclass, field
from enum import StrEnum

from upgrader.index.model import Mention
from upgrader.rulebook.rule import Rule


class Verdict(StrEnum):
    CHANGE = "change"
    KEEP = "keep"
    ASK = "ask"


@dataclass(frozen=True)
class Edit:
    """Replace a byte span. `text` has one character a byte, like `Document.text`."""

    path: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Decision:
    mention: Mention
    verdict: Verdict
    reason: str  # the same words for the same cause, so that reports can group by it
    edits: tuple[Edit, ...] = ()  # only for `change`
    code: str = ""  # a stable name for the question or migration
    answer: str = ""  # for `ask`: how to answer it
    unverified: str = ""  # for `change`: why the new name is not confirmed; blocks auto-merge
    evidence: tuple[str, ...] = ()
    excerpt: str = ""  # the line as it stands, fit to print
    remedy: str = ""  # for a hazard: the part of the answer that mends it
    to: str = ""  # for `change`: the version that it leads to; empty if it is taken out
    proposal: tuple[Edit, ...] = ()  # for `ask`: the edits that the rule's `change` would make
    carry: str = ""  # for `ask`: what `carry: true` would move too, as "torch 2.9.1, python 3.10"


@dataclass(frozen=True)
class FileChange:
    path: str
    old: bytes
    new: bytes
    new_path: str = ""  # for a rename
    is_created: bool = False  # then `old` is empty
    is_deleted: bool = False  # then `new` is empty
    model: str = ""  # the file that a created one is a copy of
    model_data: bytes = b""
    is_executable: bool = False  # set only where the file is created, renamed or deleted
    # In order, where they are known. They only help a diff to tell rows apart that look alike.
    edits: tuple[Edit, ...] = field(default=(), compare=False, repr=False)

    @property
    def target(self) -> str:
        return self.new_path or self.path

    @property
    def changes_paths(self) -> bool:
        return bool(self.new_path or self.is_created or self.is_deleted)

    @property
    def from_model(self) -> FileChange:
        """A copy as the edits to its model, which is all that a reviewer need read."""
        return FileChange(self.model, self.model_data, self.new, self.path) if self.model else self


@dataclass(frozen=True)
class Plan:
    rule: Rule  # as the user wrote it
    resolved: Rule  # with `latest` and ranges replaced by the versions chosen
    title: str
    decisions: tuple[Decision, ...]
    changes: tuple[FileChange, ...]
    notes: tuple[str, ...] = ()  # worth knowing; they hold nothing up
    unread: tuple[tuple[str, str], ...] = ()  # build files that could not be read, and why
    incomplete: bool = False  # a look-up that the plan needs failed: it may lack edits

    def having(self, verdict: Verdict) -> list[Decision]:
        return [decision for decision in self.decisions if decision.verdict is verdict]

    @property
    def questions(self) -> list[Decision]:
        return self.having(Verdict.ASK)

    @property
    def needs_a_person(self) -> bool:
        return bool(self.questions or self.unread or (self.incomplete and not self.changes))

    @property
    def unverified(self) -> list[Decision]:
        return [decision for decision in self.having(Verdict.CHANGE) if decision.unverified]
