"""What stands side by side with a place, from the words of its line outward."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from upgrader.caching import cached_on_first_argument
from upgrader.syntax.brackets import item_at
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import comment_start
from upgrader.syntax.model import Item, Layout, Listing, Scope, Span, Use

_WORD = re.compile(r"\"[\w.*+-]+\"|'[\w.*+-]+'|(?:\{[^{}\s]*\}|[^\s,;|\"'`=()\[\]{}<>])+")
_SEPARATOR = re.compile(r" *[,;|]? *|(?<![\"']) \|\| ")
_NUMBERS = re.compile(r"\d+(?:\\?[._-]\d+)*(?:\.[x*])?")
_BLANKS = re.compile(r"[\s\"']+")
_ROW_KEY = re.compile(r"[\"'\[]{1,2}[\w.]+[\"'\]]{1,2}(?= ?[:=])|[\w.-]+(?=: )")
_OPERATOR = re.compile(r"[=!<>]=?|\|\||&&|[+?]|and|or|in|if")
_FROM_AND_TO = re.compile(r"\b(?:cp|mv|ln|tag) ")
# The first group of each is an item: a line with those that backslashes join to it, one of its
# commands, and one of a command's further lines.
_STATEMENT = re.compile(
    r"([^\s\xef\xbb\xbf][^\r\n]*(?:(?<=\\)(?:\r?\n[ \t]*#[^\r\n]*)*\r?\n[^\r\n]*)*)"
)
_COMMAND = re.compile(r"(?:[\s\\&;]|#.*|RUN |--\S+)*+((?:(?!&&|; *\\)(?s:.))*+)")
_FURTHER_LINE = re.compile(r"\n[ \t]*([^\r\n]*)")


def shape(text: str) -> str:
    """Text without its numbers, quotes and blanks: the same for `py3.9` and `"py3.10"`."""
    return _BLANKS.sub("", _NUMBERS.sub("0", text)).lower()


def listings_at(document: Document, offset: int) -> Iterator[Listing]:
    """Innermost first."""
    yield from (run for run in _runs(document, document.line_of(offset)) if item_at(run, offset))
    for bracket in document.brackets_at(offset):
        holder = document.binding_at(bracket.opening)
        yield _named(document, bracket.listing, holder.name if holder else "")
    node = document.yaml.at(offset)
    if document.kind is not Kind.YAML or (node and node.style == "block_scalar"):
        scopes = document.scopes_at(offset)
        spans = [(0, len(document.text)), *((s.header_end, s.end) for s in scopes[:1])]
        spans += [(document.line_span(document.line_of(node.start))[1], node.end)] if node else []
        is_value = node is not None and document.shell_at(offset) is None
        name = "".join(node.path[:1]) if node and is_value else ""
        yield from reversed(list(_nested_lines(document, offset, max(spans), name)))
    if shell := document.shell_at(offset):
        yield from shell.listings_at(offset)
    if node:
        yield from (outer.listing for outer in node.ancestors() if outer.children)
    elif document.kind is not Kind.SHELL:
        yield from _sibling_scopes(document, offset)


@cached_on_first_argument
def _runs(document: Document, line: int) -> list[Listing]:
    """Runs of like words: `cp39-* cp310-*`, `11.8;12.1`, `py39, py310`."""
    runs: list[list[Item]] = []
    text, last_stem = document.text, None
    for word in _WORD.finditer(text, *document.line_span(line)):
        stem = shape(word[0]).partition("0")[:2]
        if stem != last_stem or not _SEPARATOR.fullmatch(text, runs[-1][-1].end, word.start()):
            runs.append([])
        runs[-1].append(Item(word.start(), *word.span()))
        last_stem = stem
    return [_listing_of_words(document, tuple(run)) for run in runs if len(run) > 1]


def _listing_of_words(document: Document, items: tuple[Item, ...]) -> Listing:
    """In `cp lib-11.8/a lib-12.1/a` they are a command's two arguments, and no list."""
    start, _, end = items[0]
    holder = document.binding_at(start + (document.text[start] in "\"'"))
    is_value = holder is not None and holder.use is not Use.KEY and not document.shell_at(start)
    is_pair = "/" in document.text[start:end] or _FROM_AND_TO.search(document.before(start))
    return Listing(Layout.VALUES, items, holder.name if holder else "", is_value or not is_pair)


def _nested_lines(document: Document, offset: int, span: Span, name: str) -> Iterator[Listing]:
    """Outermost first."""
    for pattern in (_STATEMENT, _COMMAND, _FURTHER_LINE):
        listing = _pieces(document, pattern, span, name)
        if (item := item_at(listing, offset)) is None:
            return
        yield from [listing] if pattern is _STATEMENT or len(listing.items) > 1 else ()
        span = item.start, item.end


@cached_on_first_argument
def _pieces(document: Document, pattern: re.Pattern[str], span: Span, name: str) -> Listing:
    items = []
    for found in pattern.finditer(document.text, *span):
        lines, newline, last = found[1].rpartition("\n")
        if code := (lines + newline + last[: comment_start(last)]).rstrip(" \t\r\n\\"):
            key, start = _ROW_KEY.match(code), found.start(1)
            items.append(Item(start, start + (key.end() if key else 0), start + len(code)))
    return Listing(Layout.STATEMENTS, tuple(items), name)


def _sibling_scopes(document: Document, offset: int) -> Iterator[Listing]:
    """Docker stages, or blocks at one indentation, whose closing lines are not known."""
    is_docker, text = document.kind is Kind.DOCKERFILE, document.text
    scopes = document.dockerfile.stages if is_docker else document.blocks
    around = [scope for scope in scopes if scope.holds(offset)]

    def indent(scope: Scope) -> int:
        return scope.header_end - scope.start - len(text[scope.start : scope.header_end].lstrip())

    for scope, outer in zip(around, [*around[1:], None], strict=False):
        items = tuple(
            Item(s.start, s.header_end, s.start + len(text[s.start : s.end].rstrip()))
            for s in scopes
            if s.kind == scope.kind and (not outer or outer.holds(s.start))
            if indent(s) == indent(scope)
        )
        yield _cached(Layout.ENTRIES, items, "", scope.kind == "section" or is_docker)


@cached_on_first_argument
def _named(document: Document, listing: Listing, name: str) -> Listing:
    """The words of `(a == 3.9 || a == 3.10)` are no items that could be copied or taken out."""
    is_formula = any(_OPERATOR.fullmatch(document.text, i.start, i.end) for i in listing.items)
    return replace(listing, name=name, editable=listing.editable and not is_formula)


# Callers group places by the listing that they are in, so equal listings must be one object.
_cached = lru_cache(maxsize=1024)(Listing)
