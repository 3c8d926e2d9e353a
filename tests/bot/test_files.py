"""Pull requests that rename, copy and delete files, and standing rules."""

from datetime import date
from functools import partial

import pytest

from tests.bot.support import RULE, SETTINGS, tick, writes
from upgrader.catalog.catalog import Catalog

OWN, BRANCH = ".github/upgrades/python.yml", "upgrader/python"
CI = ".github/workflows/ci.yml"


def script(version, rest=""):
    return f"#!/bin/sh\ndocker run python:{version} make\n\n\n{rest}"


def start(project, rule, *versions):
    scripts = {f"ci/py{version}.sh": script(version) for version in versions}
    project.commit("main", scripts | {RULE: None, "ci/build.sh": None, OWN: rule})


def scripts_on(project, branch):
    """All are executable."""
    entries = project.git("ls-tree", "-r", branch, "ci/").splitlines()
    assert all(entry.startswith("100755") for entry in entries)
    paths = [entry.partition("\t")[2] for entry in entries]
    return {
        path.removeprefix("ci/py").removesuffix(".sh"): project.read(branch, path) for path in paths
    }


FATES = [
    pytest.param("upgrade: {python: 3.13}", ["3.12"], ["3.13"], "Renamed: `ci/py3.12.sh` → `ci/py3.13.sh`", id="renamed"),
    pytest.param("upgrade: {python: 3.13}\nmode: add", ["3.11", "3.12"], ["3.11", "3.12", "3.13"], "New: `ci/py3.13.sh`, a copy of `ci/py3.12.sh`", id="copied"),
    pytest.param("upgrade: {python: 3.11}\nmode: drop", ["3.11", "3.12"], ["3.12"], "Deleted: `ci/py3.11.sh`", id="deleted"),
]  # fmt: skip


@pytest.mark.parametrize("verified", ["false", "true"], ids=["pushed", "made by the API"])
@pytest.mark.parametrize(("rule", "before", "after", "said"), FATES)
def test_the_commit_and_its_text(run, project, hub, rule, before, after, said, verified):
    start(project, rule, *before)
    project.commit("main", {SETTINGS: f"commit: {{verified: {verified}}}"})
    run()
    assert scripts_on(project, BRANCH) == {version: script(version) for version in after}
    assert (project.heads[BRANCH] in project.signed) == (verified == "true")
    assert f"- {said}\n" in project.pulls[1].body
    run()
    assert writes(hub) == []


@pytest.mark.parametrize(("rule", "before", "after", "said"), FATES)
def test_a_rebased_branch_is_still_the_bots_and_a_revert_stands(
    run, project, rule, before, after, said
):
    start(project, rule, *before)
    run()
    project.commit("main", {"README.md": "More.\n"})
    project.set_branch(BRANCH, project.replay(project.heads[BRANCH], project.heads["main"]))
    project.commit("main", {SETTINGS: "commit: {message: 'chore: {title}'}"})
    assert "rebuilt" in run().out
    project.merge(project.pulls[1])
    undone = {f"ci/py{v}.sh": script(v) if v in before else None for v in {*before, *after}}
    project.commit("main", undone)
    assert "merged and then reverted" in run().out


def test_a_persons_edit_goes_with_the_file_to_a_new_target(run, project, hub):
    start(project, "upgrade: {python: 3.13}", "3.12")
    run()
    project.commit(BRANCH, {"ci/py3.13.sh": script("3.13", "echo done\n")})
    run()
    assert scripts_on(project, BRANCH) == {"3.13": script("3.13", "echo done\n")}
    project.commit("main", {OWN: "upgrade: {python: 3.14}"})
    run()
    assert scripts_on(project, BRANCH) == {"3.14": script("3.14", "echo done\n")}
    run()
    assert writes(hub) == []


@pytest.mark.parametrize(("rule", "before", "after", "said"), FATES)
def test_what_a_person_takes_back_is_not_done_again(run, project, rule, before, after, said):
    start(project, rule, *before)
    run()
    project.commit(
        BRANCH, {f"ci/py{v}.sh": script(v) if v in before else None for v in {*before, *after}}
    )
    run()
    assert scripts_on(project, BRANCH) == {version: script(version) for version in before}


JOB = "on: pull_request\njobs:\n  test-py3-12:\n    container: python:3.12\n    steps: [{run: make}]\n"


@pytest.mark.parametrize("answer", ["the admin", "a box"])
def test_a_renamed_job_that_is_required_is_a_question(run, project, hub, answer):
    start(project, "upgrade: {python: 3.13}")
    project.commit("main", {CI: JOB})
    project.protection["main"].checks = ["test-py3-12"]
    run()
    pull = project.pulls[1]
    assert pull.draft
    assert "The required check `test-py3-12` becomes `test-py3-13`" in pull.body
    if answer == "a box":
        tick(project, pull, "Accept the hazard")
    else:
        project.protection["main"].checks = ["test-py3-13"]
    run()
    assert (pull.draft, "Needs a decision" in pull.body) == (False, False)
    run()
    assert writes(hub) == []


def matrix(versions):
    return f"on: pull_request\njobs:\n  test:\n    strategy:\n      matrix:\n        python: [{versions}]\n"


@pytest.fixture
def on_day(run, monkeypatch):
    def run_on(day):
        monkeypatch.setattr(
            "upgrader.cli.planning.Catalog", partial(Catalog, today=date.fromisoformat(day))
        )
        return run()

    return run_on


def test_a_standing_rule_opens_a_pull_request_for_each_release_and_retirement(on_day, project, hub):
    start(project, "support: {python: maintained}\ncooldown: 0d")
    project.commit("main", {CI: matrix('"3.9", "3.10", "3.11", "3.12"')})
    on_day("2024-09-01")
    assert not project.pulls
    steps = {
        "2024-10-08": ("Add Python 3.13", '"3.9", "3.10", "3.11", "3.12", "3.13"'),
        "2025-11-15": ("Add Python 3.14, drop 3.9", '"3.10", "3.11", "3.12", "3.13", "3.14"'),
        "2026-10-15": ("Add Python 3.15", '"3.10", "3.11", "3.12", "3.13", "3.14", "3.15"'),
        "2026-11-15": ("Drop Python 3.10", '"3.11", "3.12", "3.13", "3.14", "3.15"'),
    }
    for day, (title, versions) in steps.items():
        on_day(day)
        (pull,) = [each for each in project.pulls.values() if each.state == "open"]
        assert (pull.title, project.read(BRANCH, CI)) == (title, matrix(versions))
        on_day(day)
        assert writes(hub) == []
        project.merge(pull)
        on_day(day)
    assert len(project.pulls) == len(steps)


def test_a_closed_window_is_proposed_again_only_when_it_moves(on_day, project):
    start(project, "support: {python: maintained}\ncooldown: 0d")
    project.commit("main", {CI: matrix('"3.9", "3.12"')})
    on_day("2024-10-08")
    project.close(project.pulls[1])
    assert "closed by a person" in on_day("2025-01-01").out
    assert "opened" in on_day("2025-11-15").out
