"""Plan a rule on small workflows, and hold every result to the same promises."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from textwrap import dedent, indent

from tests import planning
from tests.support import as_bytes

CI = ".github/workflows/ci.yml"


def workflow(jobs, on="push"):
    return f"on: {on}\njobs:\n" + indent(dedent(jobs).strip(), "  ") + "\n"


def job(steps, head="runs-on: ubuntu-24.04", on="push"):
    """A workflow of one job, `build`."""
    body = dedent(head).strip("\n") + "\nsteps:\n" + indent(dedent(steps).strip("\n"), "  ")
    return workflow("build:\n" + indent(body, "  "), on)


class Outcome(planning.Outcome):
    @property
    def text(self):
        return self.files[CI]

    @property
    def codes(self):
        return [question.code for question in self.plan.questions]

    @property
    def reasons(self):
        return " ".join(question.reason for question in self.plan.questions)


def upgrade(files, rule, answers=None):
    """`files` may be the text of one workflow."""
    files = {CI: files} if isinstance(files, str) else files
    before = {path: as_bytes(content).decode() for path, content in files.items()}
    outcome = Outcome(**vars(planning.upgrade(files, rule, answers)))
    saved = planning.upgrade(_as_saved_on_windows(before), rule, answers)
    assert {p: t.encode() for p, t in saved.files.items()} == _as_saved_on_windows(outcome.files)
    assert saved.asked == outcome.asked
    if outcome.plan.changes and not outcome.codes and "ACTIONLINT" in os.environ:
        assert _complaints(outcome.files) <= _complaints(before)
    return outcome


def _as_saved_on_windows(files):
    return {path: text.replace("\n", "\r\n").encode("utf-8-sig") for path, text in files.items()}


def _complaints(files):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".git").mkdir()
        Path(folder, ".github/workflows").mkdir(parents=True)
        Path(folder, ".github/workflows/empty.yml").write_text(job("- run: 'true'"))
        for path, text in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        # That a target is itself old is the rule's choice, not a fault of the edit.
        options = ["-shellcheck=", "-pyflakes=", "-ignore", "is too old to run"]
        command = [os.environ["ACTIONLINT"], *options, "-format", "{{json .}}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return {
        (found["filepath"], found["message"])
        for found in json.loads(done.stdout.replace(folder, "")) or []
    }
