"""Follow a value to the places where its variable is used, and ask whose version it is there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from upgrader.caching import cached_on_first_argument
from upgrader.index.claims import Basis, Claim
from upgrader.index.model import Grade
from upgrader.index.owners import Owners
from upgrader.index.regions import named_lines, regions
from upgrader.index.roles import operator_at
from upgrader.index.spellings import applies_at, spelled_in
from upgrader.index.variables import MOST_LINKS, Piece, Reference, Variables
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.holders import holders
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE, references
from upgrader.syntax.model import Span, Use

_CONTEXT = 300  # bytes of a long line that are read on each side of a number
_SERIES = "{major}.{minor}"
_ALIAS = re.compile(r"\*(?<= \*)[\w-]+")
_ARCHIVE = re.compile(r"\S*\.(?:tar|tgz|zip)")


class Flow(NamedTuple):
    """A use of a variable, with the text around the number once the variable is filled in."""

    reference: Reference
    before: str
    after: str
    is_cut_short: bool = False  # the chain of variables goes on past the limit

    @property
    def line(self) -> tuple[str, int]:
        document = self.reference.document
        return document.path, document.line_of(self.reference.start)


@dataclass(frozen=True)
class Reach:
    """What a use of a variable says of its value."""

    grade: Grade
    evidence: str
    kind: str = ""
    is_series: bool = False  # a place takes exactly two numbers, so the value must not grow
    is_firm: bool = False  # it reaches an image, package, download or another variable


LOST = Reach(Grade.DOUBTFUL, f"a chain of over {MOST_LINKS} variables")


def surroundings(
    variables: Variables | None, document: Document, start: int, end: int
) -> tuple[str, str]:
    """The line on each side of a span. An image's name is filled in if a variable holds it."""
    text = document.text
    first = max(text.rfind("\n", 0, start) + 1, start - _CONTEXT)
    before = text[first:start]
    if variables and before.endswith((":", ":v")) and "$" in before:
        word = Piece(document, first + before.rfind(" ") + 1, start)
        before = text[first : word.start] + "".join(p.text for p in variables.expansions(word)[0])
    return before, text[end : end + _CONTEXT].partition("\n")[0].rstrip("\r")


@cached_on_first_argument
def flows_from(variables: Variables, document: Document, start: int, end: int) -> list[Flow]:
    flows: list[Flow] = []
    seen: set[Reference] = set()
    pending = [(Piece(document, start, end), "", "", 0)]
    for (file, first, last), head, tail, depth in pending:  # `A=$B` leads on from B to A
        binding = file.binding_at(first)
        if binding is None or binding.use is not Use.VALUE or file.in_comment(first):
            continue
        names = tuple(holder.name for holder in list(holders(file, binding))[:3])
        for value, use in variables.uses(file, first, names):
            if use in seen or (depth and not use.is_unchanged):
                continue
            seen.add(use)
            before, after = surroundings(variables, use.document, use.start, use.end)
            lead = re.sub(r"\$\{\w+:-", "", file.text[value.start : first] + head)
            rest = (tail + file.text[last : value.end]).removeprefix("}")
            flows.append(Flow(use, before + lead, rest + after, depth == MOST_LINKS))
            if depth < MOST_LINKS:
                pending.append((Piece(use.document, use.start, use.end), lead, rest, depth + 1))
    return flows


def reach_of(owners: Owners, flow: Flow, number: str, version: str) -> Reach | Claim | None:
    """A claim means that this use is another owner's."""
    use, at, toolkit = flow.reference, len(flow.before), owners.toolkit
    place = "{}:{}".format(*flow.line)
    if use.document.in_comment(use.start):
        return None
    for found in spelled_in(toolkit, flow.before + number + REFERENCE.sub("0", flow.after)):
        spelling = found.spelling
        is_here = found.start <= at < found.end and applies_at(spelling, use.document, use.start)
        if is_here and not spelling.role:
            is_series = use.is_unchanged and (found.form, found.end) == (_SERIES, at + len(number))
            evidence = f"it reaches {spelling.text} at {place}"
            reach = Reach(Grade.SURE, evidence, spelling.kind, is_series, spelling.is_distinctive)
            return None if found.is_ignored else reach
    finding = owners.weigh(use.document, use.start, flow.before, flow.after, version)
    if isinstance(finding, Claim):
        return finding
    grade, claim = finding
    if claim is None or grade < Grade.DOUBTFUL or claim.basis in (Basis.FILE, Basis.SCOPE):
        return None
    if claim.basis is Basis.NEARBY and claim.name not in use.document.line_at(use.start):
        return None
    if operator_at(use.document, use.start, use.end, ""):
        return None
    is_file = "/" in flow.before.rpartition(" ")[2] or bool(_ARCHIVE.match(flow.after))
    kind = claim.kind or ("download" if is_file and not toolkit.has_file else "")
    is_firm = claim.is_artifact or claim.basis is Basis.KEY or is_file
    return Reach(grade, f"it reaches {claim.name[:60]} at {place}", kind, False, is_firm)


def sources_of(variables: Variables, toolkit: Toolkit, document: Document) -> set[Span]:
    """The values in a file that can reach a place which may be for the toolkit's version."""
    sources = (s for each in variables.reach(document) for s in _sources(variables, toolkit, each))
    return {(source.start, source.end) for source in sources if source.document is document}


@cached_on_first_argument
def _sources(variables: Variables, toolkit: Toolkit, document: Document) -> list[Piece]:
    slots = _slots(variables, toolkit, document)
    values = (
        v for slot in slots for r in variables.references_in(slot) for v in variables.values(r)
    )
    return variables.sources(*dict.fromkeys(values))


def open_slots(document: Document, toolkit: Toolkit) -> Iterator[Piece]:
    """The variables that may hold the toolkit's version under another name: `zork-${V}.tgz`."""
    named = {start for start, _ in named_lines(document, toolkit)}
    text, names = document.lowered, [name for name in toolkit.names if len(name) > 2]
    for span in regions(document, toolkit) if named else ():
        aliases = _ALIAS.finditer(text, *span) if document.kind is Kind.YAML else ()
        for start, end in (
            each.span() for each in chain(references(document.text, *span), aliases)
        ):
            if any(map(text[start:end].__contains__, names)):
                continue
            line_start = text.rfind("\n", 0, start) + 1
            before = text[line_start:start]
            if line_start in named:  # then the name is in the same word, or in one just before
                rest = text[end : end + 80].partition("\n")[0].partition(" ")[0]
                lead = " ".join(before.rsplit(" ", 3)[-3:]) + rest
                is_beside = any(map(lead.__contains__, toolkit.search_words))
            else:
                is_beside = before.rstrip(" \"'v").endswith((":", "=", "-"))
            if is_beside:
                yield Piece(document, start, end)


def _slots(variables: Variables, toolkit: Toolkit, document: Document) -> list[Piece]:
    slots = list(open_slots(document, toolkit))
    # `${BASE}:${TAG}` is for the toolkit too, if BASE names it.
    named = (
        variables.references(document)
        if ":$" in document.text and named_lines(document, toolkit)
        else []
    )
    for name in (each for each in named if document.text.startswith(":$", each.end)):
        values = " ".join(value.text.lower() for value in variables.values(name))
        if any(word in values for word in toolkit.search_words):
            slots.append(
                Piece(document, name.end, document.line_span(document.line_of(name.end))[1])
            )
    return slots
