"""Auto-merge needs evidence that the change was built, and says what is missing."""

import pytest

from tests.backport.support import backports, merged
from tests.bot.support import BRANCH, SETTINGS, comment_on, dockerfile, writes
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from upgrader.bot.triggers import Triggers

CI = ".github/workflows/ci.yml"


def workflow(on="pull_request", step="make"):
    return (
        f"on: {on}\njobs:\n  build:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {step}\n"
    )


@pytest.fixture
def opened(run, project):
    """The rule's pull request under `auto-merge`, in a repository that has these files too."""

    def open_with(files=None):
        project.commit("main", {SETTINGS: "auto-merge: true"} | (files or {}))
        run()
        project.hub.advance(minutes=5)
        return project.pulls[max(project.pulls)]

    return open_with


@pytest.fixture
def waits(run, hub):
    def check(pull, words):
        assert words in run().out
        assert pull.state == "open"
        assert words in comment_on(pull).partition("**Auto-merge waits**, because")[2]
        assert words in run().out
        assert writes(hub) == []
        assert sum(request.is_api for request in hub.requests) <= 4

    return check


def earlier_pull(project, jobs, *statuses):
    pull = merged(project, {f"{len(project.pulls)}.txt": "a"}, labels=())
    project.ci.run(pull.head, jobs)
    for name in statuses:
        project.ci.status(pull.head, name, "success")


def test_a_workflow_that_never_started(run, project, opened, waits):
    pull = opened({CI: workflow()})
    project.ci.status(pull.head, "license/cla", "success")
    waits(pull, f"`{CI}` did not start")
    project.ci.run(pull.head, {"build": "success"})
    run()
    assert pull.state == "merged"
    assert "waits" not in comment_on(pull)


def test_every_job_was_skipped(project, opened, waits):
    pull = opened({CI: workflow()})
    project.ci.run(pull.head, {"label": "success"}, "labeler.yml", event="pull_request_target")
    project.ci.run(pull.head, {"build": "skipped"})
    waits(pull, f"every job of `{CI}` was skipped")


@cases(
    "name",
    {
        "a CLA": "license/cla",
        "a sign-off": "DCO",
        "pre-commit.ci": "pre-commit.ci - pr",
        "a linter": "lint",
    },
)
def test_a_formality_is_no_build(project, opened, waits, name):
    pull = opened()
    project.ci.status(pull.head, name, "success")
    waits(pull, "none of the checks that passed builds")


def test_another_apps_suite_is_queued_without_runs(project, opened, waits):
    pull = opened()
    project.ci.run(pull.head, {"unit": "success"})
    project.ci.check(pull.head, {})
    waits(pull, "the app `azure-pipelines` has yet to report")


def test_a_check_that_the_base_reports(project, opened, waits):
    pull = opened({CI: workflow("[push, pull_request]")})
    project.ci.run(project.heads["main"], {"build": "success", "lint": "success"}, event="push")
    project.ci.status(project.heads["main"], "buildkite/gpu", "success")
    project.ci.run(pull.head, {"lint": "success"})
    waits(pull, "`buildkite/gpu` normally runs on `main`")
    project.ci.status(pull.head, "buildkite/gpu", "success")
    waits(pull, "`build` normally runs on `main`")


def test_a_job_that_other_pull_requests_run_is_skipped(project, opened, waits):
    earlier_pull(project, {"unit": "success", "gpu": "success"})
    pull = opened({CI: workflow()})
    project.ci.run(pull.head, {"unit": "success", "gpu": "skipped"})
    waits(pull, "`gpu` normally runs on pull requests here")


def test_an_edited_workflow_that_did_not_run(project, opened, waits):
    nightly = workflow("workflow_dispatch", "/usr/local/cuda-11.8/bin/nvcc a.cu")
    pull = opened({".github/workflows/gpu.yml": nightly})
    project.ci.run(pull.head, {"build": "success"})
    waits(pull, "`.github/workflows/gpu.yml` is edited here, but did not run")


def test_an_unread_file(project, opened, waits):
    pull = opened({"Dockerfile.big": dockerfile("11.8.0") + "#\n" * 3_000_000})
    project.ci.run(pull.head, {"build": "success"})
    waits(pull, "`Dockerfile.big` could not be searched")


