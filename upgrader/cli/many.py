"""`upgrader run` over a list of repositories, or an organisation."""

import json
import re
import sys
import threading
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

lazy from rich.console import Console
lazy from rich.progress import track

from upgrader.bot import fleet
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.fleet import RepositoryResult, Shared
from upgrader.bot.reconcile import Outcome
from upgrader.cli.connect import github_bot
from upgrader.errors import UpgraderError
from upgrader.forge.address import find_repository
from upgrader.forge.github import GitHubForge
from upgrader.forge.limits import RateLimits
from upgrader.git.tree import MemoryTree
from upgrader.host import Host, find_host
from upgrader.rulebook.book import Rulebook
lazy from upgrader.forge.api import Api  # PyGithub is slow to import
lazy from upgrader.forge.credentials import sign_in
lazy from upgrader.forge.owners import repositories_of


def configure(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("many repositories")
    group.add_argument("--org", help="every repository of this organisation or user")
    group.add_argument(
        "--repos", metavar="LIST", help="OWNER/NAME,OWNER/NAME, or @FILE with one name a line"
    )
    group.add_argument(
        "--shared", type=Path, metavar="DIR", help="a folder of rules for all the repositories"
    )
    group.add_argument(
        "--jobs",
        type=_positive,
        default=4,
        metavar="N",
        help="how many repositories at a time (default: 4)",
    )
    group.add_argument(
        "--shard-size",
        type=_positive,
        metavar="N",
        help="only print a job matrix, with about N repositories a shard",
    )
    group.add_argument("--shard", type=_shard, metavar="I/N", help="one shard of that matrix")


def is_wanted(args: Namespace) -> bool:
    many = args.org is not None or args.repos is not None
    if not many and (args.shared or args.shard or args.shard_size):
        raise UpgraderError("--shared, --shard and --shard-size need --org or --repos.")
    if many and (args.local or args.repo):
        raise UpgraderError("--org and --repos do not go with --local or --repo. Choose one.")
    return many


def matrix(args: Namespace) -> str:
    return json.dumps({"shard": fleet.shards(_names(args, _host(args)), args.shard_size)})


def run_all(args: Namespace) -> list[RepositoryResult]:
    host = _host(args)
    shared = fleet.load_shared(args.shared) if args.shared else Shared()
    # An id may be a repository's own; an inline rule can be checked once for all.
    book = Rulebook(MemoryTree(shared.toolkits))
    book.select([name for name in args.rules if "@" in name])
    names = [n for n in _names(args, host) if not args.shard or fleet.in_shard(n, *args.shard)]
    sessions: dict[tuple[int, str], Api] = {}
    limits = RateLimits()

    def open_bot(name: str) -> AbstractContextManager[Bot]:
        # PyGithub's connection serves one thread, and an App's token one owner.
        if (key := (threading.get_ident(), name.lower().partition("/")[0])) not in sessions:
            sessions[key] = sign_in(host, name, limits)
        forge = GitHubForge(sessions[key], name)
        return github_bot(forge, offline=args.offline, dry_run=args.dry_run)

    results = fleet.run_fleet(names, open_bot, args.rules, shared, args.jobs)
    return sorted(_with_progress(results, len(names)), key=lambda each: each.name.lower())


def table(results: Sequence[RepositoryResult]) -> Iterator[str]:
    rows = [("REPOSITORY", "RULE", "RESULT", "CHECKS", "PULL REQUEST")]
    rows += [row for each in results for row in _rows(each)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
    tally = Counter(row[2] for row in rows[1:])
    counts = "".join(f", {number} {outcome}" for outcome, number in tally.most_common())
    yield f"\n{len(results)} {'repository' if len(results) == 1 else 'repositories'}{counts}"


def _rows(repository: RepositoryResult) -> Iterator[tuple[str, str, str, str, str]]:
    name, result = repository.name, repository.result
    for each in result.rules:
        checks = watched.state if (watched := result.watched.get(each.branch)) else ""
        held = each.reason if each.outcome in (Outcome.HELD, Outcome.DECLINED) else ""
        rule = each.branch.removeprefix(PREFIX) or each.rule
        yield name, rule, each.outcome, checks, each.pull.url if each.pull else held
    for backport in (each for each in result.backports if not each.forecast):
        what = f"{backport.source} to {backport.branch}"
        yield name, what, backport.outcome, "", backport.pull.url if backport.pull else ""
    if result.errors and all(each.outcome is not Outcome.FAILED for each in result.rules):
        yield name, "", Outcome.FAILED, "", ""
    elif not (result.rules or result.backports):
        yield name, "", "without rules", "", ""


def _host(args: Namespace) -> Host:
    host = find_host()
    if args.offline and not host.configured:
        raise UpgraderError("--offline does not connect to github.com. Drop it.")
    return host


def _names(args: Namespace, host: Host) -> Sequence[str]:
    text = args.repos or ""
    if text.startswith("@"):
        try:
            text = Path(text[1:]).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise UpgraderError("cannot be read as UTF-8. Check the path.", text[1:]) from error
    words = re.findall(r"[^\s,]+", re.sub("#.*", "", text))
    names = [find_repository(host, args.folder, word) or word for word in words]
    if args.org is not None:
        if not re.fullmatch(r"[\w-]+", args.org, re.ASCII):
            raise UpgraderError(f"'{args.org}' is no organisation. Give its login, such as acme.")
        names += repositories_of(sign_in(host, args.org), args.org)
    if not names:
        raise UpgraderError("no repository was found. Check the list, and what the token can see.")
    return list({name.lower(): name for name in names}.values())


def _with_progress(results: Iterable[RepositoryResult], total: int) -> Iterable[RepositoryResult]:
    if sys.stderr.isatty():
        yield from track(
            results, "Repositories", total, console=Console(stderr=True), transient=True
        )
        return
    for number, result in enumerate(results, 1):
        print(f"[{number}/{total}] {result.name}", file=sys.stderr)
        yield result


def _positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise ArgumentTypeError(f"'{text}' is no number above 0")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9][0-9]{0,5})/([0-9]{1,6})", text)
    if not found or int(found[1]) > int(found[2]):
        raise ArgumentTypeError(f"'{text}' is no shard. Write it like 2/8")
    return int(found[1]), int(found[2])
