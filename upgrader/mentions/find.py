"""Cast the nets over a project, and remember what they caught."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import chain

from upgrader.mentions.flow import Flow, flows_in
from upgrader.mentions.links import Links
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.named import VERSION_FILE_BYTES, named
from upgrader.mentions.project import Project
from upgrader.mentions.roles import role_of
from upgrader.mentions.spelled import Catch, Sighting, SpellingNet
from upgrader.mentions.variables import plain_name, toolkit_words
from upgrader.rulebook.rule import is_action
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind

MAX_MENTIONS = 2_000  # in one file; some steps of a plan compare each with each


class Finder:
    """For toolkits with a toolkit file, and images. Actions have `action_mentions`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._links = Links(project)
        self._searches: dict[str, _Search] = {}

    def mentions(self, toolkit: str) -> list[Mention]:
        return self._search(toolkit).everywhere

    def in_file(self, toolkit: str, path: str) -> list[Mention]:
        return self._search(toolkit).in_file(path)

    def within(self, toolkit: str, document: Document, start: int, end: int) -> list[Mention]:
        found = [] if is_action(toolkit) else self.in_file(toolkit, document.path)
        first, last = (bisect_left(found, at, key=lambda m: m.start) for at in (start, end))
        return found[first:last]

    def in_text(self, toolkit: str, text: str) -> list[Sighting]:
        """The versions that a name spells, such as that of a file."""
        document = Document("", Kind.LINES, text.encode(errors="replace"))
        return _claim(self._search(toolkit).net.cast(document) or Catch(), ())

    def is_named_in(self, toolkit: str, text: str) -> bool:
        """Whether a text holds a word of the toolkit's names or spellings."""
        return any(word in text for word in self._search(toolkit).net.words)

    def is_look_alike(self, toolkit: str, path: str, offset: int) -> bool:
        """Whether the toolkit's `ignore` list covers this byte."""
        catch = self._search(toolkit).catch(path)
        return catch is not None and offset in catch.ignored

    def users_of(self, path: str) -> list[Document]:
        """The build files that name this one: they build, copy, call or include it."""
        return self._links.users_of(path)

    def used_by(self, path: str) -> list[str]:
        return self._links.used_by(path)

    def _search(self, toolkit: str) -> "_Search":
        if toolkit not in self._searches:
            definition = self.project.rulebook.toolkit(toolkit)
            self._searches[toolkit] = _Search(definition, self.project, self._links)
        return self._searches[toolkit]


class _Search:
    """For one toolkit. A file is searched when it is first asked about."""

    def __init__(self, toolkit: Toolkit, project: Project, links: Links) -> None:
        nets = project.shared.nets
        self.net = nets.get(toolkit.name) or nets.setdefault(toolkit.name, SpellingNet(toolkit))
        self._toolkit = toolkit
        self._project = project
        self._links = links
        self.catch = cache(self._cast)
        self.in_file = cache(self._find)
        self._own_flows = cache(self._follow)

    @cached_property
    def everywhere(self) -> list[Mention]:
        paths = {path for path in self._project.documents if self.catch(path)}
        senders = [path for path in paths if self._own_flows(path)]
        paths.update(user.path for path in senders for user in self._links.users_of(path))
        return [mention for path in sorted(paths) for mention in self.in_file(path)]

    def _cast(self, path: str) -> Catch | None:
        """None for a file that cannot concern the toolkit."""
        if (document := self._project.documents.get(path)) is None:
            return None
        if (catch := self.net.cast(document)) is None:
            return Catch() if len(document.text) < VERSION_FILE_BYTES else None
        globs = self._toolkit.files
        if globs and not any(fnmatchcase(path.lower(), glob) for glob in globs):
            return None
        catch.names = toolkit_words(self._toolkit, document, catch.lines)
        if max(len(catch.sightings), len(catch.names)) > MAX_MENTIONS:
            reason = f"it names {self._toolkit.title} more than {MAX_MENTIONS:,} times"
            self._project.crowded[path] = reason
            return None
        return catch

    def _follow(self, path: str) -> list[Flow]:
        catch = self.catch(path)
        return flows_in(self._toolkit, self._project.document(path), catch) if catch else []

    def _find(self, path: str) -> list[Mention]:
        flows, catch = self._own_flows(path) + self._passed_flows(path), self.catch(path)
        if catch is None and (not flows or path in self._project.crowded):
            return []
        document, catch = self._project.document(path), catch or Catch()
        evidence = {flow.variable: flow.evidence for flow in reversed(flows)}
        sightings = _claim(catch, named(self._toolkit, document, catch.names, evidence))
        found = (_mention(self._toolkit, document, sighting, flows) for sighting in sightings)
        return [mention for mention in found if mention]

    def _passed_flows(self, path: str) -> list[Flow]:
        """The variables that reach a spelling in a file that this one builds, copies or calls."""
        return [
            replace(flow, evidence=f"{flow.evidence} in {used}")
            for used in (() if self._toolkit.files else self._links.used_by(path))
            for flow in self._own_flows(used)
            if _is_passed(flow, self._project.document(path))
        ]


def _is_passed(flow: Flow, user: Document) -> bool:
    """A name as common as `version` means something else in most other files."""
    return flow.variable not in ("version", "ver", "v", "tag", "release") or any(
        word in user.lowered for word in ("build-arg", "args:", "workflows/")
    )


def _mention(
    toolkit: Toolkit, document: Document, seen: Sighting, flows: list[Flow]
) -> Mention | None:
    if (role := role_of(toolkit, document, seen)) is None:
        return None
    form, kind, name = seen.form, seen.kind, seen.name
    if reached := [flow for flow in flows if name and flow.variable == plain_name(name)]:
        kind = next((flow.kind for flow in reached if flow.kind), "")
        if seen.version.count(".") == 1 and any(f.form == "{major}.{minor}" for f in reached):
            form = form.replace("{version}", "{major}.{minor}")  # it must not grow
    if not name and role is not Role.COMMENT and (binding := document.binding_at(seen.start)):
        name = binding.name
    place = (document.path, document.line_of(seen.start), seen.start, seen.end)
    return Mention(
        *place, toolkit.name, seen.version, role, form, kind, name, seen.found_by, seen.until
    )


def _claim(catch: Catch, by_name: Iterable[Sighting]) -> list[Sighting]:
    taken, sightings = set(catch.ignored), []
    for sighting in chain(catch.sightings, by_name):
        if taken.isdisjoint(span := range(sighting.start, sighting.end)):
            taken.update(span)
            sightings.append(sighting)
    return sorted(sightings)
