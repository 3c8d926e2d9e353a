"""Refusals name what to change, limits are waited out, and credentials stay out of sight."""

import subprocess
import time

import pytest

from tests.bot.support import BRANCH, QUESTION, RULE, comment_on, rule
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from tests.github.web import Response
from upgrader.forge.address import find_repository
from upgrader.host import find_host

ACTION_RULE = {
    ".github/upgrades/checkout.yml": "upgrade: {actions/checkout: v4}",
    ".github/workflows/ci.yml": """
        on: pull_request
        jobs:
          test:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v2
    """,
}


def once(hub, matches, answer):
    """Give the first matching request the result of `answer(serve)`."""
    pending = [answer]
    hub.intercept = lambda request, serve: (
        pending.pop()(serve) if pending and matches(request) else serve()
    )


@cases("login", {"GITHUB_TOKEN": ACTIONS_BOT, "a personal token": "ana"})
def test_no_workflows_permission_stops_only_that_rule(run, project, hub, monkeypatch, login):
    monkeypatch.setenv("GITHUB_TOKEN", hub.add_token(login, workflows=None).value)
    project.commit("main", ACTION_RULE)
    assert "'Workflows: write'" in run(status=2).err
    assert [pull.branch for pull in project.pulls.values()] == [BRANCH]


def test_actions_may_not_open_pull_requests(run, project, hub, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.add_token(ACTIONS_BOT).value)
    project.actions_may_open_pulls = False
    assert "'Allow GitHub Actions to create and approve pull requests'" in run(status=2).err
    pushed = project.heads[BRANCH]
    project.actions_may_open_pulls = True
    run()
    assert project.pulls[1].head == pushed


@pytest.mark.parametrize("name", ["contents", "pull_requests"])
def test_a_missing_permission_is_named(run, hub, name):
    hub.token.permissions[name] = "read"
    assert f"'{name.replace('_', '-')}: write'" in run(status=2).err


def test_without_drafts_it_opens_an_ordinary_pull_request(run, project):
    project.has_drafts = False
    project.commit("main", QUESTION)
    assert "Drafts need" in run().err
    assert not project.pulls[1].draft
    assert "unchanged" in run().out


@cases(
    ("token", "words"),
    {
        "none": ("", "Set GITHUB_TOKEN"),
        "unknown to GitHub": ("ghs_old", "token is valid"),
        "with a line break": ("a\nb", "Copy it"),
    },
)
def test_a_missing_or_bad_token(run, monkeypatch, token, words):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    assert words in run(status=2).err


LIMITED = {"message": "API rate limit exceeded for installation"}


@cases(
    ("path", "answer", "least"),
    {
        "a secondary limit": (
            "/pulls",
            Response(403, {"message": "You have exceeded a secondary rate limit"}),
            60,
        ),
        "Retry-After": (
            "/comments",
            Response(429, {"message": "Slow down"}, {"Retry-After": 7}),
            7,
        ),
        "GraphQL's own error": (
            "/graphql",
            Response(200, {"errors": [LIMITED | {"type": "RATE_LIMITED"}]}),
            60,
        ),
    },
)
def test_a_rate_limit_is_waited_out(run, project, hub, monkeypatch, path, answer, least):
    waits = []
    monkeypatch.setattr("upgrader.forge.limits.sleep", waits.append)
    once(hub, lambda request: request.path.endswith(path), lambda _: answer)
    run()
    assert waits == [least]
    assert len(project.pulls) == len(project.pulls[1].comments) == 1


def test_a_long_rate_limit_ends_the_run_without_more_requests(run, project, hub):
    project.commit("main", {".github/upgrades/next.yml": rule("12.6.3")})
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 1800}
    once(
        hub,
        lambda request: request.path.endswith("/pulls"),
        lambda _: Response(403, LIMITED, headers),
    )
    assert "another 30 minutes" in run(status=2).err
    assert hub.requests[-1].path.endswith("/pulls")


@cases("path", {"a pull request": "/pulls", "a comment": "/comments"})
def test_a_write_that_times_out_is_not_doubled(run, project, hub, monkeypatch, path):
    monkeypatch.setattr("upgrader.forge.api.TIMEOUT", 1)
    once(
        hub,
        lambda request: request.path.endswith(path),
        lambda serve: (serve(), time.sleep(1.2))[0],
    )
    run()
    assert len(project.pulls) == len(project.pulls[1].comments) == 1


def test_an_outage_is_reported_without_a_traceback(run, hub):
    hub.intercept = lambda request, serve: Response(502, b"<html>") if request.is_api else serve()
    assert "keeps failing (502" in run(status=2).err


