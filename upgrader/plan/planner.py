"""Apply a rule to a project."""

from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.mentions.find import Finder
from upgrader.mentions.model import Mention, Role
from upgrader.plan import gpu
from upgrader.plan.also import swap_literals
from upgrader.plan.draft import Draft
from upgrader.plan.finish import finish
from upgrader.plan.model import Plan, Verdict
from upgrader.plan.names.checksums import decide_checksums
from upgrader.plan.names.confirm import confirm_names
from upgrader.plan.names.distribution import check_packages, check_runner_repositories
from upgrader.plan.names.together import hold_dependents
from upgrader.plan.programs import note_programs
from upgrader.plan.reach import admit, covers
from upgrader.plan.targets import resolve_target
from upgrader.plan.verdicts import steps
from upgrader.rulebook.rule import Mode, Rule, Upgrade, is_action


def make_plan(rule: Rule, finder: Finder, catalog: Catalog) -> Plan:
    draft, trials = Draft(rule, finder, catalog), list[Draft]()
    for upgrade in rule.upgrades:
        if resolved := _resolve(draft, upgrade, trials):
            draft.upgrades[upgrade.toolkit] = resolved
        else:
            draft.incomplete = True
            remedy = (
                "set 'cooldown: 0d' in the rule" if rule.cooldown else "plan again with a network"
            )
            problem = f"No known release of {upgrade.toolkit} fits '{upgrade.to}'."
            draft.note(f"{problem} Name a version, or {remedy}.")
    draft = _decided(draft, trials)
    for upgrade in draft.upgrades.values():
        _note_if_idle(draft, upgrade)
        if not is_action(upgrade.toolkit):
            note_programs(draft, upgrade)
    return finish(draft)


def mentions_of(finder: Finder, catalog: Catalog, toolkit: str) -> list[Mention]:
    if not is_action(toolkit):
        return finder.mentions(toolkit)
    from upgrader.mentions.actions import action_mentions

    return action_mentions(finder.project, catalog, toolkit)


def _resolve(draft: Draft, upgrade: Upgrade, trials: list[Draft]) -> Upgrade | None:
    """Releases are tried by planning with them; `trials` collects those drafts."""
    if is_action(upgrade.toolkit):
        from upgrader.plan.actions import refs

        to = refs.resolve(upgrade, draft.rule, draft.catalog)
        return replace(upgrade, to=to) if to else None

    def objections(candidate: Upgrade, release: str) -> list[str]:
        exact = {u.toolkit: u for u in draft.rule.upgrades if versions.is_version(u.to or "")}
        upgrades = exact | draft.upgrades | {upgrade.toolkit: candidate}
        releases = draft.releases | {upgrade.toolkit: release}
        # Only what the chosen release needs is looked up.
        catalog = replace(draft.catalog, needed=set(), advisable=set())
        trial = Draft(draft.rule, draft.finder, catalog, upgrades, releases)
        _decide(trial)
        trials.append(trial)
        return gpu.objections(trial)

    return resolve_target(draft, upgrade, objections)


def _decided(draft: Draft, trials: list[Draft]) -> Draft:
    """The trial of the chosen releases has done the work already, if there was one."""
    alike = (t for t in trials if (t.upgrades, t.releases) == (draft.upgrades, draft.releases))
    if (trial := next(alike, None)) is None:
        _decide(draft)
        return draft
    draft.catalog.needed |= trial.catalog.needed
    draft.catalog.advisable |= trial.catalog.advisable
    trial.notes[:0] = draft.notes
    trial.incomplete |= draft.incomplete
    return trial


def _decide(draft: Draft) -> None:
    toolkits = [upgrade for upgrade in draft.upgrades.values() if not is_action(upgrade.toolkit)]
    swap_literals(draft)
    waiting = {upgrade: steps.decide_values(draft, upgrade) for upgrade in toolkits}
    if draft.rule.mode is not Mode.DROP:
        gpu.use_published_names(draft)
    for upgrade in toolkits:
        confirm_names(draft, upgrade)
        steps.decide_structure(draft, upgrade, waiting[upgrade])
    for upgrade in toolkits:
        decide_checksums(draft, upgrade)
        hold_dependents(draft, upgrade)
    for upgrade in toolkits:
        steps.decide_the_rest(draft, upgrade, waiting[upgrade])
    gpu.check_compatibility(draft)
    check_packages(draft)
    check_runner_repositories(draft)
    _decide_workflows(draft)


def _decide_workflows(draft: Draft) -> None:
    actions = [upgrade for upgrade in draft.upgrades.values() if is_action(upgrade.toolkit)]
    if actions or draft.rule.migrate:
        from upgrader.plan.actions import migrate, refs

        for upgrade in actions:
            mentions = mentions_of(draft.finder, draft.catalog, upgrade.toolkit)
            refs.decide(draft, upgrade, [mention for mention in mentions if admit(draft, mention)])
        migrate.migrate(draft)
    if actions or any(mention.path.startswith(".github/") for mention in draft.changes()):
        from upgrader.plan.actions.hazards import find_hazards

        find_hazards(draft)


def _note_if_idle(draft: Draft, upgrade: Upgrade) -> None:
    decisions = (d for d in draft.decisions.values() if d.mention.toolkit == upgrade.toolkit)
    if any(decision.verdict is not Verdict.KEEP for decision in decisions):
        return
    mentions = mentions_of(draft.finder, draft.catalog, upgrade.toolkit)
    in_use = (m for m in mentions if m.version and m.role is not Role.COMMENT)
    found = versions.ascending(m.version for m in in_use if covers(draft.rule, m.path))
    within = " within the rule's paths" if draft.rule.paths or draft.rule.exclude else ""
    seen = (
        f"Versions found{within}: {', '.join(found)}."
        if found
        else f"No build file{within} mentions it."
    )
    draft.note(f"Nothing to change for {draft.title(upgrade.toolkit)}. {seen}")
