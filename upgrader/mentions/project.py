"""The build files of one tree, read once and shared by every rule."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

from upgrader.git.tree import Tree, Unreadable
from upgrader.mentions.spelled import SpellingNet
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.sources import read_sources
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, is_shell_script, kind_of


@dataclass
class Shared:
    """Work that serves every tree read under one rulebook: most of their files are the same."""

    documents: dict[tuple[str, str], Document] = field(default_factory=dict)
    nets: dict[str, SpellingNet] = field(default_factory=dict)


_SHARED: WeakKeyDictionary[Rulebook, Shared] = WeakKeyDictionary()


class Project:
    def __init__(self, tree: Tree, rulebook: Rulebook) -> None:
        self.shared = _SHARED.setdefault(rulebook, Shared())
        self.tree = tree
        self.rulebook = rulebook
        self.crowded: dict[str, str] = {}  # files that a search gave up on, and why

    @cached_property
    def _files(self) -> dict[str, Document | Unreadable]:
        kinds = {path: kind for path in self.tree.paths if (kind := kind_of(path))}
        files: dict[str, Document | Unreadable] = {}
        for path, data in sorted(read_sources(self.tree, kinds, self.rulebook).items()):
            if (kind := kinds[path]) is Kind.UNKNOWN:
                if isinstance(data, Unreadable) or not is_shell_script(data):
                    continue
                kind = Kind.SHELL
            files[path] = self._document(path, kind, data) if isinstance(data, bytes) else data
        return files

    def _document(self, path: str, kind: Kind, data: bytes) -> Document | Unreadable:
        document = Document(path, kind, data)
        document = self.shared.documents.setdefault((path, document.text), document)
        return Unreadable(document.refusal) if document.refusal else document

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {path: file for path, file in self._files.items() if isinstance(file, Document)}

    @property
    def unread(self) -> dict[str, str]:
        """Build files that could not be read, and why."""
        files = self._files.items()
        return {p: file.reason for p, file in files if isinstance(file, Unreadable)} | self.crowded

    @cached_property
    def listing(self) -> str:
        """Every path of the tree that holds a digit, one a line."""
        return "\n".join(filter(re.compile(r"\d").search, self.tree.paths))

    def document(self, path: str) -> Document:
        return self.documents[path]

    def holding(self, words: Iterable[str]) -> list[Document]:
        """The documents that hold any of these lower-case words."""
        wanted = tuple(words)
        documents = (d for d in self.documents.values() if d.path not in self.crowded)
        return [d for d in documents if d.holds(wanted)]
