"""Checkboxes in the bot's own text, and who ticked them."""

import re
from urllib.parse import quote, unquote

from upgrader.bot.context import Bot
from upgrader.forge.edits import revisions
from upgrader.forge.github import GitHubForge
from upgrader.report.escape import Markdown

MARK = "<!-- upgrader:box "

_TICKED = re.compile(rf"(?m)^( *[-*] )\[[xX]\]( {MARK}(\S+) -->)")


def box(name: str, is_ticked: bool = False) -> Markdown:
    return Markdown(f"- [{'x' if is_ticked else ' '}] {MARK}{quote(name, '')} -->")


def ticked(text: str) -> list[str]:
    return list(dict.fromkeys(unquote(found[3]) for found in _TICKED.finditer(text)))


def unticked(text: str) -> str:
    return _TICKED.sub(r"\1[ ]\2", text)


def outsiders(bot: Bot, node_id: str) -> list[str]:
    """Those without write access who may have ticked a box in this text."""
    assert isinstance(bot.forge, GitHubForge)  # no other forge keeps text
    editors = []
    for revision in revisions(bot.forge, node_id):
        if revision.mine or (MARK in revision.text and not ticked(revision.text)):
            break
        editors.append(revision.editor)
    return [name for name in dict.fromkeys(editors) if not bot.forge.can_write(name)]
