"""Backports without a forge, where commits are all that there is to go by."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from upgrader.backport.model import Work
from upgrader.backport.sources import commit_work
from upgrader.bot import history
from upgrader.bot.commits import SEAL, commit_message
from upgrader.bot.context import Bot
from upgrader.errors import UpgraderError
from upgrader.rulebook.rule import Rule

_SEAL = f"{SEAL}: v[0-9]+ ([0-9a-f]+)"


def local_work(bot: Bot, name: str) -> Work:
    """The commit, with its rule if one of the repository's rules made it."""
    work = commit_work(bot, name)
    for commit in work.commits:
        seal = re.search(_SEAL, commit.message)
        for rule in _rules(bot) if seal else ():
            plan = bot.plan(rule, commit.parents[0])
            if seal and seal[1] == history.recipe(plan, commit_message(bot, plan.title, rule.id)):
                return replace(work, rule=plan.resolved)
    return work


def merged_upgrades(bot: Bot) -> Iterator[tuple[Work, str]]:
    """The current branch's recent upgrade commits, each with a target that its rule lists."""
    if not any(rule.backport for rule in _rules(bot)):
        return
    since = f"--since={int(bot.settings.backport.look_back.total_seconds())} seconds ago"
    sealed = ("--reverse", "--min-parents=1", "--extended-regexp", f"--grep={_SEAL}", since)
    for sha in bot.branches.repository.git("rev-list", *sealed, "HEAD").split():
        work = local_work(bot, sha)
        if work.rule:
            targets = (target.branch for target in work.rule.backport)
            yield from ((work, name) for name in targets if name != bot.branches.default)


def _rules(bot: Bot) -> Sequence[Rule]:
    rules = []
    for name in bot.rulebook.rule_ids:
        try:
            rules.append(bot.rulebook.rule(name))
        except UpgraderError:
            continue  # `run` and `plan` report a broken rule; it made no commit
    return rules
