"""The keys that say when a pull request opens, who gets it, and whether it merges by itself.

The settings give them for all rules, and a rule can give its own.
"""

import re
from datetime import date

from upgrader.rulebook.located import Entry

MAX_LABEL = 50
AUTO_MERGE = ("true", "false", "minor", "patch")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SCHEDULES = ("daily", "weekly", "monthly", "quarterly", *WEEKDAYS)

_ACCOUNT = re.compile(r"\w[\w-]*(/[\w.-]+)?", re.ASCII)


def parse_labels(entry: Entry) -> tuple[str, ...]:
    for item in entry.items():
        if len(item.text()) > MAX_LABEL:
            raise item.error(f"GitHub allows a label {MAX_LABEL} characters. Shorten it.")
    return entry.texts()


def parse_accounts(entry: Entry) -> tuple[str, ...]:
    for item in entry.items():
        if not _ACCOUNT.fullmatch(item.text().removeprefix("@")):
            raise item.error(f"'{item.value}' is no account. Write a list like [ana, org/team].")
    return tuple(text.removeprefix("@") for text in entry.texts())


def parse_auto_merge(entry: Entry) -> str:
    """One of AUTO_MERGE."""
    if entry.text().lower() in ("yes", "no", "on", "off"):
        return str(entry.flag()).lower()
    return entry.choice(AUTO_MERGE)


def parse_schedule(entry: Entry) -> tuple[str, ...]:
    return tuple(item.choice(SCHEDULES) for item in entry.items())


def is_scheduled(schedule: tuple[str, ...], day: date) -> bool:
    holds = {
        "daily": True,
        "weekly": day.weekday() == 0,
        "monthly": day.day == 1,
        "quarterly": day.day == 1 and day.month % 3 == 1,
        WEEKDAYS[day.weekday()]: True,
    }
    return not schedule or any(map(holds.get, schedule))
