"""Read the files of a commit, a checkout or a plain folder.

This module calls git directly, because importing GitPython would take longer than its work.
"""

import os
import stat
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Protocol

from upgrader.errors import UpgraderError

MAX_FILE_BYTES = 4 * 1024 * 1024
_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // 1024 // 1024} MiB"
_SPARSE = "it is outside the sparse checkout"
_OWN_FILES = (".github/upgrades/", ".github/upgrader.")
_REGULAR = (b"100644", b"100755")


@dataclass(frozen=True)
class Unreadable:
    reason: str


class Executable(bytes):
    """The content of a file that is executable, for a tree that does not have the file yet."""


class Tree(Protocol):
    """Regular files only: symlinks and submodules are never listed or followed."""

    @property
    def paths(self) -> Iterable[str]: ...

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]: ...

    def is_executable(self, path: str) -> bool: ...


@dataclass(frozen=True)
class MemoryTree:
    """Some files, over those of another tree if one is given."""

    files: Mapping[str, bytes]
    base: Tree | None = None
    removed: frozenset[str] = frozenset()  # of the base's files
    executable: frozenset[str] = frozenset()  # of the files that the base lacks

    @property
    def paths(self) -> Iterable[str]:
        below = (path for path in self.base.paths if path not in self.removed) if self.base else ()
        return dict.fromkeys([*below, *self.files])

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        wanted = list(paths)
        others = (path for path in wanted if path not in self.files and path not in self.removed)
        below = self.base.read(others) if self.base else {}
        return below | {path: self.files[path] for path in wanted if path in self.files}

    def is_executable(self, path: str) -> bool:
        below = self.base is not None and path not in self.removed and self.base.is_executable(path)
        return below or path in self.executable


@dataclass(frozen=True)
class CommitTree:
    repository: Path
    ref: str
    blobs: Mapping[str, bytes] = field(repr=False)  # object ids by path
    executable: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def paths(self) -> Iterable[str]:
        return self.blobs

    def is_executable(self, path: str) -> bool:
        return path in self.executable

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
    untracked: frozenset[str] = frozenset()  # git could not restore these
    unmerged: frozenset[str] = frozenset()
    sparse: frozenset[str] = frozenset()  # tracked, but git leaves them out of the checkout

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        files: dict[str, bytes | Unreadable] = {}
        root = str(self.root)  # pathlib would take as long as the reading

        @cache
        def is_plain(folder: str) -> bool:
            """Not reached through a symlink."""
            parent = folder.rpartition("/")[0]
            return not folder or (is_plain(parent) and not os.path.islink(f"{root}/{folder}"))  # noqa: PTH114

        for path in (path for path in paths if is_plain(path.rpartition("/")[0])):
            try:
                status = os.lstat(name := f"{root}/{path}")
                if status.st_size > MAX_FILE_BYTES:
                    files[path] = Unreadable(_TOO_LARGE)
                elif stat.S_ISREG(status.st_mode):
                    with open(name, "rb", buffering=0) as stream:  # noqa: PTH123
                        files[path] = stream.read()
            except FileNotFoundError, NotADirectoryError:
                if path in self.sparse:  # any other was deleted, and that is not yet committed
                    files |= self._outside_checkout(path)
            except OSError as error:
                files[path] = Unreadable(str(error.strerror).lower())
        return files

    def is_executable(self, path: str) -> bool:
        return (file := self.root / path).is_file() and bool(file.stat().st_mode & stat.S_IXUSR)

    def _outside_checkout(self, path: str) -> dict[str, bytes | Unreadable]:
        """Rules and settings hold all the same, so they are read from git's index."""
        if path.startswith(_OWN_FILES):
            return CommitTree(self.root, "", {path: os.fsencode(f":0:{path}")}).read([path])
        return {path: Unreadable(_SPARSE)}


