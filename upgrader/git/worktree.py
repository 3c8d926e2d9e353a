"""Write, create, rename and delete files in the working tree: all of them or none."""

import os
import secrets
import signal
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from upgrader.errors import UpgraderError

_ENDING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass(frozen=True)
class Write:
    path: str
    old: bytes | None  # what the file must still hold; None for a file that is created
    new: bytes | None  # None for a file that is deleted
    new_path: str = ""  # for a rename
    model: str = ""  # the file whose mode and owner a created one gets

    @property
    def target(self) -> str:
        return self.new_path or self.path


def write_all(root: Path, writes: Sequence[Write]) -> None:
    """After an error, Ctrl-C or SIGTERM, every file and folder is as it was."""
    refuse_symlinks(root, (path for write in writes for path in (write.path, write.target)))
    with _signals_held() as stop_if_signalled:
        with ExitStack() as undo:
            change = _Transaction(root, undo)
            # New content is on the disk before any file moves, so a full disk loses nothing.
            # Renamed files leave before any arrives, so that one may take another's name.
            for step in (change.stage, change.vacate, change.place):
                for write in writes:
                    try:
                        step(write)
                    except OSError as error:
                        message = f"cannot be written: {error.strerror}. No file was changed."
                        raise UpgraderError(message, write.target) from error
                    stop_if_signalled()
            undo.pop_all()
        change.clean_up()


def refuse_symlinks(root: Path, paths: Iterable[str]) -> None:
    """A link among a path's folders may lead out of the repository."""
    for folder in sorted({folder for path in paths for folder in PurePosixPath(path).parents[:-1]}):
        if (root / folder).is_symlink():
            message = "is a symbolic link, and upgrader writes through none. Make it a folder."
            raise UpgraderError(message, str(folder))


class _Transaction:
    """Each step leaves on `undo` what takes it back. Undoing only renames and deletes."""

    def __init__(self, root: Path, undo: ExitStack) -> None:
        self._root, self._undo = root, undo
        self._staged: dict[Write, Path] = {}
        self._backups: dict[Write, Path] = {}

    def stage(self, write: Write) -> None:
        file = self._root / write.path
        if write.old is None:
            self._make_folder(file.parent)
            like = (self._root / write.model).stat() if write.model else None
        elif file.read_bytes() == write.old:
            self._backups[write] = self._spare_copy(file, write.old, like := file.stat())
        else:
            raise UpgraderError("changed meanwhile; nothing was written. Run again.", write.path)
        if write.new is not None:
            self._staged[write] = self._spare_copy(file, write.new, like)

    def vacate(self, write: Write) -> None:
        if write.target != write.path or write.new is None:
            (file := self._root / write.path).unlink()
            self._undo.callback(self._backups[write].replace, file)

    def place(self, write: Write) -> None:
        if write.new is None:
            return
        target = self._root / write.target
        if write.old is not None and write.target == write.path:
            self._staged[write].replace(target)
            self._undo.callback(self._backups[write].replace, target)
            return
        if os.path.lexists(target):
            raise UpgraderError("exists already; nothing was written. Move it away.", write.target)
        self._make_folder(target.parent)
        self._staged[write].replace(target)
        self._undo.callback(target.unlink)

    def clean_up(self) -> None:
        for write, backup in self._backups.items():
            backup.unlink()
            with suppress(OSError):  # stops at the first folder that holds something
                for folder in PurePosixPath(write.path).parents[:-1]:
                    (self._root / folder).rmdir()

    def _spare_copy(self, file: Path, data: bytes, like: os.stat_result | None) -> Path:
        """Beside the file, since a rename cannot cross file systems."""
        spare = file.with_name(f".upgrader-{secrets.token_hex(8)}")
        # A private file's copy is not readable by others, even for a moment.
        opener = partial(os.open, mode=0o600 if like else 0o666)
        with open(spare, "xb", opener=opener) as stream:
            self._undo.callback(spare.unlink, missing_ok=True)
            stream.write(data)
        _copy_owner(like or file.parent.stat(), spare)
        if like:
            spare.chmod(stat.S_IMODE(like.st_mode))
        return spare

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir()
            self._undo.callback(folder.rmdir)
            _copy_owner(folder.parent.stat(), folder)


def _copy_owner(like: os.stat_result, file: Path) -> None:
    """Only root may give a file away. Anyone may give it to a group that they are in."""
    if os.name == "posix":
        for user, group in ((-1, like.st_gid), (like.st_uid, -1)):
            with suppress(OSError):
                os.chown(file, user, group)


@contextmanager
def _signals_held() -> Iterator[Callable[[], None]]:
    """Signals wait for the end of the block, which calls the function where it can safely stop."""
    held: list[int] = []

    def stop_if_signalled() -> None:
        if held:
            raise UpgraderError("interrupted. No file was changed.")

    heard = (number for number in _ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN)
    usual = {number: signal.signal(number, lambda got, _: held.append(got)) for number in heard}
    try:
        yield stop_if_signalled
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
