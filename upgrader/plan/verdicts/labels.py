"""Labels and comments follow the pin that they describe."""

from upgrader import versions
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.verdicts.pins import move
from upgrader.rulebook.rule import Mode

_REACH_IN_LINES = 15


def decide_labels(draft: Draft, labels: list[Mention]) -> None:
    pins = set(draft.changes()) if draft.rule.mode is Mode.REPLACE else set()
    for label in labels:
        moved = (m for m in draft.finder.in_file(label.toolkit, label.path) if m in pins)
        if pin := next((pin for pin in moved if _describes(draft, label, pin)), None):
            move(draft, label, "follows the pin that it describes")
            draft.explain(label, f"it describes the pin on line {pin.line}")
        if not draft.changed(label):
            is_comment = label.role is Role.COMMENT
            draft.keep(label, "a comment" if is_comment else "describes nothing that changes")


def _describes(draft: Draft, label: Mention, pin: Mention) -> bool:
    if versions.compare(pin.version, label.version) != 0:
        return False
    if label.role is Role.COMMENT:
        return pin.line == label.line
    document = draft.document(label)
    on_line = draft.finder.within(label.toolkit, document, *document.line_span(label.line))
    if any(versions.compare(other.version, label.version) for other in on_line):
        return False  # it compares versions
    if not _is_nearest(draft, label, pin):
        return False
    if abs(pin.line - label.line) <= _REACH_IN_LINES or document.line_at(label.start).startswith(
        "name:"
    ):
        return True
    shared = (
        scope for scope in document.scopes_at(label.start) if scope.start <= pin.start < scope.end
    )
    return any(scope.name or scope.kind == "stage" for scope in shared)


def _is_nearest(draft: Draft, label: Mention, pin: Mention) -> bool:
    """The label of a row or step that sets a version is about that one."""
    document = draft.document(label)
    for scope in document.scopes_at(label.start):
        inside = draft.finder.within(label.toolkit, document, scope.start, scope.end)
        if any(other.sets_version for other in inside):
            return pin in inside
    return True
