"""What the planner's steps pass on: the request, proposed changes, and objections to them.

A step reads a request or a proposal and yields what it finds. No step overrules another:
`judge.py` alone turns changes and objections into verdicts.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from upgrader.catalog.catalog import Catalog
from upgrader.grouping import grouped
from upgrader.index.artifacts import Artifact
from upgrader.index.families import Family, Member
from upgrader.index.index import Index, between
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.plan.diff import splice
from upgrader.plan.model import Edit
from upgrader.rulebook.rule import Rule, Upgrade
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

KEEP_ANSWER = "Edit it by hand, or put '# upgrader: keep' on the line above."
ALSO_ANSWER = "Give the new text in the rule, as 'also: [{replace: OLD, with: NEW}]'."


@dataclass(frozen=True)
class Target:
    toolkit: Toolkit
    source: str | None  # the rule's `from`
    to: str  # a version; empty in mode `drop`
    release: str  # the whole release that `to` stands for, as far as it is known
    reason: str = ""  # why it moves, if the rule does not name it
    spared: frozenset[Mention] = frozenset()  # pins that stay, or that another target moves

    @property
    def name(self) -> str:
        return self.toolkit.name

    @property
    def upgrade(self) -> Upgrade:
        return Upgrade(self.name, self.to or None, self.source)


@dataclass(frozen=True)
class Request:
    rule: Rule
    index: Index
    catalog: Catalog
    targets: Mapping[str, Target] = field(default_factory=dict)  # by toolkit

    @property
    def project(self) -> Project:
        return self.index.project

    def toolkit(self, name: str) -> Toolkit:
        return self.project.rulebook.toolkit(name)

    def title(self, toolkit: str) -> str:
        return self.toolkit(toolkit).title

    def document(self, mention: Mention) -> Document:
        return self.project.document(mention.path)


@dataclass(frozen=True)
class Change:
    mention: Mention
    edits: tuple[Edit, ...]
    reason: str
    to: str = ""  # the version that it leads to; empty if the mention is taken out
    code: str = ""
    is_confirmed: bool = False  # the catalog knows the whole new name, so it needs no more checks
    # A label or a line of the docs is changed only if one of these is.
    follows: tuple[Mention, ...] = ()
    evidence: tuple[str, ...] = ()


class Stance(Enum):
    KEEP = "keep"  # the place stays, and nobody need look at it
    ASK = "ask"  # it stays until a person decides
    HAZARD = "hazard"  # the edit is made, and a person is asked about what it may break
    DOUBT = "doubt"  # the edit is made, but nothing confirms the new name


@dataclass(frozen=True)
class Objection:
    mention: Mention
    stance: Stance
    reason: str
    code: str = ""
    answer: str = ""
    carry: str = ""  # what `carry: true` would move, to answer it


@dataclass(frozen=True)
class Group:
    """Mentions that change together or not at all. `waiting` ones only wait for the members."""

    members: tuple[Mention, ...]
    waiting: tuple[Mention, ...] = ()
    code: str = ""  # with `question`: what is asked if a member is kept while another changes
    question: str = ""
    needs_all: bool = False  # the others wait only if no member is left that changes


@dataclass(frozen=True)
class Copy:
    """The changes of these mentions go into a copy of a family's member, and the original stays."""

    family: Family
    member: Member
    mentions: tuple[Mention, ...]
    to: str
    reason: str


@dataclass(frozen=True)
class FileMove:
    """A file gets another name, a copy or goes, if the change of `mention` is made."""

    mention: Mention
    path: str
    new_path: str  # empty if it goes
    is_copy: bool = False


@dataclass(frozen=True)
class Listed:
    """A pin that is a member of a list, which reports say."""

    mention: Mention


@dataclass(frozen=True)
class Note:
    text: str


Outcome = Change | Objection | Group | Copy | FileMove | Listed | Note


@dataclass(frozen=True)
class Proposal:
    """The changes under consideration, and the tree as they would leave it."""

    request: Request
    changes: Mapping[Mention, Change]
    unwritten: tuple[Mention, ...] = ()  # they would change, if their new text were known

    def amended(self, outcomes: Iterable[Outcome]) -> Proposal:
        changes = {each.mention: each for each in outcomes if isinstance(each, Change)}
        for mention, change in changes.items():
            if earlier := self.changes.get(mention):
                changes[mention] = replace(
                    change, follows=earlier.follows, evidence=earlier.evidence
                )
        return replace(self, changes={**self.changes, **changes}) if changes else self

    @property
    def due(self) -> list[Mention]:
        """The versions in the files' text that move, or wait for their new text."""
        return [m for m in (*self.moving(), *self.unwritten) if m.version and m.kind != "file"]

    @cached_property
    def _by_path(self) -> dict[str, list[Mention]]:
        return grouped(sorted(self.moving(), key=lambda m: m.start), lambda m: m.path)

    def moving(self, toolkit: str | None = None) -> list[Mention]:
        """The mentions that get a new version or text, as opposed to being taken out."""
        return [
            mention
            for mention, change in self.changes.items()
            if toolkit in (None, mention.toolkit) and (change.to or not mention.version)
        ]

    def moving_within(self, document: Document, start: int, end: int) -> list[Mention]:
        return between(self._by_path.get(document.path, []), start, end)

    def version_after(self, mention: Mention) -> str:
        return (mention in self.changes and self.changes[mention].to) or mention.version

    def text_after(self, document: Document, start: int, end: int) -> str:
        edits = (e for m in self.moving_within(document, start, end) for e in self.changes[m].edits)
        inside = (edit for edit in edits if start <= edit.start and edit.end <= end)
        return splice(document.text[start:end], outermost(inside), origin=start)

    def artifact_after(self, artifact: Artifact) -> str:
        """Without the quotes that a value such as 3.10 gets."""
        parts = (
            p if isinstance(p, str) else self.text_after(*p).strip("\"'") for p in artifact.parts
        )
        return "".join(parts)

    def moving_in(self, artifact: Artifact) -> list[Mention]:
        return [mention for piece in artifact.pieces for mention in self.moving_within(*piece)]


def outermost(edits: Iterable[Edit]) -> list[Edit]:
    """A removal, or a whole new name, makes the edits inside it needless."""
    kept: list[Edit] = []
    for edit in sorted(dict.fromkeys(edits), key=lambda e: (e.start, e.end > e.start, -e.end)):
        outer = kept[-1] if kept else None
        if not (outer and edit.start < outer.end and edit.end <= outer.end):
            kept.append(edit)
    return kept


def place(document: Document, start: int, end: int, toolkit: str) -> Mention:
    """A mention for text that holds no version, such as a checksum."""
    return Mention(document.path, document.line_of(start), start, end, toolkit, "", Role.PIN)


def keep(mention: Mention, reason: str) -> Objection:
    return Objection(mention, Stance.KEEP, reason)


def ask(mention: Mention, code: str, question: str, answer: str = KEEP_ANSWER) -> Objection:
    return Objection(mention, Stance.ASK, question, code, answer)


def hazard(mention: Mention, code: str, reason: str, remedy: str) -> Objection:
    return Objection(mention, Stance.HAZARD, reason, code, remedy)


def doubt(mention: Mention, why: str) -> Objection:
    return Objection(mention, Stance.DOUBT, why)
