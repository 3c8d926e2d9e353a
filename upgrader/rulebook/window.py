"""A rule's `support`: the series of a toolkit that a project keeps up with."""

from typing import Any, NamedTuple

from upgrader import versions
from upgrader.rulebook.located import Entry

MAINTAINED, LTS = "maintained", "lts"

_FORMS = f"Write '{MAINTAINED}', '{LTS}', '{{newest: 3}}' or a list of versions."


class Window(NamedTuple):
    """No retired series is in it, unless `series` lists that."""

    toolkit: str
    newest: int = 0  # how many series; 0 for all
    lts: bool = False
    within: str = ""  # a range
    series: tuple[str, ...] = ()  # exactly these, oldest first


def parse_window(toolkit: str, entry: Entry) -> Window:
    if isinstance(entry.value, list) and entry.value:
        return Window(toolkit, series=tuple(versions.ascending(map(_series, entry.items()))))
    if not isinstance(entry.value, dict):
        if (word := str(entry.value).strip().lower()) not in (MAINTAINED, LTS):
            raise entry.error(f"this does not say which versions to support. {_FORMS}")
        return Window(toolkit, lts=word == LTS)
    keys = entry.mapping(("newest", "lts", "within"))
    return Window(
        toolkit,
        newest=_count(keys["newest"]) if "newest" in keys else 0,
        lts=keys.flag("lts"),
        within=keys["within"].range() if "within" in keys else "",
    )


def window_data(window: Window) -> Any:
    keys = {"newest": window.newest, "lts": window.lts, "within": window.within}
    return list(window.series) or {key: value for key, value in keys.items() if value} or MAINTAINED


def _series(entry: Entry) -> str:
    if not versions.is_version(text := entry.text().strip().removeprefix("v")):
        raise entry.error(f"'{text}' is no version. Write it like 3.12.")
    return text


def _count(entry: Entry) -> int:
    if (text := entry.text().strip()) not in map(str, range(1, 21)):
        raise entry.error("'newest' needs a number of series from 1 to 20, such as 3.")
    return int(text)
