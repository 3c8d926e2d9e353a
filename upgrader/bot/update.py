"""Bring an open pull request up to date with its rule, its base, and what people have asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from upgrader.bot import pulls
from upgrader.bot.answers import orders as replies
from upgrader.bot.answers.choices import Choice, answers_to, offered
from upgrader.bot.answers.commands import CannotObeyError
from upgrader.bot.answers.orders import Order, Orders
from upgrader.bot.commits import Step, commit_message, push_steps, signed_off, with_commands
from upgrader.bot.context import Bot
from upgrader.bot.describe import propose
from upgrader.bot.jobs import Job
from upgrader.bot.ownership import (
    commands_done,
    fork_point,
    merged_with_base,
    recipe_for,
    recipe_of,
)
from upgrader.bot.revision import Revision
from upgrader.bot.workbench import Workbench
from upgrader.forge.model import PullRequest
from upgrader.plan.model import Plan, Verdict
from upgrader.rulebook.amend import Answer

_ANSWERING = ("keep", "change", "accept", "use", "to", "carry")


@dataclass
class Update:
    """Making it plans and writes nothing; `carry_out` writes."""

    bot: Bot
    job: Job
    pull: PullRequest
    plan: Plan
    orders: Orders
    _answers: list[Answer] = field(default_factory=list)
    _obeyed: list[Order] = field(default_factory=list)
    _refused: list[tuple[Order | str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        done = commands_done(self.bot, self.pull) if self.orders.comments else set()
        self._done = [each for each in self.orders.comments if each.comment.id in done]
        waiting = [each for each in self.orders.comments if each not in self._done]
        waiting = [each for each in waiting if self._is_safe(each)]
        afresh = any(each.says("recreate") for each in waiting)
        self._bench = Workbench(self.bot, self.job, self.pull, self.plan, afresh)
        self.revision = self._bench.revise()
        self._take_ticks()
        for order in waiting:
            try:
                self._take(order)
            except CannotObeyError as error:
                self._refused.append((order, str(error)))

    def carry_out(self) -> str:
        """Returns why the branch changed; empty if it did not."""
        bot, revision = self.bot, self.revision
        message = commit_message(bot, revision.plan.title, self.job.rule.id)
        recipe = recipe_for(revision.changes, message)
        proposal = propose(bot, self.job, revision, recipe, self.orders.read_up_to)
        conflicts: Sequence[str] = ()
        if self._bench.is_own:
            if reason := self._why_rebuild(recipe):
                build(bot, self.job, revision, self._naming_commands(message), recipe)
        else:
            reason, conflicts = self._add_commits()
        for order in (*self._done, *self._obeyed):
            if order.says("rebase") and conflicts:
                self._refused.append((order, conflict_advice(self.pull, conflicts)))
            else:
                replies.reply(bot, self.pull, order, "done", file=revision.file)
        for subject, why in self._refused:
            replies.reply(bot, self.pull, subject, "refused", reason=why)
        replies.untick_verdict(bot, self.pull)
        pull = pulls.publish(bot, proposal)
        if conflicts:
            pulls.note(bot, pull, conflict_advice(pull, conflicts))
        else:
            pulls.remove_comment(bot, pull, "note")
        return reason

    def _is_safe(self, order: Order) -> bool:
        """`recreate` discards commits, but only those that its author could see."""
        is_late = self.pull.pushed_at and self.pull.pushed_at > order.comment.created_at
        if order.says("recreate") and is_late and not recipe_of(self.bot, self.job.branch):
            why = "someone has pushed since you asked. Ask again to discard that too."
            self._refused.append((order, why))
            return False
        return True

    def _take_ticks(self) -> None:
        if not self.orders.ticks:
            return
        known = {c.key: c for group in offered(self.revision).values() for c in group}
        known |= self.orders.choices
        topics: dict[str, list[Choice]] = {}
        for key in self.orders.ticks:
            if key in known:  # else it is settled already
                topics.setdefault(known[key].topic, []).append(known[key])
        for first, *others in topics.values():
            try:
                if others:
                    raise CannotObeyError(
                        f'"{first.label}" and "{others[0].label}" are both ticked. Tick one.'
                    )
                self._answer(first.answers)
            except CannotObeyError as error:
                self._refused.append((f"{first.key} {error}", str(error)))

    def _take(self, order: Order) -> None:
        before = self.revision, self._answers
        try:
            for command in (each for each in order.commands if each.verb in _ANSWERING):
                earlier = self.revision
                self._answer(answers := answers_to(command, self.revision))
                if command.verb == "use":
                    _check_swaps(self.revision, answers, whole_lines=not command.subject)
                if command.verb == "to" and earlier.plan.changes and not self.revision.plan.changes:
                    plan = self.revision.plan
                    why = [*(question.reason for question in plan.questions), *plan.notes, ""][0]
                    raise CannotObeyError(f"with that version there is no edit to make. {why}")
        except CannotObeyError:
            self.revision, self._answers = before
            raise
        self._obeyed.append(order)

    def _answer(self, answers: Sequence[Answer]) -> None:
        self.revision = self._bench.revise([*self._answers, *answers])
        self._answers = [*self._answers, *answers]

    def _asked(self, verb: str) -> bool:
        return any(order.says(verb) for order in self._obeyed)

    def _naming_commands(self, message: str) -> str:
        return with_commands(message, [o.comment.id for o in (*self._done, *self._obeyed)])

    def _why_rebuild(self, recipe: str) -> str:
        bot, pull, base = self.bot, self.pull, self.job.base
        if self._bench.afresh:
            return "a person asked for it"
        if recipe_of(bot, pull.branch) != recipe:
            return "a question was answered" if self._answers else "the rule now gives other edits"
        if self.orders.refresh:
            return f"it failed only because {base} did, and {base} passes now"
        if self._bench.fork == bot.tip(base):
            return ""
        if self._asked("rebase"):
            return "a person asked for it"
        if pull.must_catch_up:
            return f"{base} takes only branches that are up to date"
        # GitHub often has not worked a conflict out yet, so git is asked as well.
        conflicts = pull.conflicting or merged_with_base(bot, pull, self._bench.fork).conflicts
        return f"it conflicted with {base}" if conflicts else ""

    def _add_commits(self) -> tuple[str, Sequence[str]]:
        """Returns what was added, and the files that conflict with the base."""
        bot, pull, revision, reason = self.bot, self.pull, self.revision, ""
        if revision.files:
            tree = bot.branches.repository.write_tree(pull.head, revision.files)
            what = "record an answer" if set(revision.files) == {revision.file} else "further edits"
            message = commit_message(bot, f"{revision.plan.title}: {what}", self.job.rule.id)
            # A `rebase` is not done by this commit, and can safely be repeated.
            ids = [order.comment.id for order in self._obeyed if not order.says("rebase")]
            push_steps(bot, pull.branch, pull.head, [Step(tree, with_commands(message, ids))])
            reason = "a commit was added on top of people's commits"
        if (fork := self._bench.fork) == bot.tip(pull.base):
            return reason, ()
        if self._asked("rebase") or self.orders.refresh:
            conflicts = merge_base_in(bot, pull, fork)
            return reason if conflicts else f"{pull.base} was merged into it", conflicts
        return reason, [*merged_with_base(bot, pull, fork).conflicts]


def build(bot: Bot, job: Job, revision: Revision, message: str, recipe: str) -> None:
    base = bot.tip(job.base)
    step = Step(bot.branches.repository.write_tree(base, revision.files), message)
    push_steps(bot, job.branch, base, [step], recipe)


def merge_base_in(bot: Bot, pull: PullRequest, fork: str) -> list[str]:
    """As GitHub's "Update branch" does, rewriting no commit. Returns the files that conflict."""
    merged = merged_with_base(bot, pull, fork)
    if not merged.conflicts and fork != bot.tip(pull.base):
        message = signed_off(bot, f"Merge {pull.base} into {pull.branch}")
        step = Step(merged.tree, message, merges=bot.tip(pull.base))
        push_steps(bot, pull.branch, bot.tip(pull.branch), [step])
    return [*merged.conflicts]


