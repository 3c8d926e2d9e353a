"""What would stop the bot in a repository, and how to fix it. Nothing here writes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.triggers import Triggers
from upgrader.bot.workflows import BOT_WORKFLOW, LINT_WORKFLOW, ci_workflows, is_workflow, plain
from upgrader.catalog.runners import is_hosted
from upgrader.errors import UpgraderError
from upgrader.git.tree import Tree, git_output
from upgrader.host import find_host
from upgrader.index.project import Project
from upgrader.plan.model import Plan
from upgrader.report.grouping import count
from upgrader.rulebook.book import RULES_FOLDER
from upgrader.rulebook.rule import rule_for_branch
from upgrader.setup.starter import PLACEHOLDER, SETUP_PYTHON_ADVICE
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.yaml import Node

OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`


class Level(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"  # it cannot be seen from here
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Remark:
    level: Level
    subject: str
    text: str


def git_remarks() -> Iterator[Remark]:
    found = re.search(r"(\d+)\.(\d+)", (git_output(Path(), "version") or b"").decode())
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        yield Remark(Level.PROBLEM, "git", f"{found[0]} is too old. Install 2.38 or later.")


def examine_setup(bot: Bot) -> tuple[list[Remark], list[Plan]]:
    """Plans each rule as a run would, so that the caller knows what the token must allow."""
    remarks: list[Remark] = []
    plans: list[Plan] = []

    def attempt(subject: str, step: Callable[[], object]) -> bool:
        try:
            step()
        except UpgraderError as error:
            remarks.append(Remark(Level.PROBLEM, subject, str(error)))
            return False
        return True

    def examine_rule(name: str) -> None:
        rule = bot.rulebook.rule(name)
        remarks.extend(_missing(bot, f"rule {name}", [to.branch for to in rule.backport]))
        found = [bot.plan(rule_for_branch(rule, base), bot.tip(base)) for base in bases]
        plans.extend(found)
        remarks.extend(_plan_remark(name, *each) for each in zip(bases, found, strict=True))

    if not attempt("settings", lambda: bot.settings):
        return remarks, plans
    wanted = bot.settings.base_branches or (bot.branches.default,)
    bases = [base for base in wanted if base in bot.branches.heads]
    remarks += _missing(bot, "settings", wanted) or [
        Remark(Level.OK, "settings", "they are valid.")
    ]
    if attempt("rules", lambda: bot.rulebook.rule_ids):
        for name in bot.rulebook.rule_ids:
            attempt(f"rule {name}", partial(examine_rule, name))
        if not bot.rulebook.rule_ids:
            text = f"there are none in {RULES_FOLDER}. 'upgrader scan' suggests upgrades."
            remarks.append(Remark(Level.WARNING, "rules", text))
    if PREFIX[:-1] in bot.branches.heads:
        text = f"git cannot make {PREFIX}* beside a branch called {PREFIX[:-1]}. Rename that."
        remarks.append(Remark(Level.PROBLEM, "branches", text))
    remarks += _workflow_remarks(Project(bot.home, bot.rulebook))
    return [*remarks, *_job_remarks(bot.home)], plans


def read_workflow(tree: Tree, path: str) -> Node | None:
    """None if it is missing, or is not valid YAML."""
    data = tree.read({path}.intersection(tree.paths)).get(path)
    return Document(path, Kind.YAML, data).yaml.get() if isinstance(data, bytes) else None


def editing_workflows(plans: Sequence[Plan]) -> list[str]:
    return sorted({p.rule.id for p in plans if any(is_workflow(c.path) for c in p.changes)})


def _missing(bot: Bot, subject: str, branches: Sequence[str]) -> list[Remark]:
    advice = "Create it, or correct the name."
    return [
        Remark(Level.PROBLEM, subject, f"there is no branch '{name}'. {advice}")
        for name in branches
        if name not in bot.branches.heads
    ]


def _plan_remark(name: str, base: str, plan: Plan) -> Remark:
    level, text = Level.OK, f"it has nothing to change on {base}."
    if plan.incomplete:
        level, text = (
            Level.WARNING,
            "a look-up that it needs failed. Check 'lookups' and the network.",
        )
    elif plan.questions:
        level, text = Level.WARNING, f"it has questions on {base}. See 'upgrader plan {name}'."
    elif plan.changes:
        text = f"it changes {count(len(plan.changes), 'file')} on {base}."
    return Remark(level, f"rule {name}", text)


def _workflow_remarks(project: Project) -> Iterator[Remark]:
    if BOT_WORKFLOW not in project.tree.paths:
        text = f"there is no {BOT_WORKFLOW}, so the bot may never run. Run 'upgrader init'."
        yield Remark(Level.WARNING, "workflow", text)
        return
    if not (root := read_workflow(project.tree, BOT_WORKFLOW)):
        yield Remark(Level.PROBLEM, "workflow", f"{BOT_WORKFLOW} is not valid YAML. Correct it.")
        return
    yield from _answer_remarks(project.tree)
    listed = root.get("on", "workflow_run", "workflows")
    watched = {plain(item).replace("\\", "") for item in listed.items} if listed else set()
    if unwatched := [name for name in ci_workflows(project) if name not in watched]:
        text = (
            f"the bot does not notice when these workflows end: {', '.join(unwatched)}. "
            f"List them under 'workflow_run' in {BOT_WORKFLOW}."
        )
        yield Remark(Level.WARNING, "workflow", text)
    else:
        yield Remark(Level.OK, "workflow", f"{BOT_WORKFLOW} is there.")


def _answer_remarks(tree: Tree) -> Iterator[Remark]:
    data = tree.read([BOT_WORKFLOW])[BOT_WORKFLOW]
    if not isinstance(data, bytes):
        return
    events = Triggers.read(data).events
    hears_edits = "edited" in events.get("pull_request", {}).get("types", ())
    turns_away = b"'/backport'" in data and b"'/upgrader'" not in data
    if turns_away or not (hears_edits and "issue_comment" in events):
        text = (
            "'/upgrader' comments and ticked boxes wait for the next scheduled run. To update "
            f"{BOT_WORKFLOW}, delete it and run 'upgrader init', then restore your own changes."
        )
        yield Remark(Level.WARNING, "workflow", text)


def _job_remarks(tree: Tree) -> Iterator[Remark]:
    """What would keep the jobs of upgrader's own two workflows from starting."""
    enterprise = find_host().is_enterprise_server
    for path in (BOT_WORKFLOW, LINT_WORKFLOW):
        jobs = root.get("jobs") if (root := read_workflow(tree, path)) else None
        for job in jobs.children if jobs else ():
            for label in filter(
                is_hosted, map(plain, _items(job, "runs-on") if enterprise else ())
            ):
                text = (
                    f"{path} runs on {label}, but Enterprise Server has no hosted runners. "
                    "Unless one of yours has that label, write 'runs-on: self-hosted'."
                )
                yield Remark(Level.PROBLEM, "workflow", text)
            actions = (plain(uses) for step in _items(job, "steps") if (uses := step.get("uses")))
            for action in filter(PLACEHOLDER.fullmatch, actions):
                text = f"{path} uses the placeholder {action}. Write the Action's real address."
                yield Remark(Level.PROBLEM, "workflow", text)
    if enterprise:
        yield Remark(Level.UNKNOWN, "workflow", SETUP_PYTHON_ADVICE)


def _items(job: Node, key: str) -> Sequence[Node]:
    return node.items if (node := job.get(key)) else ()
