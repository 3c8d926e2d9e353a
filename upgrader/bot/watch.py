"""Look after an open pull request: its verdict comment, and reruns and merging if asked for."""

from dataclasses import dataclass
from datetime import datetime

from upgrader import __version__
from upgrader.bot import pulls
from upgrader.bot.checks import CheckVerdict, judge
from upgrader.bot.commits import recipe_of
from upgrader.bot.context import Bot
from upgrader.bot.markers import digest
from upgrader.bot.verdict import GRACE, State
from upgrader.errors import UpgraderError
from upgrader.forge.checks import CheckReader
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, RefusedError
from upgrader.retry import attempts
from upgrader.rulebook.settings import MERGE_METHODS

# A replaced run, or the job that runs the bot, makes GitHub say `unstable`. The verdict knows more.
_MERGEABLE = ("clean", "has_hooks", "unstable")


@dataclass(frozen=True)
class Watched:
    pull: PullRequest
    state: State
    merge: str = ""  # `merged`, `queued`, or why auto-merge waits


def watch(bot: Bot, forge: GitHubForge, pull: PullRequest, may_merge: bool) -> Watched:
    """`may_merge` says that the pull request is known to be up to date with its rule."""
    if pull.head != bot.branches.heads.get(pull.branch):
        pull = forge.pull(pull.number)
    if pull.head != bot.branches.heads.get(pull.branch):
        return Watched(pull, State.NONE)  # GitHub has yet to notice the push
    state = _remembered(bot, forge, pull)
    if state is None:
        verdict = judge(forge, pull)
        if _rerun(bot, forge, verdict):
            verdict = judge(forge, forge.pull(pull.number))
        state, pull = verdict.state, _report(bot, verdict)
    merge = ""
    if bot.settings.auto_merge and may_merge and state is State.PASSED:
        merge = _merge_obstacle(bot, forge, pull) or _merge(bot, forge, pull)
    return Watched(bot.remember(pull), state, merge)


def _inputs(bot: Bot, pull: PullRequest) -> str:
    return digest(pull.activity, pull.base, bot.settings.reruns, __version__)


def _remembered(bot: Bot, forge: GitHubForge, pull: PullRequest) -> State | None:
    """The state in the comment, if nothing that it rests on has changed."""
    comments = pulls.own_comments(pull, "checks")
    data = comments[0][1].data if len(comments) == 1 else {}
    if not pull.activity or data.get("inputs") != _inputs(bot, pull):
        return None
    if data.get("expires") and datetime.fromisoformat(data["expires"]) <= forge.api.now:
        return None
    return State(data["state"])


def _report(bot: Bot, verdict: CheckVerdict) -> PullRequest:
    if verdict.unreadable:
        lacking = ", ".join(verdict.unreadable)
        bot.warnings.append(
            f"#{verdict.pull.number}: give the token '{lacking}' to see all checks."
        )
    data = {
        "state": verdict.state.value,
        "inputs": "" if verdict.unreadable else _inputs(bot, verdict.pull),
        "expires": verdict.expires and verdict.expires.isoformat(),
    }
    text = bot.templates.render("checks.md", verdict=verdict)
    return pulls.comment(bot, verdict.pull, "checks", text, data)


def _rerun(bot: Bot, forge: GitHubForge, verdict: CheckVerdict) -> bool:
    """GitHub counts the attempts, so the bound holds across runs of the bot."""
    jobs = [job for f in verdict.failures if f.on_base != "fails" for job in f.jobs if job.check]
    runs = {job.run for job in jobs if job.run and job.run.result in ("failure", "timed_out")}
    started = False
    for run in () if bot.dry_run else sorted(runs, key=lambda run: run.id):
        if run.attempt <= bot.settings.reruns:
            try:
                CheckReader(forge).rerun(run)
                started = True
            except RefusedError as error:
                bot.warnings.append(f"#{verdict.pull.number}: could not rerun {run.name}. {error}")
    return started


def _merge_obstacle(bot: Bot, forge: GitHubForge, pull: PullRequest) -> str:
    if pull.queue == "queued":
        return "queued"
    obstacles = {
        "it has open questions or unverified names": not pulls.state_of(pull).get("ready"),
        "it is a draft": pull.draft,
        "it has other people's commits": not recipe_of(bot, pull.branch),
        "a reviewer asked for changes": pull.review == "changes_requested",
        "it needs a review": pull.review == "review_required",
        "it was taken out of the merge queue": pull.queue == "removed",
        "more checks may yet appear": not pull.pushed_at or forge.api.now < pull.pushed_at + GRACE,
        f"GitHub calls it {pull.merge_state}": pull.merge_state not in (*_MERGEABLE, "unknown"),
    }
    return next((reason for reason, applies in obstacles.items() if applies), "")


def _merge(bot: Bot, forge: GitHubForge, judged: PullRequest) -> str:
    """Trusts no comment: everything is read again, and the merge names the commit."""
    for _ in attempts():
        if (pull := forge.pull(judged.number)).state != "open" or pull.merge_state != "unknown":
            break
    if pull.state == "merged":
        return "merged"
    if pull.state != "open" or pull.head != judged.head or pull.base != judged.base:
        return "it changed during this run"
    if obstacle := _merge_obstacle(bot, forge, pull):
        return obstacle
    if pull.merge_state == "unknown":
        return "GitHub has not worked out whether it can be merged"
    if judge(forge, pull).state is not State.PASSED:
        return "its checks changed during this run"
    method = "" if pull.queue else _method(bot, forge, pull)
    if bot.dry_run:
        return "this is a dry run"
    try:
        forge.merge(pull, method)
    except RefusedError as error:
        if "branch was modified" not in str(error):
            raise
        return "it changed during this run"
    return "queued" if pull.queue else "merged"


def _method(bot: Bot, forge: GitHubForge, pull: PullRequest) -> str:
    allowed = forge.merge_methods() & CheckReader(forge).branch_rules(pull.base).merge_methods
    wanted = [bot.settings.merge_method] if bot.settings.merge_method else MERGE_METHODS
    if method := next((method for method in wanted if method in allowed), None):
        return method
    raise UpgraderError(
        f"{pull.base} does not allow the merge method {' or '.join(wanted)}. Change "
        "'merge-method' in .github/upgrader.yml, or allow it under Settings > General."
    )
