"""The third net: variables whose value reaches a spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from upgrader.mentions.named import is_generic, names_toolkit, plain_name
from upgrader.mentions.spelled import starts_word
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document

# ${{ matrix.cuda }}, << parameters.cuda >>, ${CUDA:-12}, $(CUDA), %CUDA%, $env:CUDA, $CUDA
REFERENCE = re.compile(
    r"(?:\$?\{\{|<<) ?([\w.-]{1,80})(?:\[\d\])?[^{}<>\n]{0,80}(?:\}\}|>>)"
    r"|\$\{(\w{1,80})[^{}\n]{0,80}\}|\$\(([\w.]{1,80})\)|%(\w{1,80})%|\$(?:env:)?([a-zA-Z_]\w*)"
)
_ASSIGNED = re.compile(r"(?<![\w.-])([\w.-]{1,80})[\"']?(?: ?[=:] {0,8}| )[\"']?(?=[$%<{]|\*\w)")
_SUBSCRIPT = re.compile(r"\$\{(\w{1,80})\[\"?\$\{?(\w{1,80})")
_OTHER_PRODUCT = re.compile(r"py|torch|os|arch|platform|driver|ubuntu|sha|run|index|name|date")
_MOST_HOPS = 4


@dataclass(frozen=True)
class Flow:
    variable: str  # a plain name
    evidence: str
    form: str = "{version}"  # of the spelling that it reaches
    kind: str = ""


def variable_of(reference: re.Match[str]) -> str:
    return plain_name(next(name for name in reference.groups() if name))


def flows_in(toolkit: Toolkit, document: Document) -> list[Flow]:
    flows = list(_into_spellings(toolkit, document))
    flows += _table_keys(toolkit, document)
    assignments = list(_assignments(document))
    flows += [
        Flow(source, f"it reaches {name}")
        for name, source in assignments
        if names_toolkit(toolkit, name)
    ]
    for _ in range(_MOST_HOPS):
        known = {flow.variable: flow for flow in reversed(flows)}
        flows += [
            Flow(source, flow.evidence, flow.form, flow.kind)
            for name, source in assignments
            if source not in known and (flow := known.get(plain_name(name)))
        ]
    return flows


def _into_spellings(toolkit: Toolkit, document: Document) -> Iterator[Flow]:
    for spelling in toolkit.spellings:
        if not any(anchor in document.lowered for anchor in spelling.anchors) or not spelling.lead:
            continue
        for lead in spelling.lead.finditer(document.lowered):
            reference = REFERENCE.match(document.text, lead.end())
            if reference is None or not starts_word(document.text, lead.start()):
                continue
            name = variable_of(reference)
            # `wheels-cuda-${{ matrix.python }}` is no CUDA version.
            fitting = spelling.is_distinctive and not _OTHER_PRODUCT.search(name)
            if fitting or is_generic(name) or names_toolkit(toolkit, name):
                evidence = f"it reaches {spelling.text} on line {document.line_of(lead.end())}"
                yield Flow(name, evidence, spelling.form, spelling.kind)


def _table_keys(toolkit: Toolkit, document: Document) -> Iterator[Flow]:
    """The keys of a table that is looked up by the toolkit's version: `${urls[$cuda_version]}`."""
    for found in _SUBSCRIPT.finditer(document.text):
        if not set(toolkit.names).isdisjoint(found[2].lower().split("_")):
            yield Flow(f"{plain_name(found[1])}[]", f"the table is looked up by {found[2]}")


def _assignments(document: Document) -> Iterator[tuple[str, str]]:
    """Each name whose whole value is another variable or a YAML alias, with that variable."""
    for found in _ASSIGNED.finditer(document.text):
        if alias := re.compile(r"\*([\w-]+)").match(document.text, found.end()):
            yield found[1], plain_name(alias[1])
        elif reference := REFERENCE.match(document.text, found.end()):
            is_declared = not found[0].rstrip("\"'").endswith(found[1] + " ") or found[1][0] == "-"
            if is_declared or found[1].isupper():
                yield found[1], variable_of(reference)
