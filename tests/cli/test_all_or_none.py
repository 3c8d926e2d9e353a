"""`apply` changes every file or none, also when it renames and when it is interrupted."""

import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from tests.cases import cases
from tests.cli.support import INLINE, OLD
from upgrader.errors import UpgraderError
from upgrader.git.worktree import Write, write_all

FILES = {"a": "1\n", "old/deep/b": "2\n", "old/c": "3\n", "d": "4\n", "e": "5\n", "gone/g": "7\n"}
WRITES = [
    Write("a", b"1\n", b"one\n"),
    Write("old/deep/b", b"2\n", b"two\n", "new/deep/b"),
    Write("old/c", b"3\n", b"3\n", "new/c"),
    Write("d", b"4\n", b"4\n", "e"),
    Write("e", b"5\n", b"5\n", "d"),
    Write("made/f", None, b"6\n"),
    Write("gone/g", b"7\n", None),
]
# Runs the command, and sends itself a signal just after the second file has been moved.
INTERRUPTED = """
import itertools, os, signal, sys
from upgrader.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
move, calls = os.replace, itertools.count(1)
def replace(*arguments):
    move(*arguments)
    if next(calls) == 2:
        os.kill(os.getpid(), int(sys.argv[1]))
os.replace = replace
sys.exit(main(sys.argv[2:]))
"""


def listing(repo):
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.parts)
    return {p.relative_to(repo.path).as_posix(): p.is_file() and p.read_text() for p in paths}


def test_folders_are_made_and_emptied_ones_removed(repo):
    repo.write(FILES)
    write_all(repo.path, WRITES)
    files = {"a": "one\n", "new/deep/b": "two\n", "new/c": "3\n", "d": "5\n", "e": "4\n"}
    folders = dict.fromkeys(("new", "new/deep", "made"), False)
    assert listing(repo) == files | folders | {"made/f": "6\n"}


@pytest.mark.parametrize("failing", range(len(WRITES) - 1))
def test_a_failure_at_any_move_changes_nothing(repo, monkeypatch, failing):
    repo.write(FILES)
    before, move, calls = listing(repo), os.replace, count()

    def flaky(*arguments):
        if next(calls) == failing:
            raise OSError(5, "Input/output error")
        move(*arguments)

    monkeypatch.setattr(os, "replace", flaky)
    with pytest.raises(UpgraderError, match="No file was changed"):
        write_all(repo.path, WRITES)
    assert listing(repo) == before


@cases(
    ("extra", "error"),
    {
        "a file at the new name": ({"new/c": "mine"}, "exists already"),
        "a file where a folder must go": ({"new": "a file"}, "cannot be"),
        "a file that changed meanwhile": ({"e": "6"}, "meanwhile"),
    },
)
def test_nothing_in_the_way_is_overwritten(repo, extra, error):
    repo.write(FILES | extra)
    before = listing(repo)
    with pytest.raises(UpgraderError, match=error):
        write_all(repo.path, WRITES)
    assert listing(repo) == before


@pytest.mark.skipif(os.name == "nt", reason="a process cannot catch these signals there")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_edit_and_no_temporary_file(repo, name):
    repo.commit({f"{number}/Dockerfile": OLD for number in range(4)})
    number = int(signal.Signals[name])
    command = [sys.executable, "-c", INTERRUPTED, str(number), "apply", INLINE, "--offline"]
    done = subprocess.run([*command, "-C", repo.path], capture_output=True, check=False)
    assert done.returncode == (130 if name == "SIGINT" else -number), done.stderr
    assert not repo.git("status", "--porcelain", "--ignored")
