"""Collect what people have asked for on a pull request, and reply to each comment once.

The work comes first and the reply last, so a killed run loses no command. The commit that carries a
command out names its comment, so the next run only replies, and repeats nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from upgrader.bot import boxes, pulls
from upgrader.bot.answers.choices import Choice
from upgrader.bot.answers.commands import Command, commands_in
from upgrader.bot.context import Bot
from upgrader.bot.markers import digest
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import Comment, PullRequest

MOST_PER_RUN = 20  # comments of one pull request
RECENT = timedelta(days=14)  # on a closed pull request, older commands are history


@dataclass(frozen=True)
class Order:
    """The commands of one comment. All of them are carried out, or none."""

    comment: Comment
    commands: Sequence[Command]

    def says(self, verb: str) -> Command | None:
        return next((command for command in self.commands if command.verb == verb), None)


@dataclass(frozen=True)
class Orders:
    """What people with write access have asked for, and is not done yet."""

    comments: Sequence[Order] = ()
    ticks: Sequence[str] = ()
    choices: Mapping[str, Choice] = field(default_factory=dict)  # those that the verdict offers
    read_up_to: int = 0  # the id of the last command. Deleting a reply must not repeat one
    refresh: bool = False  # it was red only because its base was, and the base is green now


def collect(bot: Bot, forge: GitHubForge, pull: PullRequest) -> Orders:
    """Replies at once to whatever needs no work: help, mistakes, and people who may not ask."""
    read_up_to, orders = pulls.state_of(pull).get("commands", 0), []
    found = [Order(each, commands_in(each.body)) for each in pull.comments if each.id > read_up_to]
    unanswered = 0
    for order in (each for each in found if each.commands):
        comment = order.comment
        is_history = pull.state != "open" and comment.created_at < forge.api.now - RECENT
        if not (is_history or pulls.own_comments(pull, f"reply-{comment.id}")):
            if (unanswered := unanswered + 1) > MOST_PER_RUN:
                break
            orders += [order] if _needs_work(bot, forge, pull, order) else []
        read_up_to = comment.id
    ticks, choices = _ticks(bot, pull) if pull.state == "open" else ([], {})
    return Orders(orders, ticks, choices, read_up_to)


def reply(bot: Bot, pull: PullRequest, to: Order | str, outcome: str, **values: Any) -> None:
    """`to` is a comment's order, or a name for the ticks that are answered."""
    order = to if isinstance(to, Order) else None
    is_upgrade = pulls.state_of(pull).get("kind") == "upgrade"
    text = bot.templates.render(
        "reply.md", order=order, outcome=outcome, is_upgrade=is_upgrade, **values
    )
    kind = f"reply-{order.comment.id if order else digest(to)}"
    bot.remember(pulls.comment(bot, bot.current(pull), kind, text))


def refuse(bot: Bot, pull: PullRequest, orders: Sequence[Order], reason: str) -> None:
    for order in orders:
        reply(bot, pull, order, "refused", reason=reason)


def untick_verdict(bot: Bot, pull: PullRequest) -> None:
    for _, marked in pulls.own_comments(pull, "checks")[:1]:
        if boxes.ticked(marked.text):
            text = boxes.unticked(marked.text)
            bot.remember(pulls.comment(bot, bot.current(pull), "checks", text, marked.data))


def _needs_work(bot: Bot, forge: GitHubForge, pull: PullRequest, order: Order) -> bool:
    if not forge.can_write(order.comment.author):
        reply(bot, pull, order, "forbidden")
    elif unknown := order.says(""):
        reply(bot, pull, order, "help", unknown=unknown.line)
    elif all(command.verb == "help" for command in order.commands):
        reply(bot, pull, order, "help", unknown="")
    else:
        return True
    return False


def _ticks(bot: Bot, pull: PullRequest) -> tuple[list[str], dict[str, Choice]]:
    texts, choices = {pull.node_id: pull.body}, {}
    for comment, marked in pulls.own_comments(pull, "checks")[:1]:
        texts[comment.node_id] = marked.text
        choices = {c.key: c for c in map(Choice.from_data, marked.data.get("choices", ()))}
    ticks = []
    for node_id, text in texts.items():
        if not (names := boxes.ticked(text)):
            continue
        if outsiders := boxes.outsiders(bot, node_id):
            reply(bot, pull, f"{outsiders} {names}", "forbidden")
        else:
            ticks += names
    return ticks, choices
