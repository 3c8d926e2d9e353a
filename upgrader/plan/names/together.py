"""What depends on an open question waits for its answer, so that no edit is half made."""

from dataclasses import replace

from upgrader import versions
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.model import Verdict
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.kinds import Kind

_NAME_IS_UNKNOWN = (
    *("checksum", "digest", "no-image", "no-installer"),
    *("unknown-release", "dated-name", "retired-name"),
)
_SHORTEST_FILE_NAME = 15


def hold_dependents(draft: Draft, upgrade: Upgrade) -> None:
    for mention, decision in list(draft.decisions.items()):
        is_open = decision.verdict is Verdict.ASK and decision.code in _NAME_IS_UNKNOWN
        if is_open and mention.toolkit == upgrade.toolkit:
            for other in filter(draft.changed, _dependents(draft, mention)):
                draft.decisions[other] = replace(decision, mention=other)


def _dependents(draft: Draft, mention: Mention) -> list[Mention]:
    """A stage on its base image, and the other uses of a downloaded file's name."""
    document = draft.document(mention)
    alike = [
        other
        for other in draft.finder.in_file(mention.toolkit, mention.path)
        if versions.compare(other.version, mention.version) == 0
    ]
    stage = (
        document.dockerfile.stage_at(mention.start) if document.kind is Kind.DOCKERFILE else None
    )
    if stage and mention.start < stage.header_end:
        return [other for other in alike if stage.start <= other.start < stage.end]
    span = document.word_at(mention.start)
    if len(word := document.text[slice(*span)]) < _SHORTEST_FILE_NAME:
        return draft.finder.within(mention.toolkit, document, *span)
    names = ((other, document.text[slice(*document.word_at(other.start))]) for other in alike)
    return [o for o, name in names if len(name) >= _SHORTEST_FILE_NAME and word.startswith(name)]
