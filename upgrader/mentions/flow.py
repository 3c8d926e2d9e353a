"""The third net: variables whose value reaches a spelling."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from upgrader.mentions.bounds import is_minimum
from upgrader.mentions.spelled import Catch
from upgrader.mentions.variables import is_generic, names_toolkit, plain_name, variable_words
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.lines import binding_on_line
from upgrader.syntax.model import Span, Use

# ${{ matrix.cuda }}, << parameters.cuda >>, ${CUDA:-12}, $(CUDA), %CUDA%, $env:CUDA, $CUDA
REFERENCE = re.compile(
    r"(?:\$?\{\{|<<) ?([\w.-]{1,80})(?:\[\d\])?[^{}<>\n]{0,80}(?:\}\}|>>)"
    r"|\$\{(\w{1,80})[^{}\n]{0,80}\}|\$\(([\w.]{1,80})\)|%(\w{1,80})%|\$(?:env:)?([a-zA-Z_]\w*)"
)
_ASSIGNS = re.compile(r"[\"']?(?: ?[=:] {0,8}| )[\"']?(?=[$%<{*])")
_ALIAS = re.compile(r"\*([\w-]{1,80})")
_SUBSCRIPT = re.compile(r"\$\{(\w{1,80})\[\"?\$\{?(\w{1,80})")
_OTHER_PRODUCT = re.compile(r"py|torch|os|arch|platform|driver|ubuntu|sha|run|index|name|date")
_MOST_VARIABLES = 50


@dataclass(frozen=True)
class Flow:
    variable: str  # a plain name
    evidence: str
    form: str = "{version}"  # of the spelling that it reaches
    kind: str = ""


def variable_of(reference: re.Match[str]) -> str:
    return plain_name(next(name for name in reference.groups() if name))


def flows_in(toolkit: Toolkit, document: Document, catch: Catch) -> list[Flow]:
    flows = [*_into_spellings(toolkit, document, catch), *_table_keys(toolkit, document)]
    flows += [
        Flow(source, f"it reaches {name}")
        for name, source in _assignments(document, catch.names)
        if names_toolkit(toolkit, name)
    ]
    followed: set[str] = set()
    for flow in flows:  # it grows, as `A=$B` leads on to B
        if flow.variable not in followed and len(followed) < _MOST_VARIABLES:
            followed.add(flow.variable)
            names = variable_words(flow.variable, document)
            flows += [
                replace(flow, variable=source)
                for name, source in _assignments(document, names)
                if plain_name(name) == flow.variable
            ]
    return list(dict.fromkeys(flows))


def _into_spellings(toolkit: Toolkit, document: Document, catch: Catch) -> Iterator[Flow]:
    for spelling, offset in sorted(catch.slots, key=lambda slot: not slot[0].kind):
        reference = REFERENCE.match(document.text, offset)
        if reference and not is_minimum(document, offset):
            name = variable_of(reference)
            # `wheels-cuda-${{ matrix.python }}` is no CUDA version.
            is_exact = spelling.is_distinctive and (
                "*" not in spelling.text or spelling.kind != "package"
            )
            fitting = is_exact and not _OTHER_PRODUCT.search(name)
            if name and (fitting or is_generic(name) or names_toolkit(toolkit, name)):
                evidence = f"it reaches {spelling.text} on line {document.line_of(offset)}"
                yield Flow(name, evidence, spelling.form, spelling.kind)


def _table_keys(toolkit: Toolkit, document: Document) -> Iterator[Flow]:
    """The keys of a table that is looked up by the toolkit's version: `${urls[$cuda_version]}`."""
    lines = document.lines_holding("]}")
    for found in (each for line in lines for each in _SUBSCRIPT.finditer(document.text, *line)):
        if not set(toolkit.names).isdisjoint(found[2].lower().split("_")):
            yield Flow(f"{plain_name(found[1])}[]", f"the table is looked up by {found[2]}")


def _assignments(document: Document, names: Iterable[Span]) -> Iterator[tuple[str, str]]:
    """Those names whose value is another variable or a YAML alias, each with that variable."""
    for _, end in names:
        if (sign := _ASSIGNS.match(document.text, end)) is None:
            continue
        source = REFERENCE.match(document.text, sign.end()) or _ALIAS.match(
            document.text, sign.end()
        )
        line_start = document.line_span(document.line_of(end))[0]
        binding = binding_on_line(document.text, line_start, sign.end()) if source else None
        if source and binding and binding.use is Use.VALUE and variable_of(source):
            yield binding.name, variable_of(source)
