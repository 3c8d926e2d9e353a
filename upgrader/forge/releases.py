"""The releases of another repository, for their notes."""

from dataclasses import dataclass
from functools import partial

from upgrader.forge.github import GitHubForge
from upgrader.forge.model import RefusedError


@dataclass(frozen=True)
class Release:
    tag: str
    url: str
    notes: str


def releases_of(forge: GitHubForge, repository: str) -> list[Release]:
    """The last 100, without drafts and previews. None if this GitHub has no such repository."""
    call = partial(forge.api.request, "GET", f"/repos/{repository}/releases?per_page=100")
    try:
        found = forge.api.read(call, "")
    except RefusedError:
        return []
    return [
        Release(each["tag_name"], each["html_url"], each.get("body") or "")
        for each in found
        if not (each["draft"] or each["prerelease"])
    ]
