"""What `apply` and `check --fix` may write."""

import os

import pytest

from tests.cases import cases
from tests.cli.support import INLINE, NEW, OLD, RULE, UPGRADE

WRONG = NEW + "ENV PATH=/usr/local/cuda-11.8/bin\n"
RIGHT = NEW + "ENV PATH=/usr/local/cuda-12.4/bin\n"
as_root = pytest.mark.skipif(
    os.name == "nt" or os.geteuid(), reason="only root can give files away"
)
# Each command that writes, with a file before and after it.
writers = pytest.mark.parametrize(
    ("command", "old", "new"),
    [(("apply", INLINE), OLD, NEW), (("check", "--fix"), WRONG, RIGHT)],
    ids=["apply", "fix"],
)


@writers
def test_only_the_folder_is_edited_and_the_rest_is_named(run, repo, command, old, new):
    paths = ("sub/Dockerfile", "subway/Dockerfile", "Dockerfile")
    repo.commit(dict.fromkeys(paths, old))
    result = run(*command, folder="sub")
    assert [*map(repo.read, paths)] == [new, old, old]
    assert "outside sub/: Dockerfile, subway/Dockerfile" in result.out + result.err


@cases("options", {"the working tree": [], "a commit": ["--ref=HEAD"]})
def test_a_plan_in_a_folder_shows_what_apply_would_write(upgrader, repo, monkeypatch, options):
    repo.commit({"sub/Dockerfile": OLD, "Dockerfile": OLD, RULE: UPGRADE})
    monkeypatch.chdir(repo.path / "sub")
    result = upgrader("plan", "--offline", "--format=diff", *options)
    assert [line for line in result.out.splitlines() if "+++" in line] == ["+++ b/sub/Dockerfile"]
    assert "outside sub/: Dockerfile" in result.err


@writers
def test_untracked_files_are_never_written(run, repo, command, old, new):
    repo.commit({"Dockerfile": old})
    repo.write({"Dockerfile.bak": old, "staged/Dockerfile": old})
    repo.git("add", "staged")
    assert run(*command).status == 0
    assert [*map(repo.read, ("Dockerfile", "staged/Dockerfile", "Dockerfile.bak"))] == [
        new,
        new,
        old,
    ]


def test_untracked_files_are_listed_and_an_untracked_rule_counts(run, repo):
    repo.commit({"Dockerfile": OLD})
    repo.write({"Dockerfile.bak": OLD, "Dockerfile.new": NEW, RULE: UPGRADE})
    assert "because untracked: Dockerfile.bak. " in run("apply").out
    assert repo.read("Dockerfile") == NEW


@cases("options", {"the whole tree": [], "since HEAD": ["--since=HEAD"]})
def test_the_hooks_do_not_judge_untracked_files(run, repo, options):
    repo.commit({"Dockerfile": NEW})
    repo.write({"Dockerfile.bak": WRONG})
    assert run("check", *options).status == 0
    repo.git("add", "Dockerfile.bak")
    assert run("check", *options).status == 1


@as_root
@writers
def test_a_checkout_that_git_refuses_is_no_plain_folder(run, repo, monkeypatch, command, old, new):
    monkeypatch.delenv("SUDO_UID", raising=False)
    repo.commit({".gitignore": "build/\n", "build/Dockerfile": old})
    os.chown(repo.path, 1234, 1234)
    result = run(*command)
    assert (result.status, repo.read("build/Dockerfile")) == (2, old)
    assert "safe.directory" in result.err


@pytest.mark.parametrize("damaged", [".git/index", ".git/config"])
def test_nor_is_a_damaged_one(run, repo, damaged):
    repo.commit({"Dockerfile": OLD})
    repo.write({damaged: "[garbage"})
    result = run("apply", INLINE)
    assert (result.status, "git cannot read" in result.err, repo.read("Dockerfile")) == (
        2,
        True,
        OLD,
    )


@as_root
@writers
def test_a_file_keeps_its_owner_and_mode(run, repo, command, old, new):
    repo.commit({"Dockerfile": old})
    os.chown(file := repo.path / "Dockerfile", 1234, 4321)
    file.chmod(0o2775)
    run(*command)
    status = file.stat()
    assert (repo.read("Dockerfile"), status.st_uid, status.st_gid) == (new, 1234, 4321)
    assert status.st_mode & 0o7777 == 0o2775


@writers
@pytest.mark.parametrize("added", [False, True], ids=["unmerged", "marks left after git add"])
def test_a_merge_conflict_is_refused(run, repo, command, old, new, added):
    repo.commit({"Dockerfile": old + "RUN a\n"})
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({"Dockerfile": old + "RUN b\n"})
    repo.git("switch", "--quiet", "main")
    repo.commit({"Dockerfile": old + "RUN c\n"})
    with pytest.raises(AssertionError):
        repo.git("merge", "other")
    if added:
        repo.git("add", "Dockerfile")
    before = repo.read("Dockerfile")
    result = run(*command)
    assert (result.status, repo.read("Dockerfile")) == (2, before)
    assert "merge conflict in Dockerfile" in result.err


@pytest.mark.parametrize("named", [True, False], ids=["the rule that runs", "another rule"])
def test_a_rule_is_never_edited_wherever_it_is_kept(run, repo, named):
    rule = UPGRADE + "keep:\n  - path: old/Dockerfile\n    text: nvidia/cuda:11.8.0-devel\n"
    repo.commit({"ci/cuda.yml": rule, "Dockerfile": OLD, "old/Dockerfile": OLD})
    for _ in range(2):
        assert run("apply", repo.path / "ci/cuda.yml" if named else INLINE).status == 0
    assert (repo.read("ci/cuda.yml"), repo.read("Dockerfile")) == (rule, NEW)
    assert repo.read("old/Dockerfile") == (OLD if named else NEW)


def test_nor_is_a_toolkit_but_a_look_alike_is(run, repo):
    toolkit = "toolkit: cuda\nspellings:\n  - {text: 'x{dotted}', near: nvidia/cuda:11.8.0-devel-ubuntu22.04}\n"
    values = "upgrade: true\nimage: nvidia/cuda:11.8.0-devel-ubuntu22.04\n"
    repo.commit({"shared/cuda.yml": toolkit, "values.yml": values})
    run("apply", INLINE)
    assert (repo.read("shared/cuda.yml"), "12.4.1" in repo.read("values.yml")) == (toolkit, True)


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege")
@pytest.mark.parametrize("link", [".github", ".github/workflows"])
def test_init_writes_through_no_symlink(run, repo, tmp_path, link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (repo.path / link).parent.mkdir(exist_ok=True)
    (repo.path / link).symlink_to(elsewhere)
    result = run("init", "--action=acme/upgrader@v1")
    assert (result.status, f"{link}: is a symbolic link" in result.err) == (2, True)
    assert not [*elsewhere.iterdir(), *repo.path.glob(".github/*.yml")]
