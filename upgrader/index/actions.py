"""Find the `uses:` of actions and reusable workflows. No YAML is parsed for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.catalog.actions import release_of
from upgrader.catalog.catalog import Catalog
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import comment_start
from upgrader.syntax.model import Span

USES = "uses"  # the `found_by` of an action's ref

_USES = re.compile(
    r"""uses["']?[ \t]*:\s*(?:&[\w.-]+\s+)?(?:[>|]-\s+)?["']?"""
    r"(?P<name>(?P<action>\w[\w-]*/[\w.-]+)(?:/[\w./-]*)?)@(?P<ref>[\w./+-]+)(?![^\s\"',}])",
    re.ASCII,
)
_BEFORE_KEY = re.compile(r"""(?:^|[{,#])[ \t-]*["']?$""")
_STEP_KEY = re.compile(r"[ \t-]*(?:name|id|if):")
_SEPARATOR = re.compile(r"[-_.]")
_ITEM = re.compile(r"\s*- ")
_SHA = re.compile(r"[0-9a-fA-F]{40}")
_TAG = re.compile(
    r"[vV]?(\d{1,9}(?:\.\d{1,9}){0,4})(?:-(?:alpha|beta|rc|pre|preview|node)[\d.]*)?", re.ASCII
)
# In a repository of several actions: `lint/v1.0.0`, `lint-v2`. `release/v1.2.0` is a branch.
_PREFIXED_TAG = re.compile(
    r"(?!(?:releases?|branch|stable|maint\w*|feat\w*|fix|hotfix|dependabot|renovate)[/_-])"
    r"([A-Za-z][\w/-]*?[/_-])(?:[vV]\d{1,9}(?:\.\d{1,9}){0,3}|\d{1,9}(?:\.\d{1,9}){2,3})",
    re.ASCII,
)
# `# v4.1.1`, `# tag=v3`, `# pin@v2`, `# 4.1.1`; not the versions of `# until v5 is out`.
_COMMENTED_VERSION = re.compile(
    r"#\s*(?:(?:renovate|tag|version|release|pin|frozen|\S+/\S+):? )?(?:\S*[=@/-])?"
    r"(?:v|(?=\d+\.\d))(\d{1,9}(?:\.\d{1,9}){0,3})(?![\w-]|\.\d)",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class VersionComment:
    version: str
    span: Span


def action_mentions(
    project: Project, catalog: Catalog, toolkit: str | None = None
) -> list[Mention]:
    """Every `uses:` of one action, or of all. A mention's span is the ref after the `@`.

    A plain name such as `checkout` means every action whose repository is called so.
    """

    @cache
    def identify(action: str, ref: str) -> tuple[str, str]:
        if _SHA.fullmatch(ref):
            return "sha", release_of(catalog, action, ref)
        tag = _TAG.fullmatch(ref.removeprefix(tag_prefix(ref)))
        return ("tag", tag[1]) if tag else ("branch", "")

    mentions = []
    for document in project.holding([toolkit if toolkit and "/" in toolkit else "uses"]):
        for found in _uses_in(document, toolkit):
            action, (start, end) = found["action"].lower(), found.span("ref")
            kind, version = identify(action, found["ref"])
            role = Role.COMMENT if document.in_comment(start) else Role.PIN
            place = (document.path, document.line_of(start), start, end)
            mentions.append(
                Mention(*place, action, version, role, kind=kind, name=found["name"], found_by=USES)
            )
    return mentions


def is_called(action: str, name: str) -> bool:
    """By its `owner/name`, or by its repository's name with any separators."""
    repository = action.partition("/")[2]
    return name == action or _SEPARATOR.sub("", name) == _SEPARATOR.sub("", repository)


def tag_prefix(ref: str) -> str:
    return found[1] if (found := _PREFIXED_TAG.fullmatch(ref)) else ""


def ref_spans(document: Document, toolkit: str) -> Iterator[Span]:
    """Where numbers belong to an action's ref: in the ref, and in the comments on it."""
    for found in _uses_in(document, toolkit):
        line = document.line_of(found.start("ref"))
        above = _comment_above(document, line)
        yield from (found.span("ref"), comment_span(document, line))
        yield from [above.span] if above else ()


def version_comment(document: Document, mention: Mention) -> VersionComment | None:
    """The version that the comment at the end of the line begins with, or else the one above."""
    found = _COMMENTED_VERSION.match(document.text, *comment_span(document, mention.line))
    if found is None:
        above = _comment_above(document, mention.line)
        # Further from the ref, a version may be anything's, unless it agrees with the ref.
        agrees = above and (
            not mention.version or not versions.compare(above.version, mention.version)
        )
        return above if agrees else None
    if document.line_text(mention.line).count("@") > found[0].count("@") + 1:
        return None
    return VersionComment(found[1], found.span(1))


def comment_span(document: Document, line: int) -> Span:
    start, end = document.line_span(line)
    return start + comment_start(document.text[start:end]), end


def _comment_above(document: Document, line: int) -> VersionComment | None:
    """A line that holds only a version, above the `uses:` or above the start of its step."""
    first, text = line, document.line_text
    while first > 1 and not _ITEM.match(text(first)) and _STEP_KEY.match(text(first - 1)):
        first -= 1
    for above in (n - 1 for n in (line, first) if n > 1):
        start, end = comment_span(document, above)
        found = _COMMENTED_VERSION.match(document.text, start, end)
        if found and document.line_text(above).strip() == found[0]:
            return VersionComment(found[1], found.span(1))
    return None


def _uses_in(document: Document, toolkit: str | None) -> list[re.Match[str]]:
    uses = _all_uses(document) if document.kind is Kind.YAML else []
    return [found for found in uses if not toolkit or is_called(found["action"].lower(), toolkit)]


@cached_on_first_argument
def _all_uses(document: Document) -> list[re.Match[str]]:
    def is_key(start: int) -> bool:
        line_start = document.line_span(document.line_of(start))[0]
        return bool(_BEFORE_KEY.search(document.text[line_start:start]))

    return [found for found in _USES.finditer(document.text) if is_key(found.start())]
