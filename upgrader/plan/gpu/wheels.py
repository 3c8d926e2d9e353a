"""Wheels that are built for one CUDA or ROCm: PyTorch's indexes, CuPy and NVIDIA's own."""

import re

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write
from upgrader.syntax.document import Document

_TORCH = re.compile(
    r"(?<![a-z_-])(?:py)?torch(?:==|-|:|[_-]?ver(?:sion)?[\"']?[=: ]{1,3}[\"']?)"
    r"(\d\.\d{1,2}\.\d{1,2})(?![\d.]*dev)"
)
_OTHER_HOST = re.compile(r"://[\w-]+\.")
COMPLETE_SINCE = "1.13.1"


def name_wheels(draft: Draft) -> None:
    for mention in [*draft.changes("cuda"), *draft.changes("rocm")]:
        if mention in draft.confirmed or mention not in draft.new_versions:
            continue
        to = draft.releases.get(mention.toolkit) or draft.version_after(mention)
        is_literal = mention.is_spelled
        if (
            mention.kind == "wheel index"
            and "." in mention.version
            and (is_literal or mention.form != "{version}")
        ):
            _name_index(draft, mention, to)
        elif mention.kind == "cupy" and is_literal:
            _name_cupy(draft, mention, to)
        elif _is_third_party_wheel(draft, mention):
            draft.doubt(mention, "nothing confirms that a package of the new name exists")
        elif mention.kind == "pytorch-cuda":
            _check_conda_package(draft, mention, to)
        elif mention.form == "{major}" and versions.major(to) >= 13:
            _drop_suffix(draft, mention)


def _is_third_party_wheel(draft: Draft, mention: Mention) -> bool:
    """Such as `spconv-cu124`."""
    document = draft.document(mention)
    is_installed = "pip" in document.line_text(mention.line) or document.path.endswith(
        (".txt", ".toml")
    )
    return (
        is_installed and "." in mention.version and document.text.endswith("-cu", 0, mention.start)
    )


def index_name(toolkit: str, version: str) -> str:
    return f"rocm{version}" if toolkit == "rocm" else "cu" + "".join(versions.parts(version)[:2])


def _indexes(draft: Draft, toolkit: str) -> list[str]:
    """The versions that PyTorch has had an index for."""
    releases = draft.catalog.releases("pytorch").values()
    names = {name for facts in releases for name in facts.get("indexes", ())}
    if toolkit == "rocm":
        return versions.ascending(n.removeprefix("rocm") for n in names if n.startswith("rocm"))
    return versions.ascending(f"{n[2:-1]}.{n[-1]}" for n in names if n.startswith("cu"))


def _name_index(draft: Draft, mention: Mention, to: str) -> None:
    """Not every release has an index; within a CUDA major, that of an earlier one works."""
    known, is_cuda = _indexes(draft, mention.toolkit), mention.toolkit == "cuda"
    exact = [version for version in known if versions.compare(version, to) == 0]
    earlier = [
        v for v in known if versions.major(v) == versions.major(to) and versions.compare(v, to) < 0
    ]
    line = draft.document(mention).line_text(mention.line)
    if _OTHER_HOST.search(line) and "pytorch.org" not in line:
        draft.doubt(mention, "nothing confirms that this host has wheels for the new version")
    draft.confirmed.add(mention)
    name = index_name(mention.toolkit, versions.series(to))
    answer = None if exact else draft.catalog.live(Query(Source.WHEELS, name, "torch"), needed=True)
    is_covered = is_cuda and versions.matches(to, f">=11.6,<={known[-1]}")
    if exact or (answer and answer["versions"]):
        version = (to if to in exact else exact[0]) if exact else versions.series(to)
        reason = draft.decisions[mention].reason
    elif is_covered and earlier:
        version, reason = (
            earlier[-1],
            f"PyTorch has no index {name}; this is the nearest that works",
        )
    elif is_covered or answer:
        later = next((v for v in known if versions.compare(v, to) > 0), known[-1])
        question = (
            f"PyTorch has no index {name}. The nearest is {index_name(mention.toolkit, later)}."
        )
        draft.ask(mention, "no-wheel", question, ALSO_ANSWER)
        return
    else:
        draft.doubt(mention, f"nothing confirms that PyTorch has an index {name}")
        return
    write(draft, mention, version.replace(".", "") if is_cuda else version, reason)
    draft.new_versions[mention] = version


