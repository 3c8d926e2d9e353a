"""A tree's files as the planner may see them: in UTF-8, and without upgrader's own.

A rule names old versions under `from`, `keep` and `also`. If it could edit itself, a second run
would edit what the first one protected.
"""

import re
from collections.abc import Iterable

from upgrader.errors import UpgraderError
from upgrader.git.encoding import as_utf8
from upgrader.git.tree import Tree, Unreadable
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.located import MAX_BYTES, read_yaml
from upgrader.rulebook.rule import parse_rule
from upgrader.rulebook.toolkit import TOOLKIT_KEYS

_SETTINGS = re.compile(r"(?<!workflows)(^|/)upgrader\.ya?ml$")
_MAY_BE_OWN = re.compile(r"(?i)\.(ya?ml|json)(\.example)?$")
# Cheap tests first: the YAML reader is slow to import and to run.
_KEY = re.compile(rb"""(?:upgrade|migrate|toolkit)["']? *:""")
_DEFINING_KEY = re.compile(
    rb"""(?im)(?:^(?:\xef\xbb\xbf)?[ \t]{0,4}|[{,]\s*)["']?(?:upgrade|migrate|toolkit)["']? *:"""
)


def read_sources(
    tree: Tree, paths: Iterable[str], rulebook: Rulebook
) -> dict[str, bytes | Unreadable]:
    """Like `tree.read`. Rules, toolkits and settings are left out, wherever they are kept."""
    wanted = (p for p in paths if RULES_FOLDER not in p and not _SETTINGS.search(p))
    files: dict[str, bytes | Unreadable] = {}
    for path, data in tree.read(wanted).items():
        if isinstance(data, Unreadable):
            files[path] = data
        elif not _is_rule_or_toolkit(path, text := as_utf8(data), rulebook):
            files[path] = text
    return files


def _is_rule_or_toolkit(path: str, data: bytes, rulebook: Rulebook) -> bool:
    may_be = len(data) <= MAX_BYTES and _MAY_BE_OWN.search(path) and _KEY.search(data.lower())
    if not (may_be and _DEFINING_KEY.search(data)):
        return False
    try:
        root = read_yaml(data, path)
        if "toolkit" in map(str.lower, root.mapping()):
            return len(root.mapping(TOOLKIT_KEYS)) > 1
        parse_rule(path, root, rulebook.canonical)
    except UpgraderError:
        return False
    return True
