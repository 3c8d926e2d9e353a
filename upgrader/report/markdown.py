"""Render pull requests and comments from templates, the repository's own before ours."""

import html
import re
from pathlib import Path
from types import CodeType
from typing import Any

from jinja2 import ChoiceLoader, FileSystemLoader, FunctionLoader, PrefixLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.sandbox import ImmutableSandboxedEnvironment

from upgrader.errors import UpgraderError
from upgrader.git.tree import Tree
from upgrader.plan.model import Decision
from upgrader.report import escape
from upgrader.report.entries import entries
from upgrader.report.grouping import count, group_by_reason

ROOM = 60_000  # of GitHub's 65,536 characters; the rest is for markers

_LIST_LENGTHS = (100, 30, 10, 3, 1)
_MARKS = re.compile(
    r"(?P<code>(?P<ticks>`+).*?(?P=ticks))|\\(?P<literal>.)|\]\((?P<url>[^)]*)\)"
    r"|(?P<entity>&\w+;)|^#+ |\*\*|\[|\u200b"
)
_SHORTENED = "\n\n*Shortened to fit.*"


class _Compiled(BytecodeCache):
    """Compiling takes longer than a small repository's plan, so all repositories share the code.

    The checksum is that of the source, so one repository's own template never serves another.
    """

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


class Templates:
    """Every value is escaped unless a filter of `escape` has made it Markdown."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree, self._folder = tree, folder
        bundled = FileSystemLoader(Path(__file__).parent / "templates")
        self._jinja = ImmutableSandboxedEnvironment(
            loader=ChoiceLoader(
                [PrefixLoader({"default": bundled}), FunctionLoader(self._own), bundled]
            ),
            bytecode_cache=_COMPILED,
            undefined=StrictUndefined,
            finalize=escape.text,
            autoescape=True,  # marks what blocks and macros give, so that it is escaped only once
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._jinja.filters |= {"code": escape.code, "block": escape.block, "link": escape.link}
        self._jinja.filters |= {
            "plural": count,
            "by_reason": _by_reason,
            "entries": entries,
            "sentence": _sentence,
        }

    def render(self, name: str, /, room: int = ROOM, **values: Any) -> str:
        """A template cuts its lists to `limit` items, which shrinks until the text fits."""
        for limit in _LIST_LENGTHS:
            if size(text := self._render(name, limit=limit, **values)) <= room:
                return text
        return _cut(text, room)

    def _render(self, name: str, /, **values: Any) -> str:
        try:
            text = self._jinja.get_template(name).render(values)
        except Exception as error:  # a user's template can raise anything
            path, line = f"{self._folder}/{name}", getattr(error, "lineno", None)
            raise UpgraderError(f"{error}. Correct or remove the template.", path, line) from error
        return re.sub(r"\n{3,}", "\n\n", text).strip()

    def _own(self, name: str) -> str | None:
        if (path := f"{self._folder}/{name}") not in self._tree.paths:
            return None
        data = self._tree.read([path]).get(path)
        return data.decode("utf-8-sig") if isinstance(data, bytes) else None


def as_plain(markdown: str) -> str:
    """Our own Markdown for a terminal: marks dropped, blocks indented, addresses spelled out."""
    lines, fence = [], ""
    for line in markdown.split("\n"):
        if fence:
            lines += [] if line == fence else [f"    {line}"]
            fence = "" if line == fence else fence
        elif found := re.fullmatch(r"(`{3,})\w*", line):
            fence = found[1]
        else:
            lines.append(_MARKS.sub(_unmarked, line))
    return "\n".join(lines)


def _unmarked(mark: re.Match[str]) -> str:
    if mark["url"]:
        return f" <{mark['url']}>"
    return mark["code"] or mark["literal"] or html.unescape(mark["entity"] or "")


def size(text: str) -> int:
    """In bytes, which is at least the length by any way that GitHub may count."""
    return len(text.encode(errors="replace"))


def _by_reason(decisions: list[Decision]) -> list[tuple[str, list[Decision]]]:
    return list(group_by_reason(decisions).items())


def _sentence(text: str) -> str:
    """A capital only for a plain word, since `cuDNN` or a path must stay as it is spelled."""
    text = re.sub(r"^[a-z]+(?= )", lambda word: word[0].capitalize(), text.strip())
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _cut(text: str, room: int) -> str:
    kept = text.encode()[: max(room - size(_SHORTENED), 0)].decode(errors="ignore")
    lines = kept.split("\n")[:-1]
    fence, opened = "", 0
    for number, line in enumerate(lines):
        if not fence and (found := re.match(r"`{3,}", line)):
            fence, opened = found[0], number
        elif line == fence:
            fence = ""
    return "\n".join(lines[:opened] if fence else lines) + _SHORTENED