def _name_cupy(draft: Draft, mention: Mention, to: str) -> None:
    end = mention.end + draft.document(mention).text.startswith("x", mention.end)
    names = ("".join(versions.parts(to)[:2]), f"{versions.major(to)}x")
    published = (
        name for name in names if f"cupy-cuda{name}" in draft.catalog.data("pytorch")["cupy"]
    )
    if name := next(published, None):
        draft.rewrite(mention, mention.start, end, name, f"CuPy's package for CUDA {to}")
    else:
        draft.ask(mention, "no-wheel", f"CuPy has no known package for CUDA {to}.", ALSO_ANSWER)


def _check_conda_package(draft: Draft, mention: Mention, to: str) -> None:
    published = draft.catalog.data("pytorch")["pytorch-cuda"]
    if versions.series(to) not in published and versions.compare(to, published[0]) > 0:
        question = f"There is no pytorch-cuda {versions.series(to)}, only {', '.join(published)}."
        draft.ask(mention, "no-wheel", question, f"Install PyTorch with pip. Or: {ALSO_ANSWER}")


def _drop_suffix(draft: Draft, mention: Mention) -> None:
    """`nvidia-cublas-cu13` exists, but as a stub: the real wheel is `nvidia-cublas`."""
    document = draft.document(mention)
    start = document.word_at(mention.start)[0]
    name = document.lowered[start : mention.start].replace("_", "-")
    if not (name.startswith("nvidia-") and name.endswith("-cu")) or re.search("cudnn|nccl", name):
        return
    is_known = (
        name.removesuffix("-cu") in draft.catalog.data("pytorch")["wheels_without_cu13_suffix"]
    )
    if is_known and not re.match(r" ?[=~<]", document.text[mention.end : mention.end + 2]):
        reason = "from CUDA 13 this wheel has no suffix"
        draft.rewrite(mention, mention.start - len("-cu"), mention.end, "", reason)
    else:
        question = "From CUDA 13 most of NVIDIA's wheels have no suffix, and other versions."
        draft.ask(mention, "wheel-name", f"{question} What replaces this one?", ALSO_ANSWER)


def check_torch(draft: Draft) -> None:
    """An index serves only some torch releases."""
    for mention in [*draft.changes("cuda"), *draft.changes("rocm")]:
        torch = torch_at(draft.document(mention), mention) if _names_index(mention) else None
        if torch is None or mention not in draft.new_versions:
            continue
        index = index_name(mention.toolkit, draft.version_after(mention))
        releases = draft.catalog.releases("pytorch")
        listed = releases.get(torch, {}).get("indexes", ())
        answer = draft.catalog.live(Query(Source.WHEELS, index, "torch"), needed=not listed)
        served = versions.ascending(v for v in releases if index in releases[v].get("indexes", ()))
        predates = served and versions.compare(torch, COMPLETE_SINCE) <= 0 < versions.compare(
            served[0], COMPLETE_SINCE
        )
        if torch in answer["versions"] if answer else index in listed:
            continue
        if not (answer or predates or (listed and versions.compare(torch, COMPLETE_SINCE) >= 0)):
            draft.doubt(mention, f"nothing confirms that the index {index} has torch {torch}")
            continue
        nearest = next((v for v in served if versions.compare(v, torch) > 0), "".join(served[-1:]))
        vision = releases.get(nearest, {}).get("torchvision")
        with_vision = f" and torchvision to {vision}" if vision else ""
        remedy = f"Move torch to {nearest}{with_vision}, under 'also'."
        question = f"The index {index} has no torch {torch}."
        if not any(torch in swap.old for swap in draft.rule.also):
            draft.hazard(
                mention, "torch-wheel", question, remedy if nearest else "Choose another index."
            )


def _names_index(mention: Mention) -> bool:
    is_short_form = mention.found_by == "spelling cu{compact}"  # PyTorch's way to write it
    return "." in mention.version and (
        is_short_form or mention.kind in ("wheel index", "torch image")
    )


def torch_at(document: Document, mention: Mention) -> str | None:
    """The one torch version that the nearest scope pins."""
    lines = document.lines_holding("torch")
    pins = [found for line in lines for found in _TORCH.finditer(document.lowered, *line)]
    spans = (
        [(scope.start, scope.end) for scope in document.scopes_at(mention.start)] if pins else []
    )
    for start, end in (document.line_span(mention.line), *spans, (0, len(document.text))):
        if found := {pin[1] for pin in pins if start <= pin.start() < end}:
            return found.pop() if len(found) == 1 else None
    return None
