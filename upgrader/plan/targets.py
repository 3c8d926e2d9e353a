"""From `12.4`, `latest` or a range to a release that exists and works here."""

import re
from datetime import date

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.catalog.queries import Query, Source
from upgrader.plan.proposal import Request, Target
from upgrader.rulebook.rule import LATEST, Upgrade, is_action
from upgrader.rulebook.toolkit import DATED, Toolkit

_FIRST_YEAR = 17
_PLAIN_TAG = re.compile(r"v?(\d{1,4}(?:\.\d{1,4}){1,3})")


def choose_targets(request: Request) -> dict[str, Target | None]:
    """By toolkit; None where no release is known to fit."""
    targets: dict[str, Target | None] = {}
    for upgrade in request.rule.upgrades:
        toolkit = _toolkit(request, upgrade)
        for each in (toolkit, *map(request.toolkit, toolkit.includes)):
            targets.setdefault(each.name, _choose(request, each, upgrade))
    return targets


def target_for(request: Request, toolkit: Toolkit, source: str | None, to: str) -> Target:
    """A series such as 12.4 stands for its newest release, in places that need one."""
    is_whole = "." in to and toolkit.short_versions == "zero"
    known = (
        facts.get("latest", version)
        for version, facts in request.catalog.releases(toolkit.name).items()
        if _is_released(version, facts)
    )
    longer = (v for v in known if versions.within(v, to) and not is_whole)
    return Target(toolkit, source, to, versions.newest(longer) or to)


def _toolkit(request: Request, upgrade: Upgrade) -> Toolkit:
    """In `pytorch@24.10` the version is none of PyTorch's, so the name means a namesake."""
    toolkit, version = request.toolkit(upgrade.toolkit), upgrade.source or upgrade.to or ""
    if (
        toolkit.has_file
        and versions.is_version(version)
        and not versions.matches(version, toolkit.plausible)
    ):
        if versions.major(version) >= _FIRST_YEAR:
            return request.toolkit(f"{toolkit.name}{DATED}")
    return toolkit


def _choose(request: Request, toolkit: Toolkit, upgrade: Upgrade) -> Target | None:
    to = upgrade.to
    if to is None:
        return Target(toolkit, upgrade.source, "", "")
    if versions.is_version(to):
        return target_for(request, toolkit, upgrade.source, to)
    if is_action(toolkit.name):
        from upgrader.migrate import refs

        chosen = refs.resolve(upgrade, request.rule, request.catalog)
    else:
        chosen = versions.newest(
            v for v in _choosable(request, toolkit) if to == LATEST or versions.matches(v, to)
        )
    return target_for(request, toolkit, upgrade.source, chosen) if chosen else None


def _is_released(version: str, facts: Release) -> bool:
    return not (facts.get("unconfirmed") or facts.get("preview") or "-" in version)


def _choosable(request: Request, toolkit: Toolkit) -> list[str]:
    """The bot chooses only what is confirmed, and old enough."""
    if not (releases := request.catalog.releases(toolkit.name)):
        return _image_tags(request, toolkit)
    return [
        v
        for v, facts in releases.items()
        if _is_released(v, facts) and _has_cooled(request, releases, v)
    ]


def _has_cooled(request: Request, releases: dict[str, Release], version: str) -> bool:
    """A release without a date is at least as old as any later one."""
    if not request.rule.cooldown:
        return True
    later = (
        facts.get("date")
        for v, facts in releases.items()
        if versions.order(v) >= versions.order(version)
    )
    released = releases[version].get("date") or min(filter(None, later), default=None)
    return (
        released is not None
        and date.fromisoformat(released) + request.rule.cooldown <= request.catalog.today
    )


def _image_tags(request: Request, toolkit: Toolkit) -> list[str]:
    """A registry gives no dates, so under a cooldown none of its tags can be chosen."""
    spelled = (each.text.rpartition(":")[0] for each in toolkit.spellings if each.kind == "image")
    image = toolkit.path if toolkit.name.startswith("image:") else next(spelled, "")
    if not image or request.rule.cooldown:
        return []
    tags = (request.catalog.live(Query(Source.IMAGE_TAGS, image), needed=True) or {}).get(
        "tags", ()
    )
    return [found[1] for tag in tags if (found := _PLAIN_TAG.fullmatch(tag))]
