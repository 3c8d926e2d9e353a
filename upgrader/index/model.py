"""A mention: one place where a toolkit's version is written."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Role(StrEnum):
    PIN = "pin"
    MEMBER = "list member"  # a pin in a list of versions; only a plan tells the two apart
    SUPPORT = "supported version"  # such as a classifier: it promises, and chooses nothing
    SELECTOR = "selector"
    EXCEPTION = "exception"  # in a list of what to leave out
    BOUND = "bound"
    BUILD = "build suffix"
    REMOVAL = "removal"
    LABEL = "label"
    COMMENT = "comment"
    DOCS = "docs"
    IDENTIFIER = "identifier"
    OUTSIDE = "outside resource"


class Grade(IntEnum):
    """How strongly the names around a number say that it is a toolkit's version."""

    NAMESAKE = 0  # another product bears the name: `cuda-python==12.1`
    UNOWNED = 1  # nothing says whose it is: `version: 12.1`
    DOUBTFUL = 2  # it may be a part with a version of its own: `CUBLAS_VERSION=12.1`
    HINTED = 3  # the toolkit is named nearby, as in the name of the step
    LIKELY = 4  # named with other words, or by the file's name: `clang-tools==12.1`
    SURE = 5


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
    kind: str = ""  # what it is the version of, such as `image`, `download` or a spelling's `kind`
    name: str = ""  # the variable, key or flag that holds or tests it
    found_by: str = ""  # the evidence that it is this toolkit's version
    spelling: str = ""  # the template of a toolkit file that found it, if one did
    is_lost: bool = False  # its variable leads on through more others than are followed
    package: str = ""  # the name that it stands beside, if that may be a package's
    until: str = ""  # the last version that is published under this spelling
    grade: Grade = Grade.SURE
    operator: str = ""  # of a bound, or of a selector that compares by order
    is_spelled: bool = True  # it stands in a name, and not in a variable that may lead to one

    def __hash__(self) -> int:
        return hash((self.path, self.start))

    @property
    def sets_version(self) -> bool:
        return self.role in (Role.PIN, Role.MEMBER)

    @property
    def only_describes(self) -> bool:
        return self.role in (Role.LABEL, Role.COMMENT, Role.DOCS, Role.REMOVAL)
