"""The right commits are picked, however the pull request was merged."""

import subprocess

import pytest

from tests.backport.support import RELEASE, backports, log, merged, proposed, report
from tests.cases import cases
from tests.support import Repo

STEPS = ({"a.txt": "a\n"}, {"b.txt": "b\n"}, {"c.txt": "c\n"})
ADDED = dict.fromkeys(("a.txt", "b.txt", "c.txt"), "A")


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_every_commit_comes_along_with_its_author(command, project, method):
    pull = proposed(project, *STEPS)
    project.commit("main", {"unrelated.txt": "no\n"})
    project.merge(pull, method)
    command("backport")
    (backport,) = backports(project)
    assert project.files(backport) == ADDED
    assert log(project, backport, "%an %s") == [f"author{n} Step {n}" for n in (1, 2, 3)]
    landed = project.git("rev-list", "--reverse", "--no-merges", f"{pull.base_at_merge}..main")
    picked = [line for line in log(project, backport, "%b") if "cherry" in line]
    assert picked == [f"(cherry picked from commit {sha})" for sha in landed.split()]


def test_a_squash_is_picked_and_not_the_commits_behind_it(command, project):
    project.commit("main", {"unrelated.txt": "no\n"})
    pull = merged(project, *STEPS, from_fork=True)
    command("backport")
    (backport,) = backports(project)
    assert project.files(backport) == ADDED
    assert log(project, backport, "%an %s") == ["author1 Mend things (#1)"]
    assert f"(cherry picked from commit {pull.merge_commit})" in log(project, backport, "%b")


def merge_base_in(project, pull, files=None):
    """`files` are what the person added while merging."""
    base = project.commit("main", {"unrelated.txt": "no\n"})
    joined = project.commit_tree(project.merged_tree(pull.head, base), [], "joined")
    tree = project.commit_files(joined, files or {}, "amended") + "^{tree}"
    project.set_branch(pull.branch, project.commit_tree(tree, [pull.head, base], "Merge main\n"))


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_pull_request_that_merged_its_base_in(command, project, method):
    pull = proposed(project, *STEPS[:2])
    merge_base_in(project, pull)
    project.commit(pull.branch, STEPS[2])
    assert "unrelated" not in command("backport", "--format", "json").json["backports"][0]["diff"]
    project.merge(pull, method)
    command("backport")
    assert project.files(backports(project)[0]) == ADDED


def test_what_was_changed_while_merging_is_not_lost(command, project):
    pull = proposed(project, *STEPS[:2])
    merge_base_in(project, pull, STEPS[2])
    project.merge(pull, "merge")
    command("backport")
    (backport,) = backports(project)
    assert project.files(backport) == ADDED
    assert log(project, backport, "%an") == ["author1"]
    assert "Co-authored-by: author2 <author2@example.com>" in log(project, backport, "%b")


def test_a_pull_request_of_merges_only_says_that_nothing_is_needed(command, project):
    first = project.heads["main"]
    base = project.commit("main", {"unrelated.txt": "no\n"})
    project.set_branch("sync", project.commit_tree(f"{base}^{{tree}}", [first, base], "Merge\n"))
    project.merge(pull := project.open_pull("sync"), "merge")
    assert "has it already" in command("backport", pull.number, "--to", RELEASE).out


def test_a_conflict_partway_pushes_none_of_the_commits(command, project):
    project.commit(RELEASE, {"train.py": "RATE = 2\n"})
    merged(project, STEPS[0], {"train.py": "RATE = 3\n"}, STEPS[2], method="rebase")
    command("backport", status=1)
    assert not [name for name in project.heads if name.startswith("upgrader/")]


def test_commits_that_conflict_only_on_the_way_go_as_one(command, project):
    project.commit(RELEASE, {"train.py": "RATE = 2\n"})
    detour = ({"train.py": "RATE = 3\n"}, {"train.py": "RATE = 1\n", "a.txt": "a\n"})
    merged(project, *detour, method="rebase")
    command("backport")
    assert project.files(backports(project)[0]) == {"a.txt": "A"}


