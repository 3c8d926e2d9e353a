"""Pull requests are opened, rebuilt and closed at the right times, and people's work is kept."""

from dataclasses import replace

import pytest

from tests.bot.support import (
    BRANCH,
    FILES,
    QUESTION,
    RULE,
    SETTINGS,
    comment_on,
    dockerfile,
    rule,
    writes,
)
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from upgrader.catalog.actions import Tags
from upgrader.cli import connect

ANSWER = "keep: [.github/workflows/gpu.yml]\n"


def test_opens_a_pull_request_and_then_writes_nothing(run, project, pull, hub):
    assert (pull.branch, pull.base, pull.draft, pull.author) == (
        BRANCH,
        "main",
        False,
        "upgrader[bot]",
    )
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.4.1")
    assert project.files(pull) == {"Dockerfile": "M", "ci/build.sh": "M"}
    assert project.git("ls-tree", BRANCH, "ci/build.sh").startswith("100755")
    assert project.git("log", "-1", "--format=%an", BRANCH) == "upgrader[bot]"
    assert "Dockerfile:1" in pull.body
    assert "cuda-11.8` → `export CUDA_HOME=/usr/local/cuda-12.4`" in pull.body
    assert "upgrader apply cuda" in pull.body
    assert "No checks yet" in comment_on(pull)
    assert "cuda on main: unchanged" in run().out
    assert writes(hub) == []


def test_a_dry_run_shows_the_pull_request_and_writes_nothing(run, hub):
    assert "Dockerfile:1" in run("--dry-run").out
    assert writes(hub) == []


@cases(
    ("text", "outcome"), {"a new target": (rule("12.6.3"), "rebuilt"), "no rule": (None, "closed")}
)
def test_a_dry_run_neither_rebuilds_nor_closes(run, project, pull, hub, text, outcome):
    project.commit("main", {RULE: text})
    assert outcome in run("--dry-run").out
    assert writes(hub) == []


def test_a_moving_base_does_not_rebuild(run, project, pull):
    head = pull.head
    project.commit("main", {"Dockerfile": dockerfile("11.8.0") + "RUN make\n", "a.txt": "a"})
    run()
    assert pull.head == head


@cases("github_knows", {"GitHub reports it": True, "only git finds it": False})
def test_a_conflict_rebuilds(run, project, pull, github_knows):
    project.knows_mergeability = github_knows
    project.commit("main", {"Dockerfile": dockerfile("11.8.0", "RUN make")})
    assert "conflicted" in run().out
    assert project.read(pull.head, "Dockerfile") == dockerfile("12.4.1", "RUN make")


def test_a_new_mention_on_the_base_is_not_left_behind(run, project, pull):
    project.commit("main", {"Dockerfile.test": dockerfile("11.8.0")})
    run()
    assert "Dockerfile.test" in project.files(pull)


def test_a_changed_rule_rebuilds_the_same_pull_request(run, project, pull):
    project.commit("main", {RULE: rule("12.6.3")})
    run()
    assert list(project.pulls) == [1]
    assert project.read(pull.head, "Dockerfile") == dockerfile("12.6.3")
    assert "12.6" in pull.title
    assert pull.head[:7] in comment_on(pull)


@cases(
    ("change", "reason"),
    {
        "the rule is removed": ({RULE: None}, "the rule cuda was removed"),
        "the base has the upgrade": (
            {"Dockerfile": dockerfile("12.4.1"), "ci/build.sh": None},
            "nothing left to change",
        ),
    },
)
def test_closes_with_the_reason_and_comes_back_when_needed(run, project, pull, change, reason):
    project.commit("main", change)
    run()
    assert pull.state == "closed"
    assert reason in comment_on(pull, "note")
    assert BRANCH not in project.heads
    project.commit("main", FILES)
    run()
    assert project.pulls[2].state == "open"


def test_one_that_a_person_reopens_is_not_closed_again(run, project, pull):
    project.commit("main", {RULE: None})
    run()
    project.set_branch(BRANCH, pull.head)
    pull.state = "open"
    run()
    assert pull.state == "open"


