"""What history says: which earlier changes some work builds on, or that it was picked before."""

import re
from collections.abc import Iterable, Mapping

from upgrader.backport.lines import bare, shape
from upgrader.backport.model import Note, Work
from upgrader.backport.rules import inferred_rules
from upgrader.bot.context import Bot
from upgrader.catalog.catalog import Catalog
from upgrader.index.index import Index
from upgrader.index.model import Role
from upgrader.plan.planner import mentions_of
from upgrader.syntax.text import as_text
from upgrader.versions import matches

DEPTH = 200  # commits that are searched

_MOST_FILES = 10
_COMMITS_A_FILE = 5
_PULL = re.compile(r"^Merge pull request (#\d+)|\((#\d+)\)$")
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")


def under_edits(bot: Bot, work: Work, tip: str, troubles: Iterable[Note]) -> list[str]:
    """The changes that wrote the lines at or next to the work's edits, which the branch lacks."""
    repository, lacking = bot.branches.repository, {}
    for path in list(dict.fromkeys(n.path for n in troubles if not n.apart))[:_MOST_FILES]:
        ends = (work.whole.parents[0], work.whole.tree)
        diff = repository.attempt("diff-tree", "-p", "-U1", *_PLAIN, *ends, *_only(path)).out
        own = repository.attempt("cat-file", "blob", f"{tip}:{path}").out
        lacking[path] = _lines(as_text(diff), "- ") - set(map(bare, as_text(own).split("\n")))
    return _writers(bot, work, tip, lacking)


def of_same_upgrade(bot: Bot, work: Work, tip: str, tree: str) -> list[str]:
    """The changes that began the upgrade which this work continues, if `tree` lacks them.

    `libcudnn8` picks cleanly onto a branch where another file still asks for version 7.6.
    """
    base, branch = (Index(bot.project(name)) for name in (work.whole.parents[0], tree))
    lacking: dict[str, set[str]] = {}
    for (upgrade,) in (rule.upgrades for rule in inferred_rules(bot, work.whole)):
        old = _pinned(branch, upgrade.toolkit, upgrade.source)
        behind = {(path, shape(line)) for path, line in old}
        present = _pinned(branch, upgrade.toolkit, upgrade.to)
        for path, line in _pinned(base, upgrade.toolkit, upgrade.to) - present:
            if (path, shape(line)) in behind:
                lacking.setdefault(path, set()).add(line)
    return _writers(bot, work, tip, dict(sorted(lacking.items())[:_MOST_FILES]))


def picked_before(bot: Bot, works: Iterable[Work], tip: str) -> str:
    """A commit of the branch that says it is this work, which content cannot show once adapted."""
    bot.branches.fetch([tip], DEPTH)
    log = bot.branches.repository.attempt("log", f"-{DEPTH}", "-z", "--format=%H %B", tip).out
    entries = [entry.split(" ", 1) for entry in log.decode(errors="replace").split("\0")[:-1]]
    reverted = set(re.findall(r"This reverts commit (\w+)", log.decode(errors="replace")))
    picks = {
        original: sha[:7]
        for sha, message in entries
        for original in re.findall(r"cherry picked from commit (\w+)", message)
        if sha not in reverted
    }
    found = [picks.get(work.whole.sha) or picks.get(work.commits[-1].sha, "") for work in works]
    return found[-1] if all(found) else ""


def _pinned(index: Index, toolkit: str, version: str | None) -> set[tuple[str, str]]:
    return {
        (mention.path, bare(index.project.document(mention.path).line_text(mention.line)))
        for mention in mentions_of(index, Catalog({}), toolkit)
        if mention.role is Role.PIN and mention.version and matches(mention.version, version or "")
    }


def _writers(bot: Bot, work: Work, tip: str, lacking: Mapping[str, set[str]]) -> list[str]:
    """Who last wrote these lines before the work, oldest first."""
    parent, found = work.whole.parents[0], {}
    bot.branches.fetch([parent] if any(lacking.values()) else [], DEPTH)
    options = ("--first-parent", f"-{_COMMITS_A_FILE}", "--format=%x00%h %ct %p%n%s", "-p", "-U0")
    for path, lines in ((path, lines) for path, lines in lacking.items() if lines):
        command = ("log", *options, *_PLAIN, parent, f"^{tip}", *_only(path))
        log = bot.branches.repository.attempt(*command).out
        for rank, entry in enumerate(as_text(log).split("\0")[1:]):
            head, subject, patch = entry.split("\n", 2)
            short, time, *parents = head.split()
            # At the edge of a shallow history, a commit seems to have written everything.
            if parents and lines & (added := _lines(patch, "+")):
                number = _PULL.search(subject)
                found[(number[1] or number[2]) if number else short] = int(time), -rank
                lines = lines - added
            if not lines:
                break
    return sorted(found, key=found.__getitem__)


def _only(path: str) -> tuple[str, str]:
    return "--", f":(top,literal){path}"


def _lines(diff: str, marks: str) -> set[str]:
    body = diff.partition("\n@@")[2].split("\n")[1:]
    return {bare(line[1:]) for line in body if line.startswith(tuple(marks))} - {""}
