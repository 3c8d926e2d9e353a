"""Releases that are built separately for each version of another toolkit, their *base*.

A library lists those versions under `builds` in its release data. A project with one wheel index
for each of them lists them under `indexes`.
"""

from itertools import chain

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.stack import Fit, Use, fit_if


@cached_on_first_argument
def build_fit(catalog: Catalog, library: str, version: str, base: str) -> Fit:
    """The lists have gaps, so NO is sure only of a release that is far from that major in time."""
    majors = {
        versions.major(build)
        for release, facts in catalog.releases(library).items()
        if versions.compare(release, versions.series(version)) == 0
        for build in chain(*facts.get("builds", {}).values(), facts.get("unconfirmed_builds", ()))
    }
    if majors and not min(majors) - 1 <= versions.major(base) <= max(majors):
        return Fit.NO
    return Fit.YES if versions.major(base) in majors else Fit.UNKNOWN


def packaged_for(catalog: Catalog, library: str, base: str) -> str | None:
    """The newest release whose package is labelled with exactly this version of its base."""
    releases = catalog.releases(library).items()
    return versions.newest(v for v, f in releases if base in f.get("builds", {}).get("package", ()))


def nearest_built(catalog: Catalog, library: str, version: str, base: str) -> str | None:
    """The nearest release with a confirmed build for this major of its base."""
    built = versions.ascending(
        release
        for release, facts in catalog.releases(library).items()
        if versions.major(base) in map(versions.major, chain(*facts.get("builds", {}).values()))
    )
    return next((v for v in built if versions.compare(v, version) >= 0), versions.newest(built))


def indexes(catalog: Catalog, project: str, base: str) -> list[str]:
    """The versions of a toolkit that a project has had an index for, oldest first."""
    releases = catalog.releases(project).values()
    return versions.ascending(v for f in releases for v in f.get("indexes", {}).get(base, ()))


def index_for(catalog: Catalog, project: str, base: str, version: str) -> str | None:
    """The version of the index to use: its own, or where that works an earlier one of its major.

    Empty if there is none. None if the version is outside what is known.
    """
    known = indexes(catalog, project, base)
    if exact := [each for each in known if versions.compare(each, version) == 0]:
        return version if version in exact else exact[0]
    since = catalog.data(project)["wheels"]["earlier_index_works_since"].get(base)
    if not (since and versions.matches(version, f">={since},<={known[-1]}")):
        return None
    earlier = (v for v in known if versions.matches(v, f">={versions.major(version)},<{version}"))
    return versions.newest(earlier) or ""


def index_query(catalog: Catalog, project: str, base: str, version: str) -> Query:
    """Its subject is the name of the index, such as `cu124`."""
    wheels, compact = catalog.data(project)["wheels"], version.replace(".", "")
    name = wheels["index_names"][base].format(version=version, compact=compact)
    return Query(Source.WHEELS, name, wheels["package"])


def wheel_fit(catalog: Catalog, project: Use, base: Use) -> Fit:
    if "." not in base.version:
        return Fit.UNKNOWN
    if (index := index_for(catalog, project.toolkit, base.toolkit, base.version)) == "":
        return Fit.NO
    return _serves(catalog, project, base.toolkit, index or versions.series(base.version))


def wheel_image_fit(catalog: Catalog, project: Use, base: Use) -> Fit:
    """An image needs the wheels of exactly its base, but not all wheels got an image."""
    series = versions.series(base.version)
    if _serves(catalog, project, base.toolkit, series) is Fit.NO:
        return Fit.NO
    seen = catalog.releases(project.toolkit).get(project.version, {}).get("sighted_images", ())
    return Fit.YES if any(t.startswith(f"{base.toolkit}{series}-") for t in seen) else Fit.UNKNOWN


def _serves(catalog: Catalog, project: Use, base: str, index: str) -> Fit:
    data, version = catalog.data(project.toolkit), project.version
    lists = {v: facts.get("indexes", {}) for v, facts in data["releases"].items()}
    served = [release for release, known in lists.items() if index in known.get(base, ())]
    if any(versions.compare(release, version) == 0 for release in served):
        return Fit.YES
    if versions.compare(version, since := data["wheels"]["complete_since"]) >= 0:
        own = [known for v, known in lists.items() if versions.compare(v, version) == 0]
        is_sure = bool(own) and all(own)
    else:
        is_sure = bool(served) and versions.compare(served[0], since) > 0
    query = index_query(catalog, project.toolkit, base, index)
    if answer := catalog.live(query, needed=not is_sure):
        listed = filter(versions.is_version, answer["versions"])
        return fit_if(any(versions.compare(each, version) == 0 for each in listed))
    return Fit.NO if is_sure else Fit.UNKNOWN
