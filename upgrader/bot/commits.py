"""The bot's commits, and how it tells them from anyone else's.

Names prove nothing: an amended commit keeps its author. So a trailer seals the commit's tree,
parents and message. Whoever amends, rebases or adds to it breaks the seal, and keeps the branch.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from upgrader.bot.context import Bot
from upgrader.bot.markers import VERSION, digest
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import RefusedError
from upgrader.git.branches import BranchMovedError
from upgrader.git.remote import RemoteBranches
from upgrader.git.repository import Identity
from upgrader.report import escape

SEAL = "Upgrader-Seal"

_SEALED = re.compile(rf"(?s)(.*)\n{SEAL}: v{VERSION} (\w+) (\w+)\s*")
_ENDS_IN_TRAILER = re.compile(r"\n([\w-]+: .+|\(cherry picked from .+)\Z")


@dataclass(frozen=True)
class Step:
    """A commit to be made."""

    tree: str
    message: str
    author: Identity | None = None


def commit_message(bot: Bot, title: str, rule_id: str) -> str:
    values = {"title": escape.title(title), "rule": rule_id}
    message = re.sub(r"\{(title|rule)\}", lambda name: values[name[1]], bot.settings.commit.message)
    return signed_off(bot, message)


def signed_off(bot: Bot, message: str) -> str:
    if bot.settings.commit.sign_off:
        return with_trailer(message, f"Signed-off-by: {bot.identity}")
    return message


def push_steps(bot: Bot, branch: str, base: str, steps: Sequence[Step], recipe: str) -> None:
    """Make the branch these commits on top of `base`. `recipe` is a digest of their origin."""

    def write(step: Step, parent: str) -> str:
        repository = bot.branches.repository
        return repository.write_commit(step.tree, [parent], step.message, bot.identity, step.author)

    head = _chain(write, base, steps, recipe)
    if bot.settings.commit.verified and not bot.dry_run:
        head = _signed(bot, head, base, steps, recipe)
    bot.move(branch, head)


def may_replace(bot: Bot, branch: str) -> bool:
    """Whether the branch is absent, merged as it stands, or as the bot left it."""
    tip = bot.branches.heads.get(branch)
    merged = any(pull.state == "merged" and pull.head == tip for pull in bot.pulls([branch]))
    return not tip or merged or bool(recipe_of(bot, branch))


def recipe_of(bot: Bot, branch: str) -> str | None:
    """What the bot made the branch from, or None if someone else has changed it since."""
    commit = bot.branches.repository.read_commit(bot.tip(branch))
    found = _SEALED.fullmatch(commit.message)
    if found and found[3] == digest(commit.tree, *commit.parents, found[1], found[2]):
        return found[2]
    return None


def _chain(write: Callable[[Step, str], str], base: str, steps: Sequence[Step], recipe: str) -> str:
    """The last commit's seal covers those below it too."""
    *earlier, last = steps
    parent = reduce(lambda head, step: write(step, head), earlier, base)
    seal = f"{SEAL}: v{VERSION} {recipe} {digest(last.tree, parent, last.message, recipe)}"
    return write(replace(last, message=with_trailer(last.message, seal) + "\n"), parent)


def _signed(bot: Bot, unsigned: str, base: str, steps: Sequence[Step], recipe: str) -> str:
    """The same commits as GitHub makes them, fetched, since only git can push with a lease."""
    forge, branches = bot.forge, bot.branches
    if not (isinstance(forge, GitHubForge) and isinstance(branches, RemoteBranches)):
        return unsigned

    def write(step: Step, parent: str) -> str:
        return forge.signed_commit(step.tree, parent, step.message)

    # The spare ref takes the trees to GitHub, and then makes its commits reachable for the fetch.
    with branches.spare_ref(unsigned) as ref:
        head = _chain(write, base, [_crediting(bot, step) for step in steps], recipe)
        try:
            forge.set_ref(ref, head)
        except RefusedError as error:
            if "does not exist" not in str(error):
                raise
            raise BranchMovedError(ref) from error  # a newer run took it for a killed run's
        branches.fetch([head], len(steps) + 1)
    return head


def _crediting(bot: Bot, step: Step) -> Step:
    """GitHub signs a commit only if it names no author."""
    if not step.author or step.author.email == bot.identity.email:
        return step
    return replace(step, message=with_trailer(step.message, f"Co-authored-by: {step.author}"))


def with_trailer(message: str, trailer: str) -> str:
    message = message.strip()
    return message + ("\n" if _ENDS_IN_TRAILER.search(message) else "\n\n") + trailer
