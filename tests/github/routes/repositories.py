from tests.github import shapes
from tests.github.web import REPO, RefusalError, route


@route("GET", REPO + "/collaborators/{login}/permission")
def permission(request, login):
    role = request.project.collaborators.get(login, "read")
    level = {"maintain": "write", "triage": "read"}.get(role, role)
    return {"permission": level, "role_name": role, "user": None}


@route("GET", REPO + "/branches/{name*}", "contents: read")
def branch(request, name):
    project = request.project
    if not (sha := project.heads.get(name)):
        raise RefusalError(404, "Branch not found")
    checks, url = project.protection[name].checks, f"{project.api}/branches/{name}"
    required = {
        "enforcement_level": "everyone" if checks else "off",
        "contexts": checks,
        "checks": [{"context": context, "app_id": None} for context in checks],
    }
    return {
        "name": name,
        "commit": shapes.commit(project, sha),
        "protected": bool(checks),
        "protection": {"enabled": bool(checks), "required_status_checks": required},
        "protection_url": f"{url}/protection",
        "_links": {"html": url, "self": url},
    }


@route("GET", REPO + "/rules/branches/{name*}")
def rules(request, name):
    if not request.project.has_rulesets:
        raise RefusalError(
            403, "Upgrade to GitHub Pro or make this repository public to enable this feature."
        )
    protection = request.project.protection[name]
    found = [{"type": kind} for kind in protection.restrictions]
    for check in protection.ruleset_checks:
        context, app = (check, None) if isinstance(check, str) else check
        checks = [{"context": context} | ({"integration_id": app} if app else {})]
        options = {"required_status_checks": checks, "strict_required_status_checks_policy": False}
        found.append({"type": "required_status_checks", "parameters": options})
    if protection.merge_methods:
        flags = """dismiss_stale_reviews_on_push require_code_owner_review
        require_last_push_approval required_review_thread_resolution"""
        options = dict.fromkeys(flags.split(), False) | {
            "required_approving_review_count": protection.reviews,
            "allowed_merge_methods": protection.merge_methods,
        }
        found.append({"type": "pull_request", "parameters": options})
    return request.page(found)


@route("GET", REPO + "/releases", "contents: read")
def releases(request):
    project = request.project
    found = [
        shapes.ids(number)
        | shapes.links(f"{project.api}/releases/{number}", "assets upload tarball zipball")
        | shapes.times(request.hub, "created published")
        | {"html_url": f"{project.url}/releases/tag/{tag}", "tag_name": tag, "name": tag}
        | {"body": notes, "draft": False, "prerelease": "-" in tag, "assets": []}
        | {"target_commitish": project.default, "author": shapes.user(request.hub, "ana")}
        for number, (tag, notes) in enumerate(project.releases.items(), 1)
    ]
    return request.page(found[::-1])
