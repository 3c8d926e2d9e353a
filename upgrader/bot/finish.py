"""Add to another bot's pull request the edits that it left out, and list those that are not sure.

Dependabot stops rebasing after a foreign commit, unless the message says `[dependabot skip]`.
Renovate stops too, unless the author is under `gitIgnoredAuthors`. Either drops the commit when it
rebases, and the next run adds it again.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from upgrader.bot import pulls
from upgrader.bot.commits import Step, commit_message, push_steps, with_trailer
from upgrader.bot.context import Bot
from upgrader.bot.describe import rival_branches
from upgrader.bot.ownership import fork_point
from upgrader.bot.workflows import is_workflow
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.plan.model import FileChange
from upgrader.plan.total import files_of

MOST_TRIES = 2  # while the base stands still. More would be a fight with the other bot

_KIND = "finish"
_TRAILER = "Upgrader-Finishes"
_RENOVATE_CONFIG = re.compile(
    r"(\.github/)?(renovate\.json5?|\.renovaterc(\.json5?)?)|package\.json"
)


@dataclass(frozen=True)
class Finished:
    pull: PullRequest
    added: Sequence[str]  # the files that this run's commit changed
    left: int  # findings for a person


def candidates(bot: Bot) -> list[PullRequest]:
    names = [name for name in rival_branches(bot) if name.partition("/")[0] in bot.settings.finish]
    return [
        pull
        for pull in bot.pulls(names)
        if pull.state == "open" and pull.queue != "queued" and pull.commits
        if pull.head == bot.branches.heads[pull.branch]
    ]


def finish(bot: Bot, forge: GitHubForge, pull: PullRequest) -> Finished:
    repository, fork, head = bot.branches.repository, fork_point(bot, pull), pull.head
    known = next((marked.data for _, marked in pulls.own_comments(pull, _KIND)), {})
    ours = next(
        (c for c in map(repository.read_commit, pull.commits) if f"\n{_TRAILER}:" in c.message),
        None,
    )
    left, changes = bot.check(head, fork)
    # GITHUB_TOKEN may not write workflows, so those are only listed.
    changes = [c for c in changes if not (forge.uses_job_token and is_workflow(c.path))]
    if ours or not _may_add(known, head, fork):
        changes = []
    if changes:
        ours = repository.read_commit(_add(bot, pull, changes))
        left, _ = bot.check(ours.sha, fork)
    if not (ours or left):
        pulls.remove_comment(bot, pull, _KIND)
        return Finished(pull, (), 0)
    data = {key: known[key] for key in ("on", "fork", "tries") if key in known}
    if ours and ours.parents[0] != known.get("on"):
        tries = known.get("tries", 0) if known.get("fork") == fork else 0
        data = {"on": ours.parents[0], "fork": fork, "tries": tries + 1}
    to_ignore = ours.author.email if ours and _stops_renovate(bot, pull, ours.author.email) else ""
    text = bot.templates.render("finish.md", commit=ours, findings=left, to_ignore=to_ignore)
    pulls.comment(bot, pull, _KIND, text, data)
    return Finished(pull, [change.path for change in changes], len(left))


def _may_add(known: Mapping[str, Any], head: str, fork: str) -> bool:
    was_removed_by_hand = known.get("on") == head
    return not (was_removed_by_hand or (known.get("fork") == fork and known["tries"] >= MOST_TRIES))


def _add(bot: Bot, pull: PullRequest, changes: Sequence[FileChange]) -> str:
    repository = bot.branches.repository
    message = commit_message(bot, "Finish the upgrade in the remaining files", _KIND)
    if pull.branch.startswith("dependabot/"):
        subject, _, rest = message.partition("\n")
        message = f"{subject}\n\n[dependabot skip]\n{rest}"
    tree = repository.write_tree(pull.head, files_of(changes))
    step = Step(tree, with_trailer(message, f"{_TRAILER}: {pull.head}"))
    return push_steps(bot, pull.branch, pull.head, [step])


def _stops_renovate(bot: Bot, pull: PullRequest, email: str) -> bool:
    if not pull.branch.startswith("renovate/"):
        return False
    files = bot.home.read([path for path in bot.home.paths if _RENOVATE_CONFIG.fullmatch(path)])
    return not any(isinstance(data, bytes) and email.encode() in data for data in files.values())
