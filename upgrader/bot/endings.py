"""Pull requests that have ended: say what a close means, take it back, and delete the branch."""

from collections.abc import Sequence

from upgrader.bot import pulls
from upgrader.bot.answers import orders as replies
from upgrader.bot.answers.orders import RECENT, Order
from upgrader.bot.context import Bot
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest


def obey(bot: Bot, pull: PullRequest, orders: Sequence[Order]) -> list[Order]:
    """Carry out `ignore`, and every command on a pull request that has ended. Returns the rest."""
    rest = []
    is_upgrade = pulls.state_of(pull).get("kind") == "upgrade"
    for order in orders:
        pull = bot.current(pull)
        if pull.state == "merged":
            replies.refuse(bot, pull, [order], "this pull request is merged.")
        elif is_upgrade and (command := order.says("ignore")):
            scope = command.value.lower().replace("dependency", "always") or "version"
            pulls.end(bot, pull, ignored=scope, closed=False, again=False)
            replies.reply(bot, pull, order, "ignored", scope=scope)
        elif pull.state == "open":
            rest.append(order)
        elif is_upgrade and order.says("recreate"):
            pulls.end(bot, pull, ignored="", closed=True, again=True)
            replies.reply(bot, pull, order, "again")
        else:
            advice = "`/upgrader recreate` proposes it again." if is_upgrade else "Reopen it first."
            replies.refuse(bot, pull, [order], f"this pull request is closed. {advice}")
    if rest and bot.current(pull).state != "open":  # a later comment closed it
        replies.refuse(bot, pull, rest, "this pull request is closed.")
        return []
    return rest


def acknowledge(bot: Bot, forge: GitHubForge, pull: PullRequest) -> None:
    """Tell whoever closed a pull request what follows from that, and how to undo it."""
    state = pulls.state_of(pull)
    is_recent = pull.closed_at and pull.closed_at > forge.api.now - RECENT
    is_declined = not (state.get("closed") or state.get("ignored") or pull.closed_by_deletion)
    if pull.state != "closed" or not (state and is_recent and is_declined):
        return
    is_said = any(marked.data.get("declined") for _, marked in pulls.own_comments(pull, "note"))
    if len(pulls.own_comments(pull, "note")) > 1 or not is_said:
        text = bot.templates.render("declined.md", state=state, base=pull.base)
        bot.remember(pulls.comment(bot, pull, "note", text, {"declined": True}))
