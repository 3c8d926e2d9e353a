"""The work of `upgrader check`, apart from the command so that git can start first."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from upgrader.check.model import Finding
from upgrader.check.search import search
from upgrader.cli.lookups import with_action_tags
from upgrader.errors import UpgraderError
from upgrader.git.tree import FolderTree, Tree, folder_within, tracked
from upgrader.index.examples import check_own_examples
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.model import FileChange
from upgrader.report.console import listed, print_problems
from upgrader.report.findings import print_findings
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import Settings, load_settings
from upgrader.rulebook.sources import read_sources
from upgrader.rulebook.unmatched import UNMATCHED, unmatched, unmatched_keeps
lazy from upgrader.check.fix import fixes
lazy from upgrader.cli.guards import as_saved
lazy from upgrader.cli.scope import refuse_conflicts
lazy from upgrader.git.worktree import Write, write_all
lazy from upgrader.report.sarif import print_sarif


def check_tree(whole: Tree, before: Tree | None, args: Namespace) -> int:
    book, settings, tree = Rulebook(whole), load_settings(whole), tracked(whole)
    found = findings(tree, before, book, settings, args.offline)
    fixed: list[Finding] = []
    if args.fix and isinstance(tree, FolderTree):
        if any(finding.edits for finding in found):
            _refuse_typos(tree, book, settings, with_rules=before is not None)
        if fixed := _fix(tree, folder_within(tree, args.folder), book, found):
            found = findings(tree, before, book, settings, args.offline, warn=False)
    if args.format == "sarif":
        print_sarif(found, partial(read_sources, tree, rulebook=book))
    else:
        print_findings(found, args.format, fixed)
    return int(bool(found))


def findings(
    tree: Tree,
    before: Tree | None,
    book: Rulebook,
    settings: Settings,
    offline: bool,
    warn: bool = True,
) -> list[Finding]:
    check_own_examples(book)
    project = Project(tree, book)
    work = partial(search, Index(project), before, settings.check)
    found = with_action_tags(work, settings, offline)
    if warn:
        print_problems("warning", _warnings(project, settings))
    return found


def findings_and_fixes(
    tree: Tree, before: Tree, book: Rulebook, settings: Settings, *, offline: bool
) -> tuple[list[Finding], list[FileChange]]:
    """What `check --since --fix` would find and write, for the bot to commit."""
    found = findings(tree, before, book, settings, offline, warn=False)
    if not (sure := [finding for finding in found if finding.edits]):
        return found, []
    _refuse_typos(tree, book, settings, with_rules=True)
    return found, list(as_saved(fixes(sure, Project(tree, book)), tree))


def _warnings(project: Project, settings: Settings) -> Iterator[str]:
    # Also the files that a change did not touch: that is where it leaves things behind.
    by_reason: dict[str, list[str]] = {}
    for path, why in project.unread.items():
        by_reason.setdefault(why, []).append(path)
    for why, paths in by_reason.items():
        yield f"{listed(paths)} {'were' if paths[1:] else 'was'} not searched, because {why}."
    for pattern in unmatched_keeps(settings.check.keep, project.rulebook):
        yield f"in the settings of 'check', {pattern}."


def _refuse_typos(tree: Tree, book: Rulebook, settings: Settings, with_rules: bool) -> None:
    """A `keep` or `exclude` that matches nothing may have been meant for a place to be fixed."""
    patterns = {"the settings of 'check'": unmatched_keeps(settings.check.keep, book)}
    for rule in book.select(()) if with_rules else ():
        if UNMATCHED not in rule.accept:
            patterns[f"the rule {rule.id}"] = unmatched(rule, tree, book)
    for where, found in patterns.items():
        for pattern in (pattern for pattern in found if pattern.protects):
            raise UpgraderError(f"nothing was fixed: in {where}, {pattern}. Correct or remove it.")


def _fix(tree: FolderTree, folder: str, book: Rulebook, found: list[Finding]) -> list[Finding]:
    sure = [finding for finding in found if finding.edits]
    inside = [f for f in sure if all(edit.path.startswith(folder) for edit in f.edits)]
    changes = as_saved(fixes(inside, Project(tree, book)), tree) if inside else ()
    refuse_conflicts(tree, changes)
    write_all(tree.root, [Write(c.path, c.old, c.new, c.new_path) for c in changes])
    if beyond := {e.path for f in sure for e in f.edits if not e.path.startswith(folder)}:
        print_problems("warning", [f"not fixed, because outside {folder}: {listed(beyond)}."])
    written = {change.path for change in changes}
    return [finding for finding in inside if finding.edits[0].path in written]
