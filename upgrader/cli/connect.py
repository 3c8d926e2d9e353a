"""Set the bot up for a repository: on GitHub, or local."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from upgrader.bot.context import PREFIX, Bot, Checker, Planner
from upgrader.cli.checking import findings_and_fixes
from upgrader.cli.planning import plan_rules
from upgrader.errors import UpgraderError
from upgrader.forge.address import find_repository
from upgrader.forge.github import GitHubForge
from upgrader.forge.local import LocalForge
from upgrader.git.branches import LocalBranches
from upgrader.git.remote import RemoteBranches
from upgrader.git.tree import open_tree
from upgrader.host import find_host
from upgrader.index.project import Project
from upgrader.plan.model import Plan
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import Settings
lazy from upgrader.forge.credentials import sign_in  # PyGithub is slow to import


def add_repo(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repo",
        metavar="OWNER/NAME",
        help="the repository on GitHub (default: GITHUB_REPOSITORY, then the remote origin)",
    )


def add_local(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--local",
        action="store_true",
        help="make branches here and print the pull requests (default without a GitHub remote)",
    )


def find_forge(args: Namespace) -> GitHubForge | None:
    """None if no GitHub repository is named, or `--offline` rules out the assumed github.com."""
    host = find_host()
    name = find_repository(host, args.folder, args.repo)
    if args.offline and not host.configured:
        if args.repo:
            raise UpgraderError("--offline does not connect to github.com. Drop it, or --repo.")
        return None
    if not name:
        return None

    return GitHubForge(sign_in(host, name), name)


def pull_number(forge: GitHubForge, text: str) -> int:
    address = re.escape(f"{forge.url}/pull/")
    if not (found := re.fullmatch(rf"(?i)(?:#|{address})?([0-9]{{1,9}})(?:[/#?].*)?", text)):
        raise UpgraderError(f"'{text}' is no pull request of {forge.name}. Give its number.")
    return int(found[1])


@contextmanager
def open_bot(args: Namespace) -> Iterator[Bot]:
    """From the options of `add_common`, `add_repo`, `add_local` and `add_dry_run`."""
    if args.local and args.repo:
        raise UpgraderError("--local works on the folder here, --repo on GitHub. Choose one.")
    if forge := None if args.local else find_forge(args):
        with github_bot(forge, offline=args.offline, dry_run=args.dry_run) as bot:
            yield bot
    else:
        yield local_bot(args.folder, offline=args.offline, dry_run=args.dry_run)


def local_bot(folder: Path, *, offline: bool, dry_run: bool) -> Bot:
    home, branches = open_tree(folder), LocalBranches(folder)
    return Bot(
        LocalForge(branches.repository),
        branches,
        home,
        _planner(offline),
        _checker(offline),
        dry_run,
    )


@contextmanager
def github_bot(forge: GitHubForge, *, offline: bool, dry_run: bool) -> Iterator[Bot]:
    """Rules and settings come from the default branch, whatever is checked out."""
    with TemporaryDirectory(prefix="upgrader-", ignore_cleanup_errors=True) as folder:
        branches = RemoteBranches(Path(folder), f"{forge.url}.git", forge.api.token)
        if not dry_run:
            branches.remove_spare_refs()
        tip = branches.heads[branches.default]
        own = (sha for name, sha in branches.heads.items() if name.startswith(PREFIX))
        branches.fetch([tip, *own])  # a run reads them all, and each fetch is a round trip
        yield Bot(
            forge, branches, branches.tree(tip), _planner(offline), _checker(offline), dry_run
        )


def _planner(offline: bool) -> Planner:
    def plan(rules: Sequence[Rule], project: Project, settings: Settings) -> list[Plan]:
        return plan_rules(rules, project, settings, offline=offline, verify=True)

    return plan


def _checker(offline: bool) -> Checker:
    return partial(findings_and_fixes, offline=offline)
