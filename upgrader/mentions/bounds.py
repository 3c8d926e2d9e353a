"""Versions that say what is supported, and not what is used."""

import re

from upgrader.syntax.document import Document
from upgrader.syntax.model import Use

_LIMIT = re.compile(r"(?i)(?:^|[\W_])(min(?:imum)?|max(?:imum)?|oldest|require[sd]?)(?:$|[\W_])")
_OR_NEWER = re.compile(r"[\d.]{1,20}(?:\+(?![\w$%{])| (?:or|and) (?:newer|later|higher|above|up))")


def bound_operator(document: Document, offset: int) -> str:
    """Such as `>=`; empty if the version at `offset` is no bound."""
    if is_minimum(document, offset):
        return ">="
    binding = document.binding_at(offset)
    if binding and binding.use is not Use.BOUND and (limit := _LIMIT.search(binding.name)):
        return "<=" if limit[1].lower().startswith("max") else ">="
    return binding.operator if binding else ""


def is_minimum(document: Document, offset: int) -> bool:
    line, before = document.line_at(offset), document.before(offset)
    return (
        before.endswith(('"^', "'^"))
        or (before == "go " and document.path.endswith(("go.mod", "go.work")))
        or ("find_package" in before and "EXACT" not in line)
        or _OR_NEWER.match(document.lowered, offset) is not None
    )
