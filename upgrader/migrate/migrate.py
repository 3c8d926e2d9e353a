"""Apply the migrations that lie between each action's old and new version."""

import re
from collections.abc import Callable, Iterator

from upgrader import versions
from upgrader.index.model import Mention
from upgrader.migrate import artifacts, downloads, refs
from upgrader.migrate.editing import Cause, StepEditor
from upgrader.migrate.labeler import convert_config
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.moves import Move, Moves
from upgrader.migrate.toolchain import ask_about_old_go
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, place
from upgrader.plan.reach import admission
from upgrader.rulebook.migration import Migration, migrations_of
from upgrader.syntax.matrix import literals
from upgrader.syntax.workflow import Job, scalar
from upgrader.syntax.yaml import Node
lazy from upgrader.migrate.commands import rewrite_commands

# What data cannot describe. Each gets all the moves that cross its migration.
PROCEDURES: dict[str, Callable[[Moves, list[Move], Cause], None]] = {
    "unique-artifact-names": artifacts.make_names_unique,
    "lone-artifact": downloads.ask_about_lone_artifacts,
    "build-record": downloads.turn_build_records_off,
    "go-toolchain": ask_about_old_go,
    "labeler-config": convert_config,
}

_BY_HAND = "Edit the step by hand."
_HARMLESS_USE = re.compile(r"\b(name|key):|[=!]=")


def migrate(ledger: Ledger) -> None:
    """Add what the refs that move in the ledger call for."""
    if "workflow-commands" in ledger.rule.migrate:
        rewrite_commands(ledger)
    moves = Moves(ledger)
    _move_companions(moves)
    pending: dict[tuple[str, Cause], list[Move]] = {}
    for mention in moves.refs():
        if not (found := moves.at(mention)):
            _ask_about_template(ledger, mention)
        for move in found:
            for migration in _migrate_step(moves, move):
                pending.setdefault((migration.procedure, _cause(migration)), []).append(move)
    for (procedure, cause), crossing in pending.items():
        PROCEDURES[procedure](moves, crossing, cause)
    moves.commit()


def _crossed(ledger: Ledger, mention: Mention) -> list[Migration]:
    new = ledger.version_after(mention)
    return [m for m in migrations_of(mention.toolkit) if m.lies_between(mention.version, new)]


def _cause(migration: Migration) -> Cause:
    return Cause(migration.code, migration.why)


def _ask_about_template(ledger: Ledger, mention: Mention) -> None:
    for migration in _crossed(ledger, mention):
        if not migration.needs and (migration.add or migration.procedure):
            reason = f"{migration.why}, and the file cannot be read as a workflow"
            ledger.hazard(mention, migration.code, reason, _BY_HAND)


def _move_companions(moves: Moves) -> None:
    """A companion may have companions of its own, so this goes on until nothing more moves."""
    seen: set[Mention] = set()
    searched: set[tuple[object, str, str]] = set()
    held: dict[str, tuple[Mention, str, str]] = {}
    while fresh := [mention for mention in moves.refs() if mention not in seen]:
        seen.update(fresh)
        for move in (move for mention in fresh for move in moves.at(mention)):
            for migration in (m for m in _crossed(moves.ledger, move.mention) if m.together):
                scope = move.step.job if migration.within == "job" else move.mention.path
                search = scope, migration.why, move.new
                if search not in searched and _applies(moves, move, migration):
                    searched.add(search)
                    for reason, remedy in _bring_along(moves, move, migration):
                        held.setdefault(reason, (move.mention, migration.code, remedy))
    for reason, (mention, code, remedy) in held.items():
        moves.ledger.hazard(mention, code, reason, remedy)


def _bring_along(moves: Moves, move: Move, migration: Migration) -> Iterator[tuple[str, str]]:
    """Gives a reason and a remedy for each companion that may not move."""
    ledger, step = moves.ledger, move.step
    for other in (
        step.job.steps if migration.within == "job" else moves.workflows.steps_beside(step)
    ):
        oldest = migration.together.get("/".join(other.uses.split("/")[:2]))
        if oldest is None or (mention := moves.mention(other)) is None:
            continue
        oldest = move.new if oldest == "same" else oldest
        if not mention.version or versions.compare(ledger.version_after(mention), oldest) >= 0:
            continue
        if mention not in ledger.changes and not admission(ledger.request, mention)[0]:
            ledger.add(*refs.bring_along(ledger.request, mention, oldest, migration))
        else:
            reason = f"{migration.why}, but {mention.path}:{mention.line} is held back"
            yield reason, f"Let the rule move it to {oldest} or newer, or edit it by hand."


