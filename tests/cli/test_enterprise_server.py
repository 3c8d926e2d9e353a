"""Enterprise Server has its own copies of actions, no hosted runners, and the old artifacts."""

import pytest

from tests.actions.harness import CI, job
from tests.live.site import Page, Site

ARTIFACT = job("- uses: actions/upload-artifact@v3\n  with: {path: dist}", "runs-on: ubuntu-20.04")
CHECKOUT = job("- uses: actions/checkout@v3")


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with Site() as site:
        monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example.com")
        monkeypatch.setenv("GITHUB_API_URL", site.url)
        yield site


@pytest.fixture
def old_copy(server):
    tags = [{"name": name, "commit": {"sha": "4" * 40}} for name in ("v3", "v4", "v4.1.0")]
    for path, body in {"tags": tags, "releases": [], "git/matching-refs/heads/v": []}.items():
        server.pages[f"/repos/actions/checkout/{path}"] = Page(body)


def test_init_proposes_no_hosted_runner_and_no_new_artifacts(run, repo):
    repo.commit({CI: ARTIFACT})
    assert run("init", "--action=acme/upgrader@v1").status == 0
    assert not (repo.path / ".github/upgrades").exists()


def test_new_artifacts_are_never_chosen_and_a_hazard_if_named(run, repo):
    repo.commit({CI: ARTIFACT})
    assert (run("apply", "actions/upload-artifact@latest").status, repo.read(CI)) == (0, ARTIFACT)
    result = run("plan", "actions/upload-artifact@v4")
    assert (result.status, "supports only actions/upload-artifact <4" in result.out) == (1, True)


def test_only_the_servers_copy_confirms_a_tag(upgrader, run, repo, old_copy):
    repo.commit({CI: CHECKOUT})
    assert "may lack that release" in run("plan", "actions/checkout@v5").out
    result = upgrader("apply", "actions/checkout@v5", "-C", repo.path)
    assert (result.status, "actions-sync" in result.out, repo.read(CI)) == (1, True, CHECKOUT)


def test_init_stops_at_the_servers_copy(upgrader, repo, old_copy):
    repo.commit({CI: CHECKOUT})
    upgrader("init", "--action=acme/upgrader@v1", "-C", repo.path)
    upgrader("apply", "actions", "-C", repo.path)
    assert repo.read(CI) == CHECKOUT.replace("@v3", "@v4")


def test_an_action_without_a_copy_comes_from_github_com(upgrader, repo):
    repo.commit({CI: CHECKOUT})
    result = upgrader("apply", "actions/checkout@<6", "-C", repo.path)
    assert (result.status, repo.read(CI)) == (0, CHECKOUT.replace("@v3", "@v5"))
    assert "Worth knowing" not in result.out
