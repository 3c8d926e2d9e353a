"""The repository's settings, from `.github/upgrader.yml`. Every key is optional."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from typing import Any

from upgrader.errors import UpgraderError
from upgrader.git.tree import Tree, Unreadable
from upgrader.rulebook import delivery
from upgrader.rulebook.located import Entry, read_yaml
from upgrader.rulebook.rule import Keep, parse_keep

SETTINGS_PATHS = (".github/upgrader.yml", ".github/upgrader.yaml")
MERGE_METHODS = ("squash", "merge", "rebase")
OTHER_BOTS = ("dependabot", "renovate")  # as their branches start
MAX_RERUNS = 5

_ADDRESS = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?", re.IGNORECASE)
_AUTHOR = re.compile(r"([^<>\n]+?) *<([^<>\s]+@[^<>\s]+)>")


@dataclass(frozen=True)
class CommitSettings:
    message: str = "{title}"  # `{title}` and `{rule}` are filled in
    author: tuple[str, str] | None = None  # name and e-mail address; by default the bot's own
    sign_off: bool = False
    verified: bool = False  # commit through the API, so that GitHub signs


@dataclass(frozen=True)
class CheckSettings:
    ignore: tuple[str, ...] = ()  # codes of findings
    keep: tuple[Keep, ...] = ()


@dataclass(frozen=True)
class BackportSettings:
    label: tuple[str, ...] = ("backport {branch}",)  # templates, each with one `{branch}`
    branches: tuple[str, ...] = ("*",)  # globs of the branches that may be targets
    look_back: timedelta = timedelta(days=14)
    limit: int = 10  # backports made in one run
    conflicts: str = "comment"  # or `draft`: push the conflict markers as a draft
    copy: tuple[str, ...] = ()  # of `labels`, `reviewers` and `milestone`


@dataclass(frozen=True)
class LookupSettings:
    """An empty address stands for the source's own."""

    mirrors: Mapping[str, str] = field(default_factory=dict)  # addresses by registry host
    nvidia: str = ""
    pytorch: str = ""
    timeout: int = 10  # seconds
    cache: timedelta = timedelta(hours=6)


@dataclass(frozen=True)
class Settings:
    labels: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()  # logins, and teams as `org/team`
    assignees: tuple[str, ...] = ()
    base_branches: tuple[str, ...] = ()  # by default, the default branch
    max_open: int = 10
    commit: CommitSettings = CommitSettings()
    templates: str = ".github/upgrades/templates"
    cooldown: timedelta | None = None  # for rules that give none
    schedule: tuple[str, ...] = ()  # the days on which pull requests open; by default, all
    auto_merge: str = ""  # empty for off, else `true`, `minor` or `patch`
    merge_method: str = ""  # by default, the first of MERGE_METHODS that is allowed
    reruns: int = 0
    dashboard: bool = False
    finish: tuple[str, ...] = ()  # of OTHER_BOTS: those whose pull requests get what they left out
    check: CheckSettings = CheckSettings()
    backport: BackportSettings = BackportSettings()
    lookups: LookupSettings = LookupSettings()


def load_settings(tree: Tree) -> Settings:
    present = set(SETTINGS_PATHS).intersection(tree.paths)
    files = tree.read(path for path in SETTINGS_PATHS if path in present)
    if len(files) > 1:
        raise UpgraderError(f"{SETTINGS_PATHS[0]} exists too. Keep one.", SETTINGS_PATHS[1])
    for path, data in files.items():
        if isinstance(data, Unreadable):
            raise UpgraderError(f"cannot be read: {data.reason}.", path)
        settings: Settings = _section(Settings, read_yaml(data, path))
        return settings
    return Settings()


def _section(kind: type, entry: Entry) -> Any:
    readers = KEYS[kind]
    given = entry.mapping(readers).items()
    return kind(**{key.replace("-", "_"): readers[key](value) for key, value in given})


def _label_templates(entry: Entry) -> tuple[str, ...]:
    for item in entry.items():
        if not isinstance(item.value, str) or item.value.count("{branch}") != 1:
            raise item.error("'label' needs {branch} once, in quotes: \"backport {branch}\".")
    return entry.texts()


def _message(entry: Entry) -> str:
    if isinstance(entry.value, dict) or set(re.findall(r"\{(\w*)\}", entry.text())) - {
        "title",
        "rule",
    }:
        raise entry.error("'message' may use {title} and {rule}, in quotes: \"ci: {title}\".")
    return entry.text()


def _author(entry: Entry) -> tuple[str, str]:
    if not (found := _AUTHOR.fullmatch(entry.text())):
        raise entry.error("'author' needs a name and an address: Bot <bot@example.com>.")
    return found[1], found[2]


def _number(low: int, high: int, entry: Entry) -> int:
    if not low <= entry.number() <= high:
        raise entry.error(f"'{entry.key}' needs a number from {low} to {high}.")
    return entry.number()


def _address(entry: Entry) -> str:
    if not _ADDRESS.fullmatch(entry.text()):
        raise entry.error(f"'{entry.key}' needs an address like https://host/path, no password.")
    return entry.text().rstrip("/")


KEYS: Mapping[type, Mapping[str, Callable[[Entry], object]]] = {
    Settings: {
        "labels": delivery.parse_labels,
        "reviewers": delivery.parse_accounts,
        "assignees": delivery.parse_accounts,
        "base-branches": lambda entry: tuple(dict.fromkeys(entry.texts())),
        "max-open": Entry.number,
        "commit": partial(_section, CommitSettings),
        "templates": lambda entry: entry.text().replace("\\", "/").removeprefix("./").rstrip("/"),
        "cooldown": Entry.duration,
        "schedule": delivery.parse_schedule,
        "auto-merge": lambda entry: delivery.parse_auto_merge(entry).replace("false", ""),
        "merge-method": lambda entry: entry.choice(MERGE_METHODS),
        "reruns": partial(_number, 0, MAX_RERUNS),
        "dashboard": Entry.flag,
        "finish": lambda entry: tuple(item.choice(OTHER_BOTS) for item in entry.items()),
        "check": partial(_section, CheckSettings),
        "backport": partial(_section, BackportSettings),
        "lookups": partial(_section, LookupSettings),
    },
    CommitSettings: {
        "message": _message,
        "author": _author,
        "sign-off": Entry.flag,
        "verified": Entry.flag,
    },
    CheckSettings: {
        "ignore": lambda entry: tuple(code.lower() for code in entry.texts()),
        "keep": lambda entry: tuple(map(parse_keep, entry.items())),
    },
    BackportSettings: {
        "label": _label_templates,
        "branches": Entry.texts,
        "look-back": Entry.duration,
        "limit": Entry.number,
        "conflicts": lambda entry: entry.choice(("comment", "draft")),
        "copy": lambda entry: tuple(
            item.choice(("labels", "reviewers", "milestone")) for item in entry.items()
        ),
    },
    LookupSettings: {
        "mirrors": lambda entry: {h.lower(): _address(a) for h, a in entry.mapping().items()},
        "nvidia": _address,
        "pytorch": _address,
        "timeout": partial(_number, 1, 600),
        "cache": Entry.duration,
    },
}
