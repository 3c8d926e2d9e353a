"""The one error that users see: bad input, or a job that could not be done."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class UpgraderError(Exception):
    """Printed without a traceback; the command exits with status 2."""

    def __init__(self, message: str, path: str | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (path, line) if part)
        super().__init__(f"{place}: {message}" if place else message)


def explain(error: Exception) -> str:
    known = isinstance(error, UpgraderError)
    return str(error) if known else f"upgrader has a bug: {error!r}. Please report it."


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest valid choice, or all of them if none is near."""
    known = sorted(choices)
    if nearest := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known)}."
