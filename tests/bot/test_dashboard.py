import re

import pytest

from tests.bot.support import QUESTION, RULE, SETTINGS, writes
from tests.github.ci import Job
from tests.github.model import ACTIONS_BOT, PERSON
from tests.github.routes.issues import open_issue

WORKFLOW = """
    on: push
    jobs:
      build:
        runs-on: ubuntu-20.04
        steps:
          - uses: actions/checkout@v2
          - uses: acme/notify@v1
          - run: echo "::set-output name=a::b"
"""
NODE = (
    "Node.js 12 actions are deprecated. Please update the following actions to use Node.js 16: "
    "acme/notify@v1, nested/action@v3. For more information see: https://github.blog/"
)
COMMAND = "The `set-output` command is deprecated and will be disabled soon."


@pytest.fixture
def board(project, run):
    project.commit("main", {SETTINGS: "dashboard: true\n", ".github/workflows/ci.yml": WORKFLOW})
    run()
    return project.issues[2]


def boxes(issue):
    return {
        name: mark == "x" for mark, name in re.findall(r"\[(.)\] <!--.*?--> `(.*?)`", issue.body)
    }


def tick(issue, start):
    """As GitHub's page saves it, with CRLF."""
    body, found = re.subn(rf"\[ \](?= <!--.*?--> `{start})", "[x]", issue.body)
    assert found == 1
    issue.body = body.replace("\n", "\r\n")


def branches(project):
    return [pull.branch for pull in project.pulls.values() if pull.state == "open"]


def test_there_is_none_unless_asked_for(project, run):
    run()
    assert not project.issues


def test_it_shows_rules_checks_questions_and_what_is_retired(board, project, run):
    assert "- `cuda`: #1, checks: no checks yet\n" in board.body
    assert re.search(r"\*\*.* 20.04\*\*, since 2025-04-15: .*ci.yml", board.body)
    assert not any(name.startswith("cuda@") for name in boxes(board))

    project.commit("main", QUESTION)
    project.ci.run(project.pulls[1].head, {"build": "failure"})
    run()
    assert "#1 (draft), checks: failed\n  - Question at `.github/workflows/gpu.yml:4`" in board.body


def test_a_quiet_run_stays_cheap_and_keeps_a_persons_text(board, hub, run):
    board.body = f"Our notes\r\n\r\n{board.body}\r\nMore notes"
    run()
    assert not writes(hub)
    assert sum(request.is_api for request in hub.requests) <= 4

    tick(board, "actions/checkout")
    run()
    assert board.body.startswith("Our notes")
    assert board.body.endswith("More notes")


def test_a_ticked_box_starts_the_upgrade(board, project, hub, run):
    tick(board, "actions/checkout")
    run("--dry-run")
    assert not writes(hub)
    run()
    assert "checkout@v2" not in project.read(project.pulls[3].branch, ".github/workflows/ci.yml")
    assert ": #3" in board.body
    assert not any(name.startswith("actions/checkout") for name in boxes(board))
    run()
    assert not writes(hub)


def test_a_ticked_box_retries_a_declined_rule_once(board, project, run):
    project.close(project.pulls[1])
    run()
    assert (branches(project), boxes(board)["cuda"]) == ([], False)
    tick(board, "cuda`")
    run()
    assert branches(project) == ["upgrader/cuda"]
    project.close(project.pulls[3])
    run()
    assert not branches(project)


def test_a_box_stays_ticked_while_its_upgrade_must_wait(board, project, run):
    project.commit("main", {SETTINGS: "dashboard: true\nmax-open: 1\n"})
    tick(board, "actions/checkout")
    run()
    assert sum(boxes(board).values()) == 1
    project.merge(project.pulls[1])
    run()
    assert "`cuda`: merged in #1" in board.body
    assert (len(branches(project)), sum(boxes(board).values())) == (1, 0)


def test_a_box_ticked_during_a_run_is_not_lost(board, project, hub, run):
    def tick_at_the_push(request, serve):
        if request.path.endswith("/git-receive-pack"):
            tick(board, "runner-ubuntu")
        return serve()

    tick(board, "actions/checkout")
    hub.intercept = tick_at_the_push
    run()
    assert [name.partition("@")[0] for name, on in boxes(board).items() if on] == ["runner-ubuntu"]


def test_warnings_of_recent_runs_become_offers(board, project, run):
    notes = [("warning", NODE), ("warning", COMMAND)]
    project.ci.run(project.heads["main"], {"build": Job("success", annotations=notes)})
    run()
    assert "`acme/notify@latest`: recent runs warn that `acme/notify@v1` is" in board.body
    assert "nested/action" not in board.body
    tick(board, "workflow-commands")
    run()
    assert "GITHUB_OUTPUT" in project.read("upgrader/workflow-commands", ".github/workflows/ci.yml")


def test_only_the_bots_own_issue_gives_orders(board, project, run):
    tick(copy := open_issue(project, board.title, board.body, PERSON), "actions/checkout")
    board.body += f"\n- [x] <!-- upgrader:box {RULE} -->\n- [x] <!-- upgrader:box a@b.yml -->"
    run()
    assert (branches(project), copy.state) == (["upgrader/cuda"], "open")


def test_twins_become_one_and_a_closed_dashboard_stays_closed(board, project, run):
    board.author = ACTIONS_BOT
    twin = open_issue(project, board.title, board.body, "upgrader[bot]")
    run()
    assert (board.state, twin.state) == ("open", "closed")
    board.state = "closed"
    assert "the dashboard is closed" in run().err
    assert [issue.state for issue in project.issues.values()] == ["closed", "closed"]


def test_a_refused_dashboard_stops_no_rule(project, hub, run, monkeypatch):
    project.commit("main", {SETTINGS: "dashboard: true\n"})
    monkeypatch.setenv("GITHUB_TOKEN", hub.add_token("upgrader[bot]", issues=None).value)
    assert "'issues: write'" in run(status=2).err
    assert branches(project) == ["upgrader/cuda"]


def test_a_tick_by_someone_without_write_access_is_taken_back(board, project, run):
    project.edit(board, re.sub(r"\[ \]", "[x]", board.body), "stranger")
    assert "stranger has no write access" in run().err
    assert (branches(project), any(boxes(board).values())) == (["upgrader/cuda"], False)


def test_a_list_is_offered_a_drop_and_an_add(project, run):
    matrix = (
        "on: push\njobs:\n  a:\n    strategy:\n      matrix:\n        python: ['3.8', '3.12']\n"
    )
    project.commit("main", {SETTINGS: "dashboard: true\n", ".github/workflows/ci.yml": matrix})
    run()
    board = project.issues[2]
    assert any(name.startswith("add:python@") for name in boxes(board))
    tick(board, "drop:python@3.8")
    run()
    head = project.pulls[3].head
    assert project.read(head, ".github/workflows/ci.yml") == matrix.replace("'3.8', ", "")


def test_a_ticked_offer_carries_what_it_needs(project, run):
    dockerfile = "FROM nvidia/cuda:11.8.0-devel-ubuntu20.04\n"
    project.commit("main", {SETTINGS: "dashboard: true\n", "Dockerfile": dockerfile})
    run()
    (board,) = (
        issue
        for issue in project.issues.values()
        if "upgrader:box" in issue.body and "ubuntu@" in issue.body
    )
    tick(board, r"ubuntu@[\d.]+\+carry")
    run()
    (branch,) = (name for name in branches(project) if "ubuntu" in name)
    assert re.fullmatch(
        r"FROM nvidia/cuda:1[2-9].*ubuntu2[4-9].04\n", project.read(branch, "Dockerfile")
    )
