"""From `12.4`, `latest` or a range to a release that exists and works here."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.catalog.queries import Query, Source
from upgrader.plan.draft import Draft
from upgrader.plan.reach import out_of_reach
from upgrader.rulebook.rule import LATEST, Upgrade

# Plans with one release as the target, and gives what speaks against it.
Trial = Callable[[Upgrade, str], list[str]]
_MOST_TRIALS = 40
_PLAIN_TAG = re.compile(r"v?(\d{1,4}(?:\.\d{1,4}){1,3})")


def resolve_target(draft: Draft, upgrade: Upgrade, trial: Trial) -> Upgrade | None:
    """None if no release is known to fit."""
    if (to := upgrade.to) is None:
        return upgrade
    is_exact = versions.is_version(to)
    if not (candidates := _candidates(draft, upgrade, to)):
        return upgrade if is_exact else None
    objections: dict[str, list[str]] = {}
    for release in candidates if len(candidates) > 1 else ():
        objections[release] = trial(upgrade if is_exact else replace(upgrade, to=release), release)
        if not objections[release]:
            break
    chosen = min(objections, key=lambda release: len(objections[release]), default=candidates[0])
    draft.releases[upgrade.toolkit] = chosen
    if newer := [
        each for each in objections if versions.compare(each, versions.series(chosen)) > 0
    ]:
        reason = max(objections[newer[-1]], key=lambda words: words not in objections[chosen])
        title = draft.title(upgrade.toolkit)
        draft.note(f"{title} {chosen} is chosen. {newer[-1]} is held back: {reason}")
    return upgrade if is_exact else replace(upgrade, to=chosen)


def _candidates(draft: Draft, upgrade: Upgrade, to: str) -> list[str]:
    """Newest first."""
    fitting = [v for v in _choosable(draft, upgrade) if to == LATEST or versions.matches(v, to)]
    if versions.is_version(to):
        is_whole = "." in to and draft.toolkit(upgrade.toolkit).short_versions == "zero"
        fitting = [] if is_whole else [version for version in fitting if len(version) > len(to)]
    elif upgrade.source is None:  # one stale file must not hold the project below what it has
        pins = (m for m in draft.finder.mentions(upgrade.toolkit) if m.sets_version)
        floor = versions.newest(m.version for m in pins if not out_of_reach(draft, m)) or "0"
        fitting = [
            version for version in fitting if versions.compare(version, floor) >= 0
        ] or fitting
    return list(reversed(versions.ascending(fitting)))[:_MOST_TRIALS]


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
        and (wants_patch or _has_cooled(draft, releases, version))
    ]


def _has_cooled(draft: Draft, releases: dict[str, Release], version: str) -> bool:
    """A release without a date is at least as old as any later one."""
    if not draft.rule.cooldown:
        return True
    later = (
        facts.get("date")
        for v, facts in releases.items()
        if versions.order(v) >= versions.order(version)
    )
    released = releases[version].get("date") or min(filter(None, later), default=None)
    return (
        released is not None
        and date.fromisoformat(released) + draft.rule.cooldown <= draft.catalog.today
    )


def _image_tags(draft: Draft, upgrade: Upgrade) -> list[str]:
    """A registry gives no dates, so under a cooldown none of its tags can be chosen."""
    spellings = (each for each in draft.toolkit(upgrade.toolkit).spellings if each.kind == "image")
    if (spelling := next(spellings, None)) is None or draft.rule.cooldown:
        return []
    query = Query(Source.IMAGE_TAGS, spelling.text.rpartition(":")[0])
    tags = (draft.catalog.live(query, needed=True) or {}).get("tags", ())
    return [found[1] for tag in tags if (found := _PLAIN_TAG.fullmatch(tag))]
