"""Decisions as the entries of a list: lines that read and change alike share one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from upgrader.git.encoding import as_utf8
from upgrader.index.model import Mention
from upgrader.plan.diff import line_opcodes
from upgrader.plan.model import Decision, FileChange

LONGEST_LINE = 160


@dataclass(frozen=True)
class Entry:
    before: str
    after: str  # empty if the line stays, or does not become one other line
    evidence: tuple[str, ...]
    mentions: tuple[Mention, ...]


def entries(decisions: Iterable[Decision], changes: Iterable[FileChange] = ()) -> list[Entry]:
    files = {c.path: c for c in (change.from_model for change in changes) if not c.is_deleted}
    groups: dict[tuple[str, str, tuple[str, ...]], list[Mention]] = {}
    for decision in decisions:
        mention = decision.mention
        after = _after(mention, files[mention.path]) if mention.path in files else ""
        # How it was found matters to whoever writes a toolkit, not to a reviewer.
        evidence = tuple(fact for fact in decision.evidence if not fact.startswith("found by"))
        groups.setdefault((decision.excerpt, after, evidence), []).append(mention)
    return [Entry(*key, tuple(mentions)) for key, mentions in groups.items()]


def _after(mention: Mention, change: FileChange) -> str:
    return change.new_path if mention.kind == "file" else _new_lines(change).get(mention.line, "")


@lru_cache(maxsize=8)
def _new_lines(change: FileChange) -> dict[int, str]:
    """What each changed line becomes, by its old number."""
    readable = replace(change, old=as_utf8(change.old), new=as_utf8(change.new))
    new = readable.new.decode("utf-8-sig", "replace").split("\n")
    lines: dict[int, str] = {}
    for kind, start, end, first, last in line_opcodes(readable):
        if kind == "replace" and end - start == last - first:
            lines |= dict(enumerate(map(str.strip, new[first:last]), start + 1))
    return {number: line for number, line in lines.items() if len(line) <= LONGEST_LINE}
