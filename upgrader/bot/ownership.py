"""Whose work a branch holds, and where it left its base.

Names prove nothing: an amended commit keeps its author. So a trailer seals the tree, parents and
message of the bot's commit. GitHub's "Update branch" adds no work, so it counts as no change.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from upgrader.bot.commits import COMMANDS, SEAL
from upgrader.bot.context import Bot
from upgrader.bot.markers import VERSION, digest
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.git.pick import Picked, pick
from upgrader.git.repository import Commit
from upgrader.plan.model import FileChange
from upgrader.plan.total import files_of

_SEALED = re.compile(rf"(?s)(.*)\n{SEAL}: v{VERSION} (\w+) (\w+)\s*")


def recipe_for(changes: Iterable[FileChange], message: str) -> str:
    """The same for the same edits, wherever in their files a moving base has put them."""
    edits = []
    changes = list(changes)
    before = {change.path: change.old for change in changes if not change.is_created}
    # As git stores it, a rename is one path that goes and one that comes.
    for path, after in sorted(files_of(changes).items()):
        old, new = (Counter((data or b"").splitlines()) for data in (before.get(path), after))
        edits.append((path, sorted((old - new).items()), sorted((new - old).items())))
    return digest(message, edits)


def recipe_of(bot: Bot, branch: str) -> str | None:
    """What the bot made the branch from, or None if it holds someone else's work."""
    tip = bot.branches.repository.read_commit(bot.tip(branch))
    if recipe := _sealed(tip):
        return recipe
    pull = next((each for each in bot.pulls([branch]) if each.head == tip.sha), None)
    if not (pull and (chain := _chain(bot, pull))):
        return None
    commit = chain.pop()
    while len(commit.parents) == 2 and chain and _only_updates(bot, commit, chain):
        commit = chain.pop()
    return _sealed(commit) or (None if chain else _rebased(bot, commit))


def may_replace(bot: Bot, branch: str) -> bool:
    """Whether the branch is absent, merged as it stands, or holds only the bot's work."""
    tip = bot.branches.heads.get(branch)
    merged = any(pull.state == "merged" and pull.head == tip for pull in bot.pulls([branch]))
    return not tip or merged or bool(recipe_of(bot, branch))


def fork_point(bot: Bot, pull: PullRequest) -> str:
    """The newest commit of the base that the pull request's branch holds."""
    if chain := _chain(bot, pull):
        return _fork_of(chain)
    assert isinstance(bot.forge, GitHubForge)  # no other forge keeps pull requests
    fork = bot.forge.merge_base(bot.tip(pull.base), pull.head)
    bot.branches.fetch([fork])
    return fork


def merged_with_base(bot: Bot, pull: PullRequest, fork: str) -> Picked:
    repository = bot.branches.repository
    whole = replace(repository.read_commit(bot.tip(pull.branch)), parents=(fork,))
    return pick(repository, whole, bot.tip(pull.base))


def commands_done(bot: Bot, pull: PullRequest) -> set[int]:
    """The ids of the comments whose commands a commit of the branch has carried out."""
    bot.branches.fetch(shas := [*pull.commits, pull.head])
    messages = "\n".join(bot.branches.repository.read_commit(sha).message for sha in shas)
    return set(map(int, " ".join(re.findall(rf"(?m)^{COMMANDS}: ([0-9 ]+)$", messages)).split()))


def _sealed(commit: Commit) -> str | None:
    found = _SEALED.fullmatch(commit.message)
    if found and found[3] == digest(commit.tree, *commit.parents, found[1], found[2]):
        return found[2]
    return None


def _chain(bot: Bot, pull: PullRequest) -> list[Commit]:
    """The pull request's commits, oldest first. Empty unless they form one line."""
    bot.branches.fetch(pull.commits)
    chain, sha = [], pull.head
    while sha in pull.commits and (commit := bot.branches.repository.read_commit(sha)).parents:
        chain.append(commit)
        sha = commit.parents[0]
    return chain[::-1] if len(chain) == len(pull.commits) else []


def _fork_of(chain: list[Commit]) -> str:
    return next((c.parents[1] for c in chain[::-1] if len(c.parents) > 1), chain[0].parents[0])


def _only_updates(bot: Bot, merge: Commit, below: list[Commit]) -> bool:
    """Whether a merge of the base is exactly what git makes by itself."""
    repository = bot.branches.repository
    picked = pick(repository, replace(below[-1], parents=(_fork_of(below),)), merge.parents[1])
    return not picked.conflicts and picked.tree == merge.tree


def _rebased(bot: Bot, commit: Commit) -> str | None:
    """A rebase breaks the seal, but the commit still makes the edits that its recipe names."""
    if not (found := _SEALED.fullmatch(commit.message)) or len(commit.parents) != 1:
        return None
    listing = ("diff-tree", "-r", "-z", "--name-only", commit.parents[0], commit.sha)
    paths = bot.branches.repository.git(*listing).split("\0")[:-1]
    old, new = (bot.files(sha, paths) for sha in (commit.parents[0], commit.sha))
    changes = [FileChange(path, old.get(path, b""), new.get(path, b"")) for path in paths]
    message = re.sub(rf"\n{COMMANDS}: .*", "", found[1])
    return found[2] if recipe_for(changes, message) == found[2] else None
