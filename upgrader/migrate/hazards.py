"""What an upgrade may break in a workflow, although every edit is right.

Each hazard compares the workflows before and after the edits, so that only what is new is raised.
"""

import re

from upgrader.catalog.actions import has_old_glibc, oldest_runner
from upgrader.catalog.runners import is_hosted
from upgrader.index.model import Mention
from upgrader.migrate.caches import find_stale_caches
from upgrader.migrate.comparison import Comparison
from upgrader.migrate.images import find_image_hazards
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.moves import Moves
from upgrader.migrate.runs import runs_of

_FIRST_NODE_ON_NEW_GLIBC = 20
_WARNING = re.compile(
    r"(?i)#.*?(?:(?:do not|don't|cannot|can't|never) (?:be )?(?:upgrade|update|bump)"
    r"|(?:requires?|needs?|must use|stay on|stuck on|stuck with) \S*v\d"
    r"|\bv\d[\d.+]* (?:is |are )?(?:required|needed|broken|breaks|fails|does ?n.t|not ))"
)


def find_hazards(ledger: Ledger) -> None:
    """Add to the ledger's hazards and notes, once every edit is decided."""
    moves = Moves(ledger)
    comparison = Comparison(ledger, moves.workflows)
    _find_node_hazards(moves, comparison)
    _find_warnings_in_comments(moves)
    find_image_hazards(comparison)
    find_stale_caches(comparison)


def _find_warnings_in_comments(moves: Moves) -> None:
    """A maintainer who holds a version back often says so on the line, or on the one above."""
    for mention in moves.refs():
        document = moves.ledger.document(mention)
        above = document.line_text(mention.line - 1).strip() if mention.line > 1 else ""
        if _WARNING.search(document.line_text(mention.line)) or _WARNING.match(above):
            reason = "a comment says that this version is held back on purpose"
            remedy = "Put '# upgrader: keep' on the line above, or remove the comment."
            moves.ledger.hazard(mention, "held-back", reason, remedy)


def _find_node_hazards(moves: Moves, comparison: Comparison) -> None:
    ledger = moves.ledger
    newer: dict[tuple[str, str, int], tuple[Mention, int]] = {}
    for mention in moves.refs():
        before, after = moves.manifests(mention)
        if after and after.node > (before.node if before else 0):
            newer |= {move.step.address: (mention, after.node) for move in moves.at(mention)}
    paths = dict.fromkeys(path for path, _, _ in newer)
    asked, on_own_machines = set(), 0
    for run in runs_of(comparison.after, paths, lambda step: step.address in newer):
        (mention, node), host = newer[run.step.address], run.host
        old_glibc = node >= _FIRST_NODE_ON_NEW_GLIBC and has_old_glibc(
            ledger.catalog, host.container
        )
        if old_glibc and host.job not in asked:
            asked.add(host.job)
            reason = (
                f"the action now runs on Node {node}, which cannot start in {host.container}: "
                "it needs glibc 2.28"
            )
            remedy = "Move the job to a newer image, or start the old one with 'docker run'."
            ledger.hazard(mention, "old-glibc", reason, remedy)
        if host.runner and "${{" not in host.runner and not is_hosted(host.runner.strip("[]-'\" ")):
            on_own_machines = max(on_own_machines, node)
    if runner := oldest_runner(ledger.catalog, on_own_machines):
        ledger.note(
            f"Self-hosted runners need version {runner} or newer, since the actions now run on "
            f"Node {on_own_machines}."
        )
