"""`upgrader scan`: what the repository uses, and what is due."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from upgrader.check.inventory import Stock, take_inventory
from upgrader.cli import options
from upgrader.cli.lookups import with_action_tags
from upgrader.errors import UpgraderError, suggest
from upgrader.git.tree import open_tree
from upgrader.index.examples import check_own_examples
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.report.inventory import Detail, print_inventory
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import load_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "toolkits", nargs="*", metavar="TOOLKIT", help="list every place of these toolkits"
    )
    parser.add_argument("--all", action="store_true", help="do not shorten the list to a screen")
    options.add_common(parser)
    options.add_ref(parser)


def run(args: Namespace) -> int:
    tree = open_tree(args.folder, args.ref)
    project = Project(tree, Rulebook(tree))
    check_own_examples(project.rulebook)
    work = partial(take_inventory, Index(project))
    stocks = with_action_tags(work, load_settings(tree), args.offline)
    chosen = [stock for name in args.toolkits for stock in _named(name, stocks, project.rulebook)]
    # The commands that it suggests must read the same tree.
    where = ["-C", args.folder.as_posix()] * (args.folder != Path())
    where += ["--ref", args.ref] if args.ref else []
    detail = Detail.PLACES if chosen else Detail.ALL if args.all else Detail.SCREEN
    print_inventory(chosen or stocks, project, args.format, where, detail)
    return 0


def _named(name: str, stocks: list[Stock], rulebook: Rulebook) -> list[Stock]:
    names = {name.lower(), rulebook.canonical(name.lower())}
    if found := [stock for stock in stocks if names & {stock.toolkit, stock.title.lower()}]:
        return found
    advice = suggest(name, [stock.toolkit for stock in stocks]) if stocks else ""
    raise UpgraderError(f"no build file uses '{name}'. {advice}".strip())
