from tests.github import shapes
from tests.github.project import check_text
from tests.github.routes.git import workflow_objection
from tests.github.web import REPO, RefusalError, Response, route

PULL = REPO + "/pulls/{number}"

_STATUS = {"A": "added", "D": "removed"}


@route("POST", REPO + "/pulls", "pull-requests: write")
def create(request):
    given, project = request.json, request.project
    text = given["title"], given.get("body", "")
    who, draft = request.token.login, given.get("draft", False)
    pull = project.open_pull(given["head"], given["base"], *text, who, draft=draft)
    return Response(201, shapes.pull(project, pull))


@route("PATCH", PULL, "pull-requests: write")
def edit(request, number):
    given, pull = request.json, request.project.thread(number)
    check_text(given.get("title"), given.get("body"))
    pull.title = given.get("title", pull.title)
    request.project.edit(pull, given.get("body", pull.body), request.token.login)
    pull.updated = request.hub.now()
    if pull.state == "open" and given.get("state") == "closed":
        request.project.close(pull)
    return shapes.pull(request.project, pull)


@route("GET", PULL + "/commits", "pull-requests: read")
def commits(request, number):
    project = request.project
    listed = project.commits(project.thread(number))[:250]
    return request.page([shapes.commit(project, sha) for sha in listed])


@route("GET", PULL + "/files", "pull-requests: read")
def files(request, number):
    rest = dict.fromkeys(("additions", "changes", "deletions"), 0) | {"sha": None}
    rest |= shapes.links(request.project.url, "blob contents raw")
    project, pull = request.project, request.project.thread(number)
    span = f"{pull.base_at_merge or 'refs/heads/' + pull.base}...{pull.head}"

    def file(path, status):
        _, start, hunks = project.git("diff", span, "--", f":(literal){path}").partition("\n@@")
        patch = {"patch": start[1:] + hunks} if hunks else {}
        return {"filename": path, "status": _STATUS.get(status, "modified")} | patch | rest

    return request.page([file(*each) for each in project.files(pull).items()])


@route("POST", PULL + "/requested_reviewers", "pull-requests: write")
def request_review(request, number):
    project, people = request.project, request.json.get("reviewers", [])
    pull = project.thread(number)
    if pull.author in people:
        raise RefusalError(422, "Review cannot be requested from pull request author.")
    if not project.collaborators.keys() >= set(people):
        raise RefusalError(422, "Reviews may only be requested from collaborators.")
    teams = [
        f"{project.name.split('/')[0]}/{team}" for team in request.json.get("team_reviewers", [])
    ]
    pull.reviewers = list(dict.fromkeys(pull.reviewers + people + teams))
    return Response(201, shapes.pull(project, pull))


@route("PUT", PULL + "/merge", "contents: write")
def merge(request, number):
    project, method = request.project, request.json.get("merge_method", "merge")
    pull = project.thread(number)
    rules = project.protection[pull.base]
    if request.json.get("sha", pull.head) != pull.head:
        raise RefusalError(409, "Head branch was modified. Review and try the merge again.")
    if rules.queue:
        raise RefusalError(
            405, "Repository rule violations found\n\nChanges must be made through the merge queue"
        )
    if method not in project.merge_methods.intersection(rules.merge_methods or [method]):
        raise RefusalError(405, f"{method.capitalize()} merges are not allowed on this repository.")
    if project.merge_state(pull) not in ("CLEAN", "UNSTABLE"):
        raise RefusalError(405, "Pull Request is not mergeable")
    for path in project.files(pull):
        if reason := workflow_objection(request.token, path):
            raise RefusalError(403, reason)
    sha = project.merge(pull, method, request.token.login)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}
