"""Plans over small trees in memory, with the promises checked on every one."""

from dataclasses import dataclass

from tests.support import as_bytes
from upgrader.catalog.catalog import Catalog
from upgrader.git.tree import MemoryTree
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.model import Plan
from upgrader.plan.planner import make_plan
from upgrader.rulebook.book import Rulebook


def plan_for(files, rule, answers=None) -> Plan:
    """`rule` is a rule's YAML, a ready-made rule's id, or inline; `answers` stand for look-ups."""
    tree = {path: as_bytes(content) for path, content in files.items()}
    if ": " in rule or "\n" in rule:
        tree[".github/upgrades/rule.yml"], rule = as_bytes(rule), "rule"
    rulebook = Rulebook(MemoryTree(tree))
    index = Index(Project(MemoryTree(tree), rulebook))
    return make_plan(rulebook.rule(rule), index, Catalog(answers or {}))


@dataclass
class Outcome:
    plan: Plan
    files: dict[str, str]  # every file, as the plan leaves it

    @property
    def asked(self):
        return [(d.code, d.mention.line) for d in self.plan.questions]


def upgrade(files, rule, answers=None) -> Outcome:
    """Plan and apply, and check that a second run changes nothing."""
    plan = plan_for(files, rule, answers)
    after = {path: as_bytes(content) for path, content in files.items()}
    for change in plan.changes:
        after.pop(change.path, None)
    after |= {change.target: change.new for change in plan.changes if not change.is_deleted}
    assert plan_for(after, rule, answers).changes == ()
    return Outcome(plan, {path: data.decode(errors="replace") for path, data in after.items()})
