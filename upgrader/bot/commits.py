"""The bot's commits, and how it tells them from anyone else's.

Names prove nothing: an amended commit keeps its author. So a trailer seals the commit's tree,
parents and message. Whoever amends, rebases or adds to it breaks the seal, and keeps the branch.
"""

import re
from collections.abc import Sequence

from upgrader.bot.context import Bot
from upgrader.bot.markers import VERSION, digest
from upgrader.forge.github import GitHubForge
from upgrader.git.repository import Identity
from upgrader.plan.model import FileChange
from upgrader.report import escape

_SEAL = re.compile(rf"(?s)(.*)\nUpgrader-Seal: v{VERSION} (\w+) (\w+)\s*")
_ENDS_IN_TRAILER = re.compile(r"\n([\w-]+: .+|\(cherry picked from .+)\Z")


def commit_message(bot: Bot, title: str, rule_id: str) -> str:
    values = {"title": escape.title(title), "rule": rule_id}
    message = re.sub(r"\{(title|rule)\}", lambda name: values[name[1]], bot.settings.commit.message)
    return signed_off(bot, message)


def signed_off(bot: Bot, message: str) -> str:
    if bot.settings.commit.sign_off:
        return with_trailer(message, f"Signed-off-by: {bot.identity}")
    return message


def sealed_commit(
    bot: Bot, tree: str, parent: str, message: str, recipe: str, author: Identity | None = None
) -> str:
    """`recipe` is a digest of what the commit was made from. It covers the commits below too."""
    message = _sealed(tree, parent, message, recipe)
    return bot.branches.repository.write_commit(tree, [parent], message, bot.identity, author)


def commit_changes(
    bot: Bot, parent: str, changes: Sequence[FileChange], message: str, recipe: str
) -> str:
    repository = bot.branches.repository
    tree = repository.write_tree(parent, {change.path: change.new for change in changes})
    if bot.dry_run or not (bot.settings.commit.verified and isinstance(bot.forge, GitHubForge)):
        return sealed_commit(bot, tree, parent, message, recipe)
    modes = repository.modes(parent)
    files = [(change.path, modes.get(change.path, "100644"), change.new) for change in changes]
    base_tree, message = repository.read_commit(parent).tree, _sealed(tree, parent, message, recipe)
    commit = bot.forge.signed_commit(parent, base_tree, files, message)
    bot.branches.fetch([commit])  # it is pushed like any other, since only git has a lease
    return commit


def recipe_of(bot: Bot, branch: str) -> str | None:
    """What the bot made the branch from, or None if someone else has changed it since."""
    commit = bot.branches.repository.read_commit(bot.tip(branch))
    found = _SEAL.fullmatch(commit.message)
    if found and found[3] == digest(commit.tree, *commit.parents, found[1], found[2]):
        return found[2]
    return None


def _sealed(tree: str, parent: str, message: str, recipe: str) -> str:
    seal = digest(tree, parent, message, recipe)
    return with_trailer(message, f"Upgrader-Seal: v{VERSION} {recipe} {seal}") + "\n"


def with_trailer(message: str, trailer: str) -> str:
    message = message.strip()
    return message + ("\n" if _ENDS_IN_TRAILER.search(message) else "\n\n") + trailer
