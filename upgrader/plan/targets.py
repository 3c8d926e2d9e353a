"""From `12.4`, `latest` or a range to a release that exists and works here."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.catalog.queries import Query, Source
from upgrader.plan.draft import Draft
from upgrader.rulebook.rule import LATEST, Upgrade

# Plans with one release as the target, and gives what speaks against it.
Trial = Callable[[Upgrade, str], list[str]]
_MOST_TRIALS = 40


def resolve_target(draft: Draft, upgrade: Upgrade, trial: Trial) -> Upgrade | None:
    """None if no release is known to fit."""
    to = upgrade.to
    if to is None:
        return upgrade
    is_exact = versions.is_version(to)
    fitting = [v for v in _choosable(draft, upgrade) if to == LATEST or versions.matches(v, to)]
    if is_exact:
        fitting = [version for version in fitting if len(version) > len(to)]
    if not fitting or (
        is_exact and draft.toolkit(upgrade.toolkit).short_versions == "zero" and "." in to
    ):
        return upgrade if is_exact else None
    candidates = list(reversed(versions.ascending(fitting)))[:_MOST_TRIALS]
    objections: dict[str, list[str]] = {}
    for release in candidates if len(candidates) > 1 else ():
        objections[release] = trial(upgrade if is_exact else replace(upgrade, to=release), release)
        if not objections[release]:
            break
    chosen = min(objections, key=lambda release: len(objections[release]), default=candidates[0])
    draft.releases[upgrade.toolkit] = chosen
    if newer := [
        release for release in objections if versions.compare(release, versions.series(chosen)) > 0
    ]:
        title, reason = draft.toolkit(upgrade.toolkit).title, objections[newer[-1]][0]
        draft.note(f"{title} {chosen} is chosen. {newer[-1]} is held back: {reason}")
    return upgrade if is_exact else replace(upgrade, to=chosen)


def _choosable(draft: Draft, upgrade: Upgrade) -> list[str]:
    """The bot chooses only what is confirmed, and old enough."""
    releases = draft.catalog.releases(upgrade.toolkit)
    if not releases:
        return [] if versions.is_version(upgrade.to or "") else _image_tags(draft, upgrade)
    wants_patch = versions.is_version(upgrade.to or "")
    return [
        facts.get("latest", version) if wants_patch else version
        for version, facts in releases.items()
        if not (facts.get("unconfirmed") or facts.get("preview") or "-" in version)
        and (wants_patch or _has_cooled(draft, facts))
    ]


def _has_cooled(draft: Draft, facts: Release) -> bool:
    cooldown, released = draft.rule.cooldown, facts.get("date")
    return (
        not (cooldown and released)
        or date.fromisoformat(released) + cooldown <= draft.catalog.today
    )


def _image_tags(draft: Draft, upgrade: Upgrade) -> list[str]:
    images = (
        s.text.rpartition(":")[0]
        for s in draft.toolkit(upgrade.toolkit).spellings
        if s.kind == "image"
    )
    image = next(images, None)
    answer = draft.catalog.live(Query(Source.IMAGE_TAGS, image), needed=True) if image else None
    tags = (tag.removeprefix("v") for tag in (answer["tags"] if answer else ()))
    return [tag for tag in tags if re.fullmatch(r"\d{1,4}(\.\d{1,4}){1,3}", tag)]
