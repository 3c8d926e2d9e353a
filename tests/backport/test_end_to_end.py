"""The installed command, as its own process: from a rule to the backport's pull request."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.backport.support import LABEL, RELEASE, dockerfile, report
from tests.bot.support import RULE, comment_on, failed_job, rule, writes

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def test_rule_pull_request_checks_merge_label_backport(project, hub, tmp_path):
    program = shutil.which("upgrader", path=sysconfig.get_path("scripts"))

    def upgrader(*arguments, status=0):
        hub.requests.clear()
        command = [program, *arguments, "--offline"]
        env = os.environ | hub.env(project)
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=False)
        assert done.returncode == status, done.stderr
        assert hub.token.value.encode() not in done.stdout + done.stderr
        return done.stdout.decode()

    project.commit(RELEASE, {"Dockerfile": dockerfile(packages="curl")})
    project.commit("main", {RULE: rule()})
    assert "cuda on main: opened" in upgrader("run")
    pull = project.pulls[1]
    assert project.read(pull.head, "Dockerfile") == dockerfile("12.4.1")

    project.ci.run(pull.head, {"build": failed_job("Compile", "error: CUB is too old")})
    assert "#1 checks: failed" in upgrader("run")
    assert "CUB is too old" in comment_on(pull)
    upgrader("status", "1", status=1)

    project.commit(pull.branch, {"train.py": "RATE = 2\n"}, "Mend the build")
    project.ci.run(pull.head, {"build": "success"})
    assert "#1 checks: passed" in upgrader("run")
    assert "CUB is too old" not in comment_on(pull)

    project.merge(pull, "merge")
    project.label(pull, LABEL)
    assert f"#1 to {RELEASE}: made again" in upgrader("run")
    backport = project.pulls[2]
    assert (backport.base, backport.draft) == (RELEASE, False)
    assert project.read(backport.head, "Dockerfile") == dockerfile("12.4.1", "curl")
    assert project.read(backport.head, "train.py") == "RATE = 2\n"
    assert "#2" in report(pull)

    upgrader("run")
    assert writes(hub) == []


def test_the_demo_shows_a_backport_that_a_cherry_pick_cannot_do(tmp_path):
    done = subprocess.run([sys.executable, DEMO], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for words in (
        "+ ARG CUDA_VERSION=12.4.1",
        "made upgrader/cuda-12.4",
        "### What changed",
        "CONFLICT",
        "+FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04",
    ):
        assert words.encode() in done.stdout
    assert b"+RUN pip install pillow" not in done.stdout
