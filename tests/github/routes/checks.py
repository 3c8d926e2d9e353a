from tests.github import shapes
from tests.github.ci import APPS, UNFINISHED, status_and_conclusion
from tests.github.model import stamp
from tests.github.web import REPO, RefusalError, Response, route

RUN = REPO + "/actions/runs/{number}"


@route("GET", REPO + "/commits/{sha}/check-runs", "checks: read")
def check_runs(request, sha):
    project = request.project
    found = [_check_run(project, suite, job) for suite in project.ci.on(sha) for job in suite.jobs]
    return request.page(sorted(found, key=lambda run: (run["name"], run["id"] % 3)), "check_runs")


@route("GET", REPO + "/check-runs/{number}/annotations", "checks: read")
def annotations(request, number):
    rest = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
    rest |= {"path": ".github", "blob_href": request.project.url, "start_line": 1, "end_line": 1}
    found = _job(request.project, number)[1].annotations
    return request.page([rest | {"annotation_level": level, "message": m} for level, m in found])


@route("GET", REPO + "/commits/{sha}/status", "statuses: read")
def combined_status(request, sha):
    project = request.project
    found = [
        shapes.ids(each.id)
        | shapes.links(f"{request.hub.url}/ci/{each.id}", "target avatar")
        | shapes.times(request.hub)
        | {"context": each.context, "state": each.state, "description": each.description}
        for each in project.ci.statuses
        if each.sha == sha
    ]
    states = {each["state"] for each in found}
    state = (
        "failure"
        if states & {"error", "failure"}
        else "success"
        if states == {"success"}
        else "pending"
    )
    rest = shapes.links(f"{project.api}/commits/{sha}", "commit")
    return request.page(
        found, "statuses", state=state, sha=sha, repository=shapes.repository(project), **rest
    )


@route("GET", REPO + "/actions/runs", "actions: read")
def runs(request):
    wanted = request.query.get("head_sha")
    found = [s for s in request.project.ci.suites if s.workflow and wanted in (None, s.sha)]
    return request.page([_workflow_run(request.project, s) for s in found[::-1]], "workflow_runs")


@route("GET", RUN, "actions: read")
def run(request, number):
    return _workflow_run(request.project, _run(request.project, number))


@route("GET", RUN + "/jobs", "actions: read")
def jobs(request, number):
    suite = _run(request.project, number)
    return request.page([_actions_job(request.project, suite, job) for job in suite.jobs], "jobs")


@route("POST", RUN + "/rerun-failed-jobs", "actions: write")
def rerun(request, number):
    suite = _run(request.project, number)
    if suite.result in UNFINISHED:
        raise RefusalError(403, "This workflow is already running")
    if (request.hub.now() - suite.updated).days > 30:
        raise RefusalError(
            403, "Unable to retry this workflow run because it was created over a month ago"
        )
    suite.attempt += 1
    request.project.ci.finish(
        suite, {j.name: j if j.result == "success" else "queued" for j in suite.jobs}
    )
    return Response(201, {})


@route("GET", REPO + "/actions/jobs/{number}", "actions: read")
def job(request, number):
    return _actions_job(request.project, *_job(request.project, number))


@route("GET", REPO + "/actions/jobs/{number}/logs", "actions: read")
def log_address(request, number):
    if _job(request.project, number)[1].log is None:
        raise RefusalError(410, "Gone")
    return Response(
        302, headers={"Location": f"{request.hub.url}/logs/{request.project.name}/{number}"}
    )


@route("GET", "/logs/{owner}/{repo}/{number}", needs=None)
def log(request, number):
    if "Authorization" in request.headers:  # as GitHub's storage host does
        raise RefusalError(403, "Server failed to authenticate the request.")
    return Response(200, _job(request.project, number)[1].log.encode("utf-8-sig"))


def _run(project, number):
    return next(suite for suite in project.ci.suites if suite.run_id == int(number))


def _job(project, number):
    return project.ci.jobs[int(number)]


def _common(project, suite, job):
    return {
        **shapes.ids(job.id),
        **status_and_conclusion(job.result),
        "name": job.name,
        "head_sha": suite.sha,
        "html_url": f"{project.url}/actions/runs/{suite.run_id}/job/{job.id}",
        "started_at": stamp(job.started),
        "completed_at": stamp(job.completed),
    }


def _check_run(project, suite, job):
    url, hub = f"{project.api}/check-runs/{job.id}", project.hub
    app = (
        shapes.ids(APPS.get(suite.app, 1))
        | shapes.links(hub.url, "external html")
        | shapes.times(hub)
    )
    app |= {"slug": suite.app, "name": suite.app, "owner": shapes.user(hub, "github")}
    output = {"title": job.title, "summary": None, "text": None, "annotations_url": url}
    return _common(project, suite, job) | {
        **shapes.links(url, "details"),
        "external_id": None,
        "check_suite": {"id": suite.id},
        "app": app | {"description": None, "permissions": {}, "events": []},
        "output": output | {"annotations_count": len(job.annotations)},
        "pull_requests": [],
    }


def _actions_job(project, suite, job):
    steps = [
        {"name": name, "number": number} | status_and_conclusion(result)
        for number, (name, result) in enumerate(job.steps.items(), 1)
    ]
    return _common(project, suite, job) | {
        **shapes.links(f"{project.api}/actions/jobs/{job.id}", "run check_run"),
        **dict.fromkeys(("runner_id", "runner_name", "runner_group_id", "runner_group_name")),
        "run_id": suite.run_id,
        "workflow_name": None,
        "head_branch": None,
        "labels": [],
        "created_at": stamp(job.started),
        "steps": steps,
    }


def _workflow_run(project, suite):
    related = "jobs logs check_suite cancel rerun artifacts workflow"
    name = suite.workflow.rpartition("/")[2]
    calls = [f"{project.name}/.github/workflows/{file}@{suite.sha}" for file in suite.calls]
    return {
        **shapes.ids(suite.run_id),
        **shapes.links(f"{project.api}/actions/runs/{suite.run_id}", related),
        **shapes.times(project.hub),
        **status_and_conclusion(suite.result),
        **dict.fromkeys(("repository", "head_repository"), shapes.repository(project)),
        "name": name,
        "display_title": name,
        "path": suite.workflow,
        "event": suite.event,
        "head_sha": suite.sha,
        "head_branch": None,
        "head_commit": None,
        "pull_requests": [],
        "run_number": 1,
        "run_attempt": suite.attempt,
        "workflow_id": shapes.user_id(name),
        "check_suite_id": suite.id,
        "html_url": f"{project.url}/actions/runs/{suite.run_id}",
        "referenced_workflows": [{"path": path, "sha": suite.sha} for path in calls],
    }
