"""Packages that are for one Ubuntu release and not for the next."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.proposal import (
    Outcome,
    Proposal,
    hazard,
)
from upgrader.syntax.document import Document

_INSTALLING = re.compile(r"\bapt(?:-get)? (?:[^\n;&|]|\\\r?\n)*\Z")
_OTHER_SOURCE = ("deadsnakes", "ppa:", "launchpad")


def check_packages(proposal: Proposal) -> Iterator[Outcome]:
    for path in sorted(
        {m.path for name in ("ubuntu", "python") for m in proposal.moving(name) if m.sets_version}
    ):
        document = proposal.request.project.document(path)
        if "apt" in document.lowered and not any(
            word in document.lowered for word in _OTHER_SOURCE
        ):
            installed = (
                m
                for m in proposal.request.index.in_file("python", path)
                if _is_installed(document, m)
            )
            for package in {m.version: m for m in reversed(list(installed))}.values():
                yield from _check(proposal, package)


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


def _is_installed(document: Document, mention: Mention) -> bool:
    before = document.lowered[document.statement_at(mention.start)[0] : mention.start]
    is_package = mention.role is Role.PIN and before.endswith((" python", "\tpython", "libpython"))
    return is_package and _INSTALLING.search(before) is not None


def _check(proposal: Proposal, package: Mention) -> Iterator[Outcome]:
    evidence = version_evidence(
        proposal.request.index, "ubuntu", package, lambda other: "." in other.version
    )
    system = evidence.mentions[0] if evidence else None
    if system is None or not (system in proposal.changes or package in proposal.changes):
        return
    release, wanted = (
        proposal.version_after(system),
        versions.series(proposal.version_after(package)),
    )
    offered = proposal.request.catalog.releases("ubuntu").get(release, {}).get("python")
    if offered and wanted not in offered:
        question = f"Ubuntu {release} has no package python{wanted}, only {' and '.join(offered)}."
        remedy = f"Use Python {offered[-1]} here, or add a source that has {wanted}."
        yield hazard(package, "distribution-package", question, remedy)
