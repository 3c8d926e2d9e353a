"""`plan` and `apply` on real repositories, with files as users really save them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cases import cases

DOCKERFILE = "FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\nENV CUDA_HOME=/usr/local/cuda-12.1\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and symlinks")


def moved(data):
    return data.replace(b"12.1.1", b"12.4.1").replace(b"12.1", b"12.4")


@pytest.fixture
def run(repo, upgrader):
    return lambda command, *more: upgrader(
        command, "cuda@12.4", "-C", repo.path, "--offline", *more
    )


def test_the_text_has_questions_then_edits_then_what_stays(repo, run):
    script = "# CUDA 12.1 is slow\n[ $CUDA = 12.1 ] && fast\n"
    repo.commit({"Dockerfile": DOCKERFILE, "a.sh": script})
    result = run("plan")
    assert (result.status, repo.git("status", "--short")) == (1, "")
    assert result.out == (
        "Upgrade CUDA to 12.4  (cuda-12.4)\n"
        "\nQuestions\n"
        " 1. This test does not cover CUDA 12.4. Should it get what 12.1 gets?\n"
        "    a.sh:2  [ $CUDA = 12.1 ] && fast\n"
        "    → Add 12.4 by hand, or put '# upgrader: keep' on the line above.\n"
        "\nEdits\n"
        "  Dockerfile\n"
        "      1 - FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\n"
        "        + FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n"
        "      2 - ENV CUDA_HOME=/usr/local/cuda-12.1\n"
        "        + ENV CUDA_HOME=/usr/local/cuda-12.4\n"
        "\nLeft alone\n"
        "    1 \u00d7 a comment  a.sh:1\n"
        "\n2 lines in 1 file, 1 question.\n"
    )


def test_explain_shows_the_evidence(repo, upgrader):
    repo.commit({"a.sh": "case $v in\n cu102)\n  get libcudnn7 ;;\nesac\n"})
    out = upgrader("plan", "cudnn-8", "-C", repo.path, "--offline", "--explain").out
    assert "CUDA is 10.2 here: case label, line 2" in out


def test_colour_is_for_terminals_and_control_characters_are_for_nobody(repo, run, monkeypatch):
    repo.write({"a.sh": b"CUDA=12.1 # \x1b]0;title\x07\n"})
    assert "\x1b" not in run("plan").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    out = run("plan").out
    assert "\x1b[" in out
    assert "\x1b]" not in out


ORDINARY = {
    "crlf": ("Dockerfile", b"FROM a\r\nRUN x \\\r\n  && get cuda-12.1\r\nENV CUDA=12.1\r\n"),
    "mixed line ends": ("a.yml", b"a: 1\r\ncuda: 12.1\nb:\r\n  cuda: 12.1\r\n"),
    "bom": ("Dockerfile", b"\xef\xbb\xbfARG CUDA=12.1\nFROM a\n"),
    "bom in yaml": ("a.yml", b"\xef\xbb\xbfcuda: 12.1\nb: 2\n"),
    "crlf script": ("a.sh", b"if true; then\r\n  CUDA=12.1\r\nfi\r\n"),
    "latin-1": ("a.yml", b"# caf\xe9\nname: \xfcber\ncuda: 12.1\n"),
    "utf-8": ("a.sh", "echo '→ ü'; CUDA=12.1 # ñ\n".encode()),
    "shell in a Dockerfile": (
        "Dockerfile",
        b'FROM a\nSHELL ["sh"]\nENV A="${B%%.*}"\nRUN a || \\\n  [[ b ]] && get cuda-12.1\n',
    ),
    "tabs": ("Dockerfile", b"FROM\ta\nENV\tCUDA_VERSION\t12.1\n"),
    "no final newline": ("a.sh", b"CUDA=12.1"),
    "lower case": ("dockerfile", b"from a as b\nenv cuda_version 12.1\n"),
    "escape": ("Dockerfile", b"# escape=`\nFROM a\nRUN dir C:\\CUDA\\v12.1\\ `\n  && x\n"),
    "anchors": ("a.yml", b"a: &x {cuda: 12.1}\nb: {<<: *x}\n"),
    "flow style": ("a.yml", b"{jobs: {a: {env: {CUDA_VERSION: '12.1'}}}}\n"),
    "documents": ("a.yml", b"---\ncuda: 12.1\n---\ncuda: 12.1\n...\n"),
    "jinja": (
        "meta.yaml",
        b'{% set cuda = "12.1" %}\n{% if x %}\na: {{ b }}\n{% endif %}\ncuda: 12.1\n',
    ),
    "helm": (
        "a.yaml",
        b"{{- if .Values.gpu }}\nimage: {{ .Values.x }}:1\ncuda: 12.1\n{{- end }}\n",
    ),
    "spaces": ("my ci/a b.sh", b"CUDA=12.1\n"),
    "accents": ("intégration/é.sh", b"CUDA=12.1\n"),
    "leading dash": ("-rf.sh", b"CUDA=12.1\n"),
}


@pytest.mark.parametrize(("path", "data"), ORDINARY.values(), ids=ORDINARY)
def test_ordinary_files(repo, run, path, data):
    repo.commit({path: data})
    diff = run("plan", "--ref", "HEAD", "--format", "json").json["plans"][0]["diff"]
    patch = diff.encode(errors="surrogateescape")
    subprocess.run(["git", "apply", "--cached", "-"], cwd=repo.path, input=patch, check=True)
    assert run("apply").status == 0
    assert (repo.path / path).read_bytes() == moved(data)
    assert repo.git("diff") == ""
    assert run("plan", "--format", "diff").out == ""


@posix_only
def test_modes_stay_and_symlinks_and_submodules_are_not_followed(repo, run, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.sh").write_text("CUDA=12.1\n")
    repo.commit({"run.sh": "CUDA=12.1\n", "was/a.sh": "CUDA=12.1\n"})
    (repo.path / "run.sh").chmod(0o755)
    (repo.path / "link.sh").symlink_to(outside / "a.sh")
    repo.write({"was/a.sh": None, "module/a.sh": "CUDA=12.1\n"})
    (repo.path / "was").rmdir()
    (repo.path / "was").symlink_to(outside)
    repo.git("init", "--quiet", "module")
    assert run("apply").status == 0
    assert (repo.read("run.sh"), os.access(repo.path / "run.sh", os.X_OK)) == ("CUDA=12.4\n", True)
    assert (outside / "a.sh").read_text() == repo.read("module/a.sh") == "CUDA=12.1\n"


def test_apply_writes_all_files_or_none(repo, run, monkeypatch):
    repo.commit({"a.sh": "CUDA=12.1\n", "b.sh": "CUDA=12.1\n"})
    replace = Path.replace

    def refuse_b(self, target):
        if target.name == "b.sh":
            raise PermissionError(13, "Permission denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refuse_b)
    result = run("apply")
    assert (result.status, repo.git("status", "--short")) == (2, "")
    assert "b.sh: cannot be written: Permission denied. No file was changed." in result.err


def test_uncommitted_work_is_kept_and_dry_run_writes_nothing(repo, run):
    repo.commit({"a.sh": "CUDA=12.1\n", "gone.sh": "CUDA=12.1\n"})
    repo.git("checkout", "--quiet", "--detach")
    repo.write({"a.sh": "CUDA=12.1\nmine\n", "new.sh": "CUDA=12.1\n", "gone.sh": None})
    run("apply", "--dry-run")
    assert repo.read("a.sh") == "CUDA=12.1\nmine\n"
    run("apply")
    assert (repo.read("a.sh"), repo.read("new.sh")) == ("CUDA=12.4\nmine\n", "CUDA=12.1\n")


def test_two_rules_on_one_line_both_apply(repo, run):
    repo.commit({"Dockerfile": "FROM nvidia/cuda:12.1.1-devel-ubuntu20.04\n"})
    diff = run("plan", "ubuntu@22.04", "--format", "diff").out
    subprocess.run(
        ["git", "apply", "--cached", "-"], cwd=repo.path, input=diff.encode(), check=True
    )
    run("apply", "ubuntu@22.04")
    assert repo.read("Dockerfile") == "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n"
    assert repo.git("diff") == ""


@pytest.mark.parametrize("form", ["linked", "shallow", "bare", "plain", "subfolder"])
def test_forms_of_repository(repo, upgrader, tmp_path, form):
    repo.commit({"ci/Dockerfile": DOCKERFILE})
    other = tmp_path / "other"
    if form == "linked":
        repo.git("worktree", "add", "--quiet", "--detach", other)
    elif form == "plain":
        (other / "ci").mkdir(parents=True)
        (other / "ci/Dockerfile").write_text(DOCKERFILE)
    elif form == "subfolder":
        other = repo.path / "ci"
    else:
        repo.git(
            "clone", "--quiet", {"bare": "--bare"}.get(form, "--depth=1"), repo.path.as_uri(), other
        )
    result = upgrader("plan", "cuda@12.4", "-C", other, "--offline", "--format", "json")
    assert {m["path"] for m in result.json["plans"][0]["mentions"]} == {"ci/Dockerfile"}


def test_an_empty_repository_and_a_bad_ref(run):
    assert "No build file mentions it" in run("plan").out
    assert run("plan", "--ref", "nope").err.startswith("error: 'nope' is no commit")


@pytest.mark.parametrize(
    ("path", "data", "why"),
    [
        pytest.param("a.ps1", "$cuda = 12.1".encode("utf-16-le"), "UTF-16", id="no BOM"),
        pytest.param("a.sh", b"CUDA=12.1\n" * 420_000, "larger than 4 MiB", id="size"),
        pytest.param("a.sh", b"CUDA=12.1 " * 3_000, "a line of more than", id="line"),
        pytest.param("a.sh", b"CUDA=12.1\n" * 2_001, "more than 2,000 times", id="mentions"),
        pytest.param("a.sh", b"# x\rCUDA=12.1\r", "a bare CR", id="cr"),
        pytest.param("a.yml", b"- " * 300 + b"cuda: 12.1", "nested deeper", id="nesting"),
    ],
)
def test_a_build_file_that_cannot_be_read_is_reported(repo, run, path, data, why):
    repo.commit({path: data})
    result = run("plan")
    assert result.status == 1
    assert f"Not searched: {path}, because it" in result.out
    assert why in result.out


def test_yaml_too_long_to_parse_is_searched_by_line(repo, run):
    repo.commit({"a.yml": b"cuda: 12.1\n" + b"a: b\n" * 33_000})
    (mention,) = run("plan", "--format", "json").json["plans"][0]["mentions"]
    assert (mention["line"], mention["verdict"]) == (1, "change")


def test_aliases_are_never_expanded(repo, run):
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 40))
    repo.commit({"a.yml": f"l0: &l0 {{cuda: 12.1}}\n{levels}"})
    assert run("apply").status == 0
    assert repo.read("a.yml").startswith("l0: &l0 {cuda: 12.4}")


@cases(
    ("arguments", "words"),
    {
        "no arguments": ((), "upgrader scan"),
        "a misspelt command": (("plna",), "Did you mean 'plan'?"),
        "an option before the command": (("-C", "."), "options follow"),
    },
)
def test_the_bare_command_helps(upgrader, arguments, words):
    result = upgrader(*arguments)
    assert words in result.out + result.err
