"""What the readers say about a place in a file."""

from dataclasses import dataclass
from enum import Enum

Span = tuple[int, int]


class Use(Enum):
    VALUE = "value"
    TEST = "comparison"
    BOUND = "bound"
    CASE = "case label"
    KEY = "table key"


@dataclass(frozen=True)
class Listing:
    """A list or array, seen from one of its items."""

    items: tuple[Span, ...]  # with their quotes; in a block list, from the dash
    index: int
    block: bool = False  # one item a line or more, as opposed to `[a, b]` or `(a b)`
    rows: bool = False  # the items are mappings or lists, such as a matrix's `include`
    table: bool = False  # rows outside a matrix, which may be looked up by their version


@dataclass(frozen=True)
class Binding:
    """The variable, key or flag that holds or tests a value."""

    name: str
    start: int  # where the value begins, after any quote
    use: Use = Use.VALUE
    operator: str = ""  # of a bound
    parents: tuple[str, ...] = ()  # enclosing YAML keys, nearest first
    anchor: str = ""
    listing: Listing | None = None


@dataclass(frozen=True)
class Scope:
    kind: str  # case arm, if branch, function, stage, job, step, matrix row, block
    name: str
    start: int
    header_end: int  # the header is the label, condition, name or FROM line
    end: int

    @property
    def is_branch(self) -> bool:
        return self.kind in ("case arm", "if branch")
