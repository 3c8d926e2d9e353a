"""From the command line to plans, with the look-ups that they need."""

from collections.abc import Sequence
from dataclasses import replace

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Answer, Query, Source
from upgrader.errors import UpgraderError
from upgrader.git.tree import MemoryTree, Tree
from upgrader.mentions.examples import check_own_examples
from upgrader.mentions.find import Finder
from upgrader.mentions.project import Project
from upgrader.plan.model import FileChange, Plan
from upgrader.plan.planner import make_plan
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import Settings, load_settings

# An answer can raise another question: an action's tags, then the manifest of the one chosen.
_MOST_ROUNDS = 3
_CONFIRMING = (Source.IMAGE, Source.APT, Source.WHEELS, Source.ACTION_MANIFEST)


def open_project(tree: Tree, names: Sequence[str]) -> tuple[Project, list[Rule], Settings]:
    rulebook = Rulebook(tree)
    if not (rules := rulebook.select(names)):
        raise UpgraderError(
            f"there are no rules in {RULES_FOLDER}. Name an upgrade, such as cuda@12.4; "
            "'upgrader scan' suggests some."
        )
    return Project(tree, rulebook), rules, load_settings(tree)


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
    finder = Finder(project)
    answers: dict[Query, Answer] = {}
    tried: set[Query] = set()

    def attempt(rule: Rule) -> tuple[Plan, Catalog]:
        catalog = Catalog(answers)
        cooldown = settings.cooldown if rule.cooldown is None else rule.cooldown
        plan = make_plan(replace(rule, cooldown=cooldown), finder, catalog)
        return replace(
            plan, rule=rule, resolved=replace(plan.resolved, cooldown=rule.cooldown)
        ), catalog

    def wanted(catalog: Catalog) -> set[Query]:
        return catalog.needed | catalog.advisable if verify else catalog.needed

    results = [attempt(rule) for rule in rules]
    for _ in range(0 if offline else _MOST_ROUNDS):
        if not (queries := {query for _, catalog in results for query in wanted(catalog)} - tried):
            break
        from upgrader.catalog.live import look_up

        tried |= queries
        answers |= look_up(queries, settings.lookups)
        results = [
            attempt(plan.rule) if wanted(catalog) & answers.keys() else (plan, catalog)
            for plan, catalog in results
        ]
    return [_with_failures(plan, catalog.needed & tried) for plan, catalog in results]


def plan_in_turn(
    rules: Sequence[Rule], project: Project, settings: Settings, *, offline: bool
) -> tuple[list[Plan], list[FileChange]]:
    """Plans that can all be applied, each seeing the edits of those before it, and their sum."""
    plans = plan_rules(rules, project, settings, offline=offline)
    total: dict[str, FileChange] = {}
    for index, plan in enumerate(plans):
        if any(change.path in total for change in plan.changes):
            edited = MemoryTree({path: change.new for path, change in total.items()}, project.tree)
            later = Project(edited, project.rulebook)
            (plans[index],) = plan_rules([plan.rule], later, settings, offline=offline)
        for change in plans[index].changes:
            total[change.path] = replace(total.get(change.path, change), new=change.new)
    return plans, [total[path] for path in sorted(total)]


def _with_failures(plan: Plan, failed: set[Query]) -> Plan:
    """A look-up that would only have confirmed a name leaves it unverified, and the plan whole."""
    lacks_digest = any(question.code == "digest" for question in plan.questions)
    lacking = sorted(q.subject for q in failed if q.source not in _CONFIRMING or lacks_digest)
    if not lacking:
        return plan
    note = f"Could not look up {', '.join(dict.fromkeys(lacking))}, so this plan may lack edits."
    return replace(plan, incomplete=True, notes=(*plan.notes, note))
