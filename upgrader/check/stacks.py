"""Versions that are certainly used together, and that the compatibility tables say do not fit."""

from collections.abc import Iterator

from upgrader import vendor
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.fits import Knowledge, knowledge_of
from upgrader.catalog.patterns import find_patterns
from upgrader.catalog.remedies import remedy_for
from upgrader.catalog.stack import Fit
from upgrader.check.images import base_of
from upgrader.check.model import Finding, place_of
from upgrader.index.index import Index
from upgrader.index.model import Mention, Role
from upgrader.plan.stacks import Stacks
from upgrader.plan.uses import IMAGE
from upgrader.rulebook.compatibility import compatibility_files
from upgrader.rulebook.rule import is_action


def find_misfits(index: Index, catalog: Catalog) -> Iterator[Finding]:
    project = index.project
    knowledge = knowledge_of(project.rulebook, catalog.apart())
    stacks = Stacks(index, knowledge.catalog, *_concerned(index, knowledge))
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


def _concerned(index: Index, knowledge: Knowledge) -> tuple[set[str], set[str]]:
    """The toolkits and files where both sides of a table are named."""

    def paths(name: str) -> set[str]:
        if is_action(name):
            return {document.path for document in index.project.holding([name])}
        return set(index.paths_of(vendor.LISTED.get(name, name)))

    toolkits: set[str] = set()
    files: set[str] = set()
    for name in {*compatibility_files(), *knowledge.own}:
        for table in knowledge.of(name).fits if (own := paths(name)) else ():
            both = own & paths(table.other)
            toolkits.update([name, table.other] if both else [])
            files |= both
    return toolkits, files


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
