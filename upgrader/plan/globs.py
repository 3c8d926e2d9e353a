"""What a rule's shorthands mean: a glob such as `actions/*`, a short name, a compact version."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from upgrader import versions
from upgrader.index.actions import action_mentions
from upgrader.index.notation import read_number
from upgrader.index.words import find_name, words_of
from upgrader.plan.proposal import Request
from upgrader.plan.reach import out_of_reach
from upgrader.rulebook.rule import Upgrade


def with_names(request: Request) -> Request:
    """A name that the rule gives in full outranks a glob, and a longer glob a shorter one."""
    rule = replace(
        request.rule,
        upgrades=tuple(_as_action(request, _dotted(request, u)) for u in request.rule.upgrades),
    )
    request = replace(request, rule=rule)
    globs = sorted((u for u in rule.upgrades if "*" in u.toolkit), key=lambda u: -len(u.toolkit))
    if not globs:
        return request
    upgrades = {u.toolkit: u for u in rule.upgrades if u not in globs}
    found = action_mentions(request.project, request.catalog)
    pins = (m for m in found if m.sets_version and m.kind != "branch")
    used = sorted({m.toolkit for m in pins if not out_of_reach(request, m)})
    for glob in globs:
        for name in [each for each in used if fnmatchcase(each, glob.toolkit)] or [glob.toolkit]:
            upgrades.setdefault(name, replace(glob, toolkit=name, glob=glob.toolkit))
    return replace(request, rule=replace(rule, upgrades=tuple(upgrades.values())))


def _dotted(request: Request, upgrade: Upgrade) -> Upgrade:
    """`python@310..312` is typed as the files have it, and means 3.10 and 3.12."""
    toolkit = request.toolkit(upgrade.toolkit)

    def dotted(version: str | None) -> str | None:
        is_compact = version and version.isdigit() and len(version) == 3
        return read[0] if is_compact and (read := read_number(toolkit, version)) else version

    return replace(upgrade, source=dotted(upgrade.source), to=dotted(upgrade.to))


def _as_action(request: Request, upgrade: Upgrade) -> Upgrade:
    """`codeql@2..3` means `github/codeql-action`, if that is at 2 and nothing else has the name."""
    name, project, catalog = upgrade.toolkit, request.project, request.catalog
    if not (upgrade.source and re.fullmatch(r"[\w-]+", name)) or request.toolkit(name).has_file:
        return upgrade
    found = (
        m
        for m in action_mentions(project, catalog)
        if m.version and versions.matches(m.version, upgrade.source)
    )
    actions = {
        m.toolkit for m in found if find_name(words_of(m.toolkit.partition("/")[2]), (name,))
    }
    if len(actions) != 1 or request.index.mentions(name) or action_mentions(project, catalog, name):
        return upgrade
    return replace(upgrade, toolkit=actions.pop())
