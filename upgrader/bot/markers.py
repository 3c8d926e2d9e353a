"""The bot's only memory: versioned JSON in an HTML comment, in text that the bot wrote."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from upgrader.errors import UpgraderError

VERSION = 1

_END = "<!-- upgrader:end -->"


@dataclass(frozen=True)
class Marked:
    """A body, split around the bot's part of it."""

    data: Mapping[str, Any]  # empty if there is no marker
    text: str = ""
    before: str = ""
    after: str = ""


def read(kind: str, body: str) -> Marked:
    found = re.search(rf"(?m)^<!-- upgrader:{re.escape(kind)} v(\d+) (\{{.*\}}) -->", body)
    if found and found[1] != str(VERSION):
        raise UpgraderError("a newer upgrader wrote this pull request. Update upgrader.")
    try:
        data = json.loads(found[2]) if found else {}
    except ValueError:
        data = {}
    if not (found and data):
        return Marked({}, before=f"{body}\n\n" if body else "")
    text, _, after = body[found.end() :].partition(_END)
    return Marked(data, text.strip(), body[: found.start()], after)


def write(kind: str, marked: Marked) -> str:
    data = json.dumps(marked.data, sort_keys=True, separators=(",", ":"))
    data = re.sub(r"[<>@#]", lambda sign: f"\\u{ord(sign[0]):04x}", data)
    marker = f"<!-- upgrader:{kind} v{VERSION} {data} -->"
    return f"{marked.before}{marker}\n{marked.text}\n\n{_END}{marked.after}"


def digest(*parts: object) -> str:
    """Blind to white space, which GitHub and its editor change."""
    text = " ".join(" ".join(map(str, parts)).split())
    return sha256(text.encode(errors="replace")).hexdigest()[:12]
