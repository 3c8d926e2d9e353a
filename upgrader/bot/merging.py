"""Auto-merge: what holds a pull request back, and the merge itself."""

import re

from upgrader.bot import evidence, pulls
from upgrader.bot.checks import judge
from upgrader.bot.context import Bot
from upgrader.bot.ownership import recipe_of
from upgrader.bot.reasons import SIZES
from upgrader.bot.verdict import GRACE, State
from upgrader.errors import UpgraderError
from upgrader.forge.checks import CheckReader
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, RefusedError
from upgrader.retry import attempts
from upgrader.rulebook.settings import MERGE_METHODS

MERGED, QUEUED = "merged", "queued"

# A replaced run, or the job that runs the bot, makes GitHub say `unstable`. The verdict knows more.
_MERGEABLE = ("clean", "has_hooks", "unstable", "unknown")
_NOT_YET = r"wip|dnm|work\W*in\W*progress|(?:do\W*not|don\W?t|no|never)\W*(?:auto\W*)?merge"
_HOLD_LABEL = re.compile(rf"(?i)\b(?:{_NOT_YET}|hold|blocked|not\W*ready)\b")
_HOLD_TITLE = re.compile(rf"(?i)\b(?:{_NOT_YET})\b|^\W*(?:draft|hold)\b|🚧")
_CHANGED = "it changed during this run"


def is_wanted(bot: Bot, pull: PullRequest) -> bool:
    return _policy(bot, pull) not in ("", "false")


def _policy(bot: Bot, pull: PullRequest) -> str:
    return str(pulls.state_of(pull).get("rule", {}).get("auto-merge") or bot.settings.auto_merge)


def obstacle(bot: Bot, forge: GitHubForge, pull: PullRequest) -> str:
    """The first reason to wait that takes no request to find."""
    if pull.queue == "queued":
        return QUEUED
    state = pulls.state_of(pull)
    content = state.get("waits", "" if state.get("ready") else "it needs a person's look")
    label = next((name for name in pull.labels if _HOLD_LABEL.search(name.replace("_", " "))), "")
    title = _HOLD_TITLE.search(pull.title)
    policy, size = _policy(bot, pull), state.get("size", "major")
    is_too_big = policy in SIZES and SIZES.index(size) > SIZES.index(policy)
    obstacles = {
        content: content,
        f"it is a {size} upgrade, and `auto-merge` is set to `{policy}`": is_too_big,
        "it is a draft": pull.draft,
        f"it has the label `{label}`": label,
        f"its title says `{title and title[0].strip('[( ')}`": title,
        "it has other people's commits": not recipe_of(bot, pull.branch),
        "a reviewer asked for changes": pull.review == "changes_requested",
        "it needs a review": pull.review == "review_required",
        "it was taken out of the merge queue": pull.queue == "removed",
        "GITHUB_TOKEN would stall the merge queue, as it starts no checks there. Add it to the "
        "queue yourself, or give upgrader a GitHub App": pull.queue and forge.uses_job_token,
        "more checks may yet appear": not pull.pushed_at or forge.api.now < pull.pushed_at + GRACE,
        f"GitHub calls it {pull.merge_state}": pull.merge_state not in _MERGEABLE,
    }
    return next((reason for reason, applies in obstacles.items() if applies), "")


def lacking_evidence(bot: Bot, forge: GitHubForge, pull: PullRequest) -> str:
    """Why the checks do not show that the change was built. It trusts no comment."""
    verdict = judge(forge, pull)
    if verdict.state is not State.PASSED:
        return "its checks changed during this run"
    return next(evidence.gaps(bot, forge, verdict), "")


def merge(bot: Bot, forge: GitHubForge, judged: PullRequest) -> str:
    """MERGED, QUEUED or why not. The pull request is read again, and the merge names its commit."""
    for _ in attempts():
        if (pull := forge.pull(judged.number)).state != "open" or pull.merge_state != "unknown":
            break
    if pull.state == "merged":
        return MERGED
    if pull.state != "open" or (pull.head, pull.base) != (judged.head, judged.base):
        return _CHANGED
    if reason := obstacle(bot, forge, pull):
        return reason
    if pull.merge_state == "unknown":
        return "GitHub has not worked out whether it can be merged"
    if pull.activity != judged.activity and (reason := lacking_evidence(bot, forge, pull)):
        return reason
    method = "" if pull.queue else _method(bot, forge, pull)
    if bot.dry_run:
        return "this is a dry run"
    try:
        forge.merge(pull, method)
    except RefusedError as error:
        if "branch was modified" not in str(error):
            raise
        return _CHANGED
    return QUEUED if pull.queue else MERGED


def _method(bot: Bot, forge: GitHubForge, pull: PullRequest) -> str:
    allowed = forge.merge_methods() & CheckReader(forge).branch_rules(pull.base).merge_methods
    wanted = [bot.settings.merge_method] if bot.settings.merge_method else MERGE_METHODS
    if method := next((method for method in wanted if method in allowed), None):
        return method
    raise UpgraderError(
        f"{pull.base} does not allow the merge method {' or '.join(wanted)}. Change "
        "'merge-method' in .github/upgrader.yml, or allow it under Settings > General."
    )
