"""The migrations that a change skipped when it moved an action."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader.catalog.catalog import Catalog
from upgrader.check.changes import Move
from upgrader.check.fix import in_words
from upgrader.check.model import Finding, place_of, sentence
from upgrader.index.index import Index
from upgrader.migrate.workflows import plan_migrations
from upgrader.plan.model import Verdict
from upgrader.plan.proposal import Request
from upgrader.rulebook.rule import Rule

# No edit answers these questions, so they would stand against a change that is right.
_UNANSWERABLE = ("held-back", "checkout-path", "script-rest-elsewhere", "lone-artifact")


def find_skipped_migrations(
    rule: Rule, moves: list[Move], index: Index, catalog: Catalog
) -> Iterator[Finding]:
    """Plan as if the refs that have moved were about to: what is still to do was skipped."""
    moved = {replace(each.new, version=each.old.version): each.new.version for each in moves}
    plan = plan_migrations(Request(rule, index, catalog), moved)
    due = [
        decision
        for decision in plan.decisions
        if decision.code not in ("", *_UNANSWERABLE)
        and (decision.edits or decision.verdict is Verdict.ASK)
    ]
    # The edits in one file may depend on each other, as an upload's name and its download do.
    in_doubt = {d.mention.path for d in due if d.verdict is Verdict.ASK or d.unverified}
    for decision in due:
        mention = decision.mention
        cause = min(
            (each.new for each in moves),
            key=lambda m: (
                m.path != mention.path,
                m.line > mention.line,
                abs(m.line - mention.line),
            ),
        )
        # The rest of a question's answer speaks of a rule, and there may be none.
        remedy = decision.remedy or decision.answer
        yield Finding(
            decision.code,
            sentence(decision.reason),
            place_of(index.project, mention),
            place_of(index.project, cause),
            in_words(index.project, decision.edits) if decision.edits else remedy,
            () if mention.path in in_doubt else decision.edits,
        )
