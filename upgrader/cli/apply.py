"""`upgrader apply`: make an upgrade's edits in the working tree."""

from argparse import ArgumentParser, Namespace

from upgrader.cli import options
from upgrader.cli.planning import open_project, plan_rules
from upgrader.errors import UpgraderError
from upgrader.git.tree import FolderTree, MemoryTree
from upgrader.git.worktree import write_all
from upgrader.mentions.project import Project
from upgrader.plan.model import Plan
from upgrader.report.plans import print_plans


def configure(parser: ArgumentParser) -> None:
    options.add_rules(parser)
    options.add_common(parser, "diff")
    options.add_dry_run(parser)


def run(args: Namespace) -> int:
    project, rules, settings = open_project(args)
    if not isinstance(tree := project.tree, FolderTree):
        raise UpgraderError("a bare repository has no files to edit. Use 'upgrader run --local'.")
    old: dict[str, bytes] = {}
    new: dict[str, bytes] = {}
    plans: list[Plan] = []
    for rule in rules:  # each rule sees the edits of those before it
        if plans and plans[-1].changes:
            project = Project(MemoryTree(dict(new), tree), project.rulebook)
        plans += plan_rules([rule], project, settings, offline=args.offline)
        for change in plans[-1].changes:
            old.setdefault(change.path, change.old)
            new[change.path] = change.new
    if not args.dry_run:
        write_all(tree.root, old, new)
    print_plans(plans, args.format, applied=not args.dry_run)
    return int(any(plan.needs_a_person for plan in plans))
