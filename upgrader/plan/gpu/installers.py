"""CUDA's installers and packages, whose names hold numbers that cannot be derived."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.roles import word_at
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.pins import ALSO_ANSWER

_URL_START = re.compile(r"https?://developer\.(?:download\.)?nvidia\.com/compute/cuda/[\w./]*$")
_PACKAGE = re.compile(r"(?P<prefix>cuda-|lib)(?P<name>[a-z-]+?)(?P<dev>-dev|-devel)?-$")
_PINNED = re.compile(r"=(\d+(?:\.\d+){2,3})-\d")
# These were `cuda-cufft-10-2` and are `libcufft-11-0`.
_LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse", "npp", "nvjpeg")
_METAPACKAGES = (
    "command-line-tools",
    "libraries",
    "minimal-build",
    "toolkit",
    "compiler",
    "runtime",
)


def name_installers(draft: Draft) -> None:
    for mention in draft.changes("cuda"):
        if not mention.is_spelled or mention.role is Role.BUILD or mention in draft.confirmed:
            continue
        release = draft.release("cuda")
        if mention.kind == "installer":
            _name_installer(draft, mention, release)
        elif mention.kind == "package":
            _name_package(draft, mention, release)
        elif mention.kind == "local repository":
            question = "This installer's name holds a driver version. What is the new name?"
            draft.ask(mention, "local-repository", question, ALSO_ANSWER)


def _name_installer(draft: Draft, mention: Mention, release: str) -> None:
    document = draft.document(mention)
    start, end = mention.start - len("cuda_"), word_at(document, mention.start)[1]
    old = document.lowered[start:end]
    if "linux" in old:
        platform = next((f"linux_{cpu}" for cpu in ("sbsa", "ppc64le") if cpu in old), "linux")
    else:
        platform = "windows_network" if "network" in old else "windows_local"
    url = draft.catalog.releases("cuda").get(release, {}).get("installers", {}).get(platform)
    address = _URL_START.search(document.text, max(0, start - 120), start)
    folders = draft.finder.within("cuda", document, address.start(), start) if address else []
    draft.confirmed.update([mention, *folders])
    if url is None:
        question = f"The catalog does not know the name of the CUDA {release} installer."
        for each in (mention, *folders):
            draft.ask(each, "no-installer", question, ALSO_ANSWER)
        return
    reason = f"the installer of CUDA {release}, as it is published"
    name = url if address else url.rpartition("/")[2]
    draft.rewrite(mention, address.start() if address else start, end, name, reason)
    for folder in folders:
        draft.change(folder, reason)


def _name_package(draft: Draft, mention: Mention, release: str) -> None:
    document = draft.document(mention)
    start = word_at(document, mention.start)[0]
    package = _PACKAGE.fullmatch(document.text, start, mention.start)
    if package is None:
        return
    name, edits = package["name"], list(draft.decisions[mention].edits)
    if name == "cublas" and versions.series(release) in ("10.1", "10.2"):
        question = "For CUDA 10.1 and 10.2 cuBLAS is 'libcublas10', with versions of its own."
        draft.ask(mention, "package-name", question, ALSO_ANSWER)
        return
    if name in _LIBRARIES and package["prefix"] == "cuda-" and versions.major(release) >= 11:
        edits.append(Edit(mention.path, *package.span("prefix"), "lib"))
    if pinned := _PINNED.match(document.text, mention.end):
        known = draft.catalog.releases("cuda").get(release, {}).get("components", {})
        version = release if name in _METAPACKAGES else known.get(name) or known.get(f"lib{name}")
        if version is None or len(versions.parts(version)) < 3:
            question = (
                f"Each part of CUDA has its own version. What is that of {name} in {release}?"
            )
            draft.ask(mention, "component-version", question, ALSO_ANSWER)
            return
        edits.append(Edit(mention.path, *pinned.span(1), version))
    draft.change(mention, draft.decisions[mention].reason, *edits)
