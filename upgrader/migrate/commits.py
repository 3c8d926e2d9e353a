"""A pin by commit moves with the version in its comment, if the repository's tags are known."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader.catalog.actions import action_tags
from upgrader.index.commits import COMMIT, CommitPin, commit_pins
from upgrader.index.model import Mention
from upgrader.index.variables import Piece
from upgrader.plan.checksums import is_answered
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Group, Outcome, Proposal, ask, place


def move_commits(proposal: Proposal) -> Iterator[Outcome]:
    moving = {(m.path, m.start): m for m in proposal.moving() if m.kind == COMMIT}
    for path in dict.fromkeys(path for path, _ in moving):
        document = proposal.request.project.document(path)
        for pin in commit_pins(document):
            mention = moving.get((path, pin.comment.span[0]))
            if mention and not is_answered(proposal, Piece(document, *pin.sha)):
                yield from _move(proposal, mention, pin)


def _move(proposal: Proposal, mention: Mention, pin: CommitPin) -> Iterator[Outcome]:
    request, document = proposal.request, proposal.request.document(mention)
    version = proposal.text_after(document, mention.start, mention.end)
    # An Enterprise Server's repository of that name may be another one.
    can_look_up = pin.repository and not request.catalog.enterprise_server
    tags = action_tags(request.catalog, pin.repository, needed=True) if can_look_up else None
    commits, sha = tags.commits if tags else {}, document.lowered[slice(*pin.sha)]
    # The old tag shows how this repository names its tags: `v1.2`, `1.2` or `release-1.2`.
    olds = [tag for tag in commits if commits[tag] == sha and tag.endswith(mention.version)]
    news = [tag.removesuffix(mention.version) + version for tag in olds]
    if commit := next((commits[tag] for tag in news if tag in commits), None):
        here, edit = (
            place(document, *pin.sha, mention.toolkit),
            Edit(mention.path, *pin.sha, commit),
        )
        yield Change(here, (edit,), "the commit of the new tag", follows=(mention,))
        yield Group((mention, here))
        return
    # A new comment beside the old commit would be a lie, so no question may propose it.
    yield replace(proposal.changes[mention], edits=())
    if not (tags and tags.complete):
        answer = "Plan again with a network. Or: " * bool(can_look_up) + ALSO_ANSWER
        question = f"This is pinned by commit. What is the commit of {version}?"
        yield ask(mention, "unknown-release", question, answer)
    elif olds:
        reason = f"{pin.repository} has no tag {news[0]}"
        yield ask(mention, "never-published", reason, "Correct 'to' in the rule.")
    else:
        reason = f"its commit is not that of {mention.version}, so moving it might undo a fix"
        yield ask(mention, "unknown-commit", reason, ALSO_ANSWER)
