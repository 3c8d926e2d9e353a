"""The verdict on a pull request's checks, with the evidence for each failure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache

from upgrader.bot import logs, verdict
from upgrader.bot.context import Bot
from upgrader.bot.culprits import Culprit, Missing, culprits, missing_names, written_lines
from upgrader.bot.verdict import GRACE, SETTLE, Item, State
from upgrader.bot.workflows import is_workflow
from upgrader.forge.checks import ACTIONS, CheckReader, Reported
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest

# Each job costs requests, and a broken matrix can have hundreds.
MOST_EXPLAINED = 25
MOST_ANNOTATED = 40

_ACTION = re.compile(r"\b[\w-]+/[\w./-]+@[\w.-]*\w", re.ASCII)


@dataclass(frozen=True)
class Failure:
    """Jobs that fail alike."""

    jobs: tuple[Item, ...]
    step: str = ""
    lines: tuple[str, ...] = ()
    gap: str = ""  # why there are no lines
    on_base: str = "unknown"  # or `fails` or `passes`
    absent: tuple[Missing, ...] = ()  # names that the log says do not exist
    culprits: tuple[Culprit, ...] = ()  # the lines of the pull request that wrote them


@dataclass(frozen=True)
class Deprecations:
    count: int
    actions: tuple[str, ...]  # those that the warnings name, with their refs
    commands: bool = False  # some are about workflow commands

    @property
    def command(self) -> str:
        names = sorted({"/".join(a.partition("@")[0].split("/")[:2]) for a in self.actions})
        return " ".join(["upgrader run", *(f"{name}@latest" for name in names)])


@dataclass(frozen=True)
class CheckVerdict:
    pull: PullRequest
    state: State
    items: tuple[Item, ...]
    failures: tuple[Failure, ...]
    missing: tuple[str, ...]  # required checks that have not reported
    unexercised: tuple[str, ...]  # edited workflows that did not run
    deprecations: Deprecations
    unreadable: tuple[str, ...]  # permissions that the token lacks
    expires: datetime | None  # when time alone will change the state

    def having(self, state: str) -> list[Item]:
        return [item for item in self.items if item.state == state]

    @property
    def tally(self) -> str:
        counts = {state: len(self.having(state)) for state in State}
        return ", ".join(f"{count} {state}" for state, count in counts.items() if count)


def judge(forge: GitHubForge, pull: PullRequest) -> CheckVerdict:
    reader = CheckReader(forge)
    reported = reader.reported(pull.head)
    items = verdict.current_items(reported)
    if pull.test_merge:
        items += verdict.current_items(reader.reported(pull.test_merge))
    notes = _annotations(reader, items)
    items = verdict.explain_cancellations(items, notes)
    missing = verdict.missing_checks(items, reader.branch_rules(pull.base).checks)
    pushed = pull.pushed_at or forge.api.now - GRACE
    age = forge.api.now - pushed

    def state_at(age: timedelta) -> State:
        return verdict.overall(items, bool(missing), bool(reported.unreadable), age)

    state = state_at(age)
    turns = [limit for limit in (SETTLE, GRACE) if limit > age and state_at(limit) is not state]
    return CheckVerdict(
        pull=pull,
        state=state,
        items=tuple(items),
        failures=_traced(forge, pull, _failures(reader, pull, items, notes)),
        missing=tuple(missing),
        unexercised=_unexercised(forge, pull, reported) if items else (),
        deprecations=deprecations(note for each in notes.values() for note in each),
        unreadable=reported.unreadable,
        expires=pushed + turns[0] if turns else None,
    )


@lru_cache(maxsize=32)  # every pull request of a run is compared with the same commits
def items_on(forge: GitHubForge, commit: str) -> list[Item]:
    return verdict.current_items(CheckReader(forge).reported(commit))


def about_this_project(bot: Bot, verdict: CheckVerdict) -> CheckVerdict:
    """A warning may be about an action or a command inside someone else's action."""
    if not (warned := verdict.deprecations).count:
        return verdict
    bot.branches.fetch([head := verdict.pull.head])
    paths = bot.project(head).tree.paths
    wanted = [p for p in paths if is_workflow(p) or p.endswith(("action.yml", "action.yaml"))]
    text = b"\n".join(bot.files(head, wanted).values()).decode(errors="replace").lower()
    actions = tuple(action for action in warned.actions if action.lower() in text)
    commands = warned.commands and any(
        f"::{name}" in text for name in ("set-", "save-", "add-path")
    )
    return replace(verdict, deprecations=replace(warned, actions=actions, commands=commands))


