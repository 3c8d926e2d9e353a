"""What holds for every plan, whatever the planner decided."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from upgrader.cli.stale_keeps import asking_again, is_stale
from upgrader.git.encoding import encoded_like
from upgrader.git.tree import Tree
from upgrader.index.project import Project
from upgrader.plan.model import FileChange, Plan, Verdict
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.unmatched import UNMATCHED, unmatched


def as_saved(changes: Iterable[FileChange], tree: Tree) -> tuple[FileChange, ...]:
    """The planner sees no file modes, and a UTF-16 file as UTF-8 with a BOM. This restores both."""
    changes = tuple(changes)
    originals = (change.from_model for change in changes)
    saved = tree.read(c.path for c in originals if c.old.startswith("\ufeff".encode()))

    def restored(change: FileChange) -> FileChange:
        path = change.model or change.path
        if isinstance(data := saved.get(path), bytes):
            new = b"" if change.is_deleted else encoded_like(data, change.new)
            old, edits = b"" if change.is_created else data, change.edits * (data == change.old)
            change = replace(change, old=old, new=new, edits=edits)
        return replace(change, is_executable=change.changes_paths and tree.is_executable(path))

    return tuple(map(restored, changes))


def held_for_typos(plan: Plan, project: Project, plan_for: Callable[[Rule], Plan]) -> Plan:
    """If `exclude` or `keep` matches nothing, any edit may be one that it was meant to stop.

    A shared rule serves repositories that lack its paths, so there only a near miss holds it up.
    """
    if UNMATCHED in plan.rule.accept:
        return plan
    edited = [change.path for change in plan.changes]
    patterns = unmatched(plan.rule, project.tree, project.rulebook)
    stale = [pattern for pattern in patterns if is_stale(pattern, plan, project)]
    asking = asking_again(plan, stale, project, plan_for)
    is_own = project.rulebook.is_own(plan.rule)
    doubts, notes = [], []
    for pattern in patterns:
        meant = pattern.meant(edited if pattern.protects else project.tree.paths)
        words = f"{pattern}." + f" Did you mean `{meant}`?" * bool(meant and not pattern.text)
        is_asked = asking and pattern in stale
        if pattern.protects and edited and (is_own or meant) and not is_asked:
            doubts.append(words)
        else:
            notes.append(f"In the rule, {words}")
    if not doubts:
        plan = asking or plan
        return replace(plan, notes=(*plan.notes, *notes))
    reason = f"The edits wait, because {' Also, '.join(doubts)}"
    answer = f"Correct or remove it. If it is right, add 'accept: [{UNMATCHED}]' to the rule."
    decisions = (
        replace(d, verdict=Verdict.ASK, code=UNMATCHED, reason=reason, answer=answer, edits=())
        if d.verdict is Verdict.CHANGE
        else d
        for d in plan.decisions
    )
    return replace(plan, decisions=tuple(decisions), changes=(), notes=(*plan.notes, *notes))
