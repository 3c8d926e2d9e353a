"""`upgrader backport`: carry merged work to release branches."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Any

from upgrader.backport.local import local_work
from upgrader.backport.model import Backport, Note, Outcome
from upgrader.backport.sweep import backport, backport_pulls, sweep
from upgrader.bot.context import Bot
from upgrader.bot.pulls import as_printed
from upgrader.cli import options
from upgrader.cli.connect import add_local, add_repo, open_bot, pull_number
from upgrader.errors import UpgraderError
from upgrader.forge.github import GitHubForge
from upgrader.report.console import print_json, print_problems, print_results, print_text
from upgrader.report.markdown import as_plain


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pulls",
        nargs="*",
        metavar="PR",
        help="pull requests to backport together (default: every backport that is due)",
    )
    parser.add_argument(
        "--commit",
        action="append",
        default=[],
        metavar="SHA",
        help="backport this local commit to a local branch; may be repeated, oldest first",
    )
    parser.add_argument(
        "--to",
        action="append",
        default=[],
        metavar="BRANCH",
        help="a release branch; may be repeated (default: what labels, comments and rules ask for)",
    )
    options.add_common(parser)
    options.add_dry_run(parser)
    add_repo(parser)
    add_local(parser)


def run(args: Namespace) -> int:
    if args.commit and (args.pulls or args.repo):
        raise UpgraderError("--commit works on the repository here. Drop it, or the PR and --repo.")
    if args.commit and not args.to:
        raise UpgraderError("--commit needs a target. Add --to BRANCH.")
    if args.to and not (args.commit or args.pulls):
        raise UpgraderError("--to needs something to backport. Add a PR, or --commit SHA.")
    args.local |= bool(args.commit)
    with open_bot(args) as bot:
        results = _results(bot, args)
    if args.format == "json":
        data = {"backports": [*map(backport_data, results)], "warnings": bot.warnings}
        print_json(data | {"dry_run": args.dry_run})
    else:
        print_results(backport_lines(results) if results else ["No backport is due."], args.dry_run)
        print_text(each.diff for each in results if args.dry_run and each.diff)
    print_problems("warning", bot.warnings)
    print_problems("error", errors := [each.error for each in results if each.error])
    unusable = args.to and any(each.outcome is Outcome.REFUSED for each in results)
    return 2 if errors or unusable else int(any(each.needs_a_person for each in results))


def backport_data(result: Backport) -> dict[str, Any]:
    def notes(listed: Sequence[Note]) -> list[dict[str, Any]]:
        return [{"path": n.path, "line": n.line or None, "reason": n.why} for n in listed]

    carried, pull = result.carried, result.pull
    return {
        "source": result.source,
        "branch": result.branch,
        "outcome": result.outcome,
        "reason": result.reason,
        "forecast": result.forecast,
        "diff": result.diff,
        "conflicts": notes(carried.conflicts),
        "skipped": notes(carried.skipped),
        "left": notes(carried.left),
        "needs": carried.needs,
        "commands": result.commands,
        "pull": pull and {"number": pull.number or None, "url": pull.url, "branch": pull.branch},
    }


def backport_lines(results: Sequence[Backport]) -> Iterator[str]:
    for each in results:
        words = [f"{each.source} to {each.branch}{' (forecast)' * each.forecast}: {each.summary}"]
        words += [f": {each.pull.url or each.pull.branch}"] if each.pull else []
        words += [f" ({each.reason})"] if each.reason and not each.error else []
        yield "".join(words)
        if each.pull and not each.pull.number:
            yield as_printed(each.pull)
        elif each.details:
            yield indent(as_plain(each.details), "  ")


def _results(bot: Bot, args: Namespace) -> list[Backport]:
    if args.commit:
        works = [local_work(bot, name) for name in dict.fromkeys(args.commit)]
        return [backport(bot, works, target) for target in dict.fromkeys(args.to)]
    if not args.pulls:
        return sweep(bot)
    if not isinstance(bot.forge, GitHubForge):
        raise UpgraderError("pull requests need GitHub. Add --repo, or use --commit SHA.")
    numbers = [pull_number(bot.forge, text) for text in args.pulls]
    return backport_pulls(bot, bot.forge, numbers, args.to)
