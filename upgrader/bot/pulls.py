"""Open, update and close the bot's pull requests and comments, keeping what people changed.

Each function first compares, so it writes only a difference and can be repeated after a crash.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from upgrader.bot import boxes, markers
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.markers import Marked, digest
from upgrader.bot.ownership import may_replace
from upgrader.errors import UpgraderError
from upgrader.forge.model import MAX_BODY, MAX_TITLE, Comment, PullRequest, RefusedError, Routing
from upgrader.report import escape
from upgrader.report.markdown import size

_PULL = "pull"
_SPARE = 1000  # for the keys that are added to a marker later

NO_DRAFTS = (
    "GitHub refused a draft, so this is an ordinary pull request although it is not finished. "
    "Drafts need a public repository or a plan that has them (Settings > Billing and plans)."
)


@dataclass(frozen=True)
class Proposal:
    """A pull request as it should be. Its branch is pushed already."""

    branch: str
    base: str
    title: str
    template: str
    values: Mapping[str, Any]
    # For the marker, as JSON types. `kind` is `upgrade` or `backport`.
    # `waits` says why its content may not be merged unattended, and is empty if it may.
    data: Mapping[str, Any]
    draft: bool = False
    routing: Routing = field(default_factory=Routing)


def state_of(pull: PullRequest) -> Mapping[str, Any]:
    """The marker's data. Anyone can copy a marker, so it counts only in the bot's own.

    Other tools act as `github-actions[bot]` too, and some copy the text of what they backport.
    """
    is_own = pull.mine and pull.branch.startswith(PREFIX)
    return markers.read(_PULL, pull.body).data if is_own else {}


def text_of(pull: PullRequest) -> str:
    return markers.read(_PULL, pull.body).text


def as_printed(pull: PullRequest) -> str:
    """For one that a local or dry run has not opened."""
    return f"\n# {pull.title}\n\n{text_of(pull)}\n"


def publish(bot: Bot, proposal: Proposal) -> PullRequest:
    """Open the pull request, or bring the bot's open one up to date."""
    earlier = bot.open_pull(proposal.branch)
    pull = earlier or _open(bot, proposal)
    if bot.dry_run or not pull.mine:
        return pull
    known = state_of(pull)
    if known.get("unrouted"):  # only once, so a label that a person removes stays off
        refusals = bot.forge.route(pull, proposal.routing)
        bot.warnings += [f"#{pull.number}: {refusal}" for refusal in refusals]
    turned = known.get("draft", proposal.draft) != proposal.draft
    if turned and pull.draft != proposal.draft and not pull.draft_chosen:
        try:
            bot.forge.set_draft(pull, proposal.draft)
            pull = replace(pull, draft=proposal.draft)
        except RefusedError as error:
            bot.warnings.append(f"#{pull.number}: {NO_DRAFTS if proposal.draft else error}")
    wanted = _written(bot, proposal, pull)
    if wanted.title != pull.title or state_of(wanted) != known or boxes.ticked(text_of(pull)):
        seen = set(boxes.ticked(pull.body))
        pull = _reread(bot, pull) if earlier else pull
        # A box that was ticked during this run must stay so for the next.
        if pull.state == "open" and seen.issuperset(boxes.ticked(pull.body)):
            pull = _written(bot, proposal, pull)
            bot.forge.edit_pull(pull)
    return bot.remember(pull)


def close(bot: Bot, pull: PullRequest, reason: str) -> PullRequest:
    """The marker records, in the same request, that it was not a person who closed it."""
    pull = comment(bot, pull, "note", bot.templates.render("note.md", closed=True, reason=reason))
    if (pull := _reread(bot, pull)).state != "open":
        return bot.remember(pull)
    pull = _close(bot, pull, {"closed": True})
    tidy(bot, pull.branch)
    return pull


def end(bot: Bot, pull: PullRequest, **data: Any) -> None:
    """Close it if it is open, at a person's wish, and record these values in its marker."""
    if (pull := _reread(bot, pull)).state != "merged":
        _close(bot, pull, data)


def tidy(bot: Bot, branch: str) -> None:
    """Delete the branch of a pull request that has ended, unless that would lose someone's work."""
    last = next(iter(bot.pulls([branch])), None)
    if not last or last.state == "open" or last.head != bot.branches.heads.get(branch):
        return
    # A person who restores a deleted branch wants it.
    if state_of(last) and not last.branch_deleted and may_replace(bot, branch):
        bot.move(branch, None)


