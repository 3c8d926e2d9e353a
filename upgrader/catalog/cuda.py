"""Questions about CUDA that the bundled data answers."""

from enum import Enum

from upgrader import versions
from upgrader.catalog.catalog import Catalog, Release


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
    if (
        rest.endswith(("devel", "runtime", "base"))
        and versions.is_version(version)
        and versions.major(version) > 11
    ):
        return Status.NEVER  # tags without a system ended with CUDA 11
    is_sure = images.get("complete") and "$" not in rest and rest not in images.get("sighted", ())
    return Status.NEVER if is_sure else Status.UNKNOWN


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
    *infix, flavor, system = rest.split("-") if "-" in rest else (rest, "")

    def is_alike(other: str) -> bool:
        is_older_cudnn = infix in (["cudnn"], ["cudnn9"]) and other.startswith(("cudnn7", "cudnn8"))
        return (
            not is_older_cudnn
            and other.startswith("cudnn") == bool(infix)
            and flavor in other.split("-")
        )

    images = catalog.releases("cuda-images")
    alike = [
        (v, t)
        for v in versions.ascending(images)
        for t in images[v].get("listed", ())
        if is_alike(t)
    ]
    same_release = [(v, t) for v, t in alike if v == version]
    same_family = [
        (v, t) for v, t in same_release if system < t.rpartition("-")[2] < f"{system[:3]}~"
    ]
    same_system = [(v, t) for v, t in alike if t.endswith(f"-{system}")]
    later = [(v, t) for v, t in same_system if versions.compare(v, version) > 0]
    choices = [
        *(
            same_family
            or [s for s in same_release[-1:] if system[:3] != s[1].rpartition("-")[2][:3]]
        )[:1],
        *(later[:1] or same_system[-1:]),
    ]
    return list(dict.fromkeys(f"{v}-{t}" for v, t in choices))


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
    built = [
        release
        for release, facts in catalog.releases(library).items()
        if any(
            versions.major(b) == versions.major(cuda)
            for bs in facts.get("builds", {}).values()
            for b in bs
        )
    ]
    later = (
        release for release in versions.ascending(built) if versions.compare(release, version) >= 0
    )
    return next(later, versions.newest(built))
