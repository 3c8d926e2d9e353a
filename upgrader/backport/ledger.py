"""The one comment on the original pull request, with a section for each target.

It also spares the sweep from working a result out twice. Deleting it loses nothing.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from upgrader.backport.model import Backport, Outcome, person_behind
from upgrader.bot import pulls
from upgrader.bot.context import Bot
from upgrader.forge.model import PullRequest
from upgrader.report.markdown import ROOM

_KIND = "backports"
_BETWEEN = "<!-- upgrader:next -->"


@dataclass(frozen=True)
class Entry:
    outcome: str
    forecast: bool
    asked: str  # when, in ISO 8601
    inputs: str  # a digest of what the outcome rests on
    text: str = ""


def read(pull: PullRequest) -> dict[str, Entry]:
    for _, marked in pulls.own_comments(pull, _KIND)[:1]:
        sections = zip(marked.data.get("targets", ()), marked.text.split(_BETWEEN), strict=False)
        return {name: Entry(**fields, text=text.strip()) for (name, fields), text in sections}
    return {}


def entry_for(bot: Bot, pull: PullRequest, result: Backport, asked: str, inputs: str) -> Entry:
    mention = (
        person_behind(pull) if result.outcome is Outcome.CONFLICT and not result.forecast else ""
    )
    text = bot.templates.render("backport-result.md", ROOM // 12, backport=result, mention=mention)
    return Entry(result.outcome.value, result.forecast, asked, inputs, text)


def write(bot: Bot, pull: PullRequest, entries: Mapping[str, Entry]) -> None:
    if entries == (known := read(pull)):
        return
    # An edit notifies nobody, so a new conflict is posted anew.
    if not entries or _conflicts(entries) - _conflicts(known):
        pulls.remove_comment(bot, pull, _KIND)
        own = [comment for comment, _ in pulls.own_comments(pull, _KIND)]
        pull = replace(pull, comments=tuple(c for c in pull.comments if c not in own))
    if names := sorted(entries):
        fields = [{k: v for k, v in asdict(entries[n]).items() if k != "text"} for n in names]
        text = f"\n\n{_BETWEEN}\n\n".join(entries[name].text for name in names)
        data = {"targets": list(zip(names, fields, strict=True))}
        pulls.comment(bot, pull, _KIND, text, data)


def _conflicts(entries: Mapping[str, Entry]) -> set[str]:
    return {n for n, e in entries.items() if e.outcome == Outcome.CONFLICT and not e.forecast}
