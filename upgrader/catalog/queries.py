"""What a plan can ask of the outside world. The comments give the shape of each answer."""

from enum import StrEnum
from typing import Any, NamedTuple

Answer = dict[str, Any]


class Source(StrEnum):
    IMAGE = "image"  # (repository, tag): {"exists": bool, "digest": "sha256:…" or ""}
    IMAGE_TAGS = "image-tags"  # (repository): {"tags": [str]}
    ACTION_TAGS = "action-tags"  # (owner/name): {"tags": {tag: commit}, "dates": {tag: ISO day}}
    # (owner/name[/path], ref): {"using": str, "inputs": [str], "required": [those with no default]}
    ACTION_MANIFEST = "action-manifest"
    APT = "apt"  # (distribution such as ubuntu2204, package): {"versions": [str]}
    REDIST = "redist"  # (cuda or cudnn, label): {"files": {file name: sha256}}
    WHEELS = "wheels"  # (index such as cu124, project): {"versions": [str, without +local]}
    # The next five give {"releases": {tag or version: facts}}. The facts, where they are known, are
    # "date" (ISO day), "prerelease" and "yanked".
    GITHUB_RELEASES = "github-releases"  # (owner/name)
    GITHUB_TAGS = "github-tags"  # (owner/name)
    PYPI = "pypi"  # (project)
    CONDA = "conda"  # (package on conda-forge, or channel/package)
    NPM = "npm"  # (package or @scope/package)
    # (product): {"releases": {series: facts as in rules/releases/node.json}}
    END_OF_LIFE = "endoflife"
    # (new URL, "algorithm old-digest old-URL"), digests in hex:
    # {"confirmed": whether the old URL has the old digest, "digest": the new URL's, or ""}
    CHECKSUM = "checksum"


class Query(NamedTuple):
    source: Source
    subject: str
    detail: str = ""
