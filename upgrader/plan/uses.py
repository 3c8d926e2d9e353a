"""Where each pinned version is used, and as what: the raw material of stacks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from upgrader import vendor
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.stack import Use
from upgrader.index.actions import action_mentions
from upgrader.index.artifacts import artifacts_of, image_of, word_at
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.rulebook.compatibility import compatibility_files
from upgrader.rulebook.rule import is_action
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.workflow import scalar

IMAGE, IMAGE_SUFFIX = "image", "image suffix"

_ROLES = (Role.PIN, Role.MEMBER, Role.BUILD, Role.SELECTOR)
_APT_PACKAGE = re.compile(r"\bapt(?:-get)? (?:[^\n;&|]|\\\r?\n)*\s[a-z][a-z+-]*\Z")


class Occurrence(NamedTuple):
    """A version where it is written, or where the variable that holds it is used."""

    use: Use
    mention: Mention
    document: Document
    offset: int


def site_of(mention: Mention) -> str:
    return f"{mention.path}:{mention.line}:{mention.start}"


def mentions_in(index: Index, catalog: Catalog, toolkit: str, paths: set[str]) -> list[Mention]:
    if is_action(toolkit):
        found = action_mentions(index.project, catalog, toolkit)
    elif toolkit in vendor.LISTED:
        documents = map(index.project.document, sorted(paths))
        found = [m for each in documents for m in vendor.architectures(each, toolkit)]
    else:
        named = sorted(path for path in paths if index.concerns(toolkit, path))
        found = [mention for path in named for mention in index.in_file(toolkit, path)]
    return [m for m in found if m.role in _ROLES and m.version and m.path in paths]


@cached_on_first_argument
def occurrences(index: Index, mention: Mention) -> list[Occurrence]:
    """The first is where it is written."""
    places = [(index.project.document(mention.path), mention.start)]
    if mention.sets_version and mention.toolkit not in vendor.LISTED:
        places += [(f.reference.document, f.reference.start) for f in index.flows(mention)]
    use = partial(Use, mention.toolkit, mention.version, site_of(mention))
    return [Occurrence(use(_kind(index, mention, *place)), mention, *place) for place in places]


def images_of(index: Index, mention: Mention) -> Iterator[tuple[object, Use]]:
    """Its use in each image that it is part of, with a key that is the same for all the parts."""
    for artifact in artifacts_of(index, mention):
        if image := image_of(artifact):
            kind = mention.kind or IMAGE_SUFFIX
            use = Use(mention.toolkit, mention.version, site_of(mention), kind)
            yield artifact, use._replace(artifact=f"{image.repository}:{image.tag}")


@cached_on_first_argument
def _is_in_image(index: Index, mention: Mention) -> bool:
    document = index.project.document(mention.path)
    lines = [document.line_text(mention.line), *(f.before + f.after for f in index.flows(mention))]
    # Filling in variables is slow, and few words can be an image.
    may_be = document.kind is Kind.YAML or any(":" in line for line in lines)
    return may_be and any(images_of(index, mention))


@cached_on_first_argument
def _is_apt_package(document: Document, offset: int) -> bool:
    return bool(_APT_PACKAGE.search(document.lowered, document.statement_at(offset)[0], offset))


def _kind(index: Index, mention: Mention, document: Document, offset: int) -> str:
    """What a table's `where` can name. Failing all else, that is the spelling itself."""
    node = document.yaml.at(offset)
    step = node.parent.parent if node and node.parent and node.path[1:2] == ("with",) else None
    if step and scalar(step.get("uses")).partition("@")[0].lower() in compatibility_files():
        return "action input"
    if mention.kind:
        return mention.kind
    word = word_at(document, offset).text
    if (":" in word or not mention.is_spelled) and _is_in_image(index, mention):
        return IMAGE_SUFFIX
    if _is_apt_package(document, offset):
        return "apt package"
    return mention.spelling
