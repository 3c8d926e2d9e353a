"""What GitHub's hosted runners hold."""

import re

from upgrader import versions
from upgrader.catalog.catalog import Catalog, Release

_HOSTED = re.compile(r"(ubuntu|macos|windows)-(latest|\d[\d.]*)(-[a-z0-9]+)?", re.ASCII)


def is_hosted(label: str) -> bool:
    return label == "ubuntu-slim" or _HOSTED.fullmatch(label) is not None


def runner_image(catalog: Catalog, label: str) -> Release:
    """What is known of a lower-case label, such as `ubuntu-24.04` or `macos-latest`."""
    if (found := _HOSTED.fullmatch(label)) is None:
        return {}
    toolkit = f"runner-{found[1]}"
    version = catalog.data(toolkit).get("latest", "") if found[2] == "latest" else found[2]
    return catalog.releases(toolkit).get(version + (found[3] or ""), {})


def lacks_python(image: Release, python: str) -> bool:
    """Whether setup-python is known to have no such build for the image."""
    if not (floors := image.get("pythons")) or not versions.is_version(python):
        return False
    floor = next((f for f in floors if versions.series(f) == versions.series(python)), floors[0])
    return versions.compare(python, floor) < 0
