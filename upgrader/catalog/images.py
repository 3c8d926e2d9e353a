"""The tags that an image was published with, from `rules/releases/images-<owner>.json`.

A tag is a version and the rest, as in `12.4.1` and `cudnn-devel-ubuntu22.04`. The rest ends with a
flavor and a system, and may begin with an infix, which names a toolkit that the image holds.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.catalog import Catalog, Release
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.releases import image_has
from upgrader.catalog.stack import Fit, Use, fit_if
from upgrader.data import RULES_DIR
from upgrader.rulebook.compatibility import bundled_compatibility


class Status(Enum):
    LISTED = "listed"
    WITHDRAWN = "withdrawn"
    NEVER = "never published"
    UNKNOWN = "unknown"


class Tags(NamedTuple):
    repository: str
    releases: Mapping[str, Release]
    toolkit: str = ""  # the one whose version a tag begins with
    publisher: str = ""
    flavors: Sequence[str] = ()
    holds: str = ""  # the toolkit that an infix names
    unnumbered: str = ""  # its major where the infix has no number
    three_numbers_since: str = ""  # older tags begin with two
    system_since: str = ""  # older tags may leave the system out

    def status(self, tag: str) -> Status:
        version, _, rest = tag.partition("-")
        known = self.releases.get(version, {})
        if rest in known.get("listed", ()):
            return Status.LISTED
        if rest in known.get("withdrawn", ()):
            return Status.WITHDRAWN
        if not versions.is_version(version) or rest in known.get("sighted", ()):
            return Status.UNKNOWN
        is_sure = (
            (known.get("complete") and "$" not in rest)
            or (self.lacks_system(rest) and versions.compare(version, self.system_since) >= 0)
            or self.is_out_of_time(version, "-" + rest.rpartition("-")[2])
        )
        return Status.NEVER if is_sure else Status.UNKNOWN

    def lacks_system(self, tag: str) -> bool:
        return tag.endswith(tuple(self.flavors))

    def is_out_of_time(self, version: str, ending: str) -> bool:
        """A system that the fully known release before had dropped, or the next had not yet."""

        def has_it(release: str, *lists: str) -> bool:
            return any(tag.endswith(ending) for tag in self._tags(release, *lists))

        known = versions.ascending(self.releases)
        earlier = [each for each in reversed(known) if versions.compare(each, version) < 0]
        later = [each for each in known if versions.compare(each, version) > 0]
        for side in () if has_it(version, "listed", "sighted", "withdrawn") else (earlier, later):
            beyond = list(dropwhile(lambda each: not self.releases[each].get("complete"), side))
            seen = (has_it(each, "listed", "sighted") for each in beyond)
            if not next(seen, True) and any(seen):
                return True
        return False

    def _tags(self, version: str, *lists: str) -> list[str]:
        return [tag for name in lists for tag in self.releases.get(version, {}).get(name, ())]

    def infixes(self, version: str) -> list[str]:
        """Those of a release's tags, oldest first."""
        tags = self._tags(version, "listed", "withdrawn", "sighted") if self.holds else ()
        return sorted({tag.partition("-")[0] for tag in tags if tag.startswith(self.holds)})

    def nearest(self, tag: str) -> list[str]:
        """The same release on the next system, and the nearest release on the same system."""
        version, _, rest = tag.partition("-")
        if not (self.flavors and versions.is_version(version)):
            return []
        variant, system = (rest, "") if self.lacks_system(rest) else rest.rpartition("-")[::2]

        def alike(release: str, ending: str = "") -> list[str]:
            tags = (each for each in self._tags(release, "listed") if each.endswith(ending))
            return [f"{release}-{t}" for t in tags if self._serves(t.rpartition("-")[0], variant)]

        family = [each for each in alike(version) if each.rpartition("-")[2].startswith(system[:3])]
        newer_systems = [each for each in family if each.rpartition("-")[2] > system]
        others = [t for v in versions.ascending(self.releases) for t in alike(v, f"-{system}")]
        later = [each for each in others if versions.compare(each.partition("-")[0], version) > 0]
        found = (newer_systems[:1] if family else alike(version)[-1:]) + (later[:1] or others[-1:])
        return [each for each in found if each != tag]

    def _serves(self, offered: str, wanted: str) -> bool:
        """The same flavor, with an infix if one is wanted, and with no older one."""
        (has, _, flavor), (needs, _, own) = offered.rpartition("-"), wanted.rpartition("-")
        has, needs = (each + self.unnumbered * (each == self.holds) for each in (has, needs))
        return flavor == own and bool(has) == bool(needs) and has >= needs


def tags_of(catalog: Catalog, repository: str) -> Tags | None:
    """Also for a mirror, such as `nvcr.io/nvidia/cuda`. None if no list is bundled."""
    owner, name = f"/{repository}".split("/")[-2:]
    data = catalog.data(f"images-{owner}") if owner else {}
    releases = data.get("repositories", {}).get(name)
    return Tags(f"{owner}/{name}", releases, **data["tags"]) if releases else None


def image_toolkits(catalog: Catalog) -> list[str]:
    """Those for which some tags are known to be missing."""
    files = (catalog.data(f.stem) for f in sorted(RULES_DIR.glob("releases/images-*.json")))
    return [data["tags"]["toolkit"] for data in files if "flavors" in data["tags"]]


def image_fit(catalog: Catalog, image: str, version: str, system: str = "") -> Fit:
    """Whether a release has an image with the flavor and infix of `image`, and with its system."""
    repository, _, tag = image.rpartition(":")
    if not (tags := tags_of(catalog, repository)) or not tags.flavors:
        return Fit.UNKNOWN
    found = re.search(rf"({tags.holds}\d*-)?({'|'.join(tags.flavors)})(?:-([\w.]+))?", tag)
    has_infix, flavor, own_system = found.groups("") if found else ("", tags.flavors[-1], "")
    if not (system := system or own_system):
        return Fit.UNKNOWN
    if len(versions.parts(version)) < 3:
        is_whole = versions.compare(version, tags.three_numbers_since) < 0
        return Fit.NO if is_whole and tags.is_out_of_time(version, f"-{system}") else Fit.UNKNOWN
    infixes = [f"{each}-" for each in tags.infixes(version) or [tags.holds]] if has_infix else [""]
    wanted = {f"{version}-{infix}{flavor}-{system}" for infix in infixes}
    statuses = set(map(tags.status, wanted))
    if Status.LISTED in statuses or Status.UNKNOWN not in statuses:
        return fit_if(Status.LISTED in statuses)
    answer = catalog.live(Query(Source.IMAGE_TAGS, tags.repository), needed=False)
    return fit_if(not wanted.isdisjoint(answer["tags"])) if answer else Fit.UNKNOWN


@cached_on_first_argument  # equal uses must get the same function, to stay equal
def image_can_have(catalog: Catalog, use: Use) -> Callable[[str], Fit] | None:
    """None where a table relates the image to its system, so that both can move."""
    tags = tags_of(catalog, use.artifact.rpartition(":")[0])
    if not (tags and tags.flavors):
        return partial(image_has, catalog, use.artifact, use.version)
    systems = (t.other for t in bundled_compatibility(use.toolkit).fits if t.built_in == "images")
    has_table = any(system in use.artifact for system in systems)
    return None if has_table else partial(image_fit, catalog, use.artifact)
