"""`latest` for any name, and computed checksums, against sources on loopback."""

import base64
import hashlib
import json

import pytest

from tests.bot.support import SETTINGS
from tests.github.fixtures import hub  # noqa: F401
from tests.live.site import Page, Site
from tests.live.test_sources import release
from tests.live.tls import loopback_tls

OLD, NEW = b"old file", b"new file"
DOWNLOAD = "/mozilla/sccache/releases/download/v{0}/sccache-v{0}-linux.tar.gz"


def project_files(ruff, sccache, download):
    return {
        ".pre-commit-config.yaml": "repos:\n  - repo: https://github.com/astral-sh/ruff-pre-commit\n"
        f"    rev: v{ruff}\n    hooks:\n      - id: ruff\n",
        "requirements-dev.txt": f"ruff=={ruff}\n",
        "Dockerfile": f"FROM scratch\nARG SCCACHE_VERSION={sccache}\n"
        f"RUN curl -Lo s.tgz https://github.com{DOWNLOAD.format('${SCCACHE_VERSION}')} \\\n"
        f' && echo "{hashlib.sha256(download).hexdigest()}  s.tgz" | sha256sum -c\n',
    }


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    with Site(loopback_tls(tmp_path / "ca.pem")) as running:
        running.pages = {DOWNLOAD.format("0.7.0"): Page(OLD), DOWNLOAD.format("0.8.2"): Page(NEW)}
        yield running


@pytest.fixture
def files(site, downloads):
    day = "2025-01-01"
    wheels = [
        {"filename": f"ruff-{v}-py3-none-any.whl", "upload-time": f"{day}T00:00:00Z"}
        for v in ("0.4.0", "0.5.1", "0.6.0")
    ]
    site.pages = {
        "/simple/ruff/": Page({"meta": {"api-version": "1.1"}, "files": wheels}),
        "/repos/astral-sh/ruff-pre-commit/tags": Page([{"name": "v0.5.1"}, {"name": "v0.4.0"}]),
        "/repos/astral-sh/ruff-pre-commit/releases": Page([release("v0.5.1", day)]),
        "/repos/mozilla/sccache/releases": Page(
            [release("v0.9.0", day, prerelease=True), release("v0.8.2", day)]
        ),
    }
    mirrors = {"pypi.org": site.url, "api.github.com": site.url, "github.com": downloads.url}
    return project_files("0.4.0", "0.7.0", OLD) | {
        SETTINGS: json.dumps({"auto-merge": True, "lookups": {"mirrors": mirrors, "cache": "0h"}}),
        ".github/upgrades/tools.yml": "upgrade: {ruff: latest, sccache: latest}\n",
    }


def test_one_pull_request_moves_a_hook_a_package_and_a_download(upgrader, hub, files):  # noqa: F811
    project = hub.create("acme/trainer", files)
    assert upgrader("run", "--repo", project.name).status == 0
    pull, wanted = project.pulls[1], project_files("0.5.1", "0.8.2", NEW)
    assert {path: project.read(pull.head, path) for path in wanted} == wanted
    assert pull.title == "Upgrade ruff to 0.5.1 and sccache to 0.8.2"
    assert "upgrader computed this checksum itself" in pull.body

    project.ci.run(pull.head, {"build": "success"})
    assert "unverified" in upgrader("run", "--repo", project.name).out
    assert pull.state == "open"


@pytest.mark.parametrize("fault", ["another old file", "no new file", "offline"])
def test_without_proof_the_question_stays(upgrader, repo, downloads, files, fault):
    repo.commit(files)
    if fault == "another old file":
        downloads.pages[DOWNLOAD.format("0.7.0")] = Page(b"something else")
    elif fault == "no new file":
        del downloads.pages[DOWNLOAD.format("0.8.2")]
    result = upgrader(
        "apply", "sccache@0.8.2", "-C", repo.path, *["--offline"] * (fault == "offline")
    )
    assert (result.status, repo.read("Dockerfile")) == (1, files["Dockerfile"])
    assert "What is the new checksum" in result.out
    assert bool(downloads.seen) == (fault != "offline")


def test_each_of_several_downloads_gets_its_own_checksum(upgrader, repo, downloads, files):
    def text(version):
        lines = [f'SCCACHE_VERSION="{version}"']
        for machine in ("arm", "x86"):
            path = f"/mozilla/sccache/archive/v{{}}/{machine}.zip"
            data = f"{machine} {version}".encode()
            downloads.pages[path.format(version)] = Page(data)
            digest = base64.b64encode(hashlib.sha256(data).digest()).decode()
            url = f"https://github.com{path.format('$SCCACHE_VERSION')}"
            lines.append(f"fetch {url} --integrity sha256-{digest}")
        return "\n".join([*lines, ""])

    repo.commit({SETTINGS: files[SETTINGS], "get.sh": text("0.7.0")})
    wanted = text("0.8.2")
    assert upgrader("apply", "sccache@0.8.2", "-C", repo.path).status == 0
    assert repo.read("get.sh") == wanted
