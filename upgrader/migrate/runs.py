"""Each time that a step runs: once a matrix row, and through composite actions and calls."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count

from upgrader.syntax import expressions
from upgrader.syntax.matrix import Row, matrix_of
from upgrader.syntax.workflow import Job, Step, Workflows, entry, scalar
from upgrader.syntax.yaml import Node

_MOST_LEVELS = 5
_MOST_RUNS = 20_000  # calls and matrices multiply
_SYSTEMS = {"windows": "Windows", "macos": "macOS", "ubuntu": "Linux", "linux": "Linux"}


@dataclass(frozen=True, eq=False)
class JobRun:
    """One row of a job's matrix."""

    job: Job
    row: Row
    index: int
    complete: bool
    inputs: Mapping[str, str]

    def lookup(self, name: str) -> str | None:
        context, _, key = name.partition(".")
        if context == "matrix":
            absent = self.complete and not any(k.startswith(f"{key}.") for k in self.row)
            return self.row.get(key, "" if absent and key else None)
        if context == "inputs":
            return self.inputs.get(key)
        return {"strategy.job-index": str(self.index), "github.job": self.job.id}.get(name)

    @cached_property
    def runner(self) -> str:
        """The labels of `runs-on`, in lower case."""
        return expressions.render(scalar(self.job.node.get("runs-on")), self.lookup).lower()

    @cached_property
    def container(self) -> str:
        node = self.job.node.get("container")
        image = scalar(node.get("image") if node and node.is_map else node)
        if whole := re.fullmatch(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}", image):
            image = self.row.get(f"{whole[1].lower()}.image", image)
        return expressions.render(image, self.lookup)

    @cached_property
    def system(self) -> str | None:
        """The value of `runner.os`, if a label or a container tells it."""
        known = re.sub(r"\$\{\{.*?\}\}", "", self.runner) + " linux" * bool(self.container)
        return next((system for word, system in _SYSTEMS.items() if word in known), None)


@dataclass(frozen=True, eq=False)
class StepRun:
    step: Step
    host: JobRun  # for a composite action's step, the job that uses the action
    inputs: Mapping[str, str]
    conditions: frozenset[str] = field(default_factory=frozenset)  # those that only a run decides

    def render(self, text: str) -> str:
        return expressions.render(text, self.lookup)

    def input(self, name: str) -> str:
        return self.render(scalar(self.step.input(name)))

    def lookup(self, name: str) -> str | None:
        context, _, key = name.partition(".")
        if context == "env":
            return self._variable(key)
        if name == "runner.os":
            return self.host.system
        return self.inputs.get(key) if context == "inputs" else self.host.lookup(name)

    @property
    def environments(self) -> list[Node]:
        """The `env:` mappings that apply, nearest first."""
        job = self.host.job
        holders = (self.step.node.get("env"), job.node.get("env"), job.document.yaml.get("env"))
        return [holder for holder in holders if holder]

    def _variable(self, name: str) -> str | None:
        if name.lower() in _set_while_running(self.host.job.text):
            return None
        found = next(filter(None, (entry(holder, name) for holder in self.environments)), None)
        return expressions.render(scalar(found.resolved), self.host.lookup) if found else None


@cache
def _set_while_running(job: str) -> frozenset[str]:
    lines = (line.lower() for line in job.split("\n") if "GITHUB_ENV" in line.upper())
    return frozenset(name for line in lines for name in re.findall(r"\b(\w+)=", line))


Wanted = Callable[[Step], bool]


def step_runs(workflows: Workflows, path: str, wanted: Wanted) -> list[StepRun]:
    """The runs of the wanted steps, in one run of the workflow at `path`."""
    return list(_Walk(workflows, wanted).jobs(path, {}, frozenset(), _MOST_LEVELS))


def runs_of(workflows: Workflows, paths: Iterable[str], wanted: Wanted) -> list[StepRun]:
    """The runs of the wanted steps, in every workflow that holds or calls one of these files."""
    starts = dict.fromkeys(start for path in paths for start in workflows.starting_points(path))
    return [run for start in starts for run in step_runs(workflows, start, wanted)]


@dataclass(frozen=True)
class _Walk:
    workflows: Workflows
    wanted: Wanted
    _visits: Iterator[int] = field(default_factory=count)
    _leading: dict[Job, list[Step]] = field(default_factory=dict)

    def jobs(
        self, path: str, inputs: Mapping[str, str], conditions: frozenset[str], levels: int
    ) -> Iterator[StepRun]:
        for job in self.workflows.jobs(path):
            if not (steps := self._leading_on(job)):
                continue
            matrix = matrix_of(job)
            for index, row in enumerate(matrix.rows):
                host = JobRun(job, row, index, matrix.complete, inputs)
                if (still_open := _under(job.node, host.lookup, conditions)) is not None:
                    yield from self._steps(
                        [StepRun(s, host, inputs, still_open) for s in steps], levels
                    )

    def _leading_on(self, job: Job) -> list[Step]:
        def leads_on(step: Step) -> bool:
            callee = self.workflows.called_by(step)
            paths = self.workflows.reach(callee) if callee else []
            return any(self.wanted(inner) for path in paths for inner in self.workflows.steps(path))

        if job not in self._leading:
            self._leading[job] = [s for s in job.steps if self.wanted(s) or leads_on(s)]
        return self._leading[job]

    def _steps(self, candidates: list[StepRun], levels: int) -> Iterator[StepRun]:
        for run in candidates:
            if next(self._visits) > _MOST_RUNS:
                return
            if (conditions := _under(run.step.node, run.lookup, run.conditions)) is None:
                continue
            if self.wanted(run.step):
                yield replace(run, conditions=conditions)
            if not levels or not (callee := self.workflows.called_by(run.step)):
                continue
            inputs = self._inputs(run, callee)
            if run.step.node is run.step.job.node:
                yield from self.jobs(callee, inputs, conditions, levels - 1)
                continue
            for action in self.workflows.jobs(callee):
                inner = [StepRun(s, run.host, inputs, conditions) for s in self._leading_on(action)]
                yield from self._steps(inner, levels - 1)

    def _inputs(self, call: StepRun, callee: str) -> dict[str, str]:
        file = self.workflows.documents[callee].yaml
        declared = file.get("inputs") or file.get("on", "workflow_call", "inputs")
        return {
            node.name.lower(): call.render(
                scalar(call.step.input(node.name) or node.get("default"))
            )
            for node in (declared.children if declared else [])
        }


def _under(
    node: Node, lookup: expressions.Lookup, conditions: frozenset[str]
) -> frozenset[str] | None:
    """The conditions still open past a job's or step's `if:`; None if it does not run."""
    condition = " ".join(scalar(node.get("if")).split())
    verdict = expressions.holds(condition, lookup) if condition else True
    return {True: conditions, None: conditions | {condition}, False: None}[verdict]
