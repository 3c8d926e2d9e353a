"""A spelling: a template that looks like the text, such as `libcudnn{major}`."""

import re
from dataclasses import dataclass
from functools import cached_property

from upgrader import versions
from upgrader.errors import suggest
from upgrader.rulebook.located import Entry

# Every field is bounded, and a template holds few, so no spelling can take more than linear time.
_FIELDS = {
    "version": r"\d{1,4}(?:\.\d{1,5}){0,3}",
    "dotted": r"\d{1,4}(?:\.\d{1,5}){1,3}",
    "major": r"\d{1,2}",
    "minor": r"\d{1,2}",
    "patch": r"\d{1,3}",
    "compact": r"\d{2,4}",
    "packed": r"\d{5,6}",
    "codename": "\x01+",  # the toolkit's code names are masked with this before a search
    "variant": r"(?:-[a-z][a-z0-9]{1,11})?",
}
_TOKEN = re.compile(r"\{[^{}]*\}|\([^()]*\)|\*| |.", re.DOTALL)
_WILDCARD = r"[^\s\"'=:,;/\\]{0,60}?"
# Not in the middle of a version, where a commit's hash, as in `6.1.4d510c3a`, is no part of one.
_VERSION_END = r"(?!\d|[a-f][0-9a-f]{5}|\.(?![0-9a-f]{7})\d)"
_OPTIONS = ("kind", "near", "until", "role", "file")
_MOST_WILDCARDS = 2
_LONGEST = 300


@dataclass(frozen=True, eq=False)
class Spelling:
    """`*` stands for part of a word, `(a|b)` for a choice, and a space for any blanks."""

    text: str
    kind: str = ""
    near: str = ""  # a word of the same command or record, for text that names no toolkit
    until: str = ""  # the last version that is published under it
    role: str = ""  # `floor`, `support` or `test`, if it does not choose the version that is used
    file: str = "*"  # a pattern for the names of the files that it holds in

    @cached_property
    def _parts(self) -> tuple[list[str], list[str], list[str]]:
        tokens = _TOKEN.findall(self.text.lower())
        fields = [index for index, token in enumerate(tokens) if token[1:-1] in _FIELDS]
        first, last = (fields[0], fields[-1] + 1) if fields else (len(tokens), len(tokens))
        return tokens[:first], tokens[first:last], tokens[last:]

    @cached_property
    def form(self) -> str:
        """The part that holds the version, from the first field to the last."""
        return "".join(self._parts[1])

    @property
    def is_distinctive(self) -> bool:
        """A package, path or image, as opposed to the toolkit's name with a number after it."""
        return bool(self.kind) or self.text.startswith("/")

    @cached_property
    def fixed_texts(self) -> list[tuple[str, ...]]:
        """A matching line holds one text of each of these choices."""
        return _fixed_texts(self.text.lower())

    def may_match(self, line: str) -> bool:
        return _holds(line, self.fixed_texts)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """For lower-case text. The group `span` holds the version."""
        before, form, after = ("".join(map(_expression, tokens)) for tokens in self._parts)
        edge = _VERSION_END if form else ""
        start = "" if before else r"(?<![\d.])"
        return re.compile(f"{start}{before}(?P<span>{form}){edge}{after}", re.ASCII)


def parse_spelling(entry: Entry) -> Spelling:
    if isinstance(entry.value, str):
        keys = {"text": entry}
    else:
        keys = entry.mapping(("text", *_OPTIONS), required=["text"])
    text = keys["text"].text()
    fields = re.findall(r"\{([^{}]*)\}", text.lower())
    for name in fields:
        if name not in _FIELDS:
            raise entry.error(f"unknown field '{{{name}}}'. {suggest(name, _FIELDS)}")
    if entry.key != "ignore" and set(fields) <= {"patch", "minor"}:
        raise entry.error(f"'{text}' holds no version. Put {{version}} where it stands.")
    if (
        re.sub(r"\([^()]*\*[^()]*\)", "*", text).count("*") > _MOST_WILDCARDS
        or text.count("(") > 5
        or len(text) > _LONGEST
    ):
        raise entry.error(f"'{text}' is too intricate. Use at most two stars and five choices.")
    if len(fields) != len(set(fields)) or "  " in text or "**" in text:
        raise entry.error(f"'{text}' repeats a field, star or space. Write each once.")
    spelling = Spelling(text, **{key: keys[key].text().lower() for key in _OPTIONS if key in keys})
    if spelling.until and not versions.is_version(spelling.until):
        raise entry.error(f"'until' needs a version, not '{spelling.until}'.")
    if "role" in keys:
        keys["role"].choice(("floor", "support", "test"))
    if re.search(r"[*( ]", spelling.form) or not spelling.fixed_texts:
        raise entry.error(f"'{text}' needs fixed text beside its fields, and only that between.")
    return spelling


def _fixed_texts(text: str) -> list[tuple[str, ...]]:
    choices: list[tuple[str, ...]] = [
        (run,) for run in re.split(r"\{[^{}]*\}|\([^()]*\)|[* ]", text)
    ]
    choices += [
        tuple(max(re.split("[* ]", option), key=len) for option in choice.split("|"))
        for choice in re.findall(r"\(([^()]*)\)", text)
    ]
    return sorted((choice for choice in choices if all(choice)), key=lambda c: -min(map(len, c)))


def _holds(line: str, choices: list[tuple[str, ...]]) -> bool:
    for choice in choices:  # plain loops: this is the hottest path of a scan
        for text in choice:
            if text in line:
                break
        else:
            return False
    return True


def _expression(token: str) -> str:
    if token[0] == "{" and token[1:-1] in _FIELDS:
        return f"(?P<{token[1:-1]}>{_FIELDS[token[1:-1]]})"
    if token[0] == "(" and len(token) > 1:
        options = ("".join(map(_expression, option)) for option in token[1:-1].split("|"))
        return f"(?:{'|'.join(options)})"
    return {"*": _WILDCARD, " ": r"[ \t]{1,40}"}.get(token) or re.escape(token)
