"""The workflows before and after a plan's edits."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from upgrader.index.model import Mention
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.runs import StepRun, Wanted, runs_of
from upgrader.plan.diff import splice
from upgrader.plan.model import Edit
from upgrader.plan.proposal import outermost
from upgrader.rulebook.rule import is_action
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.text import as_bytes
from upgrader.syntax.workflow import Job, Workflows


class Comparison:
    def __init__(self, ledger: Ledger, before: Workflows) -> None:
        self.ledger = ledger
        self.before = before

    @cached_property
    def after(self) -> Workflows:
        edits: dict[str, set[Edit]] = defaultdict(set)
        for change in self.ledger.changes.values():
            for edit in change.edits:
                edits[edit.path].add(edit)
        documents = dict(self.before.documents)
        for path, made in edits.items():
            if (old := documents.get(path)) is None:
                continue  # a page of the docs
            documents[path] = Document(path, old.kind, as_bytes(splice(old.text, outermost(made))))
        return Workflows(documents)

    @cached_property
    def _versions(self) -> list[Mention]:
        """The changes in YAML that choose a version of something other than an action."""
        return [
            mention
            for mention in self.ledger.changes
            if mention.version
            and mention.sets_version
            and not is_action(mention.toolkit)
            and self.ledger.document(mention).kind is Kind.YAML
        ]

    def changes(self, fits: Callable[[str], bool]) -> list[Mention]:
        return [mention for mention in self._versions if fits(mention.toolkit)]

    def runs(self, changes: list[Mention], wanted: Wanted) -> tuple[list[StepRun], list[StepRun]]:
        """Before and after, in the workflows that these changes reach."""
        paths = dict.fromkeys(mention.path for mention in changes)
        before = runs_of(self.before, paths, wanted)
        return before, runs_of(self.after, paths, wanted) if before else []

    def within(self, job: Job, changes: Iterable[Mention]) -> list[Mention]:
        """The changes in a job, then those in its workflow's `env`."""
        path = job.document.path
        nodes = [old.node for old in self.before.jobs(path) if old.id == job.id]
        nodes += filter(None, [self.before.documents[path].yaml.get("env")])
        here = [mention for mention in changes if mention.path == path]
        return [m for node in nodes for m in here if node.start <= m.start < node.end]
