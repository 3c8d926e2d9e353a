"""What the readers say about a place in a file."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

Span = tuple[int, int]


class Use(Enum):
    VALUE = "value"
    TEST = "comparison"
    CASE = "case label"
    KEY = "table key"


@dataclass(frozen=True)
class Binding:
    """The variable, key or flag that holds or tests a value."""

    name: str
    start: int  # where the value begins, after any quote
    use: Use = Use.VALUE
    operator: str = ""  # of a comparison by order: `<`, `<=`, `>` or `>=`
    name_start: int = -1  # where the name stands, if it is on the value's line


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

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Item(NamedTuple):
    start: int
    header_end: int  # the end of its key, label or condition; `start` if it has none
    end: int


class Layout(Enum):
    VALUES = "values"  # `[3.9, 3.10]`
    ROWS = "rows"  # `[{python: 3.9}, {python: 3.10}]`
    ENTRIES = "entries"  # each has a header: a key, a function's name, a case label
    STATEMENTS = "statements"  # all of them run: lines, steps, the words of a command


@dataclass(frozen=True, eq=False)
class Listing:
    """Things that stand side by side, in whatever syntax."""

    layout: Layout
    items: tuple[Item, ...]
    name: str = ""  # the key or variable that holds them
    editable: bool = True  # an item can be copied or taken out as it stands; an `if` branch cannot
