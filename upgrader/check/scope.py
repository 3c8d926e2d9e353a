"""Which of the places that still have the old version a change evidently meant to move.

All mentions here are those of the old tree.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from upgrader import versions
from upgrader.check.changes import Move
from upgrader.check.diff import shape
from upgrader.check.infer import Inferred, conditions, setting_of
from upgrader.check.pins import listed_with
from upgrader.index.index import Index
from upgrader.index.model import Grade, Mention, Role
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Scope

_FOLLOWERS = (
    Role.LABEL,
    Role.SELECTOR,
    Role.IDENTIFIER,
    Role.EXCEPTION,
)  # they choose no version themselves


@dataclass(frozen=True)
class Leftover:
    mention: Mention
    move: Move  # the nearest
    is_beside: bool  # they take part in the same build
    is_same_release: bool = False  # a tool's exact release, pinned again for another program


def select_leftovers(
    upgrade: Inferred, old: list[Mention], index: Index, arrivals: int
) -> Iterator[Leftover]:
    """What stands beside a move is left behind; the rest only if the change swept most of it up.

    `arrivals` counts the files that have the new version on a new line.
    """
    moves = {move.old: move for move in upgrade.moves}
    moved, pins = ([m for m in each if m.role not in _FOLLOWERS] for each in (list(moves), old))
    wanted = conditions(moved, index) if pins else {}
    moved_lists = {(m.path, *listed) for m in moved if pins and (listed := listed_with(m, index))}
    elsewhere = []
    for mention in old:
        if mention.role in _FOLLOWERS:
            beside = _leader(mention, moved, pins, index)
        elif _is_still_supported(mention, upgrade, moved_lists, index):
            continue
        elif (beside := _neighbour(mention, list(moves), index)) is None:
            if _is_set_apart(mention, wanted, index):
                continue
            if (beside := _runner_of(mention, moved, wanted, index)) is None:
                elsewhere.append(mention)
        yield from [Leftover(mention, moves[beside], is_beside=True)] if beside else ()
    for mention in _swept(upgrade, moved, elsewhere, index, arrivals):
        move = moves[min(moved, key=partial(_distance, mention))]
        is_same = mention.grade is Grade.SURE and _is_one_release(upgrade, mention, moved, index)
        yield Leftover(mention, move, is_beside=False, is_same_release=is_same)


def _distance(one: Mention, other: Mention) -> tuple[bool, bool, int]:
    return one.path != other.path, one.found_by != other.found_by, abs(one.start - other.start)


def _units(mention: Mention, index: Index) -> list[Scope]:
    """The row, branch, function, stage or job around a mention, nearest first."""
    scopes = index.project.document(mention.path).scopes_at(mention.start)
    return [scope for scope in scopes if scope.kind != "step"]


def _unit(mention: Mention, index: Index) -> Scope | None:
    return next(iter(_units(mention, index)), None)


def _leader(
    follower: Mention, moved: list[Mention], left: list[Mention], index: Index
) -> Mention | None:
    """A name or a test is left behind once the nearest pins have all moved."""
    pins = [*moved, *left]
    here = [pin for pin in pins if pin.path == follower.path]
    scopes = index.project.document(follower.path).scopes_at(follower.start)
    around = ([pin for pin in here if scope.holds(pin.start)] for scope in scopes)
    nearest = next(filter(None, around), here or pins)
    return nearest[0] if nearest and set(left).isdisjoint(nearest) else None


def _is_still_supported(
    mention: Mention, upgrade: Inferred, moved_lists: set[tuple[str, ...]], index: Index
) -> bool:
    """A list of versions says what is supported. It follows only a patch release, or a list."""
    listed = listed_with(mention, index)
    if not listed or (mention.path, *listed) in moved_lists:
        return False
    return upgrade.to in listed or not (_is_patch(upgrade) or moved_lists)


def _neighbour(mention: Mention, moved: list[Mention], index: Index) -> Mention | None:
    """A move in the same job, stage, function or branch, or in the name of one around it."""

    def is_near(other: Mention) -> bool:
        unit = _unit(other, index)
        if other.role in _FOLLOWERS:
            return (
                unit is not None and unit.holds(mention.start) and other.role is not Role.SELECTOR
            )
        return unit == _unit(mention, index)

    if mention.kind == "runner":  # a job's other labels are its other rows
        return None
    near = (other for other in moved if other.path == mention.path and is_near(other))
    return min(near, key=partial(_distance, mention), default=None)


def _is_set_apart(mention: Mention, wanted: dict[str, set[str]], index: Index) -> bool:
    """It is for another platform, or its file, job or branch is named for its version."""
    if index.project.rulebook.toolkit(mention.toolkit).one_per_build:
        setting = setting_of(mention, index)
        if any(setting.get(key) and not setting[key] & wanted[key] for key in wanted):
            return True
    names = (mention.path, *(unit.name for unit in _units(mention, index)))
    spelled = (seen.version for name in names for seen in index.in_path(mention.toolkit, name))
    return any(versions.compare(version, mention.version) == 0 for version in spelled)


def _runner_of(
    mention: Mention, moved: list[Mention], wanted: dict[str, set[str]], index: Index
) -> Mention | None:
    """A move in a file that runs this script. A branch must be for the same platform as that."""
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


def _swept(
    upgrade: Inferred, moved: list[Mention], left: list[Mention], index: Index, arrivals: int
) -> Iterator[Mention]:
    """Those that the moves equal in number, or that had the same version as all others."""
    # A step back is meant only for where the new version hurts.
    if not (moved and left) or versions.compare(upgrade.to, upgrade.source) < 0:
        return
    done, undone = ({(m.path, _unit(m, index)) for m in each} for each in (moved, left))
    done_in, undone_in = (Counter(path for path, _ in units) for units in (done, undone))
    done_as, undone_as = (Counter(_wording(m, index) for m in each) for each in (moved, left))
    rows_in = {path for path, unit in done if unit and unit.kind == "matrix row"}
    others = [
        pin
        for pin in index.mentions(upgrade.toolkit)
        if pin.sets_version and pin.version and versions.compare(pin.version, upgrade.source)
    ]
    was_only_version = index.project.rulebook.toolkit(upgrade.toolkit).has_file and all(
        listed_with(pin, index) for pin in others
    )
    series = versions.series(upgrade.source)
    was_only_patch = _is_patch(upgrade) and not any(
        versions.within(m.version, series) for m in others
    )
    for mention in left:
        unit, wording = _unit(mention, index), _wording(mention, index)
        is_other_row = mention.path in rows_in and unit is not None and unit.kind == "matrix row"
        is_most = len(done) + arrivals >= len(undone) or done_as[wording] >= undone_as[wording]
        if (
            done_in[mention.path] > undone_in[mention.path]
            or (is_most and not is_other_row)
            or _is_one_release(upgrade, mention, moved, index)
            or (was_only_patch and mention.version == upgrade.source)
            or (was_only_version and _is_in_other_kind_of_file(mention, moved, index))
        ):
            yield mention


def _wording(mention: Mention, index: Index) -> str:
    """What leads up to it on its line, such as `FROM golang:`."""
    return shape(index.project.document(mention.path).before(mention.start))


def _is_patch(upgrade: Inferred) -> bool:
    series = versions.series(upgrade.source)
    return series != upgrade.source and versions.within(upgrade.to, series)


def _is_in_other_kind_of_file(mention: Mention, moved: list[Mention], index: Index) -> bool:
    return _file_kind(mention, index) not in {_file_kind(each, index) for each in moved}


def _is_one_release(
    upgrade: Inferred, mention: Mention, moved: list[Mention], index: Index
) -> bool:
    """Jobs pick their own language or system, but a tool or library is one release throughout."""
    if upgrade.source.count(".") < 2 or index.project.rulebook.toolkit(upgrade.toolkit).has_file:
        return False
    return _is_in_other_kind_of_file(mention, moved, index)


def _file_kind(mention: Mention, index: Index) -> Kind | str:
    """Files of one kind, such as two Dockerfiles or two `package.json`, are builds of their own."""
    kind = index.project.document(mention.path).kind
    folder, _, name = mention.path.rpartition("/")
    return kind if kind is Kind.DOCKERFILE else folder if folder.endswith("workflows") else name
