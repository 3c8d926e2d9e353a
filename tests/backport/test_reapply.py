"""Where a cherry-pick conflicts, the upgrade is made again, or it stops and says why."""

import random

import pytest

from tests.backport.support import dockerfile
from tests.cases import cases
from upgrader.backport.merge import merge_file
from upgrader.backport.words import merge_line

CI = ".github/workflows/ci.yml"


def go(version, rest=""):
    return f"ARG GOLANG_VERSION={version}\n{rest}FROM golang:${{GOLANG_VERSION}}\n"


def jobs(**versions):
    text = "on: push\njobs:\n"
    for name, version in versions.items():
        text += f"  {name}:\n    env:\n      GO_VERSION: {version}\n"
    return text


@pytest.mark.parametrize(
    ("old", "new", "own"),
    [
        pytest.param("go: 1.24.4", "go: 1.24.5", "go: 1.23.10", id="an older series"),
        pytest.param("go: 1.24.4", "go: 1.24.5", "go: 1.25.0", id="a newer series"),
        pytest.param("cuda: 11.8", "cuda: 12.4", "cuda: 10.2", id="older than the start"),
        pytest.param("apt cuda-11-2", "apt cuda-11-8", "apt cuda-10-2", id="half a version"),
        pytest.param("timeout: 10", "timeout: 30", "timeout: 20", id="a plain number"),
        pytest.param("go: 1.24.5", "go: 1.24.4", "go: 1.24.6", id="a revert"),
        pytest.param(
            "FROM cuda:12.4.0-ubuntu22.04",
            "FROM cuda:12.4.1-ubuntu22.04",
            "FROM cuda:12.4.0-ubuntu18.04",
            id="a tag that nobody wrote",
        ),
        pytest.param("a >=2.5,<2.6", "a >=2.6,<2.7", "a>=2.4,<2.5", id="another range"),
        pytest.param(*(f"SHA256={digit * 64}" for digit in "abc"), id="another checksum"),
        pytest.param("py: [3.9, 3.10]", "py: [3.10, 3.11]", "py: [3.8, 3.9]", id="a rotation"),
    ],
)
def test_a_line_that_must_not_change(old, new, own):
    merged = merge_line(old, new, own)
    assert merged.line == own
    assert merged.trouble


@cases(
    ("old", "new", "own", "expected"),
    {
        "an older patch, with its own indent and comment": (
            "go: 1.24.4",
            "go: 1.24.5",
            "  go: '1.24.1' # why",
            "  go: '1.24.5' # why",
        ),
        "a newer patch stays": ("go: 1.24.4", "go: 1.24.5", "go: 1.24.9", "go: 1.24.9"),
        "a bare series stays": ("go: 1.24.4", "go: 1.24.5", "go: 1.24", "go: 1.24"),
        "a version between old and new": ("cuda: 12.1", "cuda: 12.4", "cuda: 12.2", "cuda: 12.4"),
        "only the list's member of that series": (
            "go: [1.24.4]",
            "go: [1.24.5]",
            "go: [1.23.1, 1.24.2]",
            "go: [1.23.1, 1.24.5]",
        ),
        "a list that has the new version": (
            "go: [1.24.4]",
            "go: [1.24.5]",
            "go: [1.24.4, 1.24.5]",
            "go: [1.24.4, 1.24.5]",
        ),
        "only the name that moved, in another order": (
            "a = 1.2; b = 1.2",
            "a = 1.3; b = 1.2",
            "b = 1.2; a = 1.2",
            "b = 1.2; a = 1.3",
        ),
        "both bounds, with other spacing": (
            "torch >=2.5,<2.6",
            "torch >=2.6,<2.7",
            "torch>=2.5, <2.6",
            "torch>=2.6, <2.7",
        ),
        "an older action": ("- uses: a/b@v3", "- uses: a/b@v4", "  uses: a/b@v2", "  uses: a/b@v4"),
        "a commit with its comment": (
            f"uses: a/b@{'a' * 40} # v4.1.2",
            f"uses: a/b@{'b' * 40} # v4.2.0",
            f"uses: a/b@{'c' * 40} # v4.0.0",
            f"uses: a/b@{'b' * 40} # v4.2.0",
        ),
        "a word that is no version": (
            "os: [mac, old, win]",
            "os: [mac, new, win]",
            "os: [bsd, old, win]",
            "os: [bsd, new, win]",
        ),
    },
)
def test_a_line_that_takes_the_change(old, new, own, expected):
    merged = merge_line(old, new, own)
    assert (merged.line, merged.trouble) == (expected, "")


