"""Look after an open pull request: its verdict comment, and reruns and merging if asked for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from upgrader import __version__
from upgrader.bot import boxes, inherited, merging, pulls
from upgrader.bot.answers.choices import Choice
from upgrader.bot.checks import CheckVerdict, about_this_project, judge
from upgrader.bot.context import Bot
from upgrader.bot.culprits import Culprit
from upgrader.bot.describe import place
from upgrader.bot.markers import digest
from upgrader.bot.revision import place_of
from upgrader.bot.verdict import State
from upgrader.forge.checks import CheckReader
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, RefusedError
from upgrader.report.markdown import Templates
from upgrader.rulebook.amend import Answer

MOST_OFFERS = 5  # lines with boxes, whose answers must fit in the marker

_MERGE_NOTE = "\n\n<!-- upgrader:merge -->\n"  # what follows is not part of the verdict


@dataclass(frozen=True)
class Watched:
    pull: PullRequest
    state: State
    merge: str = ""  # `merged`, `queued`, or why auto-merge waits


@dataclass(frozen=True)
class _Report:
    """The verdict comment. Its marker spares later runs from reading the checks again."""

    text: str
    data: Mapping[str, Any]

    @property
    def state(self) -> State:
        return State(self.data["state"])


def watch(bot: Bot, forge: GitHubForge, pull: PullRequest, may_merge: bool) -> Watched:
    """`may_merge` says that the pull request is known to be up to date with its rule."""
    if pull.head != bot.branches.heads.get(pull.branch):
        pull = forge.pull(pull.number)
    if pull.head != bot.branches.heads.get(pull.branch):
        return Watched(pull, State.NONE)  # GitHub has yet to notice the push
    report, verdict = _remembered(bot, forge, pull), None
    if report is None:
        verdict = judge(forge, pull)
        if _rerun(bot, forge, verdict):
            verdict = judge(forge, forge.pull(pull.number))
        report, pull = _report(bot, verdict), verdict.pull
    data = {key: value for key, value in report.data.items() if key != "inherited"}
    memo = inherited.memo(bot, forge, pull, verdict)
    report = replace(report, data=data | ({"inherited": memo} if memo else {}))
    wanted = may_merge and report.state is State.PASSED and merging.is_wanted(bot, pull)
    waits = ""
    if wanted:
        waits = merging.obstacle(bot, forge, pull) or report.data.get("unproven", "")
    if wanted and not waits and (waits := merging.lacking_evidence(bot, forge, pull)):
        # What the repository normally runs can change, so it is read again after a day.
        expires = (forge.api.now + timedelta(days=1)).isoformat()
        report = replace(report, data={**report.data, "unproven": waits, "expires": expires})
    text = report.text
    if waits and waits != merging.QUEUED:
        text += _MERGE_NOTE + bot.templates.render("merge.md", reason=waits)
    if not (verdict and _was_just_ticked(forge, pull)):
        pull = pulls.comment(bot, pull, "checks", text, report.data)
    bot.remember(pull)
    if wanted and not waits:
        waits = merging.merge(bot, forge, pull)
        if waits == merging.MERGED:
            bot.remember(replace(pull, state="merged"))
    return Watched(pull, report.state, waits)


def verdict_text(
    templates: Templates,
    url: str,
    verdict: CheckVerdict,
    choices: Mapping[Culprit, list[Choice]] | None = None,
) -> str:
    link = partial(place, url, verdict.pull.head)
    return templates.render(
        "checks.md", verdict=verdict, place=link, box=boxes.box, choices=choices or {}
    )


def _was_just_ticked(forge: GitHubForge, pull: PullRequest) -> bool:
    """A box that was ticked during this run must stay so for the next."""
    for comment, _ in pulls.own_comments(pull, "checks")[:1]:
        if boxes.MARK in comment.body:
            now = "".join(c.body for c in forge.comments(pull.number) if c.id == comment.id)
            return not set(boxes.ticked(now)) <= set(boxes.ticked(comment.body))
    return False


def _ways_out(culprit: Culprit) -> list[Choice]:
    written, found = culprit.written, []
    if not written.before:
        return []
    topic = f"{written.path} {written.before}"
    if culprit.mended:
        swap = Answer("also", {"replace": written.before, "with": culprit.mended})
        found.append(Choice(f"Use `{culprit.missing.nearest}`", (swap,), topic))
    keep = Answer("keep", place_of(written.path, written.before))
    return [*found, Choice(f"Keep the old line, `{written.before}`", (keep,), topic)]


def _inputs(bot: Bot, pull: PullRequest) -> str:
    return digest(pull.activity, pull.base, bot.settings.reruns, __version__)


def _remembered(bot: Bot, forge: GitHubForge, pull: PullRequest) -> _Report | None:
    """The comment, if nothing that it rests on has changed."""
    comments = pulls.own_comments(pull, "checks")
    data = comments[0][1].data if len(comments) == 1 else {}
    if not pull.activity or data.get("inputs") != _inputs(bot, pull):
        return None
    if data.get("expires") and datetime.fromisoformat(data["expires"]) <= forge.api.now:
        return None
    return _Report(comments[0][1].text.partition(_MERGE_NOTE.strip())[0].strip(), data)


def _report(bot: Bot, verdict: CheckVerdict) -> _Report:
    if verdict.unreadable:
        lacking = ", ".join(verdict.unreadable)
        bot.warnings.append(
            f"#{verdict.pull.number}: give the token '{lacking}' to see all checks."
        )
    data: dict[str, Any] = {
        "state": verdict.state.value,
        "inputs": "" if verdict.unreadable else _inputs(bot, verdict.pull),
        "expires": verdict.expires and verdict.expires.isoformat(),
    }
    is_upgrade = pulls.state_of(verdict.pull).get("kind") == "upgrade"
    choices = {c: _ways_out(c) for each in verdict.failures for c in each.culprits if is_upgrade}
    choices = dict([*choices.items()][:MOST_OFFERS])
    if offered := [asdict(choice) for each in choices.values() for choice in each]:
        data["choices"] = offered
    text = verdict_text(bot.templates, bot.forge.url, about_this_project(bot, verdict), choices)
    return _Report(text, data)


def _rerun(bot: Bot, forge: GitHubForge, verdict: CheckVerdict) -> bool:
    """GitHub counts the attempts, so the bound holds across runs of the bot."""
    jobs = [job for f in verdict.failures if f.on_base != "fails" for job in f.jobs if job.check]
    runs = {job.run for job in jobs if job.run and job.run.result in ("failure", "timed_out")}
    started = False
    for run in () if bot.dry_run else sorted(runs, key=lambda run: run.id):
        if run.attempt <= bot.settings.reruns:
            try:
                CheckReader(forge).rerun(run)
                started = True
            except RefusedError as error:
                bot.warnings.append(f"#{verdict.pull.number}: could not rerun {run.name}. {error}")
    return started
