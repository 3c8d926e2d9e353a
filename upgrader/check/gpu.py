"""GPU packages at odds with their own names, and images that were never published."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.catalog import Catalog
from upgrader.check.images import base_of
from upgrader.check.model import Finding, place_of
from upgrader.index.artifacts import artifacts_at, image_of
from upgrader.index.evidence import version_evidence
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.words import plain_name
from upgrader.syntax.lines import REFERENCE, variable_of

_CUDA_WHEELS = ("wheel index", "cupy")
_UP_TO_VERSION = re.compile(r"[\w-]{0,30}=\"?")


def find_wrong_wheels(index: Index) -> Iterator[Finding]:
    for mention in index.mentions("cuda"):
        document = index.project.document(mention.path)
        word = document.lowered[slice(*document.word_at(mention.start))]
        is_wheel = mention.kind in _CUDA_WHEELS or re.search(r"[a-z][-_]cu\d\d$", word)
        is_removed = "uninstall" in document.line_text(mention.line)
        if not is_wheel or is_removed or mention.role is not Role.PIN:
            continue
        base = base_of(index, "cuda", document, mention.start)
        if base and (major := versions.major(base.version)) != versions.major(mention.version):
            yield Finding(
                "wheel-cuda",
                f"These wheels are for CUDA {mention.version}, "
                f"but the image has CUDA {base.version}.",
                place_of(index.project, mention),
                place_of(index.project, base),
                f"Install the wheels for CUDA {major}.",
            )


def find_wrong_packages(index: Index) -> Iterator[Finding]:
    """`libcudnn7=8.0.4.30`, also where a variable holds the version."""
    for library in _library_names(index):
        for name in index.mentions(library):
            if name.kind != "package" or name.role is not Role.PIN or "." in name.version:
                continue
            values = _versions_asked_for(index, name)
            if values and all(versions.compare(v.version, name.version) for v in values):
                title, value = index.project.rulebook.toolkit(library).title, values[0]
                yield Finding(
                    "package-major",
                    f"This package is {title} {name.version}, but its version is {value.version}.",
                    place_of(index.project, name),
                    place_of(index.project, value),
                    f"Use the package of {title} {versions.major(value.version)}.",
                )


def _library_names(index: Index) -> list[str]:
    return [each.name for each in index.project.rulebook.known_toolkits if each.built_for == "cuda"]


def _versions_asked_for(index: Index, name: Mention) -> tuple[Mention, ...]:
    document = index.project.document(name.path)
    if not (sign := _UP_TO_VERSION.match(document.text, name.end)):
        return ()
    if not (reference := REFERENCE.match(document.text, sign.end())):
        return tuple(index.within(name.toolkit, document, sign.end(), sign.end() + 1))

    def sets_it(other: Mention) -> bool:
        return other.sets_version and (plain_name(other.name) == plain_name(variable_of(reference)))

    evidence = version_evidence(index, name.toolkit, name, sets_it)
    in_branch = any(scope.is_branch for scope in document.scopes_at(name.start))
    # A branch may be the one that the values from outside it never reach.
    if evidence is None or (in_branch and not evidence.source.startswith(("case arm", "if br"))):
        return ()
    return evidence.mentions


def find_unpublished_images(index: Index, catalog: Catalog) -> Iterator[Finding]:
    for mention in (m for m in index.mentions("cuda") if m.sets_version and m.kind == "image"):
        document = index.project.document(mention.path)
        written = artifacts_at(index, document, mention.start)[0]
        image = image_of(written, written.word.text)
        if image is None or not image.repository.endswith("nvidia/cuda"):
            continue
        tag = image.tag
        # Old tags may leave the system out, and a script may add it later.
        if re.search(r"[a-z]\d[\d.]*$", tag.rpartition("-")[2].removeprefix("cudnn")) and (
            facts.image_status(catalog, tag) is facts.Status.NEVER
        ):
            nearest = " or ".join(facts.nearest_images(catalog, tag))
            message = f"The image nvidia/cuda:{tag} was never published."
            fix = f"Use {nearest}." if nearest else "Use a tag that exists."
            yield Finding("no-image", message, place_of(index.project, mention), None, fix)
