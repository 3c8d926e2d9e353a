"""Whether green checks show that the change was built, or only that something reported."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from upgrader.bot.checks import CheckVerdict, items_on
from upgrader.bot.context import Bot
from upgrader.bot.verdict import Item, State, is_in
from upgrader.bot.workflows import LINT_WORKFLOW, is_workflow, triggers_of
from upgrader.forge.checks import ACTIONS, CheckReader, Surroundings
from upgrader.forge.github import GitHubForge

# Checks that look at the pull request or at the text of its files, and build nothing.
_FORMALITY = re.compile(
    r"(?i)(?<![a-z])(cla|dco|licen[cs]e|label\w*|triage|assign\w*|greet\w*|wip|title|semantic"
    r"|changelog|\w*lint\w*|format\w*|style|spell\w*|typos|pre-commit|mergify|summary)(?![a-z])"
)
_BUILDING = re.compile(r"(?i)build|test|compile")
# An upgrade renames checks: `build (11.8, gcc)` and `build (12.4, gcc)` are the same job.
_VERSIONED = re.compile(r" \(.*?\)|\d+(?:[._-]\d+)*")


def gaps(bot: Bot, forge: GitHubForge, verdict: CheckVerdict) -> Iterator[str]:
    """What is missing, each as a clause that can follow "because"."""
    pull, reader = verdict.pull, CheckReader(forge)
    yield from (f"`{path}` is edited here, but did not run" for path in verdict.unexercised)
    paths, around = forge.changed_paths(pull), reader.surroundings(pull)
    triggers = triggers_of(bot.branches.tree(bot.tip(pull.branch)))
    due = {path for path, each in triggers.items() if each.start(pull.base, pull.branch, paths)}
    passed = verdict.having(State.PASSED)
    # Checks expire, so an old pull request may have none.
    earlier = [items for each in around.merged if (items := items_on(forge, each.commit))]
    for path in sorted(due - {item.key[0] for item in passed}):
        if not any(item.key[0] == path for item in verdict.items):
            yield from () if reader.is_disabled(path) else [f"`{path}` did not start"]
        elif not earlier:  # else they tell whether it is normally skipped
            yield f"every job of `{path}` was skipped"
    where = "pull requests here" if earlier else f"`{pull.base}`"
    done = set(map(_job, passed))
    for item in _usual(earlier or [items_on(forge, around.base.commit)]):
        if _job(item) not in done and (not item.run or item.run.path in due):
            yield f"`{item.name}` normally runs on {where}, and has not passed on this commit"
    yield from (f"the app `{app}` has yet to report" for app in _awaited_apps(around))
    if not (any(map(_builds, passed)) or all(map(is_workflow, paths))):
        yield "none of the checks that passed builds or tests anything"


def _job(item: Item) -> tuple[str, str]:
    return item.key[0], _VERSIONED.sub("", item.name)


def _usual(commits: Sequence[Sequence[Item]]) -> Iterable[Item]:
    """The checks that ran on at least half of the commits."""
    ran = [
        {_job(item): item for item in items if item.check and item.state is not State.SKIPPED}
        for items in commits
    ]
    counts = Counter(job for each in ran for job in each)
    found = {job: item for each in ran for job, item in each.items()}
    return [item for job, item in sorted(found.items()) if counts[job] * 2 >= len(commits)]


def _awaited_apps(around: Surroundings) -> list[str]:
    """GitHub queues a suite for every installed app, also for one that never reports.

    So an empty suite is harmless only if the app has left it empty on other commits too.
    """
    others = around.merged or (around.base,)
    idle = {app for each in (around.base, *others) for app in each.silent}
    idle -= {app for each in others for app in each.reporting}
    return sorted(around.head.silent - idle - {ACTIONS})


def _builds(item: Item) -> bool:
    if is_in(item, LINT_WORKFLOW) or (item.run and item.run.event == "pull_request_target"):
        return False
    words = f"{item.key[0].rpartition('/')[2]} {item.name}"
    return bool(_BUILDING.search(item.name)) or not _FORMALITY.search(words)
