"""Upgrades that change what a download of several artifacts finds."""

from fnmatch import fnmatchcase

from upgrader import versions
from upgrader.migrate.artifacts import DOWNLOAD, UPLOAD, name_of
from upgrader.migrate.editing import Cause
from upgrader.migrate.moves import Move, Moves
from upgrader.migrate.runs import step_runs
from upgrader.syntax.workflow import Step, scalar


def ask_about_lone_artifacts(moves: Moves, crossing: list[Move], cause: Cause) -> None:
    for move in crossing:
        if moves.editor(move.step, move.mention).has("with.merge-multiple"):
            continue
        ids = move.step.input("artifact-ids")
        if "," not in scalar(ids) if ids else _finds_one(moves, move.step):
            remedy = "Add the artifact's name to 'path' if later steps look in that folder."
            moves.ledger.hazard(move.mention, cause.code, cause.reason, remedy)


def turn_build_records_off(moves: Moves, crossing: list[Move], cause: Cause) -> None:
    key = "env.DOCKER_BUILD_RECORD_UPLOAD"
    for move in crossing:
        if not any(_takes_all(moves, step) for step in moves.workflows.steps_beside(move.step)):
            continue
        if (editor := moves.editor(move.step, move.mention)).can_edit(key):
            editor.set(key, "false", cause)
        else:
            remedy = "Set DOCKER_BUILD_RECORD_UPLOAD to false, or give the download a 'pattern'."
            moves.ledger.hazard(move.mention, cause.code, cause.reason, remedy)


def _finds_one(moves: Moves, download: Step) -> bool:
    workflows = moves.workflows
    pattern = scalar(download.input("pattern")) or "*"
    for start in workflows.starting_points(download.document.path):
        uploads = step_runs(workflows, start, lambda step: step.uses == UPLOAD)
        if sum(fnmatchcase(name_of(upload), pattern) for upload in uploads) == 1:
            return True
    return False


def _takes_all(moves: Moves, step: Step) -> bool:
    if step.uses != DOWNLOAD or any(map(step.input, ("name", "artifact-ids", "run-id"))):
        return False
    version = moves.version_after(step)
    sees_records = not version or versions.major(version) >= 4
    return sees_records and scalar(step.input("pattern")) in ("", "*")