def deprecations(notes: Iterable[str]) -> Deprecations:
    warnings = [note for note in notes if re.search(r"(?i)(node|command).*deprecated", note)]
    actions = {action for warning in warnings for action in _ACTION.findall(warning)}
    commands = any("command" in warning for warning in warnings)
    return Deprecations(len(warnings), tuple(sorted(actions)), commands)


def _annotations(reader: CheckReader, items: Sequence[Item]) -> dict[int, list[str]]:
    ordered = sorted(items, key=lambda item: list(State).index(item.state))
    checks = [
        i.check for i in ordered if i.check and i.check.annotations and i.check.app == ACTIONS
    ]
    return {check.id: reader.annotations(check) for check in checks[:MOST_ANNOTATED]}


def _unexercised(forge: GitHubForge, pull: PullRequest, reported: Reported) -> tuple[str, ...]:
    if "actions: read" in reported.unreadable:
        return ()
    edited = filter(is_workflow, forge.changed_paths(pull))
    return tuple(verdict.unexercised(edited, reported.runs))


def _failures(
    reader: CheckReader, pull: PullRequest, items: Sequence[Item], notes: Mapping[int, list[str]]
) -> tuple[Failure, ...]:
    if not (failed := [item for item in items if item.state is State.FAILED]):
        return ()
    on_base = verdict.current_items(reader.reported(reader.tip(pull.base)))
    words = {State.PASSED: "passes", State.FAILED: "fails"}
    base = {
        item.key: word for state, word in words.items() for item in on_base if item.state is state
    }
    groups: dict[object, Failure] = {}
    for number, item in enumerate(failed):
        unread = Failure((item,), gap="There are too many failures to read every log.")
        failure = _explain(reader, item, notes) if number < MOST_EXPLAINED else unread
        failure = replace(failure, on_base=base.get(item.key, "unknown"))
        matrix = (item.key[0], re.sub(r" \(.*?\)", "", item.name))
        key = (
            matrix,
            failure.step,
            logs.cause(failure.lines, item.name),
            failure.gap,
            failure.on_base,
            failure.absent,
        )
        first = groups.get(key)
        groups[key] = replace(first, jobs=(*first.jobs, item)) if first else failure
    return tuple(groups.values())


def _traced(
    forge: GitHubForge, pull: PullRequest, failures: tuple[Failure, ...]
) -> tuple[Failure, ...]:
    if not any(failure.absent for failure in failures):
        return failures
    written = [*written_lines(forge.patches(pull))]
    return tuple(replace(each, culprits=culprits(each.absent, written)) for each in failures)


def _explain(reader: CheckReader, item: Item, notes: Mapping[int, list[str]]) -> Failure:
    check = item.check
    if check is None:
        return Failure((item,), gap="The run failed with no failed job. Is its file valid?")
    if check.app != ACTIONS:
        return Failure((item,), lines=(check.summary,) if check.summary else ())
    step = reader.failed_step(check)
    failure = Failure((item,), step.name if step else "")
    if timeouts := [note for note in notes.get(check.id, ()) if verdict.TIMED_OUT in note]:
        return replace(failure, lines=(timeouts[0],))
    if (log := reader.log(check)) is None:
        return replace(failure, gap="Its log has expired or cannot be read.")
    if (lines := logs.telling_lines(log, step)) is None:
        return replace(failure, gap="Its log is cut off before the failure.")
    return replace(failure, lines=lines, absent=missing_names(logs.within(log, step)))
