"""The releases that a rule may choose, from the bundled data or from any name's own source."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from upgrader import versions
from upgrader.catalog.catalog import Catalog, Release
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.stack import Fit

_NUMBERS = r"(\d{1,9}(?:\.\d{1,9}){0,4})"


class Origin(NamedTuple):
    """Where the releases of a name are listed."""

    name: str  # a bundled toolkit, an image, `owner/name`, a package or an endoflife.date product
    source: Source | None = None  # None for the bundled data
    prefix: str = ""  # what stands before the number in a tag, other than `v`: `llvmorg-`
    suffix: str = ""  # and after it: `-alpine`
    like: str = ""  # the version in use. An image's tag must have as many numbers as it has
    life_cycle: str = ""  # the toolkit or endoflife.date product that tells when a series retires


class Candidate(NamedTuple):
    version: str
    series: str  # what stays the same in a patch: 3.12 for Python, 24 for Node
    lts: bool = False
    retired: bool = False


def choosable(
    catalog: Catalog, origin: Origin, cooldown: timedelta | None = None, *, retired: bool = False
) -> list[Candidate] | None:
    """Oldest first: no pre-release, nothing yanked, and nothing younger than the cooldown.

    None until the source has been looked up. `retired` also gives those, marked, as the solver
    needs them for a series that the rule names and for the smallest move.
    """
    if (releases := _releases(catalog, origin)) is None:
        return None
    cycles = life_cycles(catalog, origin.life_cycle) if origin.life_cycle else {}
    found = []
    for version in versions.ascending(releases):
        cycle = next((name for name in cycles if versions.within(version, name)), "")
        facts = {
            **(_from_cycle(cycle, cycles[cycle], version) if cycle else {}),
            **releases[version],
        }
        if any(facts.get(mark) for mark in ("prerelease", "preview", "unconfirmed", "yanked")):
            continue
        if cooldown and not _has_come(facts.get("date"), catalog.today - cooldown):
            continue
        lts, is_retired = (_has_come(facts.get(key), catalog.today) for key in ("lts", "retired"))
        series = facts.get("series") or versions.series(version)
        found.append(Candidate(version, series, lts, is_retired))
    return [candidate for candidate in found if retired or not candidate.retired]


def image_has(catalog: Catalog, image: str, old: str, new: str) -> Fit:
    """Whether `image` exists with another version. All tags are listed only once one is missing."""
    repository, _, tag = image.rpartition(":")
    if old not in tag or "$" in image:
        return Fit.YES
    tag = tag.replace(old, versions.cut(new, len(versions.parts(old))), 1)
    listing = Query(Source.IMAGE_TAGS, repository)
    is_missing = not catalog.answers.get(Query(Source.IMAGE, repository, tag), {}).get("exists", 1)
    listed = catalog.live(listing, needed=True) if is_missing else catalog.answers.get(listing)
    return Fit.NO if is_missing or (listed and tag not in listed["tags"]) else Fit.YES


def life_cycles(catalog: Catalog, name: str) -> dict[str, Release]:
    """The series of a bundled toolkit or an endoflife.date product, with what that site adds."""
    data = catalog.data(name)
    product = data.get("product") if data else name
    query = Query(Source.END_OF_LIFE, product or "")
    answer = catalog.live(query, needed=not data) if product else None
    return with_life_cycles(data, answer["releases"] if answer else {})


def with_life_cycles(data: Release, cycles: Mapping[str, Release]) -> dict[str, Release]:
    """The releases of a bundled file, with the newer series, patches and dates in `cycles`."""
    releases: dict[str, Release] = dict(data.get("releases", {}))
    newest = versions.newest(releases)
    has_patches = not releases or any("latest" in facts for facts in releases.values())
    unwanted = [] if has_patches else ["latest", "latest_date"]
    unwanted += ["retired"] * data.get("never_retires", False)
    for name, given in cycles.items():
        facts = {key: value for key, value in given.items() if key not in unwanted}
        if known := next((v for v in releases if versions.order(v) == versions.order(name)), None):
            patch = {key: facts[key] for key in ("latest", "latest_date") if key in facts}
            is_newer = versions.order(patch.get("latest", "0")) > versions.order(
                releases[known].get("latest", "0")
            )
            added = {key: value for key, value in facts.items() if key not in patch}
            releases[known] = (
                releases[known] | added | releases[known] | (patch if is_newer else {})
            )
        elif newest is None:
            releases[name] = facts
        elif versions.compare(name, newest) > 0 and (facts.get("lts") or not data.get("only_lts")):
            # endoflife.date calls .NET 11.0 just 11.
            releases[name + ".0" * (newest.count(".") - name.count("."))] = facts
    return releases


def _releases(catalog: Catalog, origin: Origin) -> dict[str, Release] | None:
    if origin.source is None:
        known = life_cycles(catalog, origin.name) if catalog.data(origin.name) else {}
        return dict(_with_patches(known, catalog.data(origin.name).get("as_of")))
    if (answer := catalog.live(Query(origin.source, origin.name), needed=True)) is None:
        return None
    if origin.source is Source.END_OF_LIFE:
        return dict(_with_patches(answer["releases"], None))
    is_image = origin.source is Source.IMAGE_TAGS
    listed = {tag: {} for tag in answer["tags"]} if is_image else answer["releases"]
    shape = re.compile(f"{re.escape(origin.prefix)}[vV]?{_NUMBERS}{re.escape(origin.suffix)}")
    tags = ((shape.fullmatch(tag), facts) for tag, facts in listed.items())
    return {tag[1]: facts for tag, facts in tags if tag and _is_like(tag[1], origin, is_image)}


def _is_like(version: str, origin: Origin, is_image: bool) -> bool:
    """Tags also name builds and days: `20260805` is not the release after `3.22`."""
    if not origin.like or origin.source not in (Source.IMAGE_TAGS, Source.GITHUB_TAGS):
        return True
    theirs, ours = versions.parts(version), versions.parts(origin.like)
    return len(theirs[0]) <= len(ours[0]) + 1 and (not is_image or len(theirs) == len(ours))


def _with_patches(known: Mapping[str, Release], as_of: str | None) -> Iterator[tuple[str, Release]]:
    """Each release, and the newest patch of each that is a series."""
    day = as_of  # a release without a date is taken to be as old as the next one that has one
    for version in reversed(versions.ascending(v for v in known if "-" not in v)):
        facts = known[version]
        day = facts.get("date") or day
        if not facts.get("only_for"):
            yield (
                version,
                {**facts, "date": day, **({"series": version} if "latest" in facts else {})},
            )
        if facts.get("latest", version) != version:
            yield facts["latest"], {**facts, "date": facts.get("latest_date"), "series": version}


def _from_cycle(name: str, cycle: Release, version: str) -> Release:
    day = cycle.get({name: "date", cycle.get("latest"): "latest_date"}.get(version, ""))
    return {"series": name, "date": day, "lts": cycle.get("lts"), "retired": cycle.get("retired")}


def _has_come(day: str | bool | None, today: date) -> bool:
    """`True` stands for a day that has passed and is not known."""
    return day <= today.isoformat() if isinstance(day, str) else bool(day)
