"""An open pull request's branch, with the rule as it stands there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ruamel.yaml.error import YAMLError

from upgrader.bot import beside
from upgrader.bot.answers.commands import CannotObeyError
from upgrader.bot.context import Bot
from upgrader.bot.jobs import Job, rule_file
from upgrader.bot.markers import digest
from upgrader.bot.ownership import fork_point, recipe_of
from upgrader.bot.pulls import state_of
from upgrader.bot.required import with_required_checks
from upgrader.bot.revision import Revision
from upgrader.errors import UpgraderError
from upgrader.forge.model import PullRequest
from upgrader.plan.model import FileChange, Plan
from upgrader.plan.total import files_of
from upgrader.rulebook import amend
from upgrader.rulebook.amend import Answer, Data
from upgrader.rulebook.rule import Rule, rule_data
from upgrader.rulebook.unmatched import unmatched


def first_revision(bot: Bot, job: Job, plan: Plan) -> Revision:
    line = beside.line_reader(bot, bot.tip(job.base))
    file, files = rule_file(bot, job.rule.id), files_of(plan.changes)
    return with_required_checks(bot, job, Revision(job.rule, plan, line, file, files=files))


def wish(rule: Rule) -> str:
    """Changes when a person asks for other versions, and not when `latest` moves on."""
    return digest(rule.support or rule.upgrades)


@dataclass
class Workbench:
    """Reading it raises CannotObeyError if a person has left a mistake in the branch's rule."""

    bot: Bot
    job: Job
    pull: PullRequest
    plan: Plan  # of the job's own rule, on the base
    afresh: bool = False  # forget all that the branch holds

    @cached_property
    def fork(self) -> str:
        return fork_point(self.bot, self.pull)

    @cached_property
    def is_own(self) -> bool:
        return self.afresh or bool(recipe_of(self.bot, self.job.branch))

    def revise(self, answers: Sequence[Answer] = ()) -> Revision:
        rule = self._parsed(amend.answered(self._data, answers))
        if not self.is_own:
            return self._beside_people(rule, answers)
        bot, job = self.bot, self.job
        plan = self.plan if rule == job.rule else bot.plan(rule, bot.tip(job.base))
        revision = replace(first_revision(bot, job, plan), rule=rule)
        given = amend.answers_in(rule_data(rule), rule_data(job.rule))
        recorded = self._record(bot.tip(job.base), revision.file, rule, given)
        return replace(
            revision, recorded=recorded, files=files_of([*plan.changes, *filter(None, [recorded])])
        )

    def _beside_people(self, rule: Rule, answers: Sequence[Answer]) -> Revision:
        bot, state = self.bot, state_of(self.pull)
        earlier = bot.rulebook.from_data(rule.id, state["rule"]) if "rule" in state else rule
        # People build on a version, so a new release does not move it under them.
        steady = (
            replace(rule, upgrades=earlier.upgrades, support=earlier.support)
            if state.get("wish") == wish(rule)
            else rule
        )
        revision, overruled = beside.revise(bot, self.pull, self.fork, steady, earlier)
        if kept := [each for each in overruled if each not in answers]:
            return self.revise([*answers, *kept])
        recorded = self._record(self.pull.head, self._file, rule, answers)
        files = {**revision.files, **files_of(filter(None, [recorded]))}
        revision = replace(revision, rule=rule, file=self._file, files=files)
        return with_required_checks(bot, self.job, revision)

    @cached_property
    def _file(self) -> str:
        """A rule that was renamed on the base still has its old name on the branch."""
        path = rule_file(self.bot, self.job.rule.id)
        present = self.bot.files(self.pull.head, [path, state_of(self.pull).get("file", path)])
        return path if path in present else next(iter(present), path)

    @cached_property
    def _data(self) -> Data:
        """The job's rule, with what the branch has changed in its file."""
        given, path = rule_data(self.job.rule), self._file
        if self.afresh or (ours := self.bot.files(self.pull.head, [path]).get(path)) is None:
            return given
        if ours == self.bot.files(self.bot.tip(self.job.base), [path]).get(path):
            return given
        if ours == (common := self.bot.files(self.fork, [path]).get(path)):
            return given
        on_branch, before = self._read(ours, path), state_of(self.pull).get("started", given)
        try:
            before = self._read(common, path) if common else before
        except CannotObeyError:  # it was mended since
            before = given
        # On the bot's own branch, a later edit of the rule on the base overrides an answer.
        sides = (given, on_branch) if self.is_own else (on_branch, given)
        data: Data = amend.merged(before, *sides)
        return self._without_stale_keeps(data) if self.is_own else data

    def _without_stale_keeps(self, data: Data) -> Data:
        """An answer about a line that the base no longer has would look like a typo."""
        tree = self.bot.project(self.bot.tip(self.job.base)).tree
        rule = self._parsed(data)
        stale = {(each.glob, each.text) for each in unmatched(rule, tree, self.bot.rulebook)}
        keep = [
            each
            for each in rule.keep
            if each in self.job.rule.keep
            or stale.isdisjoint({(each.path, each.text), (each.path, "")})
        ]
        return rule_data(replace(rule, keep=tuple(keep)))

    def _record(
        self, commit: str, path: str, rule: Rule, answers: Sequence[Answer]
    ) -> FileChange | None:
        if not answers:
            return None
        if (old := self.bot.files(commit, [path]).get(path)) is None:
            return FileChange(path, b"", amend.new_file(rule_data(rule)))
        before = self._read(old, path)
        wanted = rule_data(self._parsed(amend.answered(before, answers)))
        missing = [each for each in answers if amend.answered(before, [each]) != before]
        try:
            new = amend.amended(old, path, missing)
            if self._read(new, path) == wanted:
                return FileChange(path, old, new) if new != old else None
        except StopIteration, UnicodeError, YAMLError, CannotObeyError:
            pass
        raise CannotObeyError(
            f"`{path}` is written in a way that the bot cannot edit. Edit it on this branch."
        )

    def _read(self, file: bytes, path: str) -> Data:
        try:
            return rule_data(self.bot.rulebook.from_file(self.job.rule.id, file, path))
        except UpgraderError as error:
            raise CannotObeyError(f"the rule on this branch has a mistake. {error}") from error

    def _parsed(self, data: Data) -> Rule:
        name = self.job.rule.id
        try:
            return self.bot.rulebook.from_data(name, data)
        except UpgraderError as error:
            raise CannotObeyError(str(error).removeprefix(f"{name}:1: ")) from error
