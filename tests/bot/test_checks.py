"""The verdict, from `status` and in the comment that `run` keeps."""

from datetime import timedelta

import pytest

from tests.bot.support import SETTINGS, comment_on, failed_job, writes
from tests.cases import cases
from tests.github.ci import Job

OUTRANKED = ("failure", "Canceling since a higher priority waiting request for 'ci-1' exists")
NODE_12 = "Node.js 12 actions are deprecated. Please update the following actions to use Node.js 16"


@pytest.fixture
def verdict(run, pull, upgrader):
    """The state and the comment's text, after making sure that `status` says the same."""

    def judge():
        state = run("--format", "json").json["checks"][0]["state"]
        status = upgrader("status", pull.number, "--format", "markdown")
        assert status.out.strip() in comment_on(pull)
        assert status.status == (0 if state == "passed" else 1)
        return state, status.out

    return judge


@pytest.mark.parametrize(
    ("runs", "state"),
    [
        ([{"a": "success", "b": "skipped"}], "passed"),
        ([{"a": "skipped", "b": "neutral"}], "no checks yet"),
        ([{"a": "success", "b": "queued"}], "running"),
        ([{"a": "timed_out", "b": "queued"}], "failed"),
        ([{"a": "success", "b": "waiting"}], "waiting for approval"),
        ([{"a": "success", "b": "cancelled"}], "cancelled"),
        ([{"a": "failure"}, {"a": "success"}], "passed"),
        ([{"a": "success"}, {"a": "failure"}], "failed"),
        ([{"a": "failure"}, {"a": "skipped"}], "failed"),
        ([{"a": "failure"}, {"a": "skipped", "b": "success"}], "failed"),
        ([{"a": "cancelled"}, {"a": "skipped", "b": "success"}], "cancelled"),
        ([{"a (12.4)": "in_progress"}, {"a": "skipped", "b": "success"}], "running"),
        ([{"a": "waiting"}, {"b": "success"}], "waiting for approval"),
        ([{"a (12.4)": "cancelled"}, {"a": "skipped", "b": "success"}], "cancelled"),
        ([{"a 12": "cancelled"}, {"a ${{ matrix.v }}": "skipped", "b": "success"}], "cancelled"),
        ([{"a / test": "cancelled"}, {"a": "skipped", "b": "success"}], "cancelled"),
        ([{"a": "timed_out"}, {"b": "success"}], "failed"),
        ([{"a": "cancelled", "gate": "failure"}, {"a": "in_progress"}], "running"),
        ([{"a": "success", "gate": "success"}, {"a": "cancelled", "gate": "failure"}], "passed"),
    ],
    ids=str,
)
def test_runs_of_one_workflow(project, pull, verdict, runs, state):
    for jobs in runs:
        project.ci.run(pull.head, jobs)
    assert verdict()[0] == state


@cases(
    ("result", "state", "words"),
    {
        "it waits for approval": (
            "action_required",
            "waiting for approval",
            "Approve workflows to run",
        ),
        "it could not start": ("startup_failure", "failed", "Is its file valid?"),
        "it is queued": ("queued", "running", "1 running"),
    },
)
def test_a_run_without_jobs_outweighs_green_checks(project, pull, verdict, result, state, words):
    project.ci.status(pull.head, "cla", "success")
    project.ci.run(pull.head, {}, result=result)
    found, text = verdict()
    assert found == state
    assert words in text


def test_the_same_job_name_in_another_workflow_is_another_check(project, pull, verdict):
    project.ci.run(pull.head, {"build": "failure"}, "gpu.yml")
    project.ci.run(pull.head, {"build": "success"}, "cpu.yml")
    assert verdict()[0] == "failed"


def test_the_bots_own_workflows_prove_nothing(project, pull, verdict):
    project.ci.run(pull.head, {"bot": "in_progress"}, "upgrader.yml")
    project.ci.run(pull.head, {"bot": "success"}, "upgrader.yaml")
    project.ci.run(pull.head, {"check": "success"}, "upgrader-check.yml")
    assert verdict()[0] == "no checks yet"


def test_a_quick_green_is_no_pass_yet(project, pull, verdict, hub):
    project.ci.status(pull.head, "cla", "success")
    assert verdict()[0] == "running"
    hub.advance(minutes=1)
    assert verdict()[0] == "passed"


def test_a_failure_on_the_last_page_is_seen(project, pull, verdict):
    for number in range(120):
        project.ci.status(pull.head, f"jenkins/{number}", "success")
    project.ci.status(pull.head, "jenkins/gpu", "error", "The agent went away")
    project.ci.check(pull.head, {f"job {n}": "success" for n in range(210)} | {"z": "failure"})
    state, text = verdict()
    assert state == "failed"
    assert "2 failed, 330 passed" in text
    assert "The agent went away" in text


def test_a_status_on_the_trial_merge_counts(project, pull, verdict):
    project.ci.run(pull.head, {"build": "success"})
    pull.test_merge = project.commit_files(pull.head, {}, "Trial merge")
    project.ci.status(pull.test_merge, "jenkins", "failure")
    assert verdict()[0] == "failed"


