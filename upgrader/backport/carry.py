"""Carry work to a branch, commit by commit. Objects are written, and no branch moves."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from upgrader.backport import earlier, rules
from upgrader.backport.model import Carried, Note, Work
from upgrader.backport.reapply import Reapplying
from upgrader.bot.commits import SEAL, Step, commit_message, signed_off, with_trailer
from upgrader.bot.context import Bot
from upgrader.catalog.catalog import Catalog
from upgrader.check.search import search
from upgrader.git.pick import pick
from upgrader.git.repository import Commit
from upgrader.index.index import Index
from upgrader.index.model import Role
from upgrader.plan.model import Verdict
from upgrader.rulebook.rule import Rule

_SEAL = re.compile(rf"(?m)^{SEAL}: .*\n?")


def carry(bot: Bot, works: Sequence[Work], branch: str) -> Carried:
    carried = Carried()
    for work in works:
        # Commits that undo each other can conflict one by one, and still fit as a whole.
        for commits in dict.fromkeys((work.commits, (work.whole,))):
            trial = Carried(**{key: copy(value) for key, value in vars(carried).items()})
            _carry_work(bot, replace(work, commits=commits), branch, trial)
            if not trial.conflicts:
                break
        known, carried = len(carried.dropped), trial
        troubles = carried.conflicts or carried.dropped[known:]
        carried.needs += earlier.under_edits(bot, work, bot.tip(branch), troubles)
        if carried.conflicts:
            break
    if carried.steps and not carried.conflicts and not all(work.rule for work in works):
        others = [work for work in works if not work.rule]
        found = _leftovers(bot, others, bot.tip(branch), carried.steps[-1].tree)
        told = {note.place: note for note in reversed(found)}
        carried.left = [*(n for n in carried.left if n.place not in told), *told.values()]
    names = {work.name for work in works}
    carried.needs = [name for name in dict.fromkeys(carried.needs) if name not in names]
    carried.left = sorted(set(carried.left), key=lambda note: (note.path, note.line, note.why))
    carried.skipped = [n for n in dict.fromkeys(carried.skipped) if n not in carried.conflicts]
    return carried


def with_markers(bot: Bot, works: Sequence[Work], branch: str) -> list[Step]:
    """Plain picks that go on past each conflict."""
    carried = Carried()
    for work in works:
        picked = pick(bot.branches.repository, work.whole, _head(bot, branch, carried))
        _add(bot, branch, carried, Step(picked.tree, _message(bot, work.whole), work.whole.author))
    return carried.steps


def _carry_work(bot: Bot, work: Work, branch: str, carried: Carried) -> None:
    start, made, known = _head(bot, branch, carried), len(carried.steps), len(carried.skipped)
    carried.found = False
    if work.rule and rules.own_toolkits(work.rule, branch):
        rule, carried.reapplied = rules.given_rule(work.rule, branch), True
        tree = Reapplying(bot, branch, work.whole, work.rule, carried).anew(start, rule)
        message = _message(bot, work.whole, branch, carried.title)
        _add(bot, branch, carried, Step(tree, message, work.whole.author))
    elif len(work.commits) == 1 or not _holds(bot, start, work):
        _pick_each(bot, work, branch, carried)
    if carried.conflicts:
        return
    if work.rule:
        _finish(bot, work, work.rule, branch, carried, start)
    elif len(carried.steps) > made:
        carried.needs += earlier.of_same_upgrade(bot, work, bot.tip(branch), carried.steps[-1].tree)
    if len(carried.steps) == made:  # it is present only if nothing that matters was skipped
        asked = {note.place: note for note in carried.left}  # a question says why a line stays
        skipped = [asked.get(note.place, note) for note in carried.skipped[known:]]
        carried.conflicts += [note for note in skipped if not (carried.found and note.harmless)]


def _pick_each(bot: Bot, work: Work, branch: str, carried: Carried) -> None:
    for commit in work.commits:
        head = _head(bot, branch, carried)
        picked = pick(bot.branches.repository, commit, head)
        tree = Reapplying(bot, branch, commit, work.rule, carried).onto(head, picked)
        if carried.conflicts:
            return
        message = _message(bot, commit, "" if tree == picked.tree else branch)
        _add(bot, branch, carried, Step(tree, message, commit.author))


def _holds(bot: Bot, head: str, work: Work) -> bool:
    repository = bot.branches.repository
    picked = pick(repository, work.whole, head)
    return not picked.conflicts and picked.tree == repository.read_commit(head).tree


def _finish(
    bot: Bot, work: Work, original: Rule, branch: str, carried: Carried, start: str
) -> None:
    """The branch can have places, and hazards, that the original's base did not."""
    rule = rules.given_rule(original, branch)
    before = bot.plan(rule, start)
    carried.unverified += before.unverified
    changed = {(d.mention.path, d.mention.line) for d in before.having(Verdict.CHANGE)}
    hazards = [d for d in before.questions if (d.mention.path, d.mention.line) in changed]
    tree = bot.branches.repository.read_commit(_head(bot, branch, carried)).tree
    tree = Reapplying(bot, branch, work.whole, original, carried).apply(rule, tree)
    questions = {(d.mention.path, d.reason): d for d in hazards}
    after = bot.plan(rule, tree).questions
    asked = {(d.mention.path, d.reason) for d in after}
    carried.left += map(Note.of, [*after, *(d for key, d in questions.items() if key not in asked)])
    message = commit_message(bot, f"{before.title}: finish on {branch}", rule.id)
    _add(bot, branch, carried, Step(tree, message))


def _leftovers(bot: Bot, works: Sequence[Work], tip: str, tree: str) -> list[Note]:
    """What `check --since` would say, and what the same upgrades would move in other files."""
    found = search(
        Index(bot.project(tree)), bot.branches.tree(tip), bot.settings.check, Catalog({})
    )
    notes = [Note(f.place.path, f.message, f.place.line, answer=f.fix) for f in found]
    for work in works:
        for rule in rules.inferred_rules(bot, work.whole):
            everywhere = replace(rule, paths=(), keep=bot.settings.check.keep)
            spared = {d.excerpt for d in bot.plan(everywhere, work.whole.tree).decisions}
            for decision in bot.plan(everywhere, tree).having(Verdict.CHANGE):
                alike = ", as in the original" if decision.excerpt in spared else ""
                why = f"still on the old version{alike}"
                if decision.mention.role in (Role.PIN, Role.MEMBER):
                    notes.append(Note.of(replace(decision, reason=why)))
    return notes


def _head(bot: Bot, branch: str, carried: Carried) -> str:
    if not carried.steps:
        return bot.tip(branch)
    return bot.branches.repository.write_commit(carried.steps[-1].tree, [], "step")


def _add(bot: Bot, branch: str, carried: Carried, step: Step) -> None:
    last = carried.steps[-1] if carried.steps else None
    if step.tree != (last or bot.branches.repository.read_commit(bot.tip(branch))).tree:
        carried.steps.append(step)


def _message(bot: Bot, commit: Commit, redone_on: str = "", title: str = "") -> str:
    subject, _, rest = _SEAL.sub("", commit.message).strip().partition("\n\n")
    note = redone_on and f"The change was made again on {redone_on}, not picked as it was."
    message = "\n\n".join(filter(None, (title or subject, note, rest)))
    return signed_off(bot, with_trailer(message, f"(cherry picked from commit {commit.sha})"))
