"""What GPU vendors publish that `vendor-names` cannot express: names looked up in the catalog."""

from collections.abc import Callable, Iterable
from importlib import import_module

from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.plan.proposal import Outcome, Proposal

LIBRARIES = ("cudnn", "nccl", "tensorrt")
# Versions that no toolkit file can spell, since they stand in lists, each with what reads them.
LISTED = {"sm": "cuda"}


def listed(index: Index, toolkit: str, paths: Iterable[str]) -> list[Mention]:
    from upgrader.vendors.gpus import architectures

    return [
        m for path in sorted(paths) for m in architectures(index.project.document(path), toolkit)
    ]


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
    _step("manifests.name_checksums", "cudnn", "cuda"),
)
HAZARDS = (
    _step("images.find_withdrawn", "cuda", "cudnn", "ubuntu"),
    _step("installers.find_stale_drivers", "cuda"),
    _step("gpus.note_needs", "cuda", "cudnn"),
    _step("distribution.check_runner_repositories", "runner-ubuntu"),
)
