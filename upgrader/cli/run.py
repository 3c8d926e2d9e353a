"""`upgrader run`: be the bot."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from upgrader.bot.fleet import RepositoryResult
from upgrader.bot.pulls import as_printed, text_of
from upgrader.bot.reconcile import Outcome, RuleResult
from upgrader.bot.run import RunResult, run_repository
from upgrader.bot.watch import Watched
from upgrader.cli import many, options
from upgrader.cli.backport import backport_data, backport_lines
from upgrader.cli.connect import add_local, add_repo, open_bot
from upgrader.report.console import print_json, print_problems, print_results
from upgrader.rulebook.book import RULES_FOLDER


def configure(parser: ArgumentParser) -> None:
    options.add_rules(parser)
    options.add_common(parser)
    options.add_dry_run(parser)
    add_repo(parser)
    add_local(parser)
    many.configure(parser)


def run(args: Namespace) -> int:
    if many.is_wanted(args):
        return _run_many(args)
    with open_bot(args) as bot:
        bot.fetch_files(has_other_rules=bool(args.rules))
        result = run_repository(bot, args.rules)
    if args.format == "json":
        print_json(_data(result) | {"dry_run": args.dry_run, "warnings": bot.warnings})
    else:
        print_results(_lines(result, local=not bot.forge.url), args.dry_run)
    print_problems("warning", bot.warnings)
    print_problems("error", result.errors)
    return 2 if result.errors else 0


def _run_many(args: Namespace) -> int:
    if args.shard_size:
        print(many.matrix(args))
        return 0
    results = many.run_all(args)
    if args.format == "json":
        print_json({"repositories": [*map(_repository_data, results)], "dry_run": args.dry_run})
    else:
        print_results(many.table(results), args.dry_run)
    for each in results:
        print_problems("warning", (f"{each.name}: {text}" for text in each.warnings))
        print_problems("error", (f"{each.name}: {text}" for text in each.result.errors))
    return 2 if any(each.result.errors for each in results) else 0


def _repository_data(each: RepositoryResult) -> dict[str, Any]:
    return {"repository": each.name, **_data(each.result), "warnings": each.warnings}


def _data(result: RunResult) -> dict[str, Any]:
    checks = [
        {"pull": each.pull.number, "branch": branch, "state": each.state, "merge": each.merge}
        for branch, each in result.watched.items()
    ]
    return {
        "rules": [*map(_rule_data, result.rules)],
        "checks": checks,
        "backports": [*map(backport_data, result.backports)],
        "finished": [
            {"pull": each.pull.number, "files": each.added, "left": each.left}
            for each in result.finished
        ],
        "errors": result.errors,
    }


def _lines(result: RunResult, local: bool) -> Iterator[str]:
    if not (result.rules or result.backports or result.finished):
        yield f"There is no rule in {RULES_FOLDER}. Name one, as in 'upgrader run cuda@12.4'."
    for each in result.rules:
        yield from _rule_lines(each, local)
    yield from backport_lines(result.backports)
    for other in result.finished:
        added = f"finished {', '.join(other.added)}" if other.added else "nothing added"
        yield f"#{other.pull.number}: {added}; {other.left} left for a person"
    yield from map(_checks_line, result.watched.values())


def _rule_data(result: RuleResult) -> dict[str, Any]:
    pull = result.pull
    return {
        "rule": result.rule,
        "base": result.base,
        "branch": result.branch,
        "outcome": result.outcome,
        "reason": result.reason,
        "questions": len(result.plan.questions) if result.plan else 0,
        "pull": pull
        and {
            "number": pull.number or None,
            "url": pull.url,
            "title": pull.title,
            "draft": pull.draft,
            "text": text_of(pull),
        },
    }


def _rule_lines(result: RuleResult, local: bool) -> Iterator[str]:
    pull, plan = result.pull, result.plan
    made = local and result.outcome is Outcome.OPENED
    words = [f"{result.rule} on {result.base}:" if result.base else f"{result.rule}:"]
    words.append("made" if made else result.outcome)
    words += [pull.url or result.branch] if pull else []
    words += ["(draft)"] if pull and pull.draft else []
    words += (
        [f"({result.reason})"] if result.reason and result.outcome is not Outcome.FAILED else []
    )
    yield " ".join(words)
    if pull and not pull.number:
        yield as_printed(pull)
    elif plan and not plan.changes:
        yield from (f"  {note}" for note in plan.notes)
        yield from (f"  {path} was not searched: {why}" for path, why in plan.unread)
        for question in plan.questions:
            yield f"  {question.mention.path}:{question.mention.line}: {question.reason}"
            yield f"    {question.answer}"


def _checks_line(watched: Watched) -> str:
    line = f"#{watched.pull.number} checks: {watched.state}"
    if watched.merge in ("merged", "queued"):
        return f"{line}; {watched.merge}"
    return f"{line}; not merged, because {watched.merge}" if watched.merge else line
