"""Files and folders that are named for a version: renamed, copied or removed with their content."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from upgrader import versions
from upgrader.index import notation
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan.identifiers import occurrences
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, FileMove, Group, Outcome, Request, Target, ask, keep
from upgrader.plan.reach import covers, kept_by
from upgrader.plan.select import Selection, is_old
from upgrader.plan.write import move
from upgrader.rulebook.rule import Mode
from upgrader.syntax.kinds import Kind
from upgrader.syntax.listings import shape

_BARE = re.compile(r"(?:^|/)v?(\d+\.\d+(?:\.\d+)?)(?=/)")


@dataclass(frozen=True)
class Unit:
    """A file or folder with a version in its name."""

    path: str
    named: Mention  # its offsets are within `path`
    files: tuple[str, ...]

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
        self._units = _units(request, selection)
        self._paths = set(request.project.tree.paths) if self._units else set()

    def decide(self, target: Target | None) -> Iterator[Outcome]:
        """`target` is where pins go in this mode, if anywhere."""
        request, mode = self._request, self._request.rule.mode
        families: dict[str, list[Unit]] = {}
        for unit in self._units:
            families.setdefault(
                shape(unit.path[unit.name_start :]) + unit.path[: unit.name_start], []
            ).append(unit)
        for family in families.values():
            known = versions.ascending(unit.version for unit in family)
            old = [
                u
                for u in family
                if is_old(request, self._selection.target, replace(u.named, kind="file"))
                and all(covers(request.rule, f) for f in u.files)
            ]
            newest = versions.newest(unit.version for unit in old)
            has_target = target is not None and any(
                not versions.compare(v, target.to) for v in known
            )
            for unit in old:
                if (
                    mode in (Mode.DROP, Mode.REQUIRE)
                    and len(old) < len(family)
                    and self._marker(unit)
                ):
                    yield from self._delete(unit)
                elif mode in (Mode.ADD, Mode.ROTATE):
                    is_copied = len(known) > 1 and unit.version == newest and not has_target
                    yield from self._copy(unit) if is_copied else ()
                elif has_target or (
                    self._selection.target.source is None and unit.version != known[-1]
                ):
                    reason = f"in a file for {self._title} {unit.version}, beside one for a newer"
                    yield from (keep(mention, reason) for mention in self._inside(unit))
                    if not has_target:
                        yield from (
                            keep(use, "names a file that stays") for use in self._references(unit)
                        )
                elif target:
                    yield from self._rename(unit, target)

    def _inside(self, unit: Unit) -> list[Mention]:
        files = set(unit.files)
        return [mention for mention in self._selection.old if mention.path in files]

    def _references(self, unit: Unit) -> list[Mention]:
        project, name = self._request.project, unit.path[unit.name_start :]
        words = self._selection.target.toolkit.search_words
        shared = [words] if any(word in name.lower() for word in words) else []
        documents = [
            *project.holding([name.lower()]),
            *project.texts_holding([name.lower()], *shared),
        ]
        offset = unit.named.start - unit.name_start
        return list(occurrences(self._selection, unit.named, name, offset, documents))

    def _marker(self, unit: Unit) -> Mention | None:
        """Stands for the name itself in a plan's verdicts."""
        path = next((path for path in unit.files if path in self._request.project.documents), None)
        if path is None:
            return None
        return replace(
            unit.named, path=path, line=1, start=0, end=0, role=Role.IDENTIFIER, kind="file"
        )

    def _new_path(self, path: str, unit: Unit, target: Target) -> str | None:
        named = {
            unit.named,
            *(
                m
                for m in self._request.index.in_path(target.name, path)
                if m.version == unit.version
            ),
        }
        for start, (end, form, version) in sorted(
            {m.start: (m.end, m.form, m.version) for m in named}.items(), reverse=True
        ):
            shown = notation.precision(form, version)
            if (
                text := notation.write(
                    target.toolkit,
                    form,
                    versions.cut(max(target.to, target.release, key=len), shown),
                )
            ) is None:
                return None
            path = path[:start] + text + path[end:]
        return path

    def _moves(
        self, unit: Unit, marker: Mention, target: Target, *, is_copy: bool
    ) -> Iterator[Outcome]:
        if question := self._unreadable(unit, marker):
            yield question
            return
        taken = set()
        for path in unit.files:
            new_path = self._new_path(path, unit, target)
            if new_path is None or new_path in self._paths or new_path in taken:
                fault = "taken" if new_path else "not known"
                asked = f"This file is named for {unit.version}, and its new name is {fault}."
                yield ask(marker, "file-name", asked, "Rename or remove one of the files by hand.")
                return
            taken.add(new_path)
            yield FileMove(marker, path, new_path, is_copy)

    def _unreadable(self, unit: Unit, marker: Mention) -> Outcome | None:
        read = self._request.project.tree.read(unit.files)
        path = next((path for path in unit.files if not isinstance(read.get(path), bytes)), None)
        question = f"'{path}' goes with its folder, but it is a link or could not be read."
        return ask(marker, "file-name", question, "Move or remove it by hand.") if path else None

    def _rename(self, unit: Unit, target: Target) -> Iterator[Outcome]:
        marker, uses = self._marker(unit), self._references(unit)
        pins = tuple(m for m in self._inside(unit) if not m.only_describes and m not in uses)
        new_path = self._new_path(unit.path, unit, target)
        if new_path == unit.path:
            return
        request = self._request
        if any(
            kept_by(request.rule.keep, request.document(m), m.start)
            for m in uses
            if not m.only_describes
        ):
            yield from (keep(use, "names a file that keeps its name") for use in uses)
            return
        if (
            marker is None
            or new_path is None
            or not (pins or self._request.project.document(marker.path).kind is not Kind.OTHER)
        ):
            question = "This names a file of the repository, and no file has the new name."
            answer = "Rename or replace the file, then plan again."
            yield from (
                keep(m, "names a file that stays")
                if m.only_describes
                else ask(m, "file-name", question, answer)
                for m in uses
            )
            return
        text = new_path[unit.named.start : len(new_path) - len(unit.path) + unit.named.end]
        yield Change(marker, (), f"renamed for {self._title} {target.to}", target.to, follows=pins)
        yield from self._moves(unit, marker, target, is_copy=False)
        for use in uses:
            edit = Edit(use.path, use.start, use.end, text)
            yield Change(
                use,
                (edit,),
                "follows the file that it names",
                target.to,
                follows=(marker,),
                is_confirmed=True,
            )
        question = f"'{unit.path}' cannot be renamed wherever it is used."
        yield Group(
            (marker, *(use for use in uses if not use.only_describes)),
            code="file-name",
            question=question,
        )
        yield Group((marker,), waiting=pins)

    def _copy(self, unit: Unit) -> Iterator[Outcome]:
        target, marker = self._selection.target, self._marker(unit)
        inside = [
            m
            for m in self._inside(unit)
            if not versions.compare(m.version, unit.version) and not m.operator
        ]
        if marker and inside:
            reason = f"copied for {self._title} {target.to}"
            yield Change(marker, (), reason, target.to)
            yield from self._moves(unit, marker, target, is_copy=True)
            yield from (move(self._request, target, mention, reason) for mention in inside)
            yield Group((marker, *inside))

    def _delete(self, unit: Unit) -> Iterator[Outcome]:
        if marker := self._marker(unit):
            reason = f"removed with the file for {self._title} {unit.version}"
            yield from (Change(mention, (), reason) for mention in (marker, *self._inside(unit)))
            yield from (FileMove(marker, path, "") for path in unit.files)
            if question := self._unreadable(unit, marker):
                yield from (question, Group((marker, *self._inside(unit))))


