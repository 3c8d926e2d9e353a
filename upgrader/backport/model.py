"""What is backported, and what comes of it."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from upgrader.bot.commits import Step
from upgrader.forge.model import PullRequest
from upgrader.git.repository import Commit
from upgrader.plan.model import Decision, Plan
from upgrader.rulebook.rule import Rule


class Outcome(StrEnum):
    PICKED = "picked"
    REAPPLIED = "reapplied"
    PRESENT = "present"
    CONFLICT = "conflict"
    EXISTS = "exists"  # a pull request for it is open, merged or declined
    REFUSED = "refused"  # the branch may not be a target
    FAILED = "failed"


# As a result, and where it differs as a forecast.
_SUMMARIES = {
    Outcome.PICKED: ("picked", "it will pick cleanly"),
    Outcome.REAPPLIED: (
        "made again, since a cherry-pick does not fit",
        "a cherry-pick will not fit, but the change can be made again",
    ),
    Outcome.PRESENT: ("the branch has it already",),
    Outcome.CONFLICT: ("it conflicts", "it will conflict"),
    Outcome.EXISTS: ("there is a backport already",),
    Outcome.REFUSED: ("not possible",),
    Outcome.FAILED: ("it failed, and the next run tries again",),
}


@dataclass(frozen=True)
class Work:
    """A pull request, or a commit that was named."""

    name: str  # `#12`, or a short commit id
    title: str
    commits: tuple[Commit, ...]  # oldest first, each against its first parent
    whole: Commit  # all of them as one
    rule: Rule | None = None  # the rule that it was made from
    pull: PullRequest | None = None

    @property
    def description(self) -> list[str]:
        """The lines that people wrote in the pull request, without comments and the bot's part."""
        body = self.pull.body if self.pull else ""
        body = re.sub(r"(?s)<!-- upgrader:pull .*?<!-- upgrader:end -->|<!--.*?-->", "", body)
        return [line[:2000] for line in body.strip().splitlines()]


def person_behind(pull: PullRequest) -> str:
    """Its author, or for a bot's whoever merged it. Empty if that was a bot too."""
    names = (pull.author, pull.merged_by)
    return next((name for name in names if name not in ("", "ghost") and name[-1] != "]"), "")


@dataclass(frozen=True)
class Note:
    """Something about one file."""

    path: str
    why: str
    line: int = 0
    apart: bool = False  # the branch is on another series, and a person must name its target
    answer: str = ""  # what to do about it
    harmless: bool = False  # it is skipped, but only moved a version that the branch lacks

    @classmethod
    def of(cls, decision: Decision) -> Note:
        why = f"`{decision.excerpt.replace('`', chr(39))}`: {decision.reason}"
        return cls(decision.mention.path, why, decision.mention.line, answer=decision.answer)

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass
class Carried:
    """What carrying work to a branch came to. With conflicts, nothing else counts."""

    steps: list[Step] = field(default_factory=list)
    title: str = ""  # if the branch has a target of its own, which the original's title lacks
    reapplied: bool = False
    found: bool = False  # some of the work has its place on the branch
    conflicts: list[Note] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)  # parts of the work that have no place
    plans: list[Plan] = field(default_factory=list)  # of the rules that made edits on the branch
    unverified: list[Decision] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)  # what a person must still look at
    needs: list[str] = field(default_factory=list)  # earlier changes that the branch lacks

    @property
    def dropped(self) -> list[Note]:
        """What was skipped and may be missed."""
        return [note for note in self.skipped if not note.harmless]

    @property
    def outcome(self) -> Outcome:
        if self.conflicts:
            return Outcome.CONFLICT
        if not self.steps:
            return Outcome.PRESENT
        return Outcome.REAPPLIED if self.reapplied else Outcome.PICKED


@dataclass(frozen=True)
class Backport:
    """One target's result."""

    source: str  # the names of the work
    branch: str  # the target
    outcome: Outcome
    reason: str = ""
    carried: Carried = field(default_factory=Carried)
    pull: PullRequest | None = None
    diff: str = ""
    commands: str = ""  # to finish a conflict by hand
    together: str = ""  # the command that takes the earlier changes along
    details: str = ""  # all but the first line of its report, as Markdown
    forecast: bool = False  # the work is not merged yet, so nothing was made

    @property
    def summary(self) -> str:
        if self.outcome is Outcome.REAPPLIED and self.carried.title:
            return f"{'will be ' * self.forecast}made anew, with the branch's own target"
        return _SUMMARIES[self.outcome][-1 if self.forecast else 0]

    @property
    def error(self) -> str:
        failed = self.outcome is Outcome.FAILED
        return (
            f"backport of {self.source} to {self.branch}: {self.reason}"
            if failed and self.reason
            else ""
        )

    @property
    def needs_a_person(self) -> bool:
        carried = self.carried
        stopped = self.outcome in (Outcome.CONFLICT, Outcome.REFUSED)
        return stopped or bool(carried.left or carried.needs or carried.dropped)