@cases("system", {"branch protection": "checks", "a ruleset": "ruleset_checks"})
def test_a_required_check_that_never_reports(project, pull, verdict, hub, system):
    setattr(project.protection["main"], system, ["gpu"])
    project.ci.run(pull.head, {"lint": "success"}, minutes=1)
    assert verdict()[0] == "running"
    hub.advance(minutes=5)
    state, text = verdict()
    assert state == "required check missing"
    assert "`gpu` never reported" in text
    setattr(project.protection["main"], system, [])
    assert verdict()[0] == "passed"


def test_a_requirement_is_met_only_by_its_app_and_not_by_a_dispatch(project, pull, verdict):
    project.protection["main"].ruleset_checks = [("gpu", 15368)]
    project.ci.check(pull.head, {"gpu": "success"})
    project.ci.run(pull.head, {"gpu": "success"}, event="workflow_dispatch")
    assert verdict()[0] == "required check missing"
    project.ci.run(pull.head, {"gpu": "success"})
    assert verdict()[0] == "passed"


def test_a_plan_without_rulesets_has_no_rules(project, pull, verdict):
    project.has_rulesets = False
    project.ci.run(pull.head, {"build": "success"})
    assert verdict()[0] == "passed"


def test_one_comment_is_edited_only_when_it_changes(run, project, pull, hub):
    suite = project.ci.run(pull.head, {"build": "failure"})
    run()
    run()
    assert writes(hub) == []
    project.ci.finish(suite, {"build": "success"})
    run()
    assert writes(hub) == [
        f"PATCH /api/v3/repos/acme/trainer/issues/comments/{pull.comments[0].id}"
    ]
    assert "passed" in comment_on(pull)


def test_a_failure_has_job_step_lines_and_the_base(project, pull, verdict):
    project.ci.run(project.heads["main"], {"build": "success", "docs": "failure"})
    build = failed_job("Compile", *["[ 10%] Building"] * 50, "nvcc fatal : Unsupported gpu", "Bye")
    project.ci.run(pull.head, {"build": build, "docs": failed_job("Sphinx", "It broke")})
    text = verdict()[1]
    assert (
        "at the step `Compile`. It passes on `main`.\n\n```text\nnvcc fatal : Unsupported gpu\n```"
        in text
    )
    assert "at the step `Sphinx`. It fails on `main` too.\n\n```text\nIt broke\n" in text


def test_matrix_failures_with_one_cause_are_grouped(project, pull, verdict):
    jobs = {
        f"test ({python}, 12.4)": failed_job("Install", f"ERROR: no torch for python {python}")
        for python in ("3.10", "3.11", "3.12")
    }
    project.ci.run(pull.head, jobs | {"test (3.13, 12.4)": failed_job("Install", "error: no disk")})
    text = verdict()[1]
    assert "2 failures" in text
    assert "and 2 more jobs failed" in text


def test_a_time_out_is_a_failure(project, pull, verdict):
    note = ("failure", "The job has exceeded the maximum execution time of 6h0m0s")
    project.ci.run(pull.head, {"build": Job("cancelled", annotations=[note])})
    state, text = verdict()
    assert state == "failed"
    assert "6h0m0s" in text


def test_nineteen_outranked_jobs_and_one_failure_with_archived_logs(project, pull, verdict):
    jobs = {f"build ({n})": Job("cancelled", annotations=[OUTRANKED]) for n in range(19)}
    project.ci.run(pull.head, jobs | {"build (19)": Job("failure", {"Build wheel": "failure"})})
    state, text = verdict()
    assert state == "failed"
    assert "1 failure on" in text
    assert text.count("build (") == 1
    assert "`Build wheel`" in text
    assert "log has expired" in text
    assert "19 jobs made way" in text


def test_a_run_cancelled_by_a_newer_one_with_fourteen_warnings(project, pull, verdict, hub):
    project.commit(pull.branch, {"tool/action.yml": "steps: [{uses: actions/checkout@v2}]"})
    warnings = [
        (
            "warning",
            f"{NODE_12}: actions/checkout@v2, nested/action@v1. See https://github.blog/changelog/.",
        ),
        ("warning", "The `save-state` command is deprecated and will be disabled soon."),
    ]
    now = hub.now()
    jobs = {
        f"test ({n})": Job("cancelled", annotations=[OUTRANKED, *warnings], completed=now)
        for n in range(7)
    }
    project.ci.run(pull.head, jobs | {"gate": Job("failure", started=now + timedelta(seconds=2))})
    state, text = verdict()
    assert state == "superseded"
    assert "No verdict yet" in text
    assert [line for line in text.splitlines() if "checkout" in line] == [
        "- 14 deprecation warnings, naming `actions/checkout@v2`. "
        "Fix with `upgrader run actions/checkout@latest`."
    ]


def test_a_truncated_log_is_no_evidence(project, pull, verdict):
    steps = {"Build": "success", "Run benchmarks": "success", "Compare performance": "failure"}
    log = "##[group]Run make\n##[endgroup]\nerror handling tests: ok\n[ 71%] Building conv"
    project.ci.run(pull.head, {"perf": Job("failure", steps, log)})
    text = verdict()[1]
    assert "at the step `Compare performance`" in text
    assert "cut off" in text
    assert "```" not in text


