"""The fourth net: the old version still standing near the toolkit's name becomes a question."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.named import holder_of, is_generic
from upgrader.mentions.spelled import starts_word
from upgrader.plan.draft import Draft
from upgrader.plan.reach import admit, covers
from upgrader.rulebook.rule import Upgrade
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Use

_OTHER_QUANTITY = re.compile(r"arch|compute|capab|standard|driver|tests?|frontend|python|min|max")
_IN_A_NUMBER = re.compile(r"\d\.?$")
_OTHER_PRODUCT = re.compile(r"(?:[a-uw-z]|[a-z]v|[a-z][a-z0-9][-_@:/ ]v?|[=<>]=|[<>^~])$")


def look_again(draft: Draft, upgrade: Upgrade) -> None:
    toolkit = draft.toolkit(upgrade.toolkit)
    moved = {versions.series(m.version) for m in draft.changes(toolkit.name) if "." in m.version}
    if upgrade.source and versions.is_version(upgrade.source) and "." in upgrade.source:
        moved.add(versions.series(upgrade.source))
    if not moved or upgrade.to is None:
        return
    old = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(moved)))})(?:\.\d{{1,5}}){{0,2}}(?!\d)")
    for document in draft.project.holding([*toolkit.names, *toolkit.related]):
        for found in old.finditer(document.text) if covers(draft.rule, document.path) else ():
            is_old = versions.matches(found[0], upgrade.source or found[0])
            if is_old and versions.compare(found[0], upgrade.to) < 0:
                _ask_if_unexplained(draft, toolkit, document, found)


def _ask_if_unexplained(
    draft: Draft, toolkit: Toolkit, document: Document, found: re.Match[str]
) -> None:
    start, end = found.span()
    line = document.line_of(start)
    if _IN_A_NUMBER.search(document.text, max(0, start - 2), start) or document.in_comment(start):
        return
    changed = filter(draft.changed, draft.finder.in_file(toolkit.name, document.path))
    # Three numbers that moved elsewhere are no coincidence, whatever stands near them.
    is_telling = found[0].count(".") >= 2 and any(
        m.version == found[0] for m in draft.changes(toolkit.name)
    )
    if not _is_near_name(toolkit, document, start, list(changed), is_telling):
        return
    if draft.finder.is_look_alike(toolkit.name, document.path, start):
        return
    known = [toolkit.name, *toolkit.companions]
    if any(draft.finder.within(name, document, start, end) for name in known):
        return
    siblings = draft.finder.in_file(toolkit.name, document.path)
    nearest = min(siblings, key=lambda m: abs(m.start - start), default=None)
    if nearest and nearest in draft.decisions and "stays" in draft.decisions[nearest].reason:
        return
    edits = (edit for m in siblings if draft.changed(m) for edit in draft.decisions[m].edits)
    if any(edit.start <= start < edit.end for edit in edits):
        return
    mention = Mention(document.path, line, start, end, toolkit.name, found[0], Role.UNCLEAR)
    if admit(draft, mention):
        draft.ask(mention, "unclear", f"Is this number the old {toolkit.title} version?")


def _is_near_name(
    toolkit: Toolkit, document: Document, start: int, changed: list[Mention], is_telling: bool
) -> bool:
    """On its line, or as a nameless value in a job or stage where the toolkit changes."""
    line_start, line_end = document.line_span(document.line_of(start))
    words = [name for name in (*toolkit.names, *toolkit.related) if len(name) > 2]
    binding = document.binding_at(start)
    if binding and binding.use is Use.BOUND:
        return False
    if binding and binding.start == start and not is_generic(name := holder_of(binding).lower()):
        others = (spelling for spelling in toolkit.ignore if not spelling.form)
        is_other = _OTHER_QUANTITY.search(name) or any(o.pattern.search(name) for o in others)
        headers = (document.lowered[s.start : s.header_end] for s in document.scopes_at(start)[:1])
        subjects = [name, *(headers if binding.listing else ())]  # a list in a branch for it
        return any(word in subject for word in words for subject in subjects) and not is_other
    if _OTHER_PRODUCT.search(document.lowered[max(line_start, start - 4) : start]):
        return False
    if binding and binding.start == start:
        scopes = (scope for scope in document.scopes_at(start) if scope.kind in ("job", "stage"))
        if any(scope.start <= m.start < scope.end for scope in scopes for m in changed):
            return True
    reach = (max(line_start, start - 100), min(line_end, start + 100))
    nearby = re.compile("|".join(map(re.escape, words or toolkit.names)))
    return is_telling or any(
        starts_word(document.text, f.start()) for f in nearby.finditer(document.lowered, *reach)
    )
