"""With `finish`, another bot's pull request gets one commit with what it left behind."""

import pytest

from tests.bot.support import FILES, RULE, SETTINGS, comment_on, dockerfile, writes
from tests.github.model import ACTIONS_BOT

HOME = "ENV CUDA_HOME=/usr/local/cuda-11.8"
BEFORE = {RULE: None, "ci/build.sh": None, "Dockerfile": dockerfile("11.8.0", HOME)}
BUMP = {"Dockerfile": dockerfile("12.4.1", HOME)}


@pytest.fixture
def bump(project):
    def open_as(name, settings="finish: [dependabot, renovate]", files=None, **fields):
        project.commit("main", BEFORE | {SETTINGS: settings} | (files or {}))
        project.commit(f"{name}/cuda", BUMP, "Bump cuda", f"{name}[bot]")
        return project.open_pull(f"{name}/cuda", who=f"{name}[bot]", **fields)

    return open_as


def rebase(project, pull, message="Bump cuda"):
    """As both bots do it: their own edit, made anew on the base."""
    project.set_branch(pull.branch, project.commit_files(project.heads["main"], BUMP, message))


def is_finished(project, pull):
    return "cuda-12.4" in project.read(pull.head, "Dockerfile")


@pytest.mark.parametrize(
    ("settings", "fields"),
    [("", {}), ("finish: renovate", {}), ("finish: dependabot", {"from_fork": True})],
    ids=["off by default", "another bot", "a fork"],
)
def test_it_is_left_alone(run, hub, bump, settings, fields):
    bump("dependabot", settings, **fields)
    run()
    assert writes(hub) == []


def test_one_commit_of_the_sure_edits_and_a_list_of_the_rest(run, project, hub, bump):
    pull = bump("dependabot", files={"ci/build.sh": FILES["ci/build.sh"]})
    theirs = pull.head
    run("--dry-run")
    assert writes(hub) == []
    assert "#1: finished Dockerfile; 1 left for a person" in run().out
    assert project.git("rev-parse", f"{pull.head}^") == theirs
    assert "[dependabot skip]" in project.git("log", "-1", "--format=%b", pull.head)
    assert is_finished(project, pull)
    assert "`ci/build.sh:2`" in comment_on(pull, "finish")
    run()
    assert (writes(hub), sum(request.is_api for request in hub.requests)) == ([], 2)


def test_it_is_added_again_after_a_rebase_but_never_in_a_loop(run, project, bump):
    pull, finished = bump("dependabot"), []
    for number in range(4):
        run()
        finished.append(is_finished(project, pull))
        if number == 2:
            project.commit("main", {"new.txt": "new"})
        rebase(project, pull, f"Bump cuda, take {number}")
    assert finished == [True, True, False, True]


@pytest.mark.parametrize("how", ["reverts", "removes"])
def test_a_person_takes_it_back(run, project, bump, how):
    pull = bump("dependabot")
    theirs = pull.head
    run()
    assert is_finished(project, pull)
    project.commit(pull.branch, BUMP)
    if how == "removes":
        project.set_branch(pull.branch, theirs)
    for _ in range(2):
        run()
    assert not is_finished(project, pull)


def test_renovate_must_be_told_to_ignore_the_commit(run, project, bump):
    pull = bump("renovate")
    run()
    assert "gitIgnoredAuthors" in comment_on(pull, "finish")
    email = project.git("log", "-1", "--format=%ae", pull.head)
    project.commit("main", {"renovate.json": f'{{"gitIgnoredAuthors": ["{email}"]}}'})
    run()
    assert "gitIgnoredAuthors" not in comment_on(pull, "finish")


def test_github_token_only_lists_what_is_left_in_workflows(run, project, hub, bump, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.add_token(ACTIONS_BOT).value)
    path, job = ".github/workflows/ci.yml", "    container: nvidia/cuda:11.8.0-devel-ubuntu22.04\n"
    workflow = f"on: push\njobs:\n  a:\n{job}    env: {{CUDA_HOME: /usr/local/cuda-11.8}}\n"
    pull = bump("dependabot", files={path: workflow})
    project.commit(pull.branch, {path: workflow.replace("11.8.0", "12.4.1")})
    run()
    assert is_finished(project, pull)
    assert "ci.yml:5" in comment_on(pull, "finish")


def ruff_files(manifest, elsewhere):
    hook = "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n"
    job = "on: push\njobs:\n  lint:\n    runs-on: ubuntu-24.04\n    steps:\n"
    return {
        "pyproject.toml": f'[dependency-groups]\ndev = ["ruff=={manifest}", "typer==0.8.0"]\n',
        ".pre-commit-config.yaml": f"{hook}  rev: v{elsewhere}\n  hooks: [{{id: ruff}}]\n",
        ".github/workflows/lint.yml": f"{job}      - run: pip install ruff=={elsewhere}\n",
    }


def test_dependabot_moves_ruff_in_the_manifest_and_the_hook_and_ci_follow(run, project, hub):
    project.commit("main", BEFORE | {SETTINGS: "finish: dependabot"} | ruff_files("0.8.0", "0.8.0"))
    branch = "dependabot/pip/ruff-0.9.1"
    project.commit(branch, ruff_files("0.9.1", "0.8.0"), "Bump ruff", "dependabot[bot]")
    pull = project.open_pull(branch, who="dependabot[bot]")
    theirs = pull.head
    assert "finished .github/workflows/lint.yml, .pre-commit-config.yaml; 0 left" in run().out
    assert project.git("rev-parse", f"{pull.head}^") == theirs
    for path, text in ruff_files("0.9.1", "0.9.1").items():
        assert project.read(pull.head, path).strip() == text.strip()
    assert pull.head[:7] in comment_on(pull, "finish")
    run()
    assert writes(hub) == []
