"""What to use instead, where two versions do not fit."""

from collections.abc import Callable

from upgrader import versions
from upgrader.catalog.fits import Knowledge, Pair
from upgrader.catalog.releases import Origin, choosable
from upgrader.catalog.stack import Fit


def remedy_for(
    knowledge: Knowledge, pair: Pair, version: str, other: str, title: Callable[[str], str]
) -> str:
    """For each of the two, the nearest release that fits the other."""
    # A suggestion is not worth a look-up.
    known, table = Knowledge(knowledge.catalog.apart(), knowledge.own), pair.table
    nearest = {
        table.toolkit: _nearest(known, table.toolkit, version, lambda v: known.fit(pair, v, other)),
        table.other: _nearest(known, table.other, other, lambda v: known.fit(pair, version, v)),
    }
    choices = " or ".join(f"{title(name)} {found}" for name, found in nearest.items() if found)
    if table.remedy:
        return f"{table.remedy} Or use {choices}." if choices else table.remedy
    return f"Use {choices}." if choices else "Use another version of one of them."


def _nearest(known: Knowledge, toolkit: str, version: str, fit: Callable[[str], Fit]) -> str | None:
    releases = [
        each.version for each in choosable(known.catalog, Origin(toolkit), retired=True) or ()
    ]
    releases = releases or known.named_versions(toolkit)
    later = [each for each in releases if versions.compare(each, version) > 0]
    earlier = [each for each in reversed(releases) if versions.compare(each, version) < 0]
    found = next((each for each in (*later, *earlier) if fit(each) is Fit.YES), None)
    return found and versions.cut(found, len(versions.parts(version)))
