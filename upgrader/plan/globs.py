"""A name such as `actions/*` stands for each action in the workflows that it matches."""

from dataclasses import replace
from fnmatch import fnmatchcase

from upgrader.index.actions import action_mentions
from upgrader.plan.proposal import Request
from upgrader.plan.reach import out_of_reach


def with_names(request: Request) -> Request:
    """A name that the rule gives in full outranks a glob, and a longer glob a shorter one."""
    rule = request.rule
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
