"""Questions about CUDA that the bundled data answers."""

from enum import Enum
from functools import cache
from itertools import chain

from upgrader import versions
from upgrader.catalog.catalog import Catalog, Release

_FLAVORS = ("base", "runtime", "devel")


class Status(Enum):
    LISTED = "listed"
    WITHDRAWN = "withdrawn"
    NEVER = "never published"
    UNKNOWN = "unknown"


def image_status(catalog: Catalog, tag: str) -> Status:
    version, _, rest = tag.partition("-")
    images = catalog.releases("cuda-images").get(version, {})
    if rest in images.get("listed", ()):
        return Status.LISTED
    if rest in images.get("withdrawn", ()):
        return Status.WITHDRAWN
    if rest.endswith(_FLAVORS) and versions.is_version(version) and versions.major(version) > 11:
        return Status.NEVER  # tags without a system ended with CUDA 11
    is_sure = images.get("complete") and "$" not in rest and rest not in images.get("sighted", ())
    return Status.NEVER if is_sure or _has_left_system(catalog, version, rest) else Status.UNKNOWN


def _has_left_system(catalog: Catalog, version: str, rest: str) -> bool:
    """A system that the last fully known release before this one has dropped does not return."""
    images, ending = catalog.releases("cuda-images"), "-" + rest.rpartition("-")[2]
    known = [
        v
        for v in images
        if images[v].get("complete")
        and versions.is_version(version)
        and versions.compare(v, version) < 0
    ]
    had_it = [v for v in known if any(tag.endswith(ending) for tag in images[v]["listed"])]
    is_seen = any(
        tag.endswith(ending)
        for tags in ("sighted", "withdrawn")
        for tag in images.get(version, {}).get(tags, ())
    )
    return bool(had_it) and versions.newest(had_it) != versions.newest(known) and not is_seen


def cudnn_infixes(catalog: Catalog, version: str) -> list[str]:
    """How this release's tags name cuDNN, oldest first."""
    images = catalog.releases("cuda-images").get(version, {})
    tags = (tag for key in ("listed", "withdrawn", "sighted") for tag in images.get(key, ()))
    return sorted({tag.partition("-")[0] for tag in tags if tag.startswith("cudnn")})


def nearest_images(catalog: Catalog, tag: str) -> list[str]:
    """The same release on the next system, and the nearest release on the same system."""
    version, _, rest = tag.partition("-")
    if not versions.is_version(version):
        return []
    variant, system = (rest, "") if rest.endswith(_FLAVORS) else rest.rpartition("-")[::2]
    images = catalog.releases("cuda-images")

    def alike(release: str, ending: str = "") -> list[str]:
        tags = (t for t in images.get(release, {}).get("listed", ()) if t.endswith(ending))
        return [f"{release}-{each}" for each in tags if _serves(each.rpartition("-")[0], variant)]

    family = [each for each in alike(version) if each.rpartition("-")[2].startswith(system[:3])]
    newer_systems = [each for each in family if each.rpartition("-")[2] > system]
    same_system = [t for v in versions.ascending(images) for t in alike(v, f"-{system}")]
    later = [each for each in same_system if versions.compare(each.partition("-")[0], version) > 0]
    return (newer_systems[:1] if family else alike(version)[-1:]) + (later[:1] or same_system[-1:])


@cache
def _serves(offered: str, wanted: str) -> bool:
    """The same flavor, with cuDNN if that is wanted, and with no older one. Plain `cudnn` is 9."""
    (has, _, flavor), (needs, _, wanted_flavor) = offered.rpartition("-"), wanted.rpartition("-")
    has, needs = (f"{infix}9" if infix == "cudnn" else infix for infix in (has, needs))
    return flavor == wanted_flavor and bool(has) == bool(needs) and has >= needs


def series_facts(catalog: Catalog, version: str) -> Release:
    facts: Release = catalog.data("cuda")["series"].get(versions.series(version), {})
    return facts


def last_cuda_for(catalog: Catalog, architecture: str, version: str) -> str | None:
    """The last CUDA that compiles for `sm_<architecture>`, if `version` no longer does."""
    last = catalog.data("cuda")["architectures"].get(architecture, {}).get("last")
    return last if last and versions.compare(version, last) > 0 else None


def ends_major(catalog: Catalog, version: str) -> bool:
    """Such as 11.8, the last of CUDA 11."""
    later = (v for v in catalog.data("cuda")["series"] if versions.compare(v, version) > 0)
    return all(versions.major(other) != versions.major(version) for other in later)


def library_facts(catalog: Catalog, library: str, version: str) -> Release:
    """Of the newest release that a version can stand for."""
    releases = catalog.releases(library)
    release = versions.newest(v for v in releases if versions.within(v, version))
    return releases[release] if release and "." in version else {}


def cuda_majors(catalog: Catalog, library: str, version: str) -> set[int]:
    """The CUDA majors that any release of a library's series is known to be built for."""
    return {
        versions.major(build)
        for release, facts in catalog.releases(library).items()
        if versions.compare(release, versions.series(version)) == 0
        for builds in (*facts.get("builds", {}).values(), facts.get("unconfirmed_builds", ()))
        for build in builds
    }


def lacks_build(catalog: Catalog, library: str, version: str, cuda: str) -> bool:
    """The lists have gaps, so this is sure only of a release far from that CUDA major in time."""
    majors = cuda_majors(catalog, library, version)
    return bool(majors) and not min(majors) - 1 <= versions.major(cuda) <= max(majors)


def library_built_for(catalog: Catalog, library: str, cuda: str) -> str | None:
    """The newest release whose package is labelled with exactly this CUDA."""
    releases = catalog.releases(library).items()
    return versions.newest(
        v for v, facts in releases if cuda in facts.get("builds", {}).get("package", ())
    )


def nearest_library(catalog: Catalog, library: str, version: str, cuda: str) -> str | None:
    """One built for this CUDA, else the closest with a confirmed build for its major."""
    if exact := library_built_for(catalog, library, cuda):
        return exact
    built = versions.ascending(
        release
        for release, facts in catalog.releases(library).items()
        if versions.major(cuda) in map(versions.major, chain(*facts.get("builds", {}).values()))
    )
    later = (release for release in built if versions.compare(release, version) >= 0)
    return next(later, versions.newest(built))
