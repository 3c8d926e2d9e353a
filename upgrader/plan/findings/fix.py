"""Make the sure edits of findings."""

from collections.abc import Iterable

from upgrader.mentions.project import Project
from upgrader.plan.diff import splice
from upgrader.plan.findings.model import Finding
from upgrader.plan.model import Edit, FileChange
from upgrader.syntax.document import Document, as_bytes


def fixes(findings: Iterable[Finding], project: Project) -> list[FileChange]:
    """A file that the edits would break stays as it is, and so do its findings."""
    by_path: dict[str, list[Edit]] = {}
    for edit in dict.fromkeys(edit for finding in findings for edit in finding.edits):
        by_path.setdefault(edit.path, []).append(edit)
    changes = []
    for path, edits in sorted(by_path.items()):
        document = project.document(path)
        new = as_bytes(splice(document.text, edits))
        collides = any(a != b and a.start < b.end and b.start < a.end for a in edits for b in edits)
        if not collides and (document.broken or not Document(path, document.kind, new).broken):
            changes.append(FileChange(path, as_bytes(document.text), new))
    return changes