def test_forty_three_green_checks_from_other_systems(project, pull, verdict, hub):
    def small_pages(request, serve):
        if request.path.endswith("/check-runs"):
            request.query["per_page"] = 10
        return serve()

    hub.intercept = small_pages
    project.ci.check(pull.head, {f"Pipeline {number}": "success" for number in range(42)})
    project.ci.check(pull.head, {"license/cla": "success"}, app="cla-bot")
    state, text = verdict()
    assert state == "passed"
    assert "43 passed" in text


MATRIX = """
    on: {event}
    jobs:
      build:
        runs-on: ubuntu-latest
        container: nvidia/cuda:${{{{ matrix.cuda }}}}-devel-ubuntu22.04
        strategy:
          matrix:
            python: ["3.11", "3.12"]
            cuda: [11.8.0]
        steps: [{{run: make}}]
"""


def test_a_renamed_required_check_is_announced_beforehand(run, project, hub):
    project.commit("main", {".github/workflows/ci.yml": MATRIX.format(event="pull_request")})
    project.protection["main"].checks = ["build (3.12, 11.8.0)", "lint"]
    run()
    text = project.pulls[1].body.partition("-->")[2]
    assert "> - `build (3.12, 11.8.0)` becomes `build (3.12, 12.4.1)`\n" in text
    assert (text.count("> - "), project.pulls[1].draft) == (1, True)
    run()
    assert writes(hub) == []


def test_green_is_reported_with_what_it_did_not_exercise(run, project):
    events = {"ci": "pull_request", "nightly": "workflow_dispatch", "called": "workflow_call"}
    project.commit(
        "main", {f".github/workflows/{n}.yml": MATRIX.format(event=e) for n, e in events.items()}
    )
    run()
    pull = project.pulls[1]
    assert pull.body.count("do not start") == 1
    assert "do not start `.github/workflows/nightly.yml`" in pull.body
    project.ci.run(pull.head, {"build": "success"}, calls=["called.yml"])
    project.ci.run(pull.head, {"label": "success"}, "nightly.yml", event="pull_request_target")
    run()
    assert "Checks passed" in comment_on(pull)
    assert comment_on(pull).count("Not exercised") == 1
    assert "Not exercised: `.github/workflows/nightly.yml`" in comment_on(pull)


def test_a_token_that_cannot_read_checks_never_says_passed(project, pull, verdict, hub):
    hub.token.permissions["checks"] = None
    suite = project.ci.run(pull.head, {"build": failed_job("Compile", "error: no nvcc")})
    assert "error: no nvcc" in verdict()[1]
    project.ci.finish(suite, {"build": "success"})
    state, text = verdict()
    assert state == "unreadable"
    assert "`checks: read`" in text


@cases(("settings", "attempts"), {"off by default": ("", 1), "two reruns": ("reruns: 2", 3)})
def test_rerunning_is_opt_in_and_bounded(run, project, pull, settings, attempts):
    project.commit("main", {SETTINGS: settings})
    suite = project.ci.run(pull.head, {"build": "failure"})
    for _ in range(4):
        run()
        project.ci.finish(suite, {"build": "failure"})
    assert suite.attempt == attempts


def test_what_the_base_fails_too_is_not_rerun(run, project, pull):
    project.ci.run(project.commit("main", {SETTINGS: "reruns: 1"}), {"build": "failure"})
    suite = project.ci.run(pull.head, {"build": "failure"})
    run()
    assert suite.attempt == 1


def test_a_refused_rerun_still_reports(run, project, pull, hub):
    project.commit("main", {SETTINGS: "reruns: 1"})
    hub.token.permissions["actions"] = "read"
    project.ci.run(pull.head, {"build": "failure"})
    assert "'actions: write'" in run().err
    assert "1 failure" in comment_on(pull)


def test_status_waits_for_a_verdict_and_writes_nothing(upgrader, project, pull, hub, monkeypatch):
    suite = project.ci.run(pull.head, {"build": "queued"})
    results = ["in_progress", "in_progress", "success"]
    monkeypatch.setattr(
        "upgrader.cli.status.sleep", lambda _: project.ci.finish(suite, {"build": results.pop(0)})
    )
    hub.requests.clear()
    result = upgrader("status", "--wait", "--format", "json")
    assert (result.status, result.json["pulls"][0]["state"], results) == (0, "passed", [])
    assert writes(hub) == []


def test_status_as_text(upgrader, project, pull):
    project.ci.run(pull.head, {"gpu_test [a]": failed_job("Test", "error: a < b")})
    text = upgrader("status", f"{project.url}/pull/1").out
    assert f"gpu_test [a] <{project.url}/actions/runs/" in text
    assert "\n    error: a < b\n" in text


@cases(
    ("name", "words"),
    {"an unknown number": ("7", "number of 7"), "no number": ("x", "Give its number")},
)
def test_status_of_no_pull_request(upgrader, project, name, words):
    result = upgrader("status", name)
    assert result.status == 2
    assert words in result.err
