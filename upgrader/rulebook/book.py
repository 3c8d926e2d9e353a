"""Find rules and toolkits: in the repository, among the ready-made ones, in a file, or inline."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from upgrader.caching import cached_on_first_argument
from upgrader.data import RULES_DIR
from upgrader.errors import UpgraderError, suggest
from upgrader.git.encoding import as_utf8
from upgrader.git.tree import Tree, Unreadable
from upgrader.rulebook.bundled import read_bundled
from upgrader.rulebook.located import Entry, read_yaml
from upgrader.rulebook.rule import Mode, Rule, parse_rule
from upgrader.rulebook.toolkit import Toolkit, parse_toolkit, plain_toolkit, toolkit_name

RULES_FOLDER = ".github/upgrades/"
CARRY = "+carry"  # after an inline rule

_SUFFIXES = (".yml", ".yaml", ".json")
_DEFINES_TOOLKIT = re.compile(rb"(?im)^(?:\xef\xbb\xbf)?\{? *[\"']?toolkit[\"']? *:")


class Rulebook:
    """Files are parsed when they are first needed, so a bad rule stops only itself."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._own: set[str] = set()
        paths = [path for path in tree.paths if path.startswith(RULES_FOLDER)]
        self._files = tree.read(path for path in paths if path.lower().endswith(_SUFFIXES))
        self._toolkits: dict[str, Toolkit] = {}

    @cached_property
    def _rule_paths(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for path in sorted(self._files.keys() - self._toolkit_paths):
            if (other := paths.setdefault(_rule_id(path), path)) != path:
                raise UpgraderError(f"has the same id as {other}. Rename one of them.", path)
        return paths

    @cached_property
    def _toolkit_paths(self) -> list[str]:
        files = {path: data for path, data in self._files.items() if isinstance(data, bytes)}
        return [path for path in sorted(files) if _DEFINES_TOOLKIT.search(as_utf8(files[path]))]

    @cached_property
    def own_toolkit_files(self) -> list[tuple[str, Entry]]:
        """The repository's toolkit files, each with the name of its toolkit."""
        return [(toolkit_name(root), root) for root in map(self._read, self._toolkit_paths)]

    @property
    def rule_ids(self) -> list[str]:
        return list(self._rule_paths)

    @cached_property
    def toolkit_names(self) -> list[str]:
        return sorted({*_bundled("toolkits"), *(name for name, _ in self.own_toolkit_files)})

    def select(self, names: Sequence[str]) -> list[Rule]:
        return [self.rule(name) for name in dict.fromkeys(names or self.rule_ids)]

    def rule(self, name: str) -> Rule:
        self._own.add((rule := self._find(name)).id)
        return rule

    def is_own(self, rule: Rule) -> bool:
        """Asked for by name here: not shared by an organisation, or stored in a pull request."""
        return rule.id in self._own

    def _find(self, name: str) -> Rule:
        if name in self._rule_paths:
            return self._parse(name, self._read(self._rule_paths[name]))
        if file := _bundled("").get(name):
            return self._parse(name, read_bundled(file))
        if name.lower().endswith(_SUFFIXES):
            return self._parse(_rule_id(name), self._read(name))
        if is_inline(name):
            return self._inline(name)
        advice = suggest(name, [*self._rule_paths, *_bundled("")])
        raise UpgraderError(f"no rule is called '{name}'. {advice} Inline, write cuda@12.4.")

    def from_data(self, rule_id: str, data: Mapping[str, Any]) -> Rule:
        text = json.dumps(data, ensure_ascii=False)
        return self._parse(rule_id, read_yaml(text.encode(errors="replace"), rule_id))

    def from_file(self, rule_id: str, data: bytes, path: str) -> Rule:
        return self._parse(rule_id, read_yaml(data, path))

    def path_of(self, rule_id: str) -> str | None:
        return self._rule_paths.get(rule_id)

    def toolkit(self, name: str) -> Toolkit:
        if name not in self._toolkits:
            toolkit = _bundled_toolkit(name) if name in _bundled("toolkits") else None
            for own_name, root in self.own_toolkit_files:
                toolkit = parse_toolkit(root, toolkit) if own_name == name else toolkit
            self._toolkits[name] = toolkit or self._without_file(name)
        return self._toolkits[name]

    def _without_file(self, name: str) -> Toolkit:
        """A part of a toolkit, such as `clang-format`, comes from that toolkit's installer."""
        whole, _, part = name.rpartition("-")
        known = self.toolkit(whole) if whole in self.toolkit_names else None
        spellings = known.spellings if known and part in known.qualifiers else ()
        installers = (replace(each, near=name) for each in spellings if each.kind == "repository")
        return replace(plain_toolkit(name), spellings=tuple(installers))

    @cached_property
    def known_toolkits(self) -> list[Toolkit]:
        """Those with a file."""
        return [self.toolkit(name) for name in self.toolkit_names]

    @cached_on_first_argument
    def toolkits_naming(self, word: str) -> list[Toolkit]:
        """Those whose file may hold a word. A search is far quicker than parsing all."""
        own = {name for name, _ in self.own_toolkit_files}
        names = (n for n in self.toolkit_names if n in own or word in _bundled_text(n))
        return list(map(self.toolkit, names))

    def canonical(self, name: str) -> str:
        """`torch` is `pytorch`, and `GOLANG_VERSION`, as people copy it from a file, is `go`."""
        if name in self.toolkit_names or "/" in name or ":" in name:
            return name
        name = re.sub(r"(?<=.)[-_](?:version|ver|v)$", "", name)
        plain = re.sub(r"[-_.]|^lib|-dev$", "", name)
        alike = (each for each in self.toolkit_names if each.replace("-", "") == plain)
        aliased = (each.name for each in self.toolkits_naming(plain) if plain in each.aliases)
        return next(chain(alike, aliased), name)

    def _parse(self, rule_id: str, root: Entry) -> Rule:
        return parse_rule(rule_id, root, self.canonical)

    def _read(self, path: str) -> Entry:
        try:
            data = self._files[path] if path in self._files else Path(path).read_bytes()
        except OSError as error:
            raise UpgraderError(f"{error.strerror}. Check the path of the rule.", path) from error
        if isinstance(data, Unreadable):
            raise UpgraderError(f"cannot be read: {data.reason}.", path)
        return read_yaml(data, path)

    def _inline(self, text: str) -> Rule:
        """`cuda@12.4`, `cuda@11.8..12.4`, or with a mode in front: `drop:python@3.9`."""
        mode, _, upgrade = text.removesuffix(CARRY).partition(":")
        if mode not in list(Mode):
            mode, upgrade = Mode.REPLACE, text.removesuffix(CARRY)
        toolkit, _, wanted = upgrade.rpartition("@")
        source, dots, version = wanted.rpartition("..")
        if dots and mode == Mode.DROP:
            raise UpgraderError(f"mode 'drop' takes one version, as in {toolkit}@{source}.", text)

        def entry(key: str, value: str | dict[str, Entry]) -> Entry:
            return Entry(value, key, text, line=0)

        key = "from" if mode == Mode.DROP else "to"
        keys = {key: entry(key, version)} | ({"from": entry("from", source)} if dots else {})
        root = {
            "upgrade": entry("upgrade", {toolkit: entry(toolkit, keys)}),
            "mode": entry("mode", mode),
            "carry": entry("carry", str(text.endswith(CARRY))),
        }
        prefix = "" if mode == Mode.REPLACE else f"{mode}-"
        return self._parse(_slug(f"{prefix}{toolkit}-{version}").lower(), entry("", root))


def is_inline(name: str) -> bool:
    return "@" in name and not name.lower().endswith(_SUFFIXES)


def _rule_id(path: str) -> str:
    return _slug(PurePosixPath(path.replace("\\", "/")).stem)


def _slug(text: str) -> str:
    """An id that can stand in a branch's name, where `--` comes before the base."""
    return (
        re.sub(r"\.+", ".", re.sub(r"[^\w.]+", "-", text)).strip("-.").removesuffix(".lock")
        or "rule"
    )


@cache
def _bundled(folder: str) -> dict[str, Path]:
    return {file.stem: file for file in sorted((RULES_DIR / folder).glob("*.yml"))}


@cache
def _bundled_text(name: str) -> str:
    return _bundled("toolkits")[name].read_text(encoding="utf-8")


@cache
def _bundled_toolkit(name: str) -> Toolkit:
    return parse_toolkit(read_bundled(_bundled("toolkits")[name]))
