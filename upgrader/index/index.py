"""The index: a toolkit's mentions, worked out when a file is first asked about."""

from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from upgrader.caching import cached_on_first_argument
from upgrader.index.actions import ref_spans
from upgrader.index.attribution import Attribution
from upgrader.index.claims import Claim
from upgrader.index.commits import commit_mentions
from upgrader.index.flows import Flow, Reach, flows_from, open_slots, reach_of
from upgrader.index.links import Links
from upgrader.index.model import Grade, Mention
from upgrader.index.owners import Owners
from upgrader.index.project import Project
from upgrader.index.regions import is_in_path, is_named, named_lines
from upgrader.index.spellings import spelled_in
from upgrader.index.variables import Variables
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Span

MAX_MENTIONS = 2_000  # in one file


class Index:
    """Unless a method says otherwise, it gives only the mentions that are sure."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.links = Links(project)
        self.variables = Variables(project, self.links)
        self.mentions = cache(self._mentions)
        self.in_file = cache(self._in_file)
        self.candidates = cache(self._candidates)
        self.paths_of = cache(self._paths_of)
        self.in_path = cache(self._in_path)

    def within(self, toolkit: str, document: Document, start: int, end: int) -> list[Mention]:
        return between(self.in_file(toolkit, document.path), start, end)

    def on_lines(self, toolkit: str, document: Document, lines: list[Span]) -> list[Mention]:
        """Candidates of every grade on some lines of a file, such as one of the docs."""
        rulebook = self.project.rulebook
        known = rulebook.toolkit(toolkit)
        if known.files:
            return []
        return Attribution(Owners(known, rulebook), document, None).mentions(lines)

    def spelled_as(self, toolkit: str, kind: str) -> Iterator[Mention]:
        """Those that a spelling of one kind gives. Files without such a spelling are not parsed."""
        known = self.project.rulebook.toolkit(toolkit)
        for document in self.project.documents.values():
            lines = (document.text[start:end] for start, end in named_lines(document, known))
            if any(
                each.spelling.kind == kind for line in lines for each in spelled_in(known, line)
            ):
                yield from (m for m in self.in_file(toolkit, document.path) if m.kind == kind)

    def flows(self, mention: Mention) -> list[Flow]:
        """Where the variable that holds a mention is used."""
        return flows_from(
            self.variables, self.project.document(mention.path), mention.start, mention.end
        )

    def is_anothers(self, mention: Mention) -> bool:
        """Whether its variable is used only in other owners' images, packages or downloads."""
        if mention.only_describes or not self.project.document(mention.path).kind.builds:
            return False
        owners = Owners(self.project.rulebook.toolkit(mention.toolkit), self.project.rulebook)
        said = [
            reach_of(owners, flow, mention.version, mention.version) for flow in self.flows(mention)
        ]
        return any(isinstance(each, Claim) and each.is_artifact for each in said) and not any(
            isinstance(each, Reach) for each in said
        )

    def is_named_in(self, toolkit: str, document: Document) -> bool:
        return is_named(document, self.project.rulebook.toolkit(toolkit))

    def concerns(self, toolkit: str, path: str) -> bool:
        """Whether one build file names the toolkit, or can give its version to one that does."""
        known, document = self.project.rulebook.toolkit(toolkit), self.project.documents[path]
        return is_named(document, known) or any(
            _takes_variable(each, known) for each in self.variables.reach(document)
        )

    def _mentions(self, toolkit: str) -> list[Mention]:
        """In all build files."""
        return [m for path in self.paths_of(toolkit) for m in self.in_file(toolkit, path)]

    def _in_file(self, toolkit: str, path: str) -> list[Mention]:
        return [
            mention for mention in self.candidates(toolkit, path) if mention.grade is Grade.SURE
        ]

    def _candidates(self, toolkit: str, path: str, *lines: Span) -> list[Mention]:
        """Of every grade: each number of a file, or of some lines, that may be the toolkit's."""
        rulebook = self.project.rulebook
        known = rulebook.toolkit(toolkit)
        if known.files and not any(fnmatchcase(path.lower(), glob) for glob in known.files):
            return []
        attribution = Attribution(
            Owners(known, rulebook), self.project.document(path), self.variables
        )
        found = attribution.mentions(list(lines) or None)
        if pins := list(commit_mentions(known, self.project.document(path))):
            found = sorted({m.start: m for m in (*found, *pins)}.values(), key=lambda m: m.start)
        if sum(mention.grade is Grade.SURE for mention in found) > MAX_MENTIONS:
            self.project.crowded[path] = f"it names {known.title} more than {MAX_MENTIONS:,} times"
            return []
        included = (m for other in known.includes for m in self.candidates(other, path, *lines))
        taken = {mention.start for mention in included if mention.grade is Grade.SURE}
        # An action's ref is moved with its migrations, by migrate/.
        refs = () if known.has_file else ref_spans(self.project.document(path), toolkit)
        taken |= {m.start for span in refs for m in between(found, *span)}
        return [mention for mention in found if mention.start not in taken]

    def _paths_of(self, toolkit: str) -> dict[str, None]:
        """The build files that name a toolkit, and those that may give such a file its version."""
        known = self.project.rulebook.toolkit(toolkit)
        named = [each for each in self.project.documents.values() if is_named(each, known)]
        giving = (
            other
            for each in named
            if _takes_variable(each, known)
            for other in (*self.links.users_of(each.path), *self.variables.sourced(each))
        )
        return dict.fromkeys(sorted({each.path for each in (*named, *giving)}))

    def _in_path(self, toolkit: str, path: str) -> list[Mention]:
        """The versions in a file's name and folders. Their offsets are within the path."""
        rulebook = self.project.rulebook
        known = rulebook.toolkit(toolkit)
        if known.files or not is_in_path(path, known):
            return []
        name = Document(path, Kind.LINES, path.encode("latin-1", "replace"))
        found = Attribution(Owners(known, rulebook), name, None).mentions()
        return [
            m for m in found if m.grade is Grade.SURE and (m.is_spelled or "/" in path[m.end :])
        ]


def between(mentions: list[Mention], start: int, end: int) -> list[Mention]:
    first, last = (bisect_left(mentions, at, key=lambda m: m.start) for at in (start, end))
    return mentions[first:last]


@cached_on_first_argument
def _takes_variable(document: Document, toolkit: Toolkit) -> bool:
    return next(open_slots(document, toolkit), None) is not None
