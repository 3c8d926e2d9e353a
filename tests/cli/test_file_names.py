"""Files that are renamed, copied and deleted: in `apply`, in its output, and over several rules."""

import os

import pytest

from tests.cases import cases

PY = "FROM python:{}-slim\nCOPY --from=node:20.1.0 /a /a\n"
ADD, DROP = "add:python@3.13", "drop:python@3.11"
SIBLINGS = {f"docker/py{v}.Dockerfile": PY.format(v) for v in ("3.11", "3.12")}
LONE = {"docker/py3.11/Dockerfile": PY.format("3.11"), "Makefile": "a:\n\tcd docker/py3.11\n"}
posix = pytest.mark.skipif(os.name == "nt", reason="files have no mode there")


def commit_executable(repo, files):
    repo.write(files)
    for path in files:
        (repo.path / path).chmod(0o755)
    repo.git("add", "-A")
    repo.git("commit", "-m", "Start")


def staged(repo):
    repo.git("add", "-A")
    return repo.git("ls-files", "--stage")


def test_a_copy_is_shown_as_the_edits_to_its_model(run, repo):
    repo.commit(SIBLINGS)
    shown = run("apply", ADD).out
    assert "docker/py3.13.Dockerfile  new, a copy of docker/py3.12.Dockerfile" in shown
    assert ("COPY" in shown, "Written: 1 new file." in shown) == (False, True)
    assert repo.git("status", "--porcelain") == "?? docker/py3.13.Dockerfile"
    assert repo.read("docker/py3.13.Dockerfile") == PY.format("3.13")


def test_a_deleted_file_is_named(run, repo):
    repo.commit(SIBLINGS)
    shown = run("apply", DROP).out
    assert "docker/py3.11.Dockerfile  deleted\n" in shown
    assert "Written: 1 deleted file." in shown
    assert not (repo.path / "docker/py3.11.Dockerfile").exists()


def test_a_rename_is_shown_and_leaves_no_folder_behind(run, repo):
    repo.commit(LONE)
    shown = run("apply", "python@3.12").out
    assert "docker/py3.11/Dockerfile → docker/py3.12/Dockerfile" in shown
    assert "2 lines in 2 files, 1 rename." in shown
    assert [path.name for path in (repo.path / "docker").iterdir()] == ["py3.12"]


@cases(
    ("files", "rule", "key", "value"),
    {
        "renamed": (
            LONE,
            "python@3.12",
            "renames",
            {"from": "docker/py3.11/Dockerfile", "to": "docker/py3.12/Dockerfile"},
        ),
        "created": (
            SIBLINGS,
            ADD,
            "created",
            {"path": "docker/py3.13.Dockerfile", "copy_of": "docker/py3.12.Dockerfile"},
        ),
        "deleted": (SIBLINGS, DROP, "deleted", "docker/py3.11.Dockerfile"),
    },
)
def test_json_lists_each_kind(run, repo, files, rule, key, value):
    repo.commit(files)
    (plan,) = run("plan", rule, "--format=json").json["plans"]
    assert {k: plan[k] for k in ("renames", "created", "deleted") if plan[k]} == {key: [value]}


@posix
@pytest.mark.parametrize(
    ("files", "rules"),
    [
        pytest.param(SIBLINGS, [ADD, "node@22.1.0"], id="copied, then edited"),
        pytest.param(SIBLINGS, ["node@22.1.0", ADD], id="edited, then copied"),
        pytest.param(SIBLINGS, [ADD, "add:python@3.14"], id="a copy of a copy"),
        pytest.param(SIBLINGS, [ADD, "drop:python@3.13"], id="copied, then deleted"),
        pytest.param(SIBLINGS, [ADD, "python@3.13..3.14"], id="copied, then renamed"),
        pytest.param(SIBLINGS, ["node@22.1.0", DROP], id="edited, then deleted"),
        pytest.param(SIBLINGS, [DROP, "node@22.1.0"], id="deleted, so not edited"),
        pytest.param(SIBLINGS, ["python@3.12..3.14", ADD], id="renamed, then its twin copied"),
        pytest.param(SIBLINGS, ["python@3.12..3.13", "add:python@3.12"], id="a name is used again"),
        pytest.param(LONE, ["python@3.12", "python@3.12..3.13"], id="renamed twice"),
        pytest.param(LONE, ["python@3.12", "node@22.1.0"], id="renamed, then edited"),
    ],
)
def test_rules_together_and_their_diff_do_what_the_rules_do_one_by_one(run, repo, files, rules):
    commit_executable(repo, files)
    (patch := repo.path.parent / "patch").write_text(run("plan", *rules, "--format=diff").out)
    for rule in rules:
        assert run("apply", rule).status == 0
        one_by_one = staged(repo)
    assert "100644" not in one_by_one
    repo.git("reset", "--hard")
    assert run("apply", *rules).status == 0
    assert staged(repo) == one_by_one
    repo.git("reset", "--hard")
    repo.git("apply", "--allow-empty", patch)
    assert staged(repo) == one_by_one


@posix
def test_a_diff_of_a_commit_has_the_modes_too(run, repo):
    commit_executable(repo, SIBLINGS)
    diff = run("plan", ADD, DROP, "--format=diff", "--ref=HEAD").out
    assert ("new file mode 100755" in diff, "deleted file mode 100755" in diff) == (True, True)


def test_a_copy_keeps_its_models_encoding(run, repo):
    repo.commit({path: text.encode("utf-16") for path, text in SIBLINGS.items()})
    run("apply", ADD, DROP)
    files = {file.name: file.read_bytes() for file in (repo.path / "docker").iterdir()}
    assert files == {f"py{v}.Dockerfile": PY.format(v).encode("utf-16") for v in ("3.12", "3.13")}


def test_an_untracked_file_in_the_way_stops_everything(run, repo):
    repo.commit(SIBLINGS)
    repo.write({"docker/py3.13.Dockerfile": "mine"})
    result = run("apply", ADD, DROP)
    assert (result.status, "exists already" in result.err) == (2, True)
    assert repo.git("status", "--porcelain") == "?? docker/py3.13.Dockerfile"


@cases("rule", {"a rename": "python@3.12..3.13", "a copy": ADD})
def test_no_new_name_may_lie_outside_the_folder(run, repo, rule):
    repo.commit({f"py{v}/Dockerfile": PY.format(v) for v in ("3.11", "3.12")})
    result = run("apply", rule, folder="py3.12")
    assert (result.status, "reaches outside py3.12/" in result.err) == (2, True)
    assert not repo.git("status", "--porcelain")


@posix
@cases("rule", {"a rename": "python@3.12..3.13", "a copy": ADD, "a deletion": "drop:python@3.12"})
@pytest.mark.parametrize("kind", ["link", "large"])
def test_a_folder_with_a_file_that_cannot_be_carried_is_a_question(run, repo, rule, kind):
    repo.write({f"py{v}/Dockerfile": PY.format(v) for v in ("3.11", "3.12")})
    other = repo.path / "py3.12/other"
    other.symlink_to("../py3.11") if kind == "link" else other.write_bytes(bytes(5_000_000))
    before = staged(repo)
    result = run("apply", rule)
    assert (result.status, "'py3.12/other' goes with its folder" in result.out) == (1, True)
    assert staged(repo) == before
