"""What GPU vendors publish that `vendor-names` cannot express: names looked up in the catalog."""

from collections.abc import Callable, Iterable
from importlib import import_module

from upgrader.plan.proposal import Outcome, Proposal

LIBRARIES = ("cudnn", "nccl", "tensorrt")


def _step(name: str, *toolkits: str) -> Callable[[Proposal], Iterable[Outcome]]:
    """Its module is imported only when one of these toolkits moves, to keep other plans quick."""
    module, _, function = name.partition(".")

    def step(proposal: Proposal) -> Iterable[Outcome]:
        if not any(mention.toolkit in toolkits for mention in proposal.changes):
            return ()
        return list(getattr(import_module(f"{__name__}.{module}"), function)(proposal))

    return step


NAMING = (
    _step("images.name_versions", "cuda"),
    _step("images.name_infixes", "cuda", "cudnn"),
    _step("images.check_images", "cuda", "cudnn", "ubuntu"),
    _step("images.check_rocm_images", "rocm"),
    _step("builds.name_builds", "cuda", *LIBRARIES),
    _step("installers.name_installers", "cuda"),
    _step("components.name_components", "cuda"),
    _step("wheels.name_wheels", "cuda", "rocm"),
    _step("torch.check_images", "cuda"),
    _step("compatibility.check_library_names", "cuda", *LIBRARIES),
    _step("manifests.name_checksums", "cudnn", "cuda"),
)
HAZARDS = (
    _step("images.find_withdrawn", "cuda", "cudnn", "ubuntu"),
    _step("installers.find_stale_drivers", "cuda"),
    _step("gpus.check_gpus", "cuda", "cudnn"),
    _step("torch.check_torch", "cuda", "rocm"),
    _step("compatibility.check", "cuda", "gcc", *LIBRARIES),
    _step("distribution.check_packages", "ubuntu", "python"),
    _step("distribution.check_runner_repositories", "runner-ubuntu"),
)
