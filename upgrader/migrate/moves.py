"""The steps that use actions, each with its version before and after the plan."""

from dataclasses import dataclass

from upgrader.catalog.actions import Manifest, manifest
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
        self._mentions: dict[str, list[Mention]] = {}
        self._editors: dict[tuple[str, int], StepEditor] = {}

    def refs(self) -> list[Mention]:
        """The refs that move to another version, as things stand."""
        changed = (m for m in self.ledger.changes if m.version and m.found_by == USES)
        return [m for m in changed if self.ledger.version_after(m) != m.version]

    def at(self, mention: Mention) -> list[Move]:
        """One for each step that the ref serves: several by an anchor, none in a template."""
        steps = (step for step in self.workflows.steps(mention.path) if _serves(mention, step))
        return [Move(step, mention, self.ledger.version_after(mention)) for step in steps]

    def mention(self, step: Step) -> Mention | None:
        action = "/".join(step.uses.split("/")[:2])
        if action not in self._mentions:
            project, catalog = self.ledger.project, self.ledger.catalog
            self._mentions[action] = action_mentions(project, catalog, action) if action else []
        return next((mention for mention in self._mentions[action] if _serves(mention, step)), None)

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


def _serves(mention: Mention, step: Step) -> bool:
    uses = step.node.get("uses") if mention.path == step.document.path else None
    return uses is not None and uses.start <= mention.start < uses.end
