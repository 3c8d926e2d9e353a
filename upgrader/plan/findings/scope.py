"""Which of the places that still have the old version a change evidently meant to move."""

from dataclasses import dataclass

from upgrader import versions
from upgrader.mentions.find import Finder
from upgrader.mentions.model import Mention, Role
from upgrader.plan.gpu.libraries import LIBRARIES
from upgrader.plan.infer import Inferred, conditions, setting_of
from upgrader.rulebook.rule import is_action
from upgrader.syntax.model import Scope

_VALUES = (Role.PIN, Role.MEMBER)
# A build has one version of these throughout, while jobs pick their own Python or runner.
_SHARED = ("cuda", "rocm", *LIBRARIES)

_Unit = tuple[str, Scope | None]  # a file's job, stage, function or branch; None for the rest


@dataclass(frozen=True)
class Leftover:
    mention: Mention
    moved: Mention  # the nearest place that has the new version
    is_beside: bool  # they take part in the same build


def select_leftovers(upgrade: Inferred, old: list[Mention], finder: Finder) -> list[Leftover]:
    """What stands beside a move is left behind; the rest only if the change swept most of it up."""
    wanted = conditions(upgrade, finder) if old else {}
    moved = [mention for mention in upgrade.arrivals if mention.role in _VALUES]
    beside, elsewhere = [], []
    for mention in (m for m in old if not _is_one_of_several(m, finder)):
        if neighbour := _neighbour(mention, moved, finder):
            beside.append(Leftover(mention, neighbour, is_beside=True))
        elif mention.role in _VALUES and not _is_set_apart(mention, wanted, finder):
            partner = _partner(mention, moved, wanted, finder)
            nearest = partner or min(moved, key=lambda m: _distance(m, mention))
            (beside if partner else elsewhere).append(Leftover(mention, nearest, bool(partner)))
    return beside + elsewhere if _is_sweeping(upgrade, moved, elsewhere, finder) else beside


def _distance(one: Mention, other: Mention) -> tuple[bool, bool, int]:
    return one.path != other.path, one.found_by != other.found_by, abs(one.start - other.start)


def _units(mention: Mention, finder: Finder) -> list[Scope]:
    scopes = finder.project.document(mention.path).scopes_at(mention.start)
    return [scope for scope in scopes if scope.kind != "step"]


def _unit(mention: Mention, finder: Finder) -> _Unit:
    return mention.path, next(iter(_units(mention, finder)), None)


def _is_one_of_several(mention: Mention, finder: Finder) -> bool:
    """A list of versions, or the rows of a matrix, is a promise of support."""
    document = finder.project.document(mention.path)
    binding = None if is_action(mention.toolkit) else document.binding_at(mention.start)
    if mention.role is not Role.MEMBER or not (binding and binding.listing):
        return False
    items = binding.listing.items
    members = finder.within(mention.toolkit, document, items[0][0], items[-1][1])
    return any(
        other.role is not Role.COMMENT and versions.compare(other.version, mention.version) != 0
        for other in members
    )


def _neighbour(mention: Mention, moved: list[Mention], finder: Finder) -> Mention | None:
    """A move in the same job, stage, function or branch."""
    if mention.kind == "runner":  # a job's other labels are its other rows
        return None
    unit = _unit(mention, finder)
    near = (m for m in moved if m.path == mention.path and _unit(m, finder) == unit)
    return min(near, key=lambda m: _distance(m, mention), default=None)


def _is_set_apart(mention: Mention, wanted: dict[str, set[str]], finder: Finder) -> bool:
    """It is for another platform or CUDA, or its file, job or branch is named for its version."""
    setting = setting_of(mention, finder)
    if any(setting.get(key) and not setting[key] & values for key, values in wanted.items()):
        return True
    if is_action(mention.toolkit) or mention.kind == "runner":
        return False
    units = _units(mention, finder)
    names = (mention.path, *(unit.name for unit in units))
    spelled = (seen.version for name in names for seen in finder.in_text(mention.toolkit, name))
    return any(versions.compare(version, mention.version) == 0 for version in spelled)


def _partner(
    mention: Mention, moved: list[Mention], wanted: dict[str, set[str]], finder: Finder
) -> Mention | None:
    """A move in a file that runs this one, under the same CUDA if the place is in a branch."""
    if mention.toolkit not in _SHARED:
        return None
    is_conditional = any(unit.is_branch for unit in _units(mention, finder))
    if is_conditional and not ("cuda" in wanted and setting_of(mention, finder)["cuda"]):
        return None
    users = {user.path for user in finder.users_of(mention.path)}
    return next((each for each in moved if each.path in users), None)


def _is_sweeping(
    upgrade: Inferred, moved: list[Mention], left: list[Leftover], finder: Finder
) -> bool:
    done = len({_unit(mention, finder) for mention in moved})
    undone = len({_unit(each.mention, finder) for each in left})
    is_one_pin = upgrade.toolkit in _SHARED or len(versions.parts(upgrade.source)) >= 3
    return done >= undone * (1 if is_one_pin else 2)
