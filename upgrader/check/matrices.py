"""A selector or default that names a version which its list does not have."""

import re
from collections.abc import Iterator

from upgrader.check.model import Finding, Place
from upgrader.grouping import grouped
from upgrader.index.project import Project
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.matrix import MOST_ROWS, matrix_of
from upgrader.syntax.text import printable
from upgrader.syntax.workflow import Job, Workflows, entry, scalar
from upgrader.syntax.yaml import Node

_TEST = re.compile(
    r"\bmatrix\.(?P<key>[\w.-]+) *== *"
    r"(?:'(?P<text>[^'\n]*)'|(?P<number>\d[\d.]*)|env\.(?P<env>\w+))"
)
_NAMES_A_VERSION = re.compile(r"(?i)\d\.\d|^v?\d+$|(?:ubuntu|macos|windows)-|(?:cu|cuda|py|cp)\d\d")
_CHOICES = re.compile(r"(?m)^[ \t]+(options|values|enum):")


def find_missing_rows(project: Project) -> Iterator[Finding]:
    workflows = Workflows(project.documents)
    for path in workflows.holding("matrix."):
        if _TEST.search(project.document(path).text):
            yield from (each for job in workflows.jobs(path) for each in _dead_tests(job))
    for document in project.holding(["default:"]):
        if document.kind is Kind.YAML:
            yield from _stray_defaults(document)


def _dead_tests(job: Job) -> Iterator[Finding]:
    document, node = job.document, job.node.get("strategy", "matrix")
    tests = list(_TEST.finditer(document.text, job.node.start, job.node.end))
    if node is None or not tests:
        return
    matrix = matrix_of(job)
    if not matrix.complete or len(matrix.rows) >= MOST_ROWS:
        return
    live = (test for test in tests if not document.in_comment(test.start()))
    by_line = grouped(live, lambda test: (document.line_of(test.start()), test["key"].lower()))
    for (_, key), alternatives in by_line.items():
        values = list(dict.fromkeys(row[key] for row in matrix.rows if key in row))
        wanted = [_wanted(job, test) for test in alternatives]
        if all(_NAMES_A_VERSION.search(each) and _lacks(values, each) for each in wanted):
            yield Finding(
                "not-in-matrix",
                printable(f"No row has {key} {' or '.join(wanted)}, so this test never holds."),
                Place.at(document, alternatives[0].start()),
                Place.at(document, (entry(node, key) or node).entry_start),
                printable(f"Test for a value in the matrix ({', '.join(values)}), or remove it."),
            )


def _wanted(job: Job, test: re.Match[str]) -> str:
    if test["env"] is None:
        return test["text"] or test["number"] or ""
    holders = (job.node.get("env"), job.document.yaml.get("env"))
    return next((scalar(found) for each in holders if (found := entry(each, test["env"]))), "")


def _lacks(values: list[str], wanted: str) -> bool:
    """GitHub compares without regard to case, and numbers by their value."""

    def plain(text: str) -> str | float:
        return float(text) if re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII) else text.lower()

    is_known = bool(values) and not any("$" in text for text in (*values, wanted))
    return is_known and plain(wanted) not in map(plain, values)


def _stray_defaults(document: Document) -> Iterator[Finding]:
    """Inputs of workflows, and parameters of Azure Pipelines, GitLab and CircleCI."""
    for found in _CHOICES.finditer(document.text):
        choices = document.yaml.at(found.start(1))
        default = choices.parent.get("default") if choices and choices.parent else None
        if choices and default and choices.is_list and _is_stray(default, choices):
            listed = ", ".join(map(scalar, choices.items))
            yield Finding(
                "not-in-matrix",
                printable(f"The default {scalar(default)} is not among the choices."),
                Place.at(document, default.start),
                Place.at(document, choices.entry_start),
                printable(f"Make one of them the default: {listed}."),
            )


def _is_stray(default: Node, choices: Node) -> bool:
    names_a_version = not default.children and _NAMES_A_VERSION.search(scalar(default))
    return bool(names_a_version) and _lacks(list(map(scalar, choices.items)), scalar(default))
