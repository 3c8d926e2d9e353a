"""Program source is never edited, but a script that generates a CI matrix is worth pointing at."""

import re

from upgrader import versions
from upgrader.plan.draft import Draft
from upgrader.plan.reach import covers
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.text import as_text

_CI_PROGRAM = re.compile(r"(?:\.github|\.?ci|\.buildkite|\.circleci)/.*\.(?:py|[cm]?js)")
_MOST_PLACES = 5


def note_programs(draft: Draft, upgrade: Upgrade) -> None:
    old = {m.version for m in draft.changes(upgrade.toolkit)} | {upgrade.source or ""}
    series = sorted({versions.series(v) for v in old if "." in v and versions.is_version(v)})
    series = [each for each in series if versions.compare(each, upgrade.to or "0") != 0]
    if not series:
        return
    quoted = re.compile(rf"""["'](?:{"|".join(map(re.escape, series))})(?:\.\d+)*["']""")
    toolkit, tree = draft.toolkit(upgrade.toolkit), draft.project.tree
    paths = (p for p in tree.paths if _CI_PROGRAM.fullmatch(p) and covers(draft.rule, p))
    places = []
    for path, data in tree.read(paths).items():
        text = as_text(data).lower() if isinstance(data, bytes) else ""
        if toolkit.name in text and (found := quoted.search(text)):
            line = text.count("\n", 0, found.start()) + 1
            places.append(f"{path}:{line}")
    if places:
        listed = ", ".join(places[:_MOST_PLACES]) + ", …" * (len(places) > _MOST_PLACES)
        draft.note(f"Programs are not edited, but these may hold the old {toolkit.title}: {listed}")
