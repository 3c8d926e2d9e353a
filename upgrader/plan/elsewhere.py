"""Once the old versions are known, look for their numbers where the index does not."""

import re
from collections.abc import Iterable, Iterator

from upgrader import versions
from upgrader.index.model import Mention, Role
from upgrader.index.regions import named_lines
from upgrader.plan.proposal import Request, Target
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Span

_TELLING_TAG = re.compile(r":(\d[\d.]*)[_-][a-z]+\d[\d.]*")


def candidates_elsewhere(
    request: Request, target: Target, olds: set[str], sure: list[Mention]
) -> Iterator[tuple[Document, list[Mention]]]:
    """In docs, in program source, and in build files far from any name."""
    index, tags = request.index, _telling_tags(request, [m for m in sure if m.version in olds])
    for document, lines in _lines_to_read(request, target, olds):
        if document.kind.builds:
            yield document, index.candidates(target.name, document.path, *lines)
        else:
            yield (
                document,
                [*_in_same_tags(document, tags), *index.on_lines(target.name, document, lines)],
            )


def _telling_tags(request: Request, pins: list[Mention]) -> dict[str, Mention]:
    """A whole version with another one's mark, as in `:2.5.1_cu124`, is no coincidence."""
    images = (m for m in pins if m.kind == "image" and m.version.count(".") > 1)
    found = ((_TELLING_TAG.match(request.document(m).text, m.start - 1), m) for m in images)
    return {tag[0]: mention for tag, mention in found if tag}


def _in_same_tags(document: Document, tags: dict[str, Mention]) -> Iterator[Mention]:
    """The docs name the project's own images, which are tagged like the image under them."""
    if not tags or document.kind is not Kind.DOCS:
        return
    for found in _TELLING_TAG.finditer(document.text):
        if pin := tags.get(found[0]):
            place = document.path, document.line_of(found.start()), *found.span(1)
            evidence = f"the tag at {pin.path}:{pin.line}"
            yield Mention(
                *place, pin.toolkit, pin.version, Role.DOCS, kind="image", found_by=evidence
            )


def _lines_to_read(
    request: Request, target: Target, olds: set[str]
) -> Iterator[tuple[Document, list[Span]]]:
    """The lines that hold an old version's number, in any notation."""
    project, index = request.project, request.index
    series = {versions.series(old) for old in olds if "." in old}
    # A full version is worth a look even in a build file that does not name the toolkit.
    full = [old for old in olds if old.count(".") > 1]
    for document in project.holding(series) if request.rule.mode is not Mode.ADD else ():
        is_named = document.path in index.paths_of(target.name)
        if document.kind is not Kind.OTHER and (
            lines := _lines(document, series if is_named else full)
        ):
            yield document, lines
    words = {each.replace(".", sign) for each in series for sign in (".", "-", "_", "")}
    words |= {name for v, name in target.toolkit.codenames.items() if _agrees_with(v, olds)}
    words |= {old for old in olds if "." not in old}
    if not olds or request.rule.mode is Mode.ADD:
        return
    for document in project.texts_holding(words, target.toolkit.search_words):
        named = named_lines(document, target.toolkit)
        spans = {(a, b) for a, b in named if any(map(document.lowered[a:b].__contains__, words))}
        # Programs are full of decimals. A version in one is in a string, or has a third number.
        forms = ('"{}', "'{}", "v{}", "{}.") if document.kind.is_code else ("{}",)
        spans.update(_lines(document, (f.format(s) for f in forms for s in series if named)))
        if spans:
            yield document, sorted(spans)


def _lines(document: Document, words: Iterable[str]) -> list[Span]:
    return sorted({span for word in words for span in document.lines_holding(word)})


def _agrees_with(version: str, olds: set[str]) -> bool:
    return any(versions.compare(version, old) == 0 for old in olds)
