"""What the doctor and the Action read about a repository."""

from tests.github import shapes
from tests.github.web import REPO, RefusalError, Response, route


@route("GET", REPO)
def repository(request):
    """Only classic tokens are told their scopes."""
    scopes = request.token.scopes
    headers = {} if scopes is None else {"X-OAuth-Scopes": scopes}
    return Response(200, shapes.repository(request.project), headers)


@route("GET", REPO + "/actions/permissions/workflow", "administration: read")
def workflow_permissions(request):
    allowed = request.project.actions_may_open_pulls
    return {"default_workflow_permissions": "read", "can_approve_pull_request_reviews": allowed}


@route("GET", REPO + "/actions/workflows/{name}", "actions: read")
def workflow(request, name):
    project, path = request.project, f".github/workflows/{name}"
    if not project.read(project.default, path):
        raise RefusalError(404, "Not Found")
    return {
        **shapes.ids(1),
        **shapes.times(request.hub),
        **shapes.links(f"{project.api}/actions/workflows/1", "html badge"),
        "name": name,
        "path": path,
        "state": project.workflow_state,
    }


@route("GET", REPO + "/compare/{span}", "contents: read")
def compare(request, span):
    project, (base, head) = request.project, span.split("...")
    behind, ahead = map(int, project.git("rev-list", "--count", "--left-right", span).split())
    return {
        **shapes.links(f"{project.api}/compare/{span}", "html permalink diff patch"),
        "base_commit": shapes.commit(project, base),
        "merge_base_commit": shapes.commit(project, project.git("merge-base", base, head)),
        "status": "diverged" if behind else "ahead",
        "ahead_by": ahead,
        "behind_by": behind,
        "total_commits": ahead,
        "commits": [shapes.commit(project, head)],
    }
