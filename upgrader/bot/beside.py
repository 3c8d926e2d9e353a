"""Plan again on top of people's commits. Their lines stay, and so does what they have undone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from upgrader.bot import history
from upgrader.bot.context import Bot
from upgrader.bot.pulls import state_of
from upgrader.bot.revision import Line, Revision, place_of
from upgrader.forge.model import PullRequest
from upgrader.git.encoding import as_utf8
from upgrader.git.tree import Executable
from upgrader.plan.model import Decision, FileChange, Plan, Verdict
from upgrader.plan.total import files_of
from upgrader.rulebook.amend import Answer
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.unmatched import UNMATCHED

Files = dict[str, bytes | None]


def line_reader(bot: Bot, commit: str) -> Callable[[Decision], Line]:
    read = cache(lambda path: bot.files(commit, [path]).get(path, b""))
    return lambda decision: Line.at(
        decision.mention.path, read(decision.mention.path), decision.mention.start
    )


def revise(
    bot: Bot, pull: PullRequest, fork: str, rule: Rule, earlier: Rule
) -> tuple[Revision, list[Answer]]:
    """`earlier` is the rule whose edits the bot has pushed. Also gives the lines to keep."""
    whole = _on_fork(bot, rule, fork)
    resolved = history.recorded(whole)
    pushed = whole if earlier == resolved else _on_fork(bot, earlier, fork)
    files = _retargeted(bot, pull.head, pushed, whole)
    start = _commit(bot, pull.head, files)
    rest = bot.plan(resolved, start)
    on_fork, on_branch = line_reader(bot, fork), line_reader(bot, start)
    taken_over = _taken_over(bot, pull, pushed)
    overruled = [on_branch(d) for d in rest.having(Verdict.CHANGE) if d.mention.path in taken_over]
    questions = rest.questions + _still_open(bot, fork, start, whole, rest)
    plan = replace(
        whole,
        decisions=(*(d for d in whole.decisions if d.verdict is not Verdict.ASK), *questions),
        unread=rest.unread,
        incomplete=whole.incomplete or pushed.incomplete or rest.incomplete,
    )

    def line(decision: Decision) -> Line:
        return (on_branch if decision in rest.questions else on_fork)(decision)

    revision = Revision(rule, plan, line, "", None, files | files_of(rest.changes), True)
    places = dict.fromkeys((each.path, each.text) for each in overruled)
    return revision, [Answer("keep", place_of(*place)) for place in places]


def _on_fork(bot: Bot, rule: Rule, commit: str) -> Plan:
    """The rule may name lines that only the branch has. The plan on the branch finds any typo."""
    plan = bot.plan(replace(rule, accept=(*rule.accept, UNMATCHED)), commit)
    return replace(plan, rule=rule, resolved=replace(plan.resolved, accept=rule.accept))


def _commit(bot: Bot, parent: str, files: Mapping[str, bytes | None]) -> str:
    repository = bot.branches.repository
    if not files:
        return parent
    return repository.write_commit(repository.write_tree(parent, files), [parent], "to plan on")


def _taken_over(bot: Bot, pull: PullRequest, pushed: Plan) -> set[str]:
    """The files in which a person has changed or undone one of the bot's edits."""
    traces = state_of(pull).get("traces", {})
    knows_all = 0 < len(traces) < history.MOST_TRACES
    on_branch = bot.files(pull.head, [change.target for change in pushed.changes])
    return {
        path
        for change in pushed.changes
        for key in history.undone(change, on_branch.get(change.target, b""))
        if key in traces or not knows_all  # else it came with a merge of the base
        for path in (change.from_model.path, change.target)
    }


def _retargeted(bot: Bot, head: str, pushed: Plan, wanted: Plan) -> Files:
    """The branch's files, with the bot's earlier edits turned into the ones that it makes now."""
    before, after = ({change.path: change for change in plan.changes} for plan in (pushed, wanted))
    on_branch = bot.files(
        head, [*before, *after, *(c.target for c in (*pushed.changes, *wanted.changes))]
    )
    files: Files = {}
    for path, change in (before | after).items():
        untouched = FileChange(path, change.old, change.old)
        files |= _turned(before.get(path, untouched), after.get(path, untouched), on_branch)
    return {path: data for path, data in files.items() if data != on_branch.get(path)}


def _turned(old: FileChange, new: FileChange, on_branch: Mapping[str, bytes]) -> Files:
    """What is newly created or deleted is left to the plan on the branch."""
    own = on_branch.get(old.target)
    saved = Executable if old.is_executable or new.is_executable else bytes
    if old == new or new.is_deleted or (new.is_created and not old.is_created):
        return {}
    if old.is_created and not new.is_created:
        return {old.path: None} if own == old.new else {}
    if own is None:
        return {new.target: saved(new.new)} if old.is_deleted else {}
    if old.is_deleted or (new.target != old.target and new.target in on_branch):
        return {}
    return {old.target: None} | {new.target: saved(_carry(old.new, new.new, own))}


def _carry(before: bytes, after: bytes, own: bytes) -> bytes:
    """Make the change from `before` to `after` in `own`, on the lines that nobody has touched."""
    old, new, lines = (data.splitlines(keepends=True) for data in (before, after, own))
    blocks = SequenceMatcher(None, old, lines, autojunk=False).get_matching_blocks()
    moved = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    for start, end, replacement in reversed([*_hunks(old, new)]):
        # New lines go below the line above them.
        at = moved.get(start) if end > start else (moved.get(start - 1, -2) + 1 if start else 0)
        if (
            at is not None
            and at >= 0
            and all(moved.get(n) == at + n - start for n in range(start, end))
        ):
            is_there = end == start and lines[at : at + len(replacement)] == replacement
            lines[at : at + end - start] = [] if is_there else replacement
    return b"".join(lines)


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, list[bytes]]]:
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag == "replace" and end - start == last - first:
            yield from ((n, n + 1, [new[first + n - start]]) for n in range(start, end))
        elif tag != "equal":
            yield start, end, new[first:last]


def _still_open(bot: Bot, fork: str, start: str, whole: Plan, rest: Plan) -> list[Decision]:
    """Questions, such as hazards, that arise only while a version moves.

    A plan on the branch cannot raise them again, so each stays until a person changes its line.
    """
    if not whole.questions:
        return []
    untouched = _on_fork(bot, history.recorded(whole), _commit(bot, fork, files_of(whole.changes)))
    seen_again = set(map(_topic, [*untouched.questions, *rest.questions]))
    on_fork, on_branch = line_reader(bot, fork), line_reader(bot, start)
    edits = [edit for decision in whole.having(Verdict.CHANGE) for edit in decision.edits]
    marked = {on_branch(d).text for d in rest.having(Verdict.KEEP) if "keep" in d.reason}
    files = bot.files(start, {question.mention.path for question in whole.questions})

    def stands(line: Line) -> bool:
        texts = {line.text, line.edited(edits)} - marked
        return not texts.isdisjoint(_lines(files.get(line.path, b"")))

    return [q for q in whole.questions if _topic(q) not in seen_again and stands(on_fork(q))]


def _topic(question: Decision) -> tuple[str, str, str]:
    return question.mention.path, question.code, question.reason


def _lines(data: bytes) -> Sequence[str]:
    return [line.strip() for line in as_utf8(data).decode("utf-8-sig", "replace").split("\n")]
