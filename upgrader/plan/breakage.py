"""What a move breaks in its job or stage, by the `hazards` of its toolkit. Sure mends are made."""

from collections.abc import Iterator
from dataclasses import dataclass

from upgrader import versions
from upgrader.catalog.hazards import Breakage, find_hazards
from upgrader.index.model import Mention
from upgrader.plan.conflicts import Conflicts
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Outcome, Proposal, hazard, place
from upgrader.plan.uses import occurrences
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document


@dataclass(frozen=True)
class _Found:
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


def _find(conflicts: Conflicts, proposal: Proposal) -> Iterator[_Found]:
    index, knowledge = proposal.request.index, conflicts.knowledge
    moves: dict[tuple[object, ...], list[Mention]] = {}
    places = {}
    for mention in proposal.moving():
        if mention.sets_version and mention.version and knowledge.of(mention.toolkit).hazards:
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
