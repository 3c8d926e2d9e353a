"""The releases of any name, from GitHub, package indexes and endoflife.date."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any
from urllib.parse import quote

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from upgrader import versions
from upgrader.catalog.live.web import NoAnswerError, Web, pages
from upgrader.catalog.queries import Answer, Query
from upgrader.host import find_host, find_token

# Releases come newest first, each with all its files, and some repositories have thousands.
RELEASE_PAGES = 5

_WORD = r"\w[\w.-]{0,213}"
_SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"


def github_releases(web: Web, api: str, query: Query) -> Answer:
    return {
        "releases": {
            release["tag_name"]: _facts(release["published_at"], release["prerelease"])
            for page in islice(_github_pages(web, api, query, "releases"), RELEASE_PAGES)
            for release in page
            if not release["draft"]
        }
    }


def github_tags(web: Web, api: str, query: Query) -> Answer:
    """A tag has a date only if it has a release: a commit's date is whatever its author says."""
    tags = [tag["name"] for page in _github_pages(web, api, query, "tags") for tag in page]
    releases = github_releases(web, api, query)["releases"]
    return {"releases": {tag: releases.get(tag, {}) for tag in tags}}


def pypi(web: Web, base: str, query: Query) -> Answer:
    """The JSON form of https://packaging.python.org/specifications/simple-repository-api/."""
    project = canonicalize_name(_name(query.subject, _WORD))
    page = web.get(f"{base.removesuffix('/simple')}/simple/{project}/", accept=_SIMPLE_JSON).json()
    if not page["meta"]["api-version"].startswith("1."):
        raise NoAnswerError(f"{base} speaks a newer version of the simple API")
    files: dict[Version, list[Any]] = {}
    for file in page["files"]:
        parse = parse_wheel_filename if file["filename"].endswith(".whl") else parse_sdist_filename
        with suppress(ValueError):  # eggs, installers and names from before the standards
            files.setdefault(parse(file["filename"])[1], []).append(file)
    return {
        "releases": {
            str(version): _facts(
                min(filter(None, (file.get("upload-time") for file in own)), default=None),
                prerelease=version.is_prerelease,
                yanked=all(file.get("yanked") for file in own),
            )
            for version, own in files.items()
        }
    }


def conda(web: Web, base: str, query: Query) -> Answer:
    """anaconda.org's API, as a channel's repodata.json lists all its packages in one huge file."""
    name = _name(query.subject, f"(?:{_WORD}/)?{_WORD}").lower()
    files: dict[str, list[Any]] = {}
    url = f"{base}/package/{name if '/' in name else f'conda-forge/{name}'}"
    for file in web.get(url, accept="application/json").json()["files"]:
        files.setdefault(file["version"], []).append(file)
    releases = {}
    for version, own in files.items():
        # Only the label `main` is installed by default, and conda-forge adds `broken` to withdraw.
        main = [file for file in own if "main" in file["labels"]]
        day = min(file["upload_time"] for file in main or own)
        is_broken = all("broken" in file["labels"] for file in main or own)
        releases[version] = _facts(day, prerelease=not main, yanked=is_broken)
    return {"releases": releases}


def npm(web: Web, base: str, query: Query) -> Answer:
    """The full form of docs/responses/package-metadata.md in npm/registry: it alone has dates."""
    name = quote(_name(query.subject, f"(?:@{_WORD}/)?{_WORD}"), safe="@")
    package = web.get(f"{base}/{name}", accept="application/json").json()
    latest = package["dist-tags"]["latest"].partition("-")[0].partition("+")[0]
    releases = {}
    for version, facts in package["versions"].items():
        # What is newer than the tag `latest` was published under another, such as `next`.
        is_early = "-" in version or versions.compare(version.partition("+")[0], latest) > 0
        day = package.get("time", {}).get(version)
        releases[version] = _facts(day, is_early, yanked=bool(facts.get("deprecated")))
    return {"releases": releases}


def end_of_life(web: Web, base: str, query: Query) -> Answer:
    """`ProductResponse` in api_v1/openapi.yml of endoflife-date/endoflife.date."""
    url = f"{base}/api/v1/products/{_name(query.subject, _WORD).lower()}"
    releases = {}
    for cycle in web.get(url, accept="application/json").json()["result"]["releases"]:
        facts = {
            "date": _day(cycle["releaseDate"]),
            "retired": _day(cycle["eolFrom"]) or bool(cycle["isEol"]),
            "lts": _day(cycle["ltsFrom"]) or bool(cycle["isLts"]),
            "codename": (cycle["codename"] or "").partition(" ")[0].lower(),
        }
        if (latest := cycle["latest"]) and _is_plain(latest["name"]):
            facts |= {"latest": latest["name"], "latest_date": _day(latest["date"])}
        if _is_plain(cycle["name"]):
            releases[cycle["name"]] = {key: value for key, value in facts.items() if value}
    return {"releases": releases}


def _github_pages(web: Web, api: str, query: Query, listing: str) -> Iterator[Any]:
    # A repository's settings can name a mirror, so a mirror never gets the token.
    token = find_token() if api == find_host().api else ""
    login = f"Bearer {token}" if token else ""
    repository = _name(query.subject, rf"{_WORD}/\.?{_WORD}")
    url = f"{api}/repos/{repository}/{listing}?per_page=100"
    return pages(url, lambda page: web.get(page, login, "application/vnd.github+json"))


def _name(text: str, shape: str) -> str:
    """Text from a repository may name something, but may not steer the request."""
    if not re.fullmatch(shape, text, re.ASCII):
        raise NoAnswerError(f"'{text}' is not a name that can be looked up")
    return text


def _facts(time: str | None, prerelease: bool, yanked: bool = False) -> Answer:
    facts = {"date": _day(time), "prerelease": prerelease, "yanked": yanked}
    return {key: value for key, value in facts.items() if value}


def _day(time: str | None) -> str:
    return date.fromisoformat(time[:10]).isoformat() if time else ""


def _is_plain(version: str) -> bool:
    return versions.is_version(version) and "-" not in version
