"""What a token may do on a repository, found out without writing anything."""

from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from upgrader.forge.api import RenewingAuth
from upgrader.forge.github import GitHubForge

JOB_TOKEN = "GITHUB_TOKEN"
APP = "a GitHub App's token"
FINE_GRAINED = "a fine-grained personal token"
CLASSIC = "a classic personal or OAuth token"


@dataclass(frozen=True)
class Access:
    kind: str
    login: str
    repository: dict[str, Any]  # as the REST API describes it
    scopes: frozenset[str]  # of a classic token
    permissions: dict[str, str] | None  # of an App that signed in with its key
    unreadable: tuple[str, ...]


def examine(forge: GitHubForge, tip: str) -> Access:
    request = partial(forge.api.client.requester.requestJsonAndCheck, "GET", forge.path)
    headers, repository = forge.api.read(request, "metadata: read")
    login = forge.identity().name
    if login.endswith("[bot]"):
        kind = JOB_TOKEN if login == "github-actions[bot]" else APP
    else:
        kind = CLASSIC if "x-oauth-scopes" in headers else FINE_GRAINED
    probes = {
        "checks: read": f"commits/{tip}/check-runs",
        "statuses: read": f"commits/{tip}/status",
        "actions: read": "actions/runs",
    }
    return Access(
        kind,
        login,
        repository,
        frozenset(headers.get("x-oauth-scopes", "").replace(",", " ").split()),
        forge.api.auth.permissions if isinstance(forge.api.auth, RenewingAuth) else None,
        tuple(needs for needs, path in probes.items() if forge.peek(f"{path}?per_page=1") is None),
    )


def rule_types(forge: GitHubForge, branch: str) -> set[str]:
    """The kinds of ruleset rule that would cover a branch of this name."""
    rules = forge.peek(f"rules/branches/{quote(branch, safe='')}?per_page=100")
    return {rule["type"] for rule in rules or ()}
