"""A finding: a place, the place that it is at odds with, and the fix."""

from dataclasses import dataclass

from upgrader.index.model import Mention
from upgrader.index.project import Project
from upgrader.plan.model import Edit
from upgrader.syntax.document import Document


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    start: int  # a byte offset
    excerpt: str

    @classmethod
    def at(cls, document: Document, offset: int) -> Place:
        return cls(document.path, document.line_of(offset), offset, document.excerpt(offset))


@dataclass(frozen=True)
class Finding:
    code: str  # stable; where a plan asks about the same thing, the question's code
    message: str
    place: Place
    related: Place | None  # None if the line contradicts itself or the catalog
    fix: str  # in words
    edits: tuple[Edit, ...] = ()  # only if they are sure


def place_of(project: Project, mention: Mention) -> Place:
    return Place.at(project.document(mention.path), mention.start)


def sentence(reason: str) -> str:
    return reason if reason.endswith((".", "?")) else f"{reason}."
