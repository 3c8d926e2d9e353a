"""What `scan` found, for the terminal or as JSON."""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from upgrader.check.inventory import Standing, Stock, Use
from upgrader.index.project import Project
from upgrader.report.grouping import count
from upgrader.report.terminal import Line, line, print_lines

_SECTIONS = {
    Standing.RETIRED: ("Retired", "red"),
    Standing.RETIRING: ("Retiring soon", "yellow"),
    Standing.OUTDATED: ("Out of date", "blue"),
    Standing.CURRENT: ("Up to date", "green"),
    Standing.UNKNOWN: ("Also in use", "default"),
}
_MOST_VERSIONS = 6  # in a line; those that have a line of their own do not count


@dataclass(frozen=True)
class _Layout:
    project: Project
    options: Sequence[str]  # for the commands that are suggested
    every_place: bool

    def command(self, *words: str) -> str:
        return shlex.join(["upgrader", *words, *self.options])


def print_inventory(
    stocks: Sequence[Stock],
    project: Project,
    form: str,
    options: Sequence[str],
    *,
    every_place: bool,
) -> None:
    if form == "json":
        unread = [{"path": path, "reason": why} for path, why in project.unread.items()]
        print(json.dumps({"toolkits": list(map(_stock_data, stocks)), "unread": unread}))
    else:
        print_lines(_lines(stocks, _Layout(project, options, every_place)))


def _stock_data(stock: Stock) -> dict[str, Any]:
    return {
        "toolkit": stock.toolkit,
        "title": stock.title,
        "standing": stock.standing,
        "newest": stock.newest or None,
        "rule": stock.suggestion or None,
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


def _lines(stocks: Sequence[Stock], layout: _Layout) -> Iterator[Line]:
    for standing, section in groupby(stocks, key=lambda stock: stock.standing):
        heading, colour = _SECTIONS[standing]
        yield line(heading, f"bold {colour}")
        if layout.every_place or standing not in (Standing.CURRENT, Standing.UNKNOWN):
            yield from (each for stock in section for each in _stock_lines(stock, layout))
        else:
            yield from _brief_lines(list(section))
    for path, why in layout.project.unread.items():
        yield line(f"Not searched: {path}, because {why}.", "magenta")
    yield from _summary(stocks, layout)


def _stock_lines(stock: Stock, layout: _Layout) -> Iterator[Line]:
    newest = f"  newest known: {stock.newest}" if stock.newest else ""
    yield [(f"  {stock.title}", "bold"), (newest, "dim")]
    quiet = (Standing.CURRENT, Standing.UNKNOWN)
    others = [use for use in stock.uses if use.standing in quiet and not layout.every_place]
    shown = [use for use in stock.uses if use not in others]
    width = max(5, *(len(use.version) for use in shown))
    state_width = max(len(_state(use, stock)) for use in shown)
    for use in shown:
        colour = _SECTIONS[use.standing][1]
        state = _state(use, stock).ljust(state_width + 2 if state_width else 0)
        head = [(f"    {use.version:<{width}}  ", f"bold {colour}"), (state, colour)]
        yield head + _places(use, layout)
        if layout.every_place:
            yield from _place_lines(use, layout.project)
    if others := [use for use in others if all(use.version != each.version for each in shown)]:
        yield line(f"    also {_versions(others)}", "dim")
    if stock.suggestion:
        yield [("    → ", "dim"), (layout.command("plan", stock.suggestion), "green")]
    yield line()


def _state(use: Use, stock: Stock) -> str:
    if use.standing is Standing.RETIRED and use.retired:
        return f"since {use.retired}"
    if use.standing is Standing.RETIRING:
        return f"retires {use.retired}"
    needs_saying = use.standing is Standing.OUTDATED and stock.standing is not Standing.OUTDATED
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


def _brief_lines(stocks: list[Stock]) -> Iterator[Line]:
    width = max(len(stock.title) for stock in stocks)
    for stock in stocks:
        places = count(sum(len(use.mentions) for use in stock.uses), "place")
        name = f"  {stock.title:<{width}}  "
        yield [(name, "bold"), (_versions(stock.uses), ""), (f"  ({places})", "dim")]
    yield line()


def _versions(uses: Sequence[Use]) -> str:
    labels = list(dict.fromkeys(use.version for use in uses))
    if len(labels) > _MOST_VERSIONS:
        return f"{len(labels)} versions from {labels[0]} to {labels[-1]}"
    return ", ".join(labels)


def _summary(stocks: Sequence[Stock], layout: _Layout) -> Iterator[Line]:
    files = count(len(layout.project.documents), "build file")
    if not stocks:
        yield line(f"No version of a known toolkit, action or image in {files}.", "bold")
        return
    if layout.every_place:
        yield line(f"Searched {files}.", "bold")
        return
    due = [
        f"{number} {_SECTIONS[standing][0].lower()}"
        for standing in (Standing.RETIRED, Standing.RETIRING, Standing.OUTDATED)
        if (number := sum(stock.standing is standing for stock in stocks))
    ]
    found = f"{count(len(stocks), 'toolkit')} in {files}"
    yield line(f"{found}: {', '.join(due) or 'nothing is due'}.", "bold")
    if due:
        yield line("'plan' shows the edits and writes nothing; 'apply' makes them.", "dim")
    yield line(f"Every place of a toolkit: {layout.command('scan', stocks[0].toolkit)}", "dim")


def why_due(stock: Stock) -> str:
    """Names the most urgent versions: `Python 3.8 and 3.9 are retired`."""
    *others, last = dict.fromkeys(u.version for u in stock.uses if u.standing is stock.standing)
    subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
    return f"{stock.title} {subject} {stock.standing}"
