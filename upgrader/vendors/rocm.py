"""ROCm's installer, driver repository and images."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.index.artifacts import artifacts_of, image_of
from upgrader.index.model import Mention
from upgrader.plan.checks import check_image
from upgrader.plan.model import Edit
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Outcome,
    Proposal,
    ask,
    doubt,
)
from upgrader.vendors.edits import confirmed, release_of, unnamed, written

_INSTALLER = re.compile(r"(?<=amdgpu-install[_-])[\d.]+-\d+")
_DRIVER_NUMBERED_FOLDER = re.compile(r"amdgpu-install/(2\d\.[\d.]+)/\S*$")
_NEW_LAYOUT = "7.9"


def name_downloads(proposal: Proposal) -> Iterator[Outcome]:
    for mention in unnamed(proposal, "rocm"):
        to = release_of(proposal, mention)
        release = versions.cut(f"{to}.0.0", 3)
        facts = proposal.request.catalog.releases("rocm").get(release, {})
        if mention.kind in ("", "wheel index"):
            continue
        if versions.crosses(mention.version, _NEW_LAYOUT, to):
            question = "After 7.2 ROCm has another host, other packages and other image names."
            yield ask(mention, "rocm-layout", f"{question} What replaces this?", ALSO_ANSWER)
        elif mention.form == "{packed}":
            yield from _name_installer(proposal, mention, release, facts)
        elif mention.kind == "driver repository":
            yield from _name_driver_repository(proposal, mention, release, facts)
        elif mention.kind == "image":
            yield from _check_images(proposal, mention, facts)


def _check_images(proposal: Proposal, mention: Mention, facts: Release) -> Iterator[Outcome]:
    for artifact in artifacts_of(proposal.request.index, mention):
        if image := image_of(artifact, proposal.artifact_after(artifact)):
            name = f"{image.repository.rpartition('/')[2]}:{image.tag}"
            yield confirmed(proposal, mention)
            yield from check_image(proposal, artifact, name in facts.get("images", ()))


def _name_installer(
    proposal: Proposal, mention: Mention, release: str, facts: Release
) -> Iterator[Outcome]:
    document = proposal.request.document(mention)
    found = _INSTALLER.search(document.text, *document.word_at(mention.start))
    if found is None:
        return
    major, minor, patch = versions.numbers(release)
    prefix = release if patch and major >= 7 else versions.series(release)
    name = facts.get("installer", f"{prefix}.{major * 10000 + minor * 100 + patch}-1")
    edits = [Edit(mention.path, *found.span(), name)]
    line_start = document.line_span(mention.line)[0]
    if folder := _DRIVER_NUMBERED_FOLDER.search(document.text, line_start, mention.start):
        edits.append(Edit(mention.path, *folder.span(1), release if patch else f"{major}.{minor}"))
    if versions.compare(release, "5.3") < 0:
        question = "Before ROCm 5.3 the installer is numbered for the driver. What is its new name?"
        yield ask(mention, "no-installer", question, ALSO_ANSWER)
        return
    reason = f"the installer of ROCm {release}"
    yield replace(confirmed(proposal, mention), edits=tuple(edits), reason=reason)
    if "installer" not in facts or facts.get("installer_unconfirmed"):
        yield doubt(mention, f"nothing confirms that amdgpu-install {name} exists")


def _name_driver_repository(
    proposal: Proposal, mention: Mention, release: str, facts: Release
) -> Iterator[Outcome]:
    """`amdgpu/` has numbers of its own before 5.3, and again from 7."""
    yield confirmed(proposal, mention)
    is_literal = mention.is_spelled
    folder = facts.get("driver_repository")
    if folder and (is_literal or versions.compare(folder, release) == 0):
        yield from written(proposal, mention, folder, f"the driver repository for ROCm {release}")
    elif versions.matches(release, ">=5.3,<7"):
        yield doubt(mention, f"nothing confirms the driver repository for ROCm {release}")
    else:
        question = f"The amdgpu/ repository is not numbered like ROCm {release}. Which is meant?"
        yield ask(mention, "no-installer", question, ALSO_ANSWER)
