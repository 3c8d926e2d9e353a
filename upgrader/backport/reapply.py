"""Make a commit's upgrade again on a branch where picking it conflicts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from upgrader.backport import rules
from upgrader.backport.merge import Stuck, merge_file, only_versions_move, split_lines
from upgrader.backport.model import Carried, Note
from upgrader.backport.renames import renamed, retired_names, still_named
from upgrader.bot.context import Bot
from upgrader.errors import UpgraderError
from upgrader.git.encoding import as_utf8, encoded_like
from upgrader.git.pick import Picked, Sides
from upgrader.git.repository import Commit
from upgrader.git.tree import Executable
from upgrader.plan.reach import kept_by
from upgrader.plan.total import files_of
from upgrader.rulebook.rule import Rule
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, kind_by_content, kind_of
from upgrader.syntax.text import as_bytes, as_text, printable

_PROSE = (".md", ".rst", ".adoc")
_BUILD_FILES = (Kind.DOCKERFILE, Kind.YAML, Kind.SHELL, Kind.LINES, Kind.PROGRAM)
_ABSENT = "the branch has no such file"
_BOTH = "the branch has changed this file too"


@dataclass
class Reapplying:
    """One commit on one branch. What happens is added to `carried`."""

    bot: Bot
    branch: str
    commit: Commit
    rule: Rule | None
    carried: Carried
    _stuck: list[tuple[str, Stuck]] = field(default_factory=list)
    _retired: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def onto(self, head: str, picked: Picked) -> str:
        """The tree after the commit; the pick's own if there is nothing wrong with it."""
        known, ruled = len(self.carried.dropped), self._files_of_rule()
        undone = self._overreach(head, picked, [path for path in ruled if ruled[path]])
        if not (picked.conflicts or undone):
            return picked.tree
        self.carried.reapplied = True
        files = undone | {
            path: self._resolve(path, sides, by_rule=ruled.get(path, False))
            for path, sides in picked.conflicts.items()
            if path not in undone
        }
        if self.carried.conflicts:
            return picked.tree
        tree = self._with(picked.tree, files)
        paths = self._changed_paths()
        self.carried.found |= bool(set(paths) - set(picked.conflicts))
        if self.rule:
            wanted = [rules.given_rule(self.rule, self.branch)]
        else:
            wanted = rules.exact_rules(self.bot, self.commit, head, paths)
        for rule in wanted:
            tree = self.apply(rule, tree)
        self._judge_stuck(tree, ruled)
        self._note_unmoved(tree, [path for path in files if ruled.get(path)])
        if not wanted:  # only an upgrade is still of use when parts of it are missing
            self.carried.conflicts += self.carried.dropped[known:]
        return tree if self.rule else self._follow_names(tree, rename=not wanted)

    def anew(self, head: str, rule: Rule) -> str:
        """The rule and nothing else: any other edit may hold the version that is not wanted."""
        ruled = self._files_of_rule()
        why = "the rule did not make these edits, and they may be for the original's version"
        self.carried.skipped += [Note(p, why) for p in self._changed_paths() if not ruled.get(p)]
        self.carried.found = True
        return self.apply(rule, self.bot.branches.repository.read_commit(head).tree)

    def apply(self, rule: Rule, tree: str) -> str:
        plan = self.bot.plan(rule, tree)
        if self.rule and plan.incomplete:
            raise UpgraderError("a look-up failed, so the backport could lack edits.")
        if self.rule and plan.changes:
            original = self.bot.plan(self.rule, self.commit.parents[0])
            own = rules.own_toolkits(self.rule, self.branch)
            self.carried.conflicts += rules.jumps(plan, original, own)
            self.carried.title = plan.title if own else self.carried.title
        self.carried.plans += [plan] if plan.changes else []
        self.carried.unverified += plan.unverified
        return self._with(tree, files_of(plan.changes))

    def _files_of_rule(self) -> dict[str, bool]:
        """The files that the rule edits, each with whether the commit did just that to it."""
        changes = self.bot.plan(self.rule, self.commit.parents[0]).changes if self.rule else ()
        planned = files_of(changes)
        before, after = self._before_and_after([*planned])
        return {p: after.get(p) == planned[p] for p in planned if after.get(p) != before.get(p)}

    def _before_and_after(self, paths: list[str]) -> tuple[dict[str, bytes], dict[str, bytes]]:
        return self._read(self.commit.parents[0], paths), self._read(self.commit.tree, paths)

    def _overreach(self, head: str, picked: Picked, ruled: list[str]) -> dict[str, bytes | None]:
        """The branch's own files, where a clean pick edits a line that the rule would not.

        The rule's `where` may not hold on the branch, or the new name may not exist there. A file
        that the commit renames, copies or deletes may differ on the branch, or not be there.
        """
        if not (self.rule and ruled):
            return {}
        plan = self.bot.plan(rules.given_rule(self.rule, self.branch), head)
        own, after = self._read(head, ruled), self._read(picked.tree, ruled)
        planned = own | files_of(plan.changes)
        undone: dict[str, bytes | None] = {
            path: own[path]
            for path in (own.keys() & after.keys()) - picked.conflicts.keys()
            if _lines(after[path]) - _lines(own[path]) - _lines(planned[path] or b"")
        }
        old, new = self._before_and_after(ruled)
        moved = old.keys() ^ new.keys()
        if any(path in picked.conflicts or after.get(path) != planned.get(path) for path in moved):
            undone |= {path: own.get(path) for path in moved}
            absent = sorted(old.keys() & moved - own.keys())
            self.carried.skipped += [Note(path, _ABSENT, harmless=True) for path in absent]
        return undone

    def _note_unmoved(self, tree: str, ruled: list[str]) -> None:
        """Lines that the original changed, and that the rule leaves as they are on the branch."""
        ends = (self.commit.parents[0], self.commit.tree, tree)
        before, after, own = (self._read(name, ruled) for name in ends)
        for path in sorted(before.keys() & after.keys() & own.keys()):
            gone, kept = _lines(before[path]) - _lines(after[path]), _kept(path, own[path])
            self.carried.skipped += [
                Note(path, f"the rule does not move `{_shown(line)}` here", n, harmless=n in kept)
                for n, line in enumerate(split_lines(_text(own[path])), 1)
                if line in gone
            ]

    def _resolve(self, path: str, sides: Sides, by_rule: bool) -> bytes | None:
        """A file that the rule will edit anew is merged only to learn where the branch differs."""
        base, ours, theirs = (self._blob(b) for b in (sides.base, sides.ours, sides.theirs))
        if base is not None and theirs is not None and not sides.ours:
            swaps = _is_mendable(path, base) and only_versions_move(_text(base), _text(theirs))
            harmless = by_rule or swaps
            self.carried.skipped.append(Note(path, _ABSENT, harmless=harmless))
            return None
        if base is None or ours is None or theirs is None or not _is_mendable(path, ours):
            self.carried.conflicts.append(Note(path, _BOTH))
            return None
        merged = merge_file(_text(base), _text(ours), _text(theirs), _kept(path, ours))
        self.carried.found |= merged.found
        self._retired[path] = retired_names(_text(base), _text(theirs))
        self._stuck += [(path, stuck) for stuck in merged.stuck]
        if by_rule:
            return ours
        self.carried.conflicts += [Note(path, why, line) for line, why in merged.conflicts]
        self.carried.skipped += [
            Note(path, f"the branch has no place for `{_shown(line)}`", harmless=swap)
            for line, swap in merged.skipped
        ]
        return encoded_like(ours, as_bytes(merged.text))

    def _judge_stuck(self, tree: str, ruled: Mapping[str, bool]) -> None:
        """Lines that neither the merge nor a rule could move."""
        files = self._read(tree, [path for path, _ in self._stuck])
        for path, stuck in self._stuck:
            if path in files and stuck.line not in _lines(files[path]):
                continue
            note = Note(path, printable(stuck.why), stuck.number, stuck.apart)
            harmless = path.endswith(_PROSE) or (ruled.get(path) and not stuck.apart)
            (self.carried.skipped if harmless else self.carried.conflicts).append(note)

    def _follow_names(self, tree: str, *, rename: bool) -> str:
        """In the files that conflicted, the branch's other uses of a name move, or are listed."""
        files = {}
        for path, data in self._read(tree, [*self._retired]).items():
            if not path.endswith(_PROSE):
                text, kept = _text(data), _kept(path, data)
                if rename:
                    text = renamed(text, self._retired[path], kept)
                    files[path] = encoded_like(data, as_bytes(text))
                self.carried.left += [
                    Note(path, f"`{name}` is still here, and the original replaced it", number)
                    for number, name in still_named(text, self._retired[path])
                    if number not in kept
                ]
        return self._with(tree, files)

    def _changed_paths(self) -> list[str]:
        ends = (self.commit.parents[0], self.commit.tree)
        command = ("diff-tree", "-r", "-z", "--name-only", *ends)
        return self.bot.branches.repository.git(*command).split("\0")[:-1]

    def _read(self, name: str, paths: list[str]) -> dict[str, bytes]:
        """Those of the files that the commit or tree has."""
        if not paths:
            return {}
        tree = self.bot.branches.tree(name)
        files = tree.read(sorted(set(paths).intersection(tree.paths)))
        return {
            path: Executable(data) if tree.is_executable(path) else data
            for path, data in files.items()
            if isinstance(data, bytes)
        }

    def _blob(self, blob: str | None) -> bytes | None:
        done = self.bot.branches.repository.attempt("cat-file", "blob", blob) if blob else None
        return done.out if done and not done.status else None

    def _with(self, tree: str, files: Mapping[str, bytes | None]) -> str:
        repository = self.bot.branches.repository
        if not files:
            return tree
        return repository.write_tree(repository.write_commit(tree, [], "step"), files)


def _is_mendable(path: str, data: bytes) -> bool:
    """Program source is git's to merge: lines that stand close there often belong together."""
    kind, data = kind_of(path), as_utf8(data)
    is_build_file = kind is not None and kind_by_content(kind, data) in _BUILD_FILES
    return (is_build_file or path.endswith(_PROSE)) and not Document(path, Kind.LINES, data).refusal


def _kept(path: str, data: bytes) -> frozenset[int]:
    """The lines that the branch marks `# upgrader: keep`."""
    document = Document(path, kind_of(path) or Kind.LINES, data := as_utf8(data))
    lines: Iterable[int] = range(1, data.count(b"\n") + 2) if b"upgrader:" in data else ()
    return frozenset(n for n in lines if kept_by((), document, document.line_span(n)[1]))


def _text(data: bytes) -> str:
    return as_text(as_utf8(data))


def _lines(data: bytes) -> set[str]:
    return set(split_lines(_text(data)))


def _shown(line: str) -> str:
    return printable(line).replace("`", "'").strip()[:100]
