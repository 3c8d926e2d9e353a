"""Bring one rule's branch and pull request to where its plan says they should be."""

from dataclasses import dataclass
from enum import StrEnum

from upgrader.bot import history, pulls
from upgrader.bot.commits import Step, commit_message, may_replace, push_steps, recipe_of
from upgrader.bot.context import Bot
from upgrader.bot.describe import Job, propose
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.git.branches import BranchMovedError
from upgrader.git.pick import pick
from upgrader.plan.model import Plan


class Outcome(StrEnum):
    OPENED = "opened"
    REBUILT = "rebuilt"
    UPDATED = "updated"  # the text only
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


def reconcile(bot: Bot, job: Job, plan: Plan | None, retry: bool = False) -> RuleResult:
    """`retry` proposes the upgrade even if it was declined."""
    plan = plan or bot.plan(job.rule, bot.tip(job.base))
    pull = bot.open_pull(job.branch)
    if obstacle := _obstacle(bot, job, plan, pull):
        outcome, reason = Outcome.HELD, obstacle
    elif not plan.changes and pull:
        outcome, reason = retire(bot, pull, _why_needless(job, plan))
    elif not plan.changes:
        outcome, reason = Outcome.QUESTIONS if plan.questions else Outcome.DONE, ""
    elif pull:
        outcome, reason = _update(bot, job, plan, pull)
    elif not retry and (reason := history.declined(plan, bot.pulls([job.branch]))):
        outcome = Outcome.DECLINED
    else:
        outcome, reason = _start(bot, job, plan)
    current = next(iter(bot.pulls([job.branch])), None) if outcome is Outcome.CLOSED else None
    current = current or bot.open_pull(job.branch)
    return RuleResult(job.rule.id, job.base, job.branch, outcome, reason, current, plan)


def retire(bot: Bot, pull: PullRequest, reason: str) -> tuple[Outcome, str]:
    """Close a pull request that is no longer needed, unless a person has a stake in it."""
    if pulls.state_of(pull).get("closed"):
        return Outcome.HELD, f"{reason}, but a person reopened it"
    if not recipe_of(bot, pull.branch):
        return _hold(
            bot, pull, f"{reason}, but it stays open because it has other people's commits"
        )
    pulls.close(bot, pull, reason)
    return Outcome.CLOSED, reason


def _obstacle(bot: Bot, job: Job, plan: Plan, pull: PullRequest | None) -> str:
    if plan.incomplete and (pull or not plan.changes):
        return "a look-up failed, so the plan may lack edits"
    if pull and pull.head != bot.branches.heads.get(job.branch):
        return str(BranchMovedError(job.branch))
    if pull and not pull.mine:
        return f"{pull.author} opened #{pull.number} from {job.branch}"
    if pull and pull.base != job.base:
        return f"a person moved #{pull.number} to the base {pull.base}"
    if pull and plan.unread and not plan.changes and isinstance(bot.forge, GitHubForge):
        unread = dict(plan.unread).keys() & bot.forge.changed_paths(pull)
        return f"{min(unread)} could not be read" if unread else ""
    return ""


def _why_needless(job: Job, plan: Plan) -> str:
    if plan.questions:
        return f"the rule has only questions left on {job.base}, and no edit"
    return f"the rule has nothing left to change on {job.base}"


def _start(bot: Bot, job: Job, plan: Plan) -> tuple[Outcome, str]:
    upgrades = [p for p in bot.own_open_pulls() if pulls.state_of(p).get("kind") == "upgrade"]
    if bot.forge.url and len(upgrades) >= bot.settings.max_open:
        return (
            Outcome.HELD,
            f"the limit of open pull requests is reached (max-open: {bot.settings.max_open})",
        )
    message = commit_message(bot, plan.title, job.rule.id)
    recipe = history.recipe(plan, message)
    made_from = recipe_of(bot, job.branch) if job.branch in bot.branches.heads else None
    if not may_replace(bot, job.branch) or (made_from and _stands_on_others(bot, job)):
        return Outcome.HELD, f"{job.branch} has other people's commits. Delete or rename it"
    # A fitting branch is there after a crash, or when it was made locally before.
    fits = made_from == recipe and not _behind(bot, job)
    if not fits:
        _build(bot, job, plan, message, recipe)
    pulls.publish(bot, propose(bot, job, plan, recipe))
    return Outcome.UNCHANGED if fits and not bot.forge.url else Outcome.OPENED, ""


def _update(bot: Bot, job: Job, plan: Plan, pull: PullRequest) -> tuple[Outcome, str]:
    message = commit_message(bot, plan.title, job.rule.id)
    recipe = history.recipe(plan, message)
    made_from = recipe_of(bot, job.branch)
    if not made_from and pulls.state_of(pull).get("recipe") != recipe:
        why = (
            "the rule now gives other edits, but the branch has other people's commits and is kept"
        )
        return _hold(bot, pull, why)
    reason = ""
    if made_from and made_from != recipe:
        reason = "the rule now gives other edits"
    elif made_from and _conflicts(bot, job, pull):
        reason = f"it conflicted with {job.base}"
    elif made_from and pull.must_catch_up and _behind(bot, job):
        reason = f"{job.base} takes only branches that are up to date"
    proposal = propose(bot, job, plan, recipe)
    if reason:
        _build(bot, job, plan, message, recipe)
    published = pulls.publish(bot, proposal)
    pulls.remove_comment(bot, published, "note")
    if reason:
        return Outcome.REBUILT, reason
    return Outcome.UNCHANGED if published == pull else Outcome.UPDATED, ""


def _build(bot: Bot, job: Job, plan: Plan, message: str, recipe: str) -> None:
    base, files = bot.tip(job.base), {change.path: change.new for change in plan.changes}
    step = Step(bot.branches.repository.write_tree(base, files), message)
    push_steps(bot, job.branch, base, [step], recipe)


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


def _conflicts(bot: Bot, job: Job, pull: PullRequest) -> bool:
    """GitHub often has not worked this out yet, so git is asked as well."""
    if not _behind(bot, job):
        return False
    repository = bot.branches.repository
    commit = repository.read_commit(bot.tip(job.branch))
    return pull.conflicting or bool(pick(repository, commit, bot.tip(job.base)).conflicts)


def _hold(bot: Bot, pull: PullRequest, reason: str) -> tuple[Outcome, str]:
    text = bot.templates.render("note.md", closed=False, reason=reason)
    bot.remember(pulls.comment(bot, pull, "note", text))
    return Outcome.HELD, reason
