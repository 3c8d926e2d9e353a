"""REST objects, with every field that GitHub's schema requires."""

from zlib import crc32

from tests.github.model import stamp

_USER_LINKS = """avatar events followers following gists html organizations received_events repos
starred subscriptions"""
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare
contents contributors deployments downloads events forks git_commits git_refs git_tags git hooks
issue_comment issue_events issues keys labels languages merges milestones notifications pulls
releases ssh stargazers statuses subscribers subscription svn tags teams trees"""
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size
stargazers_count subscribers_count watchers watchers_count"""
_REPOSITORY_FLAGS = """archived disabled fork has_discussions has_downloads has_pages has_projects
has_wiki private"""


def links(url, names):
    return {"url": url} | {f"{name}_url": f"{url}/{name}" for name in names.split()}


def ids(number):
    return {"id": number, "node_id": f"N_{number}"}


def times(hub, names="created updated"):
    return {f"{name}_at": stamp(hub.now()) for name in names.split()}


def user_id(login):
    return crc32(login.encode()) % 10**8


def user(hub, login):
    kind = "Bot" if login.endswith("[bot]") else "User"
    own = {"login": login, "type": kind, "site_admin": False, "gravatar_id": ""}
    return own | ids(user_id(login)) | links(f"{hub.api}/users/{user_id(login)}", _USER_LINKS)


def repository(project):
    owner, name = project.name.split("/")
    return {
        **ids(project.id),
        **links(project.api, _REPOSITORY_LINKS),
        **times(project.hub, "created updated pushed"),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        "name": name,
        "full_name": project.name,
        "owner": user(project.hub, owner),
        "html_url": project.url,
        "clone_url": f"{project.url}.git",
        "default_branch": project.default,
        "has_issues": project.has_issues,
        "archived": project.archived,
        "fork": project.fork,
    }


def label(project, name):
    empty = dict.fromkeys(("archived_at", "archived_by"))
    own = {
        "name": name,
        "color": "ededed",
        "description": "",
        "default": False,
        "url": f"{project.api}/labels/1",
    }
    return own | empty | ids(user_id(name))


def issue(project, thread):
    hub = project.hub
    return {
        **ids(project.id + thread.number),
        **links(f"{project.api}/issues/{thread.number}", "comments events labels repository"),
        **dict.fromkeys(("assignee", "closed_at", "milestone")),
        "html_url": f"{project.url}/issues/{thread.number}",
        "number": thread.number,
        "title": thread.title,
        "body": thread.body,
        "state": "open" if thread.state == "open" else "closed",
        "user": user(hub, thread.author),
        "labels": [label(project, name) for name in thread.labels],
        "comments": len(thread.comments),
        "locked": False,
        "created_at": stamp(thread.created),
        "updated_at": stamp(thread.updated),
    }


def pull(project, pull):
    url = f"{project.api}/pulls/{pull.number}"
    related = "comments commits statuses html issue review_comments review_comment self"

    def end(ref, sha):
        repo = repository(project)
        return {"label": ref, "ref": ref, "sha": sha, "repo": repo, "user": repo["owner"]}

    return {
        **issue(project, pull),
        **links(url, "comments commits diff issue patch review_comment review_comments statuses"),
        **dict.fromkeys(
            ("additions", "changed_files", "commits", "deletions", "review_comments"), 0
        ),
        **dict.fromkeys(("auto_merge", "mergeable", "merged_by")),
        "_links": {name: {"href": url} for name in related.split()},
        "html_url": f"{project.url}/pull/{pull.number}",
        "head": end(pull.branch, pull.head),
        "base": end(pull.base, project.heads.get(pull.base, "")),
        "draft": pull.draft,
        "merged": pull.state == "merged",
        "merged_at": stamp(pull.merged_at),
        "merge_commit_sha": pull.merge_commit,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        "author_association": "NONE",
    }


def comment(project, thread, comment):
    return {
        **ids(comment.id),
        **links(f"{project.api}/issues/comments/{comment.id}", "html"),
        "issue_url": f"{project.api}/issues/{thread.number}",
        "body": comment.body,
        "user": user(project.hub, comment.author),
        "created_at": stamp(comment.created),
        "updated_at": stamp(comment.created),
    }


def commit(project, sha):
    tree, parents, message = project.git("log", "-1", "--format=%T%n%P%n%B%n.", sha).split("\n", 2)

    def pointer(sha):
        return {"sha": sha} | links(f"{project.api}/git/commits/{sha}", "html")

    nobody = {"author": None, "committer": None}
    inner = {"message": message[:-1].strip(), "tree": pointer(tree), "comment_count": 0}
    return {
        **nobody,
        **links(f"{project.api}/commits/{sha}", "html comments"),
        "sha": sha,
        "node_id": f"C_{sha}",
        "commit": inner | nobody | {"url": pointer(sha)["url"]},
        "parents": [pointer(parent) for parent in parents.split()],
    }