def test_the_printed_commands_work_and_skip_merges_as_the_bot_does(command, project, tmp_path):
    project.commit(RELEASE, {"train.py": "RATE = 2\n"})
    pull = proposed(project, STEPS[0])
    merge_base_in(project, pull)
    project.commit(pull.branch, {"train.py": "RATE = 3\n"})
    project.merge(pull, "merge")
    (result,) = command("backport", "--format", "json", status=1).json["backports"]
    assert result["commands"] in report(pull)
    clone = Repo.create(tmp_path / "clone")
    clone.git("remote", "add", "origin", project.path)
    fetch, switch, pick, _, push = (line.split()[1:] for line in result["commands"].splitlines())
    clone.git(*fetch)
    clone.git(*switch)
    with pytest.raises(AssertionError, match="could not apply"):
        clone.git(*pick)
    clone.commit({"train.py": "RATE = 3\n"})
    clone.git(*push)
    assert project.git("diff", "--name-only", RELEASE, push[-1]).split() == ["a.txt", "train.py"]


def test_a_shallow_checkout_picks_nothing_unrelated(upgrader, repo, tmp_path):
    repo.commit({"old.txt": "old\n"})
    repo.git("branch", "release")
    repo.commit({"unrelated.txt": "no\n"})
    repo.commit(STEPS[0])
    clone = Repo(tmp_path / "clone")
    shallow = ("--quiet", "--depth=1", "--no-single-branch", repo.path.as_uri(), clone.path)
    subprocess.run(["git", "clone", *shallow], check=True)
    arguments = ("backport", "--commit", "HEAD", "--to", "release", "--offline", "-C", clone.path)
    refused = upgrader(*arguments)
    assert (refused.status, "git fetch --deepen=1" in refused.err) == (2, True)
    clone.git("fetch", "--quiet", "--deepen=1")
    (result,) = upgrader(*arguments, "--format", "json").json["backports"]
    assert clone.git("diff", "--name-only", "origin/release", result["pull"]["branch"]) == "a.txt"


def test_a_merge_commit_that_is_named(upgrader, repo):
    repo.commit({"old.txt": "old\n"})
    repo.git("branch", "release")
    repo.git("switch", "--quiet", "--create", "work")
    for files in STEPS:
        repo.commit(files)
    repo.git("switch", "--quiet", "main")
    repo.commit({"unrelated.txt": "no\n"})
    repo.git("merge", "--quiet", "--no-edit", "work")
    arguments = ("--commit", "main", "--to", "release", "--offline", "--format", "json")
    branch = upgrader("backport", *arguments, "-C", repo.path).json["backports"][0]["pull"][
        "branch"
    ]
    assert repo.git("diff", "--name-only", "release", branch).split() == list(ADDED)
    assert repo.git("rev-list", "--count", f"release..{branch}") == "3"


@cases(
    ("arguments", "words"),
    {
        "no target": (["--commit", "HEAD"], "--to BRANCH"),
        "no commit": (["--to", "release"], "--commit SHA"),
        "an unknown commit": (["--commit", "nothing", "--to", "release"], "is no commit"),
        "the first commit": (["--commit", "HEAD^", "--to", "release"], "has no parent"),
        "a misspelt branch": (["--commit", "HEAD", "--to", "relaese"], "Did you mean 'release'?"),
        "a pull request without GitHub": (["12"], "need GitHub"),
    },
)
def test_bad_input(upgrader, repo, arguments, words):
    repo.commit({"old.txt": "old\n"})
    repo.git("branch", "release")
    repo.commit(STEPS[0])
    result = upgrader("backport", *arguments, "--offline", "-C", repo.path)
    assert result.status == 2
    assert words in result.out + result.err


def test_verified_commits_credit_their_authors(command, project):
    project.commit("main", {".github/upgrader.yml": "commit: {verified: true}"})
    merged(project, {"train.py": None}, {"run.sh": "#!/bin/sh\n"}, method="rebase")
    command("backport")
    (pull,) = backports(project)
    assert len(project.signed) == 2
    assert set(log(project, pull, "%H")) == project.signed
    credits = log(project, pull, "%(trailers:key=Co-authored-by,valueonly,separator=)")
    assert credits == [f"author{n} <author{n}@example.com>" for n in (1, 2)]
    assert project.git("ls-tree", pull.head, "run.sh", "train.py").split()[::3] == [
        "100755",
        "run.sh",
    ]
    command("backport", 1)  # the seal holds, and nothing is signed again
    assert len(project.signed) == 2
