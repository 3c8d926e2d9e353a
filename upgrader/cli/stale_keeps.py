"""Ask again where a line that the rule's `keep` quotes has been edited since."""

from collections.abc import Callable, Sequence
from dataclasses import replace
lazy from difflib import get_close_matches

from upgrader.git.encoding import as_utf8
from upgrader.index.project import Project
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.rulebook.globs import glob_for, glob_matches
from upgrader.rulebook.rule import Keep, Rule
from upgrader.rulebook.sources import read_sources
from upgrader.rulebook.unmatched import SIMILAR, Unmatched

STALE_KEEP = "stale-keep"  # the code of the question

_WAITS = "waits for the other questions in this file"


def is_stale(pattern: Unmatched, plan: Plan, project: Project) -> bool:
    """Whether the quoted line is evidently still in its file, with slightly different text.

    Otherwise the line may have moved, or the path may be wrong, and any edit could be to it.
    """
    text = pattern.text.encode(errors="replace")
    if not text or any(text in as_utf8(change.old) for change in plan.changes):
        return False
    paths = [path for path in project.tree.paths if glob_matches((pattern.glob,), path)]
    lines = (line for file in _lines(project, paths).values() for line in file)
    return bool(get_close_matches(pattern.text, lines, 1, SIMILAR))


def asking_again(
    plan: Plan, stale: Sequence[Unmatched], project: Project, plan_for: Callable[[Rule], Plan]
) -> Plan | None:
    """The plan with questions in place of its edits to those files; None if that cannot be done.

    The whole file waits, since the line that looks most alike may be a neighbour of the kept one.
    """
    edits = {
        edit: pattern
        for pattern in stale
        for edit in plan.having(Verdict.CHANGE)
        if glob_matches((pattern.glob,), edit.mention.path)
    }
    lines = _lines(project, [edit.mention.path for edit in edits])
    unanswered = {edit for edit in edits if not _is_confirmed(plan.rule, edit, lines)}
    if not (held := {edit.mention.path for edit in unanswered}):
        return plan
    # Planned again, since edits elsewhere may depend on these, as a rename does on its references.
    rest = plan_for(replace(plan.rule, keep=(*plan.rule.keep, *map(Keep, map(glob_for, held)))))
    if any(change.path in held for change in rest.changes):
        return None

    def waiting(each: Decision) -> Decision:
        if each in unanswered:
            return _question(each, edits[each])
        if each in edits:
            return replace(each, verdict=Verdict.KEEP, reason=_WAITS, edits=())
        return each

    decisions = [each for each in rest.decisions if each.mention.path not in held]
    decisions += [waiting(each) for each in plan.decisions if each.mention.path in held]
    resolved = replace(rest.resolved, keep=plan.resolved.keep)
    return replace(rest, rule=plan.rule, resolved=resolved, decisions=tuple(decisions))


def _question(edit: Decision, pattern: Unmatched) -> Decision:
    reason = f"Is this a line to keep? The rule keeps `{pattern.text}`, which has changed since."
    answer = "Correct that text under 'keep', or remove it."
    question = replace(edit, verdict=Verdict.ASK, code=STALE_KEEP, reason=reason, answer=answer)
    return replace(question, edits=(), proposal=edit.edits)


def _is_confirmed(rule: Rule, edit: Decision, lines: dict[str, list[str]]) -> bool:
    path, number = edit.mention.path, edit.mention.line
    line = "".join(lines.get(path, [])[number - 1 : number])
    return any(glob_matches((each.path,), path) and each.text in line for each in rule.change)


def _lines(project: Project, paths: Sequence[str]) -> dict[str, list[str]]:
    return {
        path: [line.strip() for line in data.decode(errors="replace").split("\n")]
        for path, data in read_sources(project.tree, paths, project.rulebook).items()
        if isinstance(data, bytes)
    }
