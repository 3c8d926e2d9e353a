"""The rule's literal swaps. They answer whatever would be asked about the text that they cover."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Note, Outcome, Proposal, Request, place
from upgrader.plan.reach import admission, covers
from upgrader.syntax.document import Document
from upgrader.syntax.text import from_user

ALSO = "also"


def swap_literals(request: Request) -> Iterator[Outcome]:
    for swap in request.rule.also:
        old, new = from_user(swap.old), from_user(swap.new)
        # The new text is matched first and skipped, or a second run would replace its start again.
        pattern = re.compile("|".join(map(re.escape, [new, old] if old in new else [old])))
        documents = request.project.documents.values()
        holding = [d for d in documents if old in d.text and covers(request.rule, d.path)]
        for document in holding:
            for found in (found for found in pattern.finditer(document.text) if found[0] != new):
                mention = replace(place(document, *found.span(), ALSO), found_by="the rule")
                edit = Edit(document.path, *found.span(), new)
                objection = admission(request, mention)[0]
                yield objection or Change(mention, (edit,), "given under 'also'", code=ALSO)
        if not holding and not any(new in document.text for document in documents):
            yield Note(
                f"No build file within the rule's paths holds '{swap.old}', given under 'also'."
            )


def is_swapped(proposal: Proposal, document: Document, start: int, end: int) -> bool:
    """Whether a swap replaces some of a span, or has put its text there in an earlier run."""
    if not proposal.request.rule.also:
        return False
    swaps = (swap for swap in proposal.moving(ALSO) if swap.path == document.path)
    return any(swap.start < end and start < swap.end for swap in swaps)
