"""Text that fits a spelling, but is part of another name."""

import re

from upgrader.mentions.spelled import Sighting
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

_REPOSITORY = re.compile(r"(?<![\w./-])(\w[\w./-]*(?::\d+/[\w./-]+)?):v?$")
_DOCKER_HUB = re.compile(r"^(?:docker\.io/)?(?:library/)?")
_ANOTHER_PACKAGE = re.compile(r"[a-z][-_/][a-z]+@v?$")  # ts-node@10


def is_look_alike(toolkit: Toolkit, document: Document, sighting: Sighting) -> bool:
    before = document.before(sighting.start)
    if sighting.kind == "image":
        return _is_another_image(toolkit, before)
    return not sighting.distinctive and "@" in before[-2:] and bool(_ANOTHER_PACKAGE.search(before))


def is_hosted_label(toolkit: Toolkit, document: Document, sighting: Sighting) -> bool:
    """`ubuntu-22.04-arm` is; `ubuntu-22.04-16core` and `rocm/dev-ubuntu-22.04` are not."""
    start, end = document.word_at(sighting.start)
    is_whole = end == sighting.end and document.text[start : sighting.start].count("-") == 1
    in_path = "/" in (document.text[start - 1 : start], document.text[end : end + 1])
    return (
        is_whole and not in_path and sighting.version.partition("-")[2] in ("", *toolkit.variants)
    )


def _is_another_image(toolkit: Toolkit, before: str) -> bool:
    """`my-nginx` and `acme/nginx` are not `nginx`, but `cimg/python:3.12` does hold Python 3.12."""
    repository = found[1] if (found := _REPOSITORY.search(before)) else ""
    if toolkit.name.startswith("image:"):
        return _DOCKER_HUB.sub("", repository) != toolkit.title
    return any(repository.endswith((f"-{word}", f"_{word}")) for word in toolkit.names)
