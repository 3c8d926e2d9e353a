"""Which versions a change replaced, added or removed, and whose they are."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.diff import Diff, Side, shape
from upgrader.check.pins import listed_with, pins_on
from upgrader.grouping import grouped
from upgrader.index.actions import USES, action_mentions
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role

# A file in which more dependencies move was generated anew, as the output of `pip freeze` is.
_MOST_IN_A_FILE = 15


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
    lambda each: (each.hunk, each.mention.role),
    lambda each: (each.mention.role, each.mention.name, each.mention.found_by),
)


def read_changes(diff: Diff, catalog: Catalog) -> Changes:
    changes = Changes(diff)
    refs = [action_mentions(index.project, catalog) for index in diff.differing]
    for old, new in (pair for pair in diff.files if pair[0].document.text):
        removed, added = _changed(diff.before, old, refs[0]), _changed(diff.after, new, refs[1])
        here = Changes(diff)
        for toolkit in dict.fromkeys([*removed, *added]):
            _compare(here, removed.get(toolkit, []), added.get(toolkit, []))
        if (
            len({move.old.toolkit for move in here.moves if move.old.found_by != USES})
            <= _MOST_IN_A_FILE
        ):
            changes.moves += here.moves
            changes.added += here.added
            changes.removed += here.removed
    return changes


def _changed(index: Index, side: Side, refs: list[Mention]) -> dict[str, list[_Changed]]:
    """By toolkit."""
    found: dict[str, list[_Changed]] = {}
    own = [ref for ref in refs if ref.path == side.path and ref.line in side.hunks]
    for m in (*own, *pins_on(index, side.document, side.hunks.keys() - {ref.line for ref in own})):
        if m.version and m.role is not Role.COMMENT:
            changed = _Changed(m, side.hunks[m.line], shape(side.document.line_text(m.line)))
            found.setdefault(m.toolkit, []).append(changed)
    return found


def _compare(changes: Changes, removed: list[_Changed], added: list[_Changed]) -> None:
    """First, a line may be edited, or put elsewhere, with its version as it was."""
    for key in _SAME_PLACE:
        _match(removed, added, partial(_with_version, key))
    moves = [move for key in _SAME_PLACE for move in _match(removed, added, key)]
    for move in (m for m in moves if not versions.within(m.old.version, m.new.version)):
        if _rotates(move, changes.diff):
            changes.removed.append(move.old)
            changes.added.append(move.new)
        else:
            changes.moves.append(move)
    changes.removed += [each.mention for each in removed]
    changes.added += [each.mention for each in added]


def _rotates(move: Move, diff: Diff) -> bool:
    """`[3.8, 3.9]` to `[3.9, 3.10]` drops one version and adds another."""
    old, to = move.old.version, move.new.version
    listed = listed_with(move.old, diff.before)
    return any(versions.compare(old, v) < 0 and versions.compare(v, to) < 0 for v in listed)


def _with_version(key: Callable[[_Changed], Hashable], each: _Changed) -> Hashable:
    return key(each), each.mention.version


def _match(
    removed: list[_Changed], added: list[_Changed], key: Callable[[_Changed], Hashable]
) -> list[Move]:
    """Take those with equal keys out of both lists, in the order of their places."""
    waiting = grouped(added, key)
    pairs = [(each, partners.pop(0)) for each in removed if (partners := waiting.get(key(each)))]
    for side, taken in ((removed, {old for old, _ in pairs}), (added, {new for _, new in pairs})):
        side[:] = [each for each in side if each not in taken]
    return [Move(old.mention, new.mention) for old, new in pairs]
