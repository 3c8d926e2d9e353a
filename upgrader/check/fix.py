"""The edits of findings: in words, and made."""

from collections.abc import Iterable, Sequence

from upgrader.check.model import Finding
from upgrader.grouping import grouped
from upgrader.index.project import Project
from upgrader.plan.diff import splice
from upgrader.plan.model import Edit, FileChange
from upgrader.syntax.document import Document
from upgrader.syntax.text import as_bytes, printable


def fixes(findings: Iterable[Finding], project: Project) -> list[FileChange]:
    """A file that the edits would break stays as it is, and so do its findings."""
    distinct = dict.fromkeys(edit for finding in findings for edit in finding.edits)
    by_path = grouped(distinct, lambda edit: edit.path)
    changes = []
    for path, edits in sorted(by_path.items()):
        document = project.document(path)
        new = as_bytes(splice(document.text, edits))
        collides = any(a != b and a.start < b.end and b.start < a.end for a in edits for b in edits)
        if not collides and (document.broken or not Document(path, document.kind, new).broken):
            changes.append(FileChange(path, as_bytes(document.text), new))
    return changes


def in_words(project: Project, edits: Sequence[Edit]) -> str:
    """What to write for the word that the first edit touches, and for others on its line."""
    document = project.document(edits[0].path)
    start, end = document.line_span(document.line_of(edits[0].start))
    here = [edit for edit in edits if edit.path == document.path and start <= edit.start <= end]
    first, last = min(edit.start for edit in here), max(edit.end for edit in here)
    if not any(edit.text for edit in here):
        return f"Remove {_quoted(document.text[first:last])}."
    if first == last and "\n" in here[0].text:
        return f"Add {_quoted(''.join(edit.text for edit in here))}."
    start = max(start, document.text.rfind(" ", start, first) + 1)
    end = space if (space := document.text.find(" ", last, end)) >= 0 else max(end, last)
    return f"Write {_quoted(splice(document.text[start:end], here, start).rstrip(',;'))}."


def _quoted(text: str) -> str:
    return f"`{' '.join(printable(text).split())}`"
