"""Run the examples of toolkit files."""

from upgrader.errors import UpgraderError
from upgrader.git.tree import MemoryTree
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.toolkit import Example


def versions_found(rulebook: Rulebook, toolkit: str, example: Example) -> tuple[str, ...]:
    tree = MemoryTree({example.path: f"{example.text}\n".encode(errors="replace")})
    return tuple(mention.version for mention in Index(Project(tree, rulebook)).mentions(toolkit))


def check_own_examples(rulebook: Rulebook) -> None:
    """A repository's toolkit file is not trusted with edits while one of its examples fails."""
    for name, root in rulebook.own_toolkit_files:
        for example in (e for e in rulebook.toolkit(name).examples if e.source == root.path):
            if (found := versions_found(rulebook, name, example)) != example.versions:
                wanted, got = (", ".join(each) or "nothing" for each in (example.versions, found))
                message = f"this example should find {wanted}, but finds {got}. Mend the spellings."
                raise UpgraderError(message, example.source, example.line)
