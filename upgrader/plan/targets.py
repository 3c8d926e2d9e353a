"""From `12.4`, `latest` or a range to the releases that a target may have, and the first of them.

`together.py` then settles for an older one where the first does not fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from upgrader import versions
from upgrader.catalog.catalog import Release
from upgrader.catalog.releases import Candidate, Origin, choosable
from upgrader.index.actions import action_mentions
from upgrader.index.model import Mention
from upgrader.plan.preference import for_target
from upgrader.plan.proposal import Request, Target
from upgrader.plan.reach import out_of_reach
from upgrader.rulebook.rule import LATEST, LTS, MINOR, PATCH, Upgrade, is_action
from upgrader.rulebook.toolkit import DATED, Toolkit
lazy from upgrader.migrate import refs
lazy from upgrader.plan.origins import releases_for

_FIRST_YEAR = 17


@dataclass(frozen=True)
class Wish:
    """What a rule asks of one toolkit; with `minor` and `patch`, of one of its majors or series."""

    toolkit: Toolkit
    source: str | None
    wanted: str  # as the rule says it
    candidates: tuple[Candidate, ...]
    first: Target | None  # None if no release is known to fit


def wishes_of(request: Request) -> list[Wish]:
    wishes: dict[str, list[Wish]] = {}
    for upgrade in request.rule.upgrades:
        toolkit = _toolkit(request, upgrade)
        for each in (toolkit, *map(request.toolkit, toolkit.includes)):
            # Runners are only made of releases with long-term support, and are not marked so.
            own = replace(upgrade, to=LATEST) if each != toolkit and upgrade.to == LTS else upgrade
            if each.name not in wishes:
                wishes[each.name] = list(_wishes(request, each, own))
    return [wish for each in wishes.values() for wish in each]


def target_for(request: Request, toolkit: Toolkit, source: str | None, to: str) -> Target:
    """A series such as 12.4 stands for its newest release, in places that need one."""
    known = (
        facts.get("latest", version)
        for version, facts in request.catalog.releases(toolkit.name).items()
        if _is_released(version, facts)
    )
    longer = (v for v in known if versions.within(v, to) and not _is_whole(toolkit, to))
    return Target(toolkit, source, to, versions.newest(longer) or to)


def target_at(request: Request, wish: Wish, release: str) -> Target:
    """Where all pins say `3.12`, the target is `3.14`: a patch release must not retitle a plan."""
    toolkit = wish.toolkit
    if versions.is_version(wish.wanted):
        is_longer = release != wish.wanted and versions.within(release, wish.wanted)
        exact = target_for(request, toolkit, wish.source, wish.wanted)
        return replace(exact, release=release) if is_longer else exact
    series = next((each.series for each in wish.candidates if each.version == release), release)
    shown = (len(versions.parts(pin.version)) for pin in _pins(request, toolkit, wish.source))
    is_series = "latest" in request.catalog.releases(toolkit.name).get(series, {})
    is_short = is_series and max(shown, default=0) <= len(versions.parts(series))
    return Target(toolkit, wish.source, series if is_short else release, release)


def _bundled_releases(request: Request, name: str) -> list[Candidate]:
    """Without a look-up, and whatever their age."""
    return choosable(request.catalog.apart(), Origin(name), retired=True) or []


def _toolkit(request: Request, upgrade: Upgrade) -> Toolkit:
    """In `pytorch@24.10` the version is none of PyTorch's, so the name means a namesake."""
    toolkit, version = request.toolkit(upgrade.toolkit), upgrade.source or upgrade.to or ""
    is_number = toolkit.has_file and versions.is_version(version)
    is_foreign = is_number and not versions.matches(version, toolkit.plausible)
    if is_foreign and versions.major(version) >= _FIRST_YEAR:
        return request.toolkit(f"{toolkit.name}{DATED}")
    return toolkit


