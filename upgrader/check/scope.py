"""Which of the places that still have the old version a change evidently meant to move."""

from dataclasses import dataclass
from functools import partial

from upgrader import versions
from upgrader.check.infer import Inferred, conditions, listed_with, setting_of
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.words import plain_name
from upgrader.rulebook.rule import is_action
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Scope

_VALUES = (Role.PIN, Role.MEMBER)

_Unit = tuple[str, Scope | None]  # a file's job, stage, function or branch; None for the rest


@dataclass(frozen=True)
class Leftover:
    mention: Mention
    moved: Mention  # the nearest place that has the new version
    is_beside: bool  # they take part in the same build


def select_leftovers(upgrade: Inferred, old: list[Mention], index: Index) -> list[Leftover]:
    """What stands beside a move is left behind; the rest only if the change swept most of it up."""
    wanted = conditions(upgrade, index) if old else {}
    moved = [move.new for move in upgrade.moves if move.new.role in _VALUES]
    found, elsewhere = [], []
    for mention in (m for m in old if not _is_one_of_several(m, index)):
        if mention.role is Role.SELECTOR:
            beside = _tested(mention, moved, old, index)
        elif (beside := _neighbour(mention, upgrade, index)) is None:
            if mention.role is Role.LABEL or _is_other_row(mention, moved, index):
                continue
            if _is_set_apart(mention, wanted, index):
                continue
            if (beside := _runner_of(mention, moved, wanted, index)) is None:
                elsewhere.append(mention)
        found += [Leftover(mention, beside, is_beside=True)] if beside else []
    return found + [
        Leftover(mention, min(moved, key=partial(_distance, mention)), is_beside=False)
        for mention in _swept(upgrade, elsewhere, index)
    ]


def _distance(one: Mention, other: Mention) -> tuple[bool, bool, int]:
    return one.path != other.path, one.found_by != other.found_by, abs(one.start - other.start)


def _units(mention: Mention, index: Index) -> list[Scope]:
    scopes = index.project.document(mention.path).scopes_at(mention.start)
    return [scope for scope in scopes if scope.kind != "step"]


def _unit(mention: Mention, index: Index) -> _Unit:
    return mention.path, next(iter(_units(mention, index)), None)


def _is_one_of_several(mention: Mention, index: Index) -> bool:
    """A list of versions, or the rows of a matrix, is a promise of support."""
    return any(versions.compare(other, mention.version) for other in listed_with(mention, index))


def _neighbour(mention: Mention, upgrade: Inferred, index: Index) -> Mention | None:
    """A move in the same job, stage, function or branch, or a new value of the same variable."""
    if mention.kind == "runner":  # a job's other labels are its other rows
        return None
    unit = _unit(mention, index)
    moved = [move.new for move in upgrade.moves if move.new.role in _VALUES]
    if not mention.is_spelled:
        moved += [each for each in upgrade.arrivals if each.name == mention.name]
    near = (m for m in moved if m.path == mention.path and _unit(m, index) == unit)
    return min(near, key=partial(_distance, mention), default=None)


def _is_other_row(mention: Mention, moved: list[Mention], index: Index) -> bool:
    def is_in_row(each: Mention) -> bool:
        return any(unit.kind == "matrix row" for unit in _units(each, index))

    return is_in_row(mention) and any(m.path == mention.path and is_in_row(m) for m in moved)


def _is_set_apart(mention: Mention, wanted: dict[str, set[str]], index: Index) -> bool:
    """It is for another platform or CUDA, or its file, job or branch is named for its version."""
    setting = setting_of(mention, index)
    if any(setting.get(key) and not setting[key] & values for key, values in wanted.items()):
        return True
    if is_action(mention.toolkit) or mention.kind == "runner":
        return False
    units = _units(mention, index)
    names = (mention.path, *(unit.name for unit in units))
    spelled = (seen.version for name in names for seen in index.in_path(mention.toolkit, name))
    return any(versions.compare(version, mention.version) == 0 for version in spelled)


def _tested(
    selector: Mention, moved: list[Mention], old: list[Mention], index: Index
) -> Mention | None:
    """The moved value that a test is about, if nothing gives it the old version any more."""
    if not (name := plain_name(selector.name)):
        return None
    paths = {selector.path, *(user.path for user in index.links.users_of(selector.path))}

    def sets_it(value: Mention) -> bool:
        return value.role in _VALUES and value.path in paths and plain_name(value.name) == name

    return None if any(map(sets_it, old)) else next(filter(sets_it, moved), None)


def _runner_of(
    mention: Mention, moved: list[Mention], wanted: dict[str, set[str]], index: Index
) -> Mention | None:
    """A move in a file that runs this script; if the place is in a branch, under the same CUDA."""
    is_script = index.project.document(mention.path).kind in (Kind.SHELL, Kind.LINES)
    toolkit = index.project.rulebook.toolkit(mention.toolkit)
    if not toolkit.one_per_build or not is_script:
        return None
    is_conditional = any(unit.is_branch for unit in _units(mention, index))
    base = toolkit.built_for
    if is_conditional and not (base in wanted and setting_of(mention, index)[base]):
        return None
    users = {user.path for user in index.links.users_of(mention.path)}
    return next((each for each in moved if each.path in users), None)


def _swept(upgrade: Inferred, left: list[Mention], index: Index) -> list[Mention]:
    """Those that the new version's places outnumber, in the whole tree or in their own file."""
    if versions.compare(upgrade.to, upgrade.source) < 0:  # a step back is for where it hurts
        return []
    moved = [mention for mention in upgrade.arrivals if mention.role in _VALUES]
    toolkit = index.project.rulebook.toolkit(upgrade.toolkit)
    is_one_pin = toolkit.one_per_build or len(versions.parts(upgrade.source)) >= 3
    weight = 1 if is_one_pin else 2

    def units(mentions: list[Mention], path: str | None = None) -> int:
        return len({_unit(m, index) for m in mentions if path in (None, m.path)})

    if left and units(moved) >= weight * units(left):
        paths = {mention.path for mention in left}
    else:
        paths = {
            path
            for path in {m.path for m in left}
            if units(moved, path) > weight * units(left, path)
        }
    kinds = {index.project.document(mention.path).kind for mention in moved}
    paths = {
        path
        for path in paths
        if (is_one_pin or index.project.document(path).kind in kinds)
        and not _serves_several(upgrade, path, index)
    }
    return [mention for mention in left if mention.path in paths]


def _serves_several(upgrade: Inferred, path: str, index: Index) -> bool:
    """Before the change, the file had both versions, or several besides: it is a table."""
    if is_action(upgrade.toolkit):
        return False
    written = {mention.start for mention in upgrade.arrivals if mention.path == path}
    others = {
        versions.series(mention.version)
        for mention in index.in_file(upgrade.toolkit, path)
        if mention.role in _VALUES
        and mention.start not in written
        and versions.compare(mention.version, upgrade.source) != 0
    }
    return len(others) > 1 or any(versions.compare(other, upgrade.to) == 0 for other in others)
