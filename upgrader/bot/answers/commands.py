"""Read `/upgrader` commands from a comment. Their text is data: nothing in it is run."""

import re
from dataclasses import dataclass

from upgrader.errors import UpgraderError

LONGEST = 500

_COMMAND = re.compile(r"(?im)^ {0,3}/upgrader(?![\w/.-]):?(.*)")
_QUOTED = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|<!--.*?-->")
# What may follow each verb.
_FORMS = {
    "keep": r"(?P<place>.+)?",
    "change": r"(?P<place>.+)?",
    "accept": r"(?P<value>\S+)?",
    "use": r"(?P<value>.+?)(?: at (?P<place>.+)| for (?P<subject>.+))?",
    "to": r"(?P<value>.+?)(?: for (?P<subject>\S+))?",
    "carry": "",
    "rebase": "",
    "recreate": "",
    "ignore": r"(?:this ?)?(?:(?P<value>major|always|dependency)(?: version)?|version)?",
    "help": ".*",
}


class CannotObeyError(UpgraderError):
    """Its message is the reply. Trying again would not help."""


@dataclass(frozen=True)
class Command:
    verb: str  # empty if the line is no command that the bot knows
    line: str  # as it was typed
    value: str = ""
    place: str = ""  # `path` or `path:line`
    subject: str = ""  # the toolkit of `to`, or the text that `use` replaces


def commands_in(comment: str) -> list[Command]:
    if comment.startswith("<!-- upgrader:"):  # the bot's own
        return []
    return [_parse(line.strip()) for line in _COMMAND.findall(_QUOTED.sub("", comment))]


def _parse(line: str) -> Command:
    verb, rest = [*line.split(maxsplit=1), "", ""][:2]
    verb = verb.lower().rstrip(".!") or "help"
    readable = verb in _FORMS and len(line) <= LONGEST and rest.isprintable()
    if not (found := readable and re.fullmatch(_FORMS[verb], rest, re.IGNORECASE)):
        return Command("", line[:LONGEST])
    parts = {name: re.sub(r"^`(.*)`$", r"\1", text) for name, text in found.groupdict("").items()}
    return Command(verb, line, **parts)
