"""Classic branch protection, which only an admin's token may read."""

from tests.github.web import REPO, route


@route("GET", REPO + "/branches/{name*}/protection/required_signatures", "administration: read")
def required_signatures(request, name):
    url = f"{request.project.api}/branches/{name}/protection/required_signatures"
    return {"url": url, "enabled": request.project.protection[name].signatures}
