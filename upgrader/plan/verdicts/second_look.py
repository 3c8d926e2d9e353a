"""The fourth net: the old version still standing near the toolkit's name becomes a question."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.roles import PRINTS
from upgrader.mentions.spelled import starts_word
from upgrader.mentions.variables import holder_of, is_generic
from upgrader.plan.draft import Draft
from upgrader.plan.model import Verdict
from upgrader.plan.reach import admit, covers
from upgrader.plan.verdicts.pins import move
from upgrader.rulebook.rule import Upgrade
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Binding, Scope, Use

_OTHER_QUANTITY = re.compile(r"arch|compute|capab|standard|driver|tests?|frontend|python|min|max")
_IN_A_NUMBER = re.compile(r"\d\.?$")
_OTHER_PRODUCT = re.compile(r"(?:[a-uw-z]|[a-z]v|[a-z][a-z0-9][-_@:/ ]v?|[=<>]=|[<>^~])$")
_TAG_TAIL = re.compile(r"[\d.]+[-_](?:ubuntu|centos|rocky|devel|runtime)")
_REACH = 100


def look_again(draft: Draft, upgrade: Upgrade) -> None:
    toolkit, source = draft.toolkit(upgrade.toolkit), upgrade.source or ""
    moved = {mention.version for mention in draft.changes(toolkit.name)}
    series = {versions.series(v) for v in (*moved, source) if "." in v and versions.is_version(v)}
    if not series or upgrade.to is None:
        return
    old = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(series)))})(?:\.\d{{1,5}}){{0,2}}(?!\d)")
    # Three numbers that are moving are no coincidence, whatever stands near them.
    telling = {v for v in (*moved, source) if v.count(".") >= 2 and versions.is_version(v)}
    words = [*toolkit.names, *toolkit.related, *telling]
    for document in (each for each in draft.project.holding(series) if each.holds(words)):
        file = _File(draft, toolkit, document)
        for found in old.finditer(document.text) if covers(draft.rule, document.path) else ():
            version, span = found[0], found.span()
            is_old = (
                versions.matches(version, source or version)
                and versions.compare(version, upgrade.to) < 0
            )
            if is_old and file.is_suspect(*span, is_telling=version in telling):
                line = document.line_of(span[0])
                file.decide(
                    Mention(document.path, line, *span, toolkit.name, version, Role.UNCLEAR)
                )


@dataclass
class _File:
    draft: Draft
    toolkit: Toolkit
    document: Document

    def decide(self, mention: Mention) -> None:
        draft = self.draft
        if not admit(draft, mention):
            return
        if self._is_label(mention.start):
            move(draft, mention, "follows the pin that it describes")
            return
        question = f"Is this number the old {self.toolkit.title} version?"
        # The rest of its word waits too: half a name is worse than the old one.
        for each in [
            mention,
            *draft.changes_within(self.document, *self.document.word_at(mention.start)),
        ]:
            draft.ask(each, "unclear", question)

    def is_suspect(self, start: int, end: int, *, is_telling: bool) -> bool:
        document, finder, name = self.document, self.draft.finder, self.toolkit.name
        return not (
            finder.within(name, document, start, end)
            or _IN_A_NUMBER.search(document.text, max(0, start - 2), start)
            or document.in_comment(start)
            or PRINTS.match(document.line_at(start)[: 4 * _REACH])
            or finder.is_look_alike(name, document.path, start)
            or not self._is_near_name(start, is_telling)
            or any(finder.within(other, document, start, end) for other in self.toolkit.companions)
            or self._is_settled(start)
        )

    @cached_property
    def _mentions(self) -> list[Mention]:
        return self.draft.finder.in_file(self.toolkit.name, self.document.path)

    @cached_property
    def _changing_scopes(self) -> set[Scope]:
        changed = filter(self.draft.changed, self._mentions)
        scopes = (scope for mention in changed for scope in self.document.scopes_at(mention.start))
        return {scope for scope in scopes if scope.kind in ("job", "stage", "matrix row")}

    @cached_property
    def _words(self) -> re.Pattern[str]:
        words = [word for word in (*self.toolkit.names, *self.toolkit.related) if len(word) > 2]
        return re.compile("|".join(map(re.escape, words or self.toolkit.names)))

    def _is_label(self, start: int) -> bool:
        """`name: cpu-3.11` in a matrix row that moves, or the description of a moving default."""
        document, binding = self.document, self.document.binding_at(start)
        if "description" in document.before(start):
            near = self.draft.changes_within(document, start - 2 * _REACH, start + 2 * _REACH)
            return any(document.text.startswith(mention.version, start) for mention in near)
        rows = (scope for scope in document.scopes_at(start)[:1] if scope.kind == "matrix row")
        is_name = binding is not None and binding.name == "name"
        return is_name and not self._changing_scopes.isdisjoint(rows)

    def _is_settled(self, start: int) -> bool:
        """The edit of the mention before it covers it, or both are in a branch that stays."""
        index = bisect_right(self._mentions, start, key=lambda mention: mention.start)
        before = self.draft.decisions.get(self._mentions[index - 1]) if index else None
        if before is None:
            return False
        if before.verdict is Verdict.CHANGE:
            return any(edit.start <= start < edit.end for edit in before.edits)
        nearest = self.document.scopes_at(start)[:1]
        if nearest != self.document.scopes_at(before.mention.start)[:1]:
            return False
        is_row = any(scope.is_branch or scope.kind == "function" for scope in nearest)
        return is_row or before.mention.line == self.document.line_of(start)

    def _is_near_name(self, start: int, is_telling: bool) -> bool:
        """On its line, or as a nameless value in a job or stage where the toolkit changes."""
        document, binding = self.document, self.document.binding_at(start)
        if binding and binding.use is Use.BOUND:
            return False
        if self._is_label(start) or (is_telling and _TAG_TAIL.match(document.lowered, start)):
            return True
        if "description" in document.before(start):
            return False
        is_value = binding is not None and binding.start == start
        if binding and is_value and self._is_list_below_name(binding):
            return True
        if binding and is_value and not is_generic(holder_of(binding)):
            return self._is_named_for_it(binding)
        line_start, line_end = document.line_span(document.line_of(start))
        before = document.before(start)
        if _OTHER_PRODUCT.search(before[-4:]) and not before.endswith(f"{self.toolkit.name}:"):
            return False
        is_telling = is_telling and self._words.search(document.lowered) is not None
        if is_telling or (is_value and self._changing_scopes & set(document.scopes_at(start))):
            return True
        reach = (max(line_start, start - _REACH), min(line_end, start + _REACH))
        words = self._words.finditer(document.lowered, *reach)
        starts = (word.start() for word in words if not document.in_comment(word.start()))
        return any(starts_word(document.text, each) for each in starts)

    def _is_named_for_it(self, binding: Binding) -> bool:
        name = holder_of(binding).lower()
        others = (spelling.pattern for spelling in self.toolkit.ignore if not spelling.form)
        if any(pattern.search(name) for pattern in (_OTHER_QUANTITY, *others)):
            return False
        return self._words.search(name) is not None

    def _is_list_below_name(self, binding: Binding) -> bool:
        """A list of versions, of no other toolkit, just below a test or key for this one."""
        name = binding.name.lower()
        is_others = any(word in name for word in self.draft.project.rulebook.toolkit_names)
        if binding.listing is None or "version" not in name or is_others:
            return False
        first = binding.listing.items[0][0]
        return self._words.search(self.document.lowered, max(0, first - _REACH), first) is not None
