"""Git's smart HTTP. Pushes are applied here, so that refusals read as GitHub's do."""

from tests.github.web import Response, route

GIT = "/{owner}/{repo}.git"
NOTHING = "0" * 40


@route("GET", GIT + "/info/refs", "contents: read", locked=False)
def advertise(request):
    service = request.query["service"]
    if service == "git-receive-pack":
        request.require("contents: write")
    refs = _service(request, service.removeprefix("git-"), "--advertise-refs")
    body = _packet(f"# service={service}\n".encode()) + b"0000" + refs
    return Response(200, body, {"Content-Type": f"application/x-{service}-advertisement"})


@route("POST", GIT + "/git-upload-pack", "contents: read", locked=False)
def upload(request):
    # GitHub does not promise to serve a commit that no ref leads to.
    for sha in request.project.signed:
        wanted = f"want {sha}".encode() in request.body
        if wanted and not request.project.git("for-each-ref", "--contains", sha):
            return Response(200, _packet(f"ERR upload-pack: not our ref {sha}".encode()))
    body = _service(request, "upload-pack")
    return Response(200, body, {"Content-Type": "application/x-git-upload-pack-result"})


@route("POST", GIT + "/git-receive-pack", "contents: write")
def receive(request):
    project, rest, commands = request.project, request.body, []
    while size := int(rest[:4], 16):
        line, rest = rest[4:size].partition(b"\0")[0].decode(), rest[size:]
        commands += [] if line.startswith("shallow ") else [line.split()]
    if pack := rest[4:]:
        project.git("unpack-objects", "-q", stdin=pack)
    report = _packet(b"unpack ok\n")
    for old, new, ref in commands:
        reason = _objection(request, ref, old, new)
        if not reason and ref.startswith("refs/heads/"):
            project.set_branch(ref.removeprefix("refs/heads/"), None if new == NOTHING else new)
        elif not reason:
            project.git("update-ref", ref, new)
        report += _packet(f"ng {ref} {reason}\n".encode() if reason else f"ok {ref}\n".encode())
    body = _packet(b"\1" + report + b"0000") + b"0000"
    return Response(200, body, {"Content-Type": "application/x-git-receive-pack-result"})


def workflow_objection(token, path):
    if token.allows("workflows: write") or not path.startswith(".github/workflows/"):
        return ""
    who, lack = ("a GitHub App", "`workflows` permission")
    if not token.is_app:
        who, lack = ("a Personal Access Token", "`workflow` scope")
    return f"refusing to allow {who} to create or update workflow `{path}` without {lack}"


def _objection(request, ref, old, new):
    project = request.project
    heads = project.heads
    if (now := project.git("for-each-ref", "--format=%(objectname)", ref) or NOTHING) != old:
        return f"cannot lock ref '{ref}': is at {now} but expected {old}"
    if new == NOTHING or request.token.allows("workflows: write"):
        return ""
    for path in project.git("log", "--format=", "--name-only", new, "--not", "--branches").split(
        "\n"
    ):
        # Content that another branch holds already needs no permission.
        reason = workflow_objection(request.token, path)
        if reason and project.read(new, path) not in (
            project.read(h, path) for h in heads.values()
        ):
            return reason
    return ""


def _service(request, name, *flags):
    env = {"GIT_PROTOCOL": request.headers.get("Git-Protocol", "")}
    command = (name, "--stateless-rpc", *flags, ".")
    return request.project.run(*command, stdin=request.body, env=env).stdout


def _packet(data):
    return b"%04x" % (len(data) + 4) + data
