"""One issue that shows every upgrade and offers more. Its ticked boxes are its only state."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from upgrader.bot import boxes, markers
from upgrader.bot.checks import deprecations
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.jobs import rule_file
from upgrader.bot.reconcile import Outcome, RuleResult
from upgrader.bot.watch import Watched
from upgrader.catalog.catalog import Catalog
from upgrader.check.inventory import Standing, Stock, take_inventory
from upgrader.check.offers import Offer, offers_for
from upgrader.errors import UpgraderError
from upgrader.forge import issues
from upgrader.forge.github import GitHubForge
from upgrader.forge.issues import Issue, Survey
from upgrader.forge.model import MAX_BODY, PullRequest
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.report.escape import Markdown
from upgrader.report.markdown import ROOM, size

TITLE = "Upgrade dashboard"

_KIND = "dashboard"
_MARKER = f"<!-- upgrader:{_KIND} "
_INLINE = re.compile(
    r"[\w./:-]+@[\w.,<>=!-]+(?:\+carry)?(?<!\.yml)(?<!\.yaml)(?<!\.json)", re.ASCII | re.I
)
_COMMAND = re.compile(r"The `([a-z-]+)` command is (?:deprecated|disabled)")
_COMMANDS_RULE = "workflow-commands"
_OUTSIDER = "(someone without write access)"
_FINISHED = (Outcome.DONE, Outcome.CLOSED)


@dataclass(frozen=True)
class Row:
    result: RuleResult
    merged: PullRequest | None
    backports: Sequence[PullRequest]


def read(bot: Bot) -> Survey | None:
    if not (bot.settings.dashboard and isinstance(bot.forge, GitHubForge)):
        return None
    survey = issues.survey(bot.forge, _MARKER, with_recent=bool(bot.settings.backport.limit))
    if not survey.has_issues:
        bot.warnings.append("issues are turned off here, so there is no dashboard.")
        return None
    return _vetted(bot, survey)


def ticked(survey: Survey) -> list[str]:
    """Ids of rules to retry, and inline rules to start."""
    return boxes.ticked("\n".join(issue.body for issue in survey.issues if issue.is_open))


def _vetted(bot: Bot, survey: Survey) -> Survey:
    """Without the ticks of people who lack write access."""

    def vet(issue: Issue) -> Issue:
        is_own = issue.editor == bot.forge.identity().name
        if is_own or not (issue.is_open and boxes.ticked(issue.body)):
            return issue
        if not (outsiders := boxes.outsiders(bot, issue.node_id)):
            return issue
        bot.warnings.append(f"{outsiders[0]} has no write access, so their ticks do not count.")
        return replace(issue, body=boxes.unticked(issue.body), editor=_OUTSIDER)

    return replace(survey, issues=tuple(map(vet, survey.issues)))


def starts(survey: Survey) -> list[str]:
    return [name for name in ticked(survey) if _INLINE.fullmatch(name) or name == _COMMANDS_RULE]


def update(
    bot: Bot, survey: Survey, results: Sequence[RuleResult], watched: Mapping[str, Watched]
) -> None:
    if bot.dry_run or not isinstance(bot.forge, GitHubForge):
        return
    handled = ticked(survey)
    values = _values(bot, survey, results, watched)
    waiting = _waiting(bot, handled, results)

    def body(old: str, ticks: Sequence[str]) -> str:
        def box(name: str) -> Markdown:
            return boxes.box(name, name in ticks)

        marked = markers.read(_KIND, old)
        room = min(ROOM, MAX_BODY - 100 - size(marked.before + marked.after))
        text = bot.templates.render("dashboard.md", room, box=box, ticks=ticks, **values)
        return markers.write(
            _KIND, markers.Marked({"kind": _KIND}, text, marked.before, marked.after)
        )

    if not survey.issues:
        issues.create(bot.forge, TITLE, body("", ()), _MARKER)
        return
    issue, *twins = survey.issues
    if not issue.is_open:
        bot.warnings.append(
            f"the dashboard is closed. Reopen {issue.url}, or turn 'dashboard' off."
        )
        return
    for twin in (twin for twin in twins if twin.is_open):  # two first runs at once
        issues.edit(bot.forge, twin, state="closed")
    is_stale = markers.digest(body(issue.body, waiting)) != markers.digest(issue.body)
    if is_stale or issue.editor == _OUTSIDER:
        # A box that was ticked during this run must stay so for the next.
        now = _vetted(bot, issues.survey(bot.forge, _MARKER))
        ticks = [name for name in ticked(now) if name in waiting or name not in handled]
        for current in (each for each in now.issues if each.number == issue.number):
            issues.edit(bot.forge, issue, body=body(current.body, ticks))


def _waiting(bot: Bot, names: Sequence[str], results: Sequence[RuleResult]) -> list[str]:
    """A box stays ticked until its upgrade has a pull request or nothing to do."""
    stuck = {each.rule for each in results if not each.pull and each.outcome not in _FINISHED}
    return [name for name in names if _rule_id(bot, name) in stuck]


def _rule_id(bot: Bot, name: str) -> str:
    try:
        return bot.rulebook.rule(name).id if _INLINE.fullmatch(name) else name
    except UpgraderError:
        return name


def _values(
    bot: Bot, survey: Survey, results: Sequence[RuleResult], watched: Mapping[str, Watched]
) -> dict[str, object]:
    project = bot.project(bot.tip(bot.branches.default))
    stocks = take_inventory(Index(project), Catalog())
    active = [each for each in results if each.outcome not in _FINISHED]
    covered = {name for each in active if each.plan for name in each.plan.rule.toolkits}
    covered |= {name for each in active if each.plan for name in each.plan.rule.migrate}
    offers = {offer.rule: offer for offer in _offers(project, stocks, survey.annotations)}
    backports = [p for p in bot.own_open_pulls() if p.branch.startswith(f"{PREFIX}backport-")]
    rows = [_row(bot, each, backports) for each in results]
    shown = [pull for row in rows for pull in row.backports]
    return {
        "rows": rows,
        "rule_file": partial(rule_file, bot),
        "checks": {branch: each.state for branch, each in watched.items()},
        "many_bases": bool(bot.settings.base_branches),
        "backports": [pull for pull in backports if pull not in shown],
        "declined": sorted({each.rule for each in results if each.outcome is Outcome.DECLINED}),
        "ending": [
            (stock, use)
            for stock in stocks
            for use in stock.uses
            if use.standing in (Standing.RETIRED, Standing.RETIRING)
        ],
        "offers": [offer for offer in offers.values() if offer.toolkit not in covered],
    }


def _row(bot: Bot, result: RuleResult, backports: Sequence[PullRequest]) -> Row:
    history = bot.pulls([result.branch]) if result.branch else []
    merged = next((pull for pull in history if pull.state == "merged"), None)
    ours = f"{PREFIX}backport-{merged.number}--" if merged else None
    return Row(
        result, merged, [pull for pull in backports if ours and pull.branch.startswith(ours)]
    )


def _offers(project: Project, stocks: Sequence[Stock], notes: Sequence[str]) -> Iterator[Offer]:
    """A later offer of the same rule takes an earlier one's place."""
    suggestions = {stock.toolkit: stock.suggestion for stock in stocks}
    yield from (offer for stock in stocks for offer in offers_for(stock, project))
    for uses in deprecations(notes).actions:
        action = "/".join(uses.lower().partition("@")[0].split("/")[:2])
        # A warning may be about what is mended since, or nested in someone else's action.
        if action in suggestions and project.holding([uses.lower()]):
            rule = suggestions[action] or f"{action}@latest"
            yield Offer(rule, action, f"recent runs warn that `{uses}` is deprecated")
    commands = [f"::{name}" for note in notes for name in _COMMAND.findall(note)]
    if project.holding(commands):
        yield Offer(_COMMANDS_RULE, _COMMANDS_RULE, f"recent runs warn about `{commands[0]}`")
