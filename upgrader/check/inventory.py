"""What a repository uses: each toolkit's versions and places, how they stand, and what to do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from upgrader import versions
from upgrader.catalog.actions import action_tags, retirement
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.cuda import lacks_build
from upgrader.check.infer import setting_of
from upgrader.check.names import image_toolkits
from upgrader.index.actions import action_mentions
from upgrader.index.index import Index
from upgrader.index.model import Mention
from upgrader.rulebook.toolkit import Toolkit
from upgrader.vendors.images import why_withdrawn

SOON = timedelta(days=180)
_WORTH_MOVING_TO = timedelta(days=365)  # of support left


class Standing(StrEnum):
    """From the most urgent to the least."""

    RETIRED = "retired"
    RETIRING = "retiring"
    OUTDATED = "outdated"
    CURRENT = "current"
    UNKNOWN = "unknown"  # the catalog has no releases to compare it with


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
    suggestion: str  # an inline rule, such as `actions/checkout@v7`; empty if nothing is due

    @property
    def standing(self) -> Standing:
        return min((use.standing for use in self.uses), key=list(Standing).index)


def take_inventory(index: Index, catalog: Catalog) -> list[Stock]:
    """The most urgent first."""
    stocks = [
        _toolkit_stock(index, catalog, toolkit, mentions)
        for toolkit, found in _toolkit_mentions(index)
        if (mentions := list(_in_use(found)))
    ]
    actions: dict[str, list[Mention]] = {}
    for mention in _in_use(action_mentions(index.project, catalog)):
        actions.setdefault(mention.toolkit, []).append(mention)
    stocks += [_action_stock(index, catalog, *each) for each in sorted(actions.items())]
    return sorted(stocks, key=lambda stock: list(Standing).index(stock.standing))


def _toolkit_mentions(index: Index) -> Iterator[tuple[str, list[Mention]]]:
    known = {name: index.mentions(name) for name in index.project.rulebook.toolkit_names}
    yield from known.items()
    claimed = {(m.path, m.start) for mentions in known.values() for m in mentions}
    documents = index.project.holding(["from ", "image", "container", "docker"])
    for image in sorted({name for each in documents for name in image_toolkits(each.lowered)}):
        yield image, [m for m in index.mentions(image) if (m.path, m.start) not in claimed]


def _in_use(mentions: Iterable[Mention]) -> Iterator[Mention]:
    return (mention for mention in mentions if mention.sets_version)


def _one_a_line(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    return tuple({(mention.path, mention.line): mention for mention in mentions}.values())


def _toolkit_stock(index: Index, catalog: Catalog, name: str, mentions: list[Mention]) -> Stock:
    toolkit = index.project.rulebook.toolkit(name)
    groups: dict[str, list[Mention]] = {}
    for mention in mentions:
        groups.setdefault(_series(toolkit, mention.version), []).append(mention)
    # `libcudnn8` says nothing new beside 8.9.
    majors = {versions.cut(series, 1) for series in groups if "." in series}
    in_use = versions.ascending(groups.keys() - majors)
    released = _released(catalog, toolkit)
    newest = catalog.data(name).get("latest") or "".join(released[-1:])
    # Older versions beside the newest in use are there on purpose, until they retire.
    behind = bool(newest) and versions.compare(in_use[-1], newest) < 0
    otherwise = {in_use[-1]: Standing.OUTDATED} if behind else {}
    usual = Standing.CURRENT if newest else Standing.UNKNOWN
    uses = tuple(
        use
        for series in in_use
        for use in _uses(index, catalog, series, groups[series], otherwise.get(series, usual))
    )
    if base := toolkit.built_for:
        bases = (setting_of(mention, index)[base] for mention in groups[in_use[-1]])
        if built_for := versions.newest(set().union(*bases)):
            released = [r for r in released if not lacks_build(catalog, name, r, built_for)]
    suggestion = _suggestion(catalog, toolkit, uses, released, newest)
    return Stock(name, toolkit.title, uses, newest, suggestion)


def _series(toolkit: Toolkit, version: str) -> str:
    return version if toolkit.name.startswith(("runner-", "image:")) else toolkit.series(version)


def _released(catalog: Catalog, toolkit: Toolkit) -> list[str]:
    return versions.ascending(
        _series(toolkit, version)
        for version, facts in catalog.releases(toolkit.name).items()
        if not (facts.get("unconfirmed") or facts.get("preview") or "-" in version)
    )


def _last_day(catalog: Catalog, toolkit: str, series: str) -> date | None:
    day = catalog.releases(toolkit).get(series, {}).get("retired")
    return date.fromisoformat(day) if day else None


def _uses(
    index: Index, catalog: Catalog, series: str, found: list[Mention], otherwise: Standing
) -> Iterator[Use]:
    toolkit, mentions = found[0].toolkit, _one_a_line(found)
    if day := _last_day(catalog, toolkit, series):
        reason = "GitHub removes the image" if toolkit.startswith("runner-") else "end of support"
        yield Use(series, mentions, _standing_by(day, catalog) or otherwise, day, reason)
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
    catalog: Catalog, known: Toolkit, uses: tuple[Use, ...], released: list[str], newest: str
) -> str:
    toolkit = known.name
    ending = [use for use in uses if use.standing in (Standing.RETIRED, Standing.RETIRING)]
    if ending and (to := _refuge(catalog, toolkit, uses, ending[-1], released)):
        last = ending[-1].version.partition("-")[0]
        several = versions.compare(ending[0].version, last) != 0
        return f"{toolkit}@{'<=' * several}{last}..{to}"
    current = uses[-1].version.partition("-")[0]
    if not newest or versions.compare(current, newest) >= 0:
        return ""
    to = _next_step(current, released) if known.one_per_build else newest
    return to and f"{toolkit}@{current}..{to}"


def _refuge(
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
    return Stock(action, title, uses, newest, f"{action}@{to}" if is_due and release else "")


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
