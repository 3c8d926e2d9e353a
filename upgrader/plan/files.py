"""Files and folders that are named for a version: renamed, copied or removed with their content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby

from upgrader import versions
from upgrader.index import notation
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan.identifiers import occurrences, variables_giving
from upgrader.plan.model import Edit
from upgrader.plan.old_versions import is_old
from upgrader.plan.proposal import (
    Change,
    FileMove,
    Group,
    Outcome,
    Request,
    Target,
    ask,
    hazard,
    keep,
)
from upgrader.plan.reach import covers, kept_by
from upgrader.plan.select import Selection
from upgrader.plan.write import move
from upgrader.rulebook.rule import Mode
from upgrader.syntax.kinds import Kind
from upgrader.syntax.listings import shape

_BARE = re.compile(r"(?:^|/)v?(\d+\.\d+(?:\.\d+)?)(?=/)")
_COPYING = (Mode.ADD, Mode.ROTATE)
_STAYS = "names a file that stays"


@dataclass(frozen=True)
class Unit:
    """A file or folder with a version in its name."""

    path: str
    named: Mention  # its offsets are within `path`
    files: tuple[str, ...]
    marker: Mention | None  # stands for the name in verdicts; None if no file is a build file

    @property
    def version(self) -> str:
        return self.named.version

    @property
    def name_start(self) -> int:
        """Where the text begins by which other files refer to it."""
        start = self.path.rfind("/", 0, self.named.start) + 1
        is_plain = self.path not in self.files and re.fullmatch(r"[a-z]*[\d.]+", self.path[start:])
        return self.path.rfind("/", 0, start - 1) + 1 if is_plain and start else start


class Files:
    def __init__(self, request: Request, selection: Selection) -> None:
        self._request = request
        self._selection = selection
        self._title = selection.target.toolkit.title
        self._units = list(_units(request, selection))
        self._old = {path: list(own) for path, own in groupby(selection.old, lambda m: m.path)}
        self._paths = set(request.project.tree.paths) if self._units else set()

    def decide(self, target: Target | None) -> Iterator[Outcome]:
        """`target` is where pins go in this mode, if anywhere."""
        families: dict[tuple[str, str], list[Unit]] = {}
        for unit in self._units:
            folder, name = unit.path[: unit.name_start], unit.path[unit.name_start :]
            families.setdefault((folder, shape(name)), []).append(unit)
        for family in families.values():
            yield from self._decide(family, target)

    def _decide(self, family: list[Unit], target: Target | None) -> Iterator[Outcome]:
        request, wanted, mode = self._request, self._selection.target, self._request.rule.mode
        old = [u for u in family if is_old(request, wanted, replace(u.named, kind="file"))]
        old = [unit for unit in old if all(covers(request.rule, path) for path in unit.files)]
        known = versions.ascending(unit.version for unit in family)
        newest = versions.newest(unit.version for unit in old)
        has_target = target is not None and any(not versions.compare(v, target.to) for v in known)
        # As in a list, a much newer version does not stand in for the one that is dropped.
        others = set(known).difference(unit.version for unit in old)
        has_heir = any(target is None or versions.compare(v, target.to) <= 0 for v in others)
        for unit in old:
            is_spared = mode is Mode.REPLACE and wanted.source is None and unit.version != known[-1]
            is_spare = has_heir or unit.version != newest
            if mode in (Mode.DROP, Mode.REQUIRE) and is_spare and unit.marker:
                yield from self._delete(unit, unit.marker, has_target=has_target)
            elif mode in _COPYING:
                is_copied = len(known) > 1 and unit.version == newest and not has_target
                yield from self._copy(unit) if is_copied else ()
                is_oldest = len(known) > 1 and unit.version == known[0] and not has_target
                if mode is Mode.ROTATE and is_oldest and not is_copied and unit.marker:
                    yield from self._delete(unit, unit.marker, has_target=False)
            elif has_target or is_spared:
                reason = f"in a file for {self._title} {unit.version}, beside one for a newer"
                yield from (keep(mention, reason) for mention in self._inside(unit))
                uses = [] if has_target else self._references(unit)
                yield from (keep(use, _STAYS) for use in uses)
                if has_target and wanted.source and unit.marker and unit.version == known[0]:
                    yield ask(unit.marker, "file-name", *_name_is(unit, "taken"))
            elif target:
                yield from self._rename(unit, target)

    def _inside(self, unit: Unit) -> list[Mention]:
        return [mention for path in unit.files for mention in self._old.get(path, ())]

    def _references(self, unit: Unit) -> list[Mention]:
        project, name = self._request.project, unit.path[unit.name_start :]
        own, offset = [name.lower()], unit.named.start - unit.name_start
        # Sibling files begin alike. That search is made once, and leaves few files for this one.
        texts = project.texts_holding(own, [own[0][:offset]])
        documents = [*project.holding(own), *texts]
        return list(occurrences(self._selection, unit.named, name, offset, documents))

    def _new_path(self, path: str, unit: Unit, target: Target) -> str | None:
        found = (unit.named, *self._request.index.in_path(target.name, path))
        named = {mention.start: mention for mention in found if mention.version == unit.version}
        release = max(target.to, target.release, key=len)
        for _, old in sorted(named.items(), reverse=True):
            version = versions.cut(release, notation.precision(old.form, old.version))
            if (text := notation.write(target.toolkit, old.form, version)) is None:
                return None
            path = path[: old.start] + text + path[old.end :]
        return path

    def _moves(self, unit: Unit, marker: Mention, target: Target | None) -> Iterator[Outcome]:
        """Without a target, the files go."""
        read, taken = self._request.project.tree.read(unit.files), set[str]()
        for path in unit.files:
            new_path = self._new_path(path, unit, target) if target else ""
            if not isinstance(read.get(path), bytes):
                question = f"'{path}' goes with its folder, but it is a link or could not be read."
                yield ask(marker, "file-name", question, "Move or remove it by hand.")
            elif new_path is None or new_path in self._paths or new_path in taken:
                yield ask(
                    marker, "file-name", *_name_is(unit, "taken" if new_path else "not known")
                )
            else:
                taken.update([new_path] if new_path else ())
                is_copy = bool(new_path) and self._request.rule.mode in _COPYING
                yield FileMove(marker, path, new_path, is_copy)

    def _rename(self, unit: Unit, target: Target) -> Iterator[Outcome]:
        request, marker, uses = self._request, unit.marker, self._references(unit)
        if (new_path := self._new_path(unit.path, unit, target)) == unit.path:
            return
        pins = tuple(m for m in self._inside(unit) if not m.only_describes and m not in uses)
        binding = [use for use in uses if not use.only_describes]
        if any(kept_by(request.rule.keep, request.document(m), m.start) for m in binding):
            yield from (keep(use, "names a file that keeps its name") for use in uses)
            return
        if not (marker and new_path and (pins or request.document(marker).kind is not Kind.OTHER)):
            question = "This names a file of the repository, and no file has the new name."
            answer = "Rename or replace the file, then plan again."
            yield from (ask(use, "file-name", question, answer) for use in binding)
            yield from (keep(use, _STAYS) for use in uses if use.only_describes)
            return
        text = new_path[unit.named.start : len(new_path) - len(unit.path) + unit.named.end]
        yield Change(marker, (), f"renamed for {self._title} {target.to}", target.to, follows=pins)
        yield from self._moves(unit, marker, target)
        for use in uses:
            edit, reason = (
                Edit(use.path, use.start, use.end, text),
                "follows the file that it names",
            )
            yield Change(use, (edit,), reason, target.to, follows=(marker,), is_confirmed=True)
        question = f"'{unit.path}' cannot be renamed wherever it is used."
        binding += variables_giving(request, self._selection, unit.path[unit.name_start :])
        yield Group((marker, *binding), code="file-name", question=question)
        yield Group((marker,), waiting=pins)

    def _copy(self, unit: Unit) -> Iterator[Outcome]:
        target, marker = self._selection.target, unit.marker
        own = (m for m in self._inside(unit) if not versions.compare(m.version, unit.version))
        if marker and (inside := [mention for mention in own if not mention.operator]):
            reason = f"copied for {self._title} {target.to}"
            yield Change(marker, (), reason, target.to)
            yield from self._moves(unit, marker, target)
            yield from (move(self._request, target, mention, reason) for mention in inside)
            yield Group((marker, *inside))

    def _delete(self, unit: Unit, marker: Mention, *, has_target: bool) -> Iterator[Outcome]:
        """It waits for each use that cannot be pointed at the file for the next version."""
        reason = f"removed with the file for {self._title} {unit.version}"
        leaving = (marker, *self._inside(unit))
        yield from (Change(mention, (), reason) for mention in leaving)
        yield from self._moves(unit, marker, None)
        outside = [m for m in self._references(unit) if m.path not in unit.files]
        uses = [m for m in outside if not m.only_describes]
        docs = (m for m in outside if not self._request.document(m).kind.builds)
        said = f"This names '{unit.path}', which goes."
        yield from (hazard(m, "removed-file", said, "Reword it by hand.") for m in docs)
        stuck = (m for m in uses if not (has_target and m in self._old.get(m.path, ())))
        yield from (ask(m, "file-name", f"'{unit.path}' goes. What replaces it?") for m in stuck)
        yield from (Group(leaving), Group(tuple(uses), leaving))


def _name_is(unit: Unit, fault: str) -> tuple[str, str]:
    question = f"This file is named for {unit.version}, and its new name is {fault}."
    return question, "Rename or remove one of the files by hand."


def _units(request: Request, selection: Selection) -> Iterator[Unit]:
    index, toolkit = request.index, selection.target.toolkit
    units: dict[str, tuple[Mention, list[str]]] = {}
    coded = {name: version for version, name in toolkit.codenames.items()}
    code_name = re.compile(rf"(?<![a-z])(?:{'|'.join(coded) or '$^'})(?![a-z])(?=[^/]*$)")
    for path in filter(re.compile("|".join([r"\d", *coded])).search, request.project.tree.paths):
        is_named = any(word in path.lower() for word in toolkit.search_words)
        named = index.in_path(toolkit.name, path) if is_named else []
        if not named and (found := _BARE.search(path)):
            named = [Mention(path, 1, *found.span(1), toolkit.name, found[1], grade=Grade.UNOWNED)]
        if not named and (found := code_name.search(path)) and not path.endswith(f"/{found[0]}"):
            at = path, 1, *found.span()
            named = [
                Mention(*at, toolkit.name, coded[found[0]], form="{codename}", grade=Grade.UNOWNED)
            ]
        # Of a toolkit without a file, the 2 of `psycopg2/` is no version.
        if first := next((m for m in named if "." in m.version or toolkit.has_file), None):
            unit = path[: (path + "/").index("/", first.end)]
            units.setdefault(unit, (first, []))[1].append(path)
    for unit, (first, files) in units.items():
        # `docker/3.11/` names no toolkit, but its Dockerfile does.
        inside = (m for path in files for m in selection.by_path.get(path, ()) if m.sets_version)
        own = (m for m in inside if not versions.compare(m.version, first.version))
        if any(mention.grade is Grade.SURE for mention in chain([first], own)):
            built = (path for path in files if path in request.project.documents)
            name = replace(first, line=1, start=0, end=0, role=Role.IDENTIFIER, grade=Grade.SURE)
            marker = next((replace(name, path=path, kind="file") for path in built), None)
            yield Unit(unit, replace(first, grade=Grade.SURE), tuple(files), marker)
