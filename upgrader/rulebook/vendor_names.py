"""The key `vendor-names` of a toolkit file: how one thing is named in each range of versions.

The bundled ones are in `rules/vendor-names/`. docs/vendor-names.md describes the form.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from upgrader import versions
from upgrader.data import RULES_DIR
from upgrader.errors import suggest
from upgrader.rulebook.bundled import read_bundled
from upgrader.rulebook.compatibility import all_wanted
from upgrader.rulebook.located import Entry, Keys
from upgrader.syntax.lines import REFERENCE

NAME_KEYS = ("parts", "reads", "kinds", "forms", "code", "ask")
FORM_KEYS = ("for", "text", "unverified")
RELEASE = "release."  # before a key of the release data

_NUMBERS = r"\d{1,5}(?:\.\d{1,5}){0,3}"
_FIELDS = {
    "version": _NUMBERS,
    "major": r"\d{1,2}",
    "minor": r"\d{1,2}",
    "patch": r"\d{1,3}",
    "packed": r"\d{5,6}",
}
_TOKEN = re.compile(r"\{[^{}]*\}|\([^()]*\)|.", re.DOTALL)
_CHOICE = re.compile(r"\([^()]*\)")
_OF_OTHER = re.compile(rf"[a-z][a-z0-9-]*\.(?:{'|'.join(_FIELDS)})")
_WILDCARD = r"[^\s\"';,]{0,120}?"
_MOST_WILDCARDS, _MOST_CHOICES, _LONGEST = 2, 6, 300


@dataclass(frozen=True, eq=False)
class Template:
    """Text with `{fields}`, where `*` stands for part of a word and `(a|b)` for a choice."""

    text: str
    parts: Mapping[str, str]  # what each field that keeps its text can be

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(self.text)

    @cached_property
    def fields(self) -> list[str]:
        return [token[1:-1] for token in self.tokens if token[0] == "{" and len(token) > 1]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """It has a group for each part and for `{version}`. It matches whole words only."""
        start = r"(?<![\d.])" if self.text[0] == "{" else r"(?<!\w)(?<!\w-)"
        end = r"(?!(?<=\d)\.?\d|(?<=[a-z\d])[a-z])"
        body = "".join(map(self._expression, self.tokens))
        return re.compile(start + body + end, re.ASCII | re.IGNORECASE)

    def _expression(self, token: str) -> str:
        field = token[1:-1]
        if len(token) == 1:
            return _WILDCARD if token == "*" else re.escape(token)
        if token[0] == "(":
            options = sorted(field.split("|"), key=len, reverse=True)
            return f"(?:{'|'.join(map(re.escape, options))})"
        if field in self.parts:
            return f"(?P<{field}>{self._expression(self.parts[field])})"
        if field == "version":
            return f"(?P<version>{_NUMBERS})"
        return _FIELDS.get(field) or f"(?:{_NUMBERS}|{REFERENCE.pattern})"


class Form(NamedTuple):
    versions: tuple[str, ...]  # prefixes or ranges; empty for every version
    template: Template | None  # None where only the number changes
    is_unverified: bool = False

    def holds(self, version: str) -> bool:
        return not self.versions or any(versions.matches(version, v) for v in self.versions)

    @property
    def release_keys(self) -> list[str]:
        fields = self.template.fields if self.template else []
        return [field.removeprefix(RELEASE) for field in fields if field.startswith(RELEASE)]


class VendorName(NamedTuple):
    forms: tuple[Form, ...]
    reads: tuple[Template, ...] = ()  # other ways in which the old name may be written
    kinds: tuple[str, ...] = ()  # it applies only to mentions of these kinds; empty for all
    code: str = ""  # with `question`: what is asked if no form holds for the new version
    question: str = ""


def parse_vendor_names(keys: Keys) -> tuple[VendorName, ...]:
    """`keys` are those of a toolkit file."""
    return tuple(map(_vendor_name, keys.listed("vendor-names")))


@cache
def bundled_vendor_names(toolkit: str) -> tuple[VendorName, ...]:
    """Reads one small file, and only for a toolkit that moves."""
    file = RULES_DIR / "vendor-names" / f"{toolkit}.yml"
    if not (toolkit.isalnum() and file.is_file()):
        return ()
    return parse_vendor_names(read_bundled(file).mapping())


def _vendor_name(entry: Entry) -> VendorName:
    keys = entry.mapping(NAME_KEYS)

    parts = dict(map(_part, keys.pairs("parts").values()))
    name = VendorName(
        forms=tuple(_form(item, parts) for item in keys.listed("forms")),
        reads=tuple(_template(item, parts, is_written=False) for item in keys.listed("reads")),
        kinds=keys.words("kinds"),
        code=keys["code"].code() if "code" in keys else "vendor-name",
        question=keys.text("ask"),
    )
    if not (name.reads or name.kinds or any(f.template and not f.release_keys for f in name.forms)):
        raise entry.error("nothing says how the old name is written. Give a 'text' or 'reads'.")
    return name


def _part(entry: Entry) -> tuple[str, str]:
    if not re.fullmatch(r"[a-z]+", entry.key) or entry.key in _FIELDS:
        raise entry.error(f"'{entry.key}' cannot name a part. Use another word, in small letters.")
    if (text := entry.text()) != "*" and not _CHOICE.fullmatch(text):
        raise entry.error(f'the part \'{entry.key}\' needs "*" or a choice, as in "(|-dev)".')
    return entry.key, text


def _form(entry: Entry, parts: Mapping[str, str]) -> Form:
    keys = entry.mapping(FORM_KEYS)
    wanted = all_wanted(keys["for"]) if "for" in keys else ()
    template = _template(keys["text"], parts, is_written=True) if "text" in keys else None
    return Form(wanted, template, keys.flag("unverified"))


def _template(entry: Entry, parts: Mapping[str, str], *, is_written: bool) -> Template:
    template = Template(text := entry.text(), parts)
    for field in template.fields:
        is_data = field.startswith(RELEASE)
        if not (
            is_written if is_data else field in {*parts, *_FIELDS} or _OF_OTHER.fullmatch(field)
        ):
            raise entry.error(f"unknown field '{{{field}}}'. {suggest(field, [*parts, *_FIELDS])}")
    if len(template.fields) != len(set(template.fields)):
        raise entry.error(f"'{text}' repeats a field. Write each once.")
    if is_written and (_CHOICE.search(text) or "*" in text):
        raise entry.error(f"'{text}' cannot be written. Name each star and choice under 'parts'.")
    whole = text + "".join(parts.get(field, "") for field in template.fields)
    if (
        whole.count("*") > _MOST_WILDCARDS
        or whole.count("(") > _MOST_CHOICES
        or len(text) > _LONGEST
    ):
        raise entry.error(f"'{text}' is too intricate. Use at most two stars and six choices.")
    return template
