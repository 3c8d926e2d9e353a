"""Look-ups as the commands use them."""

import json

import pytest

from tests.bot.support import FILES, SETTINGS, dockerfile
from tests.cases import cases
from tests.github.fixtures import hub  # noqa: F401
from tests.github.web import Response
from tests.live.site import Page
from upgrader.catalog.actions import action_tags
from upgrader.catalog.catalog import Catalog

MANIFEST = "/v2/nvidia/cuda/manifests/12.4.1-devel-ubuntu22.04"
OLD, NEW = "sha256:" + "0" * 64, "sha256:" + "1" * 64


@pytest.fixture
def files(site):
    lookups = {"mirrors": {"docker.io": site.url}, "nvidia": site.url, "pytorch": site.url}
    return FILES | {SETTINGS: json.dumps({"lookups": lookups | {"cache": "0h"}})}


def test_plan_asks_only_what_is_not_bundled(upgrader, repo, site, files):
    site.pages[MANIFEST] = Page(headers={"Docker-Content-Digest": NEW})
    repo.commit(files)
    assert (upgrader("plan", "-C", repo.path).status, site.seen) == (0, [])

    repo.commit({"Dockerfile": f"FROM nvidia/cuda:11.8.0-devel-ubuntu22.04@{OLD}\n"})
    assert (upgrader("plan", "--offline", "-C", repo.path).status, site.seen) == (1, [])
    assert upgrader("apply", "-C", repo.path).status == 0
    assert repo.read("Dockerfile") == f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04@{NEW}\n"


def test_run_verifies_a_bundled_name(upgrader, hub, site, files):  # noqa: F811
    project = hub.create("acme/trainer", files)
    site.pages[MANIFEST] = Page()
    assert upgrader("run", "--repo", project.name).status == 0
    assert ("HEAD", MANIFEST, None) in site.seen
    assert project.read("upgrader/cuda", "Dockerfile").startswith(dockerfile("12.4.1")[:40])


@cases("status", {"unauthorised": 401, "rate-limited": 429, "unavailable": 503})
def test_a_failed_look_up_leaves_the_pull_request_as_it_is(upgrader, hub, site, files, status):  # noqa: F811
    pinned = {"Dockerfile": f"FROM nvidia/cuda:11.8.0-devel-ubuntu22.04@{OLD}\n"}
    project = hub.create("acme/trainer", files | pinned)
    site.pages[MANIFEST] = Page(headers={"Docker-Content-Digest": NEW})
    upgrader("run", "--repo", project.name)
    head = project.pulls[1].head
    assert NEW in project.read(head, "Dockerfile")

    site.pages[MANIFEST] = Page(status=status)
    assert upgrader("run", "--repo", project.name).status == 0
    assert (project.pulls[1].state, project.pulls[1].head) == ("open", head)


def test_a_release_known_only_live_survives_an_outage(upgrader, hub):  # noqa: F811
    newest = action_tags(Catalog(), "actions/checkout").newest()
    workflow = f"on: push\njobs:\n  a:\n    steps:\n      - uses: actions/checkout@v{newest}\n"
    files = {
        ".github/workflows/ci.yml": workflow,
        ".github/upgrades/checkout.yml": "upgrade: {actions/checkout: latest}\n",
        SETTINGS: "lookups: {cache: 0h}\n",
    }
    project = hub.create("acme/trainer", files)
    tags = [{"name": name, "commit": {"sha": "9" * 40}} for name in ("v99", "v99.0.0")]
    replies = {"tags": tags, "releases": [], "git/matching-refs/heads/v": []}

    def github(request, serve):
        reply = replies.get(request.path.partition("/repos/actions/checkout/")[2])
        return serve() if reply is None else Response(200, reply)

    hub.intercept = github
    upgrader("run", "--repo", project.name)
    assert "checkout@v99" in project.read("upgrader/checkout", ".github/workflows/ci.yml")
    replies.clear()
    assert "a look-up failed" in upgrader("run", "--repo", project.name).out
    assert project.pulls[1].state == "open"
