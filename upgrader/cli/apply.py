"""`upgrader apply`: make an upgrade's edits in the working tree."""

from argparse import ArgumentParser, Namespace

from upgrader.cli import options
from upgrader.cli.planning import open_project, plan_in_turn
from upgrader.errors import UpgraderError
from upgrader.git.tree import FolderTree, open_tree
from upgrader.git.worktree import write_all
from upgrader.report.plans import print_plans


def configure(parser: ArgumentParser) -> None:
    options.add_rules(parser)
    options.add_common(parser, "diff")
    options.add_dry_run(parser)


def run(args: Namespace) -> int:
    if not isinstance(tree := open_tree(args.folder), FolderTree):
        raise UpgraderError("a bare repository has no files to edit. Use 'upgrader run --local'.")
    project, rules, settings = open_project(tree, args.rules)
    plans, changes = plan_in_turn(rules, project, settings, offline=args.offline)
    if not args.dry_run:
        write_all(tree.root, {c.path: c.old for c in changes}, {c.path: c.new for c in changes})
    print_plans(plans, args.format, applied=not args.dry_run)
    return int(any(plan.needs_a_person for plan in plans))