def test_a_broken_rule_closes_nothing_and_stops_no_other(run, project, pull):
    other = "upgrade: {cuda: {from: 11.8, to: 12.6.3}}"
    project.commit("main", {RULE: "upgrad: {cuda: 12.4}", ".github/upgrades/next.yml": other})
    assert f"{RULE}:1" in run(status=2).err
    assert [each.state for each in project.pulls.values()] == ["open", "open"]


def test_a_failed_look_up_closes_nothing(run, project, pull, hub, monkeypatch):
    real = connect.plan_rules

    def failing(*arguments, **options):
        return [replace(plan, changes=(), incomplete=True) for plan in real(*arguments, **options)]

    monkeypatch.setattr(connect, "plan_rules", failing)
    assert "look-up failed" in run().out
    assert writes(hub) == []


def test_closed_by_a_person_until_the_target_changes(run, project, pull, hub):
    project.close(pull)
    project.commit("main", {RULE: rule(rest="title: Another title\n")})
    assert "#1 was closed by a person" in run().out
    assert "To undo that, comment `/upgrader recreate`" in comment_on(pull, "note")
    assert BRANCH not in project.heads
    assert "#1 was closed by a person" in run().out
    assert writes(hub) == []
    project.commit("main", {RULE: rule("12.6.3")})
    run()
    assert (pull.state, project.pulls[2].state) == ("closed", "open")


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_merged_and_reverted_does_not_come_back(run, project, pull, method):
    project.merge(pull, method)
    assert "nothing to do" in run().out
    project.commit("main", FILES, "Revert")
    assert "merged and then reverted" in run().out
    assert list(project.pulls) == [1]


def test_an_old_version_written_after_the_merge_is_no_revert(run, project, pull):
    project.merge(pull)
    project.commit("main", {"ci/Dockerfile": dockerfile("11.8.0")})
    run()
    assert project.read(project.pulls[2].head, "ci/Dockerfile") == dockerfile("12.4.1")


@cases("amend", {"a new commit": False, "an amended commit": True})
def test_a_persons_commit_is_kept(run, project, pull, amend):
    theirs = project.commit(BRANCH, {"fix.txt": "fix"})
    if amend:
        message = project.git("log", "-1", "--format=%B", f"{theirs}^")
        theirs = project.commit_tree(f"{theirs}^{{tree}}", ["main"], message, who="upgrader[bot]")
        project.set_branch(BRANCH, theirs)
    project.commit("main", {RULE: rule("12.6.3")})
    run()
    assert project.git("rev-parse", f"{pull.head}^") == theirs
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.6.3")
    project.commit("main", {RULE: None})
    run()
    assert (project.git("rev-parse", f"{pull.head}^"), pull.state) == (theirs, "open")
    assert "other people's commits" in comment_on(pull, "note")


def test_a_commit_pushed_during_the_run_is_kept(run, project, pull, hub):
    project.commit("main", {RULE: rule("12.6.3")})

    def intercept(request, serve):
        if request.query.get("service") == "git-receive-pack":
            project.commit(BRANCH, {"fix.txt": "fix"})
        return serve()

    hub.intercept = intercept
    assert "changed during this run" in run().out
    assert project.read(BRANCH, "fix.txt") == "fix"
    assert "12.4" in pull.title


def test_a_persons_branch_of_the_same_name_is_kept(run, project):
    theirs = project.commit(BRANCH, {"mine.txt": "mine"})
    assert "other people's commits" in run().out
    assert (project.heads[BRANCH], project.pulls) == (theirs, {})


def test_a_persons_title_and_text_around_the_bots_are_kept(run, project, pull):
    pull.title = "Move to Hopper"
    pull.body = f"Ticket 12\n\n{pull.body}\n\nTested by hand.".replace("\n", "\r\n")
    project.commit("main", {RULE: rule("12.6.3")})
    run()
    assert pull.title == "Move to Hopper"
    assert pull.body.startswith("Ticket 12\r\n")
    assert pull.body.endswith("Tested by hand.")
    assert "12.6" in pull.body.partition("-->")[2]


