import pytest

from tests.backport.support import FILES, RELEASE
from tests.github.fixtures import hub  # noqa: F401


@pytest.fixture
def project(hub, monkeypatch):  # noqa: F811
    """A repository on CUDA 11.8, with a release branch that is still the same as main."""
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/trainer")
    project = hub.create("acme/trainer", FILES)
    project.set_branch(RELEASE, project.heads["main"])
    return project


@pytest.fixture
def command(upgrader, project, tmp_path):
    def run(*arguments, status=0):
        project.hub.requests.clear()
        result = upgrader(*arguments, "--offline", "-C", tmp_path)
        assert result.status == status, result.out + result.err
        return result

    return run


@pytest.fixture
def carried(upgrader, repo):
    """Backport main's change from `base` to `change` onto a branch that made `release` of it."""

    def run(base, release, change):
        repo.commit(base)
        repo.git("switch", "--quiet", "--create", "release")
        repo.commit(release)
        repo.git("switch", "--quiet", "main")
        sha = repo.commit(change, "Upgrade")
        arguments = ("--commit", sha, "--to", "release", "--offline", "--format", "json")
        (result,) = upgrader("backport", *arguments, "-C", repo.path).json["backports"]
        assert repo.git("status", "--porcelain") == ""
        if result["pull"]:
            repo.git("switch", "--quiet", result["pull"]["branch"])
        return result

    return run
