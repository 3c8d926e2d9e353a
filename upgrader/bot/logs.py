"""The few lines of a failed job's log that matter."""

import re
from collections.abc import Iterable

from upgrader.forge.checks import Step
from upgrader.report.escape import one_line

MOST_LINES = 6
LONGEST_LINE = 300

_STAMP = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z ?")
_ERROR = "##[error]"
_GENERIC = re.compile(r"Process completed with exit code|The operation was canceled")
_TELLING = re.compile(
    r"(?i:(?<![\w/.=-])(?:error|fatal|failed)(?![\w/-]|\.\w))|\w(?:Error|Exception):|^E[: ]"
    r"|undefined reference|No such file|not found|Segmentation fault|Unable to locate"
)
_HARMLESS = re.compile(r"(?i)\b0 (?:errors?|failed)|\bwarning\b|^-- |^\+ ")
_INCIDENTAL = re.compile(r"\b[0-9a-f]{8,}\b|\b\d+(?:\.\d+)? ?m?s\b|/tmp/\S+|^#\d+ [\d.]+")


def telling_lines(log: str, step: Step | None) -> tuple[str, ...] | None:
    """None if the log does not reach the failure: then no line of it is evidence."""
    lines = list(within(log, step))
    errors = [number for number, line in enumerate(lines) if line.startswith(_ERROR)]
    if not errors:
        return None
    lines = lines[: errors[-1] + 1]
    # The step's output starts after the group in which the runner echoes its script.
    start = max((n for n, line in enumerate(lines) if line.startswith("##[group]Run ")), default=0)
    if lines[start].startswith("##[group]Run ") and "##[endgroup]" in lines[start:]:
        start = lines.index("##[endgroup]", start)
    output = [line for line in lines[start:] if line.startswith(_ERROR) or line[:3] != "##["]
    output = [one_line(line[: LONGEST_LINE * 4])[:LONGEST_LINE] for line in output if line.strip()]
    telling = [
        line
        for line in output
        if (line.startswith(_ERROR) or (_TELLING.search(line) and not _HARMLESS.search(line)))
        and not _GENERIC.search(line)
    ]
    chosen = list(dict.fromkeys(telling)) or output[-MOST_LINES:]
    if len(chosen) > MOST_LINES:  # the first are the cause, the last say what it broke
        chosen = [*chosen[: MOST_LINES - 2], *chosen[-2:]]
    return tuple(line.removeprefix(_ERROR) for line in chosen)


def cause(lines: Iterable[str], job: str) -> str:
    """The lines without what differs between two jobs of a matrix that fail alike."""
    text = "\n".join(_INCIDENTAL.sub("", line) for line in lines)
    values = [value for part in re.findall(r"\((.*?)\)", job) for value in part.split(", ")]
    spellings = {form for value in values for form in (value, value.replace(".", "")) if form}
    for form in sorted(spellings, key=lambda form: (-len(form), form)):
        text = re.sub(rf"(?<!\d){re.escape(form)}(?!\d)", "", text)
    return text


def within(log: str, step: Step | None) -> Iterable[str]:
    first, last = (step.started[:19], step.completed[:19]) if step else ("", "")
    time = ""
    for line in re.split(r"\r\n|[\r\n]", log):
        if stamp := _STAMP.match(line):
            time, line = stamp[1], line[stamp.end() :]
        if not (time and first and last) or first <= time <= last:
            yield line
