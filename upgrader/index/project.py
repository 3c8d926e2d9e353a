"""The text files of one tree, read once and shared by every rule."""

from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

from upgrader.caching import cached_on_first_argument
from upgrader.git.tree import Tree, Unreadable
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.sources import read_sources
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, kind_by_content, kind_of

# A larger file whose name and first line do not say what it is holds data, and not settings.
_LARGEST_OF_NO_KIND = 32_000
# A command may read several trees under one rulebook, and most of their files are the same.
_PARSED: WeakKeyDictionary[Rulebook, dict[tuple[str, bytes], Document]] = WeakKeyDictionary()


class Project:
    def __init__(self, tree: Tree, rulebook: Rulebook) -> None:
        self.tree = tree
        self.rulebook = rulebook
        self.crowded: dict[str, str] = {}  # files that a search gave up on, and why
        self._parsed = _PARSED.setdefault(rulebook, {})

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {path: kind for path in self.tree.paths if (kind := kind_of(path))}

    @cached_property
    def _build_files(self) -> dict[str, Document | Unreadable]:
        paths = (path for path, kind in self.kinds.items() if kind.builds)
        read = read_sources(self.tree, paths, self.rulebook)
        return {path: self._open(path, data) for path, data in sorted(read.items())}

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        paths = (path for path, kind in self.kinds.items() if not kind.builds)
        read = read_sources(self.tree, paths, self.rulebook)
        return {path: data for path, data in sorted(read.items()) if isinstance(data, bytes)}

    @cached_property
    def documents(self) -> dict[str, Document]:
        """The build files."""
        return {p: file for p, file in self._build_files.items() if isinstance(file, Document)}

    @property
    def unread(self) -> dict[str, str]:
        """Build files that could not be read, and why. Others may be anything, even binary."""
        return {
            path: file.reason
            for path, file in self._build_files.items()
            if isinstance(file, Unreadable) and self.kinds[path] is not Kind.OTHER
        } | self.crowded

    def document(self, path: str) -> Document:
        """A build file, or one that `texts_holding` has given."""
        return self.documents.get(path) or self._parsed[path, self._texts[path]]

    def holding(self, words: Iterable[str]) -> list[Document]:
        """The build files that hold any of these lower-case words."""
        wanted = tuple(words)
        return [document for document in self.documents.values() if document.holds(wanted)]

    def texts_holding(self, *choices: Iterable[str]) -> list[Document]:
        """The docs and program source that hold a lower-case word of each choice."""
        found = _texts_holding(self, *(tuple(choice) for choice in choices))
        files = (self._open(path, self._texts[path]) for path in found)
        return [file for file in files if isinstance(file, Document)]

    @cached_property
    def lowered_texts(self) -> dict[str, bytes]:
        return {path: data.lower() for path, data in self._texts.items()}

    def forget(self, files: Iterable[tuple[str, bytes]]) -> None:
        """These paths and contents will not be read again, so other trees need not share them."""
        for file in files:
            self._parsed.pop(file, None)

    def _open(self, path: str, data: bytes | Unreadable) -> Document | Unreadable:
        if isinstance(data, Unreadable):
            return data
        if (document := self._parsed.get((path, data))) is None:
            kind = kind_by_content(self.kinds[path], data)
            if kind is Kind.OTHER and len(data) > _LARGEST_OF_NO_KIND:
                return Unreadable("it holds data")
            document = self._parsed[path, data] = Document(path, kind, data)
        return Unreadable(document.refusal) if document.refusal else document


@cached_on_first_argument
def _texts_holding(project: Project, *choices: tuple[str, ...]) -> list[str]:
    """The last choice is the toolkit's name. It is searched first, and once for all rules."""
    texts = project.lowered_texts
    if not choices:
        return list(texts)
    words = [word.encode(errors="replace") for word in choices[0]]
    paths = _texts_holding(project, *choices[1:])
    return [path for path in paths if any(map(texts[path].__contains__, words))]
