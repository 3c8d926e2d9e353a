"""The tables that are worked out from vendors' release data: `built-in` in rules/compatibility."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from upgrader import versions
from upgrader.catalog import cuda
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.releases import image_has
from upgrader.catalog.stack import Fit, Use

TORCH_COMPLETE_SINCE = "1.13.1"  # for older releases only some of the indexes are known

_CUDA_TAG = re.compile(r"(cudnn\d*-)?(base|runtime|devel)(?:-([\w.]+))?")


def torch_index(catalog: Catalog, toolkit: str, version: str) -> str | None:
    """The wheel index for a version of `cuda` or `rocm`: its own, or an earlier one of its major.

    Empty if there is none. None if the version is outside what is known.
    """
    known = _torch_indexes(catalog, toolkit)
    if exact := [each for each in known if versions.compare(each, version) == 0]:
        return known[version if version in exact else exact[0]]
    if toolkit != "cuda" or not versions.matches(version, f">=11.6,<={versions.newest(known)}"):
        return None
    earlier = (v for v in known if versions.matches(v, f">={versions.major(version)},<{version}"))
    return known.get(versions.newest(earlier) or "", "")


def cuda_image_fit(catalog: Catalog, image: str, version: str, system: str = "") -> Fit:
    """Whether this CUDA has an nvidia/cuda image like `image`: its flavor, cuDNN and system."""
    tag = _CUDA_TAG.search(image.rpartition(":")[2])
    with_cudnn, flavor, own_system = tag.groups("") if tag else ("", "devel", "")
    if not (system := system or own_system) or len(versions.parts(version)) < 3:
        return Fit.UNKNOWN
    infixes = [f"{i}-" for i in cuda.cudnn_infixes(catalog, version) or ["cudnn"]]
    tags = {f"{version}-{infix}{flavor}-{system}" for infix in (infixes if with_cudnn else [""])}
    statuses = {cuda.image_status(catalog, tag) for tag in tags}
    if cuda.Status.LISTED in statuses or cuda.Status.UNKNOWN not in statuses:
        return _fit(cuda.Status.LISTED in statuses)
    answer = catalog.live(Query(Source.IMAGE_TAGS, "nvidia/cuda"), needed=False)
    return _fit(not tags.isdisjoint(answer["tags"])) if answer else Fit.UNKNOWN


def image_can_have(catalog: Catalog, use: Use) -> Callable[[str], Fit] | None:
    """None for an nvidia/cuda image on Ubuntu, of which a table tells, so that both can move."""
    if not _is_nvidias(use):
        return partial(image_has, catalog, use.artifact, use.version)
    return None if "ubuntu" in use.artifact else partial(cuda_image_fit, catalog, use.artifact)


def _is_nvidias(image: Use) -> bool:
    return "/nvidia/cuda:" in f"/{image.artifact}"


def _torch_indexes(catalog: Catalog, toolkit: str) -> dict[str, str]:
    """By version, oldest first."""
    names = {n for facts in catalog.releases("pytorch").values() for n in facts.get("indexes", ())}
    if toolkit == "rocm":
        found = {name.removeprefix("rocm"): name for name in names if name.startswith("rocm")}
    else:
        found = {f"{name[2:-1]}.{name[-1]}": name for name in names if name.startswith("cu")}
    return {version: found[version] for version in versions.ascending(found)}


def _index_name(platform: Use) -> str:
    series = versions.series(platform.version)
    return f"rocm{series}" if platform.toolkit == "rocm" else f"cu{series.replace('.', '')}"


def _serves(catalog: Catalog, index: str, torch: str) -> Fit:
    releases = catalog.releases("pytorch")
    lists = [f.get("indexes") for v, f in releases.items() if versions.compare(v, torch) == 0]
    first = next((v for v, facts in releases.items() if index in facts.get("indexes", ())), None)
    if any(index in (indexes or ()) for indexes in lists):
        return Fit.YES
    if versions.compare(torch, TORCH_COMPLETE_SINCE) >= 0:
        is_sure = bool(lists) and all(lists)
    else:
        is_sure = first is not None and versions.compare(first, TORCH_COMPLETE_SINCE) > 0
    if answer := catalog.live(Query(Source.WHEELS, index, "torch"), needed=not is_sure):
        return _fit(any(versions.compare(v, torch) == 0 for v in _versions(answer["versions"])))
    return Fit.NO if is_sure else Fit.UNKNOWN


def _torch_wheels(catalog: Catalog, torch: Use, platform: Use) -> Fit:
    if "." not in platform.version:
        return Fit.UNKNOWN
    if (index := torch_index(catalog, platform.toolkit, platform.version)) == "":
        return Fit.NO
    return _serves(catalog, index or _index_name(platform), torch.version)


def _torch_image(catalog: Catalog, torch: Use, platform: Use) -> Fit:
    """An image needs the wheels of exactly its CUDA, but not all wheels got an image."""
    if _serves(catalog, _index_name(platform), torch.version) is Fit.NO:
        return Fit.NO
    seen = catalog.releases("pytorch").get(torch.version, {}).get("sighted_images", ())
    wanted = f"cuda{versions.series(platform.version)}-"
    return Fit.YES if any(tag.startswith(wanted) for tag in seen) else Fit.UNKNOWN


def _cuda_image(catalog: Catalog, toolkit: Use, system: Use) -> Fit:
    if not _is_nvidias(toolkit):
        return Fit.UNKNOWN
    name = f"{system.toolkit}{versions.series(system.version)}"
    return cuda_image_fit(catalog, toolkit.artifact, toolkit.version, name)


def _cuda_compiler(catalog: Catalog, toolkit: Use, compiler: Use) -> Fit:
    newest = cuda.series_facts(catalog, toolkit.version).get(f"{compiler.toolkit}_max")
    return _fit(versions.major(compiler.version) <= newest) if newest else Fit.UNKNOWN


def _cuda_architecture(catalog: Catalog, toolkit: Use, architecture: Use) -> Fit:
    if not (known := catalog.data("cuda")["architectures"].get(architecture.version)):
        return Fit.UNKNOWN
    too_old = versions.compare(toolkit.version, known["first"]) < 0
    return _fit(not (too_old or cuda.last_cuda_for(catalog, architecture.version, toolkit.version)))


def _cudnn_architecture(catalog: Catalog, library: Use, architecture: Use) -> Fit:
    for since, oldest in catalog.data("cudnn")["min_architecture"].items():
        sign = versions.compare(library.version, since)
        if sign >= 0 and versions.major(architecture.version.rstrip("af")) < oldest:
            return Fit.UNKNOWN if sign == 0 and "." not in library.version else Fit.NO
    return Fit.YES


def _library_build(catalog: Catalog, library: Use, toolkit: Use) -> Fit:
    if library.kind == "image suffix":
        return Fit.YES  # the `cudnn8` of a tag becomes whichever the new image has
    if cuda.lacks_build(catalog, library.toolkit, library.version, toolkit.version):
        return Fit.NO
    majors = cuda.cuda_majors(catalog, library.toolkit, library.version)
    return Fit.YES if versions.major(toolkit.version) in majors else Fit.UNKNOWN


def _versions(texts: list[str]) -> list[str]:
    return [text for text in texts if versions.is_version(text)]


def _fit(works: bool) -> Fit:
    return Fit.YES if works else Fit.NO


BUILT_IN: Mapping[str, Callable[[Catalog, Use, Use], Fit]] = {
    "cuda-architecture": _cuda_architecture,
    "cuda-compiler": _cuda_compiler,
    "cuda-image": _cuda_image,
    "cudnn-architecture": _cudnn_architecture,
    "library-build": _library_build,
    "torch-image": _torch_image,
    "torch-index": _torch_wheels,
}
