"""What `scan` found, for the terminal or as JSON."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from textwrap import shorten
from typing import Any

from upgrader.check.inventory import ENDING, Standing, Stock, Use
from upgrader.check.offers import offers_for
from upgrader.index.project import Project
from upgrader.report.grouping import count
from upgrader.report.terminal import Line, line, print_lines

_SECTIONS = {
    Standing.RETIRED: ("Retired", "red"),
    Standing.RETIRING: ("Retiring soon", "yellow"),
    None: ("Pins that disagree", "magenta"),
    Standing.OUTDATED: ("Out of date", "blue"),
    Standing.CURRENT: ("Up to date", "green"),
    Standing.UNKNOWN: ("Also in use", "default"),
}
_QUIET = (Standing.CURRENT, Standing.UNKNOWN)
_MOST_VERSIONS = 6  # in a line; those that have a line of their own do not count
_MOST_ROWS = 3  # of one dependency, if the list must fit a screen
_SCREEN_LINES, _SCREEN_WIDTH = 40, 100


class Detail(Enum):
    SCREEN = auto()  # as much as fits, the most urgent first
    ALL = auto()
    PLACES = auto()  # with every place of each version


@dataclass(frozen=True)
class _Layout:
    project: Project
    options: Sequence[str]  # for the commands that are suggested
    detail: Detail

    @property
    def every_place(self) -> bool:
        return self.detail is Detail.PLACES

    def command(self, *words: str) -> str:
        return shlex.join(["upgrader", *words, *self.options])


def print_inventory(
    stocks: Sequence[Stock],
    project: Project,
    form: str,
    options: Sequence[str],
    detail: Detail,
) -> None:
    if form == "json":
        unread = [{"path": path, "reason": why} for path, why in project.unread.items()]
        print(
            json.dumps(
                {"toolkits": [_stock_data(stock, project) for stock in stocks], "unread": unread}
            )
        )
    else:
        print_lines(_lines(stocks, _Layout(project, options, detail)))


def _stock_data(stock: Stock, project: Project) -> dict[str, Any]:
    rules = [offer.rule for offer in offers_for(stock, project)]
    return {
        "toolkit": stock.toolkit,
        "title": stock.title,
        "standing": stock.standing,
        "newest": stock.newest or None,
        "rule": next(iter(rules), None),
        "rules": rules,
        "disagreeing": stock.disagreeing,
        "versions": [
            {
                "version": use.version,
                "standing": use.standing,
                "retired": use.retired and use.retired.isoformat(),
                "reason": use.reason or None,
                "places": [{"path": m.path, "line": m.line} for m in use.mentions],
            }
            for use in stock.uses
        ],
    }


def _section(stock: Stock) -> Standing | None:
    """None for pins that disagree."""
    return None if stock.disagreeing and stock.standing not in ENDING else stock.standing


def _lines(stocks: Sequence[Stock], layout: _Layout) -> Iterator[Line]:
    sections = {
        key: found for key in _SECTIONS if (found := [s for s in stocks if _section(s) is key])
    }
    unread = layout.project.unread.items()
    ending = [line(f"Not searched: {path}, because {why}.", "magenta") for path, why in unread]
    if layout.detail is Detail.SCREEN and len(ending) > 2:
        ending = [line(f"Not searched: {count(len(ending), 'file')}.", "magenta")]
    ending += _summary(stocks, layout)
    room = _SCREEN_LINES - len(ending) - 1
    for at, (key, section) in enumerate(sections.items()):
        if key in _QUIET and not layout.every_place:
            entries = iter(_brief_lines(section))
        else:  # the most used first
            section.sort(key=lambda stock: -sum(len(use.mentions) for use in stock.uses))
            entries = (list(_stock_lines(stock, layout)) for stock in section)
        # Later sections keep room for a heading and names, and those that are due for an entry too.
        kept = sum(3 if later in _QUIET else 7 for later in list(sections)[at + 1 :])
        (heading, colour), body = _SECTIONS[key], _fitted(section, entries, room - kept - 2, layout)
        lines = [line(heading, f"bold {colour}"), *body, line()]
        room -= len(lines)
        yield from lines
    yield from ending


def _fitted(
    stocks: list[Stock], entries: Iterator[list[Line]], room: int, layout: _Layout
) -> Iterator[Line]:
    """The entries that there is room for, then the names of the others."""
    for at, entry in enumerate(entries):
        room -= len(entry)
        if layout.detail is Detail.SCREEN and room < (at < len(stocks) - 1):
            names = ", ".join(stock.title for stock in stocks[at:])
            text = f"{len(stocks) - at}{' more' * bool(at)}: {names}"
            yield line(
                f"  {shorten(text, _SCREEN_WIDTH - 2, placeholder=' …', break_on_hyphens=False)}",
                "dim",
            )
            return
        yield from entry


def _stock_lines(stock: Stock, layout: _Layout) -> Iterator[Line]:
    newest = f"  newest known: {stock.newest}" if stock.newest else ""
    yield [(f"  {stock.title}", "bold"), (newest, "dim")]
    is_all_shown = layout.every_place or _section(stock) is None
    shown = [use for use in stock.uses if is_all_shown or use.standing not in _QUIET]
    shown = shown[:_MOST_ROWS] if layout.detail is Detail.SCREEN else shown
    width = max(5, *(len(use.version) for use in shown))
    state_width = max(len(_state(use, stock)) for use in shown)
    for use in shown:
        colour = _SECTIONS[use.standing][1]
        state = _state(use, stock).ljust(state_width + 2 if state_width else 0)
        head = [(f"    {use.version:<{width}}  ", f"bold {colour}"), (state, colour)]
        yield head + _places(use, layout)
        if layout.every_place:
            yield from _place_lines(use, layout.project)
    if others := [use for use in stock.uses if all(use.version != each.version for each in shown)]:
        yield line(f"    also {_versions(others)}", "dim")
    for offer in offers_for(stock, layout.project):
        yield [("    → ", "dim"), (layout.command("plan", *offer.arguments), "green")]


def _state(use: Use, stock: Stock) -> str:
    if use.standing is Standing.RETIRED and use.retired:
        return f"since {use.retired}"
    if use.standing is Standing.RETIRING:
        return f"retires {use.retired}"
    needs_saying = use.standing is Standing.OUTDATED and _section(stock) is not Standing.OUTDATED
    usual = "out of date" if needs_saying else ""
    return usual if use.retired else use.reason or usual


def _places(use: Use, layout: _Layout) -> Line:
    if layout.every_place:
        return line(count(len(use.mentions), "place"), "dim")
    first, *more = use.mentions
    return [(f"{first.path}:{first.line}", "cyan"), (f" and {len(more)} more" * bool(more), "dim")]


def _place_lines(use: Use, project: Project) -> Iterator[Line]:
    for mention in use.mentions:
        excerpt = project.document(mention.path).excerpt(mention.start)
        yield [(f"      {mention.path}:{mention.line}", "cyan"), (f"  {excerpt}", "")]


def _brief_lines(stocks: list[Stock]) -> list[list[Line]]:
    width = min(max(len(stock.title) for stock in stocks), _SCREEN_WIDTH // 3)

    def brief(stock: Stock) -> Line:
        places = count(sum(len(use.mentions) for use in stock.uses), "place")
        name = f"  {stock.title:<{width}}  "
        return [(name, "bold"), (_versions(stock.uses), ""), (f"  ({places})", "dim")]

    return [[brief(stock)] for stock in stocks]


def _versions(uses: Sequence[Use]) -> str:
    labels = list(dict.fromkeys(use.version for use in uses))
    if len(labels) > _MOST_VERSIONS:
        return f"{len(labels)} versions from {labels[0]} to {labels[-1]}"
    return ", ".join(labels)


def _summary(stocks: Sequence[Stock], layout: _Layout) -> Iterator[Line]:
    files = count(len(layout.project.documents), "build file")
    if not stocks:
        yield line(f"No version is pinned in {files}.", "bold")
        return
    if layout.every_place:
        yield line(f"Searched {files}.", "bold")
        return
    words = {
        Standing.RETIRED: "retired",
        Standing.RETIRING: "retiring soon",
        None: "with pins that disagree",
        Standing.OUTDATED: "out of date",
    }
    numbers = Counter(map(_section, stocks))
    due = [f"{numbers[key]} {word}" for key, word in words.items() if numbers[key]]
    found = f"{count(len(stocks), 'toolkit')} in {files}"
    yield line(f"{found}: {', '.join(due) or 'nothing is due'}.", "bold")
    if due:
        yield line("'plan' shows the edits and writes nothing; 'apply' makes them.", "dim")
    if layout.detail is Detail.SCREEN:
        yield line(f"The whole list: {layout.command('scan', '--all')}", "dim")
    yield line(f"Every place of a toolkit: {layout.command('scan', stocks[0].toolkit)}", "dim")
