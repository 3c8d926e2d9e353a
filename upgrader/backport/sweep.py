"""Look over recent pull requests for backports that are due, so that no event can be lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from upgrader.backport import ledger
from upgrader.backport.asks import LONG_AGO, asked_for, made_by_others
from upgrader.backport.deliver import branch_for, deliver, refusal
from upgrader.backport.local import merged_upgrades
from upgrader.backport.model import Backport, Outcome, Work
from upgrader.backport.sources import pull_work
from upgrader.bot import pulls
from upgrader.bot.context import Bot
from upgrader.bot.markers import digest
from upgrader.bot.ownership import recipe_of
from upgrader.errors import UpgraderError, explain
from upgrader.forge.github import GitHubForge
from upgrader.forge.model import PullRequest, RateLimitedError, RefusedError
from upgrader.git.branches import BranchMovedError

# For this long after asking, someone waits for an answer even if there is nothing to do.
_FRESH = timedelta(days=1)
_IDLE = (Outcome.PRESENT, Outcome.EXISTS, Outcome.REFUSED)


def sweep(bot: Bot) -> list[Backport]:
    if isinstance(bot.forge, GitHubForge):
        return _Sweep(bot, bot.forge).run()
    return [backport(bot, [work], target) for work, target in merged_upgrades(bot)]


def backport(bot: Bot, works: Sequence[Work], target: str) -> Backport:
    return _guarded(bot, [work.name for work in works], target, "", lambda: works)


def backport_pulls(
    bot: Bot, forge: GitHubForge, numbers: Sequence[int], targets: Sequence[str]
) -> list[Backport]:
    """On command: to these targets or else to their own, with one pull request for each."""
    named = sorted(map(forge.pull, dict.fromkeys(numbers)), key=_merge_order)
    if closed := [pull.number for pull in named if pull.state == "closed"]:
        raise UpgraderError(f"#{closed[0]} was closed without being merged. Name another.")
    sweeper = _Sweep(bot, forge)
    asks = {pull.number: asked_for(bot, pull, forge.can_write) for pull in named}
    if not (wanted := targets or sorted({name for each in asks.values() for name in each})):
        raise UpgraderError("no label, comment or rule names a target. Add --to BRANCH.")
    results = []
    for target in dict.fromkeys(wanted):
        group = [pull for pull in named if targets or target in asks[pull.number]]
        results.append(sweeper.attempt(group, target))
        for pull in group:
            sweeper.note(pull, results[-1], asks[pull.number].get(target, LONG_AGO))
    sweeper.write_comments()
    return results


@dataclass
class _Sweep:
    bot: Bot
    forge: GitHubForge
    _ledgers: dict[int, tuple[PullRequest, dict[str, ledger.Entry]]] = field(default_factory=dict)
    _works: dict[int, Work] = field(default_factory=dict)

    def run(self) -> list[Backport]:
        settings = self.bot.settings.backport
        if not settings.limit:
            return []
        recent = self.forge.recent_pulls(self.forge.api.now - settings.look_back)
        since = self.forge.api.now - settings.look_back  # by GitHub's clock, which that answer told
        due = [each for pull in sorted(recent, key=_merge_order) for each in self._due(pull, since)]
        # What was never tried goes before forecasts and retries, which must not use up the limit.
        due.sort(key=lambda each: self._has_waited(*each[:2]))
        self.bot.pulls(branch_for([str(p.number)], to) for p, to, _ in due if p.merged_at)
        results, room = [], settings.limit
        for index, (pull, target, asked) in enumerate(due):
            if not room:
                self.bot.warnings.append(
                    f"{len(due) - index} more backports wait for the next run (backport.limit)."
                )
                break
            result = self._existing(pull, target, asked, recent) or self.attempt([pull], target)
            room -= result.outcome not in _IDLE
            if self._is_news(pull, result, asked):
                self.note(pull, result, asked)
                results.append(result)
        results += self._rebuild_stale()
        self.write_comments()
        return results

    def attempt(self, group: Sequence[PullRequest], target: str) -> Backport:
        def works() -> list[Work]:
            for pull in group:
                if pull.number not in self._works:
                    self._works[pull.number] = pull_work(self.bot, self.forge, pull)
            return [self._works[pull.number] for pull in group]

        names = [f"#{pull.number}" for pull in group]
        result = _guarded(self.bot, names, target, group[0].base, works)
        return replace(result, forecast=any(pull.state == "open" for pull in group))

    def note(self, pull: PullRequest, result: Backport, asked: datetime) -> None:
        inputs = self._inputs(pull, result.branch, result.outcome)
        entry = ledger.entry_for(self.bot, pull, result, asked.isoformat(), inputs)
        self._entries(pull)[result.branch] = entry

    def write_comments(self) -> None:
        for pull, entries in self._ledgers.values():
            try:
                ledger.write(self.bot, pull, entries)
            except RefusedError as error:  # a locked conversation, say
                self.bot.warnings.append(f"#{pull.number}: could not comment. {error}")

    def _entries(self, pull: PullRequest) -> dict[str, ledger.Entry]:
        if pull.number not in self._ledgers:
            self._ledgers[pull.number] = pull, ledger.read(pull)
        return self._ledgers[pull.number][1]

    def _due(self, pull: PullRequest, since: datetime) -> list[tuple[PullRequest, str, datetime]]:
        asks, entries = asked_for(self.bot, pull, self.forge.can_write), self._entries(pull)
        for target in [t for t, entry in entries.items() if entry.forecast and t not in asks]:
            del entries[target]
        due = []
        for target, asked in asks.items():
            entry = entries.get(target)
            watched = pull.state == "open" and (entry or pulls.state_of(pull))
            if not (watched or max(asked, pull.merged_at or asked) >= since):
                continue
            if (
                not entry
                or entry.outcome == Outcome.FAILED
                or entry.asked < asked.isoformat()
                or entry.inputs != self._inputs(pull, target, entry.outcome)
            ):
                due.append((pull, target, asked))
        return due

    def _inputs(self, pull: PullRequest, target: str, outcome: str) -> str:
        """A conflict is tried again when the target moves: what it needed may have arrived."""
        if outcome == Outcome.REFUSED:
            return digest(pull.state, refusal(self.bot, target, pull.base))
        stuck = pull.merged_at and outcome == Outcome.CONFLICT
        retry = (self.bot.branches.heads.get(target), self.bot.settings.backport.conflicts)
        return digest(pull.state, pull.head, stuck and retry)

    def _has_waited(self, pull: PullRequest, target: str) -> bool:
        entry = self._entries(pull).get(target)
        return pull.state == "open" or bool(entry and not entry.forecast)

    def _existing(
        self, pull: PullRequest, target: str, asked: datetime, recent: Sequence[PullRequest]
    ) -> Backport | None:
        """A backport that is under way or was settled, unless a person has asked again since."""
        if not pull.merged_at:
            return None
        entry = self._entries(pull).get(target)
        again = entry and not entry.forecast and entry.asked < asked.isoformat()
        own = next(iter(self.bot.pulls([branch_for([str(pull.number)], target)])), None)
        if own and (own.state == "open" or pulls.state_of(own).get("closed")):
            return None
        other = own or made_by_others(pull, target, recent)
        if not other or (again and other.state != "open"):
            return None
        reason = {"open": "", "merged": "it was merged", "closed": "a person closed it"}
        return Backport(f"#{pull.number}", target, Outcome.EXISTS, reason[other.state], pull=other)

    def _is_news(self, pull: PullRequest, result: Backport, asked: datetime) -> bool:
        """A first run says nothing about what was done without it."""
        if result.outcome not in _IDLE or ledger.read(pull):
            return True
        if result.pull:
            return bool(pulls.state_of(result.pull))
        return self.forge.api.now - max(asked, pull.merged_at or asked) < _FRESH

    def _rebuild_stale(self) -> list[Backport]:
        results = []
        for own in self.bot.own_open_pulls():
            state = pulls.state_of(own)
            stale = own.conflicting or own.must_catch_up
            if state.get("kind") != "backport" or not (stale and state["pulls"]):
                continue
            if own.head == self.bot.branches.heads.get(own.branch) and recipe_of(
                self.bot, own.branch
            ):
                group = [*map(self.forge.pull, state["pulls"])]
                results.append(self.attempt(group, own.base))
                for pull in group:
                    entry = self._entries(pull).get(own.base)
                    asked = datetime.fromisoformat(entry.asked) if entry else LONG_AGO
                    self.note(pull, results[-1], asked)
        return results


def _guarded(
    bot: Bot, names: Sequence[str], target: str, base: str, works: Callable[[], Sequence[Work]]
) -> Backport:
    """One failing target does not stop the others."""
    source = ", ".join(names)
    if why := refusal(bot, target, base):
        return Backport(source, target, Outcome.REFUSED, why)
    try:
        return deliver(bot, works(), target)
    except RateLimitedError:
        raise
    except BranchMovedError as error:  # another run is doing the job, so this one has not failed
        bot.warnings.append(str(error))
        return Backport(source, target, Outcome.FAILED)
    except Exception as error:
        return Backport(source, target, Outcome.FAILED, explain(error))


def _merge_order(pull: PullRequest) -> tuple[bool, datetime, int]:
    return not pull.merged_at, pull.merged_at or LONG_AGO, pull.number
