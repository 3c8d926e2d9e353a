"""Which GitHub and which repository, from the options, the environment and `origin`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from upgrader.errors import UpgraderError
from upgrader.git.tree import git_output

_NAME = re.compile(r"[\w-]+/(?!\.+$)[\w.-]+", re.ASCII)
_REMOTE = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?([^/:]+)(?::\d+)?[:/]+([^/]+/[^/]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class Host:
    server: str
    api: str
    graphql: str
    configured: bool  # named by the environment, not assumed

    @property
    def name(self) -> str:
        return urlsplit(self.server).hostname or ""

    @property
    def is_cloud(self) -> bool:
        return self.name == "github.com" or self.name.endswith(".ghe.com")


def find_host() -> Host:
    """Any one of the three variables is enough to work out the others."""
    server, api, graphql = (_address(f"GITHUB_{key}_URL") for key in ("SERVER", "API", "GRAPHQL"))
    given = server or api or graphql
    server = server or re.sub(r"(?<=://)api\.|(/api)?/(v3|graphql)$", "", given)
    host = Host(server or "https://github.com", api, graphql, configured=bool(given))
    api = api or (host.server.replace("://", "://api.") if host.is_cloud else f"{server}/api/v3")
    return Host(host.server, api, graphql or f"{api.removesuffix('/v3')}/graphql", bool(given))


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


def _address(variable: str) -> str:
    value = os.environ.get(variable, "").strip().rstrip("/")
    if value and not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./-]*)?", value):
        raise UpgraderError(f"{variable} is no address. Write it like https://github.example.com.")
    return value
