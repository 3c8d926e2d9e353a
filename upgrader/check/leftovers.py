"""What an upgrade left behind: what its plan would edit, and the change did not."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Changes, Move
from upgrader.check.diff import Diff, shape
from upgrader.check.fix import in_words
from upgrader.check.infer import Inferred
from upgrader.check.model import Finding, Place, place_of, sentence
from upgrader.check.pins import listed_with, pins_on
from upgrader.check.scope import select_leftovers
from upgrader.index.actions import USES
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.words import is_generic, says_version, squeezed, words_of
from upgrader.plan.model import Decision, Edit, Plan, Verdict
from upgrader.plan.planner import make_plan
from upgrader.plan.proposal import KEEP_ANSWER
from upgrader.rulebook.toolkit import DATED, Toolkit

_CAN_LAG = (
    *(Role.PIN, Role.MEMBER, Role.BUILD, Role.BOUND),
    *(Role.LABEL, Role.SELECTOR, Role.IDENTIFIER, Role.EXCEPTION),
)
_OF_NO_OLD_PIN = ("missing-row", "outside-bound")  # these questions stand however much has moved


def find_leftovers(upgrade: Inferred, changes: Changes, catalog: Catalog) -> Iterator[Finding]:
    """The upgrade is planned on the old tree: half moved, a file seems to keep two versions."""
    diff, index = changes.diff, changes.diff.after
    undone: dict[tuple[str, int], tuple[Mention, Decision, Plan]] = {}
    for name in _names(upgrade, diff):
        plan = make_plan(
            replace(upgrade, toolkit=name).rule, diff.before, catalog, offers_carry=False
        )
        due = (d for d in plan.decisions if d.verdict is not Verdict.KEEP)
        carried = {d.mention: now for d in due if (now := _carried_over(diff, d))}
        plan = replace(plan, decisions=tuple(carried.values()))
        for old, now in carried.items():
            if again := _set_again(now.mention, upgrade, changes):
                yield _not_moved(index, plan, now, again, is_sure=False)
            elif _lags(upgrade, now) and not _is_minimum(index, now):
                undone.setdefault((old.path, old.start), (old, now, plan))
    olds = [old for old, _, _ in undone.values()]
    added = [m for m in changes.added if m.toolkit == upgrade.toolkit and m.version == upgrade.to]
    left = {_likeness(index, now.mention) for _, now, _ in undone.values()}
    # A new job or list member like an old one adds a version, and the old one is meant to stay.
    is_addition = any(_likeness(index, m) in left or listed_with(m, index) for m in added)
    for leftover in select_leftovers(upgrade, olds, diff.before, len({m.path for m in added})):
        _, decision, plan = undone[leftover.mention.path, leftover.mention.start]
        if leftover.is_beside or not is_addition:
            is_sure = leftover.is_beside or leftover.is_same_release
            # The change itself shows that the release exists, though not that it has an image.
            if leftover.is_same_release and decision.mention.kind != "image":
                decision = replace(decision, unverified="")
                plan = replace(
                    plan, decisions=tuple(replace(d, unverified="") for d in plan.decisions)
                )
            yield _not_moved(index, plan, decision, leftover.move.new, is_sure)


def _likeness(index: Index, mention: Mention) -> tuple[str, str]:
    return mention.path, shape(index.project.document(mention.path).line_text(mention.line))


def find_unfinished(plan: Plan, moves: list[Move], index: Index) -> Iterator[Finding]:
    """What a rule that made a change would still edit: its own scope and answers hold."""
    for decision in plan.having(Verdict.CHANGE):
        mention = decision.mention
        alike = [each.new for each in moves if each.new.toolkit == mention.toolkit]
        if alike and mention.version and decision.edits:
            nearest = next((each for each in alike if each.path == mention.path), alike[0])
            yield _not_moved(index, plan, decision, nearest, is_sure=True)


def left_behind(
    index: Index, plan: Plan, decision: Decision, cause: Place, message: str, is_sure: bool = False
) -> Finding:
    project, mention = index.project, decision.mention
    in_file = [d for d in plan.decisions if d.mention.path == mention.path]
    on_line = [decision, *(d for d in in_file if d.mention.line == mention.line)]
    edits = tuple(dict.fromkeys(edit for each in on_line for edit in each.edits))
    # A checksum or an input that must change along with it is not this finding's to edit.
    stands_alone = all(
        d in on_line or (d.mention.toolkit == mention.toolkit and d.mention.version)
        for d in in_file
        if d.edits
    ) and all(project.document(e.path).line_of(e.start) == mention.line for e in edits)
    is_doubted = any(d.unverified or d.verdict is Verdict.ASK for d in on_line)
    if decision.verdict is Verdict.ASK:
        fix = f"{sentence(decision.reason)} {KEEP_ANSWER}"
    elif stands_alone and edits:
        fix = in_words(project, edits)
    else:
        command = plan.rule.id.replace(DATED, "")
        fix = f"'upgrader plan {command}' shows all that changes with it."
    sure = edits if is_sure and stands_alone and not is_doubted else ()
    return Finding("left-behind", message, place_of(project, mention), cause, fix, sure)


def _not_moved(
    index: Index, plan: Plan, decision: Decision, moved: Mention, is_sure: bool
) -> Finding:
    name, old = decision.mention.toolkit, decision.mention.version
    to = next((each.to for each in plan.resolved.upgrades if each.toolkit == name), moved.version)
    title = index.project.rulebook.toolkit(name).title
    message = f"{title} {old} is left behind: the change moves to {to}."
    return left_behind(index, plan, decision, place_of(index.project, moved), message, is_sure)


def _names(upgrade: Inferred, diff: Diff) -> list[str]:
    """A dependency without a toolkit file may go by several: `dm-haiku` and `HAIKU_VERSION`."""
    index, rulebook = diff.before, diff.before.project.rulebook
    if (toolkit := rulebook.toolkit(upgrade.toolkit)).has_file or "." not in upgrade.source:
        return [_part(toolkit, upgrade, index) or upgrade.toolkit]

    def words(name: str) -> set[str]:
        return set(words_of(name.removesuffix(DATED).removeprefix("image:").rpartition("/")[2]))

    own, names = words(upgrade.toolkit), {upgrade.toolkit: None}
    for document in index.project.holding([upgrade.source]):
        spans = document.lines_holding(upgrade.source)
        left = {document.line_of(span[0]) for span in spans} - diff.changed_lines(document.path)
        for pin in pins_on(index, document, left):
            is_alike = own <= (other := words(pin.toolkit)) or other <= own
            is_plain = not rulebook.toolkit(pin.toolkit).has_file
            if is_alike and is_plain and pin.version == upgrade.source:
                names[pin.toolkit] = None
    return list(names)


def _part(toolkit: Toolkit, upgrade: Inferred, index: Index) -> str:
    """A change that moves only `clang-format` says nothing of the compiler."""
    olds = [move.old for move in upgrade.moves]
    leads = [squeezed(index.project.document(m.path).before(m.start) + m.found_by) for m in olds]
    parts = (f"{toolkit.name}-{qualifier}" for qualifier in toolkit.qualifiers)
    return next((part for part in parts if all(squeezed(part) in lead for lead in leads)), "")


def _carried_over(diff: Diff, decision: Decision) -> Decision | None:
    """The same decision in the new tree; None if the change has touched its place."""
    old = decision.mention
    if old.kind == "file" or not (found := diff.locate(old.path, old.start, old.end)):
        return None
    edits = [
        Edit(at[0].path, at[1], at[1] + edit.end - edit.start, edit.text)
        for edit in decision.edits
        if (at := diff.locate(edit.path, edit.start, edit.end))
    ]
    document, start = found
    line, end = document.line_of(start), start + old.end - old.start
    return replace(
        decision,
        mention=replace(old, path=document.path, line=line, start=start, end=end),
        edits=tuple(edits) if len(edits) == len(decision.edits) else (),
    )


def _set_again(old: Mention, upgrade: Inferred, changes: Changes) -> Mention | None:
    """A new line that gives the same variable the new version, and leaves the old line be."""
    document = changes.diff.after.project.document(old.path)

    def setting(mention: Mention) -> object:
        return document.before(mention.start), document.scopes_at(mention.start)

    is_named = bool(old.name) and old.name.lower() in document.before(old.start)
    added = (m for m in changes.added if is_named and (m.path, m.version) == (old.path, upgrade.to))
    return next((new for new in added if setting(new) == setting(old)), None)


def _is_minimum(index: Index, decision: Decision) -> bool:
    """A language's floor need not rise with its pins, and Go's tools raise an indirect module."""
    mention, project = decision.mention, index.project
    is_floor = decision.code == "floor" and project.rulebook.toolkit(mention.toolkit).has_file
    return is_floor or "// indirect" in project.document(mention.path).line_text(mention.line)


def _lags(upgrade: Inferred, decision: Decision) -> bool:
    mention = decision.mention
    if mention.role not in _CAN_LAG or not mention.version or decision.code in _OF_NO_OLD_PIN:
        return False
    is_migration = mention.found_by == USES and decision.code  # it has a finding of its own
    if is_migration or versions.compare(mention.version, upgrade.source):
        return False
    if decision.code == "unclear":  # a whole version rarely stands under such a name by chance
        is_named = says_version(mention.name) and not is_generic(mention.name)
        return is_named and mention.version.count(".") > 1
    # Builds for an earlier release of the same major work, and often there are no others.
    if mention.kind in ("wheel index", "build"):
        moved = {move.old.kind for move in upgrade.moves} - {"build"}
        is_other_major = versions.major(mention.version) != versions.major(upgrade.to)
        return is_other_major or mention.kind in moved
    return True
