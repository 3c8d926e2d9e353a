"""A renamed job that is a required check is a question: the old name would never report again."""

from dataclasses import replace

from upgrader.bot import history, workflows
from upgrader.bot.context import Bot
from upgrader.bot.jobs import Job
from upgrader.bot.pulls import state_of
from upgrader.bot.revision import Revision
from upgrader.caching import cached_on_first_argument
from upgrader.forge.checks import CheckReader
from upgrader.forge.github import GitHubForge
from upgrader.plan.judge import decision_for
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.plan.proposal import hazard

CODE = "required-check"


def with_required_checks(bot: Bot, job: Job, revision: Revision) -> Revision:
    plan = revision.plan
    renames = _renames(bot, job, plan)
    asked = [] if CODE in plan.rule.accept else [_question(plan, *each) for each in renames]
    return replace(
        revision, plan=replace(plan, decisions=(*plan.decisions, *asked)), renames=renames
    )


def _renames(bot: Bot, job: Job, plan: Plan) -> list[list[str]]:
    known = state_of(pull) if (pull := bot.open_pull(job.branch)) else {}
    # It costs requests, so it is asked again only for other edits, or while the question is open.
    if known.get("renames") == [] and known.get("traces") == history.traces(plan):
        return []
    renamed = workflows.renamed_jobs(plan.changes)
    return workflows.requirements_to_rename(renamed, _required(bot, job.base)) if renamed else []


@cached_on_first_argument
def _required(bot: Bot, base: str) -> set[str]:
    if not isinstance(bot.forge, GitHubForge):
        return set()
    return {check.name for check in CheckReader(bot.forge).branch_rules(base).checks}


def _question(plan: Plan, old: str, new: str) -> Decision:
    """It stands on the edit that most likely gives the job its name."""
    paths = {
        change.path
        for change in plan.changes
        if workflows.requirements_to_rename(workflows.renamed_jobs([change]), [old])
    }
    cause = max(
        plan.having(Verdict.CHANGE),
        key=lambda d: (
            d.mention.path in paths,
            bool(d.mention.version) and d.mention.version in old,
        ),
    )
    reason = f"the required check `{old}` {f'becomes `{new}`' if new else 'no longer runs'}"
    remedy = "Have an admin change the requirement, under Settings > Rules or Settings > Branches."
    return replace(decision_for(hazard(cause.mention, CODE, reason, remedy)), excerpt=cause.excerpt)
