"""Who asked for which backport: by a label, a comment, or the rule's own list."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from upgrader.bot.context import Bot
from upgrader.bot.pulls import state_of
from upgrader.forge.model import PullRequest
from upgrader.rulebook.settings import BackportSettings

LONG_AGO = datetime.min.replace(tzinfo=UTC)

_COMMAND = re.compile(r"\s*/backport[ \t]+(?:to[ \t]+)?(.+)", re.IGNORECASE)
_MOST_TARGETS = 20


def label_targets(settings: BackportSettings, label: str) -> list[str]:
    for template in settings.label:
        before, _, after = map(re.escape, template.partition("{branch}"))
        if found := re.fullmatch(f"{before}(.+){after}", label, re.IGNORECASE):
            return _names(found[1])
    return []


def asked_for(bot: Bot, pull: PullRequest, may_ask: Callable[[str], bool]) -> dict[str, datetime]:
    """Each target, with when it was last asked for."""
    asks = [(name, LONG_AGO) for name in _listed(pull) if name != pull.base]
    for label in pull.labels:
        time = pull.labelled_at.get(label, LONG_AGO)
        asks += [(name, time) for name in label_targets(bot.settings.backport, label)]
    for comment in pull.comments:
        if (found := _COMMAND.match(comment.body)) and may_ask(comment.author):
            asks += [(name, comment.created_at) for name in _names(found[1])]
    # Labels ignore case, and branches do not.
    heads = bot.branches.heads
    spelled = {name.lower(): name for name in heads}
    asks = [(n if n in heads else spelled.get(n.lower(), n), time) for n, time in asks]
    return dict(sorted(asks))


def made_by_others(
    pull: PullRequest, target: str, recent: Iterable[PullRequest]
) -> PullRequest | None:
    """A backport among the recent pull requests, by the names that tools and people give them."""
    number = rf"(?:#|GH-|/pull/){pull.number}\b"
    in_branch = rf"(?i)(backport|cherry|\bbp\b).*[-/_]({pull.number}|{pull.merge_commit[:7]})\b"
    in_body = (
        rf"(?i)(back-?port|cherry.?pick)\w*( \w+){{0,4}}:?\s+\S*({number}|{pull.merge_commit[:7]})"
    )
    retitled = rf"(?i)\W*(backport\W*(to\W+)?)?{re.escape(target)}\W+{re.escape(pull.title)}"
    for other in recent:
        if other.base != target or other.number <= pull.number:
            continue
        if state := state_of(other):
            if pull.number in state.get("pulls", ()):
                return other
        elif (
            re.search(number, other.title)
            or re.fullmatch(retitled, other.title)
            or re.search(in_branch, other.branch)
            or re.search(in_body, other.body)
        ):
            return other
    return None


def _listed(pull: PullRequest) -> list[str]:
    state = state_of(pull)
    targets = state["rule"].get("backport", ()) if state.get("kind") == "upgrade" else ()
    return [target if isinstance(target, str) else target["branch"] for target in targets]


def _names(text: str) -> list[str]:
    return re.findall(r"[^\s,`]+", text)[:_MOST_TARGETS]
