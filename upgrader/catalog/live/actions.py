"""An action's releases and its `action.yml`, from GitHub's REST API."""

import base64
import re
from functools import cache, partial
from urllib.parse import urlencode

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from upgrader.catalog.live.web import NoAnswerError, Reply, Web, pages, path
from upgrader.catalog.queries import Answer, Query
from upgrader.host import find_host, find_token

_COMMIT = re.compile(r"[0-9a-f]{40}")
_VERSION_BRANCH = re.compile(r"refs/heads/(v\d+(?:\.\d+)*)", re.ASCII)


def action_tags(web: Web, api: str, query: Query) -> Answer:
    repository = _split(api, query.subject)[0]
    get, first_page = cache(partial(_get, web)), f"{repository}/tags?per_page=100"
    if get(first_page).status == 404 and find_host().is_enterprise_server:
        return {"tags": {}, "no_copy": True}
    listed = pages(first_page, get)
    tags = {tag["name"]: tag["commit"]["sha"] for page in listed for tag in page}
    # Some actions keep `v1` as a branch.
    for ref in _get(web, f"{repository}/git/matching-refs/heads/v").json():
        if found := _VERSION_BRANCH.fullmatch(ref["ref"]):
            tags.setdefault(found[1], ref["object"]["sha"])
    # A release's date is GitHub's word; a commit's date is whatever its author says.
    releases = [
        r for r in _get(web, f"{repository}/releases?per_page=100").json() if not r["draft"]
    ]
    return {
        "tags": {tag: commit for tag, commit in tags.items() if _COMMIT.fullmatch(commit)},
        "dates": {release["tag_name"]: release["published_at"][:10] for release in releases},
        "prereleases": [release["tag_name"] for release in releases if release["prerelease"]],
    }


def action_manifest(web: Web, api: str, query: Query) -> Answer:
    repository, folder = _split(api, query.subject)
    for name in ("action.yml", "action.yaml"):
        reply = _get(
            web, f"{repository}/contents/{folder}{name}?{urlencode({'ref': query.detail})}"
        )
        if reply.status != 404:
            break
    try:
        manifest = YAML(typ="base").load(base64.b64decode(reply.json()["content"]))
    except YAMLError as error:
        raise NoAnswerError(f"{reply.url} is not valid YAML") from error
    inputs = {name: spec or {} for name, spec in (manifest.get("inputs") or {}).items()}
    return {
        "using": manifest["runs"]["using"],
        "inputs": sorted(inputs),
        "required": sorted(
            name
            for name, spec in inputs.items()
            if spec.get("required", "").lower() == "true" and "default" not in spec
        ),
    }


def _split(api: str, action: str) -> tuple[str, str]:
    owner, name, *folders = path(action).split("/")
    return f"{api}/repos/{owner}/{name}", "".join(f"{folder}/" for folder in folders)


def _get(web: Web, url: str) -> Reply:
    token = find_token()
    return web.get(url, f"Bearer {token}" if token else "", "application/vnd.github+json")
