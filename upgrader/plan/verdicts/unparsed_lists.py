"""Lists that no grammar shows: like words on one line, or like lines one after the other."""

import re

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.document import Document

_COPIES = re.compile(r"(?:^|[\s;&])(?:cp|ln|mv|rsync) ")
_REACH_IN_LINES = 8
_REACH_IN_BYTES = 600
_NUMBERS_AND_SEPARATORS = str.maketrans("", "", "0123456789 \t,\\")


def spare_unparsed_lists(draft: Draft, upgrade: Upgrade) -> None:
    """As in a parsed list, no duplicate is made, and of several old members the newest moves."""
    moving = [mention for mention in draft.changes(upgrade.toolkit) if mention.role is Role.PIN]
    moving_versions = {(mention.path, mention.version) for mention in moving}
    for mention in moving:
        members = _other_members(draft, mention)
        others = [other.version for other in members]
        newer = (v for v in others if versions.compare(v, mention.version) > 0)
        if _would_repeat_key(draft, mention):
            draft.keep(mention, "a key that has a twin for the new version")
        elif _copies_between(draft, mention, members):
            question = "This copies or links between two versions. Is it still needed?"
            draft.ask(mention, "unclear", question)
        elif any(versions.compare(version, upgrade.to or "") == 0 for version in others):
            draft.keep(mention, "in a list that has the new version already")
        elif any(upgrade.source is None or (mention.path, v) in moving_versions for v in newer):
            draft.keep(mention, "an older member of a list of supported versions")


def _copies_between(draft: Draft, mention: Mention, members: list[Mention]) -> bool:
    is_copy = _COPIES.search(draft.document(mention).before(mention.start)) is not None
    return is_copy and any(other.line == mention.line for other in members)


def _would_repeat_key(draft: Draft, mention: Mention) -> bool:
    """Such as a Make target or TOML key that starts its line."""
    document = draft.document(mention)
    start, end = document.word_at(mention.start)
    is_key = not document.before(start).strip("[") and document.text.startswith(
        (" =", ":", "]"), end
    )
    lead = document.text[document.line_span(mention.line)[0] : start]
    return (
        is_key
        and f"\n{lead}{draft.text_after(document, start, end)}{document.text[end]}"
        in f"\n{document.text}"
    )


def _other_members(draft: Draft, mention: Mention) -> list[Mention]:
    document = draft.document(mention)
    reach = (mention.start - _REACH_IN_BYTES, mention.end + _REACH_IN_BYTES)
    return [
        other
        for other in draft.finder.within(mention.toolkit, document, *reach)
        if other.role is Role.PIN
        and abs(other.line - mention.line) <= _REACH_IN_LINES
        and (other.is_spelled or other.line == mention.line)  # a variable set twice is no list
        and versions.compare(other.version, mention.version) != 0
        and _shape(document, other, mention) == _shape(document, mention, other)
        and document.scopes_at(other.start) == document.scopes_at(mention.start)
    ]


def _shape(document: Document, mention: Mention, other: Mention) -> str:
    if mention.line == other.line:
        text = document.text[slice(*document.word_at(mention.start))]
    else:
        text = document.line_text(mention.line)
    return text.translate(_NUMBERS_AND_SEPARATORS)
