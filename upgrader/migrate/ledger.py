"""Collects what the migrations propose and object to. The verdicts are `plan/judge.py`'s."""

from dataclasses import replace

from upgrader.index.model import Mention
from upgrader.plan.proposal import Change, Note, Outcome, Proposal, hazard
from upgrader.syntax.document import Document


class Ledger:
    def __init__(self, made: Proposal) -> None:
        """`made` holds the changes that are already decided, which may call for migrations."""
        self.request = request = made.request
        self.rule, self.catalog, self.project = request.rule, request.catalog, request.project
        self.changes = dict(made.changes)
        self.outcomes: list[Outcome] = []

    def add(self, *outcomes: Outcome) -> None:
        """A second change of one place adds its edits to those of the first."""
        for outcome in outcomes:
            if not isinstance(outcome, Change):
                self.outcomes.append(outcome)
                continue
            first = self.changes.get(outcome.mention, outcome)
            joined = replace(first, edits=tuple(dict.fromkeys(first.edits + outcome.edits)))
            self.changes[outcome.mention] = joined
            self.outcomes.append(joined)

    def hazard(self, mention: Mention, code: str, reason: str, remedy: str) -> None:
        if code not in self.rule.accept:
            self.add(hazard(mention, code, reason, remedy))

    def note(self, text: str) -> None:
        self.add(Note(text))

    def document(self, mention: Mention) -> Document:
        return self.project.document(mention.path)

    def version_after(self, mention: Mention) -> str:
        return (mention in self.changes and self.changes[mention].to) or mention.version
