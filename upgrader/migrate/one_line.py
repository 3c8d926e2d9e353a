"""Whether the value of an `echo` may have several lines.

`::set-output` took the first line and logged the rest. In `$GITHUB_OUTPUT` a second line fails the
step, or sets another output.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

# Commands that print one line, as workflows commonly call them.
_ONE_LINE = re.compile(
    r"(date|pwd|whoami|hostname|nproc|uname|arch|basename|dirname|realpath|readlink|mktemp|which"
    r"|command -v|id|expr|wc|xargs$|paste -s\S*|tr (-d )?.\\n|(head|tail) -(n ?)?1"
    r"|(sha\d+|md5)sum( [^\s*]+)?$|base64 (-w ?0|--wrap=0)|jq (.* )?(-c|--compact-output)(?!.*\[\])"
    r"|git (rev-parse|describe|merge-base|symbolic-ref|branch --show-current|rev-list .*--count)"
    r"|git (log (-n ?|-)1|show -s) --(pretty=)?(format[=:])?.?(%[hHs]|%[ac][dtnesiI]).?$"
    r"|go env \w+$|(\S+ -m )?pip3? cache dir|(yarn|npm|composer|poetry) config|yarn cache dir"
    r"|pnpm store path|brew --(prefix|cache)|(node|npm|yarn|python3?) (-[vV]|--version)$)(?!\w)"
)
# These print no more lines than they are given.
_FILTER = re.compile(r"(?!.*\\n)(echo|printf|cut|sed|tr|awk|grep|rev|sort|uniq|head|tail)\b", re.S)
_FREE_TEXT = re.compile(r"\$\{\{[^}]*\bgithub\.event\.[\w.]*\.(body|message)\s*\}\}")
_MOST_STEPS = 4  # from a variable to the one that it is set from


def source_of_lines(echo: Node, script: Node, text: str) -> str:
    """The part of the value that may bring several lines; empty if none does.

    `text` is the script as written: in the parsed nodes, `${{ }}` is masked.
    """
    if free_text := _FREE_TEXT.search(text, echo.start_byte, echo.end_byte):
        return free_text[0]
    # Outside double quotes the shell splits a value into words, and echo joins them on one line.
    parts = _find(echo, "string") if _text(echo).startswith("echo") else [echo]
    return next((doubt for part in parts for doubt in _doubts(part, script, _MOST_STEPS)), "")


def _doubts(node: Node, script: Node, steps: int) -> Iterator[str]:
    if node.type == "command_substitution":
        if len(node.named_children) != 1 or not _is_one_line(node.named_children[0], script, steps):
            yield _text(node)
    elif node.type == "variable_name":
        for value in _values(script, node) if steps else ():
            yield from _doubts(value, script, steps - 1)
    else:
        for child in node.named_children:
            yield from _doubts(child, script, steps)


def _is_one_line(statement: Node, script: Node, steps: int) -> bool:
    commands = statement.named_children if statement.type == "pipeline" else [statement]
    for command in map(_text, reversed(commands)):
        if _ONE_LINE.match(command):
            return True
        if not _FILTER.match(command):
            return False
    # Only filters: one line if the first echoes one, rather than reading a file.
    echoes = _text(statement).startswith(("echo", "printf"))
    return echoes and not any(_doubts(statement, script, steps))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _find(node: Node, kind: str) -> Iterator[Node]:
    if node.type == kind:
        yield node
    elif node.type != "command_substitution":
        for child in node.named_children:
            yield from _find(child, kind)


def _values(script: Node, use: Node) -> Iterator[Node]:
    """What the script assigns to the variable before this use."""
    for assignment in _find(script, "variable_assignment"):
        name, value = map(assignment.child_by_field_name, ("name", "value"))
        if name and value and name.text == use.text and assignment.end_byte <= use.start_byte:
            yield value
