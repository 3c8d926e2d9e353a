"""`upgrader status`: the verdict on pull requests' checks. It writes nothing."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from time import monotonic, sleep
from typing import Any

from upgrader.bot.checks import CheckVerdict, about_this_project, judge
from upgrader.bot.verdict import GRACE, State
from upgrader.bot.watch import verdict_text
from upgrader.cli import options
from upgrader.cli.connect import add_repo, find_forge, github_bot, pull_number
from upgrader.errors import UpgraderError
from upgrader.forge.github import GitHubForge
from upgrader.git.tree import MemoryTree
from upgrader.report.console import print_json, print_text
from upgrader.report.markdown import Templates, as_plain

POLL_SECONDS = 30

_UNDER_WAY = (State.RUNNING, State.SUPERSEDED)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pulls",
        nargs="*",
        metavar="PR",
        help="a pull request's number or address (default: the bot's open ones)",
    )
    options.add_common(parser, "markdown")
    add_repo(parser)
    parser.add_argument("--wait", action="store_true", help="wait until there is a verdict")
    parser.add_argument(
        "--timeout", type=int, default=360, metavar="MINUTES", help="for --wait (default: 360)"
    )


def run(args: Namespace) -> int:
    if not (forge := find_forge(args)):
        advice = "Drop --offline." if args.offline else "Name one with --repo OWNER/NAME."
        raise UpgraderError(f"checks need a repository on GitHub. {advice}")
    numbers = [pull_number(forge, text) for text in args.pulls] or _own_numbers(forge)
    deadline = monotonic() + (args.timeout * 60 if args.wait else 0)
    verdicts = [_await(forge, number, deadline) for number in dict.fromkeys(numbers)]
    if any(verdict.deprecations.count for verdict in verdicts):
        with github_bot(forge, offline=True, dry_run=True) as bot:
            verdicts = [about_this_project(bot, verdict) for verdict in verdicts]
    if args.format == "json":
        print_json({"pulls": [*map(_data, verdicts)]})
    elif verdicts:
        templates = Templates(MemoryTree({}), "")
        print_text(["\n\n".join(_text(templates, each, args.format) for each in verdicts)])
    else:
        print("The bot has no open pull request. Name one, as in 'upgrader status 123'.")
    return 0 if all(verdict.state is State.PASSED for verdict in verdicts) else 1


def _own_numbers(forge: GitHubForge) -> list[int]:
    """By branch, not by author, since a person's token is not the bot's."""
    with github_bot(forge, offline=True, dry_run=True) as bot:
        return sorted(pull.number for pull in bot.pulls(bot.own_branches) if pull.state == "open")


def _await(forge: GitHubForge, number: int, deadline: float) -> CheckVerdict:
    verdict = judge(forge, forge.pull(number))
    while _may_change(forge, verdict) and monotonic() < deadline:
        print(f"#{number}: {verdict.tally or verdict.state}", file=sys.stderr)
        sleep(POLL_SECONDS)
        pull = forge.pull(number)
        if verdict.expires or not pull.activity or pull.activity != verdict.pull.activity:
            verdict = judge(forge, pull)
        elif pull.state != "open":
            break
    return verdict


def _may_change(forge: GitHubForge, verdict: CheckVerdict) -> bool:
    pushed = verdict.pull.pushed_at
    young = pushed is not None and forge.api.now < pushed + GRACE
    early = young and verdict.state in (State.NONE, State.PASSED)
    return verdict.pull.state == "open" and (early or verdict.state in _UNDER_WAY)


def _text(templates: Templates, verdict: CheckVerdict, style: str) -> str:
    markdown = verdict_text(templates, verdict.pull.url.rpartition("/pull/")[0], verdict)
    heading = f"#{verdict.pull.number} {verdict.pull.title}"
    return markdown if style == "markdown" else f"{heading}\n{as_plain(markdown)}"


def _data(verdict: CheckVerdict) -> dict[str, Any]:
    return {
        "number": verdict.pull.number,
        "head": verdict.pull.head,
        "state": verdict.state,
        "checks": [{"name": i.name, "state": i.state, "url": i.url} for i in verdict.items],
        "failures": [
            asdict(failure) | {"jobs": [job.name for job in failure.jobs]}
            for failure in verdict.failures
        ],
        "missing": verdict.missing,
        "unexercised": verdict.unexercised,
        "deprecations": asdict(verdict.deprecations),
        "unreadable": verdict.unreadable,
    }
