"""From trees to findings, with the look-ups that they need, and on to their fixes."""

import sys
from argparse import Namespace
from functools import partial

from upgrader.cli.lookups import with_action_tags
from upgrader.git.tree import (
    FolderTree,
    Tree,
    paths_that_may_differ,
)
from upgrader.mentions.examples import check_own_examples
from upgrader.mentions.find import Finder
from upgrader.mentions.project import Project
from upgrader.plan.findings.fix import fixes
from upgrader.plan.findings.model import Finding
from upgrader.plan.findings.search import search
from upgrader.report.findings import print_findings
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import Settings, load_settings


def check_tree(tree: Tree, before: Tree | None, args: Namespace) -> int:
    book, settings = Rulebook(tree), load_settings(tree)
    found = findings(tree, before, book, settings, args.offline)
    fixed: list[Finding] = []
    if args.fix and isinstance(tree, FolderTree) and any(finding.edits for finding in found):
        fixed = _fix(tree, book, found)
        found = findings(tree, before, book, settings, args.offline)
    print_findings(found, args.format, fixed)
    return int(bool(found))


def findings(
    tree: Tree, before: Tree | None, book: Rulebook, settings: Settings, offline: bool
) -> list[Finding]:
    check_own_examples(book)
    project = Project(tree, book)
    work = partial(search, Finder(project), before, settings.check)
    found = with_action_tags(work, settings, offline)
    unread = project.unread
    if unread and before is not None:
        unread = {
            path: unread[path] for path in unread.keys() & paths_that_may_differ(before, tree)
        }
    for path, why in sorted(unread.items()):
        print(f"warning: {path!r} was not searched, because {why}.", file=sys.stderr)
    return found


def _fix(tree: FolderTree, book: Rulebook, found: list[Finding]) -> list[Finding]:
    from upgrader.git.worktree import write_all

    changes = fixes(found, Project(tree, book))
    write_all(tree.root, {c.path: c.old for c in changes}, {c.path: c.new for c in changes})
    written = {change.path for change in changes}
    return [finding for finding in found if finding.edits and finding.edits[0].path in written]
