"""Find what a move breaks in the job or stage where it happens."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from upgrader import versions
from upgrader.catalog.fits import Knowledge
from upgrader.catalog.patterns import find_patterns
from upgrader.catalog.stack import Use
from upgrader.rulebook.compatibility import PLACEHOLDER, Hazard

# The gap between a word and the argument before it. A list's `- ` is not an argument.
_GAP = re.compile(r"(?<=[\w\"'}])(?:[ \t]|\\\r?\n)+\Z")
_WORD_END = re.compile(r"[\s;&]|\Z")
_GAP_REACH = 200


class Mend(NamedTuple):
    start: int
    end: int
    text: str


class Breakage(NamedTuple):
    code: str
    says: str
    remedy: str
    start: int  # in the text that was given
    end: int
    mend: Mend | None  # only where it is sure


def find_hazards(
    knowledge: Knowledge,
    use: Use,
    new: str,
    text: str,
    around: str = "",
    *,
    is_copied: bool = False,
) -> list[Breakage]:
    """`text` is a job or stage where `use` holds. `around` adds the stages that it is built on.

    `is_copied`: the stage has not that version itself, but copies files from one that has.
    """
    values = _values(knowledge, use, new)
    hazards = (
        hazard
        for hazard in knowledge.of(use.toolkit).hazards
        if (hazard.copied or not is_copied) and _applies(hazard, use, new, values)
    )
    found = {each for hazard in hazards for each in _find(hazard, values, text, around or text)}
    return sorted(found, key=lambda breakage: (breakage.start, breakage.code))


def notes_on(knowledge: Knowledge, use: Use, new: str) -> Iterator[tuple[str, str]]:
    """What a move needs that no file can show, such as a newer driver. Each with its code."""
    for hazard in (each for each in knowledge.of(use.toolkit).hazards if not each.matches):
        if _applies(hazard, use, new, values := _values(knowledge, use, new)):
            yield hazard.code, _fill(values, f"{hazard.says} {hazard.remedy}".strip())


def _values(knowledge: Knowledge, use: Use, new: str) -> dict[str, str]:
    data, values = knowledge.catalog.data(use.toolkit), {"old": use.version, "new": new}
    for side, version in list(values.items()):
        values[f"{side}.series"] = versions.series(version)
        for release, facts in (*data.get("series", {}).items(), *data.get("releases", {}).items()):
            if versions.within(version, release):
                values |= {f"{side}.{k}": v for k, v in facts.items() if isinstance(v, str)}
    return values


def _fill(values: Mapping[str, str], template: str) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)


def _applies(hazard: Hazard, use: Use, new: str, values: Mapping[str, str]) -> bool:
    if hazard.kinds and use.kind not in hazard.kinds:
        return False
    texts = (hazard.says, hazard.remedy, hazard.becomes, *hazard.matches, *hazard.unless)
    names = {name for text in texts for name in PLACEHOLDER.findall(text)} - {"version"}
    # A hazard that names a fact of both releases is about a change in that fact.
    is_same = any(
        values.get(name) == values.get(name.replace("old.", "new."))
        for name in names
        if name.startswith("old.") and name.replace("old.", "new.") in names
    )
    if is_same or not names <= values.keys():
        return False
    if hazard.raises:
        facts = [values.get(f"{side}.{hazard.raises}", "") for side in ("old", "new")]
        if not all(map(versions.is_version, facts)) or versions.compare(*facts) >= 0:
            return False
    if hazard.crossing:  # `9` need not have reached 9.11
        is_reached = versions.satisfies(new, ">=", hazard.crossing)
        return is_reached and versions.compare(use.version, hazard.crossing) < 0
    return versions.compare(use.version, new) != 0


def _find(hazard: Hazard, values: Mapping[str, str], text: str, around: str) -> Iterator[Breakage]:
    fill = partial(_fill, values)
    if any(find_patterns(map(fill, hazard.unless), around)):
        return
    for found in find_patterns(map(fill, hazard.matches), text):
        start, end = found.span()
        mend = Mend(start, end, fill(hazard.becomes)) if hazard.becomes else None
        # The gap goes too, or the last word of a continued command would leave a `\` dangling.
        gap = _GAP.search(text, max(0, start - _GAP_REACH), start)
        if hazard.remove and gap and _WORD_END.match(text, end):
            mend = Mend(gap.start(), end, "")
        yield Breakage(hazard.code, fill(hazard.says), fill(hazard.remedy), start, end, mend)
