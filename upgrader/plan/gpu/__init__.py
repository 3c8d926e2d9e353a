"""What is particular to CUDA, cuDNN, NCCL, TensorRT and ROCm: whole names and compatibility."""

from upgrader.plan.draft import Draft
from upgrader.plan.gpu import (
    builds,
    compatibility,
    cuda_images,
    installers,
    libraries,
    rocm,
    torch,
    wheels,
)
from upgrader.plan.model import Verdict

_INCOMPATIBLE = (
    *("no-image", "no-build", "no-installer", "no-wheel", "torch-wheel", "compiler"),
    *("architecture", "library-build", "rocm-layout", "outside-bound"),
)


def use_published_names(draft: Draft) -> None:
    """Almost every naming scheme has changed once, so names are looked up whole."""
    if not draft.upgrades.keys().isdisjoint(("cuda", "cudnn", "ubuntu")):
        cuda_images.name_images(draft)
    if not draft.upgrades.keys().isdisjoint(("cuda", *libraries.LIBRARIES)):
        builds.name_builds(draft, dropped=libraries.name_libraries(draft))
    installers.name_installers(draft)
    rocm.name_downloads(draft)
    wheels.name_wheels(draft)


def check_compatibility(draft: Draft) -> None:
    torch.check_torch(draft)
    compatibility.check(draft)


def objections(draft: Draft) -> list[str]:
    """What speaks against choosing this draft's releases unasked."""
    decisions = [*draft.decisions.values(), *draft.hazards]
    found = [d.reason for d in decisions if d.verdict is Verdict.ASK and d.code in _INCOMPATIBLE]
    doubts = (d.unverified for d in decisions if d.unverified and d.mention in draft.confirmed)
    return list(dict.fromkeys([*found, *(f"{doubt}." for doubt in doubts)]))
