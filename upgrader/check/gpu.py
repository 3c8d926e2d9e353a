"""GPU packages at odds with their own names, or with what the catalog says works together."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog import cuda as facts
from upgrader.catalog.catalog import Catalog
from upgrader.check.images import base_of
from upgrader.check.model import Finding, Place, place_of
from upgrader.index.artifacts import artifacts_at, image_of
from upgrader.index.evidence import version_evidence
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.words import plain_name
from upgrader.syntax.lines import REFERENCE, variable_of
from upgrader.vendors.compatibility import architectures
from upgrader.vendors.torch import COMPLETE_SINCE, index_name, torch_at

_CUDA_WHEELS = ("wheel index", "cupy")
_UP_TO_VERSION = re.compile(r"[\w-]{0,30}=\"?")
_CHOOSES_COMPILER = re.compile(
    r"(?i)update-alternatives|\b(?:cc|cxx|cudahostcxx|c(?:xx)?_compiler)=|toolset-\d+/(?:enable|root)"
)
_HOST_COMPILER = re.compile(r"ccbin|host_?c|allow-unsupported-compiler")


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


def find_incompatibilities(index: Index, catalog: Catalog) -> Iterator[Finding]:
    yield from _unpublished_images(index, catalog)
    yield from _missing_torch(index, catalog)
    yield from _libraries(index, catalog)
    yield from _architectures(index, catalog)
    yield from _compilers(index, catalog)


def _pins(index: Index, toolkit: str) -> Iterator[Mention]:
    return (m for m in index.mentions(toolkit) if m.sets_version)


def _unpublished_images(index: Index, catalog: Catalog) -> Iterator[Finding]:
    for mention in (m for m in _pins(index, "cuda") if m.kind == "image"):
        document = index.project.document(mention.path)
        written = next(artifacts_at(index, document, mention.start))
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


def _missing_torch(index: Index, catalog: Catalog) -> Iterator[Finding]:
    for mention in (m for toolkit in ("cuda", "rocm") for m in _pins(index, toolkit)):
        document = index.project.document(mention.path)
        line = document.line_text(mention.line)
        # From an extra index, pip falls back on its usual one.
        is_only_source = "extra-index" not in line and "/nightly/" not in line
        if mention.kind != "wheel index" or mention.role is not Role.PIN or not is_only_source:
            continue
        torch = torch_at(document, mention)
        if not torch or torch not in line or versions.compare(torch, COMPLETE_SINCE) < 0:
            continue
        listed = catalog.releases("pytorch").get(torch, {}).get("indexes", ())
        wanted = index_name(mention.toolkit, mention.version)
        alike = [name for name in listed if name[:2] == wanted[:2]]
        known = [_index_version(name) for name in alike]
        # The catalog may lack an index that came later, but only between those that it lists.
        if known and not min(known) <= _index_version(wanted) <= max(known):
            message = f"The index {wanted} has no torch {torch}."
            fix = f"Use {' or '.join(alike)}, or another torch."
            yield Finding("torch-wheel", message, place_of(index.project, mention), None, fix)


def _index_version(index: str) -> tuple[int, ...]:
    return versions.numbers(index.lstrip("curom"))[:2]


def _libraries(index: Index, catalog: Catalog) -> Iterator[Finding]:
    for library in _library_names(index):
        for mention in (m for m in _pins(index, library) if "." in m.version):
            base = base_of(index, "cuda", index.project.document(mention.path), mention.start)
            if base and facts.lacks_build(catalog, library, mention.version, base.version):
                title = index.project.rulebook.toolkit(library).title
                nearest = facts.nearest_library(catalog, library, mention.version, base.version)
                yield Finding(
                    "library-build",
                    f"{title} {mention.version} is not built for CUDA {base.version}.",
                    place_of(index.project, mention),
                    place_of(index.project, base),
                    f"Use {title} {nearest}." if nearest else f"Use another {title}.",
                )


def _architectures(index: Index, catalog: Catalog) -> Iterator[Finding]:
    for path in dict.fromkeys(mention.path for mention in index.mentions("cuda")):
        document = index.project.document(path)
        for offset, architecture in architectures(document):
            base = base_of(index, "cuda", document, offset)
            if base and (last := facts.last_cuda_for(catalog, architecture, base.version)):
                yield Finding(
                    "architecture",
                    f"CUDA {base.version} cannot compile for sm_{architecture}.",
                    Place.at(document, offset),
                    place_of(index.project, base),
                    f"Take it off the list, or use CUDA {last}, the last that can.",
                )


def _compilers(index: Index, catalog: Catalog) -> Iterator[Finding]:
    """Only a compiler that is made the default: one that is merely installed does no harm."""
    for gcc in _pins(index, "gcc") if index.mentions("cuda") else ():
        document = index.project.document(gcc.path)
        if not _CHOOSES_COMPILER.search(document.line_text(gcc.line)):
            continue
        base = base_of(index, "cuda", document, gcc.start)
        newest = facts.series_facts(catalog, base.version).get("gcc_max") if base else None
        is_too_new = newest and versions.major(gcc.version) > newest
        if base and is_too_new and not _HOST_COMPILER.search(document.lowered):
            yield Finding(
                "compiler",
                f"CUDA {base.version} supports GCC up to {newest}, not {gcc.version}.",
                place_of(index.project, gcc),
                place_of(index.project, base),
                f"Use GCC {newest}, or a newer CUDA.",
            )
