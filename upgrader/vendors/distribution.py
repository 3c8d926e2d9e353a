"""Packages that are for one Ubuntu release and not for the next."""

from collections.abc import Iterator

from upgrader.index.model import Role
from upgrader.plan.proposal import (
    Outcome,
    Proposal,
    hazard,
)


def check_runner_repositories(proposal: Proposal) -> Iterator[Outcome]:
    """A job that adds packages for its runner's Ubuntu needs those for the next."""
    for runner in proposal.moving("runner-ubuntu"):
        document = proposal.request.document(runner)
        for job in (scope for scope in document.scopes_at(runner.start) if scope.kind == "job"):
            if document.lowered.find("container:", job.start, job.end) >= 0:
                continue
            for named in proposal.request.index.within("ubuntu", document, job.start, job.end):
                is_address = "://" in document.line_text(named.line) and named.role is Role.PIN
                if is_address and proposal.version_after(named) == runner.version:
                    question = (
                        f"This is for Ubuntu {runner.version}, which the job's runner leaves."
                    )
                    yield hazard(
                        named, "runner-packages", question, "Put 'ubuntu' in the rule too."
                    )
