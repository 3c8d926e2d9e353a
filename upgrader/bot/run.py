"""One run on one repository. Whatever fails is recorded, and the rest goes on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from upgrader.bot import dashboard, pulls
from upgrader.bot.backport.model import Backport
from upgrader.bot.backport.sweep import sweep
from upgrader.bot.context import Bot
from upgrader.bot.describe import Job, branch_for, rival_branches
from upgrader.bot.reconcile import Outcome, RuleResult, reconcile, retire
from upgrader.bot.watch import Watched, watch
from upgrader.errors import explain
from upgrader.forge.github import GitHubForge
from upgrader.forge.issues import Survey
from upgrader.forge.model import RateLimitedError
from upgrader.git.branches import BranchMovedError
from upgrader.plan.model import Plan
from upgrader.rulebook.rule import Rule, rule_for_branch

_CURRENT = (Outcome.OPENED, Outcome.REBUILT, Outcome.UPDATED, Outcome.UNCHANGED)


@dataclass
class RunResult:
    rules: list[RuleResult] = field(default_factory=list)
    watched: dict[str, Watched] = field(default_factory=dict)  # by branch
    backports: list[Backport] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # any of these means exit status 2


def run_repository(
    bot: Bot, rules: Sequence[str | Rule] = (), shared: Sequence[Rule] = ()
) -> RunResult:
    """Run the named rules, or all of the repository's and those that were started by hand.

    `shared` rules come from outside the repository, and count as its own.
    """
    result = RunResult()
    jobs = _jobs(bot, rules or [*bot.rulebook.rule_ids, *shared], result)
    ours = bot.own_branches
    bases = [job.base for job in jobs]
    bot.pulls([*ours, *(job.branch for job in jobs), *rival_branches(bot)])
    bot.branches.fetch(filter(None, map(bot.branches.heads.get, [*ours, *bases])))
    board, retry = None, set[str]()
    if not rules:
        with _recording(result, "dashboard"):
            board = dashboard.read(bot)
        retry = _add_ticked(bot, board, jobs, result) if board else retry
        jobs += _adopt_or_retire(bot, jobs, result)
    plans = _plan_together(bot, jobs)
    # Those with a pull request go first: one that closes makes room under `max-open`.
    for job in sorted(jobs, key=lambda job: bot.open_pull(job.branch) is None):
        with _recording(result, RuleResult(job.rule.id, job.base, job.branch)):
            result.rules.append(reconcile(bot, job, plans.get(job.branch), job.rule.id in retry))
    for branch in ours:
        with _recording(result, branch):
            pulls.tidy(bot, branch)
    _watch(bot, result)
    if not rules:
        _backport(bot, result)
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
            listed = rule.id in bot.rulebook.rule_ids
            for base in bases:
                branch = branch_for(bot, rule.id, base)
                jobs[branch] = Job(rule_for_branch(rule, base), base, branch, listed)
    return list(jobs.values())


def _add_ticked(bot: Bot, board: Survey, jobs: list[Job], result: RunResult) -> set[str]:
    """Returns the ids of the rules to propose even though they were declined."""
    started = _jobs(bot, dashboard.starts(board), result)
    taken = {job.branch for job in jobs}
    jobs += [job for job in started if job.branch not in taken]
    return {*dashboard.ticked(board), *(job.rule.id for job in started)}


def _plan_together(bot: Bot, jobs: Sequence[Job]) -> dict[str, Plan]:
    """So that look-ups go in one batch. If that fails, each rule is planned again by itself."""
    plans: dict[str, Plan] = {}
    for base in dict.fromkeys(job.base for job in jobs):
        rules = {job.branch: job.rule for job in jobs if job.base == base}
        with suppress(Exception):
            found = bot.planner([*rules.values()], bot.project(bot.tip(base)), bot.settings)
            plans |= zip(rules, found, strict=True)
    return plans


def _adopt_or_retire(bot: Bot, jobs: Sequence[Job], result: RunResult) -> list[Job]:
    """Deal with open pull requests that no rule of the repository asks for."""
    adopted = []
    for pull in bot.own_open_pulls():
        if any(job.branch == pull.branch for job in jobs):
            continue
        with _recording(result, f"#{pull.number}"):
            state = pulls.state_of(pull)
            if state.get("kind") != "upgrade":
                continue
            if not state["listed"]:
                rule = bot.rulebook.from_data(state["id"], state["rule"])
                adopted.append(Job(rule, pull.base, pull.branch, listed=False))
            elif why := _why_unwanted(bot, state["id"], pull.base):
                outcome, reason = retire(bot, pull, why)
                pull = bot.pulls([pull.branch])[0]
                result.rules.append(
                    RuleResult(state["id"], pull.base, pull.branch, outcome, reason, pull)
                )
    return adopted


def _why_unwanted(bot: Bot, rule_id: str, base: str) -> str:
    """Empty for a rule that is there but broken: a typing mistake must close nothing."""
    if rule_id not in bot.rulebook.rule_ids:
        return f"the rule {rule_id} was removed"
    return "" if base in _bases(bot) else f"{base} is no longer one of the base branches"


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
