"""Which GitHub. Only the environment says so: no repository can redirect the token."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from upgrader.errors import UpgraderError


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

    @property
    def is_enterprise_server(self) -> bool:
        """A server on this machine is a proxy or a stand-in, and is taken for github.com."""
        return not self.is_cloud and self.name not in ("localhost", "127.0.0.1")


def find_host() -> Host:
    """Any one of the three variables is enough to work out the others."""
    server, api, graphql = (_address(f"GITHUB_{key}_URL") for key in ("SERVER", "API", "GRAPHQL"))
    given = server or api or graphql
    server = server or re.sub(r"(?<=://)api\.|(/api)?/(v3|graphql)$", "", given)
    host = Host(server or "https://github.com", api, graphql, configured=bool(given))
    api = api or (host.server.replace("://", "://api.") if host.is_cloud else f"{server}/api/v3")
    return Host(host.server, api, graphql or f"{api.removesuffix('/v3')}/graphql", bool(given))


def find_token() -> str:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()


def _address(variable: str) -> str:
    value = os.environ.get(variable, "").strip().rstrip("/")
    if value and not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?(/[\w./-]*)?", value):
        raise UpgraderError(f"{variable} is no address. Write it like https://github.example.com.")
    return value
