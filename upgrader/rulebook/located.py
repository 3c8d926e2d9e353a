"""Read a rule, toolkit or settings file into values that remember their line."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

lazy from ruamel.yaml import YAML  # slow to import, and inline rules do without it
lazy from ruamel.yaml.error import YAMLError

from upgrader import versions
from upgrader.errors import UpgraderError, suggest
from upgrader.git.encoding import as_utf8

MAX_BYTES = 64 * 1024
MAX_VALUES = 10_000
MAX_DEPTH = 20

_DURATION = re.compile(r"(\d{1,4}) ?(h|hours?|d|days?|w|weeks?)", re.ASCII | re.IGNORECASE)
_NULLS = ("", "~", "null", "Null", "NULL")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Entry(NamedTuple):
    """A YAML value. Scalars stay text, so that `3.10` is not the number 3.1."""

    value: str | list[Entry] | dict[str, Entry]
    key: str
    path: str
    line: int

    def error(self, message: str) -> UpgraderError:
        return UpgraderError(message, self.path, self.line)

    def repeats(self, first: Entry) -> UpgraderError:
        earlier = f"first as '{first.key}' on line {first.line}"
        return self.error(f"'{self.key}' is given twice, {earlier}. Remove one.")

    def text(self) -> str:
        if not isinstance(self.value, str) or not self.value:
            raise self.error(f"'{self.key}' needs one value, as in '{self.key}: text'.")
        return self.value

    def items(self) -> list[Entry]:
        """A list, where a lone value counts as a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [self] if self.value else []

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def mapping(
        self, allowed: Collection[str] | None = None, required: Collection[str] = ()
    ) -> Keys:
        """The entries by key. Keys from `allowed` may be typed in any case, with - or _."""
        if not isinstance(self.value, dict) and self.value != "":
            raise self.error(
                f"'{self.key}' needs 'key: value' pairs, with a space after the colon."
            )
        entries = self.value if isinstance(self.value, dict) else {}
        if allowed is not None:
            typed, entries = entries, {}
            for name, entry in typed.items():
                if (key := name.lower().replace("_", "-")) not in allowed:
                    raise entry.error(f"unknown key '{entry.key}'. {suggest(key, allowed)}")
                if key in entries:
                    raise entry.repeats(entries[key])
                entries[key] = entry
        if missing := [key for key in required if key not in entries]:
            raise self.error(f"'{self.key}' lacks the key '{missing[0]}'. Add it.")
        return Keys(entries)

    def choice(self, choices: Collection[str]) -> str:
        if (text := self.text().lower()) not in choices:
            raise self.error(f"'{text}' is no value for '{self.key}'. {suggest(text, choices)}")
        return text

    def flag(self) -> bool:
        return _TRUTH[self.choice(_TRUTH)]

    def number(self) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", self.text()):
            raise self.error(f"'{self.key}' needs a whole number, not '{self.value}'.")
        return int(self.text())

    def code(self) -> str:
        """The name of a question or hazard."""
        if not re.fullmatch(r"[a-z][a-z0-9-]*", code := self.text().lower()):
            raise self.error(f"'{code}' is no code. Use letters, digits and dashes.")
        return code

    def range(self) -> str:
        if not versions.is_range(text := "".join(self.text().split())):
            raise self.error(f"'{self.key}' needs a range, such as \">=7,<20\".")
        return text

    def duration(self) -> timedelta:
        if not (found := _DURATION.fullmatch(self.text())):
            raise self.error(f"'{self.key}' needs a time such as 12h, 7d or 2w.")
        return timedelta(hours=int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0].lower()])

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: entry.plain() for key, entry in self.value.items()}
        if isinstance(self.value, list):
            return [entry.plain() for entry in self.value]
        return self.value


class Keys(dict[str, Entry]):
    """A mapping's entries. A key that is absent reads as empty, or as the default given."""

    def listed(self, key: str) -> list[Entry]:
        return self[key].items() if key in self else []

    def pairs(self, key: str) -> Keys:
        return self[key].mapping() if key in self else Keys()

    def words(self, key: str) -> tuple[str, ...]:
        return tuple(item.text().lower() for item in self.listed(key))

    def text(self, key: str, default: str = "") -> str:
        return self[key].text() if key in self else default

    def flag(self, key: str, default: bool = False) -> bool:
        return self[key].flag() if key in self else default


def read_yaml(data: bytes, path: str) -> Entry:
    if len(data) > MAX_BYTES:
        raise UpgraderError(f"is larger than {MAX_BYTES // 1024} KiB. Split it.", path)
    data = as_utf8(data)
    try:
        documents = YAML(typ="base", pure=True).compose_all(_tabs_as_spaces(data))
        roots = [root for root in documents if not _is_null(root)]
    except YAMLError as error:
        raise _syntax_error(error, data, path) from error
    except (RecursionError, ValueError, OverflowError, AssertionError) as error:
        raise UpgraderError(f"cannot be read as YAML ({error}). Simplify it.", path) from error
    if not roots:
        return Entry("", "the file", path, 1)
    if len(roots) > 1:
        line = roots[1].start_mark.line + 1
        raise UpgraderError("a second document starts here. Give it a file of its own.", path, line)
    return _Converter(path).entry(roots[0], "the file", roots[0].start_mark.line + 1, depth=0)


def _is_null(node: Any) -> bool:
    return node.id == "scalar" and not node.style and node.value in _NULLS


def _tabs_as_spaces(data: bytes) -> bytes:
    """YAML forbids tabs in indentation, but editors insert them and the meaning is plain."""
    return re.sub(rb"(?m)^\t+|(?<=[:-])\t+", lambda tabs: b"  " * len(tabs[0]), data)


def _syntax_error(error: Exception, data: bytes, path: str) -> UpgraderError:
    if (mark := getattr(error, "problem_mark", None)) is None:
        line = data.count(b"\n", 0, getattr(error, "position", 0)) + 1
        return UpgraderError("holds a character that YAML forbids. Save it as UTF-8.", path, line)
    advice = "Check the indentation, and quote values that start with > * @ or {."
    return UpgraderError(f"{getattr(error, 'problem', '')}. {advice}", path, mark.line + 1)


@dataclass
class _Converter:
    path: str
    count: int = 0

    def entry(self, node: Any, key: str, line: int, depth: int) -> Entry:
        self.count += 1
        if self.count > MAX_VALUES or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES} values or {MAX_DEPTH} levels"
            raise UpgraderError(f"expands to more than {limits}. Simplify it.", self.path, line)
        if node.id == "scalar":
            return Entry("" if _is_null(node) else node.value, key, self.path, line)
        if node.id == "sequence":
            items = [self.entry(n, key, n.start_mark.line + 1, depth + 1) for n in node.value]
            return Entry(items, key, self.path, line)
        entries: dict[str, Entry] = {}
        for name, value in node.value:
            at = name.start_mark.line + 1
            if name.id != "scalar":
                raise UpgraderError("a key must be plain text. Quote it.", self.path, at)
            if name.value in entries:
                raise UpgraderError(f"'{name.value}' is given twice. Remove one.", self.path, at)
            entries[name.value] = self.entry(value, name.value, at, depth + 1)
        return Entry(_merged(entries), key, self.path, line)


def _merged(entries: dict[str, Entry]) -> dict[str, Entry]:
    """YAML's `<<: *other` adds the keys that a mapping lacks. In a list, the first one wins."""
    for source in entries.pop("<<").items() if "<<" in entries else ():
        entries |= {key: entry for key, entry in source.mapping().items() if key not in entries}
    return entries
