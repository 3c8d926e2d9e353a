"""Nothing is passed over in silence, and nothing is printed that a runner would obey."""

import os
import re

import pytest

from tests.cases import cases
from tests.cli.support import INLINE, NEW, OLD, RULE, UPGRADE
from upgrader.cli.planning import plan_rules
from upgrader.git.tree import MemoryTree
from upgrader.index.project import Project
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import Settings

WRONG = NEW + "ENV PATH=/usr/local/cuda-11.8/bin\n"
SCRIPT = "\ufeff# Größe ✓ 上\r\ndocker pull nvidia/cuda:{}-devel-ubuntu22.04\r\n"
LEGACY = {"Dockerfile": OLD, "legacy/Dockerfile": OLD}


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_is_edited_and_stays_utf16(run, repo, tmp_path, codec):
    old, new = (SCRIPT.format(version).encode(codec) for version in ("11.8.0", "12.4.1"))
    repo.commit({"pull.ps1": old})
    file = repo.path / "pull.ps1"
    assert "2 - docker pull nvidia/cuda:11.8.0-devel" in run("plan", INLINE).out

    (plan,) = run("plan", INLINE, "--format=json").json["plans"]
    (tmp_path / "patch").write_bytes(plan["diff"].encode(errors="surrogateescape"))
    repo.git("apply", tmp_path / "patch")
    assert file.read_bytes() == new

    repo.git("restore", ".")
    assert (run("apply", INLINE).status, file.read_bytes()) == (0, new)

    repo.git("restore", ".")
    assert "cuda:12.4.1-devel" in run("run", INLINE, "--local").out
    repo.git("switch", "--quiet", "upgrader/cuda-12.4.1")
    assert file.read_bytes() == new


def test_utf16_is_fixed_too(run, repo):
    repo.commit({"Dockerfile": WRONG.encode("utf-16")})
    assert run("check", "--fix").status == 0
    assert (repo.path / "Dockerfile").read_bytes() == WRONG.replace("11.8", "12.4").encode("utf-16")


def test_damaged_utf16_is_reported(run, repo):
    repo.commit({"Dockerfile": OLD.encode("utf-16")[:-1]})
    result = run("apply", INLINE)
    assert (result.status, "Not searched: Dockerfile" in result.out) == (1, True)


def test_a_sparse_checkout_names_what_it_lacks_and_keeps_its_rules(run, repo):
    repo.commit({"here/Dockerfile": OLD, "away/Dockerfile": OLD, RULE: UPGRADE})
    repo.git("sparse-checkout", "set", "here")
    result = run("apply")
    assert (result.status, repo.read("here/Dockerfile")) == (1, NEW)
    assert "away/Dockerfile, because it is outside the sparse checkout" in result.out
    assert "away/Dockerfile was not searched" in run("check", "--since=HEAD").err
    assert run("apply", folder="here").status == 0


def test_check_since_names_an_unread_file_that_the_change_did_not_touch(run, repo):
    repo.commit({"Dockerfile": OLD, "big.sh": OLD + "#\n" * 2_200_000})
    repo.write({"Dockerfile": NEW})
    assert "big.sh was not searched" in run("check", "--since=HEAD").err


@cases(
    ("typo", "words"),
    {
        "a misspelt folder": (
            "exclude: [legcy/]",
            "`legcy/` under 'exclude' matches no file. Did you mean `legacy`?",
        ),
        "braces are no glob": ("exclude: ['{old,legacy}/']", "matches no file"),
        "the wrong letter case": ("keep: [Legacy/Dockerfile]", "Did you mean `legacy/Dockerfile`?"),
        "a text that no line holds": (
            "keep: [{path: legacy/, text: 'cuda:11.9'}]",
            "no line of `legacy/` holds `cuda:11.9`",
        ),
        "a misspelt negation under paths": (
            "paths: [Dockerfile, '!legcy/*']",
            "`!legcy/*` under 'paths'",
        ),
    },
)
def test_a_typo_does_not_get_the_protected_file_edited(run, repo, typo, words):
    repo.commit(LEGACY | {RULE: f"{UPGRADE}{typo}\n"})
    result = run("apply")
    assert (result.status, words in result.out, repo.git("status", "--porcelain")) == (1, True, "")
    assert words in run("run", "--local").out
    assert repo.git("branch", "--list", "upgrader/*") == ""