@pytest.mark.parametrize("seed", range(40))
def test_merging_agrees_with_each_side_and_keeps_the_branchs_other_lines(seed):
    chance = random.Random(seed)
    names = ["".join(chance.choices("abcdefgh", k=8)) for _ in range(12)]
    base = [f"{name}==1.{chance.randrange(9)}.2\n" for name in names]
    theirs = [line.replace(".2\n", ".5\n") if chance.random() < 0.5 else line for line in base]
    ours, expected = [], []
    for old, new in zip(base, theirs, strict=True):
        extra = ["# only on the branch\n"] * (chance.random() < 0.3)
        here = chance.random() < 0.8
        ours += extra + [old] * here
        expected += extra + [new] * here
    end = chance.choice(["\n", "\r\n"])
    base, theirs = "".join(base), "".join(theirs)
    ours, expected = ("".join(lines).replace("\n", end) for lines in (ours, expected))
    assert merge_file(base, base, theirs).text == theirs
    assert merge_file(base, ours, base).text == ours
    assert merge_file(base, ours, theirs).text == expected
    assert merge_file(base, expected, theirs).text == expected


def test_a_differing_neighbour_and_a_missing_file(carried, repo):
    result = carried(
        {"Dockerfile": dockerfile(), "Dockerfile.new": dockerfile(), "notes.txt": "a\n"},
        {"Dockerfile": dockerfile(packages="curl"), "Dockerfile.new": None},
        {name: dockerfile("12.4.1") for name in ("Dockerfile", "Dockerfile.new")}
        | {"notes.txt": "b\n"},
    )
    assert result["outcome"] == "reapplied"
    assert repo.read("Dockerfile") == dockerfile("12.4.1", "curl")
    assert repo.read("notes.txt") == "b\n"
    assert not (repo.path / "Dockerfile.new").exists()
    assert [note["path"] for note in result["skipped"]] == ["Dockerfile.new"]
    assert f"(cherry picked from commit {repo.git('rev-parse', 'main')})" in repo.git("log", "-1")


def test_another_starting_version_and_a_file_that_only_the_branch_has(carried, repo):
    carried(
        {"Dockerfile": go("1.24.4")},
        {"Dockerfile": go("1.24.2"), "Dockerfile.old": go("1.24.2"), "Dockerfile.x": go("1.24.1")},
        {"Dockerfile": go("1.24.5")},
    )
    assert repo.read("Dockerfile") == repo.read("Dockerfile.old") == go("1.24.5")
    assert repo.read("Dockerfile.x") == go("1.24.1")


def test_another_series_stops_and_asks(carried):
    result = carried(*({"Dockerfile": go(version)} for version in ("1.24.4", "1.23.10", "1.24.5")))
    assert (result["outcome"], result["diff"], result["pull"]) == ("conflict", "", None)
    assert "1.23.10" in result["conflicts"][0]["reason"]


def test_the_branchs_series_moves_if_the_commit_moves_it_elsewhere(carried, repo):
    carried(
        {"Dockerfile": go("1.24.4"), CI: jobs(old="1.23.10")},
        {"Dockerfile": go("1.23.10")},
        {"Dockerfile": go("1.24.5"), CI: jobs(old="1.23.11")},
    )
    assert repo.read("Dockerfile") == go("1.23.11")


def test_a_job_that_the_commit_spared_is_spared(carried, repo):
    carried(
        {CI: jobs(linux="1.24.4", windows="1.24.4"), "Dockerfile": go("1.24.4")},
        {CI: jobs(windows="1.24.4"), "Dockerfile": go("1.24.4", "ARG A\n")},
        {CI: jobs(linux="1.24.5", windows="1.24.4"), "Dockerfile": go("1.24.5")},
    )
    assert repo.read(CI) == jobs(windows="1.24.4")
    assert repo.read("Dockerfile") == go("1.24.5", "ARG A\n")


