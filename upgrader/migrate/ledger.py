"""The decisions on a plan's workflows: each action's ref, and what its migrations add."""

from collections.abc import Iterable
from dataclasses import replace

from upgrader.index.model import Mention
from upgrader.plan.judge import decision_for
from upgrader.plan.model import Decision, Edit, Verdict
from upgrader.plan.proposal import KEEP_ANSWER, Request, ask, hazard, place
from upgrader.syntax.document import Document


class Ledger:
    def __init__(self, request: Request, decided: Iterable[Decision] = ()) -> None:
        """`decided` holds the verdicts on other toolkits, whose edits may break a workflow."""
        self.request = request
        self.rule, self.catalog, self.project = request.rule, request.catalog, request.project
        self.decisions = {decision.mention: decision for decision in decided}
        self.hazards: list[Decision] = []
        self.notes: list[str] = []

    def document(self, mention: Mention) -> Document:
        return self.project.document(mention.path)

    place = staticmethod(place)

    def change(
        self, mention: Mention, reason: str, *edits: Edit, to: str = "", code: str = ""
    ) -> None:
        known = self.decisions.get(mention) or Decision(mention, Verdict.CHANGE, reason)
        self.decisions[mention] = Decision(
            mention, Verdict.CHANGE, reason, edits, code, "", known.unverified, to=to or known.to
        )

    def keep(self, mention: Mention, reason: str) -> None:
        self.decisions[mention] = Decision(mention, Verdict.KEEP, reason)

    def ask(self, mention: Mention, code: str, reason: str, answer: str = KEEP_ANSWER) -> None:
        self.decisions[mention] = decision_for(ask(mention, code, reason, answer))

    def hazard(self, mention: Mention, code: str, reason: str, remedy: str) -> None:
        question = decision_for(hazard(mention, code, reason, remedy))
        if code not in self.rule.accept and question not in self.hazards:
            self.hazards.append(question)

    def doubt(self, mention: Mention, why: str) -> None:
        self.decisions[mention] = replace(self.decisions[mention], unverified=why)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def changes(self) -> list[Mention]:
        return [m for m, decision in self.decisions.items() if decision.verdict is Verdict.CHANGE]

    def changed(self, mention: Mention) -> bool:
        return mention in self.decisions and self.decisions[mention].verdict is Verdict.CHANGE

    def version_after(self, mention: Mention) -> str:
        return (self.changed(mention) and self.decisions[mention].to) or mention.version
