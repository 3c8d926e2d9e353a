"""A plan's part in the workflows: the refs of actions, their migrations, and what may break."""

from collections.abc import Iterable

from upgrader.index.actions import action_mentions
from upgrader.migrate import refs
from upgrader.migrate.hazards import find_hazards
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.migrate import migrate
from upgrader.plan.judge import decision_for
from upgrader.plan.model import Decision
from upgrader.plan.proposal import Request, Target
from upgrader.plan.reach import admission
from upgrader.rulebook.rule import Upgrade, is_action


def decide_workflows(request: Request, decided: Iterable[Decision]) -> Ledger:
    ledger = Ledger(request, decided)
    for target in request.targets.values():
        for action in _actions_of(request, target):
            admitted = []
            for mention in action_mentions(request.project, request.catalog, action):
                if objection := admission(request, mention)[0]:
                    ledger.decisions[mention] = decision_for(objection)
                else:
                    admitted.append(mention)
            refs.decide(ledger, Upgrade(action, target.to or None, target.source), admitted)
    migrate(ledger)
    find_hazards(ledger)
    return ledger


def _actions_of(request: Request, target: Target) -> list[str]:
    """A plain name such as `checkout` means every action whose repository is called so."""
    if is_action(target.name):
        return [target.name]
    if target.toolkit.has_file or not request.project.holding([f"/{target.name}"]):
        return []
    actions = {mention.toolkit for mention in action_mentions(request.project, request.catalog)}
    return sorted(action for action in actions if action.endswith(f"/{target.name}"))
