"""`upgrader check`: find contradictions, and what a change left behind."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from upgrader.cli import options
from upgrader.cli.lookups import with_action_tags
from upgrader.errors import UpgraderError
from upgrader.git.tree import (
    FolderTree,
    MemoryTree,
    Tree,
    commit_tree,
    git_output,
    open_tree,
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


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="REF", help="judge the change since the merge base with REF"
    )
    parser.add_argument("--fix", action="store_true", help="make the edits that are sure")
    options.add_common(parser, "github", "sarif")
    options.add_ref(parser)


def run(args: Namespace) -> int:
    tree = open_tree(args.folder, args.ref)
    if args.fix and not isinstance(tree, FolderTree):
        raise UpgraderError("--fix edits the working tree. Run it in a checkout, without --ref.")
    before = None if args.since is None else _merge_base(args.folder, args.since, args.ref)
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


def _merge_base(folder: Path, since: str, ref: str | None) -> Tree:
    if base := git_output(folder, "merge-base", "--end-of-options", since, ref or "HEAD"):
        return commit_tree(folder, base.decode().strip())
    if git_output(folder, "rev-parse", "--git-dir") is None:
        raise UpgraderError(f"--since needs a git repository, and '{folder}' is in none.")
    if since == "HEAD" and ref is None:  # before the first commit, all is new
        return MemoryTree({})
    commit_tree(folder, since)  # says so if there is no such commit
    raise UpgraderError(
        f"'{since}' shares no history with {ref or 'HEAD'}. "
        "In a shallow clone, fetch more: 'git fetch --unshallow', or 'fetch-depth: 0'."
    )