@cases(
    ("rest", "files"),
    {
        "it is accepted": ("exclude: [gone/]\naccept: [unmatched-path]", {}),
        "git ignores the folder": ("exclude: [build/**]", {".gitignore": "/build/\n"}),
        "it is a submodule": (
            "exclude: [lib/cub]",
            {".gitmodules": '[submodule "cub"]\n\tpath = lib/cub\n'},
        ),
    },
)
def test_a_pattern_may_match_nothing_on_purpose(run, repo, rest, files):
    repo.commit(files | {"Dockerfile": OLD, RULE: UPGRADE + rest})
    assert (run("apply").status, repo.read("Dockerfile")) == (0, NEW)


def test_paths_that_match_nothing_are_named(run, repo):
    repo.commit(LEGACY | {RULE: UPGRADE + "paths: [legcy/]\n"})
    assert "`legcy/` under 'paths' matches no file. Did you mean `legacy`?" in run("plan").out


def test_a_release_branch_may_lack_what_the_rule_excludes(run, repo):
    repo.commit({"Dockerfile": OLD})
    repo.git("branch", "v1")
    settings = {".github/upgrader.yml": "base-branches: [v1]\n"}
    repo.commit(LEGACY | settings | {RULE: UPGRADE + "exclude: [legacy/]\n"})
    run("run", "--local")
    assert repo.git("show", "upgrader/cuda--v1:Dockerfile") == NEW.strip()


@cases(
    ("glob", "edited"),
    {"a folder that the repository lacks": ("third_party/", 2), "a misspelt folder": ("legcy/", 0)},
)
def test_only_a_near_miss_holds_a_shared_rule_up(glob, edited):
    rule = Rulebook(MemoryTree({RULE: f"{UPGRADE}exclude: [{glob}]".encode()})).rule("cuda")
    tree = MemoryTree({path: text.encode() for path, text in LEGACY.items()})
    (plan,) = plan_rules([rule], Project(tree, Rulebook(tree)), Settings(), offline=True)
    assert len(plan.changes) == edited


def test_a_typo_in_the_settings_stops_a_fix(run, repo):
    repo.commit({"legacy/Dockerfile": WRONG, ".github/upgrader.yml": "check: {keep: [legcy/]}\n"})
    result = run("check", "--fix")
    assert (result.status, repo.read("legacy/Dockerfile")) == (2, WRONG)
    assert "`legcy/` under 'keep' matches no file" in result.err


@pytest.mark.skipif(os.name == "nt", reason="no colon in a file's name there")
@cases("colour", {"plain": False, "in colour": True})
@pytest.mark.parametrize("command", ["plan cuda@12.6", "check", "check --format=json", "scan cuda"])
def test_a_runner_obeys_nothing_that_is_printed(run, repo, monkeypatch, command, colour):
    if colour:
        monkeypatch.setenv("FORCE_COLOR", "1")
    text = WRONG.replace("/bin", "/bin A=##[error]x")
    repo.commit({"::warning::##[error]/Dockerfile": text, "##[error].sh": b"\0"})
    result = run(*command.split())
    printed = re.sub(r"\x1b\[[0-9;]*m", "", result.out + result.err)
    assert "warning::" in printed
    assert not re.search(r"(?m)^\s*::|##\[", printed)


def test_sarif_has_what_github_requires(run, repo):
    line = "ENV A=größe PATH=/usr/local/cuda-11.8/bin"
    repo.commit({"Dockerfile": f"\ufeff{NEW}{line}\n"})
    (log,) = run("check", "--format=sarif").json["runs"]
    ((rule,), (result,)) = log["tool"]["driver"]["rules"], log["results"]
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    here, there = (
        result[key][0]["physicalLocation"]["region"] for key in ("locations", "relatedLocations")
    )
    assert (here["startLine"], here["endLine"]) == (2, 2)
    assert line[here["startColumn"] - 1 : here["endColumn"] - 1] == "11.8"
    assert NEW[there["startColumn"] - 1 :].startswith("12.4.1")
