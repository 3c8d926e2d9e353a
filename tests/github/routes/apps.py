"""GitHub Apps. A test registers one as `hub.apps[app_id] = public_key`."""

from datetime import timedelta

import jwt

from tests.github import shapes
from tests.github.model import stamp
from tests.github.web import API, REPO, RefusalError, Response, route


@route("GET", REPO + "/installation", needs=None)
@route("GET", API + "/orgs/{org}/installation", needs=None)
def installation(request, org=None):
    app, hub = _app(request), request.hub
    return {
        **shapes.links(f"{hub.api}/app/installations/1", "access_tokens html repositories"),
        **shapes.times(hub),
        **dict.fromkeys(("single_file_name", "account", "suspended_by", "suspended_at")),
        "id": 1,
        "app_id": int(app),
        "app_slug": "upgrader",
        "events": [],
        "permissions": hub.app_permissions,
        "target_id": 1,
        "target_type": "Organization",
        "repository_selection": "all",
    }


@route("POST", API + "/app/installations/{number}/access_tokens", needs=None)
def access_token(request, number):
    _app(request)
    token = request.hub.add_token("upgrader[bot]", request.hub.now() + timedelta(hours=1))
    return Response(201, {"token": token.value, "expires_at": stamp(token.expires)})


def _app(request):
    given = request.headers.get("Authorization", "").removeprefix("Bearer ")
    for app, key in request.hub.apps.items():
        try:
            if str(jwt.decode(given, jwt.Key.load(key, "RS256"), ["RS256"])["iss"]) == str(app):
                return app
        except jwt.PyJWTError:
            continue
    raise RefusalError(401, "A JSON web token could not be decoded")
