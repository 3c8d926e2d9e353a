"""The rule's literal swaps. They answer whatever would be asked about the text that they cover."""

import re
from dataclasses import replace

from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.reach import admit, covers
from upgrader.syntax.text import from_user

ALSO = "also"


def swap_literals(draft: Draft) -> None:
    for swap in draft.rule.also:
        old, new = from_user(swap.old), from_user(swap.new)
        # The new text is matched first and skipped, or a second run would replace its start again.
        pattern = re.compile("|".join(map(re.escape, [new, old] if old in new else [old])))
        seen = False
        for document in draft.project.documents.values():
            if old not in document.text or not covers(draft.rule, document.path):
                seen |= new in document.text
                continue
            seen = True
            for found in (found for found in pattern.finditer(document.text) if found[0] != new):
                place = replace(draft.place(document, *found.span(), ALSO), found_by="the rule")
                if admit(draft, place):
                    edit = Edit(document.path, *found.span(), new)
                    draft.change(place, "given under 'also'", edit, code=ALSO)
        if not seen:
            draft.note(
                f"No build file within the rule's paths holds '{swap.old}', given under 'also'."
            )


def is_swapped(draft: Draft, path: str, start: int, end: int) -> bool:
    swaps: list[Mention] = draft.changes(ALSO) if draft.rule.also else []
    return any(swap.path == path and swap.start < end and start < swap.end for swap in swaps)
