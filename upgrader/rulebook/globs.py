"""Path patterns, with the rules of .gitignore."""

from collections.abc import Callable
from functools import cache

from upgrader.errors import UpgraderError


def glob_matches(globs: tuple[str, ...], path: str) -> bool:
    return bool(globs) and _matcher(globs)(path)


@cache
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # slow to import, and most rules have no globs

    try:
        return cache(GitIgnoreSpec.from_lines(globs).match_file)
    except ValueError as error:
        raise UpgraderError(f"{error}. Write paths as in .gitignore.") from error
