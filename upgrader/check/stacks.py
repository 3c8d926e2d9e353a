"""Versions that are certainly used together, and that the compatibility tables say do not fit."""

from collections.abc import Iterator
from functools import cache

from upgrader import vendor
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.fits import Knowledge, knowledge_of
from upgrader.catalog.patterns import find_patterns
from upgrader.catalog.remedies import remedy_for
from upgrader.catalog.stack import Fit
from upgrader.check.images import base_of, may_have_base
from upgrader.check.model import Finding, place_of
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.index.regions import named_lines
from upgrader.plan.stacks import Stacks
from upgrader.plan.uses import IMAGE
from upgrader.rulebook.compatibility import compatibility_files
from upgrader.rulebook.rule import is_action
from upgrader.syntax.model import Span


def find_misfits(index: Index, catalog: Catalog) -> Iterator[Finding]:
    project = index.project
    knowledge = knowledge_of(project.rulebook, catalog.apart())
    stacks = Stacks(index, knowledge.catalog, _concerned(index, knowledge))
    said = set()
    for pair in knowledge.pairs(stacks.all(trusts_scopes=True)):
        written, table = (pair.own.version, pair.other.version), pair.table
        misfit = knowledge.misfit(pair, *written)
        if misfit is None or misfit.fit is not Fit.NO:
            continue
        own, other = (stacks.mentions[use.site] for use in misfit.uses)
        for at, beside in ((other, own), (own, other)):
            if Role.BUILD in (at.role, beside.role) or not _holds_at(index, beside, at):
                continue
            document = project.document(at.path)
            command = document.text[slice(*document.statement_at(at.start))]
            is_checked = not table.checked or any(find_patterns(table.checked, command))
            if is_checked and (key := (at.path, at.line, misfit.sentence)) not in said:
                said.add(key)
                fix = remedy_for(
                    knowledge, pair, *written, lambda n: project.rulebook.toolkit(n).title
                )
                related = place_of(project, beside) if beside.line != at.line else None
                yield Finding(misfit.code, misfit.sentence, place_of(project, at), related, fix)
            break


def _concerned(index: Index, knowledge: Knowledge) -> dict[str, set[str]]:
    """By toolkit, the files where it is named so close to a table's other side as to be checked."""
    project = index.project

    @cache
    def paths(name: str) -> set[str]:
        if is_action(name):
            return {document.path for document in project.holding([name])}
        return set(index.paths_of(vendor.LISTED.get(name, name)))

    @cache
    def commands(name: str, path: str) -> set[Span]:
        document = project.document(path)
        lines = named_lines(document, project.rulebook.toolkit(name))
        return {document.statement_at(start) for start, _ in lines}

    def may_meet(one: str, other: str, path: str) -> bool:
        if any(is_action(name) or name in vendor.LISTED for name in (one, other)):
            return True
        is_together = not commands(one, path).isdisjoint(commands(other, path))
        return is_together or may_have_base(project.document(path))

    found: dict[str, set[str]] = {}
    for name in {*compatibility_files(), *knowledge.own}:
        for other in {table.other for table in knowledge.of(name).fits} if paths(name) else ():
            both = {path for path in paths(name) & paths(other) if may_meet(name, other, path)}
            for each in (name, other):
                found.setdefault(each, set()).update(both)
    return {name: paths for name, paths in found.items() if paths}


def _holds_at(index: Index, mention: Mention, at: Mention) -> bool:
    """It is in the same command or step, or is the image of that stage or job."""
    document = index.project.document(at.path)
    if mention.path != at.path:
        return False
    if document.statement_at(mention.start) == document.statement_at(at.start):
        return True
    if is_action(mention.toolkit):
        return document.scopes_at(mention.start)[:1] == document.scopes_at(at.start)[:1]
    if mention.toolkit in vendor.LISTED:
        return False
    # An image that only has the name in its tag may have had anything added to it.
    is_plain = (
        mention.kind == IMAGE or index.project.rulebook.toolkit(mention.toolkit).one_per_build
    )
    return is_plain and base_of(index, mention.toolkit, document, at.start) == mention