def _close(bot: Bot, pull: PullRequest, data: Mapping[str, Any]) -> PullRequest:
    marked = markers.read(_PULL, pull.body)
    body = markers.write(_PULL, replace(marked, data={**marked.data, **data}))
    pull = replace(pull, body=body, state="closed")
    if not bot.dry_run:
        bot.forge.edit_pull(pull)
    return bot.remember(pull)


def own_comments(pull: PullRequest, kind: str) -> list[tuple[Comment, Marked]]:
    start = f"<!-- upgrader:{kind} "
    mine = [each for each in pull.comments if each.mine and each.body.startswith(start)]
    return [(each, markers.read(kind, each.body)) for each in mine]


def comment(
    bot: Bot, pull: PullRequest, kind: str, text: str, data: Mapping[str, Any] | None = None
) -> PullRequest:
    """Keep exactly one comment of this kind. Returns the pull request with it."""
    if bot.dry_run:
        return pull
    body = markers.write(kind, Marked({"kind": kind, **(data or {})}, text))
    if not own_comments(pull, kind):
        pull = replace(pull, comments=bot.forge.add_comment(pull.number, body))
    comments = {each.id: each for each in pull.comments}
    # Two runs at once can both post. Both then agree that the older comment stays.
    for index, (each, _) in enumerate(own_comments(pull, kind)):
        if index:
            bot.forge.delete_comment(pull.number, comments.pop(each.id))
        elif digest(each.body) != digest(body):
            bot.forge.edit_comment(pull.number, each, body)
            comments[each.id] = replace(each, body=body)
    return replace(pull, comments=tuple(comments.values()))


def remove_comment(bot: Bot, pull: PullRequest, kind: str) -> None:
    for each, _ in () if bot.dry_run else own_comments(pull, kind):
        bot.forge.delete_comment(pull.number, each)


def note(bot: Bot, pull: PullRequest, reason: str) -> None:
    """Say what keeps the bot from looking after the pull request."""
    text = bot.templates.render("note.md", closed=False, reason=reason)
    bot.remember(comment(bot, bot.current(pull), "note", text))


def _reread(bot: Bot, pull: PullRequest) -> PullRequest:
    """With what others have done since the run began, as an edit replaces all of it."""
    now = next((p for p in bot.forge.pulls_from([pull.branch]) if p.number == pull.number), pull)
    return replace(pull, title=now.title, body=now.body, state=now.state)


def _open(bot: Bot, proposal: Proposal) -> PullRequest:
    head = bot.branches.heads.get(proposal.branch, "")
    blank = PullRequest(0, "", "", proposal.branch, proposal.base, head, draft=proposal.draft)
    pull = _written(bot, proposal, blank, unrouted=proposal.routing != Routing())
    if not bot.dry_run:
        pull = bot.forge.open_pull(pull)
    if proposal.draft and not pull.draft:
        bot.warnings.append(f"#{pull.number}: {NO_DRAFTS}")
    return bot.remember(pull)


def _written(bot: Bot, proposal: Proposal, pull: PullRequest, **extra: bool) -> PullRequest:
    """The pull request with the proposal's title and text, except where a person wrote theirs."""
    old = markers.read(_PULL, pull.body)
    title = escape.title(proposal.title)[:MAX_TITLE].strip()
    data = {**proposal.data, "title": title, "draft": proposal.draft}
    data |= {key: True for key, value in extra.items() if value}
    room = MAX_BODY - _SPARE - size(markers.write(_PULL, replace(old, data=data, text="")))
    if room < 0:
        raise UpgraderError("the rule and the description exceed GitHub's limit. Split the rule.")
    if pull.body and digest(boxes.unticked(old.text)) != old.data.get("text"):
        text, data["text"] = boxes.unticked(old.text), "edited"
    else:
        text = bot.templates.render(proposal.template, room, **proposal.values)
        data["text"] = digest(text)
    if pull.title not in ("", old.data.get("title")):
        title = pull.title
    return replace(pull, title=title, body=markers.write(_PULL, replace(old, data=data, text=text)))
