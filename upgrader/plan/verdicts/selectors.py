"""Case labels, comparisons and table keys, and the pins that they guard."""

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.mentions.roles import LEAVES_OUT
from upgrader.mentions.variables import plain_name
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import move
from upgrader.rulebook.rule import Mode, Upgrade
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Span, Use


def decide_selectors(
    draft: Draft, upgrade: Upgrade, selectors: list[Mention], removed: set[Mention]
) -> None:
    guarded = {selector: _guarded(draft, selector) for selector in selectors}
    inside = {mention for mentions in guarded.values() for mention in mentions}
    changed = [m for m in draft.changes(upgrade.toolkit) if m.sets_version and m not in inside]
    is_replacing = draft.rule.mode is Mode.REPLACE
    moved = [mention for mention in changed if is_replacing and mention not in removed]
    members = (m for m in draft.finder.mentions(upgrade.toolkit) if m.role is Role.MEMBER)
    staying = [member for member in members if moved and selectors and not draft.changed(member)]
    dropped = {(mention.path, mention.version) for mention in removed if not is_replacing}
    for selector in selectors:
        if LEAVES_OUT.search(selector.name):
            draft.keep(selector, "in a list of what to leave out")
        elif (selector.path, selector.version) in dropped and not _is_exclusion(draft, selector):
            question = f"This tests for {selector.version}, which is dropped. Is it still needed?"
            draft.ask(selector, "dropped-test", question)
        elif any(_tests(draft, selector, member) for member in staying):
            draft.keep(selector, "tests a version that stays")
        else:
            _decide(draft, upgrade, selector, moved, changed)
        if not draft.changed(selector):
            subject = f"{draft.title(selector.toolkit)} {selector.version}"
            for mention in (m for m in guarded[selector] if m in draft.decisions):
                draft.keep(mention, f"in the branch for {subject}, which stays")


def _decide(
    draft: Draft, upgrade: Upgrade, selector: Mention, moved: list[Mention], changed: list[Mention]
) -> None:
    table = {other.version for other in _table(draft, selector)}
    tested = [mention for mention in moved if _tests(draft, selector, mention)]
    # A pair is "the old way and the new"; more rows are a menu, which must not lose an entry.
    most_rows = 2 if any(mention.path == selector.path for mention in tested) else 1
    if upgrade.to is None or any(versions.compare(row, upgrade.to) == 0 for row in table):
        draft.keep(selector, "a row of a table of versions")
    elif tested and len(table) <= most_rows:
        move(draft, selector, "follows the value that it tests")
        draft.explain(selector, f"it tests the value at {tested[0].path}:{tested[0].line}")
    elif _is_newest_that_moves(upgrade, selector, table, changed) and not _is_exclusion(
        draft, selector
    ):
        ask_for_row(draft, selector, in_table=len(table) > 1)
    else:
        draft.keep(selector, "tests a version that stays")


def ask_for_row(draft: Draft, row: Mention, *, in_table: bool) -> None:
    title, to = draft.title(row.toolkit), draft.upgrades[row.toolkit].to
    subject = "This table has no row for" if in_table else "This test does not cover"
    question = f"{subject} {title} {to}. Should it get what {row.version} gets?"
    answer = f"Add {to} by hand, or put '# upgrader: keep' on the line above."
    draft.ask(row, "missing-row", question, answer)


def _is_exclusion(draft: Draft, selector: Mention) -> bool:
    """A cell of a matrix's `exclude`, as opposed to a test."""
    binding = draft.document(selector).binding_at(selector.start)
    return binding is not None and binding.use is Use.VALUE


def _is_newest_that_moves(
    upgrade: Upgrade, selector: Mention, table: set[str], changed: list[Mention]
) -> bool:
    """One question for each table is enough."""
    if upgrade.source is not None:
        rows = [version for version in table if versions.matches(version, upgrade.source)]
    else:
        newest = versions.newest(mention.version for mention in changed)
        rows = [v for v in table if newest and versions.compare(newest, v) == 0]
    return selector.version == versions.newest(rows)


def _table(draft: Draft, selector: Mention) -> list[Mention]:
    """The selectors on the same subject, in the same function or job."""
    document = draft.document(selector)
    holders = (s for s in document.scopes_at(selector.start) if s.kind in ("function", "job"))
    span = next(((scope.start, scope.end) for scope in holders), (0, len(document.text)))
    return [
        other
        for other in draft.finder.within(selector.toolkit, document, *span)
        if other.role is Role.SELECTOR and plain_name(other.name) == plain_name(selector.name)
    ]


def _tests(draft: Draft, selector: Mention, value: Mention) -> bool:
    if versions.compare(value.version, selector.version) != 0:
        return False
    document = draft.document(selector)
    if value.path == selector.path and document.kind is Kind.YAML:
        jobs = [scope for scope in document.scopes_at(selector.start) if scope.kind == "job"]
        own = [scope for scope in document.scopes_at(value.start) if scope.kind == "job"]
        return jobs == own or not (jobs and own)
    return plain_name(selector.name).rstrip("s") == plain_name(value.name).rstrip("s")


def _guarded(draft: Draft, selector: Mention) -> list[Mention]:
    span = _guarded_span(draft, selector)
    found = draft.finder.within(selector.toolkit, draft.document(selector), *span) if span else []
    return [mention for mention in found if mention.role is not Role.SELECTOR]


def _guarded_span(draft: Draft, selector: Mention) -> Span | None:
    document = draft.document(selector)
    binding = document.binding_at(selector.start)
    if binding is None or "!=" in document.text[max(0, binding.start - 6) : binding.start]:
        return None
    if binding.use is Use.KEY:
        row = document.yaml.at(selector.start)
        return (row.entry_start, row.end) if row else document.line_span(selector.line)
    for scope in document.scopes_at(selector.start)[:1]:
        if scope.is_branch and selector.start < scope.header_end:
            return scope.start, scope.end
        if binding.parents[:1] in (("if",), ("condition",)):
            return scope.start, scope.end
    return document.line_span(selector.line) if binding.use is not Use.VALUE else None
