"""Make the bot's commits. `ownership.py` tells them from anyone else's."""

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
COMMANDS = "Upgrader-Commands"

_ENDS_IN_TRAILER = re.compile(r"\n([\w-]+: .+|\(cherry picked from .+)\Z")


@dataclass(frozen=True)
class Step:
    """A commit to be made."""

    tree: str
    message: str
    author: Identity | None = None
    merges: str = ""  # its second parent

    def parents(self, first: str) -> list[str]:
        return [first, self.merges] if self.merges else [first]


def commit_message(bot: Bot, title: str, rule_id: str) -> str:
    values = {"title": escape.title(title), "rule": rule_id}
    message = re.sub(r"\{(title|rule)\}", lambda name: values[name[1]], bot.settings.commit.message)
    return signed_off(bot, message)


def signed_off(bot: Bot, message: str) -> str:
    if bot.settings.commit.sign_off:
        return with_trailer(message, f"Signed-off-by: {bot.identity}")
    return message


def with_commands(message: str, comments: Sequence[int]) -> str:
    """Name the comments whose commands the commit carries out, so that none is repeated."""
    trailer = f"{COMMANDS}: {' '.join(map(str, comments))}"
    return with_trailer(message, trailer) if comments else message


def push_steps(bot: Bot, branch: str, base: str, steps: Sequence[Step], recipe: str = "") -> str:
    """Make the branch these commits on top of `base`, and return the last.

    `recipe` is a digest of their origin. Without it they get no seal, and are never rebuilt.
    """

    def write(step: Step, parent: str) -> str:
        repository = bot.branches.repository
        return repository.write_commit(
            step.tree, step.parents(parent), step.message, bot.identity, step.author
        )

    head = _chain(write, base, steps, recipe)
    if bot.settings.commit.verified and not bot.dry_run:
        head = _signed(bot, head, base, steps, recipe)
    bot.move(branch, head)
    return head


def _chain(write: Callable[[Step, str], str], base: str, steps: Sequence[Step], recipe: str) -> str:
    """The last commit's seal covers those below it too."""
    *earlier, last = steps
    parent = reduce(lambda head, step: write(step, head), earlier, base)
    seal = f"{SEAL}: v{VERSION} {recipe} {digest(last.tree, parent, last.message, recipe)}"
    message = with_trailer(last.message, seal) if recipe else last.message
    return write(replace(last, message=f"{message}\n"), parent)


def _signed(bot: Bot, unsigned: str, base: str, steps: Sequence[Step], recipe: str) -> str:
    """The same commits as GitHub makes them, fetched, since only git can push with a lease."""
    forge, branches = bot.forge, bot.branches
    if not (isinstance(forge, GitHubForge) and isinstance(branches, RemoteBranches)):
        return unsigned

    def write(step: Step, parent: str) -> str:
        return forge.signed_commit(step.tree, step.parents(parent), step.message)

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
