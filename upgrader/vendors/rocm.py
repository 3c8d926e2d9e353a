"""ROCm's installer, driver repository and images."""

import re

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.index.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.names.images import confirm_image, image_around
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write

_INSTALLER = re.compile(r"(?<=amdgpu-install[_-])[\d.]+-\d+")
_DRIVER_NUMBERED_FOLDER = re.compile(r"amdgpu-install/(2\d\.[\d.]+)/\S*$")
_NEW_LAYOUT = "7.9"


def name_downloads(draft: Draft) -> None:
    for mention in draft.changes("rocm"):
        to = draft.release("rocm")
        release = versions.cut(f"{to}.0.0", 3)
        facts = draft.catalog.releases("rocm").get(release, {})
        if mention.kind in ("", "wheel index") or mention in draft.confirmed:
            continue
        if versions.crosses(mention.version, _NEW_LAYOUT, to):
            question = "After 7.2 ROCm has another host, other packages and other image names."
            draft.ask(mention, "rocm-layout", f"{question} What replaces this?", ALSO_ANSWER)
        elif mention.form == "{packed}":
            _name_installer(draft, mention, release, facts)
        elif mention.kind == "driver repository":
            _name_driver_repository(draft, mention, release, facts)
        elif mention.kind == "image" and (
            image := image_around(draft.document(mention), mention.start)
        ):
            tag = draft.text_after(draft.document(mention), *image.tag)
            known = f"{image.repository.rpartition('/')[2]}:{tag}" in facts.get("images", ())
            confirm_image(draft, mention, known)
            draft.confirmed.add(mention)


def _name_installer(draft: Draft, mention: Mention, release: str, facts: Release) -> None:
    document = draft.document(mention)
    found = _INSTALLER.search(document.text, max(0, mention.start - 12), mention.end + 12)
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
        draft.ask(mention, "no-installer", question, ALSO_ANSWER)
        return
    draft.change(mention, f"the installer of ROCm {release}", *edits)
    if "installer" not in facts or facts.get("installer_unconfirmed"):
        draft.doubt(mention, f"nothing confirms that amdgpu-install {name} exists")


def _name_driver_repository(draft: Draft, mention: Mention, release: str, facts: Release) -> None:
    """`amdgpu/` has numbers of its own before 5.3, and again from 7."""
    draft.confirmed.add(mention)
    is_literal = mention.is_spelled
    folder = facts.get("driver_repository")
    if folder and (is_literal or versions.compare(folder, release) == 0):
        write(draft, mention, folder, f"the driver repository for ROCm {release}")
    elif versions.matches(release, ">=5.3,<7"):
        draft.doubt(mention, f"nothing confirms the driver repository for ROCm {release}")
    else:
        question = f"The amdgpu/ repository is not numbered like ROCm {release}. Which is meant?"
        draft.ask(mention, "no-installer", question, ALSO_ANSWER)
