"""The jobs and steps of workflows and composite actions, as they are written."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from upgrader.caching import cached_on_first_argument
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.yaml import Node


def scalar(node: Node | None) -> str:
    """A scalar's lines without their indentation, and without a block's header."""
    if node is None:
        return ""
    lines = node.text.splitlines()[node.style == "block_scalar" :]
    return "\n".join(line.strip() for line in lines).strip()


def entry(mapping: Node | None, name: str) -> Node | None:
    """An entry as it is written, so an alias stays one. GitHub ignores the case of these keys."""
    children = mapping.children if mapping else []
    return next((child for child in children if child.name.lower() == name.lower()), None)


@dataclass(frozen=True, eq=False)
class Job:
    """A workflow's job, or the `runs:` of a composite action."""

    document: Document
    node: Node
    id: str  # empty for a composite action

    @property
    def text(self) -> str:
        return self.node.text

    @cached_property
    def steps(self) -> list[Step]:
        """A job that calls a reusable workflow is its own single step."""
        nodes = steps.items if (steps := self.node.get("steps")) else [self.node]
        return [Step(self, node, index) for index, node in enumerate(nodes) if node.is_map]


@dataclass(frozen=True, eq=False)
class Step:
    job: Job
    node: Node
    index: int

    @property
    def document(self) -> Document:
        return self.job.document

    @property
    def address(self) -> tuple[str, str, int]:
        """The same before and after a plan's edits, which never add or remove a step."""
        return self.document.path, self.job.id, self.index

    @cached_property
    def uses(self) -> str:
        """What it uses, in lower case and without the ref."""
        return scalar(self.node.get("uses")).partition("@")[0].lower()

    @property
    def script(self) -> str:
        return scalar(self.node.get("run"))

    def input(self, name: str) -> Node | None:
        found = entry(self.node.get("with"), name)
        return found.resolved if found else None


class Workflows:
    """A file is parsed when its jobs are first asked for."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents
        self._jobs: dict[str, list[Job]] = {}

    def jobs(self, path: str) -> list[Job]:
        if path not in self._jobs:
            self._jobs[path] = list(_jobs(self.documents[path])) if path in self.documents else []
        return self._jobs[path]

    def steps(self, path: str) -> list[Step]:
        return [step for job in self.jobs(path) for step in job.steps]

    @cached_on_first_argument
    def holding(self, word: str) -> list[str]:
        """The paths of the YAML files that hold a lower-case word."""
        return [p for p, d in self.documents.items() if d.kind is Kind.YAML and word in d.lowered]

    def called_by(self, step: Step) -> str | None:
        """The path of the repository's own composite action or workflow that a step uses."""
        if not step.uses.startswith("./"):
            return None
        target = scalar(step.node.get("uses"))
        paths = (posixpath.normpath(target + end) for end in ("", "/action.yml", "/action.yaml"))
        return next((path for path in paths if path in self.documents), None)

    def reach(self, path: str) -> list[str]:
        """A file, and all that it calls."""
        paths = [path]
        for caller in paths:
            called = dict.fromkeys(map(self.called_by, self.steps(caller)))
            paths += [callee for callee in called if callee and callee not in paths]
        return paths

    def starting_points(self, path: str) -> list[str]:
        """A file, and all that call it."""
        # Whoever calls a file holds its name or its folder's, so no other file is parsed.
        paths = [path]
        for callee in paths if self.jobs(path) else ():
            name = posixpath.dirname(callee) if "/workflows/" not in callee else callee
            for caller in self.holding(f"./{name}".lower()):
                if caller not in paths and callee in map(self.called_by, self.steps(caller)):
                    paths.append(caller)
        return paths

    def steps_beside(self, step: Step) -> list[Step]:
        """Every step that can take part in the same workflow run."""
        starts = self.starting_points(step.document.path)
        paths = dict.fromkeys(path for start in starts for path in self.reach(start))
        return [other for path in paths for other in self.steps(path)]


def _jobs(document: Document) -> Iterator[Job]:
    if (runs := document.yaml.get("runs")) and runs.get("steps"):
        yield Job(document, runs, "")
    elif (jobs := document.yaml.get("jobs")) and jobs.is_map:
        yield from (Job(document, job.resolved, job.name) for job in jobs.children)
