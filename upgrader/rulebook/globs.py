"""Path patterns, with the rules of .gitignore."""

import re
from collections.abc import Callable
from functools import cache

lazy from pathspec import GitIgnoreSpec  # slow to import, and most rules have no globs

from upgrader.errors import UpgraderError


def glob_matches(globs: tuple[str, ...], path: str) -> bool:
    return bool(globs) and _matcher(globs)(path)


def glob_for(path: str) -> str:
    """A glob for this one file."""
    glob = re.sub(r"[*?\[\\]", "?", path)
    is_anchored = "/" in path and path[0] not in "!#"
    return glob if is_anchored else f"/{glob}"


def is_valid_glob(glob: str) -> bool:
    try:
        _matcher((glob,))
    except UpgraderError:
        return False
    return True


@cache
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    try:
        return cache(GitIgnoreSpec.from_lines(globs).match_file)
    except (ValueError, re.error) as error:
        raise UpgraderError(f"{error}. Write paths as in .gitignore.") from error
