"""From the command line to plans, with the look-ups that they need."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Answer, Query
from upgrader.errors import UpgraderError
from upgrader.git.tree import Tree, open_tree
from upgrader.mentions.examples import check_own_examples
from upgrader.mentions.find import Finder
from upgrader.mentions.project import Project
from upgrader.plan.model import Plan
from upgrader.plan.planner import make_plan
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import Settings, load_settings

# An answer can raise another question: an action's tags, then the manifest of the one chosen.
_MOST_ROUNDS = 3


def open_project(args: Namespace) -> tuple[Project, list[Rule], Settings]:
    tree: Tree = open_tree(args.folder, getattr(args, "ref", None))
    rulebook = Rulebook(tree)
    if not (rules := rulebook.select(args.rules)):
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
    return [
        replace(plan, incomplete=True) if catalog.needed & tried and not plan.changes else plan
        for plan, catalog in results
    ]
