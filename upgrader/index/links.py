"""Which build files name which: a workflow its Dockerfile, a stage the script that it copies."""

import re
from functools import cached_property

from upgrader.index.project import Project
from upgrader.syntax.document import Document

_FILE_ENDINGS = (
    re.compile(r"\.(?:sh|bash|ya?ml|docker|ps1|bat|cmd|cmake|mk|env)(?![\w-])"),
    re.compile(r"erfile[\w.-]{0,80}"),
    re.compile(r"equirements[\w./-]{0,80}\.txt"),
)
_OWN_ACTION = re.compile(r"uses: *[\"']?\./([\w./-]+)")
_PATH_BACKWARDS = re.compile(r"[\w./\\-]*")
# A build that names no Dockerfile takes the one in its context.
_BUILDS_DOCKERFILE = ("build-arg", " build:")
_GIVES_VARIABLES = {
    ".env": ("compose.yml", "compose.yaml", "docker-compose.yml", "docker-compose.yaml"),
    "defaults/main.yml": ("tasks/main.yml",),
    "vars/main.yml": ("tasks/main.yml",),
    "variables.tf": ("main.tf", "locals.tf"),
    "gradle.properties": ("build.gradle", "build.gradle.kts"),
}
_LONGEST_PATH = 200


class Links:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._used: dict[str, list[str]] = {}

    def used_by(self, path: str) -> list[str]:
        if path not in self._used:
            document = self._project.documents.get(path)
            named = {self._resolve(path, name) for name in _names(document)} if document else set()
            named |= self._project.documents.keys() & _read_with(path)
            self._used[path] = sorted(named - {"", path})
        return self._used[path]

    def users_of(self, path: str) -> list[Document]:
        return self._users.get(path, [])

    @cached_property
    def _users(self) -> dict[str, list[Document]]:
        users: dict[str, list[Document]] = {}
        for document in self._project.documents.values():
            for path in self.used_by(document.path):
                users.setdefault(path, []).append(document)
        return users

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """Paths by their last part, their last two, and so on."""
        paths: dict[str, list[str]] = {}
        for path in self._project.documents:
            parts = path.lower().split("/")
            for first in range(len(parts)):
                paths.setdefault("/".join(parts[first:]), []).append(path)
        return paths

    def _resolve(self, user: str, name: str) -> str:
        """The one file that a name can mean: beside its user, from the top, or by its ending."""
        parts = [part for part in name.split("/") if part.strip(".")]
        beside = "/".join([*user.lower().split("/")[:-1], *parts])
        for ending in (beside, *("/".join(parts[first:]) for first in range(len(parts)))):
            if paths := self._by_ending.get(ending):
                shortest = min(paths[:20], key=len)
                return shortest if len(paths) == 1 or len(shortest) == len(ending) else ""
        return ""


def _read_with(path: str) -> set[str]:
    """The files that get this one's variables by their tool's convention, without naming it."""
    ending = next((each for each in _GIVES_VARIABLES if f"/{path}".endswith(f"/{each}")), "")
    return {path.removesuffix(ending) + name for name in _GIVES_VARIABLES.get(ending, ())}


def _names(document: Document) -> set[str]:
    text = document.lowered
    names = {"dockerfile"} if document.holds(_BUILDS_DOCKERFILE) else set()
    names.update(
        f"{found[1]}/action.y{a}ml" for found in _OWN_ACTION.finditer(text) for a in ("", "a")
    )
    for found in (each for ending in _FILE_ENDINGS for each in ending.finditer(text)):
        before = text[max(0, found.start() - _LONGEST_PATH) : found.start()]
        stem = _PATH_BACKWARDS.match(before[::-1])
        names.add((stem[0][::-1] if stem else "").replace("\\", "/") + found[0].rstrip("."))
    return names
