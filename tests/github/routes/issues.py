"""Issues, and the other GraphQL that the dashboard reads."""

from dataclasses import dataclass, field
from datetime import datetime

from tests.github import nodes, shapes
from tests.github.executor import connection
from tests.github.project import check_text
from tests.github.web import REPO, RefusalError, Response, route


@dataclass
class Issue:
    number: int
    title: str
    body: str
    author: str
    created: datetime
    updated: datetime
    state: str = "open"
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    edits: list = field(default_factory=list)


def open_issue(project, title, body, who):
    check_text(title, body)
    now = project.hub.now()
    issue = Issue(next(project.numbers), title, body, who, now, now)
    project.issues[issue.number] = issue
    return issue


@route("POST", REPO + "/issues", "issues: write")
def create(request):
    if not request.project.has_issues:
        raise RefusalError(410, "Issues has been disabled in this repository.")
    given = request.json
    issue = open_issue(request.project, given["title"], given["body"], request.token.login)
    return Response(201, shapes.issue(request.project, issue))


def _issues(request, project, **arguments):
    def node(issue):
        url = f"{project.url}/issues/{issue.number}"
        return {
            "id": f"I_{project.name}#{issue.number}",
            "editor": nodes.edits(issue)[0]["editor"],
            "number": issue.number,
            "url": url,
            "state": issue.state.upper(),
            "body": issue.body,
        }

    request.require("issues: read")
    author = arguments["filterBy"]["createdBy"]
    found = sorted(project.issues.values(), key=lambda issue: (issue.updated, issue.number))
    found = [issue for issue in reversed(found) if issue.author == author]
    return connection(found, node, arguments["first"], after=arguments.get("after"))


def _default_branch(request, project):
    def history(first):
        commits = project.git("rev-list", f"--max-count={first}", project.default).split()
        return connection(commits, lambda sha: nodes.commit(request, project, sha), first)

    return {"target": {"__typename": "Commit", "history": history}}


nodes.REPOSITORY_FIELDS |= {
    "issues": _issues,
    "defaultBranchRef": _default_branch,
    "hasIssuesEnabled": lambda _, project: project.has_issues,
}
