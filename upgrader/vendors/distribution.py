"""Packages that are for one Ubuntu release and not for the next."""

import re

from upgrader import versions
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.syntax.document import Document

_INSTALLING = re.compile(r"\bapt(?:-get)? (?:[^\n;&|]|\\\r?\n)*\Z")
_OTHER_SOURCE = ("deadsnakes", "ppa:", "launchpad")
_COMMAND_REACH = 1500


def check_packages(draft: Draft) -> None:
    if draft.upgrades.keys().isdisjoint(("ubuntu", "python")):
        return
    for path in sorted({m.path for name in ("ubuntu", "python") for m in draft.changes(name)}):
        document = draft.project.document(path)
        if "apt" in document.lowered and not any(
            word in document.lowered for word in _OTHER_SOURCE
        ):
            installed = (
                m for m in draft.index.in_file("python", path) if _is_installed(document, m)
            )
            for package in {m.version: m for m in reversed(list(installed))}.values():
                _check(draft, package)


def check_runner_repositories(draft: Draft) -> None:
    """A job that adds packages for its runner's Ubuntu needs those for the next."""
    for runner in draft.changes("runner-ubuntu"):
        document = draft.document(runner)
        for job in (scope for scope in document.scopes_at(runner.start) if scope.kind == "job"):
            if document.lowered.find("container:", job.start, job.end) >= 0:
                continue
            for named in draft.index.within("ubuntu", document, job.start, job.end):
                is_address = "://" in document.line_text(named.line) and named.role is Role.PIN
                if is_address and draft.version_after(named) == runner.version:
                    question = (
                        f"This is for Ubuntu {runner.version}, which the job's runner leaves."
                    )
                    draft.hazard(
                        named, "runner-packages", question, "Put 'ubuntu' in the rule too."
                    )


def _is_installed(document: Document, mention: Mention) -> bool:
    before = document.lowered[max(0, mention.start - _COMMAND_REACH) : mention.start]
    is_package = mention.role is Role.PIN and before.endswith((" python", "\tpython", "libpython"))
    return is_package and _INSTALLING.search(before) is not None


def _check(draft: Draft, package: Mention) -> None:
    evidence = version_evidence(draft.index, "ubuntu", package, lambda other: "." in other.version)
    system = evidence.mentions[0] if evidence else None
    if system is None or not (draft.changed(system) or draft.changed(package)):
        return
    release, wanted = draft.version_after(system), versions.series(draft.version_after(package))
    offered = draft.catalog.releases("ubuntu").get(release, {}).get("python")
    if offered and wanted not in offered:
        question = f"Ubuntu {release} has no package python{wanted}, only {' and '.join(offered)}."
        remedy = f"Use Python {offered[-1]} here, or add a source that has {wanted}."
        draft.hazard(package, "distribution-package", question, remedy)
