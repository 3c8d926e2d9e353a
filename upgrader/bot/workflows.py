"""What an upgrade does to workflows: which checks it renames, and what no pull request runs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice, product

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from upgrader.bot.triggers import Triggers
from upgrader.git.tree import Tree
from upgrader.index.project import Project
from upgrader.plan.model import FileChange
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.text import as_bytes
from upgrader.syntax.yaml import Node

BOT_WORKFLOW = ".github/workflows/upgrader.yml"  # it may be the very job that is judging
LINT_WORKFLOW = ".github/workflows/upgrader-check.yml"  # it can object, but it tests nothing
MOST_JOBS = 256  # GitHub's limit for a matrix

_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_MATRIX_VALUE = re.compile(r"\$\{\{\s*matrix\.([\w.-]+)\s*\}\}")

Row = Mapping[str, str]


def is_workflow(path: str) -> bool:
    return bool(_WORKFLOW.fullmatch(path))


def renamed_jobs(changes: Iterable[FileChange]) -> dict[str, str]:
    """Check names that the changes end, each with its likeliest successor, or '' for none."""
    files = [
        [_job_names(_root(change.path, data)) for data in (change.old, change.new)]
        for change in changes
        if is_workflow(change.path)
    ]
    remaining = {name for _, new in files for names in new.values() for name in names}
    renamed: dict[str, str] = {}
    for old, new in files:
        of_new_jobs = [name for job in new if job not in old for name in new[job]]
        for job, names in old.items():
            added = [name for name in new.get(job, of_new_jobs) if name not in names]
            for name in (name for name in names if name not in remaining):
                renamed[name] = next(iter(get_close_matches(name, added, 1, 0)), "")
    return renamed


def requirements_to_rename(renamed: Mapping[str, str], required: Iterable[str]) -> list[list[str]]:
    """Pairs of old and new name. A called workflow's checks are named `caller / job`."""
    pairs = []
    for name in required:
        parts = [name] if name in renamed else name.split(" / ")
        new = [renamed.get(part, part) for part in parts]
        if new != parts:
            pairs.append([name, " / ".join(new) if all(new) else ""])
    return sorted(pairs)


def untriggered(changes: Iterable[FileChange]) -> list[str]:
    """Changed workflows that no pull request starts. A called one may have a caller that runs."""
    read = {c.target: Triggers.read(c.new) for c in changes if is_workflow(c.target)}
    return [
        path
        for path, triggers in read.items()
        if triggers.events and not (triggers.may_start or "workflow_call" in triggers.events)
    ]


def triggers_of(tree: Tree) -> dict[str, Triggers]:
    """Of every workflow but the bot's own, by path."""
    files = tree.read([path for path in tree.paths if is_workflow(path) and path != BOT_WORKFLOW])
    return {path: Triggers.read(data) for path, data in files.items() if isinstance(data, bytes)}


def ci_workflows(project: Project) -> list[str]:
    """The names of the workflows that run for the bot's pull requests."""
    found = triggers_of(project.tree).items()
    return sorted({triggers.name or path for path, triggers in found if triggers.may_start})


def plain(node: Node) -> str:
    """A scalar's value, where its `text` has one character a byte and keeps escapes."""
    quote = int(node.style.endswith("quote_scalar"))
    source = node.file.text[node.start - quote : node.end + quote]
    try:
        return str(YAML(typ="base").load(as_bytes(source))).strip()
    except YAMLError:  # then GitHub cannot read the workflow either
        return ""


def _root(path: str, data: bytes) -> Node | None:
    return Document(path, Kind.YAML, data).yaml.get()


def _job_names(root: Node | None) -> dict[str, list[str]]:
    jobs = root and root.get("jobs")
    return {job.name: list(_names(job.name, job.resolved)) for job in jobs.children} if jobs else {}


def _names(job_id: str, job: Node) -> Iterator[str]:
    name = node.text if (node := job.get("name")) else job_id
    matrix = job.get("strategy", "matrix")
    for shown, row in _rows(matrix) if matrix and matrix.is_map else [({}, {})]:
        if _MATRIX_VALUE.search(name):
            yield _filled(name, row)
        else:
            yield f"{name} ({', '.join(shown.values())})" if shown else name


def _filled(name: str, row: Row) -> str:
    return _MATRIX_VALUE.sub(lambda value: row.get(value[1], ""), name)


def _rows(matrix: Node) -> list[tuple[Row, Row]]:
    """Each job's values: those that its default name shows, and all of them."""

    def listed(key: str) -> list[Row]:
        return [_values(item) for item in node.items] if (node := matrix.get(key)) else []

    axes = [axis for axis in matrix.children if axis.name not in ("include", "exclude")]
    choices = [[_values(item, axis.name) for item in axis.resolved.items] for axis in axes]
    rows = [
        {key: value for part in parts for key, value in part.items()}
        for parts in islice(product(*choices), MOST_JOBS * 4 if axes else 0)
    ]
    rows = [row for row in rows if not any(x.items() <= row.items() for x in listed("exclude"))]
    jobs: list[tuple[Row, Row]] = [(row, row) for row in rows]
    for extra in listed("include"):
        fitting = [
            n for n, row in enumerate(rows) if all(row.get(k, v) == v for k, v in extra.items())
        ]
        for n in fitting:
            jobs[n] = (rows[n], {**jobs[n][1], **extra})
        if not fitting:
            jobs.append((extra, extra))
    return jobs


def _values(node: Node, key: str = "", depth: int = 0) -> Row:
    """Scalars by their dotted path."""
    if not node.is_map or depth > 3:  # an alias can lead in a circle
        return {key: node.text}
    parts = (_values(n.resolved, f"{key}.{n.name}".lstrip("."), depth + 1) for n in node.children)
    return {path: value for part in parts for path, value in part.items()}
