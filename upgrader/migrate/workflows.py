"""A plan's part in the workflows: the refs of actions, their migrations, and what may break."""

from collections.abc import Mapping

from upgrader.index.actions import action_mentions
from upgrader.index.model import Mention
from upgrader.migrate import refs
from upgrader.migrate.hazards import find_hazards
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.migrate import migrate
from upgrader.plan.finish import finish
from upgrader.plan.judge import decision_for, judge
from upgrader.plan.model import Plan
from upgrader.plan.proposal import Change, Objection, Outcome, Proposal, Request, Stance, Target
from upgrader.plan.reach import admission
from upgrader.rulebook.rule import is_action


def decide_workflows(made: Proposal) -> list[Outcome]:
    """`made` holds the other toolkits' changes, which may break a workflow."""
    ledger, request = Ledger(made), made.request
    unmoved: list[Objection] = []
    for mention, target in _refs(request).items():
        if objection := admission(request, mention)[0]:
            ledger.add(objection)
            continue
        for outcome in refs.decide(request, target, mention):
            if isinstance(outcome, Objection) and outcome.stance is Stance.KEEP:
                unmoved.append(outcome)
            else:
                ledger.add(outcome)
    migrate(ledger)
    find_hazards(ledger)
    # A ref that the rule has no reason to move may have to move with another.
    return ledger.outcomes + [each for each in unmoved if each.mention not in ledger.changes]


def plan_migrations(request: Request, moved: Mapping[Mention, str]) -> Plan:
    """What is due once these refs are at their new versions. The refs themselves are not edited."""
    nothing = Proposal(request, {})
    outcomes = decide_workflows(nothing.amended(Change(m, (), "", to) for m, to in moved.items()))
    decisions = judge(nothing.amended(outcomes), outcomes)
    objections = dict.fromkeys(each for each in outcomes if isinstance(each, Objection))
    hazards = [decision_for(each) for each in objections if each.stance is Stance.HAZARD]
    return finish(nothing, list(decisions.values()), hazards, (), (), ())


def _refs(request: Request) -> dict[Mention, Target]:
    """If a rule has both `actions/checkout` and `checkout`, the full name decides."""
    found: dict[Mention, Target] = {}
    for target in sorted(request.targets.values(), key=lambda target: is_action(target.name)):
        if not target.toolkit.has_file:
            mentions = action_mentions(request.project, request.catalog, target.name)
            found |= dict.fromkeys(mentions, target)
    return found