def _migrate_step(moves: Moves, move: Move) -> list[Migration]:
    """Returns the migrations that are left to a procedure."""
    editor = moves.editor(move.step, move.mention)
    procedures, explained = [], set[str]()
    for migration in _crossed(moves.ledger, move.mention):
        if not _applies(moves, move, migration):
            continue
        if not _edit(moves.ledger, editor, migration) or migration.ask:
            remedy = migration.ask or _BY_HAND
            moves.ledger.hazard(move.mention, migration.code, migration.why, remedy)
            explained.update(
                dict(migration.needs), migration.rename, migration.remove, migration.add
            )
        if migration.note:
            moves.ledger.note(f"{migration.why}.")
        procedures += [migration] if migration.procedure else []
    _compare_manifests(moves, move, editor, explained)
    return procedures


def _applies(moves: Moves, move: Move, migration: Migration) -> bool:
    def found(subject: str, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, _texts(moves, move, subject)))

    needed = all(found(*condition) for condition in migration.needs)
    return needed and not any(found(*condition) for condition in migration.unless)


def _texts(moves: Moves, move: Move, subject: str) -> list[str]:
    """What a condition is tested against."""
    job = move.step.job
    if subject == "paths":
        return list(moves.ledger.project.tree.paths)
    if subject in ("job", "workflow"):
        return [re.sub(r"(?m)^\s*#.*", "", job.text if subject == "job" else job.document.text)]
    if subject in ("on", "with"):
        return [
            scalar(job.document.yaml.get("on") if subject == "on" else move.step.node.get("with"))
        ]
    node = moves.editor(move.step, move.mention).node(subject)
    return [scalar(n) for n in (node.resolved, *literals(job, node.resolved))] if node else []


def _edit(ledger: Ledger, editor: StepEditor, migration: Migration) -> bool:
    """False if an edit is due, but is not sure."""
    cause = _cause(migration)
    renamed = {old: new for old, new in migration.rename.items() if editor.has(old)}
    removed = [key for key in migration.remove if editor.has(key)]
    added = {key: value for key, value in migration.add.items() if not editor.has(key)}
    if not all(map(editor.can_edit, [*renamed, *removed, *added])):
        return False
    if any(map(editor.has, renamed.values())):
        return False
    for old, new in renamed.items():
        editor.rename(old, new, cause)
    for key in removed:
        editor.remove(key, cause)
    for key, value in added.items():
        editor.set(key, scalar(source) if (source := editor.node(value)) else value, cause)
    swaps = [(node, swap) for key, swap in migration.replace.items() if (node := editor.node(key))]
    return all(_replace(ledger, editor, node.resolved, *swap, cause) for node, swap in swaps)


def _replace(
    ledger: Ledger, editor: StepEditor, value: Node, old: re.Pattern[str], new: str, cause: Cause
) -> bool:
    job = editor.step.job
    hits = [(node, hit) for node in literals(job, value) for hit in old.finditer(node.text)]
    if any(node is not value and _has_other_uses(job, value, scalar(node)) for node, _ in hits):
        return False
    for node, hit in hits:
        start, end = node.start + hit.start(), node.start + hit.end()
        here = place(job.document, start, end, editor.mention.toolkit)
        edit = Edit(job.document.path, start, end, hit.expand(new))
        ledger.add(Change(here, (edit,), cause.reason, code=cause.code))
    return True


def _has_other_uses(job: Job, reference: Node, literal: str) -> bool:
    """Whether a command is given this matrix value too, or a condition tests for it."""
    name = scalar(reference).strip("${} ")
    lines = (line for line in job.text.splitlines() if name in line)
    uses = [line for line in lines if literal in line or not _HARMLESS_USE.search(line)]
    return len(uses) > 1


def _compare_manifests(moves: Moves, move: Move, editor: StepEditor, explained: set[str]) -> None:
    """Notice what no migration knows: an input that is gone, or one that is now required."""
    ledger, mention = moves.ledger, move.mention
    before, after = moves.manifests(mention)
    if before is None or after is None:
        return
    given = {key.removeprefix("with.") for key in editor.keys("with")}
    settled = {key.removeprefix("with.") for key in explained}
    name = f"{mention.name} {move.new}"
    if gone := (given & before.inputs) - after.inputs - settled:
        reason = f"{name} no longer takes {_listed(gone)}"
        ledger.hazard(mention, "removed-input", reason, "See its release notes, and edit the step.")
    if lacking := after.required - before.required - given - settled:
        reason = f"{name} now requires {_listed(lacking)}"
        ledger.hazard(mention, "required-input", reason, "Add a value to the step's 'with'.")


def _listed(names: set[str] | frozenset[str]) -> str:
    return ", ".join(f"'{name}'" for name in sorted(names))