@cases("path", {"during an API call": "/pulls", "during a push": "/git-receive-pack"})
def test_an_app_token_that_ends_early_is_renewed(run, project, hub, app, path):
    once(
        hub,
        lambda request: request.path.endswith(path),
        lambda serve: hub.tokens.clear() or serve(),
    )
    run()
    assert "No checks yet" in comment_on(project.pulls[1])


def test_an_app_token_about_to_expire_is_renewed_in_time(run, project, hub, app):
    hub.advance(seconds=-3595)
    run()
    assert sum(request.path.endswith("/access_tokens") for request in hub.requests) > 1
    assert project.pulls[1].author == "upgrader[bot]"


@cases(
    ("name", "words"),
    {
        "another App's id": ("ID", "App 13 cannot act"),
        "a key that is none": ("PRIVATE_KEY", ".pem"),
    },
)
def test_wrong_app_credentials(run, app, monkeypatch, name, words):
    monkeypatch.setenv(f"UPGRADER_APP_{name}", "13")
    assert words in run(status=2).err


def test_the_token_is_in_no_argument_and_beats_a_configured_one(
    run, project, hub, monkeypatch, tmp_path
):
    config = tmp_path / "gitconfig"
    config.write_text(f'[http "{hub.url}/"]\nextraheader = "Authorization: basic b2xkOm9sZA=="\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    commands, start = [], subprocess.Popen.__init__

    def recording(self, arguments, **options):
        commands.append(str(arguments))
        start(self, arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", recording)
    result = run()
    seen = "".join([*commands, result.out, result.err, project.pulls[1].body])
    assert "push" in seen
    assert hub.token.value not in seen
    assert "Authorization" not in seen


def test_only_the_blobs_that_are_read_are_fetched(run, project, hub):
    project.commit("main", {"weights.bin": b"weights", RULE: rule()})
    run()
    wanted = b"".join(request.body for request in hub.requests)
    assert project.git("rev-parse", "main:Dockerfile").encode() in wanted
    assert project.git("rev-parse", "main:weights.bin").encode() not in wanted


@cases(
    ("origin", "name"),
    {
        "HTTPS": ("https://github.com/acme/trainer.git", "acme/trainer"),
        "a login, capitals and a trailing slash": (
            "https://me:pw@GitHub.com/acme/trainer/",
            "acme/trainer",
        ),
        "SSH, with a dot in the name": ("git@github.com:acme/trainer.js.git", "acme/trainer.js"),
        "SSH on port 443": ("ssh://git@ssh.github.com:443/acme/trainer", "acme/trainer"),
        "an owner that looks like a port": ("git@github.com:01/trainer.git", "01/trainer"),
        "a host that only starts alike": ("https://github.com.example.com/acme/trainer", None),
        "a local path": ("../trainer", None),
    },
)
def test_the_repository_comes_from_origin(repo, origin, name):
    repo.git("remote", "add", "origin", origin)
    assert find_repository(find_host(), repo.path) == name


@cases(
    "addresses",
    {
        "github.com": (
            "https://github.com",
            "https://api.github.com",
            "https://api.github.com/graphql",
        ),
        "data residency": (
            "https://a.ghe.com",
            "https://api.a.ghe.com",
            "https://api.a.ghe.com/graphql",
        ),
        "Enterprise Server": (
            "https://git.test",
            "https://git.test/api/v3",
            "https://git.test/api/graphql",
        ),
    },
)
@cases("given", {"the server": 0, "the REST API": 1, "GraphQL": 2})
def test_one_address_gives_the_others(monkeypatch, addresses, given):
    monkeypatch.setenv(f"GITHUB_{('SERVER', 'API', 'GRAPHQL')[given]}_URL", addresses[given] + "/")
    host = find_host()
    assert (host.server, host.api, host.graphql) == addresses


def test_a_new_pull_request_that_graphql_does_not_know_yet(run, project, hub):
    missing = {"data": None, "errors": [{"type": "NOT_FOUND", "message": "Could not resolve"}]}
    once(hub, lambda request: b"pullRequest(" in request.body, lambda _: Response(200, missing))
    run()
    assert "No checks yet" in comment_on(project.pulls[1])


def test_the_users_git_settings_do_not_redirect_the_push(run, project, hub, monkeypatch, tmp_path):
    elsewhere = (tmp_path / "elsewhere").as_posix()
    config = tmp_path / "gitconfig"
    config.write_text(f'[url "{elsewhere}"]\ninsteadOf = {hub.url}\npushInsteadOf = {hub.url}\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    run()
    assert project.pulls[1].state == "open"
