"""Turn work that was carried to a branch into a branch of its own and a pull request."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain

from upgrader.backport import rules
from upgrader.backport.asks import label_targets
from upgrader.backport.carry import carry, with_markers
from upgrader.backport.earlier import picked_before
from upgrader.backport.model import Backport, Carried, Outcome, Work, person_behind
from upgrader.bot import pulls, reasons
from upgrader.bot.commits import push_steps
from upgrader.bot.context import PREFIX, Bot
from upgrader.bot.describe import place, routing_for
from upgrader.bot.markers import digest
from upgrader.bot.ownership import may_replace, recipe_of
from upgrader.errors import suggest
from upgrader.forge.model import PullRequest, Routing
from upgrader.rulebook.rule import Rule, rule_data


def branch_for(names: Sequence[str], target: str) -> str:
    return f"{PREFIX}backport-{'-'.join(name.lstrip('#') for name in names)}--{target}"


def refusal(bot: Bot, target: str, base: str = "") -> str:
    """Why work that was merged into `base` may not go to `target`; empty if it may."""
    allowed = [
        name
        for name in bot.branches.heads
        if not name.startswith((PREFIX, "-"))
        and any(fnmatchcase(name, glob) for glob in bot.settings.backport.branches)
    ]
    if target == base:
        return "the pull request is against that branch already"
    if target not in bot.branches.heads:
        advice = suggest(target, allowed)
        return f"there is no such branch. {advice if advice.endswith('?') else ''}".rstrip(". ")
    return "" if target in allowed else "`backport.branches` in the settings does not allow it"


def deliver(bot: Bot, works: Sequence[Work], target: str) -> Backport:
    """Work that is not merged yet gets only a forecast."""
    names = [work.name for work in works]
    branch, tip = branch_for(names, target), bot.tip(target)
    forecast = any(work.pull and work.pull.state == "open" for work in works)
    pull = None if forecast else bot.open_pull(branch)
    result = Backport(", ".join(names), target, Outcome.EXISTS, pull=pull, forecast=forecast)
    if not forecast and (obstacle := _obstacle(bot, branch, pull)):
        return replace(result, reason=obstacle)
    carried = carry(bot, works, target)
    if carried.conflicts and (commit := picked_before(bot, works, tip)):
        return replace(result, reason=f"it was picked and adapted in {commit}")
    result = replace(
        result,
        outcome=carried.outcome,
        carried=carried,
        commands=_by_hand(bot, works, target) if carried.conflicts else "",
        together=_together(carried.needs, names, target),
    )
    result = replace(result, details=bot.templates.render("backport-details.md", backport=result))
    steps = carried.steps
    if carried.conflicts:
        wanted = not forecast and _takes_markers(bot, works, target, pull)
        steps = with_markers(bot, works, target) if wanted else []
    elif steps:
        result = replace(result, diff=_diff(bot, tip, steps[-1].tree))
    elif pull:
        pulls.close(bot, pull, f"{target} has the change already")
        return replace(result, pull=None)
    if forecast or not steps:
        return result
    recipe = digest(tip, *((step.tree, step.message) for step in steps))
    if branch not in bot.branches.heads or recipe_of(bot, branch) != recipe:
        push_steps(bot, branch, tip, steps, recipe)
    return _publish(bot, works, branch, result)


def _obstacle(bot: Bot, branch: str, pull: PullRequest | None) -> str:
    if pull and not pull.mine:
        return f"{pull.author} opened it"
    if pull and pulls.state_of(pull).get("closed"):
        return "a person reopened it"
    if not may_replace(bot, branch):
        return f"`{branch}` has other people's commits and is kept"
    return ""


def _takes_markers(bot: Bot, works: Sequence[Work], target: str, pull: PullRequest | None) -> bool:
    """Never for a pull request that is ready for review, or after GitHub has refused a draft."""
    branch = branch_for([work.name for work in works], target)
    refused = any(
        pulls.state_of(each).get("draft") and not each.draft for each in bot.pulls([branch])
    )
    return (
        bot.settings.backport.conflicts == "draft"
        and (pull.draft if pull else not refused)
        and not any(rules.own_toolkits(work.rule, target) for work in works)
    )


def _publish(bot: Bot, works: Sequence[Work], branch: str, result: Backport) -> Backport:
    carried, target = result.carried, result.branch
    rule = works[0].rule if len(works) == 1 else None
    by_rule = all(work.rule for work in works)
    data = {
        "kind": "backport",
        "pulls": [work.pull.number for work in works if work.pull],
        "waits": _why_not_ready(carried, by_rule),
        "size": _size(works, carried),
        **({"id": rule.id, "rule": rule_data(rules.given_rule(rule, target))} if rule else {}),
    }
    titles = [carried.title or works[0].title] if len(works) == 1 else [w.title for w in works]
    title = f"[{target}] {'; '.join(dict.fromkeys(titles))}"
    draft = bool(
        carried.conflicts or carried.needs or carried.dropped or (by_rule and carried.left)
    )
    values = {"backport": result, "works": works, "place": partial(place, bot.forge.url, target)}
    routing = _routing(bot, rule, [work.pull for work in works if work.pull])
    proposal = pulls.Proposal(branch, target, title, "backport.md", values, data, draft, routing)
    pull = pulls.publish(bot, proposal)
    if carried.conflicts and not pull.draft:
        pulls.close(bot, pull, "it holds conflict markers, and GitHub refused to make it a draft")
        return replace(result, pull=None)
    return replace(result, pull=pull)


def _size(works: Sequence[Work], carried: Carried) -> str:
    """A pick is as big an upgrade as its original. An edit by the rule may start further back."""
    sizes = [reasons.size(plan) for plan in carried.plans if plan.changes]
    sizes += [pulls.state_of(w.pull).get("size", "major") if w.pull else "major" for w in works]
    return (
        "major" if carried.reapplied and not carried.plans else max(sizes, key=reasons.SIZES.index)
    )


def _why_not_ready(carried: Carried, by_rule: bool) -> str:
    reasons = {
        "it holds conflict markers": carried.conflicts,
        # A label does not prove write access.
        "only the backport of a rule's pull request merges by itself": not by_rule,
        "it has open questions": carried.left,
        "it writes an unverified name": carried.unverified,
        "it needs an earlier change": carried.needs,
        "part of the change was not carried over": carried.dropped,
        "a file could not be searched": any(plan.unread for plan in carried.plans),
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _routing(bot: Bot, rule: Rule | None, originals: Sequence[PullRequest]) -> Routing:
    routing, settings = routing_for(bot, rule), bot.settings.backport
    authors = filter(None, map(person_behind, originals))
    routing = replace(routing, assignees=tuple(dict.fromkeys([*routing.assignees, *authors])))
    if "labels" in settings.copy:  # but for those that would start a backport of the backport
        labels = [n for p in originals for n in p.labels if not label_targets(settings, n)]
        routing = replace(routing, labels=tuple(dict.fromkeys([*routing.labels, *labels])))
    if "reviewers" in settings.copy:
        people = [*routing.reviewers, *(name for pull in originals for name in pull.reviewers)]
        routing = replace(routing, reviewers=tuple(dict.fromkeys(people)))
    if "milestone" in settings.copy and originals:
        routing = replace(routing, milestone=originals[-1].milestone)
    return routing


def _diff(bot: Bot, tip: str, tree: str) -> str:
    done = bot.branches.repository.attempt("diff-tree", "--patch", "--binary", tip, tree)
    return done.out.decode(errors="surrogateescape")


def _together(needs: Sequence[str], names: Sequence[str], target: str) -> str:
    """Empty unless all are pull requests, or all are commits."""
    if len({name.startswith("#") for name in (*needs, *names)}) > 1 or not needs:
        return ""
    words = ([name[1:]] if name[0] == "#" else ["--commit", name] for name in (*needs, *names))
    return shlex.join(["upgrader", "backport", *chain(*words), "--to", target])


def _by_hand(bot: Bot, works: Sequence[Work], target: str) -> str:
    """The very commits that the bot would pick."""
    commits = [commit for work in works for commit in work.commits]
    shas = [commit.sha for commit in commits]
    mainline = ["-m1"] if any(len(commit.parents) > 1 for commit in commits) else []
    branch = branch_for([work.name for work in works], target).removeprefix(PREFIX)
    start = f"origin/{target}" if bot.forge.url else bot.tip(target)
    commands = [
        ["git", "fetch", "origin", f"+refs/heads/{target}:refs/remotes/{start}", *shas],
        ["git", "switch", "--no-track", "-c", branch, start],
        ["git", "cherry-pick", "-x", *mainline, *shas],
        ["git", "push", "origin", branch],
    ]
    fetch, switch, pick, push = map(shlex.join, commands)
    resolve = "# resolve the conflicts, 'git add' the files, then: git cherry-pick --continue"
    lines = [fetch, switch, pick, resolve, push] if bot.forge.url else [switch, pick, resolve]
    return "\n".join(lines)
