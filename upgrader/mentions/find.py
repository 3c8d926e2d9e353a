"""Cast the nets over a project, and remember what they caught."""

import re
from bisect import bisect_left
from dataclasses import replace
from functools import cached_property
from itertools import chain

from upgrader.mentions.flow import Flow, flows_in
from upgrader.mentions.model import Mention
from upgrader.mentions.named import named, plain_name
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
        self._mentions: dict[str, dict[str, list[Mention]]] = {}
        self._users: dict[str, list[Document]] = {}

    def mentions(self, toolkit: str) -> list[Mention]:
        return [mention for found in self._by_path(toolkit).values() for mention in found]

    def in_file(self, toolkit: str, path: str) -> list[Mention]:
        return self._by_path(toolkit).get(path, [])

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
        if path not in self._users:
            name = re.compile(rf"{re.escape(self._shortest_names[path])}(?![\w.-])")
            folder, _, file_name = path.rpartition("/")
            self._users[path] = [
                other
                for other in self.project.documents.values()
                if other.path != path
                and (name.search(other.text) or _builds_implicitly(other, folder, file_name))
            ]
        return self._users[path]

    @cached_property
    def _shortest_names(self) -> dict[str, str]:
        """The file's own name where no other has it, else with its folder."""
        by_name: dict[str, list[str]] = {}
        for path in self.project.documents:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return {
            path: name if len(paths) == 1 else "/".join(path.split("/")[-2:])
            for name, paths in by_name.items()
            for path in paths
        }

    def _by_path(self, name: str) -> dict[str, list[Mention]]:
        if name not in self._mentions:
            toolkit = self.project.rulebook.toolkit(name)
            flows = self._flows(toolkit)
            found = {
                p: _mentions(toolkit, self.project.document(p), flows[p]) for p in sorted(flows)
            }
            self._mentions[name] = {path: mentions for path, mentions in found.items() if mentions}
        return self._mentions[name]

    def _flows(self, toolkit: Toolkit) -> dict[str, list[Flow]]:
        """Each file to search, with the variables that reach a spelling from there."""
        words = {*toolkit.names, *(word for s in toolkit.spellings for word in s.anchors)}
        words = {word for word in words if not any(o in word and o != word for o in words)}
        documents = self.project.holding(words)
        if toolkit.files:
            documents = [d for d in documents if glob_matches(toolkit.files, d.path.lower())]
        own = {document.path: flows_in(toolkit, document) for document in documents}
        for name in toolkit.names:
            own |= {p: [] for p in self.project.documents if name in p[-30:] and p not in own}
        flows = {path: list(found) for path, found in own.items()}
        for path, found in own.items():
            for user in self.users_of(path) if found and not toolkit.files else ():
                flows.setdefault(user.path, []).extend(
                    replace(flow, evidence=f"{flow.evidence} in {path}")
                    for flow in found
                    if _is_passed(flow, user)
                )
        return flows


def _builds_implicitly(other: Document, folder: str, file_name: str) -> bool:
    """A build that names no Dockerfile takes the one in its context."""
    if file_name != "Dockerfile":
        return False
    beside = other.path.rpartition("/")[0] == folder and "compose" in other.path
    return beside or (not folder and "build-arg" in other.lowered)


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
