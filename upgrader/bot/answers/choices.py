"""The answers that a question has, and the ones that a command gives."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from upgrader import versions
from upgrader.bot.answers.commands import CannotObeyError, Command
from upgrader.bot.markers import digest
from upgrader.bot.revision import Line, Revision, place_of
from upgrader.grouping import grouped
from upgrader.plan.model import Decision, Verdict
from upgrader.report.grouping import count
from upgrader.rulebook.amend import Answer
from upgrader.rulebook.unmatched import UNMATCHED


@dataclass(frozen=True)
class Choice:
    """A checkbox."""

    label: str
    answers: tuple[Answer, ...]
    topic: str  # of the boxes with the same topic, only one may be ticked

    @property
    def key(self) -> str:
        return digest(json.dumps(asdict(self)["answers"], sort_keys=True))

    @classmethod
    def from_data(cls, data: Any) -> Choice:
        return cls(data["label"], tuple(Answer(**each) for each in data["answers"]), data["topic"])


def offered(revision: Revision) -> dict[str, list[Choice]]:
    """The boxes under each question, by the question's words."""
    groups = grouped(revision.plan.questions, lambda question: question.reason)
    return {reason: _choices(revision, reason, group) for reason, group in groups.items()}


def answers_to(command: Command, revision: Revision) -> list[Answer]:
    questions = _at(command.place, revision.plan.questions)
    if command.verb == "to":
        return [_target(command, revision)]
    if command.verb == "use":
        return _use(command, revision, questions)
    if command.verb == "keep":
        edits = _at(command.place, revision.plan.having(Verdict.CHANGE)) if command.place else []
        asked = [each for each in questions if command.place or not _is_hazard(each)]
        answers = _places("keep", revision, asked + edits)
    elif command.verb == "change":
        answers = _places("change", revision, [each for each in questions if each.proposal])
    elif command.verb == "carry":
        answers = [Answer("carry", True)] * any(each.carry for each in questions)
    else:
        answers = _accepted([q for q in questions if command.value.lower() in ("", q.code)])
    if not answers:
        raise CannotObeyError(f"there is nothing to {command.line} here. {_open(revision)}")
    return answers


def _choices(revision: Revision, reason: str, questions: Sequence[Decision]) -> list[Choice]:
    lines = {revision.line(each) for each in questions}
    them = "it" if len(lines) == 1 else f"these {len(lines)} lines"
    options: dict[str, list[Answer]] = {}
    if proposing := [each for each in questions if each.proposal]:
        line = revision.line(proposing[0])
        after = line.edited(proposing[0].proposal)
        shown = len(lines) == 1 and after not in ("", line.text) and "`" not in after
        label = f"Change it to `{after}`" if shown else f"Change {them}"
        options[label] = _places("change", revision, proposing)
    if stack := next((each.carry for each in questions if each.carry), ""):
        options[f"Also move to {stack}"] = [Answer("carry", True)]
    options["Accept the hazard: it is no problem here"] = _accepted(questions)
    # Keeping a line that the plan leaves alone anyway would only hide its hazard.
    edited = {
        (each.mention.path, each.mention.line) for each in revision.plan.having(Verdict.CHANGE)
    }
    if all(not _is_hazard(q) or (q.mention.path, q.mention.line) in edited for q in questions):
        label = "Keep it as it is" if len(lines) == 1 else f"Keep {them} as they are"
        label = "Keep the old version here" if _is_hazard(questions[0]) else label
        options[label] = _places("keep", revision, questions)
    return [Choice(label, tuple(answers), reason) for label, answers in options.items() if answers]


def _is_hazard(question: Decision) -> bool:
    return bool(question.remedy) or question.code == UNMATCHED


def _accepted(questions: Sequence[Decision]) -> list[Answer]:
    return [Answer("accept", code) for code in sorted({q.code for q in questions if _is_hazard(q)})]


def _places(key: str, revision: Revision, decisions: Sequence[Decision]) -> list[Answer]:
    lines = dict.fromkeys((line.path, line.text) for line in map(revision.line, decisions))
    return [Answer(key, place_of(*line)) for line in lines]


def _at(place: str, decisions: Sequence[Decision]) -> list[Decision]:
    place = place.removeprefix("./")
    return [
        each
        for each in decisions
        if place in ("", each.mention.path, f"{each.mention.path}:{each.mention.line}")
    ]


def _open(revision: Revision) -> str:
    places = dict.fromkeys(f"`{q.mention.path}:{q.mention.line}`" for q in revision.plan.questions)
    if not places:
        return "No question is open."
    return f"Questions are open at {', '.join([*places][:10])}: their boxes show the answers."


def _target(command: Command, revision: Revision) -> Answer:
    names = [upgrade.toolkit for upgrade in revision.rule.upgrades if upgrade.to]
    named, _, version = command.value.rpartition("@")
    toolkit = (command.subject or named).lower() or "".join(names if len(names) == 1 else ())
    if not names:
        raise CannotObeyError("this rule has no target version.")
    if toolkit not in names:
        example = f"`/upgrader to {version} for {names[0]}`"
        raise CannotObeyError(f"name one of {', '.join(names)}, as in {example}.")
    return Answer("to", [toolkit, version])


def _use(command: Command, revision: Revision, questions: Sequence[Decision]) -> list[Answer]:
    if command.subject:
        return [Answer("also", {"replace": command.subject, "with": command.value})]
    if not questions:
        raise CannotObeyError(f"there is no question to use that value for. {_open(revision)}")
    questions = [each for each in questions if not _is_hazard(each)] or questions
    spans = [(revision.line(q), _replaced(q, revision.line(q), command.value)) for q in questions]
    if len({line.raw[slice(*span)] for line, span in spans}) > 1:
        first = questions[0].mention
        example = f"`/upgrader use {command.value} at {first.path}:{first.line}`"
        raise CannotObeyError(f"{count(len(spans), 'place')} ask for a value. Name one: {example}.")
    # A swap holds in every file, so it names the whole line, with the line's other edits.
    edits = [edit for decision in revision.plan.having(Verdict.CHANGE) for edit in decision.edits]
    swaps = {line.text: line.edited(edits, (*span, command.value)) for line, span in spans}
    return [Answer("also", {"replace": old, "with": new}) for old, new in swaps.items()]


def _replaced(question: Decision, line: Line, value: str) -> tuple[int, int]:
    """Where in the line the value goes: a version for the version, a name for the whole name."""
    start, end = question.mention.start - line.start, question.mention.end - line.start
    if versions.is_version(value) and "-" not in value:
        return start, end
    signs = "".join(sign for sign in ":/@=" if sign in value)
    name = re.compile(rf"[\w.+{signs}-]*".encode())
    before, after = name.match(line.raw[:start][::-1]), name.match(line.raw[end:])
    assert before and after  # the pattern matches an empty text too
    return start - before.end(), end + after.end()
