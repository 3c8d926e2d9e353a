"""Bring one rule's branch and pull request to where its plan says they should be."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from upgrader.bot import history, pulls
from upgrader.bot.answers.commands import CannotObeyError
from upgrader.bot.answers.orders import Orders, refuse
from upgrader.bot.commits import commit_message
from upgrader.bot.context import Bot
from upgrader.bot.describe import propose
from upgrader.bot.jobs import Job, past, upgrades
from upgrader.bot.ownership import may_replace, recipe_of
from upgrader.bot.update import Update, build
from upgrader.bot.workbench import first_revision
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.git.branches import BranchMovedError
from upgrader.plan.model import Plan
from upgrader.rulebook.delivery import is_scheduled

_LOOK_UP_FAILED = "a look-up failed, so the plan may lack edits"


class Outcome(StrEnum):
    OPENED = "opened"
    REBUILT = "rebuilt"
    UPDATED = "updated"  # its text, or by a commit on top of people's
    UNCHANGED = "unchanged"
    CLOSED = "closed"
    DONE = "nothing to do"
    QUESTIONS = "questions"  # and no edit, so no pull request
    DECLINED = "declined"
    HELD = "held"  # left as it is, for the reason given
    FAILED = "failed"


@dataclass(frozen=True)
class RuleResult:
    rule: str
    base: str = ""
    branch: str = ""
    outcome: Outcome = Outcome.UNCHANGED
    reason: str = ""
    pull: PullRequest | None = None
    plan: Plan | None = None


def reconcile(
    bot: Bot, job: Job, plan: Plan, orders: Orders | None, jobs: Sequence[Job]
) -> RuleResult:
    pull = bot.open_pull(job.branch)
    # These two pass, so commands wait for the next run.
    if plan.incomplete and (pull or not plan.changes):
        outcome, reason = Outcome.HELD, _LOOK_UP_FAILED
    elif pull and pull.head != bot.branches.heads.get(job.branch):
        outcome, reason = Outcome.HELD, str(BranchMovedError(job.branch))
    elif pull and (obstacle := _obstacle(bot, job, plan, pull)):
        outcome, reason = Outcome.HELD, obstacle
        refuse(bot, pull, orders.comments if orders else (), obstacle)
    elif pull and not orders:  # an update would take back ticks that nobody has read
        outcome, reason = Outcome.HELD, "its commands and boxes could not be read"
    elif pull and orders:
        outcome, reason, plan = _update(bot, job, plan, pull, orders)
    elif not plan.changes:
        outcome, reason = Outcome.QUESTIONS if plan.questions else Outcome.DONE, ""
    else:
        outcome, reason = _start(bot, job, plan, jobs)
    current = next(iter(bot.pulls([job.branch])), None) if outcome is Outcome.CLOSED else None
    current = current or bot.open_pull(job.branch)
    return RuleResult(job.rule.id, job.base, job.branch, outcome, reason, current, plan)


def retire(bot: Bot, pull: PullRequest, reason: str, orders: Orders) -> tuple[Outcome, str]:
    """Close a pull request that is no longer needed, unless a person has a stake in it."""
    refuse(bot, pull, orders.comments, reason)
    if pulls.state_of(pull).get("closed"):
        return Outcome.HELD, f"{reason}, but a person reopened it"
    if not recipe_of(bot, pull.branch):
        reason = f"{reason}, but it stays open because it has other people's commits"
        pulls.note(bot, pull, reason)
        return Outcome.HELD, reason
    pulls.close(bot, bot.current(pull), reason)
    return Outcome.CLOSED, reason


def _obstacle(bot: Bot, job: Job, plan: Plan, pull: PullRequest) -> str:
    if not pull.mine:
        return f"{pull.author} opened #{pull.number} from {job.branch}"
    if pull.base != job.base:
        return f"a person moved #{pull.number} to the base {pull.base}"
    if plan.unread and not plan.changes and isinstance(bot.forge, GitHubForge):
        unread = dict(plan.unread).keys() & bot.forge.changed_paths(pull)
        return f"{min(unread)} could not be read" if unread else ""
    return ""


def _update(
    bot: Bot, job: Job, plan: Plan, pull: PullRequest, orders: Orders
) -> tuple[Outcome, str, Plan]:
    try:
        update = Update(bot, job, pull, plan, orders)
    except CannotObeyError as error:
        refuse(bot, pull, orders.comments, str(error))
        pulls.note(bot, pull, str(error))
        return Outcome.HELD, str(error), plan
    revision = update.revision
    if revision.plan.incomplete:
        return Outcome.HELD, _LOOK_UP_FAILED, plan
    # One that holds only answers stays open, since merging it is what makes them permanent.
    if not (plan.changes or bot.plan(revision.rule, bot.tip(job.base)).changes):
        why = f"the rule has nothing left to change on {job.base}"
        if plan.questions:
            why = f"the rule has only questions left on {job.base}, and no edit"
        return *retire(bot, pull, why, orders), plan
    if reason := update.carry_out():
        return Outcome.UPDATED if revision.beside_people else Outcome.REBUILT, reason, revision.plan
    is_same = bot.current(pull) == pull
    return Outcome.UNCHANGED if is_same else Outcome.UPDATED, "", revision.plan


def _start(bot: Bot, job: Job, plan: Plan, jobs: Sequence[Job]) -> tuple[Outcome, str]:
    earlier = past(bot, job, jobs)
    if not job.retry and (reason := history.declined(plan, earlier)):
        return Outcome.DECLINED, reason
    if reason := _why_wait(bot, job, earlier):
        return Outcome.HELD, reason
    if not job.retry and (reason := history.declined(plan, past(bot, job, jobs, search=True))):
        return Outcome.DECLINED, reason
    message = commit_message(bot, plan.title, job.rule.id)
    recipe = history.recipe(plan, message)
    made_from = recipe_of(bot, job.branch) if job.branch in bot.branches.heads else None
    if not may_replace(bot, job.branch) or (made_from and _stands_on_others(bot, job)):
        return Outcome.HELD, f"{job.branch} has other people's commits. Delete or rename it"
    revision = first_revision(bot, job, plan)
    # A fitting branch is there after a crash, or when it was made locally before.
    fits = made_from == recipe and not _behind(bot, job)
    if not fits:
        build(bot, job, revision, message, recipe)
    pulls.publish(bot, propose(bot, job, revision, recipe))
    return Outcome.UNCHANGED if fits and not bot.forge.url else Outcome.OPENED, ""


def _why_wait(bot: Bot, job: Job, earlier: Sequence[PullRequest]) -> str:
    if not isinstance(bot.forge, GitHubForge):
        return ""
    if len(upgrades(bot.own_open_pulls())) >= bot.settings.max_open:
        return f"the limit of open pull requests is reached (max-open: {bot.settings.max_open})"
    schedule = job.rule.schedule or bot.settings.schedule
    asked_again = any(state.get("again") for _, state in upgrades(earlier[:1]))
    if job.urgent or asked_again or is_scheduled(schedule, bot.forge.api.now.date()):
        return ""
    return f"it waits for its schedule ({', '.join(schedule)})"


def _stands_on_others(bot: Bot, job: Job) -> bool:
    """A person can make the branch with `--local`, on top of their own commits, and push it."""
    tip = bot.branches.heads.get(job.branch)
    if not (tip and isinstance(bot.forge, GitHubForge) and _behind(bot, job)):
        return False
    if any(pull.mine and pull.head == tip for pull in bot.pulls([job.branch])):
        return False
    parent = bot.branches.repository.read_commit(tip).parents[0]
    return bot.forge.merge_base(bot.tip(job.base), parent) != parent


def _behind(bot: Bot, job: Job) -> bool:
    return bot.branches.repository.read_commit(bot.tip(job.branch)).parents != (bot.tip(job.base),)
