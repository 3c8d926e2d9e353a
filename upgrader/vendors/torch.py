"""PyTorch's wheel indexes: which exist, and which torch releases each serves."""

import re

from upgrader import versions
from upgrader.catalog.queries import Query, Source
from upgrader.index.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write
from upgrader.syntax.document import Document

COMPLETE_SINCE = "1.13.1"  # for older releases the catalog knows only some of the indexes

_TORCH = re.compile(
    r"(?<![a-z_-])(?:py)?torch(?:==|-|:|[_-]?ver(?:sion)?[\"']?[=: ]{1,3}[\"']?)"
    r"(\d\.\d{1,2}\.\d{1,2})(?![\d.]*dev)"
)
_OTHER_HOST = re.compile(r"://[\w-]+\.")


def index_name(toolkit: str, version: str) -> str:
    return f"rocm{version}" if toolkit == "rocm" else "cu" + "".join(versions.parts(version)[:2])


def name_index(draft: Draft, mention: Mention, to: str) -> None:
    line = draft.document(mention).line_text(mention.line)
    if _OTHER_HOST.search(line) and "pytorch.org" not in line:
        draft.doubt(mention, "nothing confirms that this host has wheels for the new version")
    draft.confirmed.add(mention)
    known = _indexes(draft, mention.toolkit)
    if exact := [version for version in known if versions.compare(version, to) == 0]:
        _use_index(draft, mention, to if to in exact else exact[0], draft.decisions[mention].reason)
    else:
        _use_nearest_index(draft, mention, to, known)


def _use_nearest_index(draft: Draft, mention: Mention, to: str, known: list[str]) -> None:
    """Not every release has an index; within a CUDA major, that of an earlier one works."""
    name = index_name(mention.toolkit, versions.series(to))
    answer = draft.catalog.live(Query(Source.WHEELS, name, "torch"), needed=True)
    is_covered = mention.toolkit == "cuda" and versions.matches(to, f">=11.6,<={known[-1]}")
    earlier = [v for v in known if versions.matches(v, f">={versions.major(to)},<{to}")]
    if answer and answer["versions"]:
        _use_index(draft, mention, versions.series(to), draft.decisions[mention].reason)
    elif is_covered and earlier:
        reason = f"PyTorch has no index {name}; this is the nearest that works"
        _use_index(draft, mention, earlier[-1], reason)
    elif is_covered or answer:
        later = next((v for v in known if versions.compare(v, to) > 0), known[-1])
        nearest = f"The nearest is {index_name(mention.toolkit, later)}."
        draft.ask(mention, "no-wheel", f"PyTorch has no index {name}. {nearest}", ALSO_ANSWER)
    else:
        draft.doubt(mention, f"nothing confirms that PyTorch has an index {name}")


def _use_index(draft: Draft, mention: Mention, version: str, reason: str) -> None:
    write(
        draft, mention, version.replace(".", "") if mention.toolkit == "cuda" else version, reason
    )
    draft.new_versions[mention] = version


def _indexes(draft: Draft, toolkit: str) -> list[str]:
    """The versions that PyTorch has had an index for."""
    releases = draft.catalog.releases("pytorch").values()
    names = {name for facts in releases for name in facts.get("indexes", ())}
    if toolkit == "rocm":
        return versions.ascending(n.removeprefix("rocm") for n in names if n.startswith("rocm"))
    return versions.ascending(f"{n[2:-1]}.{n[-1]}" for n in names if n.startswith("cu"))


def check_torch(draft: Draft) -> None:
    for mention in [*draft.changes("cuda"), *draft.changes("rocm")]:
        is_moved = mention in draft.new_versions and _names_index(mention)
        torch = torch_at(draft.document(mention), mention) if is_moved else None
        if torch and not any(torch in swap.old for swap in draft.rule.also):
            _check_index(
                draft, mention, index_name(mention.toolkit, draft.version_after(mention)), torch
            )


def _check_index(draft: Draft, mention: Mention, index: str, torch: str) -> None:
    releases = draft.catalog.releases("pytorch")
    listed = releases.get(torch, {}).get("indexes", ())
    answer = draft.catalog.live(Query(Source.WHEELS, index, "torch"), needed=not listed)
    if torch in answer["versions"] if answer else index in listed:
        return
    served = versions.ascending(v for v in releases if index in releases[v].get("indexes", ()))
    is_old = versions.compare(torch, COMPLETE_SINCE) < 0
    is_newer_index = bool(served) and versions.compare(served[0], COMPLETE_SINCE) > 0
    if not (answer or (is_newer_index if is_old else listed)):
        draft.doubt(mention, f"nothing confirms that the index {index} has torch {torch}")
        return
    remedy = "Choose another index."
    if served:
        nearest = next((v for v in served if versions.compare(v, torch) > 0), served[-1])
        vision = releases[nearest].get("torchvision")
        with_vision = f" and torchvision to {vision}" if vision else ""
        remedy = f"Move torch to {nearest}{with_vision}, under 'also'."
    if mention.kind != "torch image":
        draft.hazard(mention, "torch-wheel", f"The index {index} has no torch {torch}.", remedy)
        return
    document = draft.document(mention)
    question = f"PyTorch {torch} was not built for {index}, so there is no such image."
    for each in draft.changes_within(document, *document.word_at(mention.start)):
        draft.ask(each, "no-image", question, remedy)


def _names_index(mention: Mention) -> bool:
    is_short_form = mention.found_by == "spelling cu{compact}"  # PyTorch's way to write it
    return "." in mention.version and (
        is_short_form or mention.kind in ("wheel index", "torch image")
    )


def torch_at(document: Document, mention: Mention) -> str | None:
    """The one torch version that the nearest scope pins."""
    lines = document.lines_holding("torch")
    written = (found for line in lines for found in _TORCH.finditer(document.lowered, *line))
    pins = [pin for pin in written if not document.in_comment(pin.start())]
    spans = (
        [(scope.start, scope.end) for scope in document.scopes_at(mention.start)] if pins else []
    )
    for start, end in (document.line_span(mention.line), *spans, (0, len(document.text))):
        if found := {pin[1] for pin in pins if start <= pin.start() < end}:
            return found.pop() if len(found) == 1 else None
    return None
