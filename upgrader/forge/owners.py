"""The repositories of an organisation or a user."""

from functools import partial

from upgrader.errors import UpgraderError
from upgrader.forge.api import Api
from upgrader.forge.queries import next_cursor

_QUERY = """query($login: String!, $after: String) {
  repositoryOwner(login: $login) {
    repositories(first: 100, after: $after, ownerAffiliations: [OWNER]) {
      pageInfo { hasNextPage endCursor }
      nodes { nameWithOwner isArchived isDisabled isEmpty isFork }
    }
  }
}"""
_IDLE = ("isArchived", "isDisabled", "isEmpty", "isFork")


def repositories_of(api: Api, login: str) -> list[str]:
    """Those that the token sees, except the archived, disabled and empty ones, and forks."""
    names, after = [], None
    while True:
        call = partial(api.graphql, _QUERY, {"login": login, "after": after})
        if not (owner := api.read(call, "metadata: read")["repositoryOwner"]):
            raise UpgraderError(f"{api.host.name} has no organisation '{login}'. Check the name.")
        page = owner["repositories"]
        names += [n["nameWithOwner"] for n in page["nodes"] if n and not any(map(n.get, _IDLE))]
        if not (after := next_cursor(page)):
            return sorted(names, key=str.lower)