def _wishes(request: Request, toolkit: Toolkit, upgrade: Upgrade) -> Iterator[Wish]:
    to, source = upgrade.to, upgrade.source
    if to is None or "*" in toolkit.name:  # a glob that is left matches nothing
        yield Wish(toolkit, source, "", (), Target(toolkit, source, "", ""))
    elif versions.is_version(to):
        is_open = toolkit.has_file and not _is_whole(toolkit, to)
        known = _bundled_releases(request, toolkit.name) if is_open else []
        yield Wish(toolkit, source, to, tuple(known), target_for(request, toolkit, source, to))
    elif action := action_of(request, toolkit):
        used = (m.version for m in action_mentions(request.project, request.catalog, action))
        if to in (MINOR, PATCH) and (newest := versions.newest(filter(None, used))):
            to = f"=={versions.cut(newest, 1 if to == MINOR else 2)}"
        chosen = refs.resolve(Upgrade(action, to), request.rule, request.catalog)
        first = Target(toolkit, source, chosen, chosen) if chosen else None
        yield Wish(toolkit, source, chosen or to, (), first)
    elif not (toolkit.has_file or request.index.mentions(toolkit.name)):
        yield Wish(toolkit, source, "", (), Target(toolkit, source, "", ""))  # nothing to look up
    else:
        yield from _open_wishes(request, toolkit, source, to)


def _open_wishes(request: Request, toolkit: Toolkit, source: str | None, to: str) -> Iterator[Wish]:
    pins = _pins(request, toolkit, source)
    known = releases_for(request, toolkit, pins)
    if to not in (MINOR, PATCH) or not (pins and known):
        # One stale file must not hold the project below what it has elsewhere.
        floor = versions.newest(pin.version for pin in pins if source is None) or "0"
        newer = [each for each in known if versions.compare(each.version, floor) >= 0]
        usable = newer if for_target(to, "0", newer)[0] else known
        yield _with_first(request, Wish(toolkit, source, to, tuple(usable), None), "0")
        return
    for line, current in _lines(to, pins, known).items():
        # As a range, `from` does not lengthen a `3.12` to `3.12.14`.
        limits = [line, *([source] if source else [])]
        own = ",".join(each if versions.is_range(each) else f"=={each}" for each in limits)
        wish = _with_first(request, Wish(toolkit, own, to, tuple(known), None), current)
        yield wish if wish.first else replace(wish, first=Target(toolkit, own, line, line))


def _with_first(request: Request, wish: Wish, current: str) -> Wish:
    release = for_target(wish.wanted, current, wish.candidates)[0]
    return replace(wish, first=target_at(request, wish, release)) if release else wish


def _lines(to: str, pins: list[Mention], known: list[Candidate]) -> dict[str, str]:
    """Each major or series in use, newest first, with the oldest version of it."""
    lines = {}
    for version in reversed(versions.ascending(pin.version for pin in pins)):
        series = (each.series for each in known if versions.within(version, each.series))
        line = versions.cut(version, 1) if to == MINOR else next(series, versions.series(version))
        lines[line] = version
    # `cuda12` beside 12.4.1 is no series of its own.
    return {
        a: v for a, v in lines.items() if not any(b != a and versions.within(b, a) for b in lines)
    }


def _pins(request: Request, toolkit: Toolkit, source: str | None) -> list[Mention]:
    pins = (m for m in request.index.mentions(toolkit.name) if m.sets_version and m.version)
    wanted = (m for m in pins if source is None or versions.matches(m.version, source))
    return [mention for mention in wanted if not out_of_reach(request, mention)]


def action_of(request: Request, toolkit: Toolkit) -> str:
    """The repository whose tags decide. `checkout` means `actions/checkout` if nothing else."""
    if is_action(toolkit.name):
        return toolkit.name
    if toolkit.has_file or request.index.mentions(toolkit.name):
        return ""
    actions = {m.toolkit for m in action_mentions(request.project, request.catalog, toolkit.name)}
    return actions.pop() if len(actions) == 1 else ""


def _is_whole(toolkit: Toolkit, to: str) -> bool:
    return "." in to and toolkit.short_versions == "zero"


def _is_released(version: str, facts: Release) -> bool:
    return not (facts.get("unconfirmed") or facts.get("preview") or "-" in version)
