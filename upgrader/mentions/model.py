"""A mention: one place where a version is written."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    PIN = "pin"
    MEMBER = "list member"
    SELECTOR = "selector"
    BOUND = "bound"
    BUILD = "build suffix"
    LABEL = "label"
    COMMENT = "comment"
    IDENTIFIER = "identifier"
    OUTSIDE = "outside resource"
    UNCLEAR = "unclear"  # a number near the toolkit's name that no spelling or name explains


@dataclass(frozen=True)
class Mention:
    path: str
    line: int
    start: int  # byte offsets of the version as it is written
    end: int
    toolkit: str
    version: str  # dotted, without a `v`: `cu118` gives 11.8; empty if the text names none
    role: Role = Role.PIN
    form: str = "{version}"  # how the span is written, such as `{major}-{minor}`
    kind: str = ""  # the catalog's word for this name, such as `image` or `installer`
    name: str = ""  # the variable, key or flag that holds or tests it
    found_by: str = ""  # the evidence that it is this toolkit's version
    until: str = ""  # the last version that is published under this spelling

    @property
    def sets_version(self) -> bool:
        return self.role in (Role.PIN, Role.MEMBER)

    @property
    def is_spelled(self) -> bool:
        """It stands in the name itself, and not in a variable that leads there."""
        return self.found_by.startswith("spelling")