def test_the_branchs_keep_comment_holds(carried, repo):
    kept = "# upgrader: keep\n" + go("1.24.4", "ARG A\n")
    files = ("Dockerfile", "Dockerfile.b")
    carried(
        dict.fromkeys(files, go("1.24.4")), {"Dockerfile": kept}, dict.fromkeys(files, go("1.24.5"))
    )
    assert (repo.read("Dockerfile"), repo.read("Dockerfile.b")) == (kept, go("1.24.5"))


def test_line_ends_a_byte_order_mark_and_the_mode_stay(carried, repo):
    def saved(version):
        return b"\xef\xbb\xbf" + go(version).replace("\n", "\r\n").encode().rstrip()

    carried(
        {"Dockerfile": go("1.24.4")}, {"Dockerfile": saved("1.24.4")}, {"Dockerfile": go("1.24.5")}
    )
    assert (repo.path / "Dockerfile").read_bytes() == saved("1.24.5")


def test_other_hunks_come_along(carried, repo):
    carried(
        {"Dockerfile": go("1.24.4") + "RUN a\nRUN b\n"},
        {"Dockerfile": go("1.24.3") + "RUN a\nRUN b\n"},
        {"Dockerfile": go("1.24.5") + "RUN a\nENV GOFLAGS=-mod=mod\nRUN b\n"},
    )
    assert repo.read("Dockerfile") == go("1.24.5") + "RUN a\nENV GOFLAGS=-mod=mod\nRUN b\n"


def test_a_name_that_no_toolkit_describes_moves_in_the_whole_file(carried, repo):
    def script(box, version, rest=""):
        return f"#!/bin/sh\nup fedora/{box}-base\nget tool {version}\n{rest}"

    result = carried(
        {"vm.sh": script(41, "1.2.3")},
        {"vm.sh": script(41, "1.2.3", "down fedora/41-base\nget other 1.2.3\n")},
        {"vm.sh": script(43, "1.2.4")},
    )
    assert repo.read("vm.sh") == script(43, "1.2.4", "down fedora/43-base\nget other 1.2.3\n")
    assert [note["line"] for note in result["left"]] == [5]


def test_an_inferred_upgrade_writes_no_tag_that_was_never_published(carried):
    old = dockerfile().replace("22.04", "18.04")
    result = carried(*({"Dockerfile": text} for text in (dockerfile(), old, dockerfile("12.4.1"))))
    assert result["outcome"] == "conflict"


def test_program_source_is_never_merged_by_line(carried):
    result = carried(
        {"a.py": "A = 1\nB = 1\n"}, {"a.py": "A = 1\nB = 2\n"}, {"a.py": "A = 2\nB = 1\n"}
    )
    assert (result["outcome"], result["conflicts"][0]["path"]) == ("conflict", "a.py")


def test_only_an_upgrade_may_lose_a_part(carried):
    result = carried({"a.py": "a\n", "b.py": "b\n"}, {"b.py": None}, {"a.py": "x\n", "b.py": "y\n"})
    assert (result["outcome"], result["conflicts"][0]["path"]) == ("conflict", "b.py")


def test_an_upgrade_with_no_place_at_all_is_not_called_present(carried):
    result = carried(
        {"Dockerfile": go("1.24.4")}, {"Dockerfile": None}, {"Dockerfile": go("1.24.5")}
    )
    assert result["outcome"] == "conflict"


@cases(
    "own",
    {
        "the same change": go("1.24.5"),
        "the same change beside another": go("1.24.5", "ARG A\n"),
        "a newer patch": go("1.24.7"),
    },
)
def test_already_there_is_no_conflict(carried, own):
    result = carried(
        {"Dockerfile": go("1.24.4")}, {"Dockerfile": own}, {"Dockerfile": go("1.24.5")}
    )
    assert (result["outcome"], result["pull"]) == ("present", None)


def test_a_clean_pick_lists_what_it_leaves(carried, repo):
    result = carried(
        {"Dockerfile": go("1.24.4")}, {"Dockerfile.old": go("1.24.4")}, {"Dockerfile": go("1.24.5")}
    )
    assert result["outcome"] == "picked"
    assert [note["path"] for note in result["left"]] == ["Dockerfile.old"]
    assert repo.read("Dockerfile.old") == go("1.24.4")
