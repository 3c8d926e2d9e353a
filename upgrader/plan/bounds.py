"""Floors and ceilings. They say what is supported, so they move only when a mode says so."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Objection, Outcome, Request, Target, ask, keep, place
from upgrader.plan.select import Selection
from upgrader.plan.write import ceiling_above, ceiling_of, move, rewrite
from upgrader.rulebook.rule import Mode
from upgrader.syntax.kinds import Kind

_STAYS = "a bound, which says what is supported and not what is used"
_SETTING = "setting"  # the `kind` of a spelling
_FLOOR = (Role.BOUND, ">=")
_TUPLE_TEST = r"(?:\[:\d\])? *([<>]=?|[=!]=) *\((\d{1,9}), *(\d{1,9})"
_STOPS = re.compile(r"\bexit\b|fatal")


def replace_bounds(
    request: Request, selection: Selection, old: list[Mention], pins: list[Mention]
) -> Iterator[Outcome]:
    """A range of one series is a pin. An open floor stays, unless `from` can mean nothing else."""
    target = selection.target
    windows = [bound for bound in old if is_window(request, target, bound)]
    in_use = (m.version for m in selection.mentions if m.sets_version)
    is_meant = (
        target.source
        and not (pins or windows)
        and not any(
            versions.matches(v, target.source) or not versions.compare(v, target.to) for v in in_use
        )
    )
    moved = windows or [bound for bound in old if is_meant and bound.operator[0] == ">"]
    moved += _settings_left_behind(selection, old, [*pins, *moved])
    ends = set()
    for floor in moved:
        yield from raise_floors(request, target, [floor])
        ceiling = ceiling_of(request.document(floor), floor)
        ends.add((floor.path, ceiling.start(1) if ceiling else -1))
    for bound in (m for m in selection.mentions if m.operator and m not in moved):
        if (bound.path, bound.start) in ends or bound.only_describes:
            continue
        if _shuts_out(request, bound, target.to, {pin.version for pin in pins}):
            yield _ask_about_bound(bound, target)
        elif bound in old and bound.version == target.source and bound.version.count(".") > 1:
            question = f"This floor is exactly the old version. Should it rise to {target.to} too?"
            yield from raise_floors(request, target, [bound])
            yield ask(bound, "floor", question)
        elif bound in old:
            yield keep(bound, _STAYS)


def lift(
    request: Request, selection: Selection, to: Target, old: list[Mention]
) -> Iterator[Outcome]:
    """For `drop` and `require`: floors rise, and so do the ceilings of their ranges."""
    yield from raise_floors(request, to, old)
    lines = {(floor.path, floor.line) for floor in old if floor.operator[0] == ">"}
    for rise in raise_ceilings(request, selection, to.to):
        if (rise.mention.path, rise.mention.line) in lines:
            yield rise
        elif request.rule.mode is Mode.REQUIRE:
            yield from (rise, _ask_about_bound(rise.mention, to))
    yield from _decided_tests(request, selection, to.to)


def raise_floors(request: Request, target: Target, bounds: list[Mention]) -> Iterator[Outcome]:
    """A ceiling that would then leave the range empty rises too."""
    for floor in (bound for bound in bounds if bound.operator[0] == ">"):
        outcome, document = move(request, target, floor), request.document(floor)
        if isinstance(outcome, Change):
            edits, ceiling = list(outcome.edits), ceiling_of(document, floor)
            if ceiling and not versions.satisfies(outcome.to, "<", ceiling[1]):
                edits += [Edit(floor.path, *ceiling.span(1), ceiling_above(ceiling[1], outcome.to))]
            if floor.operator == ">" and (
                sign := re.search(r"(?<=>) ?v?$", document.before(floor.start))
            ):
                at = floor.start - len(sign[0])
                edits += [Edit(floor.path, at, at, "=")]  # `>1.26` would shut 1.26.0 out
            outcome = replace(outcome, edits=tuple(edits))
        yield outcome


def raise_ceilings(request: Request, selection: Selection, to: str) -> Iterator[Change | Objection]:
    """Except in a row that is for one version."""
    for bound in (m for m in selection.mentions if m.role is Role.BOUND and m.operator[0] == "<"):
        document = request.document(bound)
        rows = (s for s in document.scopes_at(bound.start)[:1] if s.kind in ("matrix row", "block"))
        beside = (m for row in rows for m in selection.within(document, row.start, row.end))
        is_narrow = any(mention.role is Role.SELECTOR for mention in beside)
        if not versions.satisfies(to, bound.operator, bound.version) and not is_narrow:
            text = versions.cut(to, len(versions.parts(bound.version)))
            text = ceiling_above(bound.version, to) if bound.operator == "<" else text
            yield rewrite(request, bound, text, f"the ceiling rises to let {to} in", text)


def _decided_tests(request: Request, selection: Selection, oldest: str) -> Iterator[Objection]:
    """`sys.version_info < (3, 10)` never holds once 3.10 is the oldest version."""
    toolkit, project = selection.target.toolkit, request.project
    staying = set(selection.mentions).difference(selection.old)
    promised = (m for m in staying if m.role is Role.SUPPORT or (m.role, m.operator) == _FLOOR)
    if any(versions.compare(mention.version, oldest) < 0 for mention in promised):
        return
    tests = [
        m for m in selection.mentions if m.role is Role.SELECTOR and m.operator[:1] in ("<", ">")
    ]
    for name in toolkit.tuples:
        for document in (*project.holding([name]), *project.texts_holding([name])):
            for found in re.finditer(re.escape(name) + _TUPLE_TEST, document.lowered):
                at = place(document, found.start(2), found.end(3), toolkit.name)
                test = replace(at, version=f"{found[2]}.{found[3]}", operator=found[1])
                tests += [replace(test, role=Role.SELECTOR)] * (document.kind is not Kind.DOCS)
    for test in tests:
        is_boundary = test.operator in ("<", ">=") and test.version == oldest
        if is_boundary or versions.compare(test.version, oldest) < 0:
            yield keep(test, f"a test that always gives the same answer from {oldest} on")


def _settings_left_behind(
    selection: Selection, bounds: list[Mention], moving: list[Mention]
) -> list[Mention]:
    """The version that a linter assumes follows the pins, unless anything older stays."""
    settings = [bound for bound in bounds if bound.kind == _SETTING and bound not in moving]
    others = set(selection.mentions).difference(settings, moving) if settings else ()
    staying = (m.version for m in others if not m.only_describes)
    if any(versions.compare(version, selection.target.to) < 0 for version in staying):
        return []
    leaving = {versions.series(mention.version) for mention in moving}
    return [setting for setting in settings if setting.version in leaving]


def _ask_about_bound(bound: Mention, target: Target) -> Objection:
    name = f"{target.toolkit.title} {target.to}"
    return ask(
        bound, "outside-bound", f"This bound, {bound.operator}{bound.version}, shuts {name} out."
    )


def is_window(request: Request, target: Target, floor: Mention) -> bool:
    """`>=4.6.1,<4.7` holds one series. So does `>=8.5.0,<9`, as `^8.5.0` does, for a library."""
    if (ceiling := ceiling_of(request.document(floor), floor)) is None:
        return False
    major, minor, *rest = (*versions.numbers(floor.version), -1)
    limit = (*versions.numbers(ceiling[1]), 0)[:2]
    is_library = not target.toolkit.has_file and len(rest) > 1 and target.source is not None
    is_one_major = limit == (major + 1, 0) and (is_library or target.toolkit.series_numbers == 1)
    return limit == (major, minor + 1) or is_one_major


def _shuts_out(request: Request, bound: Mention, to: str, in_use: set[str]) -> bool:
    """A requirement can. A test such as `if version < 12` can only if its branch ends the build."""
    document = request.document(bound)
    before = {versions.satisfies(version, bound.operator, bound.version) for version in in_use}
    after = versions.satisfies(to, bound.operator, bound.version)
    if (not after) not in before:
        return False
    if bound.role is Role.BOUND:
        return not after
    headed = (s for s in document.scopes_at(bound.start)[:1] if bound.start < s.header_end)
    is_taken = after != ("not " in document.before(bound.start))
    branches = (scope for scope in headed if scope.is_branch and is_taken)
    return any(_STOPS.search(document.lowered, each.header_end, each.end) for each in branches)
