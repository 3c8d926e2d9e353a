"""What a sentence or table says of a version: history, a comparison, or what is used now."""

import re

from upgrader import versions
from upgrader.index.index import between
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan.select import Selection
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Span

# A sentence with one of these tells what was, or what holds for that version alone.
_HISTORICAL = re.compile(
    r"\b(?:previous\w*|former\w*|(?:was|were)(?! tested)|had|old|older|earlier|legacy|deprecat\w+"
    r"|dropp\w+|removed|added|introduc\w+|no longer|bug|fixed in|broken|workaround|cannot|can.t"
    r"|only supports?|does not|doesn.t|versionadded|versionchanged|last \w* ?(?:release|version)"
    r"|new in|measured|benchmarked|reported|ran|once|(?:and|or) (?:below|before)"
    r"|(?<!is )(?<!be )(?<!are )used(?! (?:by|for|in|to|as|is|are|here))"
    r"|in (?:\w+ )?20[12]\d)\b"
)
# These count only in front of the version: "before CUDA 11.8", but not "before you begin, get".
_POINT_IN_TIME = re.compile(
    r"\b(?:since|until|before|after|prior|below|starting|as of)\b(?:[^,:;]*\d\W*,)?[^,:;]*$"
)
_HEADING = re.compile(r"(?m)^(##+) (.*)")
_NEWS = re.compile(
    r"change ?log|\b(?:news|history|what.s new|release notes|(?:latest|recent) updates)\b"
)
_DATED = re.compile(r"\W*20\d\d[-/.]\d\d?\b(?:[-/.]\d\d?)?(?![\w.])")
_AFTER_WORD = re.compile(r"[a-zA-Z] $")
_WHOLE_BUILD = re.compile(r"\d+\.\d+\.\d+\+[a-z]")
_NEXT_CODE = re.compile(r"\n[ \t]*(?!#|//)\S")
_NUMBER = re.compile(r"(?<![\w.])\d{1,9}(?:\.\d{1,9})+")
_RANGE = re.compile(r"\d[`* ]*(?:-|\xe2\x80\x93|to|through)[`* ]*(?:\w+ )?v?\d+\.|\bbetween\b")
_BEGINS_BLOCK = re.compile(r"\s*(?:[-*+|#$>]|\d+\. )")
_SENTENCE_END = re.compile(r"[.!?] ")


def commented(document: Document, comment: Mention) -> Span:
    """What a comment is about: all that its line's key holds, or else the next statement."""
    node = document.yaml.at(comment.start)
    if node and document.line_of(node.entry_start) == comment.line:
        return node.start, node.end
    following = _NEXT_CODE.search(document.text, comment.end)
    return document.statement_at(following.end() - 1 if following else comment.start)


def is_historical(document: Document, mention: Mention) -> bool:
    line_end = document.line_span(mention.line)[1]
    before = document.before(mention.start)
    is_wrapped = document.kind is Kind.DOCS and not (mention.kind or _BEGINS_BLOCK.match(before))
    if is_wrapped and mention.line > 1 and not document.line_text(mention.line - 1).startswith("#"):
        before = f"{document.line_text(mention.line - 1).lower()} {before}"
    before = _SENTENCE_END.split(before)[-1]
    after = _SENTENCE_END.split(document.lowered[mention.end : line_end])[0]
    if document.kind is Kind.DOCS:
        sections: list[tuple[str, str]] = []
        for level, title in _HEADING.findall(document.lowered, 0, mention.start):
            sections = [*(each for each in sections if each[0] < level), (level, title)]
        is_news = any(_NEWS.search(title) for _, title in sections)
        if is_news or _DATED.match(document.line_text(mention.line)):
            return True
    return bool(_POINT_IN_TIME.search(before) or _HISTORICAL.search(f"{before} {after}"))


def is_record(document: Document, mention: Mention, pins: list[Mention]) -> bool:
    """It tells what one run had, as a program prints it.

    That is `Zork 1.2.3` where the build says only 1.2, or a whole build such as `1.2.3+cu121`.
    """
    start = document.word_at(mention.start)[0]
    before = document.text[document.line_span(mention.line)[0] : start]
    if mention.role is not Role.DOCS or not _AFTER_WORD.search(before):
        return False
    is_exact = start == mention.start and mention.version.count(".") > 1
    is_titled = before.split()[-1].lstrip("*([")[:1].isupper()
    is_longer = is_exact and is_titled and all(pin.version.count(".") < 2 for pin in pins)
    return is_longer or _WHOLE_BUILD.match(document.text, start) is not None


def _is_list_of_the_build(selection: Selection, others: set[str]) -> bool:
    """One build file has the old version beside all of these others, and they stay there."""
    if any(not versions.compare(other, selection.target.to or "0") for other in others):
        return False
    old = set(selection.old)
    return any(
        others <= _staying(selection.by_path[path], old)
        for path in {m.path for m in old if m.sets_version}
    )


def _staying(mentions: list[Mention], old: set[Mention]) -> set[str]:
    pins = [m.version for m in mentions if m.sets_version and m not in old]
    return {*pins, *map(versions.series, pins)}


def compares(document: Document, mention: Mention, selection: Selection) -> bool:
    """Its line, or a line like it next to it, has another version: a list or a table."""
    line = document.line_span(mention.line)
    beside = selection.within(document, *line)
    if document.kind is Kind.DOCS:
        found = between(selection.candidates.get(mention.path, []), *line)
        beside = [m for m in found if m.grade is Grade.SURE]
    others = {m.version for m in beside}
    if document.kind is Kind.DOCS and "." in mention.version and not mention.kind:
        numbers = _NUMBER.findall(document.text, *line)
        others |= {v for v in numbers if versions.major(v) == versions.major(mention.version)}
    if others := {other for other in others if versions.compare(other, mention.version)}:
        is_range = _RANGE.search(document.text, *line) is not None
        return is_range or not _is_list_of_the_build(selection, others)
    if document.kind is not Kind.DOCS:
        return False
    name = document.before(mention.start).split()[-1:]
    if name and mention.version.isdigit() and selection.target.to:  # a page for both majors
        newer = rf"{re.escape(name[0])} {versions.major(selection.target.to)}(?![\d.])"
        if re.search(newer, document.lowered):
            return True
    written, own = (
        document.text[mention.start : mention.end],
        shape(document.line_text(mention.line)),
    )
    last = document.line_of(len(document.text))
    near = (document.line_text(n) for n in (mention.line - 1, mention.line + 1) if 0 < n <= last)
    return any(shape(line) == own and written not in line for line in near)
