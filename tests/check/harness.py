"""`check` over small trees in memory."""

from tests.support import as_bytes
from upgrader.check.fix import fixes
from upgrader.cli.checking import findings
from upgrader.git.tree import MemoryTree
from upgrader.index.project import Project
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import load_settings

WORKFLOW = ".github/workflows/ci.yml"


def tree(files):
    return MemoryTree({path: as_bytes(content) for path, content in files.items()})


def check(files, before=None):
    new, old = tree(files), None if before is None else tree(before)
    return findings(new, old, Rulebook(new), load_settings(new), offline=True)


def found(files, before=None):
    return [(each.code, each.place.path, each.place.line) for each in check(files, before)]


def edited(files, path, old, new, times=-1):
    """The files with a replacement in one of them."""
    text = as_bytes(files[path]).decode()
    assert old in text
    return files | {path: text.replace(old, new, times).encode()}


def fixed(files, before=None):
    """The files that `--fix` changes, as text."""
    new = tree(files)
    changes = fixes(check(files, before), Project(new, Rulebook(new)))
    return {change.path: change.new.decode() for change in changes}


def jobs(*bodies):
    """A workflow with one job for each list of lines."""
    lines = ["on: push", "jobs:"]
    for number, body in enumerate(bodies):
        lines += [f"  job{number}:", *(f"    {line}" for line in body)]
    return "\n".join([*lines, ""])


def steps(*lines, runner="ubuntu-24.04"):
    return [f"runs-on: {runner}", "steps:", *(f"  {line}" for line in lines)]
