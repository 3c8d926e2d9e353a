import re
from functools import partial

from tests.github import nodes, shapes
from tests.github.executor import connection, execute
from tests.github.model import ACTIONS_BOT
from tests.github.web import RefusalError, route


@route("POST", "/api/graphql")
def answer(request):
    login = request.token.login
    root = {
        "viewer": {"login": login, "databaseId": shapes.user_id(login)},
        "repository": partial(_repository, request),
        "node": partial(_node, request),
        "search": partial(_search, request),
        "repositoryOwner": partial(_owner, request),
        "markPullRequestReadyForReview": partial(_set_draft, request, False),
        "convertPullRequestToDraft": partial(_set_draft, request, True),
        "enqueuePullRequest": partial(_enqueue, request),
    }
    if _cost(request.json["query"]) > request.hub.most_pulls_per_query:
        return request.hub.too_costly
    return execute(request.json["query"], request.json.get("variables") or {}, root)


def _cost(query):
    """How many pull requests it may return."""
    return sum(map(int, re.findall(r"pullRequests\([^)]*?first: (\d+)", query)))


def _repository(request, owner, name):
    if not (project := request.hub.projects.get(f"{owner}/{name}")):
        raise RefusalError(
            404, f"Could not resolve to a Repository with the name '{owner}/{name}'."
        )
    return nodes.repository(request, project)


def _node(request, id):
    kind, _, name = id.partition("_")
    for project in request.hub.projects.values():
        for thread in (project.pulls | project.issues).values():
            things = {str(each.id): each for each in thread.comments}
            if thing := (things | {f"{project.name}#{thread.number}": thread}).get(name):
                typename = {"PR": "PullRequest", "I": "Issue", "IC": "IssueComment"}[kind]
                edits = partial(connection, nodes.edits(thing))
                return {"__typename": typename, "userContentEdits": edits}
    raise RefusalError(404, f"Could not resolve to a node with the global id of '{id}'")


def _search(request, query, type, first):
    """Only for pull requests that have ended. `head:` matches the start of a branch's name."""
    words = dict(word.split(":") for word in query.split())
    assert (words["is"], words["sort"]) == ("closed", "updated-desc")
    project = request.hub.projects[words["repo"]]
    found = [p for p in project.pulls.values() if p.state != "open"]
    found = [pull for pull in found if pull.branch.startswith(words["head"])]
    found.sort(key=lambda pull: pull.updated, reverse=True)
    return connection(found, partial(nodes.pull_request, request, project), first)


def _owner(request, login):
    def node(project):
        flags = {"isArchived": project.archived, "isFork": project.fork, "isDisabled": False}
        return flags | {"nameWithOwner": project.name, "isEmpty": lambda: not project.heads}

    def repositories(first, after=None, **_):
        return connection(owned, node, first, after=after)

    owned = [p for name, p in request.hub.projects.items() if name.startswith(f"{login}/")]
    return {"repositories": repositories} if owned else None


def _subject(request, given):
    name, number = given["pullRequestId"].removeprefix("PR_").split("#")
    return request.hub.projects[name], request.hub.projects[name].pulls[int(number)]


def _set_draft(request, draft, input):
    request.require("pull-requests: write")
    project, pull = _subject(request, input)
    if draft and not project.has_drafts:
        raise RefusalError(422, "Draft pull requests are not supported in this repository.")
    project.set_draft(pull, draft, request.token.login)
    return {"clientMutationId": None}


def _enqueue(request, input):
    request.require("contents: write")
    project, pull = _subject(request, input)
    if input.get("expectedHeadOid", pull.head) != pull.head:
        raise RefusalError(422, "Head branch was modified. Review and try the merge again.")
    if pull.queued or project.merge_state(pull) not in ("CLEAN", "UNSTABLE"):
        raise RefusalError(422, "Pull request is already queued, or is not mergeable")
    # GITHUB_TOKEN is accepted, but starts no `merge_group` run.
    pull.queued, pull.stalls_queue = True, request.token.login == ACTIONS_BOT
    return {"clientMutationId": None}
