"""Actions at odds with their comments, or with each other."""

from collections.abc import Iterator

from upgrader import versions
from upgrader.catalog.actions import action_tags
from upgrader.catalog.catalog import Catalog
from upgrader.check.model import Finding, Place, place_of
from upgrader.index.actions import action_mentions, version_comment
from upgrader.index.model import Mention, Role
from upgrader.index.project import Project
from upgrader.migrate.images import lacks
from upgrader.migrate.runs import runs_of
from upgrader.plan.model import Edit
from upgrader.syntax.workflow import Step, Workflows, scalar

_UPLOAD, _DOWNLOAD = "actions/upload-artifact", "actions/download-artifact"
_SETUP_PYTHON = "actions/setup-python"
_NEW_STORE = 4  # from this major, artifacts lie where older ones cannot see them


def find_action_conflicts(project: Project, catalog: Catalog) -> Iterator[Finding]:
    mentions = [m for m in action_mentions(project, catalog) if m.version and m.role is Role.PIN]
    yield from _wrong_comments(project, catalog, [m for m in mentions if m.kind == "sha"])
    yield from _lost_artifacts(project, [m for m in mentions if m.toolkit in (_UPLOAD, _DOWNLOAD)])


def find_missing_pythons(project: Project, catalog: Catalog) -> Iterator[Finding]:
    workflows = Workflows(project.documents)
    paths = workflows.holding(_SETUP_PYTHON)
    for run in runs_of(workflows, paths, lambda step: step.uses == _SETUP_PYTHON):
        job, asked = run.host.job, run.step.input("python-version")
        runner = job.node.get("runs-on")
        # A condition that only a run decides may be what spares this row.
        for lack in () if run.conditions else lacks(catalog, run):
            if lack.code == "runner-python" and asked and runner:
                yield Finding(
                    lack.code,
                    f"{run.host.runner} has no {lack.what}.",
                    Place.at(job.document, runner.start),
                    Place.at(run.step.document, asked.start),
                    lack.remedy,
                )


def _wrong_comments(project: Project, catalog: Catalog, pins: list[Mention]) -> Iterator[Finding]:
    for pin in pins:
        document = project.document(pin.path)
        if (comment := version_comment(document, pin)) is None:
            continue
        claimed = comment.version
        tags = action_tags(catalog, pin.toolkit)
        sha = document.lowered[pin.start : pin.end]
        is_other_tag = claimed in tags.names and tags.commit(claimed) == sha
        if versions.compare(claimed, pin.version) != 0 and not is_other_tag:
            yield Finding(
                "sha-comment",
                f"This commit is {pin.toolkit} {pin.version}, but its comment says {claimed}.",
                place_of(project, pin),
                None,
                f"Write {pin.version} in the comment, or pin the commit of {claimed}.",
                (Edit(pin.path, *comment.span, pin.version),),
            )


def _is_new(mention: Mention) -> bool:
    return versions.major(mention.version) >= _NEW_STORE


def _lost_artifacts(project: Project, mentions: list[Mention]) -> Iterator[Finding]:
    if len(set(map(_is_new, mentions))) < 2:
        return
    workflows = Workflows(project.documents)
    refs = {
        step.address: mention
        for mention in mentions
        for step in workflows.steps(mention.path)
        if (uses := step.node.get("uses")) and uses.start <= mention.start < uses.end
    }
    for path in dict.fromkeys(m.path for m in mentions if m.toolkit == _DOWNLOAD):
        for step in workflows.steps(path):
            download = refs.get(step.address)
            if download is None or step.uses != _DOWNLOAD or step.input("run-id"):
                continue
            uploads = [refs.get(each.address) for each in _uploads_for(workflows, step)]
            if uploads and all(u and _is_new(u) != _is_new(download) for u in uploads):
                yield from (_lost(project, download, upload) for upload in uploads[:1] if upload)


def _uploads_for(workflows: Workflows, download: Step) -> list[Step]:
    """Those of the same name; if none is written the same, any in the run."""
    uploads = [step for step in workflows.steps_beside(download) if step.uses == _UPLOAD]
    name = scalar(download.input("name"))
    return [step for step in uploads if name and scalar(step.input("name")) == name] or uploads


def _lost(project: Project, download: Mention, upload: Mention) -> Finding:
    older = _UPLOAD if _is_new(download) else _DOWNLOAD
    return Finding(
        "artifact-versions",
        f"download-artifact {download.version} cannot fetch what "
        f"upload-artifact {upload.version} uploads.",
        place_of(project, download),
        place_of(project, upload),
        f"Run 'upgrader apply {older}@v{_NEW_STORE}'.",
    )
