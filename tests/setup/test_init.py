import json
import os
import subprocess
from importlib import metadata

import pytest
from ruamel.yaml import YAML

from tests.cases import cases
from tests.setup.support import ACTION, BOT, CHECK, PROJECT, ROOT
from tests.test_schemas import problems

SHA = "a" * 40


@pytest.fixture
def init(upgrader, repo):
    repo.commit(PROJECT)
    return lambda *more: upgrader("init", "--offline", "-C", repo.path, *more)


@pytest.fixture
def installed(monkeypatch, tmp_path):
    """Makes it look as if pip had installed the package with this record of its source."""

    def install(record):
        (info := tmp_path / "upgrader.dist-info").mkdir(exist_ok=True)
        (info / "direct_url.json").write_text(json.dumps(record))
        monkeypatch.setattr(
            metadata, "distributions", lambda name: [metadata.Distribution.at(info)]
        )

    return install


def uses(repo):
    return YAML().load(repo.read(BOT))["jobs"]["upgrader"]["steps"][0]["uses"]


def test_it_writes_a_working_set_up(init, repo, upgrader):
    result = init("--action", ACTION)
    assert (result.status, "UPGRADER_APP_ID" in result.out) == (0, True)
    on = YAML().load(repo.read(BOT))["on"]
    assert on["workflow_run"]["workflows"] == ["C\\+\\+ isn't ✓", "upgrader check"]
    assert ("status" in on, "pull_request_target" in on, uses(repo)) == (True, False, ACTION)

    rules = {file.name: file for file in (repo.path / ".github/upgrades").iterdir()}
    assert {"actions.yml", "runner-ubuntu.yml", "cuda.yml.example"} <= rules.keys()
    assert not any(problems("rule", file) for file in rules.values())
    assert not problems("settings", repo.read(".github/upgrader.yml"))
    plans = upgrader("plan", "--offline", "-C", repo.path, "--format", "json").json["plans"]
    assert all(plan["diff"] for plan in plans if plan["rule"] in ("actions", "runner-ubuntu"))


def test_its_rules_go_on_updating(init, repo):
    repo.commit({"tox.yml": "python-version: ['3.8', '3.12']\n"})
    init("--action", ACTION)

    def upgrade(name):
        return YAML().load(repo.read(f".github/upgrades/{name}"))["upgrade"]

    assert set(upgrade("actions.yml").values()) == {"latest"}
    assert upgrade("runner-ubuntu.yml") == {"runner-ubuntu": "latest"}
    assert upgrade("cuda.yml.example") == {"cuda": "<13"}
    assert upgrade("python.yml.example") == {"python": "latest"}
    assert upgrade("python-retired.yml")["python"]["from"] == "3.8"


def test_it_overwrites_nothing_and_a_second_run_adds_nothing(init, repo):
    mine = {
        BOT: "# mine\n",
        ".github/upgrader.yaml": "max-open: 1\n",
        ".github/upgrades/gpu.yml": "upgrade: {cuda: 12.4}\n",
    }
    repo.commit(mine)
    init("--action", ACTION)
    assert {path: repo.read(path) for path in mine} == mine
    assert not (repo.path / ".github/upgrader.yml").exists()
    assert not list(repo.path.glob(".github/upgrades/cuda*"))
    repo.commit({})
    assert "wrote" not in init("--action", ACTION).out
    assert not repo.git("status", "--porcelain")


def test_the_check_runs_in_a_merge_queue_too(init, repo):
    init("--action", ACTION)
    workflow = YAML().load(repo.read(CHECK))
    assert "merge_group" in workflow["on"]
    assert "|| github.ref" in workflow["concurrency"]["group"]


def test_enterprise_server_gets_its_own_runners(init, repo, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example.com")
    assert "actions-sync" in init("--action", ACTION).out
    assert all("runs-on: self-hosted\n" in repo.read(path) for path in (BOT, CHECK))


def test_a_dry_run_writes_nothing(init, repo):
    assert f"would write {CHECK}" in init("--action", ACTION, "--dry-run").out
    assert not repo.git("status", "--porcelain")


def test_the_default_branch_is_not_the_one_checked_out(init, repo):
    repo.git("update-ref", "refs/remotes/origin/v1.x", "HEAD")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/v1.x")
    init("--action", ACTION)
    assert YAML().load(repo.read(BOT))["on"]["push"]["branches"] == ["v1.x"]


def test_the_address_comes_from_a_git_install(init, repo, installed):
    installed({"url": "https://github.com/acme/upgrader.git", "vcs_info": {"commit_id": SHA}})
    init()
    assert uses(repo) == f"acme/upgrader@{SHA}"


def test_a_clone_counts_once_its_commit_is_pushed(init, repo, installed):
    repo.git("remote", "add", "origin", "git@github.com:acme/upgrader.git")
    installed({"url": repo.path.as_uri(), "dir_info": {}})
    assert init().status == 2
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    init()
    assert uses(repo) == f"acme/upgrader@{repo.git('rev-parse', 'HEAD')}"


@cases(
    ("record", "options"),
    {
        "no record of the install": ({}, []),
        "installed from a wheel": ({"url": "file:///upgrader.whl", "archive_info": {}}, []),
        "installed from another forge": (
            {"url": "https://gitlab.example/acme/upgrader", "vcs_info": {"commit_id": SHA}},
            [],
        ),
        "no ref": ({}, ["--action", "acme/upgrader"]),
        "the placeholder": ({}, ["--action", "OWNER/upgrader@REF"]),
        "the placeholder's ref": ({}, ["--action", "acme/upgrader@REF"]),
        "a commit of zeros": ({}, ["--action", "acme/upgrader@" + "0" * 40]),
        "a line break": ({}, ["--action", "acme/upgrader@v1\nrun: x"]),
    },
)
def test_an_address_is_never_made_up(init, repo, installed, record, options):
    installed(record)
    result = init(*options)
    assert (result.status, "OWNER/REPO@REF" in result.err) == (2, True)
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize("linter", ["ACTIONLINT", "ZIZMOR"])
@cases("outside_ci", {"with outside CI": True, "without outside CI": False})
def test_linters_find_nothing(init, repo, linter, outside_ci):
    if not (program := os.environ.get(linter)):
        pytest.skip(f"{linter} names no program; .ci/steps/workflows.sh sets it")
    repo.write({} if outside_ci else {"Jenkinsfile": None})
    init("--action", ACTION)
    files = [repo.path / BOT, repo.path / CHECK]
    if outside_ci:
        files += [*ROOT.glob(".github/workflows/*"), *ROOT.glob("examples/organisation/*.yml")]
    more = ["--offline", "--strict-collection", ROOT / "action.yml"] * (linter == "ZIZMOR")
    done = subprocess.run([program, *more, *files], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
