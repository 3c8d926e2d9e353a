"""Which versions a change replaced, added or removed, and whose they are."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.diff import Diff, Side, shape
from upgrader.check.names import claim_at, toolkit_for
from upgrader.index.actions import action_mentions
from upgrader.index.index import Index, between
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.sites import Site
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.text import as_bytes


@dataclass(frozen=True)
class Move:
    old: Mention  # in the old tree
    new: Mention


@dataclass
class Changes:
    diff: Diff
    moves: list[Move] = field(default_factory=list)
    added: list[Mention] = field(default_factory=list)  # without taking the place of another
    removed: list[Mention] = field(default_factory=list)  # and nothing took their place

    @property
    def written(self) -> list[Mention]:
        return [*(move.new for move in self.moves), *self.added]


@dataclass(frozen=True)
class _Changed:
    """A mention on a line that only one side has."""

    mention: Mention
    hunk: int
    shape: str


# From the surest sign that two mentions are one place to the weakest.
_SAME_PLACE: tuple[Callable[[_Changed], Hashable], ...] = (
    lambda each: (each.hunk, each.shape),
    lambda each: each.shape,
    lambda each: (each.hunk, each.mention.role, each.mention.name, each.mention.found_by),
    lambda each: (each.hunk, each.mention.role, each.mention.grade),
    lambda each: (each.mention.role, each.mention.name, each.mention.found_by),
)


def read_changes(diff: Diff, catalog: Catalog) -> Changes:
    changes = Changes(diff)
    refs = [action_mentions(index.project, catalog) for index in diff.differing]
    for old, new in diff.files:
        own = [
            [m for m in found if m.path == side.path]
            for found, side in zip(refs, (old, new), strict=True)
        ]
        for action in sorted({mention.toolkit for mention in own[0]}):
            before, after = ([m for m in found if m.toolkit == action] for found in own)
            _compare(changes, _changed(old, before), _changed(new, after))
        for toolkit in dict.fromkeys(_toolkits(diff.before, old, new)):
            removed = _on_changed_lines(diff.before, toolkit, old)
            _compare(changes, removed, _on_changed_lines(diff.after, toolkit, new))
    return changes


def _toolkits(index: Index, old: Side, new: Side) -> Iterator[str]:
    """Those that the changed lines name, then the owners of the other numbers that are gone."""
    document, known = old.document, index.project.rulebook.toolkit_names
    lines = [line for side in (old, new) for line in side.lines.values() if "uses:" not in line]
    text = Document("", Kind.LINES, as_bytes("\n".join(lines)))
    found = [name for name in known if lines and index.is_named_in(name, text)]
    yield from found
    kept = {(shape(new.lines[line]), site.text) for line, site in new.numbers}
    for line, site in old.numbers:
        if (shape(old.lines[line]), site.text) in kept or document.in_comment(site.start):
            continue
        if "uses:" in old.lines[line] and "docker://" not in old.lines[line]:
            continue
        if not any(_is_owner(index, name, document, site) for name in found):
            claim = claim_at(index, document, site)
            yield from [name] if claim and (name := toolkit_for(index, claim)) else ()


def _is_owner(index: Index, toolkit: str, document: Document, site: Site) -> bool:
    found = index.candidates(toolkit, document.path)
    near = between(found, document.line_span(document.line_of(site.start))[0], site.end)
    return any(site.start < m.end and m.grade is Grade.SURE for m in near)


def _on_changed_lines(index: Index, toolkit: str, side: Side) -> list[_Changed]:
    return _changed(side, index.candidates(toolkit, side.path) if side.hunks else [])


def _changed(side: Side, mentions: list[Mention]) -> list[_Changed]:
    return [
        _Changed(m, side.hunks[m.line], shape(side.document.line_text(m.line)))
        for m in mentions
        if m.line in side.hunks and m.version and m.role is not Role.COMMENT
    ]


def _compare(changes: Changes, removed: list[_Changed], added: list[_Changed]) -> None:
    """First, a line may be edited, or put elsewhere, with its version as it was."""
    for key in _SAME_PLACE:
        _match(removed, added, partial(_with_version, key))
    moves = [move for key in _SAME_PLACE for move in _match(removed, added, key)]
    changes.moves += [m for m in moves if not versions.within(m.old.version, m.new.version)]
    changes.removed += [each.mention for each in removed if each.mention.grade is Grade.SURE]
    changes.added += [each.mention for each in added if each.mention.grade is Grade.SURE]


def _with_version(key: Callable[[_Changed], Hashable], each: _Changed) -> Hashable:
    return key(each), each.mention.version


def _match(
    removed: list[_Changed], added: list[_Changed], key: Callable[[_Changed], Hashable]
) -> list[Move]:
    """Take those with equal keys out of both lists, in the order of their places."""
    waiting: dict[Hashable, list[_Changed]] = {}
    for each in added:
        waiting.setdefault(key(each), []).append(each)
    pairs = [(each, partners.pop(0)) for each in removed if (partners := waiting.get(key(each)))]
    for side, taken in ((removed, {old for old, _ in pairs}), (added, {new for _, new in pairs})):
        side[:] = [each for each in side if each not in taken]
    return [Move(old.mention, new.mention) for old, new in pairs]
