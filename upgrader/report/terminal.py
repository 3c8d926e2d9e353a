"""Print lines, in colour where a person is watching."""

import os
import re
import sys
from collections.abc import Iterable

lazy from rich.console import Console  # slow to import, and of no use in a pipe
lazy from rich.text import Text

from upgrader.report.escape import for_log

Line = list[tuple[str, str]]  # pieces of text, each with a rich style

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def line(text: str = "", style: str = "") -> Line:
    return [(text, style)]


def print_lines(lines: Iterable[Line]) -> None:
    """Control characters from users' files never reach the terminal, nor commands a CI runner."""
    clean = [[(_CONTROL.sub("", text), style) for text, style in each] for each in lines]
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        print(for_log("\n".join("".join(text for text, _ in each) for each in clean)))
        return

    texts = (Text.assemble(*((for_log(text), style) for text, style in each)) for each in clean)
    Console(soft_wrap=True).print(Text("\n").join(texts))
