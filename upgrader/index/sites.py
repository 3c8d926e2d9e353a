"""Sites: the numbers of a file that could be a version, in any notation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from upgrader.syntax.document import Document

_PRERELEASE = (
    r"(?:(?:a|b|rc|alpha|beta|\.(?:dev|post|rc|alpha|beta)|-m)\d+|-(?:rc|alpha|beta|preview|snapshot)(?:\.?\d+)*+)"
    r"(?![\da-z]|\.\d)"
)
# It starts with a digit, so that the search can skip ahead; what stands before is checked after.
_SITE = re.compile(
    r"\d(?<![\d%]\d)(?<!\d\.\d)\d{0,7}+"
    rf"(?:(?P<dotted>(?:\\?\.\d{{1,8}}+(?![a-f][\da-f]{{4}})){{1,4}}+)(?!\.\d)(?P<pre>{_PRERELEASE})?"
    r"|(?P<early>(?:alpha|beta|rc)\d+)|(?P<joined>(?:[-_]\d{1,2}(?!\d|\.\d)){1,2})|(?!\d|\.\d))",
    re.ASCII,
)
# Digits that are part of a word, or of a hash.
_NO_NUMBER = re.compile(r"(?:x|i|arm|amd|aarch|ppc|win|sha|md|utf-?|base|riscv|s|sm_|gfx)$")
_UNIT = re.compile(r" ?[kmgt]i?b\b|e-\d")
_PLATFORMS = ("linux-", "win-", "osx-", "x86_", "x86-", "arm", "amd", "aarch")
_OPEN_CLASS = re.compile(r"\[(?:\^|[._+]|[a-z]-[a-z])*$")
_HEX = re.compile(r"(?=.*[a-f])[\da-f]{7,}")
_ALPHANUMERIC = re.compile(r"[\da-z]*")


class Site(NamedTuple):
    start: int
    end: int  # of the number
    text: str
    suffix: str = ""  # a pre-release's `rc2`

    @property
    def is_dotted(self) -> bool:
        return "." in self.text


def sites(document: Document, start: int, end: int) -> Iterator[Site]:
    text = document.lowered
    for found in _SITE.finditer(text, start, end):
        if _UNIT.match(text, found.end()):
            continue
        if found["dotted"] or found["early"]:
            suffix = found["pre"] or found["early"] or ""
            number = found[0].removesuffix(suffix)
            yield Site(found.start(), found.start() + len(number), number, suffix)
        elif not _is_inside_word(text, *found.span()):
            yield Site(*found.span(), found[0])


def _is_inside_word(text: str, start: int, end: int) -> bool:
    """`cu118`, `12x` and `cu118torch2` hold a version; `x86`, `8gb` and a commit's hash do not."""
    is_class = "-" in text[start:end] and _OPEN_CLASS.search(text, max(0, start - 12), start)
    if is_class or text.endswith(("$", "${"), 0, start):  # `[0-9]`, or a script's argument
        return True
    if text[start:end] in ("32", "64") and text.endswith(_PLATFORMS, 0, start):
        return True
    if not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()):
        return False
    before = _ALPHANUMERIC.match(text[max(0, start - 70) : start][::-1])
    after = _ALPHANUMERIC.match(text, end)
    head, tail = before[0][::-1] if before else "", after[0] if after else ""
    if _HEX.fullmatch(head + text[start:end] + tail) or _NO_NUMBER.fullmatch(head):
        return True
    return not head.strip("v") and tail not in ("", "x")
