"""A rule: which upgrade the user wants."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from upgrader import versions
from upgrader.rulebook import delivery
from upgrader.rulebook.globs import is_valid_glob
from upgrader.rulebook.located import Entry, Keys
from upgrader.rulebook.window import Window, parse_window, window_data

RULE_KEYS = (
    *("upgrade", "support", "where", "paths", "exclude", "also", "keep", "accept"),
    *("mode", "title", "backport", "cooldown", "pin", "migrate"),
    *("change", "carry", "auto-merge", "labels", "reviewers", "schedule"),
)
SYSTEMS = ("linux", "windows", "macos")
LATEST, LTS, MINOR, PATCH = "latest", "lts", "minor", "patch"
CHOICES = (LATEST, LTS, MINOR, PATCH)  # the words for a release that upgrader chooses

Canonical = Callable[[str], str]  # gives a toolkit's own name for any of its names

_NAME = re.compile(r"[a-z][\w.+-]{0,79}|@[\w.-]+/[\w.-]+", re.ASCII)
_ACTION = re.compile(r"[\w-]+/[\w.-]+(/[\w./-]+)?", re.ASCII)
_ACTIONS = re.compile(r"(?=[^*]*(?:\*[^*]*){1,4}$)[\w*-]+/[\w.*-]+", re.ASCII)  # `actions/*`
_MODULE = re.compile(r"[\w-]+\.[\w.]+/([\w-]+/[\w.-]+)(?:/v\d+)?", re.ASCII)  # as Go names one
_IMAGE = re.compile(r"image:\w[\w./:-]*", re.ASCII)


class Mode(StrEnum):
    REPLACE = "replace"
    ADD = "add"
    ROTATE = "rotate"
    DROP = "drop"
    REQUIRE = "require"


@dataclass(frozen=True)
class Upgrade:
    toolkit: str  # lower case: `cuda`, `actions/checkout`, `image:nginx`
    to: str | None  # a version without its `v`, a range or one of CHOICES; None only in mode `drop`
    source: str | None = None  # the rule's `from`: a prefix or a range
    glob: str = field(default="", compare=False)  # the name in the rule, if that was `actions/*`


class Swap(NamedTuple):
    old: str
    new: str


@dataclass(frozen=True)
class Keep:
    path: str  # a glob
    text: str = ""  # what the line holds; empty for the whole file


class BackportTarget(NamedTuple):
    branch: str
    upgrades: tuple[Upgrade, ...] = ()  # the branch's own targets, if it has any


@dataclass(frozen=True)
class Rule:
    id: str
    upgrades: tuple[Upgrade, ...]
    where: Mapping[str, str] = field(default_factory=dict)
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    also: tuple[Swap, ...] = ()
    keep: tuple[Keep, ...] = ()
    accept: tuple[str, ...] = ()
    mode: Mode = Mode.REPLACE
    title: str = ""
    backport: tuple[BackportTarget, ...] = ()
    cooldown: timedelta | None = None
    pin: bool = False  # write action refs as commit SHAs
    migrate: tuple[str, ...] = ()  # migrations that belong to no version: `workflow-commands`
    change: tuple[Keep, ...] = ()  # the mirror of `keep`: make the edit that a question proposes
    carry: bool | tuple[str, ...] = False  # move what the target does not fit: all, or these names
    support: tuple[Window, ...] = ()  # a standing rule, which has no `upgrades`
    # Where these four are empty, the settings decide.
    auto_merge: str = ""
    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    schedule: tuple[str, ...] = ()

    @property
    def toolkits(self) -> list[str]:
        return [each.toolkit for each in self.upgrades] + [each.toolkit for each in self.support]


def is_action(toolkit: str) -> bool:
    return "/" in toolkit and not toolkit.startswith(("image:", "@"))


def parse_rule(rule_id: str, root: Entry, toolkits: Canonical) -> Rule:
    keys = root.mapping(RULE_KEYS)
    if "migrate" not in keys and "support" not in keys:
        root.mapping(required=() if "upgrade" in keys else ["upgrade"])
    mode = Mode(keys["mode"].choice(list(Mode))) if "mode" in keys else Mode.REPLACE

    return Rule(
        id=rule_id,
        upgrades=_upgrades(keys["upgrade"], toolkits, mode) if "upgrade" in keys else (),
        where=_conditions(keys["where"], toolkits) if "where" in keys else {},
        paths=tuple(map(parse_glob, keys.listed("paths"))),
        exclude=tuple(map(parse_glob, keys.listed("exclude"))),
        also=tuple(map(_swap, keys.listed("also"))),
        keep=tuple(map(parse_keep, keys.listed("keep"))),
        accept=keys.words("accept"),
        mode=mode,
        title=" ".join(keys.text("title").split()),
        backport=_backports(keys.listed("backport"), toolkits, mode),
        cooldown=keys["cooldown"].duration() if "cooldown" in keys else None,
        pin=keys.flag("pin"),
        migrate=tuple(entry.choice(["workflow-commands"]) for entry in keys.listed("migrate")),
        change=tuple(map(parse_keep, keys.listed("change"))),
        carry="carry" in keys and _carry(keys["carry"]),
        support=_windows(keys, toolkits) if "support" in keys else (),
        auto_merge=delivery.parse_auto_merge(keys["auto-merge"]) if "auto-merge" in keys else "",
        labels=delivery.parse_labels(keys["labels"]) if "labels" in keys else (),
        reviewers=delivery.parse_accounts(keys["reviewers"]) if "reviewers" in keys else (),
        schedule=delivery.parse_schedule(keys["schedule"]) if "schedule" in keys else (),
    )


def rule_data(rule: Rule) -> dict[str, Any]:
    """The rule as its file would hold it: `parse_rule` reads this back unchanged."""
    data = {
        "title": rule.title,
        "upgrade": _upgrade_data(rule.upgrades),
        "support": {window.toolkit: window_data(window) for window in rule.support},
        "migrate": list(rule.migrate),
        "mode": "" if rule.mode is Mode.REPLACE else rule.mode.value,
        "where": dict(rule.where),
        "paths": list(rule.paths),
        "exclude": list(rule.exclude),
        "also": [{"replace": swap.old, "with": swap.new} for swap in rule.also],
        "keep": [_filled({"path": keep.path, "text": keep.text}) for keep in rule.keep],
        "accept": list(rule.accept),
        "backport": [
            {"branch": to.branch, "upgrade": _upgrade_data(to.upgrades)}
            if to.upgrades
            else to.branch
            for to in rule.backport
        ],
        "cooldown": "" if rule.cooldown is None else f"{rule.cooldown // timedelta(hours=1)}h",
        "pin": rule.pin,
        "change": [_filled({"path": place.path, "text": place.text}) for place in rule.change],
        "carry": rule.carry if isinstance(rule.carry, bool) else list(rule.carry),
        "auto-merge": rule.auto_merge,
        "labels": list(rule.labels),
        "reviewers": list(rule.reviewers),
        "schedule": list(rule.schedule),
    }
    return _filled(data)


def rule_for_branch(rule: Rule, branch: str) -> Rule:
    """The rule with the targets that its `backport` list gives to this branch."""
    own = {u.toolkit: u for to in rule.backport if to.branch == branch for u in to.upgrades}
    merged = {upgrade.toolkit: upgrade for upgrade in rule.upgrades} | own
    return replace(rule, upgrades=tuple(merged.values()), title="") if own else rule


def parse_keep(entry: Entry) -> Keep:
    if isinstance(entry.value, str):
        return Keep(parse_glob(entry))
    keys = entry.mapping(("path", "text"), required=["path"])
    return Keep(parse_glob(keys["path"]), keys.text("text"))


def parse_glob(entry: Entry) -> str:
    glob = entry.text().replace("\\", "/").removeprefix("./")
    if glob.count("*") > 8 or glob.strip() in ("", "!"):
        raise entry.error(f"'{glob}' is no usable pattern. Name a path, with at most 8 stars.")
    if not is_valid_glob(glob):
        raise entry.error(f"'{glob}' is no valid pattern. Write paths as in .gitignore.")
    return glob


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}


def _upgrade_data(upgrades: tuple[Upgrade, ...]) -> dict[str, Any]:
    return {u.toolkit: _filled({"from": u.source, "to": u.to}) for u in upgrades}


def _upgrades(entry: Entry, toolkits: Canonical, mode: Mode) -> tuple[Upgrade, ...]:
    wanted = [value for item in entry.items() for value in item.mapping().values()]
    if not wanted:
        raise entry.error("'upgrade' names no toolkit. Add one, as in 'cuda: 12.4'.")
    given: dict[str, tuple[Entry, Upgrade]] = {}
    for value in wanted:
        upgrade = _upgrade(value, toolkits, mode)
        first, earlier = given.setdefault(upgrade.toolkit, (value, upgrade))
        # `actions/cache/save` and `actions/cache/restore` are one toolkit, and may agree.
        if first is not value and (earlier != upgrade or first.key.lower() == value.key.lower()):
            raise value.repeats(first)
    return tuple(upgrade for _, upgrade in given.values())


def _upgrade(entry: Entry, toolkits: Canonical, mode: Mode) -> Upgrade:
    toolkit = _toolkit(entry, toolkits)
    needed = "from" if mode is Mode.DROP else "to"
    short = not isinstance(entry.value, dict)
    keys = {needed: entry} if short else entry.mapping(("from", "to"), required=[needed])
    if mode is Mode.DROP and ("to" in keys or is_action(toolkit)):
        raise entry.error("mode 'drop' takes a toolkit's version out of lists. Give only 'from'.")
    to = _version(keys["to"], *CHOICES) if "to" in keys else None
    if to in (MINOR, PATCH) and mode is not Mode.REPLACE:
        raise keys["to"].error(f"'{to}' moves each version in use, so it needs 'mode: replace'.")
    if to == LTS and is_action(toolkit):
        raise keys["to"].error("an action has no long-term releases. Write 'latest' or 'minor'.")
    return Upgrade(toolkit, to, _version(keys["from"]) if "from" in keys else None)


def _windows(keys: Keys, toolkits: Canonical) -> tuple[Window, ...]:
    targets = keys.listed("backport")
    for held in (keys, *(each.mapping() for each in targets if isinstance(each.value, dict))):
        if key := next((key for key in ("upgrade", "mode", "migrate") if key in held), None):
            raise held[key].error(f"'{key}' does not go with 'support'. Give it a rule of its own.")
    given: dict[str, Entry] = {}
    for value in (value for item in keys["support"].items() for value in item.mapping().values()):
        if is_action(toolkit := _toolkit(value, toolkits)):
            raise value.error("a step runs one version of an action. Use 'upgrade' for it.")
        if (first := given.setdefault(toolkit, value)) is not value:
            raise value.repeats(first)
    if not given:
        raise keys["support"].error("'support' names no toolkit. Add one: 'python: maintained'.")
    return tuple(parse_window(toolkit, entry) for toolkit, entry in given.items())


def _toolkit(entry: Entry, toolkits: Canonical) -> str:
    name = entry.key.lower()
    if _NAME.fullmatch(name) or _IMAGE.fullmatch(name):
        return toolkits(name)
    if module := _MODULE.fullmatch(name):
        return module[1]
    if _ACTIONS.fullmatch(name):
        return name
    if _ACTION.fullmatch(name):  # sub-paths share their repository's releases
        return "/".join(name.split("/")[:2])
    if "*" in name:
        raise entry.error(f"'{entry.key}' is no name. Only actions take a glob, as in 'actions/*'.")
    raise entry.error(f"'{entry.key}' is no name. Write one like ruff, owner/name or image:NAME.")


def _version(entry: Entry, *words: str) -> str:
    text = re.sub(r"(\.[x*])+$", "", "".join(entry.text().lower().split()).removeprefix("v"))
    if text in words or versions.is_version(text) or versions.is_range(text):
        return text
    raise entry.error(f"'{entry.value}' is no version. Write it like 12.4, v4 or \">=5,<7\".")


def _conditions(entry: Entry, toolkits: Canonical) -> dict[str, str]:
    conditions = {}
    given: dict[str, Entry] = {}
    for key, value in entry.mapping().items():
        if (first := given.setdefault(key.lower(), value)) is not value:
            raise value.repeats(first)
        if key.lower() == "os":
            conditions["os"] = value.choice(SYSTEMS)
        elif is_action(toolkit := _toolkit(value, toolkits)):
            raise value.error("'where' cannot test an action. Narrow the rule with 'paths'.")
        else:
            conditions[toolkit] = _version(value)
    return conditions


def _carry(entry: Entry) -> bool | tuple[str, ...]:
    if str(entry.value).lower() in ("true", "false", "yes", "no", "on", "off"):
        return entry.flag()
    return tuple(name.lower() for name in entry.texts()) or False


def _swap(entry: Entry) -> Swap:
    keys = entry.mapping(("replace", "with"), required=("replace", "with"))
    return Swap(keys["replace"].text(), keys["with"].text() if keys["with"].value else "")


def _backports(entries: list[Entry], toolkits: Canonical, mode: Mode) -> tuple[BackportTarget, ...]:
    targets: dict[str, BackportTarget] = {}
    for entry in entries:
        target = _backport(entry, toolkits, mode)
        if targets.setdefault(target.branch, target) != target:
            raise entry.error(f"the branch '{target.branch}' is given twice. Remove one.")
    return tuple(targets.values())


def _backport(entry: Entry, toolkits: Canonical, mode: Mode) -> BackportTarget:
    if isinstance(entry.value, str):
        return BackportTarget(entry.text())
    keys = entry.mapping(("branch", "upgrade"), required=["branch"])
    own = _upgrades(keys["upgrade"], toolkits, mode) if "upgrade" in keys else ()
    return BackportTarget(keys["branch"].text(), own)
