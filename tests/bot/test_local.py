"""`run --local`: branches in the repository, and the text on standard output."""

import subprocess
import sys

import pytest

from tests.bot.support import BRANCH, FILES, RULE, dockerfile, rule


@pytest.fixture
def local(upgrader, repo):
    repo.commit(FILES)
    return lambda *arguments: upgrader("run", "--offline", "-C", repo.path, *arguments)


def test_makes_a_branch_and_leaves_the_work_tree_and_index_alone(local, repo):
    repo.git("update-index", "--chmod=+x", "ci/build.sh")
    repo.git("commit", "--quiet", "--message", "Make it executable")
    repo.write({"Dockerfile": dockerfile("11.8.0", "RUN unfinished")})
    before = repo.git("status", "--porcelain")
    result = local()
    assert result.status == 0
    assert "cuda on main: made upgrader/cuda" in result.out
    assert "What changed" in result.out
    assert "<!--" not in result.out
    assert repo.git("show", f"{BRANCH}:Dockerfile") == dockerfile("12.4.1").strip()
    assert repo.git("ls-tree", BRANCH, "ci/build.sh").startswith("100755")
    assert repo.git("status", "--porcelain") == before
    refs = repo.git("for-each-ref")
    assert len(refs.splitlines()) == 2
    assert local("--format", "json").json["rules"][0]["outcome"] == "unchanged"
    assert repo.git("for-each-ref") == refs


def test_keeps_bytes_and_odd_paths(local, repo):
    path, text = "ci/é x/Dockerfile", b"\xef\xbb\xbfFROM nvidia/cuda:11.8.0-devel-ubuntu22.04\r\n"
    repo.commit({path: text})
    local("-C", repo.path / "ci")
    repo.git("switch", "--quiet", BRANCH)
    assert (repo.path / path).read_bytes() == text.replace(b"11.8.0", b"12.4.1")


def test_does_not_move_a_branch_that_is_checked_out(local, repo, tmp_path):
    local()
    head = repo.git("rev-parse", BRANCH)
    repo.git("worktree", "add", tmp_path / "other", BRANCH)
    repo.write({RULE: rule("12.6.3")})
    assert "is checked out" in local().err
    assert repo.git("rev-parse", BRANCH) == head


def test_a_folder_without_git_is_refused(upgrader, tmp_path):
    result = upgrader("run", "--offline", "-C", tmp_path)
    assert result.status == 2
    assert "upgrader apply" in result.err


def test_a_branch_called_upgrader_is_named_as_the_obstacle(local, repo):
    repo.git("branch", "upgrader")
    assert "beside a branch 'upgrader'" in local().err


def test_does_not_import_pygithub(local, repo):
    command = [sys.executable, "-X", "importtime", "-m", "upgrader", "run", "--local", "--offline"]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True)
    assert " jinja2\n" in done.stderr
    assert " github\n" not in done.stderr


def test_offline_does_not_reach_for_github_com(local, repo):
    repo.git("remote", "add", "origin", "https://github.com/acme/trainer.git")
    assert "made upgrader/cuda" in local().out


def test_a_name_that_nothing_confirms_has_one_word(local, repo):
    repo.commit({RULE: rule("19.9.1")})
    out = local().out
    assert "Unverified: nothing confirms" in out
    assert "confirmed" not in out
