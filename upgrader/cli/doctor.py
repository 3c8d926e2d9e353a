"""`upgrader doctor`: say what would stop the bot here, and how to mend it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict

from upgrader.bot.context import Bot
from upgrader.bot.workflows import BOT_WORKFLOW
from upgrader.cli import options
from upgrader.cli.connect import add_repo, find_forge, github_bot, local_bot
from upgrader.errors import UpgraderError
from upgrader.forge.github import GitHubForge
from upgrader.git.tree import Tree, git_output, open_tree
from upgrader.report.console import print_json, print_text
from upgrader.report.grouping import count
from upgrader.rulebook.book import RULES_FOLDER
from upgrader.rulebook.settings import SETTINGS_PATHS, Settings
from upgrader.setup.doctor import Level, Remark, examine_setup, git_remarks
from upgrader.setup.doctor_github import examine_github


def configure(parser: ArgumentParser) -> None:
    options.add_common(parser)
    add_repo(parser)


def run(args: Namespace) -> int:
    remarks = list(dict.fromkeys([*git_remarks(), *_remarks(args)]))
    problems = sum(remark.level is Level.PROBLEM for remark in remarks)
    if args.format == "json":
        print_json({"remarks": [asdict(remark) for remark in remarks]})
    else:
        print_text(f"{each.level:<8} {each.subject}: {each.text}" for each in remarks)
        print(f"\n{count(problems, 'problem')} found." if problems else "\nNo problem found.")
    return int(bool(problems))


def _remarks(args: Namespace) -> Iterator[Remark]:
    """In a checkout, its own rules and settings count: they can be tried before they are pushed."""
    here = not args.repo and git_output(args.folder, "rev-parse", "--git-dir") is not None
    with ExitStack() as stack:
        bot = None
        try:
            if forge := find_forge(args):
                bot = stack.enter_context(github_bot(forge, offline=args.offline, dry_run=True))
            else:
                why = "--offline" if args.offline else "no remote there; name one with --repo"
                yield Remark(Level.UNKNOWN, "GitHub", f"not examined ({why}).")
        except UpgraderError as error:
            yield Remark(Level.PROBLEM, "GitHub", str(error))
            if not here:
                return
        if bot and here:
            tree = open_tree(args.folder)
            if _setup(tree) != _setup(bot.home):
                text = f"the set-up here differs from that on {bot.branches.default}. Push it."
                yield Remark(Level.WARNING, "checkout", f"{text} The bot reads only that branch.")
            bot.home = tree
        yield from _examine(bot or local_bot(args.folder, offline=args.offline, dry_run=True))


def _examine(bot: Bot) -> Iterator[Remark]:
    remarks, plans = examine_setup(bot)
    yield from remarks
    if isinstance(bot.forge, GitHubForge):
        try:
            settings = bot.settings
        except UpgraderError:  # reported above
            settings = Settings()
        try:
            yield from examine_github(bot, bot.forge, settings, plans)
        except UpgraderError as error:
            yield Remark(Level.PROBLEM, "GitHub", str(error))


def _setup(tree: Tree) -> dict[str, list[bytes]]:
    wanted = (RULES_FOLDER, BOT_WORKFLOW, *SETTINGS_PATHS)
    files = tree.read(path for path in tree.paths if path.startswith(wanted))
    return {path: data.splitlines() for path, data in files.items() if isinstance(data, bytes)}
