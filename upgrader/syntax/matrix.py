"""Expand a job's matrix into its rows, as GitHub does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from upgrader.syntax.document import Document
from upgrader.syntax.workflow import Job, entry, scalar
from upgrader.syntax.yaml import Node

MOST_ROWS = 256  # GitHub's limit
_MOST_LEVELS = 3

Row = dict[str, str]  # by lower-case key; the fields of an object are `axis.field`

_REFERENCE = re.compile(r"\$\{\{\s*(matrix|env)\.([\w-]+)\s*\}\}")


@dataclass(frozen=True)
class Matrix:
    rows: list[Row]
    complete: bool  # False if a part is computed in the run: then a missing key is not empty


@dataclass(frozen=True)
class Cell:
    """One value in a matrix."""

    node: Node
    key: str
    beside: Row  # the whole `include` row, or value of an axis, that it is part of
    is_included: bool

    def is_in(self, row: Row) -> bool:
        return self.beside.items() <= row.items()


def cell_at(document: Document, offset: int) -> Cell | None:
    node = document.yaml.at(offset)
    chain = list(node.ancestors())[::-1] if node else []
    depth = next((at for at, n in enumerate(chain) if n.path[:2] == ("matrix", "strategy")), None)
    if node is None or depth is None or len(chain) < depth + 3:
        return None
    axis, item = chain[depth + 1].name.lower(), chain[depth + 2]
    is_included = axis in ("include", "exclude")
    names = [each.name.lower() for each in chain[depth + 1 + is_included :] if each.key]
    beside = _row(item) if is_included else dict(_cells(axis, item.resolved))
    return Cell(node, ".".join(names), beside, is_included)


def matrix_of(job: Job, copied: Sequence[Cell] = ()) -> Matrix:
    """With `copied`, without the `exclude` rows that name one of those values."""
    node = job.node.get("strategy", "matrix")
    if node is None:
        return Matrix([{}], complete=bool(job.id))
    lists = {child.name.lower(): child.resolved for child in node.children if child.key}
    complete = node.is_map and all(values.is_list for values in lists.values())
    included, excluded = (_rows(lists.pop(key, None)) for key in ("include", "exclude"))
    excluded = [row for row in excluded if not any(c.beside.items() & row.items() for c in copied)]
    axes = [_axis(name, values) for name, values in lists.items()]
    combinations = islice(product(*axes), 16 * MOST_ROWS) if axes else ()
    crossed = [{key: cell[key] for cell in cells for key in cell} for cells in combinations]
    rows = [row for row in crossed if not any(gone.items() <= row.items() for gone in excluded)]
    originals = [(dict(row), row) for row in rows]
    for extra in included:
        fitting = [r for was, r in originals if all(was.get(k, v) == v for k, v in extra.items())]
        for row in fitting:
            row.update(extra)
        rows += [] if fitting else [extra]
    return Matrix(rows[:MOST_ROWS] or [{}, {}], complete)


def literals(job: Job, value: Node) -> list[Node]:
    """Where a value is written: in place, or in the matrix or `env` that it refers to."""
    if (reference := _REFERENCE.fullmatch(scalar(value))) is None:
        return [value]
    context, name = reference.groups()
    if context == "env":
        holders = (job.node.get("env"), job.document.yaml.get("env"))
        return [found for holder in holders if (found := entry(holder, name))][:1]
    if (matrix := job.node.get("strategy", "matrix")) is None:
        return []
    rows = [row for key in ("include", "exclude") if (r := matrix.get(key)) for row in r.items]
    cells = (entry(holder, name) for holder in (matrix, *rows))
    return [item for cell in cells if cell for item in cell.resolved.items]


def _axis(name: str, values: Node) -> list[Row]:
    if values.is_list:
        return [dict(_cells(name, value)) for value in values.items]
    return [{name: f"${{{{ computed.{name}.{which} }}}}"} for which in ("one", "another")]


def _rows(node: Node | None) -> list[Row]:
    return [_row(row) for row in node.items if row.is_map] if node else []


def _row(row: Node) -> Row:
    return dict(cell for n in row.children for cell in _cells(n.name.lower(), n.resolved))


def _cells(name: str, value: Node) -> Iterator[tuple[str, str]]:
    if not value.is_map or name.count(".") > _MOST_LEVELS:
        yield name, scalar(value)
        return
    for field in value.children:
        yield from _cells(f"{name}.{field.name.lower()}", field)
