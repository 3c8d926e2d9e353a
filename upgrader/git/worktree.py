"""Write files in the working tree: all of them or none."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from upgrader.errors import UpgraderError


def write_all(root: Path, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
    """Each file is written beside its place first, so that a full disk loses nothing."""
    staged: dict[str, Path] = {}
    placed: list[str] = []
    path = ""
    try:
        for path, data in new.items():
            if (root / path).read_bytes() != old[path]:
                raise UpgraderError("changed meanwhile; nothing was written. Run again.", path)
            staged[path] = _stage(root / path, data)
        for path, temporary in staged.items():
            temporary.replace(root / path)
            placed.append(path)
    except BaseException as error:
        for undone in placed:
            (root / undone).write_bytes(old[undone])
        if isinstance(error, OSError):
            message = f"cannot be written: {error.strerror}. No file was changed."
            raise UpgraderError(message, path) from error
        raise
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _stage(file: Path, data: bytes) -> Path:
    handle, name = tempfile.mkstemp(prefix=".upgrader-", dir=file.parent)
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(data)
        shutil.copymode(file, name)
    except OSError:
        Path(name).unlink()
        raise
    return Path(name)
