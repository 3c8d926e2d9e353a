"""Hold the new names against the catalog: what it cannot confirm gets a warning."""

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.images import confirm_image, image_around
from upgrader.rulebook.rule import Upgrade


def refuse_unpublished(draft: Draft, upgrade: Upgrade, mentions: list[Mention]) -> bool:
    never = draft.catalog.data(upgrade.toolkit).get("never_published", [])
    if upgrade.to is None or not any(versions.within(upgrade.to, series) for series in never):
        return False
    known = versions.ascending(map(versions.series, draft.catalog.releases(upgrade.toolkit)))
    nearest = next((v for v in known if versions.compare(v, upgrade.to) > 0), known[-1])
    question = f"{draft.toolkit(upgrade.toolkit).title} {upgrade.to} was never published."
    for mention in mentions:
        draft.ask(mention, "no-release", question, f"Change the rule's 'to', perhaps to {nearest}.")
    return True


def confirm_names(draft: Draft, upgrade: Upgrade) -> None:
    if upgrade.to is None:
        return
    title, releases = draft.toolkit(upgrade.toolkit).title, draft.catalog.releases(upgrade.toolkit)
    is_listed = any(
        _is_release_of(upgrade.to, version, facts.get("latest", version))
        for version, facts in releases.items()
        if not facts.get("unconfirmed") and not facts.get("preview")
    )
    for mention in draft.changes(upgrade.toolkit):
        if mention.role not in (Role.PIN, Role.MEMBER) or not draft.changed(mention):
            continue
        if mention in draft.confirmed or draft.decisions[mention].unverified:
            continue
        if confirm_image(draft, mention, known=is_listed and _is_plain_tag(draft, mention)):
            continue
        if not is_listed:
            draft.doubt(mention, f"the catalog does not list {title} {upgrade.to}")
        elif mention.kind == "" and _is_in_address(draft, mention):
            draft.doubt(mention, "nothing confirms that the new address exists")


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


def _is_in_address(draft: Draft, mention: Mention) -> bool:
    document = draft.document(mention)
    words = document.text[document.line_span(mention.line)[0] : mention.start + 1].split()
    return "://" in words[-1] if words else False
