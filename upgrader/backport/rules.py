"""Apply a rule, given or inferred, to a release branch without jumping series."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.backport.model import Note
from upgrader.backport.series import Standing, standing
from upgrader.bot.context import Bot
from upgrader.catalog.catalog import Catalog
from upgrader.check.infer import infer_rules
from upgrader.git.repository import Commit
from upgrader.index.index import Index
from upgrader.plan.model import Decision, Plan, Verdict
from upgrader.plan.planner import mentions_of
from upgrader.rulebook.rule import Keep, Mode, Rule, Upgrade, is_action, rule_for_branch


def own_toolkits(rule: Rule | None, branch: str) -> set[str]:
    """Those for which the rule gives this branch a target of its own."""
    targets = (target for target in (rule.backport if rule else ()) if target.branch == branch)
    return {upgrade.toolkit for target in targets for upgrade in target.upgrades}


def given_rule(rule: Rule, branch: str) -> Rule:
    return rule_for_branch(_widened(rule), branch)


def inferred_rules(bot: Bot, commit: Commit) -> list[Rule]:
    """Each has one upgrade, with `from` and `to`."""
    before, after = bot.branches.tree(commit.parents[0]), Index(bot.project(commit.tree))
    return [rule for rule in infer_rules(before, after, Catalog({})) if rule.mode is Mode.REPLACE]


def exact_rules(bot: Bot, commit: Commit, head: str, paths: Collection[str]) -> list[Rule]:
    """The commit's upgrades, each from its own version and from the branch's in the same files.

    They spare the lines that the commit spared.
    """
    found = []
    for rule in inferred_rules(bot, commit):
        (upgrade,) = rule.upgrades
        to = _usual_ref(bot, commit, upgrade) if is_action(upgrade.toolkit) else upgrade.to
        moved = (d.mention for d in _moved(bot.plan(_widened(rule), head), upgrade))
        starts = [m.version for m in moved if m.path in paths and m.version.count(".") > 1]
        for source in dict.fromkeys([upgrade.source, *starts]):
            exact = replace(rule, upgrades=(Upgrade(upgrade.toolkit, to, source),))
            found.append(_sparing(bot.plan(exact, commit.tree)))
    return found


def jumps(plan: Plan, original: Plan, own: Collection[str]) -> Iterator[Note]:
    """Without `from` a rule moves everything older, also a series that only the branch has."""
    for upgrade in plan.resolved.upgrades if plan.rule.mode is Mode.REPLACE else ():
        new = (upgrade.to or "").removeprefix("==")
        if upgrade.source or upgrade.toolkit in own or not versions.is_version(new):
            continue
        olds = {decision.mention.version for decision in _moved(original, upgrade)}
        for mention in (decision.mention for decision in _moved(plan, upgrade)):
            action = is_action(upgrade.toolkit)
            places = {standing(mention.version, old, new, action=action) for old in olds}
            if places <= {Standing.APART}:
                why = f"the branch has {mention.version}, a series that the original did not move"
                yield Note(mention.path, why, mention.line, apart=True)


def _moved(plan: Plan, upgrade: Upgrade) -> list[Decision]:
    changed = plan.having(Verdict.CHANGE)
    return [d for d in changed if d.mention.toolkit == upgrade.toolkit and d.mention.version]


def _usual_ref(bot: Bot, commit: Commit, upgrade: Upgrade) -> str | None:
    """`v4`, where the commit wrote that in most places and `v4.1.1` in one."""
    mentions = mentions_of(Index(bot.project(commit.tree)), Catalog({}), upgrade.toolkit)
    refs = [
        m.version for m in mentions if m.version and versions.within(upgrade.to or "", m.version)
    ]
    return max(sorted(set(refs)), key=refs.count, default=upgrade.to)


def _widened(rule: Rule) -> Rule:
    """From 1.24.4 to 1.24.5 also moves a branch that is on 1.24.2."""

    def widen(upgrade: Upgrade) -> Upgrade:
        source, to = upgrade.source or "", upgrade.to or ""
        exact = versions.is_version(source) and versions.is_version(to)
        if not (exact and len(versions.parts(source)) > 2 and versions.compare(source, to) < 0):
            return upgrade
        if versions.series(source) != versions.series(to):
            return replace(upgrade, source=versions.series(source))
        return replace(upgrade, source=f">={versions.series(source)},<{to}")

    return replace(rule, upgrades=tuple(map(widen, rule.upgrades)))


def _sparing(plan: Plan) -> Rule:
    spared = [decision for decision in plan.decisions if decision.verdict is not Verdict.KEEP]
    keeps = (Keep(f"/{each.mention.path}", each.excerpt.strip("…")) for each in spared)
    return replace(plan.rule, keep=tuple(dict.fromkeys(keeps)))
