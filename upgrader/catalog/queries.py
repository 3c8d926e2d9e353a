"""What a plan can ask of the outside world. The comments give the shape of each answer."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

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


@dataclass(frozen=True, order=True)
class Query:
    source: Source
    subject: str
    detail: str = ""
