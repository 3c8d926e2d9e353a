"""Cast the nets over a project, and remember what they caught."""

from bisect import bisect_left
from dataclasses import replace
from itertools import chain

from upgrader.mentions.flow import Flow, flows_in
from upgrader.mentions.links import Links
from upgrader.mentions.model import Mention
from upgrader.mentions.named import VERSION_FILE_BYTES, named, plain_name
from upgrader.mentions.project import Project
from upgrader.mentions.roles import role_of
from upgrader.mentions.spelled import Sighting, ignored_bytes, spelled
from upgrader.rulebook.globs import glob_matches
from upgrader.rulebook.rule import is_action
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind


class Finder:
    """For toolkits with a toolkit file, and images. Actions have `action_mentions`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._links = Links(project)
        self._everywhere: dict[str, list[Mention]] = {}
        self._mentions: dict[tuple[str, str], list[Mention]] = {}
        self._flows: dict[tuple[str, str], list[Flow]] = {}
        self._words: dict[str, set[str]] = {}

    def mentions(self, toolkit: str) -> list[Mention]:
        if toolkit not in self._everywhere:
            paths = {path for path in self.project.documents if self._concerns(toolkit, path)}
            senders = [path for path in paths if self._own_flows(toolkit, path)]
            paths.update(user.path for path in senders for user in self.users_of(path))
            self._everywhere[toolkit] = [m for p in sorted(paths) for m in self.in_file(toolkit, p)]
        return self._everywhere[toolkit]

    def in_file(self, toolkit: str, path: str) -> list[Mention]:
        if (toolkit, path) not in self._mentions:
            definition = self.project.rulebook.toolkit(toolkit)
            flows = self._own_flows(toolkit, path) + self._passed_flows(definition, path)
            is_searched = flows or self._concerns(toolkit, path)
            found = _mentions(definition, self.project.document(path), flows) if is_searched else []
            self._mentions[toolkit, path] = found
        return self._mentions[toolkit, path]

    def within(self, toolkit: str, document: Document, start: int, end: int) -> list[Mention]:
        found = [] if is_action(toolkit) else self.in_file(toolkit, document.path)
        first, last = (bisect_left(found, at, key=lambda m: m.start) for at in (start, end))
        return found[first:last]

    def in_text(self, toolkit: str, text: str) -> list[Sighting]:
        """The versions that a name spells, such as that of a file."""
        document = Document("", Kind.LINES, text.encode(errors="replace"))
        return _claim(self.project.rulebook.toolkit(toolkit), document, None)

    def users_of(self, path: str) -> list[Document]:
        """The build files that name this one: they build, copy, call or include it."""
        return self._links.users_of(path)

    def _concerns(self, name: str, path: str) -> bool:
        toolkit, document = self.project.rulebook.toolkit(name), self.project.documents.get(path)
        if name not in self._words:
            words = {*toolkit.names, *(word for s in toolkit.spellings for word in s.anchors)}
            self._words[name] = {w for w in words if not any(o in w and o != w for o in words)}
        if document is None:
            return False
        if len(document.text) < VERSION_FILE_BYTES:
            return not toolkit.files or glob_matches(toolkit.files, path.lower())
        holds_word = any(word in document.lowered for word in self._words[name])
        return holds_word and (not toolkit.files or glob_matches(toolkit.files, path.lower()))

    def _own_flows(self, name: str, path: str) -> list[Flow]:
        if (name, path) not in self._flows:
            toolkit, concerned = self.project.rulebook.toolkit(name), self._concerns(name, path)
            found = flows_in(toolkit, self.project.document(path)) if concerned else []
            self._flows[name, path] = found
        return self._flows[name, path]

    def _passed_flows(self, toolkit: Toolkit, path: str) -> list[Flow]:
        """The variables that reach a spelling in a file that this one builds, copies or calls."""
        return [
            replace(flow, evidence=f"{flow.evidence} in {used}")
            for used in (() if toolkit.files else self._links.used_by(path))
            for flow in self._own_flows(toolkit.name, used)
            if _is_passed(flow, self.project.document(path))
        ]


def _is_passed(flow: Flow, user: Document) -> bool:
    """A name as common as `version` means something else in most other files."""
    return flow.variable not in ("version", "ver", "v", "tag", "release") or any(
        word in user.lowered for word in ("build-arg", "args:", "workflows/")
    )


def _mentions(toolkit: Toolkit, document: Document, flows: list[Flow]) -> list[Mention]:
    mentions = []
    for seen in _claim(toolkit, document, flows):
        if (role := role_of(toolkit, document, seen)) is None:
            continue
        form, kind = seen.form, seen.kind
        reached = [flow for flow in flows if seen.name and flow.variable == plain_name(seen.name)]
        if reached:
            kind = next((flow.kind for flow in reached if flow.kind), "")
            if seen.version.count(".") == 1 and any(f.form == "{major}.{minor}" for f in reached):
                form = form.replace("{version}", "{major}.{minor}")  # it must not grow
        binding = document.binding_at(seen.start)
        name = seen.name or (binding.name if binding else "")
        place = (document.path, document.line_of(seen.start), seen.start, seen.end)
        mentions.append(
            Mention(*place, toolkit.name, seen.version, role, form, kind, name, seen.found_by)
        )
    return mentions


def _claim(toolkit: Toolkit, document: Document, flows: list[Flow] | None) -> list[Sighting]:
    evidence = {flow.variable: flow.evidence for flow in reversed(flows or ())}
    by_name = named(toolkit, document, evidence) if flows is not None else ()
    taken = ignored_bytes(toolkit, document)
    sightings = []
    for sighting in chain(spelled(toolkit, document), by_name):
        if taken.isdisjoint(span := range(sighting.start, sighting.end)):
            taken.update(span)
            sightings.append(sighting)
    return sorted(sightings, key=lambda sighting: sighting.start)
