"""Find the `uses:` of actions and reusable workflows. No YAML is parsed for it."""

import re
from collections.abc import Iterator
from functools import cache

from upgrader.catalog.actions import release_of
from upgrader.catalog.catalog import Catalog
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind

_USES = re.compile(
    r"""uses["']?[ \t]*:\s*(?:&[\w.-]+\s+)?(?:[>|]-\s+)?["']?"""
    r"(?P<name>(?P<action>\w[\w-]*/[\w.-]+)(?:/[\w./-]*)?)@(?P<ref>[\w./+-]+)(?![^\s\"',}])",
    re.ASCII,
)
_BEFORE_KEY = re.compile(r"""(?:^|[{,#])[ \t-]*["']?$""")
_SHA = re.compile(r"[0-9a-fA-F]{40}")
_TAG = re.compile(
    r"[vV]?(\d{1,9}(?:\.\d{1,9}){0,4})(?:-(?:alpha|beta|rc|pre|preview|node)[\d.]*)?", re.ASCII
)


def action_mentions(
    project: Project, catalog: Catalog, toolkit: str | None = None
) -> list[Mention]:
    """Every `uses:` of one action, or of all. A mention's span is the ref after the `@`."""

    @cache
    def identify(action: str, ref: str) -> tuple[str, str]:
        if _SHA.fullmatch(ref):
            return "sha", release_of(catalog, action, ref)
        return ("tag", tag[1]) if (tag := _TAG.fullmatch(ref)) else ("branch", "")

    mentions = []
    for document in project.holding([toolkit or "uses"]):
        for found in _uses_in(document):
            if toolkit not in (None, action := found["action"].lower()):
                continue
            start, end = found.span("ref")
            kind, version = identify(action, found["ref"])
            role = Role.COMMENT if document.in_comment(start) else Role.PIN
            place = (document.path, document.line_of(start), start, end)
            mentions.append(
                Mention(
                    *place, action, version, role, kind=kind, name=found["name"], found_by="uses"
                )
            )
    return mentions


def _uses_in(document: Document) -> Iterator[re.Match[str]]:
    if document.kind is Kind.YAML:
        for found in _USES.finditer(document.text):
            line_start = document.line_span(document.line_of(found.start()))[0]
            if _BEFORE_KEY.search(document.text[line_start : found.start()]):
                yield found
