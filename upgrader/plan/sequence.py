"""Plans that are made one after another, shown as one plan on the first tree."""

from collections.abc import Iterable
from dataclasses import replace

from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.index.project import Project
from upgrader.plan.model import Decision, Edit, FileChange, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.plan.proposal import Request
from upgrader.plan.reach import covers, out_of_reach
from upgrader.plan.total import Total
from upgrader.rulebook.rule import Mode, Upgrade


class Sequence:
    def __init__(self, request: Request) -> None:
        self.request = request  # on the tree as the plans so far leave it
        self._first = request
        self._total = Total()
        self._plans: list[Plan] = []

    def plan(self, mode: Mode, upgrade: Upgrade) -> Plan:
        """The rule's other keys, such as `paths` and `keep`, hold for each step."""
        request, project = self.request, self._first.project
        step = replace(request.rule, upgrades=(upgrade,), mode=mode, support=())
        plan = make_plan(step, request.index, request.catalog)
        if mode is Mode.ADD:  # it leaves all that is there, which is worth no word
            told = (
                d
                for d in plan.decisions
                if d.verdict is not Verdict.KEEP or out_of_reach(request, d.mention)
            )
            plan = replace(plan, decisions=tuple(told))
        self._plans.append(plan)
        if plan.changes:
            self._total = self._total.followed_by(plan.changes)
            later = Project(self._total.over(project.tree), project.rulebook)
            self.request = replace(request, index=Index(later))
        return plan

    def as_one(self, title: str) -> Plan:
        rule, plans = self._first.rule, self._plans
        decisions: list[Decision] = []
        for plan in reversed(plans):
            changes = {change.target: change for change in plan.changes}
            decisions = [*plan.decisions, *(_before(d, changes) for d in decisions)]
        shown = sorted(map(self._presented, _once(decisions)), key=_place)
        return Plan(
            rule,
            rule,
            title,
            tuple(shown),
            tuple(self._total.changes),
            notes=tuple(
                dict.fromkeys(n for p in plans if p.changes or p.questions for n in p.notes)
            ),
            unread=tuple(
                item for item in self._first.project.unread.items() if covers(rule, item[0])
            ),
            incomplete=any(plan.incomplete for plan in plans),
        )

    def _presented(self, decision: Decision) -> Decision:
        if (mention := decision.mention).kind == "file":
            return replace(decision, excerpt=mention.path)
        document = self._first.document(mention)
        mention = replace(mention, line=document.line_of(mention.start))
        return replace(decision, mention=mention, excerpt=document.excerpt(mention.start))


def _place(decision: Decision) -> tuple[str, int]:
    return decision.mention.path, decision.mention.start


def _once(decisions: list[Decision]) -> Iterable[Decision]:
    """A place is left alone only if no step changes it or asks about it."""
    due = {(_place(d), d.reason): d for d in decisions if d.verdict is not Verdict.KEEP}
    places = {place for place, _ in due}
    kept = {_place(d): d for d in decisions if _place(d) not in places}
    return [*due.values(), *kept.values()]


def _before(decision: Decision, changes: dict[str, FileChange]) -> Decision:
    """A later step's decision, at the place where it was before these changes."""

    def moved[Span: (Mention, Edit)](span: Span) -> Span:
        if (change := changes.get(span.path)) is None:
            return span
        start, end = (_offset_before(at, change.edits) for at in (span.start, span.end))
        return replace(span, path=change.model or change.path, start=start, end=end)

    edits, proposal = (tuple(map(moved, each)) for each in (decision.edits, decision.proposal))
    return replace(decision, mention=moved(decision.mention), edits=edits, proposal=proposal)


def _offset_before(offset: int, edits: Iterable[Edit]) -> int:
    """New text is at the start of the edit that wrote it."""
    for edit in edits:
        if offset < edit.start + len(edit.text):
            return min(offset, edit.start)
        offset -= len(edit.text) - (edit.end - edit.start)
    return offset
