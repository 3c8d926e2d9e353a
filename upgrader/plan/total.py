"""The sum of changes that are made one after another: one change for each file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from upgrader.git.tree import Executable, MemoryTree, Tree
from upgrader.plan.model import FileChange


def files_of(changes: Iterable[FileChange]) -> dict[str, bytes | None]:
    """What each path holds after changes that are made at once. None if it is gone."""
    changes = list(changes)
    files: dict[str, bytes | None] = dict.fromkeys(change.path for change in changes)
    for change in (each for each in changes if not each.is_deleted):
        files[change.target] = Executable(change.new) if change.is_executable else change.new
    return files


@dataclass(frozen=True)
class Total:
    present: Mapping[str, FileChange] = field(default_factory=dict)  # by the path it has now
    deleted: tuple[FileChange, ...] = ()

    @property
    def changes(self) -> list[FileChange]:
        return sorted([*self.deleted, *self.present.values()], key=lambda change: change.target)

    def followed_by(self, changes: Iterable[FileChange]) -> Total:
        joined = {change: self._joined(change) for change in changes}
        again = {change.path for change in joined if not change.is_created}
        present = {path: change for path, change in self.present.items() if path not in again}
        present |= {total.target: total for total in joined.values() if not total.is_deleted}
        deleted = (total for total in joined.values() if total.is_deleted and not total.is_created)
        return Total(present, (*self.deleted, *deleted))

    def over(self, tree: Tree) -> MemoryTree:
        """A tree as these changes leave it."""
        files = {path: change.new for path, change in self.present.items()}
        gone = (change.path for change in self.changes if change.new_path or change.is_deleted)
        executable = (path for path, change in self.present.items() if change.is_executable)
        return MemoryTree(files, tree, frozenset(gone), frozenset(executable))

    def _joined(self, change: FileChange) -> FileChange:
        """From the file's first path and content to its last."""
        if change.is_created:
            if (model := self.present.get(change.model)) is None:
                return change
            first = model.from_model
            return replace(change, model=first.path, model_data=first.old)
        first = self.present.get(change.path, change)
        path = change.target if first.is_created else first.path
        return replace(
            first,
            path=path,
            new=change.new,
            new_path="" if change.is_deleted or change.target == path else change.target,
            edits=change.edits if first is change else (),
            is_deleted=change.is_deleted,
            is_executable=first.is_executable or change.is_executable,
        )
