"""Commits made through the API."""

from base64 import b64decode

from tests.github import shapes
from tests.github.model import stamp
from tests.github.routes.git import workflow_objection
from tests.github.web import REPO, Response, route


@route("POST", REPO + "/git/blobs", "contents: write")
def create_blob(request):
    sha = request.project.blob(b64decode(request.json["content"]))
    return Response(201, {"sha": sha, "url": f"{request.project.api}/git/blobs/{sha}"})


@route("POST", REPO + "/git/trees", "contents: write")
def create_tree(request):
    entries = [(entry["mode"], entry["sha"], entry["path"]) for entry in request.json["tree"]]
    if any(workflow_objection(request.token, path) for _, _, path in entries):
        request.require("workflows: write")
    sha = request.project.tree_with(request.json["base_tree"], entries)
    return Response(201, {"sha": sha, "tree": request.json["tree"], "truncated": False})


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
