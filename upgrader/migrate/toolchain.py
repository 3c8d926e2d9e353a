"""setup-go 6 sets GOTOOLCHAIN=local, so Go no longer fetches the newer Go that go.mod asks for."""

import posixpath
import re

from upgrader import versions
from upgrader.git.tree import Tree
from upgrader.migrate.editing import Cause
from upgrader.migrate.moves import Move, Moves
from upgrader.migrate.runs import StepRun, runs_of
from upgrader.syntax.workflow import scalar

_FIRST_THAT_FETCHES = "1.21"
_GO_LINE = re.compile(rb"(?m)^go[ \t]+(\d+\.\d+(?:\.\d+)?)")


def ask_about_old_go(moves: Moves, crossing: list[Move], cause: Cause) -> None:
    for move in crossing:
        runs = runs_of(moves.workflows, [move.step.document.path], {move.step}.__contains__)
        if problem := next(filter(None, (_too_old(moves, run) for run in runs)), ""):
            remedy = "Raise 'go-version', or use 'go-version-file'."
            moves.ledger.hazard(move.mention, cause.code, f"{cause.reason}: {problem}", remedy)


def _too_old(moves: Moves, run: StepRun) -> str:
    # `1.22` and `1.22.x` install the newest patch, so only the digits that are given count.
    installed = run.input("go-version").removeprefix("v").removesuffix(".x")
    if not versions.is_version(installed) or versions.compare(installed, _FIRST_THAT_FETCHES) < 0:
        return ""
    job, default = run.host.job, ("defaults", "run", "working-directory")
    folder = run.render(scalar(job.node.get(*default) or job.document.yaml.get(*default)))
    for path, needed in _required(moves.ledger.project.tree, folder).items():
        if versions.compare(installed, needed) < 0:
            return f"job '{job.id}' installs Go {installed}, and {path} needs {needed}"
    return ""


def _required(tree: Tree, folder: str) -> dict[str, str]:
    paths = {posixpath.normpath(posixpath.join(folder, name)) for name in ("go.mod", "go.work")}
    return {
        path: found[1].decode()
        for path, data in tree.read(sorted(paths.intersection(tree.paths))).items()
        if isinstance(data, bytes) and (found := _GO_LINE.search(data))
    }
