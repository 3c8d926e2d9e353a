"""The patterns of a rule that match nothing, which is how a typo in one shows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
lazy from difflib import get_close_matches

from upgrader.git.tree import Tree
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.globs import glob_matches
from upgrader.rulebook.rule import Keep, Rule
from upgrader.rulebook.sources import read_sources

UNMATCHED = "unmatched-path"  # the code of the question
SIMILAR = 0.8  # of difflib's ratio: about one wrong letter in five


class Unmatched(NamedTuple):
    key: str  # `paths`, `exclude` or `keep`
    glob: str
    text: str = ""  # set if the glob matches, but no line of those files holds this

    @property
    def protects(self) -> bool:
        """Whether it was meant to keep edits away, so that a typo lets more be edited."""
        return (self.key == "paths") == self.glob.startswith("!")

    def __str__(self) -> str:
        if self.text:
            return f"no line of `{self.glob}` holds `{self.text}`, which '{self.key}' names"
        return f"`{self.glob}` under '{self.key}' matches no file"

    def meant(self, paths: Iterable[str]) -> str:
        """The file or folder among these paths that looks most like the glob; empty if none."""
        if self.text:
            return next((path for path in paths if glob_matches((self.glob,), path)), "")
        names = {
            name.lower(): name
            for path in map(PurePosixPath, paths)
            for each in (path, *path.parents[:-1])
            for name in (str(each), each.name)
        }
        bare = self.glob.lower().replace("*", "").strip("!/")
        return "".join(names[name] for name in get_close_matches(bare, names, 1, SIMILAR))


def unmatched(rule: Rule, tree: Tree, rulebook: Rulebook) -> list[Unmatched]:
    """A pattern may also match on the rule's own branch, since a release branch lacks files."""
    trees = [tree] if tree is rulebook.tree else [tree, rulebook.tree]
    patterns = [
        *(Unmatched("paths", glob) for glob in rule.paths),
        *(Unmatched("exclude", glob) for glob in rule.exclude),
        *(Unmatched("keep", keep.path, keep.text) for keep in rule.keep),
    ]
    return list(_unmatched(patterns, trees, rulebook))


def unmatched_keeps(keeps: Iterable[Keep], rulebook: Rulebook) -> list[Unmatched]:
    """The same for `check.keep` in the settings."""
    patterns = [Unmatched("keep", keep.path, keep.text) for keep in keeps]
    return list(_unmatched(patterns, [rulebook.tree], rulebook))


def _unmatched(
    patterns: Iterable[Unmatched], trees: Sequence[Tree], rulebook: Rulebook
) -> Iterator[Unmatched]:
    for pattern in patterns:
        glob = pattern.glob.removeprefix("!")
        if not any(any(_matching(glob, tree)) for tree in trees):
            if not _names_untracked_files(glob, trees[0]):
                yield Unmatched(pattern.key, pattern.glob)
        elif pattern.text and not any(_holds(tree, pattern, rulebook) for tree in trees):
            yield pattern


def _matching(glob: str, tree: Tree) -> Iterator[str]:
    return (path for path in tree.paths if glob_matches((glob,), path))


def _holds(tree: Tree, pattern: Unmatched, rulebook: Rulebook) -> bool:
    files = read_sources(tree, _matching(pattern.glob, tree), rulebook).values()
    text = pattern.text.encode(errors="replace")
    return any(not isinstance(data, bytes) or text in data for data in files)


def _names_untracked_files(glob: str, tree: Tree) -> bool:
    """`build/` is no typo if git ignores that folder, or has a submodule there."""
    files = tree.read({".gitignore", ".gitmodules"}.intersection(tree.paths)).values()
    words = {word.strip(b"/*") for d in files if isinstance(d, bytes) for word in d.split()}
    return glob.strip("/*").encode(errors="replace") in words
