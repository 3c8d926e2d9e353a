"""Which pull request belongs to which rule, also after a rule is renamed, written or removed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from upgrader.bot import history
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.pulls import state_of
from upgrader.errors import UpgraderError
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest
from upgrader.plan.model import Plan
from upgrader.rulebook import amend
from upgrader.rulebook.book import RULES_FOLDER
from upgrader.rulebook.rule import Rule, rule_data, rule_for_branch


@dataclass(frozen=True)
class Job:
    """One rule on one base branch."""

    rule: Rule
    base: str
    branch: str
    listed: bool  # one of the repository's rules, not one that was started by hand or is shared
    shared: str = ""  # a name for the folder of shared rules that it comes from
    urgent: bool = False  # a person asked for it just now, so it waits for no schedule
    retry: bool = False  # propose it even if it was declined


def job_for(bot: Bot, rule: Rule, base: str) -> Job:
    branch = f"{PREFIX}{rule.id}" + ("" if base == bot.branches.default else f"--{base}")
    return Job(rule_for_branch(rule, base), base, branch, rule.id in bot.rulebook.rule_ids)


def job_of(bot: Bot, pull: PullRequest) -> Job:
    """For a pull request whose rule is only in its marker."""
    state = state_of(pull)
    rule = bot.rulebook.from_data(state["id"], state.get("started", state["rule"]))
    return Job(rule, pull.base, pull.branch, listed=False, shared=state.get("shared", ""))


def rule_file(bot: Bot, rule_id: str) -> str:
    return bot.rulebook.path_of(rule_id) or f"{RULES_FOLDER}{rule_id}.yml"


def upgrades(pulls: Sequence[PullRequest]) -> list[tuple[PullRequest, Mapping[str, Any]]]:
    """The bot's upgrades among them, each with its marker. A newer upgrader's are left out."""
    found = []
    for pull in pulls:
        try:
            state = state_of(pull)
        except UpgraderError:  # whoever handles that pull request reports it
            continue
        found += [(pull, state)] if state.get("kind") == "upgrade" else []
    return found


def settled(bot: Bot, jobs: Sequence[Job]) -> list[Job]:
    """The jobs on the branches that they have adopted, with what earlier pull requests decided."""
    taken = {job.branch for job in jobs}
    adopted = {
        (state["id"], pull.base): pull.branch
        for pull, state in upgrades(bot.own_open_pulls())
        if pull.branch not in taken
    }
    jobs = [
        job
        if bot.open_pull(job.branch)
        else replace(job, branch=adopted.get((job.rule.id, job.base), job.branch))
        for job in jobs
    ]
    decided = []
    for job in jobs:
        earlier = [pull for pull, _ in upgrades(past(bot, job, jobs))]
        rule = history.without_ignored(_with_merged_answers(bot, job, earlier), earlier)
        decided.append(replace(job, rule=rule))
    return decided


def adopting(bot: Bot, job: Job, plan: Plan, jobs: Sequence[Job]) -> Job:
    """The job on the branch of an open pull request that no rule owns and that does the same."""
    if bot.open_pull(job.branch) or not (job.listed or job.shared):
        return job
    taken = {each.branch for each in jobs}
    for pull, state in upgrades(bot.own_open_pulls()):
        if pull.branch in taken or pull.base != job.base or state["id"] in bot.rulebook.rule_ids:
            continue
        was_renamed = state["listed"] or (job.shared and state.get("shared") == job.shared)
        if history.overlaps(plan, state) or (was_renamed and history.is_alike(job.rule, state)):
            return replace(job, branch=pull.branch)
    return job


def past(bot: Bot, job: Job, jobs: Sequence[Job], search: bool = False) -> list[PullRequest]:
    """The rule's pull requests, newest first, also under an earlier name.

    Without `search`, which costs a request, only those that are at hand.
    """
    others = bot.ended
    if search and isinstance(bot.forge, GitHubForge):
        others = [*bot.forge.ended_pulls(PREFIX), *others]
    living = {*bot.rulebook.rule_ids, *(each.rule.id for each in jobs)}
    found = {
        pull.number: pull
        for pull, state in upgrades(others)
        if pull.base == job.base
        if state["id"] == job.rule.id
        or (job.listed and state["id"] not in living and history.is_alike(job.rule, state))
    }
    found |= {pull.number: pull for pull in bot.pulls([job.branch])}
    return [found[number] for number in sorted(found, reverse=True)]


def _with_merged_answers(bot: Bot, job: Job, earlier: Sequence[PullRequest]) -> Rule:
    """Rules are read from the default branch, but a merge into another base records answers there.

    That base's copy of the rule may be years old, so only what a pull request added to it counts.
    """
    merged = (state_of(pull) for pull in earlier if pull.state == "merged")
    given = [amend.Answer(*each) for state in merged for each in state.get("answers", ())]
    if not given or job.base not in bot.branches.heads:
        return job.rule
    path, data = rule_file(bot, job.rule.id), rule_data(job.rule)
    file = bot.files(bot.tip(job.base), [path]).get(path, b"")
    try:
        copy = rule_data(bot.rulebook.from_file(job.rule.id, file, path))
    except UpgraderError:  # a person has removed it since, or broken it
        return job.rule
    answers = [each for each in amend.answers_in(copy, data) if each in given]
    return bot.rulebook.from_data(job.rule.id, amend.answered(data, answers))
