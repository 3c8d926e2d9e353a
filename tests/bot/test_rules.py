"""A rule's own routing and schedule, and what follows a rule through renames and closes."""

from tests.backport.support import backports, merged, report
from tests.bot.support import BRANCH, FILES, RULE, SETTINGS, dockerfile, rule, writes
from tests.bot.test_life_cycle import release
from tests.cases import cases

RENAMED = {RULE: None, ".github/upgrades/gpu.yml": rule()}
CI = ".github/workflows/ci.yml"


def steps(*uses):
    lines = "".join(f"      - uses: {each}\n" for each in uses)
    return f"on: pull_request\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n{lines}"


def test_a_rules_own_labels_and_reviewers_win(run, project):
    project.collaborators["ana"] = "write"
    own = rule(rest="labels: gpu\nreviewers: [ana]")
    project.commit("main", {RULE: own, SETTINGS: "{labels: deps, reviewers: maintainer}"})
    run()
    assert (project.pulls[1].labels, project.pulls[1].reviewers) == (["gpu"], ["ana"])


@cases(
    ("setting", "own", "old", "merges"),
    {
        "the rule turns it on": ("false", "true", "11.8.0", True),
        "the rule turns it off": ("true", "false", "12.4.0", False),
        "minor stops a major": ("minor", "", "11.8.0", False),
        "minor allows a minor": ("minor", "", "12.1.1", True),
        "the rule's patch stops a minor": ("true", "patch", "12.1.1", False),
        "the rule's patch allows a patch": ("false", "patch", "12.4.0", True),
    },
)
def test_auto_merge_by_rule_and_by_size(run, project, setting, own, old, merges):
    text = "upgrade: {cuda: 12.4.1}\n" + f"auto-merge: {own}" * bool(own)
    files = {"Dockerfile": dockerfile(old), "ci/build.sh": None}
    project.commit("main", files | {RULE: text, SETTINGS: f"auto-merge: {setting}"})
    run()
    project.ci.run(project.pulls[1].head, {"build": "success"})
    run()
    assert (project.pulls[1].state == "merged") == merges


def test_a_schedule_holds_only_new_pull_requests(run, project, hub):
    project.commit("main", {RULE: rule(rest="schedule: [saturday]")})
    hub.advance(days=(2 - hub.now().weekday()) % 7)
    assert "waits for its schedule (saturday)" in run().out
    hub.advance(days=3)
    assert "opened" in run().out
    hub.advance(days=3)
    project.commit("main", {RULE: rule("12.6.3", "schedule: [saturday]")})
    assert "rebuilt" in run().out


def test_a_renamed_rule_keeps_its_pull_request_and_answers(run, project, asking, hub, say):
    say(asking, "/upgrader keep")
    project.commit("main", RENAMED)
    run()
    assert "gpu on main: unchanged" in run().out
    assert (list(project.pulls), asking.state, asking.draft) == ([1], "open", False)
    assert ".github/upgrades/gpu.yml" in project.files(asking)
    project.close(asking)
    for _ in range(2):
        assert "closed by a person" in run().out


@cases("closed_since", {"just closed": 0, "eleven others closed since": 11})
def test_a_renamed_rule_keeps_what_was_declined(run, project, pull, hub, closed_since):
    project.close(pull)
    run()
    hub.advance(days=1)
    for number in range(closed_since):
        project.commit(f"work-{number}", {"a.txt": "a"})
        project.close(project.open_pull(f"work-{number}"))
    project.commit("main", RENAMED)
    assert "#1 was closed by a person" in run().out


def test_another_rule_with_the_same_target_is_not_declined(run, project, pull):
    project.close(pull)
    project.commit("main", {".github/upgrades/scripts.yml": rule(rest="paths: [ci/]")})
    assert "scripts on main: opened" in run().out


def test_a_new_rule_adopts_a_pull_request_that_was_started_by_hand(run, project, hub):
    project.commit("main", {RULE: None})
    run("cuda@12.4.1")
    project.commit("main", {RULE: rule(rest="exclude: [ci/]")})
    run()
    assert [project.files(pull).keys() for pull in project.pulls.values()] == [{"Dockerfile"}]
    run()
    assert writes(hub) == []


def test_a_removed_shared_rule_closes_its_pull_requests(upgrader, hub, tmp_path):
    project = hub.create("acme/a", {"Dockerfile": dockerfile("11.8.0")})
    for name in ("ours", "theirs"):
        (tmp_path / name).mkdir()
    (file := tmp_path / "ours/cuda.yml").write_text(rule())

    def run(folder):
        assert not upgrader(
            "run", "--offline", "--org", "acme", "--shared", tmp_path / folder
        ).status
        return project.pulls[1].state

    assert (run("ours"), run("theirs")) == ("open", "open")
    file.unlink()
    assert run("ours") == "closed"