@pytest.mark.parametrize("label", ["do-not-merge/hold", "DO NOT MERGE", "status: on_hold"])
def test_a_hold_label(run, project, opened, waits, label):
    pull = opened()
    project.ci.run(pull.head, {"build": "success"})
    project.label(pull, label)
    waits(pull, "it has the label")
    pull.labels = ["threshold"]
    run()
    assert pull.state == "merged"


def test_a_wip_title(project, opened, waits):
    pull = opened()
    project.ci.run(pull.head, {"build": "success"})
    pull.title = f"[WIP] {pull.title}"
    waits(pull, "its title says `WIP`")


def test_github_token_never_joins_a_merge_queue(project, hub, opened, waits, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.add_token(ACTIONS_BOT).value)
    project.protection["main"].queue = True
    pull = opened()
    project.ci.run(pull.head, {"build": "success"})
    waits(pull, "GITHUB_TOKEN would stall the merge queue")
    assert not pull.stalls_queue


def test_what_does_not_run_for_this_change_is_not_waited_for(run, project, opened):
    earlier_pull(project, {"build (11.8)": "success", "rare": "success"}, "once")
    for _ in range(2):
        earlier_pull(project, {"build (11.8)": "success", "rare": "skipped"})
    others = {
        "docs": workflow("{pull_request: {paths: ['docs/**']}}"),
        "deploy": workflow("{push: {branches: [main]}}"),
        "bots": workflow(),
        "disabled": workflow(),
    }
    pull = opened({CI: workflow()} | {f".github/workflows/{n}.yml": t for n, t in others.items()})
    project.workflow_state = "disabled_manually"
    project.ci.run(project.heads["main"], {"deploy": "success"}, "deploy.yml", event="push")
    project.ci.run(pull.head, {"approve": "skipped"}, "bots.yml")
    project.ci.run(pull.head, {"build (12.4)": "success", "rare": "skipped"})
    run()
    assert pull.state == "merged"


def test_a_branch_that_must_be_up_to_date_is_rebuilt_and_then_merged(run, project, opened):
    project.protection["main"].up_to_date = True
    pull = opened()
    project.ci.run(pull.head, {"build": "success"})
    project.commit("main", {"new.txt": "new"})
    assert "rebuilt" in run().out
    assert project.read(BRANCH, "new.txt") == "new"
    project.ci.run(pull.head, {"build": "success"})
    run()
    assert pull.state == "merged"


def test_a_persons_backport_says_why_it_waits_and_catches_up(run, project, waits):
    project.set_branch("v1", project.heads["main"])
    project.protection["v1"].up_to_date = True
    project.commit("main", {SETTINGS: "auto-merge: true"})
    merged(project, {"fix.txt": "fix"}, labels=["backport v1"])
    run()
    (backport,) = backports(project)
    project.commit("v1", {"new.txt": "new"})
    run()
    assert project.read(backport.head, "new.txt") == "new"
    project.ci.run(backport.head, {"build": "success"})
    waits(backport, "only the backport of a rule's pull request merges by itself")


@cases(
    ("on", "starts"),
    {
        "only other branches": ("{pull_request: {branches: ['release/**']}}", False),
        "the base is ignored": ("{pull_request: {branches-ignore: [ma*]}}", False),
        "only other activity": ("{pull_request: {types: [closed]}}", False),
        "two stars cross folders": ("{pull_request: {paths: ['**.sh']}}", True),
        "one star stays in its folder": ("{pull_request: {paths: ['*.sh']}}", False),
        "two stars also match the top": ("{pull_request: {paths: ['**/Dockerfile']}}", True),
        "a later pattern takes it back": ("{pull_request: {paths: ['ci/**', '!**.sh']}}", False),
        "one file is not ignored": ("{pull_request: {paths-ignore: [Dockerfile]}}", True),
        "all files are ignored": (
            "{pull_request: {paths-ignore: [Dockerfile, 'c[a-z]/*']}}",
            False,
        ),
        "the bot's branch is ignored": ("{push: {branches-ignore: ['upgrader/*']}}", False),
        "only tags": ("{push: {tags-ignore: ['**']}}", False),
        "an optional character": ("{push: {paths: Dockerfiles?}}", True),
        "invalid YAML": ("[unclosed", False),
    },
)
def test_filters(on, starts):
    triggers = Triggers.read(f"on: {on}".encode())
    assert triggers.start("main", BRANCH, ["Dockerfile", "ci/build.sh"]) == starts
