"""`upgrader plan`: show what an upgrade would do."""

from argparse import ArgumentParser, Namespace

from upgrader.cli import options
from upgrader.cli.background import in_background
from upgrader.git.tree import open_tree
lazy from upgrader.cli.planning import plan_here
lazy from upgrader.report.plans import print_plans


def configure(parser: ArgumentParser) -> None:
    options.add_rules(parser)
    options.add_common(parser, "diff")
    options.add_ref(parser)
    parser.add_argument("--explain", action="store_true", help="show each verdict's evidence")


def run(args: Namespace) -> int:
    opening = in_background(lambda: open_tree(args.folder, args.ref))

    # A diff is one patch, so each rule's part must follow on from the last.
    plans, total = plan_here(opening(), args, in_turn=args.format == "diff")
    print_plans(plans, total, args.format, explain=args.explain)
    return int(any(plan.needs_a_person for plan in plans))
