"""A standing rule: from the catalog and the project's families to adds and drops."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.releases import Origin, choosable, life_cycles
from upgrader.index.families import families_in
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Plan, Verdict
from upgrader.plan.proposal import Request
from upgrader.plan.reach import admission
from upgrader.plan.sequence import Sequence
from upgrader.rulebook.rule import Mode, Upgrade
from upgrader.rulebook.window import Window
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Layout

_IN_USE = (Role.PIN, Role.MEMBER, Role.SUPPORT)


def plan_windows(request: Request) -> Plan:
    rule, sequence = request.rule, Sequence(request)
    resolved, titles, notes, incomplete = [], list[str](), [], False
    for window in rule.support:
        title, series = request.title(window.toolkit), _series_in(request, window)
        resolved.append(Window(window.toolkit, series=tuple(series)) if series else window)
        if not series:
            notes.append(_why_empty(request, window, series))
            incomplete |= series is None
        elif not _listed(sequence.request, window.toolkit):
            notes.append(f"No list, matrix or set of files holds versions of {title}.")
        else:
            notes.append(f"The rule supports {title} {_joined(series)}.")
            titles.append(", ".join(_keep_current(sequence, window.toolkit, series, notes)))
    names = _joined([request.title(window.toolkit) for window in rule.support])
    title = "; ".join(filter(None, titles)) or f"keep {names} current"
    plan = sequence.as_one(rule.title or title[0].upper() + title[1:])
    return replace(
        plan,
        resolved=replace(rule, support=tuple(resolved)),
        notes=(*notes, *plan.notes),
        incomplete=incomplete or plan.incomplete,
    )


def _keep_current(
    sequence: Sequence, toolkit: str, wanted: list[str], notes: list[str]
) -> Iterator[str]:
    """Adds come first, so that pins have somewhere to go. Gives the parts of the title."""
    title, listed = sequence.request.title(toolkit), _listed(sequence.request, toolkit)
    # A project that starts at 3.12 may not work on 3.11, so nothing older is added.
    missing = [v for v in wanted if not _has(listed, v) and versions.compare(v, listed[0]) > 0]
    if added := [v for v in missing if _is_due(sequence.plan(Mode.ADD, Upgrade(toolkit, v)))]:
        yield f"add {title} {_joined(added)}"
    listed, dropped = _listed(sequence.request, toolkit), []
    for heir, leaving in _leaving(listed, wanted).items():
        if not any(versions.compare(v, heir) >= 0 for v in listed):
            notes.append(f"{title} {_joined(leaving)} can go only once {heir} is added.")
        elif _is_due(sequence.plan(Mode.DROP, Upgrade(toolkit, None, f">={leaving[0]},<{heir}"))):
            dropped += leaving
    if dropped:
        yield f"drop {f'{title} ' * (not added)}{_joined(dropped)}"


def _leaving(listed: list[str], wanted: list[str]) -> dict[str, list[str]]:
    """By the next series that is wanted. One newer than all, such as a preview, stays."""
    leaving: dict[str, list[str]] = {}
    for version in (each for each in listed if not _has(wanted, each)):
        if heir := next((each for each in wanted if versions.compare(each, version) > 0), None):
            leaving.setdefault(heir, []).append(version)
    return leaving


def _series_in(request: Request, window: Window) -> list[str] | None:
    """Oldest first; None until the releases have been looked up."""
    if window.series:
        return list(window.series)
    catalog, name = request.catalog, window.toolkit
    if product := catalog.data(name).get("product"):
        # The bundled data would do, but it cannot tell of a new release.
        catalog.live(Query(Source.END_OF_LIFE, product), needed=True)
    origin = Origin(name, None if catalog.data(name) else Source.END_OF_LIFE)
    if (candidates := choosable(catalog, origin, request.rule.cooldown)) is None:
        return None
    if not (window.newest or window.within or _retires(catalog, name)):
        return []
    fitting = versions.ascending(
        each.series
        for each in candidates
        if (each.lts or not window.lts) and versions.matches(each.series, window.within or ">=0")
    )
    return _current(catalog, name, fitting)[-window.newest :]


def _retires(catalog: Catalog, toolkit: str) -> bool:
    return any(facts.get("retired") for facts in life_cycles(catalog, toolkit).values())


def _current(catalog: Catalog, toolkit: str, series: list[str]) -> list[str]:
    """Without those that are only announced, and the very first, whose end nobody recorded."""
    cycles, today = life_cycles(catalog, toolkit), catalog.today.isoformat()
    dated = versions.ascending(name for name, facts in cycles.items() if facts.get("retired"))
    released = (each for each in series if (cycles.get(each, {}).get("date") or "") <= today)
    return [each for each in released if not dated or versions.compare(each, dated[0]) >= 0]


def _why_empty(request: Request, window: Window, series: list[str] | None) -> str:
    title = request.title(window.toolkit)
    if series is None:
        return f"The releases of {title} are not known. Plan with a network, or list the versions."
    if not (window.newest or window.within or _retires(request.catalog, window.toolkit)):
        return f"{title} has no dates of retirement. Say how many to support: {{newest: 3}}."
    return f"No known release of {title} fits the rule's 'support', so nothing changes."


def _listed(request: Request, toolkit: str) -> list[str]:
    """The series that families hold within the rule's reach, oldest first."""
    found: list[str] = []
    siblings: dict[str, set[str]] = {}
    series = request.toolkit(toolkit).series
    for path in request.index.paths_of(toolkit):
        mentions = [m for m in request.index.in_file(toolkit, path) if _counts(request, m)]
        for family in families_in(request.project.document(path), mentions):
            is_plain_list = family.is_list and family.listing.layout is Layout.VALUES
            if is_plain_list or len(set(map(series, family.versions))) > 1:
                found += family.versions
        digits = "".join(filter(str.isdigit, path))
        named = (m.version for m in mentions if series(m.version).replace(".", "") in digits)
        siblings.setdefault(shape(path), set()).update(map(series, named))
    found += [version for group in siblings.values() if len(group) > 1 for version in group]
    return versions.ascending(map(series, found))


def _counts(request: Request, mention: Mention) -> bool:
    """`cuda12` names no one series."""
    is_whole = "." in mention.version or request.toolkit(mention.toolkit).series_numbers == 1
    is_whole |= not request.toolkit(mention.toolkit).has_file
    return is_whole and mention.role in _IN_USE and admission(request, mention)[0] is None


def _has(series: Iterable[str], version: str) -> bool:
    return any(versions.compare(each, version) == 0 for each in series)


def _is_due(plan: Plan) -> bool:
    return any(decision.verdict is not Verdict.KEEP for decision in plan.decisions)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