def open_tree(folder: Path, ref: str | None = None) -> Tree:
    """The commit `ref`, else the working tree; in a bare repository, HEAD."""
    if not folder.is_dir():
        raise UpgraderError(f"'{folder}' is not a folder. Check the path after -C.")
    if ref is not None:
        return commit_tree(folder, ref)
    if top := git_output(folder, "rev-parse", "--show-toplevel"):
        tree = _checkout(Path(os.fsdecode(top.rstrip(b"\n"))).resolve())
        # A folder that the repository around it ignores is a project of its own.
        inside = folder_within(tree, folder)
        if not inside or any(path.startswith(inside) for path in tree.paths):
            return tree
    elif _is_repository(folder):
        has_commit = git_output(folder, "rev-parse", "--verify", "--quiet", "HEAD")
        return commit_tree(folder, "HEAD") if has_commit else MemoryTree({})
    return _plain_folder(folder.resolve())


def folder_within(tree: Tree, folder: Path) -> str:
    """Where the folder that the tree was opened from lies in it: `docker/`, or empty at the top."""
    if not isinstance(tree, FolderTree):
        return os.fsdecode(git_output(folder, "rev-parse", "--show-prefix") or b"").rstrip("\n")
    return f"{folder.resolve().relative_to(tree.root).as_posix()}/".removeprefix("./")


def tracked(tree: Tree) -> Tree:
    if not isinstance(tree, FolderTree) or not tree.untracked:
        return tree
    return replace(tree, paths=tuple(path for path in tree.paths if path not in tree.untracked))


def _checkout(root: Path) -> FolderTree:
    done = _git(root, "ls-files", "-zt", "--cached", "--others", "--exclude-standard")
    if done.returncode:
        raise _refusal(root, done)
    tags = {entry[2:]: entry[0] for entry in os.fsdecode(done.stdout).split("\0")[:-1]}
    untracked, unmerged, sparse = (frozenset(p for p in tags if tags[p] == tag) for tag in "?MS")
    return FolderTree(root, tuple(sorted(tags)), untracked, unmerged, sparse)


def commit_tree(repository: Path, ref: str) -> CommitTree:
    listing = git_output(repository, "ls-tree", "-rz", "--full-tree", "--end-of-options", ref)
    if listing is None:
        _is_repository(repository)  # says so if git refuses the whole repository
        raise UpgraderError(f"'{ref}' is no commit in {repository}. Check the name, or fetch it.")
    entries = [entry.partition(b"\t") for entry in listing.split(b"\0")]
    blobs = {os.fsdecode(path): head[12:] for head, _, path in entries if head[:6] in _REGULAR}
    executable = frozenset(os.fsdecode(path) for head, _, path in entries if head[:6] == b"100755")
    return CommitTree(repository, ref, blobs, executable)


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
    done = _git(folder, *arguments)
    return done.stdout if done.returncode == 0 else None


def _is_repository(folder: Path) -> bool:
    """One that git refuses is no plain folder: its ignored files would be edited."""
    done = _git(folder, "rev-parse", "--git-dir")
    if done.returncode and b"not a git repository (or any" not in done.stderr:
        raise _refusal(folder, done)
    return not done.returncode


def _refusal(folder: Path, done: subprocess.CompletedProcess[bytes]) -> UpgraderError:
    said = " ".join(os.fsdecode(done.stderr).removeprefix("fatal:").split())
    return UpgraderError(f"git cannot read the repository at '{folder}': {said}")


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command, in_english = ["git", "-C", str(folder), *arguments], os.environ | {"LC_ALL": "C"}
    try:
        return subprocess.run(command, capture_output=True, check=False, env=in_english)
    except FileNotFoundError as error:
        raise UpgraderError("git is not on the PATH. Install git 2.38 or later.") from error


def _plain_folder(root: Path) -> FolderTree:
    paths: list[str] = []
    for folder, subfolders, names in os.walk(root):
        here = Path(folder)
        subfolders[:] = [s for s in subfolders if s != ".git" and not (here / s / ".git").exists()]
        paths += [(here / name).relative_to(root).as_posix() for name in names]
    return FolderTree(root, tuple(sorted(paths)))
