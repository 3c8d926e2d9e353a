"""Hold the new names against the catalog: what it cannot confirm gets a warning."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.names.images import confirm_image, image_around
from upgrader.plan.verdicts.pins import ALSO_ANSWER
from upgrader.rulebook.rule import Upgrade

_MODULE_LOAD = re.compile(r"\b(?:module (?:load|add|swap)|ml) ")
_DATE_OR_COMMIT = re.compile(
    r"(?<!\d)20[123]\d[01]\d[0-3]\d(?!\d)|[.+-]g?(?=\d*[a-f]+\d)[0-9a-f]{7,40}(?![a-z0-9])"
)
_FIXED_RELEASE = re.compile(r"/releases/download/v?\d[\w.-]*/[^\s/]*$")
_FOLDER_OF_COMMIT = re.compile(r"\S*/[0-9a-f]{40}/")
_WORD_BREAK = re.compile(r"[\s\"'=,;/\\]")


def refuse_unpublished(draft: Draft, upgrade: Upgrade, mentions: list[Mention]) -> bool:
    never = draft.catalog.data(upgrade.toolkit).get("never_published", [])
    if upgrade.to is None or not any(versions.within(upgrade.to, series) for series in never):
        return False
    known = versions.ascending(map(versions.series, draft.catalog.releases(upgrade.toolkit)))
    nearest = next((v for v in known if versions.compare(v, upgrade.to) > 0), known[-1])
    question = f"{draft.title(upgrade.toolkit)} {upgrade.to} was never published."
    for mention in mentions:
        draft.ask(mention, "no-release", question, f"Change the rule's 'to', perhaps to {nearest}.")
    return True


def confirm_names(draft: Draft, upgrade: Upgrade) -> None:
    if upgrade.to is None:
        return
    title, releases = draft.title(upgrade.toolkit), draft.catalog.releases(upgrade.toolkit)
    is_listed = any(
        _is_release_of(upgrade.to, version, facts.get("latest", version))
        for version, facts in releases.items()
        if not facts.get("unconfirmed") and not facts.get("preview")
    )
    for mention in draft.changes(upgrade.toolkit):
        if not mention.sets_version or not draft.changed(mention):
            continue
        if mention in draft.confirmed or draft.decisions[mention].unverified:
            continue
        if _is_dated(draft, mention):
            question = (
                "This name also holds a date, commit or release that the new one may not share."
            )
            draft.ask(mention, "dated-name", f"{question} What is the new name?", ALSO_ANSWER)
            continue
        if confirm_image(draft, mention, known=is_listed and _is_plain_tag(draft, mention)):
            continue
        if not is_listed:
            draft.doubt(mention, f"the catalog does not list {title} {upgrade.to}")
        elif mention.kind == "" and _is_in_address(draft, mention):
            draft.doubt(mention, "nothing confirms that the new address exists")
        elif _MODULE_LOAD.search(draft.document(mention).line_text(mention.line)):
            draft.doubt(mention, "nothing confirms that the cluster has the new module")


def _is_release_of(to: str, version: str, latest: str) -> bool:
    """`latest` is the newest patch of a series that the catalog lists as one entry."""
    if versions.compare(to, version) != 0 or to.partition("-")[2] != version.partition("-")[2]:
        return False
    return versions.compare(to, latest) <= 0 and len(versions.parts(to)) <= len(
        versions.parts(latest)
    )


def _is_plain_tag(draft: Draft, mention: Mention) -> bool:
    """Such as `python:3.13`, which exists for every release; `3.13-buster` need not."""
    image = image_around(draft.document(mention), mention.start)
    whole = image is not None and image.tag == (mention.start, mention.end)
    return whole and mention.kind == "image"


def _is_dated(draft: Draft, mention: Mention) -> bool:
    """Such as `ubuntu:bionic-20221019`, or a file of one release of another project."""
    document = draft.document(mention)
    before, after = (
        document.before(mention.start),
        document.lowered[mention.start : mention.start + 300],
    )
    if mention.kind == "" and _FIXED_RELEASE.search(before):
        return True
    name = _WORD_BREAK.split(before)[-1] + _WORD_BREAK.split(after)[0]
    is_published = ":" in name or _is_in_address(draft, mention)
    return is_published and bool(_DATE_OR_COMMIT.search(name) or _FOLDER_OF_COMMIT.match(after))


def _is_in_address(draft: Draft, mention: Mention) -> bool:
    return "://" in draft.document(mention).before(mention.start).rpartition(" ")[2]