def _units(request: Request, selection: Selection) -> list[Unit]:
    index, name = request.index, selection.target.name
    words = selection.target.toolkit.search_words
    units: dict[str, tuple[Mention, list[str]]] = {}
    bare: dict[str, list[tuple[str, Mention]]] = {}
    for path in filter(re.compile(r"\d").search, request.project.tree.paths):
        lowered = path.lower()
        named = index.in_path(name, path) if any(word in lowered for word in words) else []
        # Of a toolkit without a file, the 2 of `psycopg2/` is no version.
        telling = (m for m in named if "." in m.version or selection.target.toolkit.has_file)
        if mention := next(telling, None):
            units.setdefault(path[: (path + "/").index("/", mention.end)], (mention, []))[1].append(
                path
            )
        if not named and (found := _BARE.search(path)):
            unnamed = Mention(path, 1, *found.span(1), name, found[1])
            bare.setdefault(path[: found.end()], []).append((path, unnamed))
    for folder, files in bare.items():
        # `docker/3.11/` names no toolkit, but its Dockerfile does.
        inside = (
            m for path, _ in files for m in selection.by_path.get(path, ()) if m.grade is Grade.SURE
        )
        if any(
            m.sets_version and not versions.compare(m.version, files[0][1].version) for m in inside
        ):
            units[folder] = files[0][1], [path for path, _ in files]
    return [Unit(path, mention, tuple(files)) for path, (mention, files) in units.items()]
