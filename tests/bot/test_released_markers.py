"""What release 8adfe89 wrote is adopted whole.

`written_by_8adfe89.json` is a repository as that commit's `upgrader run` left it on the loopback
GitHub: its history, pull requests, comments and dashboard.
"""

import json
from itertools import count
from pathlib import Path

import pytest

from tests.bot.support import BRANCH, RULE, dockerfile, rule, tick, writes
from tests.github.model import Pull
from tests.github.routes.issues import open_issue

SAVED = json.loads(Path(__file__).with_name("written_by_8adfe89.json").read_text("utf-8"))
BOT = "upgrader[bot]"


@pytest.fixture
def project(hub, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/trainer")
    project = hub.create("acme/trainer")
    project.git("fast-import", "--quiet", stdin="\n".join(SAVED["history"]).encode())
    for saved in SAVED["pulls"]:
        fields = {"body": "", **saved, "comments": [], "created": hub.now(), "updated": hub.now()}
        pull = project.pulls[saved["number"]] = Pull(**fields)
        pull.merged_at = hub.now() if pull.state == "merged" else None
        for body in saved["comments"]:
            project.comment(pull, body, BOT)
    project.numbers = count(SAVED["issues"][0]["number"])
    open_issue(project, "Upgrade dashboard", SAVED["issues"][0]["body"], BOT)
    return project


def test_nothing_is_opened_closed_doubled_or_rebuilt(run, project, hub):
    def state():
        pulls = project.pulls.values()
        return [(p.state, p.draft, p.head, len(p.comments)) for p in pulls], list(project.issues)

    before = state()
    assert "python on main: declined" in run().out
    assert state() == before
    run()
    assert writes(hub) == []


def test_its_questions_get_boxes_and_its_commits_are_still_the_bots(run, project):
    (pull,) = [each for each in project.pulls.values() if each.branch == BRANCH]
    run()
    tick(project, pull, "Keep it")
    project.commit("main", {RULE: rule("12.6.3")})
    assert "cuda on main: rebuilt" in run().out
    assert (project.read(BRANCH, "Dockerfile"), pull.draft) == (dockerfile("12.6.3"), False)