def update_backport(bot: Bot, pull: PullRequest, orders: Orders) -> None:
    """A backport has no rule to answer. The sweep rebuilds it if it conflicts."""
    rebases = [o for o in orders.comments if {c.verb for c in o.commands} <= {"rebase", "help"}]
    others = [order for order in orders.comments if order not in rebases]
    replies.refuse(
        bot, pull, others, "a backport takes only `/upgrader rebase`. Close it to decline it."
    )
    if not (rebases or orders.refresh) or pull.head != bot.branches.heads.get(pull.branch):
        return
    conflicts = merge_base_in(bot, pull, fork_point(bot, pull))
    if conflicts and not recipe_of(bot, pull.branch):
        replies.refuse(bot, pull, rebases, conflict_advice(pull, conflicts))
        return
    if conflicts:
        bot.remember(replace(bot.current(pull), conflicting=True))
    for order in rebases:
        replies.reply(bot, pull, order, "done", file="")


def conflict_advice(pull: PullRequest, paths: Sequence[str]) -> str:
    listed = ", ".join(f"`{path}`" for path in paths[:10]) + " and more" * (len(paths) > 10)
    is_upgrade = pulls.state_of(pull).get("kind") == "upgrade"
    return (
        f"this branch conflicts with `{pull.base}` in {listed}. It has people's commits, so the "
        f"bot does not rebuild it. Merge `{pull.base}` into it and resolve the conflicts"
    ) + (", or comment `/upgrader recreate` to discard those commits." if is_upgrade else ".")


def _check_swaps(revision: Revision, answers: Sequence[Answer], whole_lines: bool) -> None:
    """A swap holds wherever its text stands, so make sure that it hits what was meant."""
    for swap in (answer.value for answer in answers):
        lines = [revision.line(each) for each in revision.plan.having(Verdict.CHANGE)]
        hit = [line for line in lines if swap["replace"] in line.text]
        if other := next((x for x in hit if whole_lines and x.text != swap["replace"]), None):
            raise CannotObeyError(
                f"that would also change `{other.text}` in `{other.path}`. "
                "Edit the line on this branch."
            )
        if not (hit or revision.beside_people):
            raise CannotObeyError(f"no file that the rule may edit holds `{swap['replace']}`.")
