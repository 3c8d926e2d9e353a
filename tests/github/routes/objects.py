"""Commits made through the API."""

from tests.github import shapes
from tests.github.model import stamp
from tests.github.web import REPO, RefusalError, Response, route


@route("PATCH", REPO + "/git/refs/{name*}", "contents: write")
def update_ref(request, name):
    project, ref, sha = request.project, f"refs/{name}", request.json["sha"]
    if project.run("show-ref", "--verify", ref).returncode:
        raise RefusalError(422, "Reference does not exist")
    project.git("update-ref", ref, sha)
    target = {"type": "commit", "sha": sha, "url": f"{project.api}/git/commits/{sha}"}
    return {"ref": ref, "node_id": ref, "url": f"{project.api}/git/{ref}", "object": target}


@route("POST", REPO + "/git/commits", "contents: write")
def create_commit(request):
    project, given, login = request.project, request.json, request.token.login
    sha = project.commit_tree(given["tree"], given["parents"], given["message"].strip(), who=login)
    if verified := not {"author", "committer", "signature"} & set(given):
        project.signed.add(sha)
    commit = shapes.commit(project, sha)
    who = {"name": login, "email": f"{login}@example.com", "date": stamp(request.hub.now())}
    verification = {"verified": verified, "reason": "valid" if verified else "unsigned"}
    verification |= dict.fromkeys(("signature", "payload", "verified_at"))
    own = {"author": who, "committer": who, "verification": verification}
    return Response(201, commit | commit["commit"] | own)
