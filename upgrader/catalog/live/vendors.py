"""NVIDIA's package index and redistributable manifests, and PyTorch's wheel index."""

import gzip
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.live.web import NoAnswerError, Web, path
from upgrader.catalog.queries import Answer, Query

_FIELD = re.compile(r"^(Package|Version): *(\S+)", re.MULTILINE)
_SHA256 = re.compile(r"[0-9a-f]{64}")
_WHEEL = re.compile(r"""[/"'>]([\w.]+)-(\d[\w.]*)(?:\+([\w.]+))?-[\w.-]+\.whl""", re.ASCII)


def apt(web: Web, base: str, query: Query) -> Answer:
    distribution = path(query.subject)
    known = Catalog().data("apt-indexes")["folders"]
    folders = [name for name, only in known.items() if not only or distribution in only]
    indexes = [_index(web, f"{base}/{f}/repos/{distribution}/x86_64/Packages.gz") for f in folders]
    return {"versions": sorted({v for index in indexes for v in index.get(query.detail, ())})}


def redist(web: Web, base: str, query: Query) -> Answer:
    url = f"{base}/{path(query.subject)}/redist/redistrib_{path(query.detail)}.json"
    if not (files := dict(_archives(web.get(url).json()))):
        raise NoAnswerError(f"{url} lists no files")
    return {"files": files}


def wheels(web: Web, base: str, query: Query) -> Answer:
    project = _normal(query.detail)
    url = f"{base}/{path(query.subject)}/{path(project)}/"
    links = _WHEEL.findall(unquote(web.get(url).content().decode()))
    if not (builds := [(v, local) for name, v, local in links if _normal(name) == project]):
        raise NoAnswerError(f"{url} lists no wheels")
    # A page also links old wheels that were built for no index in particular.
    own = {v for v, local in builds if f"{local}.".startswith(f"{query.subject}.")}
    return {"versions": sorted(own or {version for version, _ in builds})}


def _index(web: Web, url: str) -> dict[str, list[str]]:
    def read() -> dict[str, list[str]]:
        versions: dict[str, list[str]] = {}
        for stanza in gzip.decompress(web.get(url).content()).decode().split("\n\n"):
            if fields := dict(_FIELD.findall(stanza)):
                versions.setdefault(fields["Package"], []).append(fields["Version"])
        if not versions:
            raise NoAnswerError(f"{url} lists no packages")
        return versions

    return web.once(url, read)


def _archives(node: Any) -> Iterator[tuple[str, str]]:
    """Components hold platforms, and cuDNN's platforms hold CUDA majors."""
    if isinstance(node, dict):
        if "relative_path" in node and _SHA256.fullmatch(node["sha256"]):
            yield node["relative_path"].rpartition("/")[2], node["sha256"]
        for child in node.values():
            yield from _archives(child)


def _normal(project: str) -> str:
    return re.sub(r"[-_.]+", "-", project).lower()
