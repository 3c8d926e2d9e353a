"""Keep other people's text as text: in Markdown, in titles and in a CI log."""

import re
from urllib.parse import quote

_GAP = "\u200b"  # a space without width

_CONTROL = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_TOKEN = re.compile(r"\b(?:gh[pousr]_|github_pat_)[\w.-]{20,}|(?<=://)[^\s/@:]*:[^\s/@]+(?=@)")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_REFERENCE = re.compile(r"(#|\bGH-)(?=\d)", re.IGNORECASE)
# Up to the number in `fixes #12`, `Closes: acme/app#12` or `resolved https://…/issues/12`.
_CLOSING = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[: ]*\S*?(?:#|GH-|/issues/|/pull/)(?=\d)"
)
_PUNCTUATION = re.compile(r"[\\`*\[\]|~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=#]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_VERBATIM = re.compile(r"(`[^`]+`|https?://[^\s<>`]*[\w/])")


class Markdown(str):
    """Text that is Markdown already, so a template inserts it as it is."""

    def __html__(self) -> str:
        return self


def text(value: object) -> Markdown:
    """One line that shows the value. Its `code spans` and web addresses stay what they are."""
    if hasattr(type(value), "__html__"):
        return Markdown(value)
    parts = _VERBATIM.split(one_line(value))
    parts[::2] = map(_escaped, parts[::2])
    parts[1::2] = map(_verbatim, parts[1::2])
    return Markdown("".join(parts).replace("``", f"`{_GAP}`"))


def code(value: object) -> Markdown:
    line = _without_marker(one_line(value)) or " "
    ticks = _longer_than_any_ticks(line, 1)
    pad = " " if "`" in line else ""
    return Markdown(f"{ticks}{pad}{line}{pad}{ticks}")


def block(value: object, language: str = "text") -> Markdown:
    """A fenced block. It must start a line of its own."""
    lines = _without_marker(_printable(value)).rstrip("\n")
    fence = _longer_than_any_ticks(lines, 3)
    return Markdown(f"{fence}{language}\n{lines}\n{fence}")


def link(label: object, url: str) -> Markdown:
    if not re.match(r"https?://", url):
        return text(label)
    shown = label if isinstance(label, Markdown) else _escaped(one_line(label))
    return Markdown(f"[{shown}]({quote(_printable(url), safe=':/?#&=%+,;')})")


def title(value: object) -> str:
    """For a title or commit message, which can mention people and close issues."""
    return _CLOSING.sub(rf"\g<0>{_GAP}", _MENTION.sub(f"@{_GAP}", one_line(value)))


def one_line(value: object) -> str:
    return " ".join(_printable(value).split())


def for_log(value: object) -> str:
    """Text that neither a terminal nor the Actions runner takes for a command."""
    return re.sub(r"(?m)^([^\S\n]*:)(?=:)|(#)(?=#\[)", rf"\1\2{_GAP}", _printable(value))


def _printable(value: object) -> str:
    return _TOKEN.sub("***", _CONTROL.sub("", str(value)))


def _escaped(plain: str) -> str:
    plain = _REFERENCE.sub(rf"\1{_GAP}", _MENTION.sub(f"@{_GAP}", plain))
    plain = _LIST_NUMBER.sub(r"\1\\\2", _PUNCTUATION.sub(r"\\\g<0>", plain))
    plain = re.sub(r"!$", r"\\!", plain)  # before a link, it would make an image
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _verbatim(part: str) -> str:
    # After "fixes", the address of an issue would close that issue.
    if part.startswith("`") or re.search(r"/(issues|pull)/|@", part):
        return code(part.strip("`"))
    return f"<{part}>"


def _without_marker(verbatim: str) -> str:
    return verbatim.replace("<!--", f"<{_GAP}!--")


def _longer_than_any_ticks(verbatim: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", verbatim))])