def test_recreate_undoes_a_close(run, project, pull, say):
    project.close(pull)
    run()
    assert "closed" in say(pull, "/upgrader rebase")
    assert "no longer declined" in say(pull, "/upgrader recreate")
    assert project.pulls[2].state == "open"


def test_deleting_the_branch_is_no_refusal(run, project, pull):
    project.set_branch(BRANCH, None)
    run()
    assert (pull.state, project.pulls[2].state) == ("closed", "open")


def test_a_close_deletes_no_branch_with_a_persons_work_or_that_was_restored(run, project, pull):
    project.close(pull)
    run()
    project.set_branch(BRANCH, pull.head)
    run()
    pull.state, pull.events = "open", []
    theirs = project.commit(BRANCH, {"fix.txt": "fix"})
    project.close(pull)
    run()
    assert project.heads[BRANCH] == theirs


@cases(
    ("scope", "proposed"),
    {
        "this version": ("", ["v7.1.0", "v8.0.0"]),
        "this major": ("this major", ["v1.1.0", "v8.0.0"]),
        "always": ("always", []),
    },
)
def test_ignore(run, project, say, monkeypatch, scope, proposed):
    project.commit("main", {RULE: "upgrade: {acme/tool: latest}", CI: steps("acme/tool@v1.0.0")})
    tags = ["v1.0.0", "v7.0.1"]
    release(monkeypatch, *tags)
    run()
    assert "/upgrader recreate" in say(project.pulls[1], f"/upgrader ignore {scope}")
    seen = []
    for new in (["v1.1.0", "v7.1.0"], ["v8.0.0"]):
        release(monkeypatch, *(tags := tags + new))
        run()
        heads = [pull.head for pull in project.pulls.values() if pull.state == "open"]
        seen += [project.read(head, CI).rpartition("@")[2].strip() for head in heads]
    assert seen == proposed


def test_it_says_why_and_folds_in_breaking_releases(run, project, hub):
    hub.create("actions/upload-artifact", {"a": "a"}).releases = {
        "v3.1.0": "Old news",
        "v4.0.0": "Artifacts are immutable, thanks @ana. Fixes #1 ``` </details>",
        "v4.1.0": "Quiet release",
        "v4.2.0": "BREAKING: hidden files are left out",
        "v5.0.0": "Too new",
    }
    text = "upgrade: {actions/upload-artifact: v4}"
    project.commit("main", {RULE: text, CI: steps("actions/upload-artifact@v3")})
    run()
    body = project.pulls[1].body.partition("-->")[2]
    assert "**Why:** `actions/upload-artifact@v3` fails every run since 2025-01-30" in body
    assert "/actions/upload-artifact/compare/v3.1.0...v4.2.0" in body
    assert "````text\nArtifacts are immutable, thanks @ana" in body
    assert [word in body for word in ("hidden files", "Old news", "Quiet", "Too new")] == [
        True,
        False,
        False,
        False,
    ]
    assert "@ana" not in project.pulls[1].body.partition("-->")[0]
    run()
    assert sum(request.is_api for request in hub.requests) == 2


def test_a_retired_version_is_the_reason(run, project):
    project.commit("main", {RULE: "upgrade: {python: 3.12}", "Dockerfile": "FROM python:3.8\n"})
    run()
    assert "`python` 3.8 was retired on 2024-10-07" in project.pulls[1].body
    assert "https://docs.python.org/3/whatsnew/3.12.html" in project.pulls[1].body


def test_a_backport_goes_to_the_originals_author(run, project):
    project.commit("main", {RULE: None})
    project.collaborators["author1"] = "write"
    project.set_branch("v1", project.heads["main"])
    project.commit("v2", {"README.md": "Other\n"})
    body = "Mends the **rate**, as @ana asked.\r\n<!-- a template's hint -->\r\nFixes #9"
    original = merged(project, {"README.md": "New\n"}, labels=["backport v1 v2"], body=body)
    run()
    (backport,) = backports(project)
    assert backport.assignees == ["author1"]
    assert "> Mends the" in backport.body
    assert not any(words in backport.body for words in ("@ana", "hint", "Fixes #9"))
    assert "@author1, this one needs your help" in report(original)
    assert project.read("main", "Dockerfile") == FILES["Dockerfile"]
