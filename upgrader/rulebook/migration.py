"""A migration: what else changes when an action crosses a version."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from upgrader import versions
from upgrader.data import RULES_DIR
from upgrader.rulebook.bundled import read_bundled
from upgrader.rulebook.located import Entry

_EFFECTS = ("rename", "remove", "add", "replace", "together", "procedure", "ask", "note")
_KEYS = ("code", "why", "at", "until", "if", "unless", "within", *_EFFECTS)

Condition = tuple[str, re.Pattern[str]]  # what is tested, and what it must hold


class Migration(NamedTuple):
    """docs/actions.md explains the keys."""

    code: str
    why: str
    at: tuple[
        str, ...
    ]  # the last is where it arrived, the others its backports; empty for any move
    until: str
    needs: tuple[Condition, ...]
    unless: tuple[Condition, ...]
    rename: Mapping[str, str]
    remove: tuple[str, ...]
    add: Mapping[str, str]
    replace: Mapping[str, tuple[re.Pattern[str], str]]
    together: Mapping[str, str]  # the oldest version of another action that works, or `same`
    within: str  # where those others are: `job` or `run`
    procedure: str
    ask: str
    note: bool

    def lies_between(self, old: str, new: str) -> bool:
        if self.until and versions.compare(new, self.until) >= 0:
            return False
        return not self.at or any(
            versions.compare(old, point) < 0 <= versions.compare(new, point)
            and (point == self.at[-1] or versions.major(point) == versions.major(new))
            for point in self.at
        )


@cache
def migrations_of(action: str) -> tuple[Migration, ...]:
    """Oldest first. `action` is a lower-case owner/name."""
    file = RULES_DIR / "migrations" / f"{action}.yml"
    if not file.is_file():
        return ()
    root = read_bundled(file)
    return tuple(map(_migration, root.items()))


def _migration(entry: Entry) -> Migration:
    keys = entry.mapping(_KEYS, required=("code", "why"))

    def texts(key: str) -> dict[str, str]:
        return {name: value.text() for name, value in keys.pairs(key).items()}

    def patterns(key: str) -> tuple[Condition, ...]:
        pairs = ((name, text) for name, value in keys.pairs(key).items() for text in value.texts())
        return tuple((name, re.compile(text, re.IGNORECASE | re.MULTILINE)) for name, text in pairs)

    swaps = {key: swap.plain() for key, swap in keys.pairs("replace").items()}
    return Migration(
        code=keys.text("code"),
        why=keys.text("why"),
        at=keys["at"].texts() if "at" in keys else (),
        until=keys.text("until"),
        needs=patterns("if"),
        unless=patterns("unless"),
        rename=texts("rename"),
        remove=keys["remove"].texts() if "remove" in keys else (),
        add=texts("add"),
        replace={key: (re.compile(old), new) for key, (old, new) in swaps.items()},
        together=texts("together"),
        within=keys["within"].choice(("job", "run")) if "within" in keys else "run",
        procedure=keys.text("procedure"),
        ask=keys.text("ask"),
        note=keys.flag("note"),
    )
