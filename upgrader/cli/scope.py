"""What a command may write: tracked files in the folder where it runs, and none in a conflict.

The planner still sees the whole repository, since a variable may be set outside the folder.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from upgrader.catalog.catalog import Catalog
from upgrader.errors import UpgraderError
from upgrader.git.encoding import as_utf8
from upgrader.git.tree import FolderTree, Tree
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.model import Decision, FileChange, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.report.console import listed
from upgrader.rulebook.book import Rulebook

_CONFLICT = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?<{7} .*\n(?:.*\n)*?={7}\r?\n(?:.*\n)*?>{7} ")


def within_folder(plan: Plan, folder: str) -> Plan:
    """`folder` is empty, or ends in a slash."""
    if not folder:
        return plan

    def is_outside(decision: Decision) -> bool:
        return decision.verdict is not Verdict.KEEP and not decision.mention.path.startswith(folder)

    def left_alone(decision: Decision) -> Decision:
        reason = f"outside {folder}"
        return Decision(decision.mention, Verdict.KEEP, reason, excerpt=decision.excerpt)

    inside = tuple(change for change in plan.changes if change.path.startswith(folder))
    beyond = [change for change in plan.changes if not change.path.startswith(folder)]
    for change in inside:
        _refuse_split_rename(change, beyond, folder)
    if copy := next((change for change in beyond if change.model.startswith(folder)), None):
        message = f"copying it to {copy.path} reaches outside {folder}. Run at the top."
        raise UpgraderError(message, copy.model)
    paths = {*(c.path for c in beyond), *(d.mention.path for d in plan.decisions if is_outside(d))}
    note = f"Not edited, because outside {folder}: {listed(paths)}. Run at the top to include them."
    return replace(
        plan,
        decisions=tuple(left_alone(d) if is_outside(d) else d for d in plan.decisions),
        changes=inside,
        unread=tuple(item for item in plan.unread if item[0].startswith(folder)),
        notes=(*plan.notes, note) if paths else plan.notes,
    )


def _refuse_split_rename(change: FileChange, beyond: Sequence[FileChange], folder: str) -> None:
    """A file is renamed together with every reference to it, or not at all."""
    old_names = set(PurePosixPath(change.path).parts) - set(PurePosixPath(change.target).parts)
    named = any(
        name.encode(errors="replace") in as_utf8(c.old) for name in old_names for c in beyond
    )
    if named or not change.target.startswith(folder):
        message = f"renaming it to {change.target} reaches outside {folder}. Run at the top."
        raise UpgraderError(message, change.path)


def with_untracked_listed(plan: Plan, tree: Tree, folder: str, rulebook: Rulebook) -> Plan:
    """Untracked files are planned apart, so that a stray copy changes no verdict on the others."""
    if not isinstance(tree, FolderTree):
        return plan
    if not (paths := tuple(path for path in sorted(tree.untracked) if path.startswith(folder))):
        return plan
    project = Project(replace(tree, paths=paths), rulebook)
    decisions = make_plan(plan.resolved, Index(project), Catalog()).decisions
    if not (due := {d.mention.path for d in decisions if d.verdict is not Verdict.KEEP}):
        return plan
    note = f"Not edited, because untracked: {listed(due)}. 'git add' those that should change."
    return replace(plan, notes=(*plan.notes, note))


def refuse_conflicts(tree: Tree, changes: Iterable[FileChange]) -> None:
    """Git forgets a conflict at 'git add', so files that would change are searched for marks."""
    originals = (change.from_model for change in changes)
    marked = {change.path for change in originals if _CONFLICT.search(as_utf8(change.old))}
    if paths := marked | (tree.unmerged if isinstance(tree, FolderTree) else set()):
        raise UpgraderError(
            f"there is an unresolved merge conflict in {listed(paths)}. "
            "Resolve it and 'git add' the result, then run again."
        )
