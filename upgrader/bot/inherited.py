"""A pull request that is red only because its base is. It is refreshed once the base is green."""

from collections.abc import Mapping
from typing import Any

from upgrader.bot import pulls
from upgrader.bot.checks import CheckVerdict, items_on
from upgrader.bot.context import Bot
from upgrader.bot.verdict import State
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest


def is_mended(bot: Bot, forge: GitHubForge, pull: PullRequest) -> bool:
    """The base's checks are read only if they have changed since the last run."""
    known = _known(pull)
    if not known or known["base"] == pull.base_activity or pull.base not in bot.branches.heads:
        return False
    items = items_on(forge, bot.branches.heads[pull.base])
    states = [{item.state for item in items if list(item.key) == job} for job in known["jobs"]]
    return all(each == {State.PASSED} for each in states)


def memo(
    bot: Bot, forge: GitHubForge, pull: PullRequest, verdict: CheckVerdict | None
) -> Mapping[str, Any]:
    """For the verdict's marker. `verdict` is None if the checks have not changed."""
    jobs = _known(pull).get("jobs", [])
    if verdict:
        failed = [(list(j.key), each.on_base) for each in verdict.failures for j in each.jobs]
        # By now the base may have a newer commit, on which the job passes or has not run yet.
        is_inherited = all(on_base == "fails" or job in jobs for job, on_base in failed)
        jobs = [job for job, _ in failed] if is_inherited else []
    if not jobs:
        return {}
    seen = "" if is_mended(bot, forge, pull) else pull.base_activity
    return {"head": pull.head, "jobs": jobs, "base": seen}


def _known(pull: PullRequest) -> Mapping[str, Any]:
    memos = (marked.data.get("inherited") for _, marked in pulls.own_comments(pull, "checks"))
    return next((each for each in memos if each and each["head"] == pull.head), {})
