"""The upgrades that a change makes, as rules: toolkit, from, to, and the scope that it means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Changes, Move, read_changes
from upgrader.check.diff import Diff
from upgrader.git.tree import Tree
from upgrader.index.evidence import system_evidence, version_evidence
from upgrader.index.families import families_in
from upgrader.index.index import Index
from upgrader.index.model import Grade, Mention, Role
from upgrader.plan.planner import mentions_of
from upgrader.rulebook.rule import Mode, Rule, Upgrade, is_action

_VALUES = (Role.PIN, Role.MEMBER)


@dataclass(frozen=True)
class Inferred:
    toolkit: str
    source: str
    to: str
    moves: tuple[Move, ...]
    arrivals: tuple[Mention, ...]  # where the change wrote `to`, by a move or on a new line
    mode: Mode

    @property
    def rule(self) -> Rule:
        """For the whole repository."""
        source = self.source if self.mode is Mode.REPLACE else None
        upgrade = Upgrade(self.toolkit, self.to, source)
        return Rule(f"{self.toolkit}@{self.source}..{self.to}", (upgrade,), mode=self.mode)


def infer_rules(old: Tree, new: Index, catalog: Catalog) -> list[Rule]:
    """One rule for each toolkit, from and to, no wider than the change that `new` holds."""
    changes = read_changes(Diff(old, new), catalog)
    return [
        _narrowed(each, new, catalog)
        for each in infer_upgrades(changes, new)
        if (toolkit := new.project.rulebook.toolkit(each.toolkit)).has_file or toolkit.path
        if any(move.new.sets_version for move in each.moves)
    ]


def infer_upgrades(changes: Changes, new: Index) -> list[Inferred]:
    groups: dict[tuple[str, str, str], list[Move]] = {}
    # The most precise first, so that `libcudnn7` joins 7.6.5.32.
    for move in sorted(changes.moves, key=lambda m: -len(m.old.version + m.new.version)):
        own = (move.new.toolkit, move.old.version, move.new.version)
        groups.setdefault(next((key for key in groups if _joins(move, *key)), own), []).append(move)
    return [
        Inferred(
            toolkit,
            source,
            to,
            tuple(moves),
            tuple(m for m in changes.written if _arrives(m, toolkit, source, to)),
            Mode.ROTATE if all(_rotates(move, new) for move in moves) else Mode.REPLACE,
        )
        for (toolkit, source, to), moves in sorted(groups.items())
        if any(_is_upgrade(move) for move in moves)
    ]


def _is_upgrade(move: Move) -> bool:
    """Other moves, such as that of a label or an unnamed number, only go along with these."""
    return all(
        m.role in (*_VALUES, Role.BOUND) and m.grade >= Grade.LIKELY for m in (move.old, move.new)
    )


def conditions(upgrade: Inferred, new: Index) -> dict[str, set[str]]:
    """What the places that moved say of their system, and of what they are built for."""
    found: dict[str, set[str]] = {}
    for mention in (m for m in upgrade.arrivals if m.role in _VALUES):
        for key, values in setting_of(mention, new).items():
            found.setdefault(key, set()).update(values)
    return {key: values for key, values in found.items() if values}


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


def _arrives(mention: Mention, toolkit: str, source: str, to: str) -> bool:
    """`libcudnn7` does not tell 7.4 from 7.1."""
    return _is_at(mention, toolkit, to) and not versions.within(source, mention.version)


def _rotates(move: Move, new: Index) -> bool:
    """`[3.8, 3.9]` to `[3.9, 3.10]` drops one version and adds another."""
    old, to = move.old.version, move.new.version
    return any(
        versions.compare(old, other) < 0 and versions.compare(other, to) < 0
        for other in listed_with(move.new, new)
    )


def listed_with(mention: Mention, index: Index) -> list[str]:
    """The versions in the lists that a mention is a member of."""
    if is_action(mention.toolkit):
        return []
    pins = [m for m in index.in_file(mention.toolkit, mention.path) if m.sets_version]
    return [
        version
        for family in families_in(index.project.document(mention.path), pins)
        if family.is_list and any(member.key == mention for member in family.members)
        for version in family.versions
    ]


def _narrowed(upgrade: Inferred, new: Index, catalog: Catalog) -> Rule:
    """With the conditions and paths that it takes to spare the pins that the change spared."""
    spared = [
        mention
        for mention in mentions_of(new, catalog, upgrade.toolkit)
        if mention.role in _VALUES and mention.version and _is_spared(mention, upgrade)
    ]
    where = {}
    for key, values in conditions(upgrade, new).items() if spared else ():
        outside = [m for m in spared if (own := setting_of(m, new).get(key)) and not own & values]
        is_told = all(setting_of(move.new, new).get(key) for move in upgrade.moves)
        if outside and is_told and len(values) == 1:
            where[key] = min(values)
            spared = [mention for mention in spared if mention not in outside]
    paths = {mention.path for move in upgrade.moves for mention in (move.old, move.new)}
    limited = upgrade.mode is Mode.ROTATE or any(m.path not in paths for m in spared)
    return replace(upgrade.rule, where=where, paths=tuple(_globs(paths)) if limited else ())


def _is_spared(mention: Mention, upgrade: Inferred) -> bool:
    is_old = _is_at(mention, upgrade.toolkit, upgrade.source)
    return is_old and not _is_at(mention, upgrade.toolkit, upgrade.to)


def _globs(paths: Iterable[str]) -> Iterator[str]:
    """Patterns that match these files and no others."""
    for path in sorted(paths):
        yield "/" + "".join(f"\\{c}" if c in "\\*?[]" else c for c in path)