@cases(
    "edit",
    {
        "a part": lambda b: b.replace("What changed", "My words"),
        "the whole text with its marker": lambda _: "My words",
    },
)
def test_a_persons_edit_of_the_bots_text_is_kept(run, project, pull, hub, edit):
    pull.body = edit(pull.body)
    project.commit("main", {RULE: rule("12.6.3")})
    run()
    assert "My words" in pull.body
    assert "What changed" not in pull.body
    run()
    assert writes(hub) == []


def test_questions_make_a_draft_until_they_are_answered(run, project):
    project.commit("main", QUESTION)
    run()
    pull = project.pulls[1]
    head = pull.head
    assert pull.draft
    assert "Needs a decision" in pull.body
    project.commit("main", {RULE: rule(rest=ANSWER)})
    run()
    assert (pull.draft, pull.head) == (False, head)
    project.commit("main", {RULE: rule()})
    run()
    assert pull.draft


def test_a_persons_choice_of_ready_for_review_is_kept(run, project):
    project.commit("main", QUESTION)
    run()
    project.set_draft(project.pulls[1], False)
    for text in (rule(), rule(rest=ANSWER), rule()):
        project.commit("main", {RULE: text})
        run()
        assert not project.pulls[1].draft


def test_questions_without_an_edit_are_reported_without_a_pull_request(run, project, hub):
    project.commit("main", QUESTION | {"Dockerfile": None, "ci/build.sh": None})
    assert ".github/workflows/gpu.yml:" in run().out
    assert writes(hub) == []


def test_copied_markers_are_not_the_bots_state(run, project, pull):
    copy = project.comment(pull, comment_on(pull), who="stranger")
    pull.comments = [copy]
    project.ci.run(pull.head, {"build": "success"})
    run()
    assert "No checks yet" in copy.body
    assert "passed" in pull.comments[1].body
    project.close(pull)
    pull.author = "stranger"
    run()
    assert project.pulls[2].state == "open"


def test_forks_with_the_same_branch_name_are_ignored(run, project):
    for number in range(4):
        project.commit(BRANCH, {"fork.txt": str(number)})
        project.open_pull(BRANCH, who="stranger", from_fork=True)
    run()
    assert "unchanged" in run().out
    assert [each.from_fork for each in project.pulls.values()] == [True] * 4 + [False]


def test_state_survives_the_move_from_github_token_to_an_app(run, project, pull):
    pull.author = ACTIONS_BOT
    project.close(pull)
    assert "closed by a person" in run().out


def test_the_comment_is_found_among_hundreds(run, project, pull):
    ours = pull.comments.pop()
    for number in range(230):
        project.comment(pull, f"Remark {number}")
    pull.comments.append(ours)
    project.ci.run(pull.head, {"build": "success"})
    run()
    assert "passed" in comment_on(pull)


def test_one_started_by_hand_is_tracked(run, project):
    project.commit("main", {RULE: None})
    run("cuda@11.8..12.4.1")
    pull = project.pulls[1]
    assert "upgrader apply cuda@11.8..12.4.1" in pull.body
    project.commit("main", {"Dockerfile": dockerfile("11.8.0", "RUN make")})
    assert "rebuilt" in run().out
    project.commit("main", {"Dockerfile": None, "ci/build.sh": None})
    run()
    assert pull.state == "closed"


def test_a_marker_of_a_later_version_is_left_alone(run, project, pull, hub):
    pull.body = pull.body.replace("upgrader:pull v1", "upgrader:pull v2")
    project.commit("main", {RULE: rule("12.6.3")})
    assert "Update upgrader" in run(status=2).err
    assert writes(hub) == []


