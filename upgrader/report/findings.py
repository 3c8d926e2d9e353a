"""Findings for the terminal, as JSON or as GitHub's annotations."""

from collections.abc import Iterator, Sequence
from typing import Any

from upgrader.check.model import Finding, Place
from upgrader.grouping import grouped
from upgrader.report.console import print_json
from upgrader.report.escape import for_log
from upgrader.report.grouping import count
from upgrader.report.terminal import Line, line, print_lines

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def print_findings(findings: Sequence[Finding], form: str, fixed: Sequence[Finding] = ()) -> None:
    if form == "json":
        print_json({"findings": [*map(_data, findings)], "fixed": [*map(_data, fixed)]})
    elif form == "github":
        print("\n".join([*map(_annotation, findings), _summary(findings, fixed)]))
    else:
        print_lines(_lines(findings, fixed))


def other_place(finding: Finding) -> Place | None:
    related, place = finding.related, finding.place
    return related if related and (related.path, related.line) != (place.path, place.line) else None


def _summary(findings: Sequence[Finding], fixed: Sequence[Finding]) -> str:
    done = f"Fixed {len(fixed)}. " if fixed else ""
    if not findings:
        return f"{done}No findings."
    sure = sum(bool(finding.edits) for finding in findings)
    return f"{done}{count(len(findings), 'finding')}{f'; --fix corrects {sure}' if sure else ''}."


def _lines(findings: Sequence[Finding], fixed: Sequence[Finding]) -> Iterator[Line]:
    for finding in fixed:
        yield [("Fixed ", "green"), (_name(finding.place), "cyan"), (f"  {finding.message}", "")]
    yield from [line()] * bool(fixed)
    groups = grouped(findings, lambda finding: (finding.code, finding.message))
    for (code, message), group in groups.items():
        yield [(message, "bold"), (f"  [{code}]", "dim")]
        yield from _group_lines(group)
        yield line()
    yield line(_summary(findings, fixed), "bold")
    if findings:
        yield line("To keep one of these lines, put '# upgrader: keep' on the line above.", "dim")


def _group_lines(group: list[Finding]) -> Iterator[Line]:
    """What several places share is said once, after the last of them."""
    for finding, following in zip(group, [*group[1:], None], strict=True):
        yield [(f"  {_name(finding.place)}", "cyan"), (f"  {finding.place.excerpt}", "")]
        other = other_place(finding)
        if following and (other_place(following), following.fix) == (other, finding.fix):
            continue
        if other:
            yield line(f"    against {_name(other)}  {other.excerpt}", "dim")
        yield line(f"    → {finding.fix}", "green" if finding.edits else "yellow")


def _name(place: Place) -> str:
    return f"{place.path}:{place.line}"


def _data(finding: Finding) -> dict[str, Any]:
    other = other_place(finding)
    return {
        "path": finding.place.path,
        "line": finding.place.line,
        "code": finding.code,
        "message": finding.message,
        "related": other and {"path": other.path, "line": other.line},
        "fix": finding.fix,
        "fixable": bool(finding.edits),
    }


def whole_message(finding: Finding) -> str:
    other = other_place(finding)
    return f"{finding.message}{f' See {_name(other)}.' if other else ''}\n{finding.fix}"


def _annotation(finding: Finding) -> str:
    path = finding.place.path.translate(_IN_PROPERTY)
    title = f"upgrader: {finding.code}".translate(_IN_PROPERTY)
    message = for_log(whole_message(finding)).translate(_IN_MESSAGE)
    return f"::error file={path},line={finding.place.line},title={title}::{message}"
