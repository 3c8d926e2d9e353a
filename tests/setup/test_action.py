"""The Action's entry point, given what a runner would give it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from tests.bot.support import FILES, SETTINGS, dockerfile, writes
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from tests.setup.support import ROOT
from upgrader.cli.action import main

MANIFEST = YAML().load(ROOT / "action.yml")
ENV = MANIFEST["runs"]["steps"][-1]["env"]


@pytest.fixture
def project(hub, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/trainer")
    return hub.create("acme/trainer", FILES)


@pytest.fixture
def action(project, tmp_path, monkeypatch, capsys):
    def run(name, event=(), **inputs):
        files = {key: tmp_path / key for key in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for key, file in files.items():
            file.write_text(json.dumps(dict(event)) if key == "EVENT_PATH" else "")
            monkeypatch.setenv(f"GITHUB_{key}", str(file))
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
        given = {"offline": "true"} | {key.replace("_", "-"): v for key, v in inputs.items()}
        for variable, expression in ENV.items():
            if variable.startswith("INPUT_"):
                monkeypatch.setenv(
                    variable, given.get(re.findall(r"inputs\.(\S+)", expression)[0], "")
                )
        project.hub.requests.clear()
        status, (out, err) = main(), capsys.readouterr()
        outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        assert outputs.keys() <= MANIFEST["outputs"].keys()
        summary = files["STEP_SUMMARY"].read_text(encoding="utf-8")
        return SimpleNamespace(status=status, out=out, err=err, outputs=outputs, summary=summary)

    return run


def pull_event(project, pull, action):
    source = "someone/trainer" if pull.from_fork else project.name
    head = {"sha": pull.head, "repo": {"full_name": source}}
    ends = {"head": head, "base": {"sha": project.heads[pull.base]}}
    return {"action": action, "pull_request": ends}


def test_schedule_then_finished_ci(action, project):
    done = action("schedule")
    url = f"{project.url}/pull/1"
    assert (done.status, json.loads(done.outputs["pull-requests"])) == (0, [url])
    assert json.loads(Path(done.outputs["report"]).read_bytes())["rules"][0]["outcome"] == "opened"
    assert f"- `cuda` on `main`: opened [{project.pulls[1].title}]({url})" in done.summary
    assert url in done.out

    project.ci.run(project.pulls[1].head, {"build": "failure"})
    done = action("workflow_run")
    assert (done.status, "checks: failed" in done.summary) == (0, True)


def test_a_dry_run_shows_the_pull_request(action, hub):
    done = action("workflow_dispatch", rule=" cuda@12.1.1 ", dry_run="True")
    assert (done.status, done.outputs["pull-requests"], writes(hub)) == (0, "[]", [])
    assert "Dry run" in done.summary
    assert "### What changed" in done.summary


def test_the_manual_trigger_takes_a_mode(action, project):
    project.commit("main", {"ci/all.sh": "CUDA_VERSIONS=(11.8 12.1)\n"})
    assert action("workflow_dispatch", rule="cuda@12.4", mode="add").status == 0
    assert "(11.8 12.1 12.4)" in project.read("upgrader/add-cuda-12.4", "ci/all.sh")
    assert action("workflow_dispatch", mode="replace").status == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this fault")
def test_python_finds_its_library_outside_the_hosted_tool_cache(tmp_path):
    """The stand-in fails as setup-python's builds do, unless its `lib` is on the loader's path."""
    (python := tmp_path / "tool/bin/python").parent.mkdir(parents=True)
    python.write_text(
        f'#!/bin/bash\n[ "$LD_LIBRARY_PATH" = "{tmp_path}/tool/lib" ] || exit 127\n'
        'if [ "$3" = venv ]; then mkdir "$4/bin" && cp "$0" "$4/bin/python"; fi\n'
    )
    python.chmod(0o755)
    _, install, _ = MANIFEST["runs"]["steps"]
    env = dict.fromkeys(install["env"], str(python)) | {"PATH": os.environ["PATH"]}
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(tmp_path / "output")}
    subprocess.run(["bash", "-ec", install["run"]], env=env, check=True)
    assert f"libraries={tmp_path}/tool/lib\n" in (tmp_path / "output").read_text()
    assert ENV["LD_LIBRARY_PATH"] == "${{ steps.install.outputs.libraries }}"


@cases(
    ("inputs", "message"),
    {
        "yes for true": ({"dry_run": "yes"}, "true or false"),
        "an option for a rule": ({"rule": "--repo=acme/other"}, "not options"),
        "a bad version": ({"rule": "cuda@12.x.y"}, "12.x.y"),
    },
)
def test_bad_inputs(action, hub, inputs, message):
    done = action("workflow_dispatch", **inputs)
    assert (done.status, message in done.err, writes(hub)) == (2, True, [])


@cases("from_fork", {"from this repository": False, "from a fork": True})
def test_a_backport_label(action, project, hub, from_fork):
    project.set_branch("v1.x", project.heads["main"])
    project.commit("fix", {"README.md": "Fixed.\n"})
    project.merge(pull := project.open_pull("fix", from_fork=from_fork))
    project.label(pull, "backport v1.x")

    done = action("pull_request", pull_event(project, pull, "labeled"))
    if from_fork:
        assert (done.status, hub.requests) == (0, [])
        done = action("push")
    (backport,) = [each for each in project.pulls.values() if each.base == "v1.x"]
    assert f"{project.url}/pull/{backport.number}" in json.loads(done.outputs["pull-requests"])
    assert "to `v1.x`: picked" in done.summary


def test_check_with_a_read_only_token_and_the_default_branchs_settings(
    action, project, hub, monkeypatch
):
    token = hub.add_token(ACTIONS_BOT, contents="read", pull_requests=None, issues=None)
    monkeypatch.setenv("GITHUB_TOKEN", token.value)
    excuse = {SETTINGS: "check: {keep: [ci/build.sh]}\n"}
    project.commit("half", {"Dockerfile": dockerfile("12.4.1")} | excuse)
    pull = project.open_pull("half", from_fork=True)
    project.commit("main", {"ci/build.sh": "# The base moves on.\n" + FILES["ci/build.sh"]})

    done = action("pull_request", pull_event(project, pull, "synchronize"))
    assert (done.status, done.outputs["findings"]) == (1, "1")
    assert "::error file=ci/build.sh,line=2," in done.out
    assert "`ci/build.sh:2`" in done.summary

    project.commit("main", excuse)
    assert action("pull_request", pull_event(project, pull, "reopened")).status == 0


def test_an_organisation_in_shards(action, project, hub):
    hub.create("acme/server", FILES)
    matrix = json.loads(action("schedule", organisation="acme", shard_size="5").outputs["matrix"])
    assert (matrix, writes(hub)) == ({"shard": ["1/1"]}, [])
    rules = str(ROOT / "examples/organisation/upgrades")
    done = action("schedule", organisation="acme", shard="1/1", shared_rules=rules)
    assert len(json.loads(done.outputs["pull-requests"])) == 2
    assert "### acme/server\n\n- `artifacts` on `main`: nothing to do\n" in done.summary


@cases(
    ("workflow", "runs"),
    {"the bot's workflow": ("upgrader.yml", True), "another workflow": ("check.yml", False)},
)
def test_a_ticked_box_starts_a_run_only_in_the_bots_workflow(
    action, project, monkeypatch, workflow, runs
):
    monkeypatch.setenv("GITHUB_WORKFLOW_REF", f"acme/trainer/.github/workflows/{workflow}@main")
    project.commit("work", {"a.txt": "a"})
    action("pull_request", pull_event(project, project.open_pull("work"), "edited"))
    assert ("upgrader/cuda" in project.heads) == runs
