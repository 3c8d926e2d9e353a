"""A cherry-pick without an index or a work tree."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from upgrader.errors import UpgraderError
from upgrader.git.repository import Commit, Repository


@dataclass(frozen=True)
class Sides:
    """The blobs of a file that conflicts. None where that side has no such file."""

    base: str | None = None
    ours: str | None = None
    theirs: str | None = None


@dataclass(frozen=True)
class Picked:
    tree: str  # with markers in the files that conflict
    conflicts: Mapping[str, Sides]


def pick(repository: Repository, commit: Commit, onto: str) -> Picked:
    """Apply what the commit changed against its first parent to the commit `onto`."""
    # Stand-ins make that parent the merge base, however little history is here.
    root = repository.write_commit(f"{commit.parents[0]}^{{tree}}", [], "base")
    ours = repository.write_commit(f"{onto}^{{tree}}", [root], "ours")
    theirs = repository.write_commit(commit.tree, [root], "theirs")
    done = repository.attempt("merge-tree", "--write-tree", "--no-messages", "-z", ours, theirs)
    if done.status > 1 or not done.out:
        raise UpgraderError(f"git merge-tree failed; it needs git 2.38 or later: {done.err}")
    tree, *entries = filter(None, os.fsdecode(done.out).split("\0"))
    stages: dict[str, dict[str, str]] = {}
    for entry in entries:
        head, _, path = entry.partition("\t")
        _, blob, stage = head.split()
        stages.setdefault(path, {})[stage] = blob
    return Picked(tree, {path: Sides(*map(blobs.get, "123")) for path, blobs in stages.items()})
