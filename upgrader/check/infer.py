"""The upgrades that a change makes, as rules: toolkit, from, to, and the scope that it means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Move, read_changes
from upgrader.check.diff import Diff
from upgrader.git.tree import Tree
from upgrader.index.evidence import system_evidence, version_evidence
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.plan.planner import mentions_of
from upgrader.rulebook.rule import Rule, Upgrade, is_action


@dataclass(frozen=True)
class Inferred:
    toolkit: str
    source: str
    to: str
    moves: tuple[Move, ...]

    @property
    def rule(self) -> Rule:
        """For the whole repository."""
        upgrade = Upgrade(self.toolkit, self.to, self.source)
        return Rule(f"{self.toolkit}@{self.source}..{self.to}", (upgrade,))


def infer_upgrades(moves: Iterable[Move]) -> list[Inferred]:
    groups: dict[tuple[str, str, str], list[Move]] = {}
    # The most precise first, so that `libcudnn7` joins 7.6.5.32.
    for move in sorted(moves, key=lambda m: -len(m.old.version + m.new.version)):
        own = (move.new.toolkit, move.old.version, move.new.version)
        groups.setdefault(next((key for key in groups if _joins(move, *key)), own), []).append(move)
    # A build suffix, such as `+cuda12.5`, moves with its package and says nothing of other pins.
    return [
        Inferred(*key, tuple(group))
        for key, group in sorted(groups.items())
        if any(move.old.kind != "build" for move in group)
    ]


def infer_rules(old: Tree, new: Index, catalog: Catalog) -> list[Rule]:
    """One rule for each toolkit, from and to, no wider than the change that `new` holds.

    They lead to edits, so a name that is only read off the text beside a number gives none.
    """
    return [
        _narrowed(each, new, catalog)
        for each in infer_upgrades(read_changes(Diff(old, new), catalog).moves)
        if (toolkit := new.project.rulebook.toolkit(each.toolkit)).has_file or toolkit.path
        if any(move.new.sets_version for move in each.moves)
    ]


def conditions(places: Iterable[Mention], index: Index) -> dict[str, set[str]]:
    """The systems, and what a library is built for, if each of the places tells."""
    settings = [setting_of(mention, index) for mention in places if mention.sets_version]
    return {
        key: set().union(*(setting[key] for setting in settings))
        for key in (settings[0] if settings else ())
        if all(setting.get(key) for setting in settings)
    }


def setting_of(mention: Mention, index: Index) -> dict[str, set[str]]:
    """What a rule's `where` could ask about a place."""
    if is_action(mention.toolkit) or mention.kind == "runner":
        return {}
    setting = {"os": system_evidence(index.project.document(mention.path), mention)[0]}
    if base := index.project.rulebook.toolkit(mention.toolkit).built_for:
        found = version_evidence(
            index, base, mention, lambda m: "." in m.version and m.role is not Role.BUILD
        )
        setting[base] = {versions.series(m.version) for m in found.mentions} if found else set()
    return setting


def _joins(move: Move, toolkit: str, source: str, to: str) -> bool:
    return _is_at(move.old, toolkit, source) and _is_at(move.new, toolkit, to)


def _is_at(mention: Mention, toolkit: str, version: str) -> bool:
    return mention.toolkit == toolkit and versions.compare(mention.version, version) == 0


def _narrowed(upgrade: Inferred, new: Index, catalog: Catalog) -> Rule:
    """With the conditions and paths that it takes to spare the pins that the change spared."""
    spared = [
        mention
        for mention in mentions_of(new, catalog, upgrade.toolkit)
        if mention.sets_version and mention.version and _is_spared(mention, upgrade)
    ]
    where = {}
    for key, values in conditions((m.new for m in upgrade.moves if spared), new).items():
        outside = [m for m in spared if (own := setting_of(m, new).get(key)) and not own & values]
        if outside and len(values) == 1:
            where[key] = min(values)
            spared = [mention for mention in spared if mention not in outside]
    paths = {mention.path for move in upgrade.moves for mention in (move.old, move.new)}
    limited = any(mention.path not in paths for mention in spared)
    return replace(upgrade.rule, where=where, paths=tuple(_globs(paths)) if limited else ())


def _is_spared(mention: Mention, upgrade: Inferred) -> bool:
    is_old = _is_at(mention, upgrade.toolkit, upgrade.source)
    return is_old and not _is_at(mention, upgrade.toolkit, upgrade.to)


def _globs(paths: Iterable[str]) -> Iterator[str]:
    """Patterns that match these files and no others."""
    for path in sorted(paths):
        yield "/" + "".join(f"\\{c}" if c in "\\*?[]" else c for c in path)
