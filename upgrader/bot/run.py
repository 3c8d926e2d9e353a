"""One run on one repository. Whatever fails is recorded, and the rest goes on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from upgrader.backport.model import Backport
from upgrader.backport.sweep import sweep
from upgrader.bot import dashboard, endings, inherited, pulls
from upgrader.bot.answers.orders import Orders, collect, refuse
from upgrader.bot.context import Bot
from upgrader.bot.describe import rival_branches
from upgrader.bot.finish import Finished, candidates, finish
from upgrader.bot.jobs import Job, adopting, job_for, job_of, settled, upgrades
from upgrader.bot.reconcile import Outcome, RuleResult, reconcile, retire
from upgrader.bot.update import update_backport
from upgrader.bot.watch import Watched, watch
from upgrader.errors import explain
from upgrader.forge.github import GitHubForge
from upgrader.forge.issues import Survey
from upgrader.forge.model import RateLimitedError
from upgrader.git.branches import BranchMovedError
from upgrader.plan.model import Plan
from upgrader.rulebook.rule import Rule

_CURRENT = (Outcome.OPENED, Outcome.REBUILT, Outcome.UPDATED, Outcome.UNCHANGED)


@dataclass
class RunResult:
    rules: list[RuleResult] = field(default_factory=list)
    watched: dict[str, Watched] = field(default_factory=dict)  # by branch
    backports: list[Backport] = field(default_factory=list)
    finished: list[Finished] = field(default_factory=list)  # other bots' pull requests
    errors: list[str] = field(default_factory=list)  # any of these means exit status 2


def run_repository(
    bot: Bot, rules: Sequence[str | Rule] = (), shared: Sequence[Rule] = (), folder: str = ""
) -> RunResult:
    """Run the named rules, or all of the repository's and those that were started by hand.

    `shared` rules come from outside the repository, from the folder that `folder` names.
    """
    result = RunResult()
    jobs = _jobs(bot, rules or [*bot.rulebook.rule_ids, *shared], result)
    lent = {rule.id for rule in shared}
    jobs = [replace(j, shared=folder * (j.rule.id in lent), urgent=bool(rules)) for j in jobs]
    ours = bot.own_branches
    bases = [job.base for job in jobs]
    bot.pulls([*ours, *(job.branch for job in jobs), *rival_branches(bot)])
    bot.branches.fetch(filter(None, map(bot.branches.heads.get, [*ours, *bases])))
    board = None
    if not rules:
        with _recording(result, "dashboard"):
            board = dashboard.read(bot)
        jobs = _with_ticked(bot, board, jobs, result) if board else jobs
    orders = _listen(bot, result, {job.rule.id for job in jobs} if rules else None)
    jobs = settled(bot, jobs)
    plans = _plan_together(bot, jobs)
    for index, job in enumerate(jobs):
        if plan := plans.get((job.rule.id, job.base)):
            jobs[index] = adopting(bot, job, plan, jobs)
    if not rules:
        jobs += (others := _without_a_rule(bot, jobs, orders, folder, result))
        plans = _plan_together(bot, others) | plans
    # Those with a pull request go first: one that closes makes room under `max-open`.
    for job in sorted(jobs, key=lambda job: bot.open_pull(job.branch) is None):
        with _recording(result, RuleResult(job.rule.id, job.base, job.branch)):
            plan = plans.get((job.rule.id, job.base)) or bot.plan(job.rule, bot.tip(job.base))
            result.rules.append(reconcile(bot, job, plan, orders.get(job.branch), jobs))
    _watch(bot, result)
    if not rules:
        _backport(bot, result)
        _finish(bot, result)
    _wind_up(bot, result)
    result.rules.sort(key=lambda each: (each.rule, each.base))
    if board:
        with _recording(result, "dashboard"):
            dashboard.update(bot, board, result.rules, result.watched)
    return result


def _bases(bot: Bot) -> Sequence[str]:
    return bot.settings.base_branches or [bot.branches.default]


def _jobs(bot: Bot, rules: Sequence[str | Rule], result: RunResult) -> list[Job]:
    jobs: dict[str, Job] = {}
    bases = _bases(bot)  # a mistake in the settings stops the whole run
    for given in rules:
        with _recording(result, RuleResult(given if isinstance(given, str) else given.id)):
            rule = bot.rulebook.rule(given) if isinstance(given, str) else given
            jobs |= {job.branch: job for job in (job_for(bot, rule, base) for base in bases)}
    return list(jobs.values())


def _with_ticked(bot: Bot, board: Survey, jobs: list[Job], result: RunResult) -> list[Job]:
    started = _jobs(bot, dashboard.starts(board), result)
    asked = {*dashboard.ticked(board), *(job.rule.id for job in started)}
    jobs = [*({job.branch: job for job in [*started, *jobs]}).values()]
    return [replace(j, retry=True, urgent=True) if j.rule.id in asked else j for j in jobs]


def _listen(bot: Bot, result: RunResult, only: set[str] | None) -> dict[str, Orders]:
    """What people have asked for on open upgrades, by branch. All else is dealt with here."""
    forge, found = bot.forge, dict[str, Orders]()
    if not isinstance(forge, GitHubForge):
        return {}
    for pull in [*bot.own_open_pulls(), *bot.ended]:
        with _recording(result, f"#{pull.number}"):
            state = pulls.state_of(pull)
            if not state and pull.state == "open":  # a person has removed the marker
                found[pull.branch] = Orders()
            # A named rule may adopt one whose rule is gone.
            is_anothers = state.get("id") in {*bot.rulebook.rule_ids, None} - (only or set())
            if not state or (only is not None and is_anothers):
                continue
            orders = collect(bot, forge, pull)
            orders = replace(orders, comments=endings.obey(bot, pull, orders.comments))
            if pull.state == "open":
                orders = replace(orders, refresh=inherited.is_mended(bot, forge, pull))
                if state["kind"] == "backport":
                    update_backport(bot, pull, orders)
                else:
                    found[pull.branch] = orders
    return found


def _plan_together(bot: Bot, jobs: Sequence[Job]) -> dict[tuple[str, str], Plan]:
    """So that look-ups go in one batch. If that fails, each rule is planned again by itself."""
    plans: dict[tuple[str, str], Plan] = {}
    for base in dict.fromkeys(job.base for job in jobs):
        rules = {(job.rule.id, base): job.rule for job in jobs if job.base == base}
        with suppress(Exception):
            found = bot.planner([*rules.values()], bot.project(bot.tip(base)), bot.settings)
            plans |= zip(rules, found, strict=True)
    return plans


def _without_a_rule(
    bot: Bot, jobs: Sequence[Job], orders: Mapping[str, Orders], folder: str, result: RunResult
) -> list[Job]:
    """Deal with pull requests that no rule asks for. Those started by hand become jobs."""
    found = []
    again = [pull for pull, state in upgrades(bot.ended) if state.get("again")]
    again = [pull for pull in again if bot.pulls([pull.branch])[0].number == pull.number]
    for pull, state in upgrades([*bot.own_open_pulls(), *again]):
        if any(
            job.branch == pull.branch or (job.rule.id, job.base) == (state["id"], pull.base)
            for job in jobs
        ):
            continue
        with _recording(result, f"#{pull.number}"):
            why, asked = (
                _why_unwanted(bot, state, pull.base, folder),
                orders.get(pull.branch, Orders()),
            )
            if why and pull.state == "open":
                outcome, reason = retire(bot, pull, why, asked)
                result.rules.append(
                    RuleResult(
                        state["id"], pull.base, pull.branch, outcome, reason, bot.current(pull)
                    )
                )
            elif not (why or state["listed"]):
                found.append(job_of(bot, pull))
            else:
                mistakes = (each.reason for each in result.rules if each.rule == state["id"])
                refuse(bot, pull, asked.comments, f"the rule cannot be run. {next(mistakes, '')}")
    return found


def _why_unwanted(bot: Bot, state: Mapping[str, Any], base: str, folder: str) -> str:
    """Empty for a rule that is there but broken: a typing mistake must close nothing."""
    if not (state["listed"] or (folder and state.get("shared") == folder)):
        return ""
    if state["id"] not in bot.rulebook.rule_ids:
        return f"the {'' if state['listed'] else 'shared '}rule {state['id']} was removed"
    return "" if base in _bases(bot) else f"{base} is no longer one of the base branches"


def _finish(bot: Bot, result: RunResult) -> None:
    if isinstance(bot.forge, GitHubForge):
        for pull in candidates(bot):
            with _recording(result, f"#{pull.number}"):
                if (finished := finish(bot, bot.forge, pull)).added or finished.left:
                    result.finished.append(finished)


def _wind_up(bot: Bot, result: RunResult) -> None:
    for pull in bot.ended:
        with _recording(result, f"#{pull.number}"):
            if isinstance(bot.forge, GitHubForge):
                endings.acknowledge(bot, bot.forge, pull)
            if pull.branch in bot.branches.heads:
                pulls.tidy(bot, pull.branch)


def _backport(bot: Bot, result: RunResult) -> None:
    """After the watch, whose own merges start no other run."""
    with _recording(result, "backport"):
        if any(each.merge == "merged" for each in result.watched.values()):
            bot.branches.refresh()
        result.backports = sweep(bot)
    result.errors += [each.error for each in result.backports if each.error]
    if made := {each.pull.branch for each in result.backports if each.pull}:
        _watch(bot, result, made)


def _watch(bot: Bot, result: RunResult, only: set[str] | None = None) -> None:
    if not isinstance(bot.forge, GitHubForge):
        return
    current = {each.branch for each in result.rules if each.outcome in _CURRENT}
    for pull in bot.own_open_pulls():
        with _recording(result, f"#{pull.number}"):
            # A dry run's pull requests do not exist.
            if pull.number and (only is None or pull.branch in only):
                is_backport = pulls.state_of(pull).get("kind") == "backport"
                may_merge = is_backport or pull.branch in current
                result.watched[pull.branch] = watch(bot, bot.forge, pull, may_merge)


@contextmanager
def _recording(result: RunResult, subject: RuleResult | str) -> Iterator[None]:
    try:
        yield
    except RateLimitedError:
        raise
    except BranchMovedError as error:  # another run is doing the job
        if isinstance(subject, RuleResult):
            result.rules.append(replace(subject, outcome=Outcome.HELD, reason=str(error)))
    except Exception as error:
        message = explain(error)
        if isinstance(subject, RuleResult):
            result.rules.append(replace(subject, outcome=Outcome.FAILED, reason=message))
        name = subject if isinstance(subject, str) else subject.rule
        result.errors.append(f"{name}: {message}")
