"""The steps that apply `vendor-names`: to a name as it stands, and to one built from a variable."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.index import notation
from upgrader.index.flows import Flow
from upgrader.index.model import Mention
from upgrader.plan.also import is_swapped
from upgrader.plan.diff import splice
from upgrader.plan.proposal import (
    ALSO_ANSWER,
    Change,
    Objection,
    Outcome,
    Proposal,
    Stance,
    ask,
    doubt,
    hazard,
    place,
)
from upgrader.plan.renaming import Reading, Renaming, facts_of, read_name, release_of, write_name
from upgrader.plan.write import rewrite
from upgrader.rulebook.vendor_names import (
    VendorName,
    bundled_vendor_names,
)
from upgrader.syntax.text import printable

_BLANK = re.compile(r"\s")


def use_vendor_names(proposal: Proposal) -> Iterator[Outcome]:
    for mention in _moving(proposal):
        yield from _rename(proposal, mention)


def check_variables(proposal: Proposal) -> Iterator[Outcome]:
    for mention in _moving(proposal):
        uses = list(_check_uses(proposal, mention))
        yield from (each for each in uses if each.stance is Stance.DOUBT)
        wrong = [each for each in uses if each.stance is Stance.HAZARD]
        if wrong and len(wrong) == len(proposal.request.index.flows(mention)):
            yield ask(mention, wrong[0].code, wrong[0].reason, ALSO_ANSWER)  # no use would be right


def find_stale_names(proposal: Proposal) -> Iterator[Outcome]:
    """A name that is built from a variable is not edited, because other values may need it."""
    for mention in _moving(proposal):
        yield from (each for each in _check_uses(proposal, mention) if each.stance is Stance.HAZARD)


def unnamed(proposal: Proposal, moving: Iterable[Mention]) -> list[Mention]:
    """The versions whose whole new name no step has given yet."""
    numbers = (mention for mention in moving if mention.version and mention.kind != "file")
    return [mention for mention in numbers if not proposal.changes[mention].is_confirmed]


def confirmed(proposal: Proposal, mention: Mention) -> Change:
    return replace(proposal.changes[mention], is_confirmed=True)


def written(
    proposal: Proposal, mention: Mention, text: str, reason: str = "", to: str = ""
) -> Iterator[Outcome]:
    """Give a mention the text that the vendor publishes. If it has that text, it stays."""
    reason = reason or proposal.changes[mention].reason
    to = to or proposal.version_after(mention)
    outcome = rewrite(proposal.request, mention, text, reason, to)
    if isinstance(outcome, Change):
        yield replace(outcome, is_confirmed=True)
        return
    if mention in proposal.changes:  # later steps must not see the edit that was proposed
        yield Change(mention, (), reason, to, is_confirmed=True)
    yield outcome


def _names(proposal: Proposal, toolkit: str) -> tuple[VendorName, ...]:
    return proposal.request.toolkit(toolkit).vendor_names + bundled_vendor_names(toolkit)


def _moving(proposal: Proposal) -> Iterator[Mention]:
    """A bound is no name, and its change may hold an edit of its ceiling too."""
    moving = (m for m in proposal.moving() if m.version and m.kind != "file" and not m.operator)
    return (mention for mention in moving if _names(proposal, mention.toolkit))


def _rename(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    request, change = proposal.request, proposal.changes[mention]
    document = request.document(mention)
    origin, line = document.line_span(mention.line)[0], document.line_text(mention.line)
    span = mention.start - origin, mention.end - origin
    names = (n for n in _names(proposal, mention.toolkit) if mention.kind in n.kinds or not n.kinds)
    reading = next(filter(None, (read_name(name, mention, line, span) for name in names)), None)
    if reading is None:
        return
    if (renaming := write_name(proposal, mention, reading, line)) is None:
        yield ask(mention, reading.name.code, _question(proposal, mention, reading), ALSO_ANSWER)
        return
    yield from _doubts(proposal, mention, renaming)
    edits = [replace(e, start=origin + e.start, end=origin + e.end) for e in renaming.edits]
    start, end = (origin + at for at in reading.span)
    old, is_known = document.text[start:end], bool(renaming.form.release_keys)
    proposed = proposal.text_after(document, start, end).strip("\"'")
    if not edits or splice(old, edits, origin=start).lower() == proposed.lower():
        yield replace(change, is_confirmed=is_known or change.is_confirmed)
        return
    if reading.span == span and len(edits) == 1:  # the number alone, which may need quotes
        quoted = rewrite(request, mention, edits[0].text, change.reason, change.to)
        edits = list(quoted.edits) if isinstance(quoted, Change) else edits
    reason = f"its name in {_release_title(proposal, mention)}"
    yield replace(change, edits=tuple(edits), reason=reason, is_confirmed=is_known)
    fields = reading.template.fields if reading.template else []
    for other in {field.partition(".")[0] for field in fields if "." in field}:
        for edit in edits:
            lost = request.index.within(other, document, edit.start, edit.end)
            yield from (Change(each, (), reason, follows=(mention,)) for each in lost)


def _check_uses(proposal: Proposal, mention: Mention) -> Iterator[Objection]:
    """The names that a variable is filled into: each must be right with only the number changed."""
    request = proposal.request
    if notation.precision(mention.form, mention.version) < len(versions.parts(mention.version)):
        return  # one part of a split version
    if _is_renamed(proposal, mention):
        return  # the variable holds the whole name
    names = [name for name in _names(proposal, mention.toolkit) if not name.kinds]
    document = request.document(mention)
    old = document.text[mention.start : mention.end]
    new = proposal.text_after(document, mention.start, mention.end).strip("\"'")
    for flow in (each for each in request.index.flows(mention) if _is_open(proposal, each)):
        line, span = flow.before + old + flow.after, (len(flow.before), len(flow.before + old))
        reading = next(filter(None, (read_name(name, mention, line, span) for name in names)), None)
        if reading is None:
            continue
        use = place(
            flow.reference.document, flow.reference.start, flow.reference.end, mention.toolkit
        )
        if (renaming := write_name(proposal, mention, reading, line)) is None:
            yield hazard(use, reading.name.code, _question(proposal, mention, reading), ALSO_ANSWER)
            continue
        yield from _doubts(proposal, mention, renaming)
        start, end = reading.span
        filled = line[start : span[0]] + new + line[span[1] : end]
        published = splice(line[start:end], renaming.edits, origin=start)
        if renaming.edits and filled.lower() != published.lower():
            reason = (
                f"The variable would give {printable(filled)}, but in "
                f"{_release_title(proposal, mention)} the name is {printable(published)}."
            )
            yield hazard(use, reading.name.code, reason, ALSO_ANSWER)


def _is_open(proposal: Proposal, flow: Flow) -> bool:
    """Not if the rule's `also`, or another version in its word, already gives the new name."""
    reference, document = flow.reference, flow.reference.document
    start, end = document.line_span(document.line_of(reference.start))
    blank = _BLANK.search(document.text, reference.end, end)
    before = _BLANK.split(document.text[start : reference.start])[-1]
    word = reference.start - len(before), blank.start() if blank else end
    is_renamed = any(_is_renamed(proposal, m) for m in proposal.moving_within(document, *word))
    is_live = reference.is_unchanged and not document.in_comment(reference.start)
    return is_live and not is_renamed and not is_swapped(proposal, document, *word)


def _is_renamed(proposal: Proposal, mention: Mention) -> bool:
    return any(
        e.start < mention.start or mention.end < e.end for e in proposal.changes[mention].edits
    )


def _doubts(proposal: Proposal, mention: Mention, renaming: Renaming) -> Iterator[Objection]:
    facts, form = facts_of(proposal, mention), renaming.form
    if form.is_unverified or any(facts.get(f"{key}_unconfirmed") for key in form.release_keys):
        yield doubt(mention, f"nothing confirms this name for {_release_title(proposal, mention)}")


def _question(proposal: Proposal, mention: Mention, reading: Reading) -> str:
    return reading.name.question or f"What is this called in {_release_title(proposal, mention)}?"


def _release_title(proposal: Proposal, mention: Mention) -> str:
    return f"{proposal.request.title(mention.toolkit)} {release_of(proposal, mention)}"
