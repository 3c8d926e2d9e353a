"""`upgrader apply`: make an upgrade's edits in the working tree."""

from argparse import ArgumentParser, Namespace

from upgrader.cli import options
from upgrader.cli.planning import plan_here
from upgrader.errors import UpgraderError
from upgrader.git.tree import FolderTree, open_tree
from upgrader.git.worktree import Write, write_all
from upgrader.plan.model import FileChange
from upgrader.report.plans import print_plans


def configure(parser: ArgumentParser) -> None:
    options.add_rules(parser)
    options.add_common(parser, "diff")
    options.add_dry_run(parser)


def run(args: Namespace) -> int:
    if not isinstance(tree := open_tree(args.folder), FolderTree):
        raise UpgraderError("a bare repository has no files to edit. Use 'upgrader run --local'.")
    plans, changes = plan_here(tree, args, in_turn=True)
    if not args.dry_run:
        write_all(tree.root, [_write(change) for change in changes])
    print_plans(plans, changes, args.format, applied=not args.dry_run)
    return int(any(plan.needs_a_person for plan in plans))


def _write(change: FileChange) -> Write:
    old, new = None if change.is_created else change.old, None if change.is_deleted else change.new
    return Write(change.path, old, new, change.new_path, change.model)
