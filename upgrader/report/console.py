"""Print what holds other people's text, in a way that a CI runner takes for no command."""

import json
import sys
from collections.abc import Collection, Iterable

from upgrader.report.escape import for_log

_MOST_NAMES = 10


def print_text(lines: Iterable[str]) -> None:
    for line in lines:
        print(for_log(line))


def print_results(lines: Iterable[str], dry_run: bool) -> None:
    print_text(["Dry run: nothing is written.", *lines] if dry_run else lines)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2).replace("##[", "#\\u0023["))


def print_problems(level: str, messages: Iterable[str]) -> None:
    for message in dict.fromkeys(messages):
        print(for_log(f"{level}: {message}"), file=sys.stderr)


def listed(paths: Collection[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMES} more" if len(paths) > _MOST_NAMES else ""
    return ", ".join(sorted(paths)[:_MOST_NAMES]) + more
