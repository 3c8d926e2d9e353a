"""One toolkit's part of a plan: select its old mentions, and let the mode decide on each."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.grouping import grouped
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan.files import Files
from upgrader.plan.follow import Followers, is_guarded_by
from upgrader.plan.identifiers import follow_identifiers
from upgrader.plan.modes import Modes
from upgrader.plan.proposal import (
    Change,
    Copy,
    FileMove,
    Group,
    Listed,
    Note,
    Objection,
    Outcome,
    Request,
    Stance,
    Target,
    keep,
)
from upgrader.plan.select import Selection
from upgrader.plan.targets import target_for
from upgrader.rulebook.rule import Mode


def propose(request: Request, selection: Selection, unreached: set[Mention]) -> list[Outcome]:
    mode, target = request.rule.mode, selection.target
    goal: Target | None = target
    if mode is Mode.DROP:
        if _is_last(selection):
            return [
                Note(
                    f"{target.toolkit.title} {target.source} is the only version in use, so "
                    "it is not dropped. Name its successor, as in "
                    f"{target.name}@{target.source}..NEW."
                )
            ]
        version = _successor_of(request, selection)
        goal = target_for(request, target.toolkit, target.source, version) if version else None
    outcomes = [*selection.objections, *Files(request, selection).decide(goal)]
    modes = Modes(request, selection, unreached | _decided(outcomes))
    outcomes += _after_the_build(request, list(modes.decide(goal)))
    outcomes += _lines_of(selection)
    outcomes += [Listed(m.key) for f in modes.lists for m in f.members if m.key.role is Role.PIN]
    kept = {
        o.mention: o.reason
        for o in outcomes
        if isinstance(o, Objection) and o.stance is Stance.KEEP
    }
    outcomes += list(follow_identifiers(request, selection, _in_place(outcomes), kept))
    decided = _decided(outcomes)
    followers = Followers(request, selection, goal or target, _in_place(outcomes))
    followed = list(followers.decide([mention for mention in modes.open if mention not in decided]))
    return [*outcomes, *followed, *_spare_branches(request, selection, followed)]


def _after_the_build(request: Request, outcomes: list[Outcome]) -> list[Outcome]:
    """A pin in program source or in a test changes only if one in the build files does."""
    changes = [each for each in outcomes if isinstance(each, Change) and each.to]
    in_source = {c.mention for c in changes if not request.document(c.mention).kind.builds}
    pins = tuple(c.mention for c in changes if c.mention not in in_source)
    return [
        replace(each, follows=pins)
        if isinstance(each, Change) and each.mention in in_source
        else each
        for each in outcomes
    ]


def _lines_of(selection: Selection) -> Iterator[Group]:
    """One command that writes the same release twice gets the new one in both places or neither."""
    sure = (m for m in selection.old if m.sets_version and m.grade is Grade.SURE)
    lines = grouped(sure, lambda mention: (mention.path, mention.line, mention.version))
    return (Group(tuple(each)) for each in lines.values() if len(each) > 1)


def _decided(outcomes: list[Outcome]) -> set[Mention]:
    """A question about whose number it is leaves open what would be written there."""
    stops = (o for o in outcomes if isinstance(o, Objection) and o.code != "unclear")
    return {o.mention for o in stops} | {o.mention for o in outcomes if isinstance(o, Change)}


def _in_place(outcomes: list[Outcome]) -> dict[Mention, Change]:
    copied = {mention for each in outcomes if isinstance(each, Copy) for mention in each.mentions}
    files = {each.path for each in outcomes if isinstance(each, FileMove) and each.is_copy}
    changes = (each for each in outcomes if isinstance(each, Change))
    return {
        c.mention: c for c in changes if c.mention not in copied and c.mention.path not in files
    }


def _spare_branches(
    request: Request, selection: Selection, followed: list[Outcome]
) -> Iterator[Outcome]:
    """What a branch sets for the version that it tests stays while the test does."""
    for selector in (o.mention for o in followed if isinstance(o, Objection)):
        if selector.role is Role.SELECTOR and not selector.operator:
            document = request.document(selector)
            reason = (
                f"in the branch for {selection.target.toolkit.title} {selector.version}, which "
                "stays"
            )
            guarded = (
                m
                for m in selection.by_path[selector.path]
                if m != selector and is_guarded_by(document, selector, m)
            )
            yield from (keep(mention, reason) for mention in guarded if mention in selection.old)


def _is_last(selection: Selection) -> bool:
    """Nothing else is in use, and no floor or classifier says that later versions work."""
    others = set(selection.mentions).difference(selection.old)
    is_open = any(mention.operator[:1] == ">" for mention in selection.old)
    in_use = any(m.role in (Role.PIN, Role.SUPPORT) for m in others)
    return any(m.sets_version for m in selection.old) and not (is_open or in_use)


def _successor_of(request: Request, selection: Selection) -> str | None:
    """The oldest version that remains in use, else the next release."""
    target = selection.target
    if request.rule.mode is Mode.REQUIRE:
        return target.to
    dropped = versions.newest(m.version for m in selection.old if not m.only_describes)
    is_major_enough = "." not in (dropped or "") or target.toolkit.series_numbers == 1
    listed = (m.version for m in selection.mentions if m.role in (Role.PIN, Role.SUPPORT))
    for known in (listed, request.catalog.releases(target.name)):
        later = (
            v
            for v in known
            if dropped
            and versions.compare(v, dropped) > 0
            and not versions.matches(v, target.source or "")
        )
        if found := versions.ascending(v for v in later if "." in v or is_major_enough):
            return target.toolkit.series(found[0]) if target.toolkit.has_file else found[0]
    return None
