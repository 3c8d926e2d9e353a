"""Which repository, from the options, the environment and `origin`."""

import os
import re
from pathlib import Path

from upgrader.errors import UpgraderError
from upgrader.git.tree import git_output
from upgrader.host import Host

_NAME = re.compile(r"[\w-]+/(?!\.+$)[\w.-]+", re.ASCII)
_REMOTE = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:]+)(?::\d+)?[:/]+([^/]+/[^/]+?)(?:\.git)?/?")


def find_repository(host: Host, folder: Path, option: str | None = None) -> str | None:
    """`owner/name`, or None if nothing names a repository on this host."""
    if given := option or os.environ.get("GITHUB_REPOSITORY"):
        if not _NAME.fullmatch(given):
            raise UpgraderError(f"'{given}' is no repository. Write it as OWNER/NAME.")
        return given
    return repository_at(host, origin_of(folder))


def origin_of(folder: Path) -> str:
    return os.fsdecode(git_output(folder, "remote", "get-url", "origin") or b"").strip()


def repository_at(host: Host, url: str) -> str | None:
    found = _REMOTE.fullmatch(url)
    if found and found[1].lower().removeprefix("ssh.") == host.name and _NAME.fullmatch(found[2]):
        return found[2]
    return None
