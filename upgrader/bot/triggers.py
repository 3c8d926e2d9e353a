"""What starts a workflow: its `on`, with the filters on branches and paths."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

Filters = Mapping[str, Sequence[str]]

_PATTERN_PART = re.compile(r"\*\*/|\*\*|\[[\w-]+\]|\\?.")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


@dataclass(frozen=True)
class Triggers:
    name: str = ""
    events: Mapping[str, Filters] = field(default_factory=dict)

    @classmethod
    def read(cls, data: bytes) -> Triggers:
        """A file that GitHub cannot read has no events."""
        try:
            root = _mapping(YAML(typ="base").load(data))
        except YAMLError, RecursionError:
            return cls()
        on = root.get("on")
        events = on if isinstance(on, dict) else dict.fromkeys(_texts(on))
        filters = {
            event: {key: _texts(value) for key, value in _mapping(given).items()}
            for event, given in events.items()
        }
        return cls("".join(_texts(root.get("name"))).strip(), filters)

    @property
    def may_start(self) -> bool:
        """For some pull request of the bot. `pull_request_target` runs the base's file instead."""
        return "pull_request" in self.events or self._on_push("upgrader/rule")

    def start(self, base: str, branch: str, paths: Sequence[str]) -> bool:
        """For a pull request from `branch` into `base` that changes these paths."""
        if self._on_push(branch) and _admits(self.events["push"], "paths", paths):
            return True
        if (filters := self.events.get("pull_request")) is None:
            return False
        on_commits = "synchronize" in filters.get("types", ["synchronize"])
        return (
            on_commits and _admits(filters, "branches", [base]) and _admits(filters, "paths", paths)
        )

    def _on_push(self, branch: str) -> bool:
        if (filters := self.events.get("push")) is None:
            return False
        kinds = {key.removesuffix("-ignore") for key in filters}
        only_tags = "tags" in kinds and "branches" not in kinds
        return not only_tags and _admits(filters, "branches", [branch])


def _admits(filters: Filters, key: str, names: Sequence[str]) -> bool:
    if key in filters:
        return any(_matches(filters[key], name) for name in names)
    return not all(_matches(filters.get(f"{key}-ignore", ()), name) for name in names)


def _matches(patterns: Sequence[str], name: str) -> bool:
    """The last pattern that fits decides, and one that starts with `!` excludes."""
    fitting = [pattern for pattern in patterns if _fits(pattern.removeprefix("!"), name)]
    return bool(fitting) and not fitting[-1].startswith("!")


def _fits(pattern: str, name: str) -> bool:
    def translated(part: re.Match[str]) -> str:
        is_class = part[0].startswith("[") and len(part[0]) > 1
        return part[0] if is_class else _WILDCARDS.get(part[0], re.escape(part[0][-1]))

    try:
        return bool(re.fullmatch(_PATTERN_PART.sub(translated, pattern), name))
    except re.error:  # GitHub refuses such a pattern too
        return False


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
