"""The `exclude` rows that a matrix needs once it gains a version."""

from collections.abc import Iterator, Sequence

from upgrader.catalog.stack import Fit
from upgrader.index.model import Mention
from upgrader.plan.conflicts import Conflicts
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, Outcome, Proposal, ask, place
from upgrader.plan.together import copied_keys
from upgrader.plan.uses import site_of
from upgrader.syntax.document import Document
from upgrader.syntax.matrix import Cell
from upgrader.syntax.yaml import Node

CODE = "exclusion"


def exclusions(
    conflicts: Conflicts, proposal: Proposal, outcomes: Sequence[Outcome]
) -> Iterator[Outcome]:
    """They are a question, unless the rule has `carry` or the matrix has the same for the model."""
    added, novel = set(copied_keys(outcomes)), set[Node]()
    needed: dict[tuple[Document, Node], dict[tuple[str, ...], tuple[str, Mention]]] = {}
    for clash in conflicts.clashes(proposal) if added else ():
        found = filter(None, (conflicts.stacks.cell(site_of(each)) for each in clash.mentions))
        # Only values of an axis: a row of `include` cannot be excluded.
        cells = [cell for _, cell in found if not cell.is_included and "." not in cell.key]
        new = [mention for mention in clash.mentions if mention in added]
        if clash.misfit.fit is not Fit.NO or len(cells) < 2 or cells[0].key == cells[1].key:
            continue
        document = proposal.request.document(clash.mentions[0])
        matrix = next(node for node in cells[0].node.ancestors() if node.name == "matrix")
        if new and matrix in cells[1].node.ancestors() and _can_take_rows(matrix):
            conflicts.excluded.add(clash.pair)
            cells.sort(key=lambda cell: cell.node.start)
            row = tuple(_entry(proposal, document, cell) for cell in cells)
            needed.setdefault((document, matrix), {})[row] = clash.misfit.sentence, new[0]
            novel.update([] if _is_left_out(matrix, cells) else [matrix])
    for (document, matrix), rows in needed.items():
        sentences = " ".join(dict.fromkeys(sentence for sentence, _ in rows.values()))
        causes = tuple(mention for _, mention in rows.values())
        at = place(document, matrix.entry_start, matrix.entry_start + 1, causes[0].toolkit)
        edit = _insertion(document, matrix, list(rows))
        yield Change(at, (edit,), f"left out of the matrix: {sentences}", code=CODE, follows=causes)
        if matrix in novel and not proposal.request.rule.carry:
            listed = " and ".join(map(_inline, rows))
            question = f"{sentences} Should the matrix leave out {listed}?"
            answer = "Add 'carry: true' to the rule, or --carry, to have that written."
            yield ask(at, CODE, question, answer)


def _is_left_out(matrix: Node, cells: list[Cell]) -> bool:
    rows, own = matrix.get("exclude"), {cell.node.path[0]: cell.node.text for cell in cells}
    return rows is not None and own in ({c.name: c.text for c in r.children} for r in rows.items)


def _inline(row: tuple[str, ...]) -> str:
    return f"{{{', '.join(row)}}}"


def _can_take_rows(matrix: Node) -> bool:
    rows = next((child for child in matrix.children if child.name == "exclude"), None)
    return not matrix.is_flow and (rows is None or (rows.is_list and bool(rows.children)))


def _entry(proposal: Proposal, document: Document, cell: Cell) -> str:
    """The value is written as in its axis, since `"3.10"` and `3.10` are not the same."""
    node, quote = cell.node, int("quote" in cell.node.style)
    value = proposal.text_after(document, node.start - quote, node.end + quote)
    return f"{node.path[0]}: {value}"


def _insertion(document: Document, matrix: Node, rows: list[tuple[str, ...]]) -> Edit:
    newline = document.newline_at(matrix.start)
    listed = matrix.get("exclude")
    if listed and listed.is_flow:
        end = listed.listing.items[-1].end
        return Edit(document.path, end, end, "".join(f", {_inline(row)}" for row in rows))
    last = (listed or matrix).listing.items[-1]
    indent = " " * len(document.before(last.start))
    is_block = listed is not None and not listed.children[-1].is_flow
    lines = [
        f"{indent}- " + (f"{newline}{indent}  ".join(r) if is_block else _inline(r)) for r in rows
    ]
    if listed is None:
        lines = [f"{indent}exclude:", *(f"  {line}" for line in lines)]
    end = document.line_span(document.line_of(last.end - 1))[1]
    return Edit(document.path, end, end, "".join(newline + line for line in lines))
