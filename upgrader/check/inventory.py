"""What a repository uses: each toolkit's versions and places, how they stand, and what to do."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from upgrader import versions
from upgrader.catalog.actions import action_tags, retirement
from upgrader.catalog.builds import build_fit
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.stack import Fit
from upgrader.check.images import why_withdrawn
from upgrader.check.infer import setting_of
from upgrader.check.pins import all_pins, lists_of
from upgrader.grouping import grouped
from upgrader.index.actions import action_mentions
from upgrader.index.index import Index
from upgrader.index.model import Grade, Mention
from upgrader.rulebook.toolkit import Toolkit

SOON = timedelta(days=180)
_WORTH_MOVING_TO = timedelta(days=365)  # of support left


class Standing(StrEnum):
    """From the most urgent to the least."""

    RETIRED = "retired"
    RETIRING = "retiring"
    OUTDATED = "outdated"
    CURRENT = "current"
    UNKNOWN = "unknown"  # the catalog has no releases to compare it with


ENDING = (Standing.RETIRED, Standing.RETIRING)


@dataclass(frozen=True)
class Use:
    """One release series in use."""

    version: str  # for an action that follows a branch or an unknown commit, that ref
    mentions: tuple[Mention, ...]  # one a line
    standing: Standing
    retired: date | None = None  # it may lie in the future
    reason: str = ""


@dataclass(frozen=True)
class Stock:
    toolkit: str
    title: str
    uses: tuple[Use, ...]  # oldest first
    newest: str  # the newest known series; empty if none is known
    suggestion: str  # a rule that replaces what is due, such as `actions/checkout@v7`, if any
    successor: str = ""  # the series to take up next; empty if the newest is in use
    lists: tuple[tuple[str, ...], ...] = ()  # the versions of each list that has several
    disagreeing: tuple[str, ...] = ()  # those of pins that differ for no evident reason

    @property
    def standing(self) -> Standing:
        return min((use.standing for use in self.uses), key=list(Standing).index)


def take_inventory(index: Index, catalog: Catalog) -> list[Stock]:
    """The most urgent first."""
    refs, pins = action_mentions(index.project, catalog), all_pins(index)
    stocks = [_toolkit_stock(index, catalog, *each) for each in _by_toolkit(pins)]
    stocks += [_action_stock(index, catalog, *each) for each in _by_toolkit(refs)]
    return sorted(stocks, key=lambda stock: list(Standing).index(stock.standing))


def _by_toolkit(mentions: Iterable[Mention]) -> list[tuple[str, list[Mention]]]:
    pins = (m for m in mentions if m.sets_version and m.grade is Grade.SURE)
    return sorted(grouped(pins, lambda pin: pin.toolkit).items())


def _one_a_line(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    return tuple({(mention.path, mention.line): mention for mention in mentions}.values())


def _toolkit_stock(index: Index, catalog: Catalog, name: str, mentions: list[Mention]) -> Stock:
    toolkit = index.project.rulebook.toolkit(name)
    lists = tuple(dict.fromkeys(tuple(each.versions) for each in lists_of(mentions, index)))
    disagreeing = () if lists else _disagreeing(index, toolkit, mentions)
    shows_patches = len({_series(toolkit, each) for each in disagreeing}) < len(disagreeing)
    groups: dict[str, list[Mention]] = {}
    for mention in mentions:
        label = mention.version if shows_patches else _series(toolkit, mention.version)
        groups.setdefault(label, []).append(mention)
    in_use = _most_precise(groups)
    released = _released(catalog, toolkit)
    newest = (catalog.data(name).get("latest") or "".join(released[-1:])) if released else ""
    # Older versions beside the newest in use are there on purpose, until they retire.
    behind = bool(newest) and versions.compare(in_use[-1], newest) < 0
    otherwise = {in_use[-1]: Standing.OUTDATED} if behind else {}
    usual = Standing.CURRENT if newest else Standing.UNKNOWN
    uses = tuple(
        use
        for label in in_use
        for use in _uses(index, catalog, label, groups[label], otherwise.get(label, usual))
    )
    if base := toolkit.built_for:
        bases = (setting_of(mention, index)[base] for mention in groups[in_use[-1]][:1])
        if built_for := versions.newest(set().union(*bases)):
            released = [r for r in released if build_fit(catalog, name, r, built_for) is not Fit.NO]
    successor = _next_step(in_use[-1], released) if toolkit.one_per_build else newest * behind
    suggestion = _suggestion(catalog, toolkit, uses, released, successor)
    return Stock(name, toolkit.title, uses, newest, suggestion, successor, lists, disagreeing)


def _disagreeing(index: Index, toolkit: Toolkit, pins: list[Mention]) -> tuple[str, ...]:
    """A pin has a reason to differ in a branch, a matrix row or a file named for its version."""

    def has_reason(pin: Mention) -> bool:
        scopes = index.project.document(pin.path).scopes_at(pin.start)
        is_case = any(scope.is_branch or scope.kind == "matrix row" for scope in scopes)
        return is_case or bool(index.in_path(toolkit.name, pin.path))

    if len({pin.version for pin in pins}) < 2 or toolkit.files:
        return ()
    differing = _most_precise({pin.version for pin in pins if not has_reason(pin)})
    if not toolkit.has_file and any("." in version for version in differing):
        differing = [version for version in differing if "." in version]  # `json/v5` is another
    if len({_series(toolkit, version) for version in differing}) > 1:
        differing = _most_precise({_series(toolkit, version) for version in differing})
    return tuple(differing) if len(differing) > 1 else ()


def _most_precise(found: Collection[str]) -> list[str]:
    """In order. `libcudnn8` says nothing new beside 8.9."""
    starts = {versions.cut(each, n) for each in found for n in range(1, each.count(".") + 1)}
    return versions.ascending(set(found) - starts)


def _series(toolkit: Toolkit, version: str) -> str:
    """Without a toolkit file nothing says which numbers make a series. A runner has variants."""
    return toolkit.series(version) if toolkit.has_file and not toolkit.variants else version


def _released(catalog: Catalog, toolkit: Toolkit) -> list[str]:
    return versions.ascending(
        toolkit.series(version)
        for version, facts in (catalog.releases(toolkit.name) if toolkit.has_file else {}).items()
        if not (facts.get("unconfirmed") or facts.get("preview") or "-" in version)
    )


def _last_day(catalog: Catalog, toolkit: str, series: str) -> date | None:
    day = catalog.releases(toolkit).get(series, {}).get("retired")
    return date.fromisoformat(day) if isinstance(day, str) else None


def _uses(
    index: Index, catalog: Catalog, series: str, found: list[Mention], otherwise: Standing
) -> Iterator[Use]:
    toolkit, mentions = found[0].toolkit, _one_a_line(found)
    known = index.project.rulebook.toolkit(toolkit)
    if day := _last_day(catalog, toolkit, _series(known, series)):
        reason = "GitHub removes the image" if toolkit.startswith("runner-") else "end of support"
        yield Use(series, mentions, _standing_by(day, catalog) or otherwise, day, reason)
        return
    if catalog.releases(toolkit).get(_series(known, series), {}).get("retired"):  # on no known day
        yield Use(series, mentions, Standing.RETIRED, None, "end of support")
        return
    if withdrawn := {m: why for m in mentions if (why := why_withdrawn(index, catalog, m))}:
        yield Use(series, tuple(withdrawn), Standing.RETIRED, None, min(withdrawn.values()))
    if others := tuple(mention for mention in mentions if mention not in withdrawn):
        yield Use(series, others, otherwise)


def _standing_by(day: date, catalog: Catalog) -> Standing | None:
    if day <= catalog.today:
        return Standing.RETIRED
    return Standing.RETIRING if day <= catalog.today + SOON else None


def _suggestion(
    catalog: Catalog, toolkit: Toolkit, uses: tuple[Use, ...], released: list[str], successor: str
) -> str:
    ending = [use for use in uses if use.standing in ENDING]
    if ending and (to := _lasting(catalog, toolkit.name, uses, ending[-1], released)):
        last = toolkit.series(ending[-1].version)
        several = versions.compare(ending[0].version, last) != 0
        return f"{toolkit.name}@{'<=' * several}{last}..{to}"
    return successor and f"{toolkit.name}@{toolkit.series(uses[-1].version)}..{successor}"


def _lasting(
    catalog: Catalog, toolkit: str, uses: tuple[Use, ...], ending: Use, released: list[str]
) -> str:
    """The nearest series that will last; one that the repository uses already comes first."""
    if ending.retired is None:
        return _next_step(ending.version, released)
    lasting = [
        series
        for series in released
        if versions.compare(series, ending.version) > 0
        and (_last_day(catalog, toolkit, series) or date.max) > catalog.today + _WORTH_MOVING_TO
    ]
    familiar = (use.version for use in uses if use.version in lasting)
    return next(familiar, "".join(lasting[:1]))


def _next_step(version: str, released: list[str]) -> str:
    """The last series of its major; from there, the last of the next major."""
    later = [series for series in released if versions.compare(series, version) > 0]
    return versions.newest(s for s in later if versions.major(s) == versions.major(later[0])) or ""


def _action_stock(index: Index, catalog: Catalog, action: str, mentions: list[Mention]) -> Stock:
    tags = action_tags(catalog, action)
    release = tags.newest() or ""
    newest = _action_series(release)
    groups: dict[tuple[str, Standing, date | None, str], list[Mention]] = {}
    for mention in sorted(mentions, key=lambda m: versions.numbers(m.version or "0")):
        ref = index.project.document(mention.path).text[mention.start : mention.end]
        label = _action_series(mention.version) or (
            f"commit {ref[:7]}" if mention.kind == "sha" else ref
        )
        groups.setdefault((label, *_action_standing(catalog, mention, release)), []).append(mention)
    uses = tuple(Use(key[0], _one_a_line(found), *key[1:]) for key, found in groups.items())
    is_due = any(use.standing not in (Standing.CURRENT, Standing.UNKNOWN) for use in uses)
    title = "/".join(mentions[0].name.split("/")[:2])
    to = newest if newest[1:] in tags.names else f"v{release}"  # not every major has a tag
    suggestion = f"{action}@{to}" if is_due and release else ""
    differing = dict.fromkeys(
        _action_series(m.version) for use in uses for m in use.mentions if m.version
    )
    disagreeing = tuple(sorted(differing, key=lambda v: versions.numbers(v[1:]))) * (
        len(differing) > 1
    )
    return Stock(action, title, uses, newest, suggestion, disagreeing=disagreeing)


def _action_series(version: str) -> str:
    """Before 1.0, each minor may break what uses it."""
    return version and "v" + versions.cut(version, 1 if versions.major(version) else 2)


def _action_standing(
    catalog: Catalog, mention: Mention, newest: str
) -> tuple[Standing, date | None, str]:
    end = retirement(catalog, mention.name, mention.version)
    if end and end.fails and (standing := _standing_by(end.day, catalog)):
        return standing, end.day, end.reason
    if not (mention.version and newest):
        return Standing.UNKNOWN, None, ""
    if versions.compare(mention.version, _action_series(newest)[1:]) < 0:
        return Standing.OUTDATED, None, end.reason if end and end.day <= catalog.today else ""
    return Standing.CURRENT, None, ""
