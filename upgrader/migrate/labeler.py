"""Give the labeler's configuration the shape that version 5 reads."""

import posixpath

from upgrader.migrate.editing import Cause, column
from upgrader.migrate.moves import Move, Moves
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, ask, place
from upgrader.plan.reach import covers
from upgrader.syntax.document import Document
from upgrader.syntax.workflow import scalar
from upgrader.syntax.yaml import Node

_NEW_KEYS = ("changed-files", "head-branch", "base-branch")


def convert_config(moves: Moves, crossing: list[Move], cause: Cause) -> None:
    ledger = moves.ledger
    for move in crossing:
        path = scalar(move.step.input("configuration-path")) or ".github/labeler.yml"
        document = ledger.project.documents.get(posixpath.normpath(path))
        root = document.yaml.get() if document else None
        if document is None or root is None or not covers(ledger.rule, document.path):
            reason = f"{cause.reason}, and the rule cannot reach that file"
            ledger.hazard(move.mention, cause.code, reason, f"Convert {path} by hand.")
            continue
        for label in root.children:
            # An alias follows its anchor, which is converted where it stands.
            if label.style in ("alias", "empty") or any(key in label.text for key in _NEW_KEYS):
                continue
            here = place(document, label.entry_start, label.start, move.mention.toolkit)
            if all(map(_is_plain_glob, label.children or [label])) and not label.is_map:
                ledger.add(
                    Change(here, tuple(_nest(document, label)), cause.reason, code=cause.code)
                )
            else:
                reason = f"{cause.reason}, and this label is more than a list of globs"
                answer = "Rewrite it under 'changed-files', as the labeler's README shows."
                ledger.add(ask(here, cause.code, reason, answer))


def _is_plain_glob(node: Node) -> bool:
    return node.style in ("plain_scalar", "single_quote_scalar", "double_quote_scalar") and not (
        node.text.startswith("!") or (node.key and node.anchor)
    )


def _nest(document: Document, label: Node) -> list[Edit]:
    path, newline = document.path, document.newline_at(label.start)
    if label.style != "block_sequence":
        start = label.start - label.style.endswith("quote_scalar")
        colon = len(document.text[:start].rstrip(" \t"))
        keys = f"{newline}  - changed-files:{newline}      - any-glob-to-any-file: "
        return [Edit(path, colon, start, keys)]
    # Lists are indented under their keys as the file does it: by two columns, or not at all.
    margin = " " * column(document, label.start)
    step = "    " if margin else "  "
    key_line = document.line_of(label.entry_start)
    at = document.line_span(key_line)[1]
    keys = f"{newline}{margin}- changed-files:{newline}{margin}{step}- any-glob-to-any-file:"
    lines = range(key_line + 1, document.line_of(label.children[-1].end) + 1)
    starts = (document.line_span(line)[0] for line in lines if document.line_text(line).strip())
    return [Edit(path, at, at, keys), *(Edit(path, start, start, step * 2) for start in starts)]
