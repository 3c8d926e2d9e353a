"""Tags and digests from any registry that follows the OCI distribution specification."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from upgrader.catalog.live.addresses import registry_name
from upgrader.catalog.live.web import NoAnswerError, Reply, Web, pages, path
from upgrader.catalog.queries import Answer, Query

# Indexes come first, so that the digest is the one of all platforms, which `FROM` pins.
MANIFEST_TYPES = (
    "application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json"
)
LOOPBACK = ("localhost", "127.0.0.1", "::1")

_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_REPOSITORY = re.compile(r"[\w.-]+(:\d+)?(/\w[\w.-]*)*", re.ASCII)
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)


def image(web: Web, base: str, query: Query) -> Answer:
    _check_name(query.subject)
    # HEAD, because Docker Hub counts a GET as a pull.
    reply = _get(web, base, f"{base}/manifests/{path(query.detail)}", "HEAD")
    if reply.status == 404:
        # A registry may also answer 404 to hide a private image from strangers.
        web.once((base, "visible"), lambda: _get(web, base, f"{base}/tags/list?n=1").json()["name"])
        return {"exists": False, "digest": ""}
    reply.content()
    if "html" in reply.headers.get("Content-Type", ""):
        raise NoAnswerError(f"{reply.url} is a web page, not a manifest")
    digest = reply.headers.get("Docker-Content-Digest", "")
    return {"exists": True, "digest": digest if _DIGEST.fullmatch(digest) else ""}


def image_tags(web: Web, base: str, query: Query) -> Answer:
    _check_name(query.subject)
    listed = pages(f"{base}/tags/list?n=1000", lambda url: _get(web, base, url))
    return {"tags": [tag for page in listed for tag in page["tags"] or () if _TAG.fullmatch(tag)]}


def _check_name(repository: str) -> None:
    if not _REPOSITORY.fullmatch(repository):
        raise NoAnswerError(f"'{repository}' is not an image's name")


def _get(web: Web, base: str, url: str, method: str = "GET") -> Reply:
    accept = MANIFEST_TYPES if method == "HEAD" else "application/json"
    reply = web.get(url, "", accept, method)
    if reply.status != 401:
        return reply
    if urlsplit(reply.url).netloc != urlsplit(base).netloc:
        raise NoAnswerError(f"{base} redirects to another host, which asks for a login")
    challenge = reply.headers.get("WWW-Authenticate", "")
    return web.get(url, web.once(base, lambda: _authorize(web, base, challenge)), accept, method)


def _authorize(web: Web, base: str, challenge: str) -> str:
    if not challenge.lower().startswith("bearer"):
        return _login(base)
    fields = {key.lower(): value for key, value in re.findall(r'(\w+)="([^"]*)"', challenge)}
    realm = fields["realm"]
    if urlsplit(realm).scheme not in ("https", urlsplit(base).scheme):
        raise NoAnswerError(f"{base} names a token service without TLS")
    scope = f"repository:{urlsplit(base).path.removeprefix('/v2/')}:pull"
    wish = urlencode({"service": fields.get("service", ""), "scope": scope})
    login = _login(base) if _same_site(base, realm) else ""
    grant = web.get(f"{realm}{'&' if '?' in realm else '?'}{wish}", login).json()
    return f"Bearer {grant.get('token') or grant['access_token']}"


def _same_site(base: str, realm: str) -> bool:
    """registry-1.docker.io has its tokens made by auth.docker.io, and GitLab's by gitlab.com."""
    ours, theirs = urlsplit(base).hostname or "", urlsplit(realm).hostname or ""
    parent = ours.partition(".")[2]
    is_domain = "." in parent and not parent[-1].isdigit()
    return ours == theirs or (is_domain and f".{theirs}".endswith(f".{parent}"))


def _login(base: str) -> str:
    """What `docker login` stored for this very host. A mirror never gets its upstream's."""
    url = urlsplit(base)
    if url.scheme != "https" and url.hostname not in LOOPBACK:
        return ""
    folder = os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker"
    with suppress(OSError, ValueError):
        for name, entry in (
            json.loads(Path(folder, "config.json").read_bytes()).get("auths", {}).items()
        ):
            host = name.lower().split("://")[-1].partition("/")[0]
            if registry_name(host) == registry_name(url.netloc.lower()) and entry.get("auth"):
                return f"Basic {entry['auth']}"
    return ""
