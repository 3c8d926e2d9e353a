"""Numbers that nothing names, but that repeat a sure version in its address or its header."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index import notation
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.roles import role_at
from upgrader.index.sites import sites
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

_ADDRESS = re.compile(r"://[^\s\"']+")
_NAME_THEN_VERSION = re.compile(r"[a-zA-Z][a-zA-Z_-]{2,}\d[\d.]*$")
_NOT_OF_THE_HEADER = re.compile(r"[\d\s.]|\bel(?:se ?)?|\}")


def in_address(document: Document, mention: Mention, offset: int) -> Iterator[Mention]:
    """In one address the same number is the same version: `protobuf/v21.1/protoc-21.1.zip`.

    `offset` is that of the mention, or of its variable in the address.
    """
    if "." not in mention.version or "://" not in document.before(offset):
        return
    line = document.line_of(offset)
    for address in _ADDRESS.finditer(document.text, *document.line_span(line)):
        is_ours = address.start() <= offset < address.end()
        for start, end, text, _ in sites(document, *address.span()) if is_ours else ():
            version, form = notation.separated(text) if not text.isdigit() else ("", "")
            if version and versions.within(mention.version, version):
                yield replace(mention, line=line, start=start, end=end, version=version, form=form)


def named_again(document: Document, downloads: list[Mention]) -> Iterator[Mention]:
    """What a file has fetched it may name again, outside any address: `unzip protoc-21.1.zip`."""
    by_name = {document.word_up_to(m.start, m.end): m for m in downloads}
    for name, download in (item for item in by_name.items() if _NAME_THEN_VERSION.match(item[0])):
        for found in re.finditer(rf"{re.escape(name)}(?!\.?\d)", document.text):
            start, end = found.end() - (download.end - download.start), found.end()
            is_in_address = "://" in document.before(start).rpartition(" ")[2]
            if not is_in_address and document.word_at(start)[0] == found.start():
                line, role = document.line_of(start), role_at(document, start, "", is_artifact=True)
                evidence = f"the download on line {download.line}"
                yield replace(
                    download, line=line, start=start, end=end, role=role, found_by=evidence
                )


def in_headers(document: Document, mentions: list[Mention]) -> Iterator[Mention]:
    """A header that repeats the version of its body is about it: `install_118() { cuda-11.8 }`.

    So are the headers beside it that differ only in their number.
    """
    weak = (
        m
        for m in mentions
        if m.grade < Grade.SURE and ("." in m.version or m.role is Role.SELECTOR)
    )
    headers = {mention: span for mention in weak if (span := _headed(document, mention))}
    sure = [m for m in mentions if m.grade is Grade.SURE and not m.only_describes]

    def lead(mention: Mention) -> str:
        return _NOT_OF_THE_HEADER.sub("", document.before(mention.start))

    echoing = {
        lead(header)
        for header, (start, end) in headers.items()
        if any(
            start <= m.start < end
            and not versions.compare(m.version, header.version)
            and ("." in m.version or "." not in header.version)
            for m in sure
        )
    }
    for header in (each for each in headers if lead(each) in echoing):
        yield replace(header, grade=Grade.SURE, found_by="the version in the lines that it heads")


def _headed(document: Document, mention: Mention) -> Span | None:
    """The lines that a number is the name, key or condition of."""
    if mention.role not in (Role.SELECTOR, Role.IDENTIFIER) or mention.operator:
        return None
    headers = (s for s in document.scopes_at(mention.start) if mention.start < s.header_end)
    if scope := next(headers, None):
        return scope.start, scope.end
    node = document.yaml.at(mention.start)
    return (node.entry_start, node.end) if node else document.line_span(mention.line)
