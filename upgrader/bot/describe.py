"""A plan as a pull request: its text, its marker, and what it has to do with other things."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from upgrader.bot import boxes, history, reasons, workflows
from upgrader.bot.answers.choices import offered
from upgrader.bot.context import Bot
from upgrader.bot.culprits import Written
from upgrader.bot.jobs import Job
from upgrader.bot.pulls import Proposal, state_of
from upgrader.bot.revision import Revision
from upgrader.bot.workbench import wish
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, Routing
from upgrader.index.model import Mention
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.report import escape
from upgrader.report.grouping import count
from upgrader.rulebook.amend import answers_in
from upgrader.rulebook.rule import Rule, rule_data
from upgrader.rulebook.settings import OTHER_BOTS

_RIVALS = tuple(f"{name}/" for name in OTHER_BOTS)
MOST_RIVALS = 50


def rival_branches(bot: Bot) -> list[str]:
    return [name for name in bot.branches.heads if name.startswith(_RIVALS)][:MOST_RIVALS]


def routing_for(bot: Bot, rule: Rule | None) -> Routing:
    settings = bot.settings
    labels, reviewers = (rule.labels, rule.reviewers) if rule else ((), ())
    return Routing(labels or settings.labels, reviewers or settings.reviewers, settings.assignees)


def propose(bot: Bot, job: Job, revision: Revision, recipe: str, read_up_to: int = 0) -> Proposal:
    """`read_up_to` is the id of the last comment whose commands are dealt with."""
    plan, pull = revision.plan, bot.open_pull(job.branch)
    known = state_of(pull) if pull else {}
    data = {
        "kind": "upgrade",
        "id": job.rule.id,
        "rule": rule_data(history.recorded(plan)),
        "listed": job.listed,
        "file": revision.file,
        "target": history.target(plan),
        "recipe": recipe,
        "traces": history.traces(plan),
        "moves": [[move.toolkit, list(move.old), move.new] for move in reasons.moves(plan)],
        "size": reasons.size(plan),
        "waits": _why_not_ready(plan),
    }
    # This costs requests, so the marker keeps it for as long as the edits stay the same.
    same = known if known.get("recipe") == recipe else {}
    forge = bot.forge if isinstance(bot.forge, GitHubForge) else None
    reading = same["reading"] if "reading" in same else reasons.reading(forge, plan)
    answered = revision.rule != job.rule
    answers = answers_in(rule_data(revision.rule), rule_data(job.rule))
    optional = {
        "shared": job.shared,
        "wish": job.listed and wish(revision.rule),
        "commands": read_up_to,
        "answers": job.base != bot.branches.default and [[a.key, a.value] for a in answers],
        # Without the answers, so that they can be discarded, and a close declines the rule too.
        "started": answered and not job.listed and rule_data(job.rule),
        "first_target": answered and known.get("first_target", known.get("target")),
    }
    data |= {"renames": revision.renames, "reading": reading} | {
        k: v for k, v in optional.items() if v
    }
    untriggered = workflows.untriggered(plan.changes)

    def link(mention: Mention) -> escape.Markdown:
        on_branch = revision.beside_people and any(q.mention == mention for q in plan.questions)
        return place(bot.forge.url, job.branch if on_branch else job.base, mention)

    values = {
        "plan": plan,
        "base": job.base,
        "changed": plan.having(Verdict.CHANGE),
        "kept": plan.having(Verdict.KEEP),
        "place": link,
        "reasons": reasons.reasons(plan),
        "review": _to_review(plan, reading, untriggered),
        "reading": reading,
        "choices": offered(revision) if forge else {},
        "box": boxes.box,
        "advice": partial(_advice, has_boxes=bool(forge)),
        "file": revision.file,
        "answered": answered,
        "on_github": bool(forge),
        "renames": revision.renames,
        "untriggered": untriggered,
        "rivals": [pull.number for pull in bot.pulls(rival_branches(bot)) if _rivals(pull, job)],
        "listed": job.listed,
        **_reproduction(job, plan),
    }
    draft, routing = bool(plan.questions), routing_for(bot, revision.rule)
    return Proposal(job.branch, job.base, plan.title, "pull.md", values, data, draft, routing)


def place(url: str, ref: str, where: Mention | Written) -> escape.Markdown:
    path = quote(f"{ref}/{where.path}", errors="surrogateescape")
    label = escape.code(f"{where.path}:{where.line}")
    return escape.link(label, url and f"{url}/blob/{path}#L{where.line}")


def _to_review(plan: Plan, reading: Any, untriggered: Sequence[str]) -> list[str]:
    questions = len({question.reason for question in plan.questions})
    notes = sum(len(each["notes"]) for each in reading)
    migrated = [d for d in plan.having(Verdict.CHANGE) if not d.mention.version]
    moved = [change for change in plan.changes if change.changes_paths]
    points = {
        f"{count(questions, 'question')} to answer": questions,
        count(len(plan.unverified), "unverified name"): plan.unverified,
        f"{count(len(migrated), 'edit')} beyond the version number": migrated,
        f"{count(len(moved), 'file')} renamed, added or deleted": moved,
        f"{count(len(untriggered), 'workflow')} that no pull request runs": untriggered,
        f"the notes of {count(notes, 'release')} that may break something": notes,
    }
    return [text for text, applies in points.items() if applies] or [
        "only version numbers change; make sure that the checks pass"
    ]


def _advice(questions: Sequence[Decision], has_boxes: bool) -> list[str]:
    """How to answer by hand, without what a box does."""
    texts = (each.remedy if has_boxes and each.remedy else each.answer for each in questions)
    return [text for text in dict.fromkeys(texts) if text]


def _why_not_ready(plan: Plan) -> str:
    if plan.questions:
        return "it has open questions"
    if plan.unverified:
        return "it writes an unverified name"
    return f"`{plan.unread[0][0]}` could not be searched" if plan.unread else ""


def _rivals(pull: PullRequest, job: Job) -> bool:
    """Whether another bot moves the same toolkit, alone or in a group that its body lists."""
    if pull.state != "open" or pull.base != job.base:
        return False
    names = "|".join(re.escape(name.removeprefix("image:")) for name in job.rule.toolkits)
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
