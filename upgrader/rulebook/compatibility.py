"""What a toolkit works with, what moves with it, and what breaks when it moves.

These are the keys `fits`, `followers` and `hazards` of a toolkit file. The bundled ones are in
`rules/compatibility/`. docs/stacks.md describes the form.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from upgrader import versions
from upgrader.data import RULES_DIR
from upgrader.errors import suggest
from upgrader.rulebook.bundled import read_bundled
from upgrader.rulebook.located import Entry, Keys

COMPATIBILITY_KEYS = ("fits", "followers", "hazards")
BUILT_IN_TABLES = ("builds", "images", "wheels", "wheel-images")
# Each `*` and each group multiplies the ways in which a pattern can match, and so its cost.
MAX_PATTERN, MAX_STARS, MAX_GROUPS = 200, 2, 4

PLACEHOLDER = re.compile(r"\{([\w.-]*)\}", re.ASCII)
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)?")
_MOVE_PLACEHOLDER = re.compile(r"(old|new)(\.\w+)?")
_TABLE_KEYS = ("with", "code", "says", "versions", "fact", "built-in", "where", "same-artifact")
_HAZARD_KEYS = ("code", "says", "remedy", "crossing", "kinds", "matches", "becomes", "remove")


class Row(NamedTuple):
    """`versions`, `works` and `fails` hold prefixes such as `12.4` or ranges such as `>=3.9`."""

    versions: str
    works: tuple[str, ...]
    fails: tuple[str, ...] = ()
    complete: bool = True  # whatever is not in `works` fails; otherwise it is unknown


@dataclass(frozen=True, eq=False)  # to hash its rows would slow the solver
class Table:
    """Which versions of `toolkit` work with which versions of `other`."""

    toolkit: str
    other: str
    code: str
    says: str  # a sentence for two that do not fit, with `{version}` and `{other}`
    rows: tuple[Row, ...] = ()
    fact: str = ""  # a key in the toolkit's release data that lists the versions that work
    built_in: str = ""
    is_by_other: bool = False  # each row is for versions of `other`, and lists those of `toolkit`
    # `other` moves with `toolkit`, to the first of `works`, or without rows to the same version.
    is_follower: bool = False
    kinds: tuple[str, ...] = ()  # it applies only to mentions of these kinds; empty for all
    other_kinds: tuple[str, ...] = ()
    same_artifact: bool = False  # it applies only to two versions in one image or package name
    unless: tuple[str, ...] = ()  # patterns; it does not apply in a job or stage that has one
    remedy: str = ""
    checked: tuple[str, ...] = ()  # patterns; `check` reports only a line that has one


class Hazard(NamedTuple):
    code: str
    says: str
    matches: tuple[str, ...]  # without any, it is a note about the move itself
    remedy: str = ""
    crossing: str = ""  # empty for any move
    raises: str = ""  # a fact of the release data; only a move that makes it higher counts
    kinds: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    becomes: str = ""
    remove: bool = False
    copied: bool = False  # it is also looked for in the stages that copy from the one that moves


class Compatibility(NamedTuple):
    fits: tuple[Table, ...] = ()  # with those of the followers
    hazards: tuple[Hazard, ...] = ()


def parse_compatibility(toolkit: str, keys: Keys) -> Compatibility:
    """`keys` are those of a toolkit file, of which it reads COMPATIBILITY_KEYS."""
    tables = [_table(toolkit, item) for item in keys.listed("fits")]
    tables += [_follower(toolkit, item) for item in keys.listed("followers")]
    return Compatibility(tuple(tables), tuple(map(_hazard, keys.listed("hazards"))))


@cache
def bundled_compatibility(toolkit: str) -> Compatibility:
    """Parses one small file, and only for a toolkit that is in use."""
    if (file := compatibility_files().get(toolkit)) is None:
        return Compatibility()
    return parse_compatibility(toolkit, read_bundled(file).mapping(COMPATIBILITY_KEYS))


@cache
def bundled_naming(toolkit: str) -> list[str]:
    """The toolkits whose bundled file may name this one. A search is quicker than parsing all."""
    word = f": {toolkit}\n"
    return [name for name, file in compatibility_files().items() if word in file.read_text("utf-8")]


@cache
def compatibility_files() -> dict[str, Path]:
    folder = RULES_DIR / "compatibility"
    return {f.relative_to(folder).with_suffix("").as_posix(): f for f in folder.rglob("*.yml")}


def _table(toolkit: str, entry: Entry) -> Table:
    keys = entry.mapping(
        (*_TABLE_KEYS, "unless", "remedy", "checked", "other-versions"), required=["with"]
    )
    has_rows = not keys.keys().isdisjoint(("versions", "fact", "built-in"))
    if has_rows and "other-versions" in keys:
        raise keys["other-versions"].error("a table goes by the versions of one toolkit. Keep one.")
    if not (has_rows or "other-versions" in keys):
        raise entry.error(
            "this table is empty. Add 'versions', as in 'versions: {2.4: \">=3.8\"}'."
        )
    other = _other_name(toolkit, keys["with"])
    where = Keys({name.lower(): kinds for name, kinds in keys.pairs("where").items()})
    for name, kinds in where.items():
        if name not in (toolkit, other):
            raise kinds.error(f"'{name}' is not in this table. {suggest(name, (toolkit, other))}")
    default = f"{toolkit} {{version}} does not work with {other} {{other}}."
    return Table(
        toolkit,
        other,
        code=keys["code"].code() if "code" in keys else "incompatible",
        says=_template(keys["says"], ("version", "other")) if "says" in keys else default,
        rows=_rows(keys.get("versions") or keys.get("other-versions")),
        is_by_other="other-versions" in keys,
        fact=keys.text("fact"),
        built_in=keys["built-in"].choice(BUILT_IN_TABLES) if "built-in" in keys else "",
        kinds=where.words(toolkit),
        other_kinds=where.words(other),
        same_artifact=keys.flag("same-artifact"),
        unless=parse_patterns(keys.get("unless"), of_move=False),
        remedy=keys.text("remedy"),
        checked=parse_patterns(keys.get("checked"), of_move=False),
    )


def _follower(leader: str, entry: Entry) -> Table:
    keys = Keys(toolkit=entry)
    if not isinstance(entry.value, str):
        keys = entry.mapping(("toolkit", "versions", "fact"), required=["toolkit"])
    for row in keys.pairs("versions").values():
        if not row.items() or not all(map(versions.is_version, row.texts())):
            raise row.error(f"'{row.key}' needs the follower's version, as in '2.4.1: 0.19.1'.")
    name, rows = _other_name(leader, keys["toolkit"]), _rows(keys.get("versions"))
    says = f"{name} {{other}} does not go with {leader} {{version}}."
    return Table(leader, name, "follower", says, rows, keys.text("fact"), is_follower=True)


def _hazard(entry: Entry) -> Hazard:
    keys = entry.mapping((*_HAZARD_KEYS, "unless", "copied", "raises"), required=("code", "says"))
    if "matches" not in keys and not keys.keys().isdisjoint(
        ("becomes", "remove", "unless", "copied")
    ):
        raise entry.error("this hazard lacks the key 'matches'. Add it.")
    if "becomes" in keys and "remove" in keys:
        raise keys["remove"].error("'becomes' and 'remove' contradict each other. Keep one.")
    if "crossing" in keys and not versions.is_version(keys["crossing"].text()):
        raise keys["crossing"].error("'crossing' needs the first version that breaks, as in 24.04.")

    def template(key: str) -> str:
        return _template(keys[key], (), of_move=True) if key in keys else ""

    return Hazard(
        code=keys["code"].code(),
        says=template("says"),
        matches=parse_patterns(keys.get("matches"), of_move=True),
        remedy=template("remedy"),
        crossing=keys.text("crossing"),
        raises=keys.text("raises"),
        kinds=keys.words("kinds"),
        unless=parse_patterns(keys.get("unless"), of_move=True),
        becomes=template("becomes"),
        remove=keys.flag("remove"),
        copied=keys.flag("copied"),
    )


def _rows(entry: Entry | None) -> tuple[Row, ...]:
    rows = []
    for row in entry.mapping().values() if entry else ():
        own = _wanted(row.key, row)
        if isinstance(row.value, dict):
            lists = {key: all_wanted(e) for key, e in row.mapping(("works", "fails")).items()}
            rows.append(Row(own, lists.get("works", ()), lists.get("fails", ()), complete=False))
        elif row.value == "":
            raise row.error(f"'{row.key}' needs the versions that it works with, or [] for none.")
        else:
            rows.append(Row(own, all_wanted(row)))
    return tuple(rows)


def all_wanted(entry: Entry) -> tuple[str, ...]:
    return tuple(_wanted(item.text(), item) for item in entry.items())


def _wanted(text: str, entry: Entry) -> str:
    if not (versions.is_version(text) or versions.is_range(text)):
        raise entry.error(f"'{text}' is no version or range. Write 12.4, or \">=12.4,<13\".")
    return text.replace(" ", "").replace("v", "") if versions.is_range(text) else text


def _other_name(toolkit: str, entry: Entry) -> str:
    if not _NAME.fullmatch(name := entry.text().lower()) or name == toolkit:
        raise entry.error(f"'{entry.key}' needs the name of another toolkit, not '{name}'.")
    return name


def _template(entry: Entry, names: Collection[str], *, of_move: bool = False) -> str:
    for name in PLACEHOLDER.findall(entry.text()):
        if name not in names and not (of_move and _MOVE_PLACEHOLDER.fullmatch(name)):
            known = ", ".join(f"{{{each}}}" for each in (*names, *(("old", "new") * of_move)))
            raise entry.error(f"'{entry.key}' cannot use {{{name}}}. It can use {known}.")
    return entry.text()


def parse_patterns(entry: Entry | None, *, of_move: bool) -> tuple[str, ...]:
    for item in entry.items() if entry else ():
        text = _template(item, ["version"], of_move=of_move)
        if re.search(r"[()|]", re.sub(r"\([^()*]*\)", "", text)):
            raise item.error("write alternatives as (a|b), without * or other brackets inside.")
        if len(text) > MAX_PATTERN or text.count("*") > MAX_STARS or text.count("(") > MAX_GROUPS:
            limits = f"{MAX_PATTERN} characters, {MAX_STARS} stars and {MAX_GROUPS} groups"
            raise item.error(f"a pattern may have {limits}. Split it into a list.")
    return entry.texts() if entry else ()
