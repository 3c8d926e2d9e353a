"""A plan in the making. Each step of the planner reads the decisions so far and amends them."""

from dataclasses import dataclass, field, replace

from upgrader.catalog.catalog import Catalog
from upgrader.mentions.find import Finder
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.project import Project
from upgrader.plan.diff import splice
from upgrader.plan.model import Decision, Edit, Verdict
from upgrader.rulebook.rule import Rule, Upgrade, is_action
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

KEEP_ANSWER = "Edit it by hand, or put '# upgrader: keep' on the line above."
# What can change beside a toolkit that the rule names: an image's cuDNN, a library's CUDA suffix.
_CARRIED = {"cuda": ["cudnn"], "cudnn": ["cuda"], "nccl": ["cuda"], "tensorrt": ["cuda"]}


@dataclass
class Draft:
    rule: Rule
    finder: Finder
    catalog: Catalog
    upgrades: dict[str, Upgrade] = field(default_factory=dict)  # by toolkit, with `to` resolved
    releases: dict[str, str] = field(default_factory=dict)  # the whole release that `to` stands for
    decisions: dict[Mention, Decision] = field(default_factory=dict)
    new_versions: dict[Mention, str] = field(default_factory=dict)  # what a change leads to
    evidence: dict[Mention, list[str]] = field(default_factory=dict)
    confirmed: set[Mention] = field(default_factory=set)  # their new names need no more checks
    hazards: list[Decision] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    incomplete: bool = False

    @property
    def project(self) -> Project:
        return self.finder.project

    def toolkit(self, name: str) -> Toolkit:
        return self.project.rulebook.toolkit(name)

    def title(self, toolkit: str) -> str:
        return toolkit if is_action(toolkit) else self.toolkit(toolkit).title

    def release(self, toolkit: str) -> str:
        """The target, with as many numbers as are known."""
        return self.releases.get(toolkit) or self.upgrades[toolkit].to or ""

    def document(self, mention: Mention) -> Document:
        return self.project.document(mention.path)

    def place(self, document: Document, start: int, end: int, toolkit: str) -> Mention:
        """A mention for text that holds no version, such as an input that must be renamed."""
        return Mention(document.path, document.line_of(start), start, end, toolkit, "", Role.PIN)

    def change(
        self, mention: Mention, reason: str, *edits: Edit, to: str = "", code: str = ""
    ) -> None:
        doubt = self.decisions[mention].unverified if mention in self.decisions else ""
        self.decisions[mention] = Decision(mention, Verdict.CHANGE, reason, edits, code, "", doubt)
        if to:
            self.new_versions[mention] = to

    def keep(self, mention: Mention, reason: str) -> None:
        self.decisions[mention] = Decision(mention, Verdict.KEEP, reason)

    def ask(self, mention: Mention, code: str, reason: str, answer: str = KEEP_ANSWER) -> None:
        """Leave the mention as it is until a person decides."""
        self.decisions[mention] = Decision(mention, Verdict.ASK, reason, code=code, answer=answer)

    def hazard(self, mention: Mention, code: str, reason: str, remedy: str) -> None:
        """Ask about what the upgrade may break. The mention's own verdict and edits stand."""
        answer = f"{remedy} If it is no problem here, add 'accept: [{code}]' to the rule."
        question = Decision(mention, Verdict.ASK, reason, code=code, answer=answer, remedy=remedy)
        if code not in self.rule.accept and question not in self.hazards:
            self.hazards.append(question)

    def doubt(self, mention: Mention, why: str) -> None:
        """The change stands, but its new name is not confirmed."""
        self.decisions[mention] = replace(self.decisions[mention], unverified=why)

    def rewrite(self, mention: Mention, start: int, end: int, text: str, reason: str) -> None:
        """Give a mention the whole name that the catalog has for it."""
        self.change(mention, reason, Edit(mention.path, start, end, text))

    def extend(self, mention: Mention, *edits: Edit) -> None:
        """Add edits to a change, for the other parts of its name."""
        decision = self.decisions[mention]
        self.decisions[mention] = replace(decision, edits=(*decision.edits, *edits))

    def explain(self, mention: Mention, evidence: str) -> None:
        if evidence not in (known := self.evidence.setdefault(mention, [])):
            known.append(evidence)

    def changes_within(self, document: Document, start: int, end: int) -> list[Mention]:
        names = [name for name in self.upgrades if not is_action(name)]
        names += [other for name in names for other in _CARRIED.get(name, ())]
        found = (m for name in set(names) for m in self.finder.within(name, document, start, end))
        return sorted(filter(self.changed, found), key=lambda mention: mention.start)

    def text_after(self, document: Document, start: int, end: int) -> str:
        """A span as the changes so far would leave it."""
        mentions = self.changes_within(document, start, end)
        edits = (edit for mention in mentions for edit in self.decisions[mention].edits)
        inside = (edit for edit in edits if start <= edit.start and edit.end <= end)
        return splice(document.text[start:end], inside, origin=start)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def changes(self, toolkit: str | None = None) -> list[Mention]:
        """The mentions that change, as things stand."""
        changed = (m for m, d in self.decisions.items() if d.verdict is Verdict.CHANGE)
        return [mention for mention in changed if toolkit in (None, mention.toolkit)]

    def changed(self, mention: Mention) -> bool:
        return mention in self.decisions and self.decisions[mention].verdict is Verdict.CHANGE

    def asked(self, mention: Mention) -> bool:
        return mention in self.decisions and self.decisions[mention].verdict is Verdict.ASK

    def version_after(self, mention: Mention) -> str:
        return (
            self.new_versions.get(mention, mention.version)
            if self.changed(mention)
            else mention.version
        )
