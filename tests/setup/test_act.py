"""The workflows that `init` writes, run by act. `.ci/steps/act.sh` supplies the program."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from tests.bot.support import FILES, QUESTION, SETTINGS, dockerfile, reply_to, tick, writes
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from tests.setup.support import ACTION, BOT, CHECK, ROOT

ACT = os.environ.get("ACT")
SHIPPED = ("upgrader", "rules", "requirements")
# The real one would download Python. Everything else is the Action as it ships.
SETUP_PYTHON = """
name: setup-python
description: A stand-in
outputs:
  python-path: {description: The interpreter, value: "${{ env.TEST_PYTHON }}"}
runs: {using: composite, steps: [{shell: bash, run: "true"}]}
"""

pytestmark = pytest.mark.skipif(not ACT, reason="ACT names no program")


@pytest.fixture
def project(hub, repo, upgrader):
    repo.commit(FILES)
    assert upgrader("init", "--offline", "--action", ACTION, "-C", repo.path).status == 0
    # No look-up may leave this machine: each source is the loopback GitHub, which knows none.
    lookups = {"mirrors": {"docker.io": hub.url}, "nvidia": hub.url, "pytorch": hub.url}
    repo.write({SETTINGS: f"{repo.read(SETTINGS)}lookups: {json.dumps(lookups)}\n"})
    for rule in set(repo.path.glob(".github/upgrades/*")) - {repo.path / path for path in FILES}:
        rule.unlink()
    repo.commit({})
    return hub.create("acme/trainer", source=repo.path)


@pytest.fixture
def act(hub, project, repo, tmp_path):
    ours, stand_in = tmp_path / "action", tmp_path / "setup-python"
    for name in SHIPPED:
        shutil.copytree(ROOT / name, ours / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, ours)
    stand_in.mkdir()
    (stand_in / "action.yml").write_text(SETUP_PYTHON)
    setup_python = YAML().load(ours / "action.yml")["runs"]["steps"][0]["uses"]
    repo.git("remote", "add", "origin", f"https://github.com/{project.name}")
    env = hub.env(project, hub.add_token(ACTIONS_BOT)) | {"TEST_PYTHON": sys.executable}
    token = env.pop("GITHUB_TOKEN")

    def run(name, event=(), workflow=BOT, status=0):
        (tmp_path / "event.json").write_text(json.dumps(dict(event)))
        command = [
            *(ACT, name, "-W", workflow, "-e", tmp_path / "event.json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
            *("--container-daemon-socket", "-", "--secret", f"GITHUB_TOKEN={token}"),
            *("--local-repository", f"{ACTION}={ours}"),
            *("--local-repository", f"{setup_python}={stand_in}"),
            *(f"--env={key}={value}" for key, value in env.items()),
            # A runner sets this, and act does not.
            f"--env=GITHUB_WORKFLOW_REF={project.name}/{workflow}@refs/heads/main",
        ]
        home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        outer = {key: value for key, value in os.environ.items() if not key.startswith("GITHUB_")}
        outer |= home | {"ACT_DISABLE_VERSION_CHECK": "1"}
        hub.requests.clear()
        done = subprocess.run(
            command, cwd=repo.path, env=outer, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def pull_event(project, pull, action):
    head = {"sha": pull.head, "ref": pull.branch, "repo": {"full_name": project.name}}
    ends = {"head": head, "base": {"sha": project.heads[pull.base], "ref": pull.base}}
    state = {"state": "open" if pull.state == "open" else "closed"}
    return {"action": action, "number": pull.number, "pull_request": ends | state}


def test_schedule_then_a_backport_label(act, project):
    project.set_branch("v1.x", project.heads["main"])
    assert f'pull-requests=["{project.url}/pull/1"]' in act("schedule")
    assert "12.4.1" in project.read("upgrader/cuda", "Dockerfile")
    assert "`cuda`: #1" in project.issues[2].body

    project.merge(pull := project.pulls[1])
    project.label(pull, "backport v1.x")
    act("pull_request", pull_event(project, pull, "labeled"))
    backport = project.pulls[3]
    assert (backport.base, "12.4.1" in project.read(backport.branch, "Dockerfile")) == (
        "v1.x",
        True,
    )
    assert "merged in #1\n  - Backport to `v1.x`: #3" in project.issues[2].body


def test_dispatch_with_an_inline_upgrade(act, project, hub):
    assert "Dry run" in act("workflow_dispatch", {"inputs": {"rule": "cuda", "dry-run": "true"}})
    assert not writes(hub)
    act("workflow_dispatch", {"inputs": {"rule": "cuda@12.1.1", "dry-run": "false"}})
    assert [pull.branch for pull in project.pulls.values()] == ["upgrader/cuda-12.1.1"]


def test_a_command_and_a_ticked_box(act, project):
    project.commit("main", QUESTION)
    act("schedule")
    pull = project.pulls[1]
    comment = project.comment(pull, "/upgrader help")
    act(
        "issue_comment",
        {"issue": {"pull_request": {"url": "x"}}, "comment": {"body": comment.body}},
    )
    assert "/upgrader rebase" in reply_to(pull, comment)
    tick(project, pull, "Keep it")
    event = pull_event(project, pull, "edited")
    event["pull_request"]["body"] = pull.body
    act("pull_request", event)
    assert not pull.draft


def test_check_on_a_pull_request(act, project):
    project.commit("half", {"Dockerfile": dockerfile("12.4.1")})
    event = pull_event(project, project.open_pull("half"), "opened")
    assert "file=ci/build.sh,line=2" in act("pull_request", event, CHECK, status=1)


def labelled(source, label):
    pull = {"state": "open", "head": {"repo": {"full_name": source}}}
    return {"action": "labeled", "pull_request": pull, "label": {"name": label}}


@cases(
    ("name", "event"),
    {
        "a comment without a command": (
            "issue_comment",
            {"issue": {"pull_request": {"url": "x"}}, "comment": {"body": "Thanks"}},
        ),
        "the bot's own reply": (
            "issue_comment",
            {
                "issue": {"pull_request": {"url": "x"}},
                "comment": {"body": "<!-- upgrader:reply-1 --> `/upgrader help`"},
            },
        ),
        "an ordinary issue": ("issues", {"issue": {"body": "A bug"}, "sender": {"type": "User"}}),
        "a label on a fork's pull request": (
            "pull_request",
            labelled("someone/trainer", "backport v1.x"),
        ),
        "another label": ("pull_request", labelled("acme/trainer", "bug")),
    },
)
def test_other_events_start_no_job(act, hub, name, event):
    assert ("Job succeeded" in act(name, event), hub.requests) == (False, [])
