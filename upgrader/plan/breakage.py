"""What a move breaks in its job or stage, by the `hazards` of its toolkit. Sure mends are made."""

from collections.abc import Iterator
from typing import NamedTuple

from upgrader import versions
from upgrader.catalog.hazards import Breakage, find_hazards, notes_on
from upgrader.catalog.stack import Use
from upgrader.index.model import Mention, Role
from upgrader.plan.conflicts import Conflicts
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Note, Outcome, Proposal, hazard, place
from upgrader.plan.uses import occurrences
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document


class _Found(NamedTuple):
    document: Document
    origin: int  # where the text that was searched begins
    breakage: Breakage
    causes: tuple[Mention, ...]

    @property
    def mention(self) -> Mention:
        start, end = self.origin + self.breakage.start, self.origin + self.breakage.end
        return place(self.document, start, end, self.causes[0].toolkit)


def mend_breakage(conflicts: Conflicts, proposal: Proposal) -> Iterator[Outcome]:
    """Not where another version stays in use too: a mend for the new one would break that."""
    is_copying = proposal.request.rule.mode in (Mode.ADD, Mode.ROTATE)
    for found in () if is_copying else _find(conflicts, proposal):
        breakage, origin = found.breakage, found.origin
        if (mend := breakage.mend) and not _serves_another(conflicts, proposal, found):
            edit = Edit(found.document.path, origin + mend.start, origin + mend.end, mend.text)
            at, code = found.mention, breakage.code
            yield Change(at, (edit,), breakage.says, code=code, follows=found.causes)


def _serves_another(conflicts: Conflicts, proposal: Proposal, found: _Found) -> bool:
    toolkit, new = found.causes[0].toolkit, proposal.version_after(found.causes[0])
    pins = (
        m for m in conflicts.stacks.mentions.values() if m.toolkit == toolkit and m.sets_version
    )
    return any(
        each.document is found.document and start == found.origin and not is_copied
        for pin in pins
        if versions.compare(proposal.version_after(pin), new) != 0
        for each in occurrences(proposal.request.index, pin)
        for (start, _), is_copied in conflicts.stacks.reach_of(each.document, each.offset)
    )


def find_breakage(conflicts: Conflicts, made: Proposal) -> Iterator[Outcome]:
    """One hazard for each code and stage. A removal is one too: something may need what went."""
    said = set()
    for found in _find(conflicts, made):
        breakage, mention = found.breakage, found.mention
        is_mended = mention in made.changes and breakage.mend is not None
        key = (mention.path, found.origin, breakage.code)
        if key not in said and not (is_mended and breakage.mend and breakage.mend.text):
            said.add(key)
            yield hazard(mention, breakage.code, breakage.says, breakage.remedy)
    yield from _notes(conflicts, made)


def _notes(conflicts: Conflicts, made: Proposal) -> Iterator[Note]:
    """One for each code. Where a toolkit moves to several versions, it is about the newest."""
    pins = (
        m
        for m in made.moving()
        if m.sets_version and m.version and conflicts.knowledge.of(m.toolkit).hazards
    )
    moves = dict.fromkeys(
        (Use(m.toolkit, m.version, "", m.kind), made.version_after(m)) for m in pins
    )
    notes = {
        (use.toolkit, code): Note(text)
        for use, new in sorted(moves, key=lambda move: versions.numbers(move[1]))
        for code, text in notes_on(conflicts.knowledge, use, new)
    }
    yield from notes.values()


def find_runner_packages(proposal: Proposal) -> Iterator[Outcome]:
    """A job that adds packages for its runner's system needs those for the next."""
    request = proposal.request
    for runner in (
        mention for mention in proposal.moving() if mention.toolkit.startswith("runner-")
    ):
        document, system = (
            request.document(runner),
            request.toolkit(runner.toolkit.removeprefix("runner-")),
        )
        job = next(
            (scope for scope in document.scopes_at(runner.start) if scope.kind == "job"), None
        )
        if (
            not job
            or runner.toolkit not in system.includes
            or "container:" in document.lowered[job.start : job.end]
        ):
            continue
        for named in request.index.within(system.name, document, job.start, job.end):
            is_address = "://" in document.line_text(named.line) and named.role is Role.PIN
            if is_address and proposal.version_after(named) == runner.version:
                reason = (
                    f"This is for {system.title} {runner.version}, which the job's runner leaves."
                )
                yield hazard(
                    named, "runner-packages", reason, f"Put '{system.name}' in the rule too."
                )


def _find(conflicts: Conflicts, proposal: Proposal) -> Iterator[_Found]:
    index, knowledge = proposal.request.index, conflicts.knowledge
    moves: dict[tuple[object, ...], list[Mention]] = {}
    places = {}
    for mention in proposal.moving():
        has_patterns = any(each.matches for each in knowledge.of(mention.toolkit).hazards)
        if mention.sets_version and mention.version and has_patterns:
            for each in occurrences(index, mention) if mention.kind != "file" else ():
                new = proposal.version_after(mention)
                for span, is_copied in conflicts.stacks.reach_of(each.document, each.offset):
                    key = (
                        each.document,
                        span,
                        is_copied,
                        mention.toolkit,
                        mention.version,
                        new,
                        each.use.kind,
                    )
                    moves.setdefault(key, []).append(mention)
                    places[key] = (each, span, new, is_copied)
    seen = set()
    for key, (each, (start, end), new, is_copied) in places.items():
        text = each.document.text[start:end]
        around = conflicts.stacks.text_at(each.document, start)
        for breakage in find_hazards(knowledge, each.use, new, text, around, is_copied=is_copied):
            found = _Found(each.document, start, breakage, tuple(moves[key]))
            if (found.mention.path, found.mention.start, breakage.code) not in seen:
                seen.add((found.mention.path, found.mention.start, breakage.code))
                yield found
