"""Why an upgrade is proposed, how big it is, and where to read about it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any
from urllib.parse import quote

from upgrader import versions
from upgrader.catalog.actions import retirement
from upgrader.catalog.catalog import Catalog
from upgrader.data import RULES_DIR
from upgrader.forge.github import GitHubForge
from upgrader.forge.releases import Release, releases_of
from upgrader.plan.model import Plan, Verdict
from upgrader.rulebook.rule import Mode, is_action

SIZES = ("patch", "minor", "major")
MOST_NOTES = 6
LONGEST_NOTE = 1500  # bytes. The marker holds each note too

_TAG = re.compile(r"[vV]?(\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Move:
    toolkit: str
    old: tuple[str, ...]  # oldest first
    new: str  # empty in mode `drop`

    @property
    def size(self) -> str:
        """One of SIZES. Before 1.0, each minor release may break what uses it."""
        if not (self.old and self.new):
            return "major"
        if any(versions.compare(old, self.new) > 0 for old in self.old):
            return "major"
        same = [n for n in (1, 2) if all(_agree(old, self.new, n) for old in self.old)]
        return "patch" if 2 in same else "minor" if same and versions.major(self.new) else "major"


def moves(plan: Plan) -> list[Move]:
    found = []
    for upgrade in plan.resolved.upgrades:
        changed = [d.mention for d in plan.having(Verdict.CHANGE)]
        old = [each.version for each in changed if each.toolkit == upgrade.toolkit]
        known = versions.ascending(filter(versions.is_version, old))
        # `11.8` says nothing new beside `11.8.0`.
        known = [v for v in known if not any(o != v and versions.within(o, v) for o in known)]
        new = re.split("[=<]", upgrade.to or "")[-1]  # an action's is written `==7,<=7.0.1`
        if old:
            found.append(
                Move(upgrade.toolkit, tuple(known), new if versions.is_version(new) else "")
            )
    return found


def size(plan: Plan) -> str:
    """The biggest of its moves. What is no plain move of the rule's toolkits counts as major."""
    named = {upgrade.toolkit for upgrade in plan.resolved.upgrades}
    is_plain = all(d.mention.toolkit in named for d in plan.having(Verdict.CHANGE))
    sizes = [move.size for move in moves(plan)] if is_plain else []
    return max(sizes, key=SIZES.index) if sizes and plan.rule.mode is Mode.REPLACE else "major"


def reasons(plan: Plan) -> list[str]:
    """Sentences, the most urgent first."""
    catalog = Catalog()
    urgent, others = [], []
    for move in moves(plan):
        ended = [*_ends(catalog, move)] if plan.rule.mode is not Mode.ADD else []
        urgent += ended
        if move.new and not ended:
            others.append(_news(catalog, move))
    if plan.rule.migrate:
        urgent.append("GitHub has deprecated the workflow commands that this replaces")
    return list(dict.fromkeys(urgent + others))


def reading(forge: GitHubForge | None, plan: Plan) -> list[dict[str, Any]]:
    """For each toolkit, links and the notes of releases that may break something, as JSON types."""
    found, room = [], MOST_NOTES
    for move in (each for each in moves(plan) if each.new):
        entry: dict[str, Any] = {"toolkit": move.toolkit, "page": "", "compare": "", "notes": []}
        if page := _pages().get(move.toolkit):
            major, series = versions.cut(move.new, 1), versions.series(move.new)
            entry["page"] = page.format(major=major, series=series)
        elif forge and is_action(move.toolkit):
            entry |= _from_releases(move, releases_of(forge, move.toolkit))
            entry["notes"] = entry["notes"][:room]
            room -= len(entry["notes"])
        found += [entry] if entry["page"] else []
    return found


def _agree(old: str, new: str, precision: int) -> bool:
    return versions.compare(versions.cut(old, precision), versions.cut(new, precision)) == 0


def _ends(catalog: Catalog, move: Move) -> Iterator[str]:
    for old in move.old:
        if is_action(move.toolkit):
            if end := retirement(catalog, move.toolkit, old):
                is_past = end.day <= catalog.today
                state = (
                    ("fails every run since" if is_past else "will fail every run from")
                    if end.fails
                    else ("is deprecated since" if is_past else "is deprecated from")
                )
                yield f"`{move.toolkit}@v{old}` {state} {end.day}: {end.reason}"
            continue
        releases = catalog.releases(move.toolkit)
        series = next(
            (v for v in (versions.series(old), versions.cut(old, 1)) if v in releases), ""
        )
        day = releases.get(series, {}).get("retired")
        if day and not (move.new and versions.compare(series, move.new) == 0):
            is_past = date.fromisoformat(day) <= catalog.today
            yield f"`{move.toolkit}` {series} {'was retired' if is_past else 'retires'} on {day}"


def _news(catalog: Catalog, move: Move) -> str:
    is_older = any(versions.compare(old, move.new) > 0 for old in move.old)
    day = catalog.releases(move.toolkit).get(move.new, {}).get("date")
    if is_older or not move.old:
        return f"the rule asks for `{move.toolkit}` {move.new}"
    released, in_use = f" of {day}" if day else "", move.old[-1]
    return f"`{move.toolkit}` {in_use} has a newer release, {move.new}{released}"


def _from_releases(move: Move, releases: Sequence[Release]) -> dict[str, Any]:
    """Only tags and addresses that GitHub has given."""
    by_version = {tag[1]: each for each in releases if (tag := _TAG.fullmatch(each.tag))}
    ordered = versions.ascending(filter(versions.is_version, by_version))
    if not (last := versions.newest(v for v in ordered if versions.within(v, move.new))):
        return {}
    first = versions.newest(v for v in ordered if move.old and versions.within(v, move.old[0]))
    start = first or "".join(move.old[:1]) or last
    between = [v for v in ordered if versions.compare(start, v) < 0 <= versions.compare(last, v)]
    breaking = [
        by_version[new]
        for old, new in zip([start, *between], between, strict=False)
        if Move("", (old,), new).size == "major" or "breaking" in by_version[new].notes.lower()
    ]
    found = {"page": by_version[last].url, "notes": [*map(_note, filter(_has_notes, breaking))]}
    if first and first != last:
        span = f"{quote(by_version[first].tag)}...{quote(by_version[last].tag)}"
        found["compare"] = f"{by_version[last].url.partition('/releases/')[0]}/compare/{span}"
    return found


def _has_notes(release: Release) -> bool:
    return bool(release.notes.strip())


def _note(release: Release) -> dict[str, str]:
    text = release.notes.replace("\r", "").strip()
    cut = text.encode(errors="replace")[:LONGEST_NOTE].decode(errors="ignore")
    cut += "\n…" * (len(cut) < len(text))
    return {"tag": release.tag, "url": release.url, "text": cut}


@cache
def _pages() -> dict[str, str]:
    pages: dict[str, str] = json.loads((RULES_DIR / "release-notes.json").read_bytes())
    return pages
