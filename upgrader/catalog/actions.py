"""The releases of GitHub actions: tags, commits, manifests, and what no longer runs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source

_RELEASE_TAG = re.compile(r"[vV]?(\d{1,9}(?:\.\d{1,9}){0,4})", re.ASCII)


class Manifest(NamedTuple):
    """What an action.yml says. Names of inputs are in lower case, as the runner compares them."""

    using: str
    inputs: frozenset[str]
    required: frozenset[str]

    @property
    def node(self) -> int:
        """The major of the Node that it runs on; 0 if it is no JavaScript action."""
        return int(found[1]) if (found := re.fullmatch(r"node(\d\d)", self.using)) else 0


class Retirement(NamedTuple):
    day: date
    reason: str
    fails: bool  # False if GitHub still runs it, on a newer Node than it was written for


@dataclass(frozen=True)
class Tags:
    """The tags of one action that name versions."""

    commits: Mapping[str, str]  # by tag
    days: Mapping[str, str]  # by tag: the day on or before which it was made
    complete: bool  # looked up live, so a tag that is not here does not exist
    prereleases: frozenset[str] = frozenset()  # by tag: they exist, but are never chosen
    may_be_ahead: bool = False  # github.com's, where an Enterprise Server's copy may be older

    @cached_property
    def names(self) -> dict[str, str]:
        """The tag of each version: `v4` for 4."""
        found = (_RELEASE_TAG.fullmatch(tag) for tag in sorted(self.commits))
        return {tag[1]: tag[0] for tag in found if tag}

    @cached_property
    def releases(self) -> list[str]:
        """Oldest first, and without floating tags such as `v4` beside `v4.1.0`."""
        floating = {
            versions.cut(version, precision)
            for version in self.names
            for precision in range(1, len(versions.parts(version)))
        }
        return versions.ascending(self.names.keys() - floating)

    @cached_property
    def _by_commit(self) -> dict[str, str]:
        return {self.commit(version): version for version in [*self.names, *self.releases]}

    def commit(self, version: str) -> str:
        return self.commits[self.names[version]]

    def under(self, prefix: str) -> Tags:
        """The tags such as `lint/v1.0.0` that begin with a prefix, as if they had none."""
        names = {tag: tag.removeprefix(prefix) for tag in self.commits if tag.startswith(prefix)}
        return replace(
            self,
            commits={name: self.commits[tag] for tag, name in names.items()},
            days={name: self.days.get(tag, "") for tag, name in names.items()},
            prereleases=frozenset(names[tag] for tag in self.prereleases if tag in names),
        )

    def release_at(self, sha: str) -> str:
        """The release that a commit is; empty if it is none that is known."""
        return self._by_commit.get(sha.lower(), "")

    def newest(self, wanted: str = "", until: date | None = None) -> str | None:
        """The newest release that fits a prefix or range, and is known to be as old as `until`."""
        for version in reversed(self.releases):
            if self.names[version] in self.prereleases:
                continue
            day = self.days.get(self.names[version], "")
            old_enough = until is None or (day and day <= until.isoformat())
            if old_enough and (not wanted or versions.matches(version, wanted)):
                return version
        return None


def bundled_tags(catalog: Catalog, action: str) -> Tags:
    known = _bundled(catalog, action)
    commits = known.get("tags", {})
    days = {tag: known["dates"].get(tag.lstrip("v").partition(".")[0], "") for tag in commits}
    return Tags(commits, days, complete=False)


def action_tags(catalog: Catalog, action: str, *, needed: bool = False) -> Tags:
    """The live tags once they are looked up, and until then the bundled ones."""
    bundled = bundled_tags(catalog, action)
    needed = needed or not bundled.commits or catalog.enterprise_server
    if (answer := catalog.live(Query(Source.ACTION_TAGS, action), needed=needed)) is None:
        tags = replace(bundled, may_be_ahead=catalog.enterprise_server)
    elif answer.get("no_copy"):  # so the server runs github.com's, through GitHub Connect
        tags = bundled
    else:
        days = {**bundled.days, **answer.get("dates", {})}
        tags = Tags(answer["tags"], days, True, frozenset(answer.get("prereleases", ())))
    if not (supported := supported_here(catalog, action)):
        return tags
    others = {
        tag for version, tag in tags.names.items() if not versions.matches(version, supported)
    }
    return replace(tags, prereleases=tags.prereleases | others)


def supported_here(catalog: Catalog, action: str) -> str:
    """The range of versions that Enterprise Server can run; empty elsewhere, or if it runs all."""
    limit: str = _bundled(catalog, action).get("enterprise_server", "")
    return limit if catalog.enterprise_server else ""


def release_of(catalog: Catalog, action: str, sha: str) -> str:
    """The release that a commit is; empty if it is none that is known."""
    known = bundled_tags(catalog, action).release_at(sha)
    return known or action_tags(catalog, action, needed=True).release_at(sha)


def bundled_manifest(catalog: Catalog, uses: str, version: str) -> Manifest | None:
    """That of the newest known release of the version's major. `uses` is owner/name[/path]."""
    owner, name, *path = uses.lower().split("/")
    majors = _bundled(catalog, f"{owner}/{name}").get("manifests", {}).get("/".join(path), {})
    # Before 1.0 any release may change the manifest, so one does not speak for the others.
    major = versions.cut(version, 1)
    return _manifest(majors.get(major) if major != "0" else None)


def manifest(catalog: Catalog, uses: str, ref: str, version: str) -> Manifest | None:
    known = bundled_manifest(catalog, uses, version)
    return known or _manifest(catalog.live(Query(Source.ACTION_MANIFEST, uses, ref), needed=False))


def retirement(catalog: Catalog, uses: str, version: str) -> Retirement | None:
    """Since when and why a version should not be used. `uses` is owner/name[/path]."""
    action = "/".join(uses.lower().split("/")[:2])
    if not version or supported_here(catalog, action):
        return None
    if ends := _bundled(catalog, action).get("retired"):
        # A floating tag runs the newest release under it.
        running = bundled_tags(catalog, action).newest(version) or version
        for end in ends:
            if versions.matches(running, end["versions"]):
                return Retirement(date.fromisoformat(end["on"]), end["why"], fails=True)
    known = bundled_manifest(catalog, uses, version)
    if known and (day := catalog.data("actions")["runtimes_removed"].get(known.using)):
        reason = (
            f"it was written for Node {known.using.removeprefix('node')}, which runners dropped"
        )
        return Retirement(date.fromisoformat(day), reason, fails=False)
    return None


def oldest_runner(catalog: Catalog, node: int) -> str | None:
    """The oldest version of the runner program that can start actions on this Node."""
    runner: str | None = catalog.data("actions")["oldest_runner"].get(f"node{node}")
    return runner


def has_old_glibc(catalog: Catalog, image: str) -> bool:
    """Whether an image's name tells of a glibc older than 2.28, which Node 20 needs."""
    patterns = catalog.data("actions")["old_glibc_images"]
    return any(re.search(pattern, image.lower()) for pattern in patterns)


def _bundled(catalog: Catalog, action: str) -> dict[str, Any]:
    known: dict[str, Any] = catalog.data("actions")["actions"].get(action, {})
    return known


def _manifest(data: Mapping[str, Any] | None) -> Manifest | None:
    if not data or not data.get("using"):
        return None
    inputs, required = (frozenset(map(str.lower, data[key])) for key in ("inputs", "required"))
    return Manifest(data["using"], inputs, required)
