"""CUDA's installers and packages, whose names hold numbers that cannot be derived."""

import re

from upgrader import versions
from upgrader.index.flow import REFERENCE, variable_of
from upgrader.index.model import Mention, Role
from upgrader.index.variables import plain_name
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write

_URL_START = re.compile(r"(?<=://)developer\.(?:download\.)?nvidia\.com/compute/cuda/[\w./]*$")
_PACKAGE = re.compile(r"(?P<prefix>cuda-|lib)(?P<name>[a-z\d-]+?)(?P<dev>-dev|-devel)?-$")
_PINNED = re.compile(r"[=_-](\d+(?:\.\d+){2,3})")
_BUILD_NUMBER = re.compile(r"-\d{2,3}\b|=\d")
_PINNED_BY_VARIABLE = re.compile(r"cuda-([a-z][^\s=]{0,120})=\$\{?(\w+)")
_MOST_UPDATES = 9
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
        if mention.role is Role.BUILD or mention in draft.confirmed:
            continue
        release, numbers = draft.release("cuda"), versions.numbers(mention.version)
        if numbers[0] >= 11 and len(numbers) > 2 and numbers[2] > _MOST_UPDATES:
            _name_component(draft, mention, release)
        elif not mention.is_spelled:
            has_build_number = _BUILD_NUMBER.match(draft.document(mention).text, mention.end)
            if has_build_number or (versions.major(release) >= 11 and _pins_part(draft, mention)):
                _ask_for_component(draft, mention, release)
        elif mention.kind == "installer":
            _name_installer(draft, mention, release)
        elif mention.kind == "package":
            _name_package(draft, mention, release)
        elif mention.kind == "local repository":
            question = "This installer's name holds a driver version. What is the new name?"
            draft.ask(mention, "local-repository", question, ALSO_ANSWER)


def _pins_part(draft: Draft, mention: Mention) -> bool:
    """Until CUDA 11, `cuda-cudart-10-2=$CUDA_VERSION-1` could use the toolkit's own version."""
    if len(versions.parts(mention.version)) < 3 or mention.form in ("{major}", "{minor}"):
        return False
    pins = _PINNED_BY_VARIABLE.finditer(draft.document(mention).text)
    variables = {plain_name(pin[2]) for pin in pins if not pin[1].startswith(_METAPACKAGES)}
    return plain_name(mention.name).replace("major", "") in variables


def _name_component(draft: Draft, mention: Mention, release: str) -> None:
    """12.4.99 is no release of CUDA, but the version of one of its parts."""
    words = re.split(r"[\W_]", mention.name.lower())
    known = (v for word in words if (v := _component_version(draft, word, release)))
    if version := next(known, None):
        write(draft, mention, version, f"its version in CUDA {release}")
    else:
        _ask_for_component(draft, mention, release)


def _component_version(draft: Draft, name: str, release: str) -> str | None:
    known = draft.catalog.releases("cuda").get(release, {}).get("components", {})
    version = release if name in _METAPACKAGES else known.get(name) or known.get(f"lib{name}")
    return version if version and len(versions.parts(version)) >= 3 else None


def _ask_for_component(draft: Draft, mention: Mention, release: str) -> None:
    question = f"Each part of CUDA has a version of its own. What is this one's in {release}?"
    draft.ask(mention, "component-version", question, ALSO_ANSWER)


def _name_installer(draft: Draft, mention: Mention, release: str) -> None:
    document = draft.document(mention)
    start, end = mention.start - len("cuda_"), document.word_at(mention.start)[1]
    old = document.lowered[start:end]
    if "linux" in old:
        platform = next((f"linux_{cpu}" for cpu in ("sbsa", "ppc64le") if cpu in old), "linux")
    else:
        platform = "windows_network" if "network" in old else "windows_local"
    url = draft.catalog.releases("cuda").get(release, {}).get("installers", {}).get(platform)
    address = _URL_START.search(document.text, max(0, start - 120), start)
    folders = draft.index.within("cuda", document, address.start(), start) if address else []
    draft.confirmed.update([mention, *folders])
    if url is None:
        question = f"The catalog does not know the name of the CUDA {release} installer."
        for each in (mention, *folders):
            draft.ask(each, "no-installer", question, ALSO_ANSWER)
        return
    reason = f"the installer of CUDA {release}, as it is published"
    name = url.partition("://")[2] if address else url.rpartition("/")[2]
    if old.endswith(("_network", "_win10", "_windows")):  # Windows runs it without its `.exe`
        name = name.removesuffix(".exe")
    draft.rewrite(mention, address.start() if address else start, end, name, reason)
    for folder in folders:
        draft.change(folder, reason)


def _name_package(draft: Draft, mention: Mention, release: str) -> None:
    document = draft.document(mention)
    start = document.word_at(mention.start)[0]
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
        if (version := _component_version(draft, name, release)) is None:
            _ask_for_component(draft, mention, release)
            return
        edits.append(Edit(mention.path, *pinned.span(1), version))
    elif document.text.startswith(("=$", "-$"), mention.end):
        variable = REFERENCE.match(document.text, mention.end + 1)
        moving = {plain_name(other.name) for other in draft.changes("cuda")}
        if variable and variable_of(variable) not in moving:
            _ask_for_component(draft, mention, release)
            return
    draft.change(mention, draft.decisions[mention].reason, *edits)
