"""Where branches live: the protocol, and the user's own repository."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from upgrader.errors import UpgraderError
from upgrader.git.repository import Repository
from upgrader.git.tree import Tree, commit_tree, git_output


class BranchMovedError(UpgraderError):
    """The lease failed: someone else changed the branch since it was read."""

    def __init__(self, branch: str) -> None:
        super().__init__(f"{branch} changed during this run. The next run will look again.")


class Branches(Protocol):
    repository: Repository
    default: str
    heads: dict[str, str]  # commits by branch name, as of `refresh` and our own moves

    def refresh(self) -> None: ...

    def fetch(self, commits: Iterable[str], depth: int = 2) -> None:
        """Have these commits (or refs, like `refs/pull/1/head`), each with `depth` commits."""

    def tree(self, commit: str) -> Tree:
        """The files of a commit or tree that was fetched or made here."""

    def move(self, branch: str, commit: str | None) -> None:
        """Set or delete the branch, only if it still is where `heads` says."""


class LocalBranches:
    def __init__(self, folder: Path) -> None:
        if not git_output(folder, "rev-parse", "--verify", "--quiet", "HEAD"):
            raise UpgraderError(
                f"'{folder}' is no git repository with a commit, so it can have no branches. "
                "Commit first, or use 'upgrader apply'."
            )
        self.repository = Repository(folder)
        self.refresh()

    def refresh(self) -> None:
        self._own = self._refs("refs/heads/")
        # A release branch that was never checked out can still be a base.
        self.heads = self._refs("refs/remotes/origin/") | self._own
        self.heads.pop("HEAD", None)
        self.default = self.repository.git("branch", "--show-current") or "HEAD"
        if self.default == "HEAD":
            self.heads["HEAD"] = self.repository.git("rev-parse", "HEAD")
        if self.default.startswith("upgrader/"):
            raise UpgraderError(f"{self.default} is checked out. Switch to its base branch first.")

    def fetch(self, commits: Iterable[str], depth: int = 2) -> None:
        """Everything is here already."""

    def tree(self, commit: str) -> Tree:
        return commit_tree(self.repository.path, commit)

    def move(self, branch: str, commit: str | None) -> None:
        ref = f"refs/heads/{branch}"
        if f"branch {ref}" in self.repository.git("worktree", "list", "--porcelain").split("\n"):
            raise UpgraderError(f"{branch} is checked out. Switch to another branch first.")
        target = (ref, commit) if commit else ("-d", ref)
        self.repository.git("update-ref", *target, self._own.get(branch, ""))
        for heads in (self.heads, self._own):
            heads.pop(branch, None)
            heads.update({branch: commit} if commit else {})

    def _refs(self, prefix: str) -> dict[str, str]:
        lines = self.repository.git("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        pairs = (line.split(" ") for line in lines.split("\n") if line)
        return {ref.removeprefix(prefix): sha for ref, sha in pairs}
