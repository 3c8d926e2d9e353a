"""A plan as a pull request: its text, its marker, and what it has to do with other things."""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from upgrader.bot import history, workflows
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.pulls import Proposal, state_of
from upgrader.forge.checks import CheckReader
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, Routing
from upgrader.index.model import Mention
from upgrader.plan.model import Plan, Verdict
from upgrader.report import escape
from upgrader.rulebook.rule import Rule, rule_data

_RIVALS = ("dependabot/", "renovate/")
MOST_RIVALS = 50


@dataclass(frozen=True)
class Job:
    """One rule on one base branch."""

    rule: Rule
    base: str
    branch: str
    listed: bool  # one of the repository's rules, not one that was started by hand


def branch_for(bot: Bot, rule_id: str, base: str) -> str:
    return f"{PREFIX}{rule_id}" + ("" if base == bot.branches.default else f"--{base}")


def rival_branches(bot: Bot) -> list[str]:
    return [name for name in bot.branches.heads if name.startswith(_RIVALS)][:MOST_RIVALS]


def default_routing(bot: Bot) -> Routing:
    return Routing(bot.settings.labels, bot.settings.reviewers, bot.settings.assignees)


def propose(bot: Bot, job: Job, plan: Plan, recipe: str) -> Proposal:
    renames = _renames(bot, job, plan, recipe)
    data = {
        "kind": "upgrade",
        "id": job.rule.id,
        "rule": rule_data(history.recorded(plan)),
        "listed": job.listed,
        "target": history.target(plan),
        "recipe": recipe,
        "traces": history.traces(plan),
        "renames": renames,
        "waits": _why_not_ready(plan),
    }
    values = {
        "plan": plan,
        "base": job.base,
        "changed": plan.having(Verdict.CHANGE),
        "kept": plan.having(Verdict.KEEP),
        "place": partial(place, bot.forge.url, job.base),
        "renames": renames,
        "untriggered": workflows.untriggered(plan.changes),
        "rivals": [pull.number for pull in bot.pulls(rival_branches(bot)) if _rivals(pull, job)],
        "listed": job.listed,
        **_reproduction(job, plan),
    }
    draft, routing = bool(plan.questions), default_routing(bot)
    return Proposal(job.branch, job.base, plan.title, "pull.md", values, data, draft, routing)


def place(url: str, base: str, mention: Mention) -> escape.Markdown:
    path = quote(f"{base}/{mention.path}", errors="surrogateescape")
    label = escape.code(f"{mention.path}:{mention.line}")
    return escape.link(label, url and f"{url}/blob/{path}#L{mention.line}")


def _why_not_ready(plan: Plan) -> str:
    if plan.questions:
        return "it has open questions"
    if plan.unverified:
        return "it writes an unverified name"
    return f"`{plan.unread[0][0]}` could not be searched" if plan.unread else ""


def _renames(bot: Bot, job: Job, plan: Plan, recipe: str) -> Any:
    """Asked once for each set of edits, and kept in the marker."""
    pull = bot.open_pull(job.branch)
    if pull and (state := state_of(pull)).get("recipe") == recipe:
        return state.get("renames", [])
    renamed = workflows.renamed_jobs(plan.changes)
    if not (renamed and isinstance(bot.forge, GitHubForge)):
        return []
    required = CheckReader(bot.forge).branch_rules(job.base).checks
    return workflows.requirements_to_rename(renamed, {check.name for check in required})


def _rivals(pull: PullRequest, job: Job) -> bool:
    """Whether another bot moves the same toolkit, alone or in a group that its body lists."""
    if pull.state != "open" or pull.base != job.base:
        return False
    names = "|".join(re.escape(u.toolkit.removeprefix("image:")) for u in job.rule.upgrades)
    in_title = rf"(?i)(?<![\w-])({names})(?![\w/-])"
    in_body = rf"(?im)^(Updates `|\| \[?)([\w.-]+/)*({names})[`\] ]"
    return bool(names and (re.search(in_title, pull.title) or re.search(in_body, pull.body)))


def _reproduction(job: Job, plan: Plan) -> Mapping[str, str]:
    """The argument that names the rule, and the rule itself if the reader must save it first."""
    data = rule_data(rule := history.recorded(plan))
    if job.listed:
        return {"argument": shlex.quote(job.rule.id), "rule_file": ""}
    if set(data) == {"upgrade"} and len(data["upgrade"]) == 1:
        (upgrade,) = rule.upgrades
        versions = "..".join(filter(None, (upgrade.source, upgrade.to)))
        return {"argument": shlex.quote(f"{upgrade.toolkit}@{versions}"), "rule_file": ""}
    file = json.dumps(data, indent=2, sort_keys=True, ensure_ascii=False)
    return {"argument": shlex.quote(f"{job.rule.id}.json"), "rule_file": file}
