"""Packages that are at odds with their image, or with their own names."""

import re
from collections.abc import Iterator

from upgrader import vendor, versions
from upgrader.check.images import base_of, may_have_base
from upgrader.check.model import Finding, place_of
from upgrader.index.evidence import version_evidence
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.words import plain_name
from upgrader.syntax.lines import REFERENCE, variable_of

_UP_TO_VERSION = re.compile(r"[\w-]{0,30}=\"?")


def find_wrong_wheels(index: Index) -> Iterator[Finding]:
    toolkit = index.project.rulebook.toolkit(vendor.WHEELS_FOR)
    paths = (p for p in index.paths_of(toolkit.name) if may_have_base(index.project.document(p)))
    found = (mention for path in paths for mention in index.in_file(toolkit.name, path))
    for mention in (m for m in found if m.role is Role.PIN):
        document, title = index.project.document(mention.path), toolkit.title
        if not vendor.is_wheel(document, mention) or "uninstall" in document.line_text(
            mention.line
        ):
            continue
        base = base_of(index, toolkit.name, document, mention.start)
        if base and (major := versions.major(base.version)) != versions.major(mention.version):
            yield Finding(
                f"wheel-{toolkit.name}",
                f"These wheels are for {title} {mention.version}, "
                f"but the image has {title} {base.version}.",
                place_of(index.project, mention),
                place_of(index.project, base),
                f"Install the wheels for {title} {major}.",
            )


def find_wrong_packages(index: Index) -> Iterator[Finding]:
    """`libcudnn7=8.0.4.30`, also where a variable holds the version."""
    for library in (each for each in index.project.rulebook.known_toolkits if each.built_for):
        for name in index.spelled_as(library.name, "package"):
            if name.role is not Role.PIN or "." in name.version:
                continue
            values = _versions_asked_for(index, name)
            if values and all(versions.compare(v.version, name.version) for v in values):
                title, value = library.title, values[0]
                yield Finding(
                    "package-major",
                    f"This package is {title} {name.version}, but its version is {value.version}.",
                    place_of(index.project, name),
                    place_of(index.project, value),
                    f"Use the package of {title} {versions.major(value.version)}.",
                )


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
