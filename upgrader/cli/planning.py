"""From the command line to plans, with the look-ups that they need."""

import gc
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Answer, Query, Source
from upgrader.cli.guards import as_saved, held_for_typos
from upgrader.cli.scope import refuse_conflicts, with_untracked_listed, within_folder
from upgrader.errors import UpgraderError
from upgrader.git.tree import Tree, folder_within, tracked
from upgrader.index.examples import check_own_examples
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.model import FileChange, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.plan.total import Total
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import Settings, load_settings
lazy from upgrader.catalog.live import look_up

# An answer can raise another question: an action's tags, then the manifest of the one chosen.
_MOST_ROUNDS = 3
_TURNS_BETWEEN_COLLECTIONS = 8
_CONFIRMING = (Source.IMAGE, Source.APT, Source.WHEELS, Source.ACTION_MANIFEST)


def plan_here(tree: Tree, args: Namespace, *, in_turn: bool) -> tuple[list[Plan], list[FileChange]]:
    """The plans of `plan` and `apply`, and with `in_turn` the sum of their changes.

    In turn, each plan sees the edits of those before it, so that all can be applied.
    """
    rulebook, settings = Rulebook(tree), load_settings(tree)
    if not (rules := rulebook.select(args.rules)):
        raise UpgraderError(
            f"there are no rules in {RULES_FOLDER}. Name an upgrade, such as cuda@12.4; "
            "'upgrader scan' suggests some."
        )
    project, folder = Project(tracked(tree), rulebook), folder_within(tree, args.folder)
    plans = plan_rules(rules, project, settings, offline=args.offline)
    total = Total()
    for index, plan in enumerate(plans):
        if _may_differ(plan, plans[:index] * in_turn):
            if index % _TURNS_BETWEEN_COLLECTIONS == 0:
                gc.collect()  # the files of earlier turns, whose parts refer to each other
            later = Project(total.over(project.tree), rulebook)
            (plan,) = plan_rules([plan.rule], later, settings, offline=args.offline)
        plan = plans[index] = with_untracked_listed(
            within_folder(plan, folder), tree, folder, rulebook
        )
        if in_turn:
            project.forget((c.path, c.old) for c in plan.changes if c.path in total.present)
            total = total.followed_by(plan.changes)
    refuse_conflicts(tree, (change for plan in plans for change in plan.changes))
    return plans, total.changes


def _may_differ(plan: Plan, earlier: Sequence[Plan]) -> bool:
    """Whether a plan must be made again on the files as the earlier plans leave them."""
    paths = {decision.mention.path for decision in plan.decisions}
    toolkits = plan.rule.toolkits
    return any(
        any(change.changes_paths or change.path in paths for change in other.changes)
        or any(d.mention.toolkit in toolkits for d in other.having(Verdict.CHANGE))
        for other in earlier
    )


def plan_rules(
    rules: Sequence[Rule],
    project: Project,
    settings: Settings,
    *,
    offline: bool,
    verify: bool = False,
) -> list[Plan]:
    """Plan, look up in one batch what the plans could not resolve, and plan those again."""
    check_own_examples(project.rulebook)
    index = Index(project)
    answers: dict[Query, Answer] = {}
    tried: set[Query] = set()

    def attempt(rule: Rule) -> tuple[Plan, Catalog]:
        catalog = Catalog(answers)
        cooldown = settings.cooldown if rule.cooldown is None else rule.cooldown
        plan = make_plan(replace(rule, cooldown=cooldown), index, catalog)
        return replace(
            plan, rule=rule, resolved=replace(plan.resolved, cooldown=rule.cooldown)
        ), catalog

    def wanted(catalog: Catalog) -> set[Query]:
        return catalog.needed | catalog.advisable if verify else catalog.needed

    results = [attempt(rule) for rule in rules]
    for _ in range(0 if offline else _MOST_ROUNDS):
        if not (queries := {query for _, catalog in results for query in wanted(catalog)} - tried):
            break

        tried |= queries
        answers |= look_up(queries, settings.lookups)
        results = [
            attempt(plan.rule) if wanted(catalog) & answers.keys() else (plan, catalog)
            for plan, catalog in results
        ]

    def finished(plan: Plan, catalog: Catalog) -> Plan:
        plan = _with_failures(plan, catalog.needed & tried)
        return replace(plan, changes=as_saved(plan.changes, project.tree))

    return [
        held_for_typos(finished(*result), project, lambda rule: finished(*attempt(rule)))
        for result in results
    ]


def _with_failures(plan: Plan, failed: set[Query]) -> Plan:
    """A look-up that would only have confirmed a name leaves it unverified, and the plan whole."""
    lacks_digest = any(question.code == "digest" for question in plan.questions)
    if not any(question.code == "checksum" for question in plan.questions):
        failed = {query for query in failed if query.source is not Source.CHECKSUM}
    lacking = sorted(q.subject for q in failed if q.source not in _CONFIRMING or lacks_digest)
    if not lacking:
        return plan
    note = f"Could not look up {', '.join(dict.fromkeys(lacking))}, so this plan may lack edits."
    return replace(plan, incomplete=True, notes=(*plan.notes, note))
