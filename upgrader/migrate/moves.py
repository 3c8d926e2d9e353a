"""The steps that use actions, each with its version before and after the plan."""

from dataclasses import dataclass
from functools import cache

from upgrader.catalog.actions import Manifest, manifest
from upgrader.grouping import grouped
from upgrader.index.actions import USES, action_mentions
from upgrader.index.model import Mention
from upgrader.migrate.editing import StepEditor
from upgrader.migrate.ledger import Ledger
from upgrader.plan.proposal import place
from upgrader.plan.reach import out_of_reach
from upgrader.syntax.workflow import Step, Workflows


@dataclass(frozen=True)
class Move:
    step: Step
    mention: Mention
    new: str


class Moves:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.workflows = Workflows(ledger.project.documents)
        self._steps = cache(self._find_steps)
        self._mentions = cache(self._find_mentions)
        self._editors: dict[tuple[str, int], StepEditor] = {}

    def refs(self) -> list[Mention]:
        """The refs that move to another version, as things stand."""
        changed = (m for m in self.ledger.changes if m.version and m.found_by == USES)
        return [m for m in changed if self.ledger.version_after(m) != m.version]

    def at(self, mention: Mention) -> list[Move]:
        """One for each step that the ref serves: several by an anchor, none in a template."""
        steps = self._steps(mention.path).get(mention.start, ())
        return [Move(step, mention, self.ledger.version_after(mention)) for step in steps]

    def mention(self, step: Step) -> Mention | None:
        action, start = "/".join(step.uses.split("/")[:2]), _ref_start(step)
        return self._mentions(action).get((step.document.path, start)) if action else None

    def _find_steps(self, path: str) -> dict[int, list[Step]]:
        """By the place of their ref."""
        return grouped(self.workflows.steps(path), _ref_start)

    def _find_mentions(self, action: str) -> dict[tuple[str, int], Mention]:
        found = action_mentions(self.ledger.project, self.ledger.catalog, action)
        return {(mention.path, mention.start): mention for mention in found}

    def version_after(self, step: Step) -> str:
        """Empty for a branch or an unknown commit."""
        mention = self.mention(step)
        return self.ledger.version_after(mention) if mention else ""

    def manifests(self, mention: Mention) -> tuple[Manifest | None, Manifest | None]:
        """The action.yml at the old ref and at the new, where they are known."""
        ledger, name = self.ledger, mention.name
        if "/.github/workflows/" in name:  # a reusable workflow has none
            return None, None
        old = ledger.document(mention).text[mention.start : mention.end]
        edits = ledger.changes[mention].edits
        new = next((edit.text for edit in edits if edit.start == mention.start), old)
        return (
            manifest(ledger.catalog, name, old, mention.version),
            manifest(ledger.catalog, name, new, ledger.version_after(mention)),
        )

    def editor(self, step: Step, mention: Mention) -> StepEditor:
        # By place, since an anchor can put one step into several jobs.
        start = step.document.path, step.node.start
        return self._editors.setdefault(start, StepEditor(step, mention))

    def may_edit(self, step: Step, key: str) -> bool:
        """Whether an edit of this key is both sure and within the rule's reach."""
        if (mention := self.mention(step)) is None:
            return False
        editor = self.editor(step, mention)
        node = editor.node(key)
        here = place(step.document, node.start, node.end, "") if node else mention
        return editor.can_edit(key) and not out_of_reach(self.ledger.request, here)

    def commit(self) -> None:
        for editor in self._editors.values():
            editor.commit(self.ledger)


def _ref_start(step: Step) -> int:
    uses = step.node.get("uses")
    return uses.start + uses.text.find("@") + 1 if uses else -1