def test_ten_open_pull_requests_cost_at_most_four_requests(run, project, hub, app):
    rules = {f".github/upgrades/cuda-{n}.yml": rule() for n in range(9)}
    settings = "{labels: gpu, auto-merge: true, reruns: 1, dashboard: true}"
    project.commit("main", rules | {SETTINGS: settings})
    project.protection["main"].reviews = 1
    run()
    for number, pull in project.pulls.items():
        result = ("success", "failure", "in_progress")[number % 3]
        project.ci.run(
            pull.head, {f"job {n}": "success" for n in range(120)} | {"last": result}, attempt=2
        )
    run()
    run()
    assert [pull.state for pull in project.pulls.values()] == ["open"] * 10
    assert len([request for request in hub.requests if request.is_api]) <= 4
    assert writes(hub) == []


def test_a_local_run_on_top_of_a_persons_commits_is_not_overwritten(run, project, repo, upgrader):
    repo.git("pull", "--quiet", str(project.path), "main")
    repo.commit({"train.py": "RATE = 2\n"})
    upgrader("run", "--local", "--offline", "-C", repo.path)
    repo.git("push", "--quiet", str(project.path), BRANCH)
    assert "other people's commits" in run().out
    assert project.read(BRANCH, "train.py") == "RATE = 2\n"


def test_a_branch_that_a_crash_left_behind_its_base_is_rebuilt(run, project, pull):
    project.pulls.clear()
    project.commit("main", {"README.md": "Newer.\n"})
    assert "opened" in run().out
    assert project.read(BRANCH, "README.md") == "Newer.\n"


def release(monkeypatch, *tags):
    known = Tags({tag: f"{n:040x}" for n, tag in enumerate(("v1", "v7", *tags), 1)}, {}, True)
    monkeypatch.setattr("upgrader.migrate.refs.action_tags", lambda *_, **__: known)


@pytest.fixture
def workflow(project):
    text = "on: push\njobs:\n  a:\n    steps:\n      - uses: acme/tool@v1\n"
    project.commit("main", {RULE: None, ".github/workflows/ci.yml": text})
    return lambda pull: project.read(pull.head, ".github/workflows/ci.yml")


@cases(("to", "ref"), {"latest": ("latest", "v7"), "a range": ("<7.1", "v7.0.1")})
def test_a_later_release_leaves_an_upgrade_started_by_hand_as_it_is(
    run, project, hub, workflow, monkeypatch, to, ref
):
    release(monkeypatch, "v7.0.1", *(["v7.1.0"] if to != "latest" else []))
    run(f"acme/tool@{to}")
    release(monkeypatch, "v7.0.1", "v7.1.0", "v7.2.0")
    run()
    assert workflow(project.pulls[1]).endswith(f"@{ref}\n")
    assert writes(hub) == []


def test_a_patch_release_does_not_bring_the_same_declined_edits_back(
    run, project, workflow, monkeypatch
):
    project.commit("main", {RULE: "upgrade: {acme/tool: latest}"})
    release(monkeypatch, "v7.0.1")
    run()
    project.close(project.pulls[1])
    release(monkeypatch, "v7.0.1", "v7.0.2")
    assert "closed by a person" in run().out


@pytest.mark.parametrize("change", [rule("12.6.3"), None], ids=["rebuilt", "closed"])
def test_what_a_person_writes_during_a_run_is_kept(run, project, pull, hub, change):
    def edit_meanwhile(request, serve):
        answer = serve()
        if request.is_write and pull.title != "Ours":
            pull.title, pull.body = "Ours", f"Our notes\n\n{pull.body}"
        return answer

    project.commit("main", {RULE: change})
    hub.intercept = edit_meanwhile
    run()
    assert (pull.title, pull.body[:9]) == ("Ours", "Our notes")
    assert ("12.6.3" in pull.body) if change else pull.state == "closed"


def test_a_merge_during_the_run_is_not_answered_with_a_close(run, project, pull, hub):
    def merge_meanwhile(request, serve):
        if request.is_write and pull.state == "open":
            project.merge(pull)
        return serve()

    project.commit("main", {RULE: None})
    hub.intercept = merge_meanwhile
    run()
    assert pull.state == "merged"
    assert '"closed":true' not in pull.body
