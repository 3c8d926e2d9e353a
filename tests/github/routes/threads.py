"""What pull requests share with issues: comments, labels, assignees and milestones."""

from tests.github import shapes
from tests.github.project import check_text
from tests.github.web import REPO, RefusalError, Response, route

THREAD = REPO + "/issues/{number}"
WRITE = "pull-requests: write"


@route("POST", THREAD + "/comments", WRITE)
def add_comment(request, number):
    thread = request.project.thread(number)
    comment = request.project.comment(thread, request.json["body"], request.token.login)
    return Response(201, shapes.comment(request.project, thread, comment))


@route("PATCH", REPO + "/issues/comments/{number}", WRITE)
def edit_comment(request, number):
    thread, comment = _comment(request.project, number)
    request.project.edit(comment, request.json["body"], request.token.login)
    return shapes.comment(request.project, thread, comment)


@route("DELETE", REPO + "/issues/comments/{number}", WRITE)
def delete_comment(request, number):
    thread, comment = _comment(request.project, number)
    thread.comments.remove(comment)
    return Response(204)


@route("POST", THREAD + "/labels", WRITE)
def add_labels(request, number):
    thread = request.project.thread(number)
    for name in request.json if isinstance(request.json, list) else request.json["labels"]:
        request.project.label(thread, name, request.token.login)
    return [shapes.label(request.project, name) for name in thread.labels]


@route("POST", THREAD + "/assignees", WRITE)
def assign(request, number):
    thread = request.project.thread(number)
    known = [name for name in request.json["assignees"] if name in request.project.collaborators]
    thread.assignees = list(dict.fromkeys(thread.assignees + known))  # others are ignored
    return Response(201, shapes.issue(request.project, thread))


@route("PATCH", THREAD, WRITE)
def edit(request, number):
    thread = request.project.thread(number)
    check_text(request.json.get("title"), request.json.get("body"))
    request.project.edit(thread, request.json.get("body", thread.body), request.token.login)
    for key in request.json.keys() & {"title", "state", "milestone"}:
        setattr(thread, key, request.json[key])
    return shapes.issue(request.project, thread)


def _comment(project, number):
    for thread in (project.pulls | project.issues).values():
        for comment in thread.comments:
            if comment.id == int(number):
                return thread, comment
    raise RefusalError(404, "Not Found")
