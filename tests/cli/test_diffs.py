"""Diffs that git takes, and that read as a reviewer expects."""

import random

import pytest

from tests.cases import cases
from upgrader.plan.diff import splice, unified_diff
from upgrader.plan.model import Edit, FileChange


def git_apply(repo, changes):
    (patch := repo.path.parent / "patch").write_bytes(
        unified_diff(changes).encode(errors="surrogateescape")
    )
    repo.git("apply", patch)


@pytest.mark.parametrize("new", [b"1\n", b"2\n"], ids=["same content", "new content"])
@cases("name", {"a new folder": "new/name", "a space and an accent": "with space/é"})
def test_git_takes_a_rename(repo, name, new):
    repo.commit({"old/a b": "1\n", "z": "1\n"})
    git_apply(repo, [FileChange("old/a b", b"1\n", new, name), FileChange("z", b"1\n", b"3\n")])
    assert (repo.read(name), repo.read("z")) == (new.decode(), "3\n")
    assert not (repo.path / "old").exists()


def test_git_takes_random_changes(repo):
    chance, lines = random.Random(1), [b"- a\n", b"  b\n", b"  c\n", b"\n", b"}\n", b"d\r\n"]
    changes = []
    for number in range(400):
        new = list(old := chance.choices(lines, k=chance.randrange(1, 40)))
        for _ in range(chance.randrange(1, 5)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randrange(3)] = chance.choices(lines, k=chance.randrange(3))
        if new != old:
            changes.append(FileChange(str(number), b"".join(old), b"".join(new)))
    repo.write({change.path: change.old for change in changes})
    git_apply(repo, changes)
    assert [c.path for c in changes if repo.read(c.path) != c.new.decode()] == []


@cases(
    "row",
    {
        "the version last": "  - os: linux\n    python: {}\n",
        "the version in the middle": "  - os: linux\n    python: {}\n    gpu: true\n",
        "the version first": "  - python: {}\n    gpu: true\n",
        "JSON": '  {{\n    "python": {}\n  }},\n',
        "one line": "  - {}\n",
    },
)
@cases(
    ("old", "new"),
    {
        "the first row goes": ("123", "23"),
        "the middle row goes": ("123", "13"),
        "the last row goes": ("123", "12"),
        "a row comes in the middle": ("13", "123"),
        "a row comes last": ("12", "123"),
    },
)
def test_a_row_is_shown_whole(row, old, new):
    before, after = (
        f"rows:\n{''.join(map(row.format, side))}end:\n".encode() for side in (old, new)
    )
    shown = unified_diff([FileChange("f", before, after)], context=0).splitlines(keepends=True)[4:]
    (odd,) = set(old) ^ set(new)
    assert "".join(line[1:] for line in shown) == row.format(odd)


def test_a_rotated_list_does_not_change_every_line():
    diff = unified_diff([FileChange("f", b"- 1\n- 2\n- 3\n", b"- 2\n- 3\n- 4\n")])
    assert diff.splitlines()[4:] == ["-- 1", " - 2", " - 3", "+- 4"]


def test_git_takes_random_edits(repo):
    chance, changes = random.Random(2), []
    for name in map(str, range(400)):
        old = "".join(chance.choices("ab\n", k=chance.randrange(1, 60)))
        ends = sorted(chance.choices(range(len(old) + 1), k=2 * chance.randrange(1, 6)))
        spans = dict.fromkeys(zip(ends[::2], ends[1::2], strict=True))
        edits = [
            Edit(name, *s, "".join(chance.choices("ab\n", k=chance.randrange(4)))) for s in spans
        ]
        if (new := splice(old, edits)) != old:
            changes.append(FileChange(name, old.encode(), new.encode(), edits=tuple(edits)))
    repo.write({change.path: change.old for change in changes})
    git_apply(repo, changes)
    assert [c.path for c in changes if repo.read(c.path) != c.new.decode()] == []


@cases(
    ("rule", "shown"), {"drop": ("drop:python@3.11", "3.11"), "add": ("add:python@3.13", "3.13")}
)
def test_rows_are_shown_whole_in_a_long_matrix(run, repo, rule, shown):
    row = '          - python: "{}"\n            target: part-{:03}\n'
    rows = "".join(row.format(v, number) for number in range(80) for v in ("3.11", "3.12"))
    head = "jobs:\n  test:\n    strategy:\n      matrix:\n        include:\n"
    repo.commit({".github/workflows/ci.yml": head + rows})
    lines = run("plan", rule, "--format=diff").out.splitlines(keepends=True)[3:]
    changed = "".join(line[1:] for line in lines if line[0] in "+-")
    assert changed == "".join(row.format(shown, number) for number in range(80))
