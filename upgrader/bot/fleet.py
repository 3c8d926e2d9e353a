"""Many repositories in one run: shared rules, shards, and one result for each."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from upgrader.bot.context import Bot
from upgrader.bot.markers import digest
from upgrader.bot.run import RunResult, run_repository
from upgrader.errors import UpgraderError, explain
from upgrader.forge.model import RateLimitedError
from upgrader.git.tree import MemoryTree, Tree
from upgrader.index.examples import check_own_examples
from upgrader.rulebook.book import RULES_FOLDER, Rulebook
from upgrader.rulebook.rule import Rule
from upgrader.rulebook.settings import SETTINGS_PATHS, load_settings

MOST_SHARDS = 256  # GitHub's limit for a matrix

_SHARED = f"{RULES_FOLDER}(shared)/"


@dataclass(frozen=True)
class Shared:
    """What every repository gets, unless it has a rule of the same id or its own settings."""

    rules: Mapping[str, Rule] = field(default_factory=dict)
    toolkits: Mapping[str, bytes] = field(default_factory=dict)
    settings: Mapping[str, bytes] = field(default_factory=dict)
    name: str = ""  # tells its pull requests from those of another folder of shared rules

    def beneath(self, home: Tree) -> Tree:
        has_settings = any(path in home.paths for path in SETTINGS_PATHS)
        return MemoryTree({**self.toolkits, **({} if has_settings else self.settings)}, home)


@dataclass(frozen=True)
class RepositoryResult:
    name: str
    result: RunResult
    warnings: Sequence[str] = ()


def load_shared(folder: Path) -> Shared:
    """A mistake here would repeat in every repository, so it stops the run before the first."""
    if not folder.is_dir():
        raise UpgraderError(f"'{folder}' is not a folder. Check the path after --shared.")
    files = {_SHARED + f.name: f.read_bytes() for f in sorted(folder.iterdir()) if f.is_file()}
    names = {path: _SHARED + Path(path).name for path in SETTINGS_PATHS}
    settings = {path: files.pop(name) for path, name in names.items() if name in files}
    try:
        book = Rulebook(MemoryTree(files))
        load_settings(MemoryTree(settings))
        check_own_examples(book)
        rules = {rule.id: rule for rule in book.select(())}
    except UpgraderError as error:
        message = str(error).replace(_SHARED, f"{folder}/")
        raise UpgraderError(message.replace(".github/upgrader.", f"{folder}/upgrader.")) from error
    toolkits = {root.path: files[root.path] for _, root in book.own_toolkit_files}
    name = digest(os.environ.get("GITHUB_REPOSITORY", ""), folder.resolve().name)
    return Shared(rules, toolkits, settings, name)


def shards(names: Sequence[str], size: int) -> list[str]:
    total = min(max(-(-len(names) // size), 1), MOST_SHARDS)
    return [f"{number}/{total}" for number in range(1, total + 1)]


def in_shard(name: str, number: int, total: int) -> bool:
    """By name alone, so jobs that list the repositories at different times still agree."""
    return int(sha256(name.lower().encode()).hexdigest(), 16) % total == number - 1


def run_fleet(
    names: Sequence[str],
    open_bot: Callable[[str], AbstractContextManager[Bot]],
    rules: Sequence[str],
    shared: Shared,
    jobs: int,
) -> Iterator[RepositoryResult]:
    """Yields each repository's result as it ends."""
    exhausted: list[str] = []

    def visit(name: str) -> RepositoryResult:
        if exhausted:  # more requests could get the token banned
            return RepositoryResult(name, RunResult(errors=exhausted[:1]))
        try:
            with open_bot(name) as bot:
                return RepositoryResult(name, _run(bot, rules, shared), bot.warnings)
        except Exception as error:
            if isinstance(error, RateLimitedError):
                exhausted.append(str(error))
            return RepositoryResult(name, RunResult(errors=[explain(error)]))

    pool = ThreadPoolExecutor(jobs)
    try:
        for done in as_completed([pool.submit(visit, name) for name in names]):
            yield done.result()
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C must not wait for those not yet begun


def _run(bot: Bot, rules: Sequence[str], shared: Shared) -> RunResult:
    bot.fetch_files(has_other_rules=bool(rules or shared.rules))
    bot.home = shared.beneath(bot.home)
    lent = {name: rule for name, rule in shared.rules.items() if name not in bot.rulebook.rule_ids}
    return run_repository(
        bot, [lent.get(name, name) for name in rules], [*lent.values()], shared.name
    )
