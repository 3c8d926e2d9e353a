"""Read the files of a commit, a checkout or a plain folder.

This module calls git directly, because importing GitPython would take longer than its work.
"""

import os
import stat
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

from upgrader.errors import UpgraderError

MAX_FILE_BYTES = 4 * 1024 * 1024
_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 1024 // 1024} MiB"
_REGULAR = (b"100644", b"100755")


@dataclass(frozen=True)
class Unreadable:
    reason: str


class Tree(Protocol):
    """Regular files only: symlinks and submodules are never listed or followed."""

    @property
    def paths(self) -> Iterable[str]: ...

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]: ...


@dataclass(frozen=True)
class MemoryTree:
    """Some files, over those of another tree if one is given."""

    files: Mapping[str, bytes]
    base: Tree | None = None

    @property
    def paths(self) -> Iterable[str]:
        return dict.fromkeys([*(self.base.paths if self.base else ()), *self.files])

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        wanted = list(paths)
        below = self.base.read(p for p in wanted if p not in self.files) if self.base else {}
        return below | {path: self.files[path] for path in wanted if path in self.files}


@dataclass(frozen=True)
class CommitTree:
    repository: Path
    ref: str
    blobs: Mapping[str, bytes] = field(repr=False)  # object ids by path

    @property
    def paths(self) -> Iterable[str]:
        return self.blobs

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        if not (wanted := list(paths)):
            return {}
        request = b"".join(self.blobs[path] + b"\n" for path in wanted)
        command = ["git", "-C", str(self.repository), "cat-file", "--batch", "--buffer"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as git:
            output = git.communicate(request)[0]
        files: dict[str, bytes | Unreadable] = {}
        at = 0
        for path in wanted:
            if (end := output.find(b"\n", at)) < 0:
                raise UpgraderError("git could not read this file. Run 'git fsck'.", path)
            size, at = output[at:end].rpartition(b" ")[2], end + 1
            if not size.isdigit():
                files[path] = Unreadable("this clone lacks its content")
                continue
            too_large = int(size) > MAX_FILE_BYTES
            files[path] = Unreadable(_TOO_LARGE) if too_large else output[at : at + int(size)]
            at += int(size) + 1
        return files


@dataclass(frozen=True)
class FolderTree:
    root: Path
    paths: tuple[str, ...] = field(repr=False)

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        files: dict[str, bytes | Unreadable] = {}

        @cache
        def is_plain(folder: str) -> bool:
            """Not reached through a symlink."""
            parent = folder.rpartition("/")[0]
            return not folder or (is_plain(parent) and not (self.root / folder).is_symlink())

        for path in (path for path in paths if is_plain(path.rpartition("/")[0])):
            try:
                status = os.lstat(name := f"{self.root}/{path}")
                if status.st_size > MAX_FILE_BYTES:
                    files[path] = Unreadable(_TOO_LARGE)
                elif stat.S_ISREG(status.st_mode):
                    with open(name, "rb", buffering=0) as stream:  # noqa: PTH123 (twice as fast)
                        files[path] = stream.read()
            except (FileNotFoundError, NotADirectoryError):
                continue  # deleted, but not yet committed
            except OSError as error:
                files[path] = Unreadable(str(error.strerror).lower())
        return files


def open_tree(folder: Path, ref: str | None = None) -> Tree:
    """The commit `ref`, else the working tree; in a bare repository, HEAD."""
    if not folder.is_dir():
        raise UpgraderError(f"'{folder}' is not a folder. Check the path after -C.")
    if ref is not None:
        return commit_tree(folder, ref)
    if top := git_output(folder, "rev-parse", "--show-toplevel"):
        root = Path(os.fsdecode(top.rstrip(b"\n"))).resolve()
        listing = git_output(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        paths = os.fsdecode(listing or b"").split("\0")[:-1]
        # A folder that the repository around it ignores is a project of its own.
        inside = f"{folder.resolve().relative_to(root).as_posix()}/".removeprefix("./")
        if not inside or any(path.startswith(inside) for path in paths):
            return FolderTree(root, tuple(sorted(set(paths))))
    elif git_output(folder, "rev-parse", "--is-bare-repository"):
        has_commit = git_output(folder, "rev-parse", "--verify", "--quiet", "HEAD")
        return commit_tree(folder, "HEAD") if has_commit else MemoryTree({})
    return _plain_folder(folder.resolve())


def commit_tree(repository: Path, ref: str) -> CommitTree:
    listing = git_output(repository, "ls-tree", "-rz", "--full-tree", "--end-of-options", ref)
    if listing is None:
        raise UpgraderError(f"'{ref}' is no commit in {repository}. Check the name, or fetch it.")
    entries = (entry.partition(b"\t") for entry in listing.split(b"\0"))
    blobs = {os.fsdecode(path): head[12:] for head, _, path in entries if head[:6] in _REGULAR}
    return CommitTree(repository, ref, blobs)


def paths_that_may_differ(old: Tree, new: Tree) -> set[str]:
    """Without reading any file, where git can tell."""
    paths = {*old.paths, *new.paths}
    if isinstance(old, CommitTree) and isinstance(new, CommitTree):
        return {path for path in paths if old.blobs.get(path) != new.blobs.get(path)}
    if isinstance(old, CommitTree) and isinstance(new, FolderTree):
        touched = git_output(
            new.root, "diff-index", "--name-only", "-z", "--end-of-options", old.ref
        )
        if touched is not None:
            return paths.intersection(os.fsdecode(touched).split("\0")) | (paths - old.blobs.keys())
    return paths


def git_output(folder: Path, *arguments: str) -> bytes | None:
    """What a read-only git command prints, or None if it fails."""
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except FileNotFoundError as error:
        raise UpgraderError("git is not on the PATH. Install git 2.38 or later.") from error
    return done.stdout if done.returncode == 0 else None


def _plain_folder(root: Path) -> FolderTree:
    paths: list[str] = []
    for folder, subfolders, names in os.walk(root):
        here = Path(folder)
        subfolders[:] = [s for s in subfolders if s != ".git" and not (here / s / ".git").exists()]
        paths += [(here / name).relative_to(root).as_posix() for name in names]
    return FolderTree(root, tuple(sorted(paths)))
