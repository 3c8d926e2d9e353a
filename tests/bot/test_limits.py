"""Lasting rate limits, queries that cost too much, and refusals that give no reason."""

import pytest

from tests.backport.support import backports, merged
from tests.bot.support import BRANCH, FILES, RULE, SETTINGS, rule
from tests.cases import cases
from tests.github.server import RESOURCE_LIMIT, TIME_OUT
from tests.github.web import Response

SPARE = f"refs/upgrader/{'a' * 32}"


def test_a_lasting_secondary_limit_ends_the_whole_run(upgrader, hub, monkeypatch):
    waits = []
    monkeypatch.setattr("upgrader.forge.limits.sleep", waits.append)
    projects = [hub.create(f"acme/r{n}", FILES) for n in range(6)]
    hub.secondary_limit = True
    result = upgrader("run", "--offline", "--org", "acme", "--jobs", 2)
    assert (result.status, result.err.count("rate limit still holds")) == (2, 6)
    assert waits == [60, 120, 240]
    assert sum(request.path.endswith("/pulls") for request in hub.requests) == 4
    assert sum(BRANCH in project.heads for project in projects) <= 2


@pytest.mark.parametrize("answer", [RESOURCE_LIMIT, TIME_OUT], ids=["resource limit", "time-out"])
def test_a_query_that_costs_too_much_is_halved(run, project, hub, answer):
    project.set_branch("v1", project.heads["main"])
    merged(project, {"fix.txt": "fix"}, labels=["backport v1"])
    rules = {f".github/upgrades/cuda-{n}.yml": rule() for n in range(2)}
    project.commit("main", rules | {SETTINGS: "dashboard: true"})
    hub.most_pulls_per_query, hub.too_costly = 35, answer
    run()
    assert (len(project.pulls), len(backports(project)), len(project.issues)) == (5, 1, 1)


def test_the_smallest_query_costs_too_much(run, hub):
    hub.most_pulls_per_query = 0
    assert "too costly" in run(status=2).err


def test_a_refusal_without_a_reason_gives_the_status_and_the_address(run, project, hub):
    hub.intercept = lambda request, serve: (
        Response(403, b"") if request.path.endswith("/pulls") else serve()
    )
    assert f"POST {project.api}/pulls was refused with status 403" in run(status=2).err


@cases("path", {"under the REST API": "/api/v3/graphql", "github.com's path": "/graphql"})
def test_a_wrong_graphql_address_is_not_blamed_on_permissions(run, hub, monkeypatch, path):
    monkeypatch.setenv("GITHUB_GRAPHQL_URL", hub.url + path)
    error = run(status=2).err
    assert hub.url + path in error
    assert "Check GITHUB_GRAPHQL_URL" in error


def test_the_ref_that_a_killed_run_left_is_removed(run, project):
    for ref in (SPARE, "refs/upgrader/a-persons"):
        project.git("update-ref", ref, "main")
    run("--dry-run")
    assert project.git("for-each-ref", SPARE)
    run()
    assert project.git("for-each-ref", "--format=%(refname)", "refs/upgrader").endswith("persons")
    assert not project.git("for-each-ref", SPARE)


def test_a_run_whose_spare_ref_another_run_removed_gives_way(run, project, hub):
    def remove_first(request, serve):
        if request.method == "PATCH" and "/git/refs/" in request.path:
            project.git("update-ref", "-d", request.path.partition("/git/")[2])
        return serve()

    project.commit("main", {SETTINGS: "commit: {verified: true}"})
    hub.intercept = remove_first
    assert "changed during this run" in run().out


@cases(
    "words",
    {
        "a number": "fixes #12",
        "another repository's number": "Closes: acme/app#12",
        "an address": "resolved https://github.com/a/b/issues/12",
    },
)
def test_a_rules_title_closes_no_issue(run, project, words):
    project.commit("main", {RULE: rule(rest=f"title: 'CUDA 12 (see #7), {words}'")})
    run()
    pull = project.pulls[1]
    for text in (pull.title, project.git("log", "-1", "--format=%s", pull.head)):
        assert words not in text
        assert text.replace("\u200b", "") == f"CUDA 12 (see #7), {words}"
        assert "#7" in text
