"""Turn everything that CI reported on a commit into one state. When in doubt, it is not a pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum

from upgrader.bot.workflows import BOT_WORKFLOW, LINT_WORKFLOW
from upgrader.forge.checks import ACTIONS, Check, Reported, Requirement, Run

SETTLE = timedelta(seconds=30)  # after a push, one quick bot's green is not the whole of CI
GRACE = timedelta(minutes=3)  # how long a check may take to appear
TIMED_OUT = "exceeded the maximum execution time"


class State(StrEnum):
    """In order of weight: the first that any check has is the verdict."""

    FAILED = "failed"
    WAITING = "waiting for approval"
    RUNNING = "running"
    SUPERSEDED = "superseded"
    CANCELLED = "cancelled"
    UNREADABLE = "unreadable"
    MISSING = "required check missing"
    PASSED = "passed"
    SKIPPED = "skipped"  # of a check only
    NONE = "no checks yet"


_RESULTS = {
    "success": State.PASSED,
    **dict.fromkeys(("skipped", "neutral"), State.SKIPPED),
    **dict.fromkeys(("queued", "in_progress", "pending", "requested"), State.RUNNING),
    **dict.fromkeys(("waiting", "action_required"), State.WAITING),
    **dict.fromkeys(("cancelled", "stale"), State.CANCELLED),
}


@dataclass(frozen=True)
class Item:
    """A check that counts, or a workflow run that says more than its jobs do."""

    name: str
    state: State
    url: str
    check: Check | None = None
    run: Run | None = None

    @property
    def key(self) -> tuple[str, str]:
        """The same for the same job on another commit."""
        return self.run.path if self.run else "", self.name


def state_of(result: str) -> State:
    return _RESULTS.get(result, State.FAILED)


def current_items(reported: Reported) -> list[Item]:
    """Without what a later run of the same workflow has replaced."""
    siblings: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in reported.runs:
        siblings[run.path, run.event].append(run)
    latest = [max(runs, key=_weight) for runs in siblings.values()]
    # Nothing replaces a run that is still going: a label can start a short one beside it.
    current = [run for run in reported.runs if run in latest or _is_unfinished(run)]
    # A cancelled run's gate job ends as a failure, so the whole run goes, not just its namesakes.
    dropped = {
        r for r in reported.runs if r not in current and state_of(r.result) is not State.FAILED
    }
    by_suite = {run.suite: run for run in reported.runs}
    namesakes: dict[object, list[Item]] = defaultdict(list)
    for check in reported.checks:
        owner = by_suite.get(check.suite) if check.app == ACTIONS else None
        item = Item(check.name, state_of(check.result), check.url, check, owner)
        namesakes[check.app, item.key, owner and owner.event].append(item)
    kept = [item for group in namesakes.values() for item in group if item.run not in dropped]
    skipped = [item for item in kept if item.state is State.SKIPPED]
    items = []
    for group in namesakes.values():
        live = [i for i in group if i.run not in dropped and i.state is not State.SKIPPED]
        if live or any(_stands_for(each, group[0]) for each in skipped):
            items += _newest(live or group)
    items += [item for run in current for item in _beyond_its_jobs(run, items)]
    return sorted((i for i in items if not is_in(i, BOT_WORKFLOW)), key=lambda item: item.key)


def explain_cancellations(items: Sequence[Item], notes: Mapping[int, Sequence[str]]) -> list[Item]:
    """GitHub says `cancelled` for a time-out and for making way, too. `notes` are by check id."""

    def says(item: Item, words: str) -> bool:
        return bool(item.check and any(words in note for note in notes.get(item.check.id, ())))

    replaced = {item.run for item in items if item.run and says(item, "higher priority")}
    explained = []
    for item in items:
        state = item.state
        if state is State.CANCELLED and says(item, TIMED_OUT):
            state = State.FAILED
        elif state is State.CANCELLED or (item.run in replaced and _is_fallout(item, items)):
            state = State.SUPERSEDED if item.run in replaced else State.CANCELLED
        explained.append(replace(item, state=state))
    return explained


def missing_checks(items: Sequence[Item], required: Iterable[Requirement]) -> list[str]:
    # GitHub does not accept a run that was started by hand for a requirement.
    checks = [i.check for i in items if i.check and not (i.run and "dispatch" in i.run.event)]

    def reported(wanted: Requirement) -> bool:
        apps = {check.app_id for check in checks if check.name == wanted.name}
        # A commit status, and a job read without the Checks API, do not name their App.
        return bool(apps) and (wanted.app_id is None or not apps.isdisjoint({wanted.app_id, None}))

    return sorted({wanted.name for wanted in required if not reported(wanted)})


def overall(items: Iterable[Item], missing: bool, unreadable: bool, age: timedelta) -> State:
    """`age` is the time since the push."""
    telling = (i for i in items if not (is_in(i, LINT_WORKFLOW) and i.state is State.PASSED))
    states = {item.state for item in telling} - {State.SKIPPED}
    if states and age < (GRACE if missing else SETTLE):
        states.add(State.RUNNING)
    if missing and age >= GRACE:
        states.add(State.MISSING)
    if unreadable:
        states.add(State.UNREADABLE)
    return next((state for state in State if state in states), State.NONE)


def unexercised(workflows: Iterable[str], runs: Iterable[Run]) -> list[str]:
    """Those of the workflow files that did not run, by themselves or called by another."""
    # `pull_request_target` reports on the head commit, but runs the default branch's file.
    ran = [run for run in runs if run.result != "skipped" and run.event != "pull_request_target"]
    paths = {run.path for run in ran}
    paths |= {call.partition("@")[0].split("/", 2)[-1] for run in ran for call in run.calls}
    return sorted(set(workflows) - paths)


def is_in(item: Item, workflow: str) -> bool:
    return item.key[0].replace(".yaml", ".yml") == workflow


def _is_unfinished(run: Run) -> bool:
    return run.result == "waiting" or state_of(run.result) is State.RUNNING


def _stands_for(skipped: Item, job: Item) -> bool:
    """A skipped matrix or called workflow reports once, under a name with nothing filled in."""
    name = ".*".join(map(re.escape, re.split(r"\$\{\{.*?\}\}", skipped.name)))
    same_job = re.fullmatch(rf"{name}( \(.*| / .*)?", job.name)
    return bool(same_job) and skipped.key[0] == job.key[0]


def _weight(run: Run) -> tuple[int, int]:
    return {"skipped": 0, "cancelled": 1}.get(run.result, 2), run.id


def _newest(namesakes: list[Item]) -> list[Item]:
    """All from the newest suite, where skipping a job does not undo its earlier result."""

    def rank(item: Item) -> tuple[bool, int]:
        return item.state is not State.SKIPPED, item.check.id if item.check else 0

    newest = max(namesakes, key=rank)
    return [item for item in namesakes if item.run == newest.run] if newest.run else [newest]


def _beyond_its_jobs(run: Run, items: Sequence[Item]) -> list[Item]:
    """A run can wait for approval, fail to start or have more to come, with no job to show it."""
    state = state_of(run.result)
    shown = {item.state for item in items if item.run == run}
    ended_badly = state in (State.FAILED, State.CANCELLED)
    if state in (State.PASSED, State.SKIPPED) or state in shown:
        return []
    if ended_badly and not shown.isdisjoint({State.FAILED, State.CANCELLED}):
        return []
    return [Item(run.name, state, run.url, run=run)]


def _is_fallout(item: Item, items: Sequence[Item]) -> bool:
    """A job that started only after its run was cancelled fails because of that."""
    ends = [
        i.check.completed
        for i in items
        if i.check and i.run == item.run and i.state is State.CANCELLED
    ]
    started = item.check.started if item.check and item.state is State.FAILED else ""
    return bool(started and ends and all(ends) and started >= max(ends))
