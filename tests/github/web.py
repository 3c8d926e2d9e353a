"""Requests, answers, and the table of routes."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

API = "/api/v3"
REPO = API + "/repos/{owner}/{repo}"
ROUTES = []


@dataclass
class Response:
    status: int = 200
    body: object = None  # bytes, or anything that becomes JSON
    headers: dict = field(default_factory=dict)


class RefusalError(Exception):
    def __init__(self, status, message, errors=(), headers=None):
        super().__init__(message)
        body = {"message": message, "documentation_url": "https://docs.github.com/rest"}
        body |= {"errors": list(errors)} if errors else {}
        self.response = Response(status, body, headers or {})


def invalid(message=None, **details):
    error = {"code": "custom", "message": message} if message else {"code": "invalid"}
    return RefusalError(422, "Validation Failed", [error | details])


@dataclass
class Request:
    hub: object
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    token: object = None
    project: object = None

    @property
    def json(self):
        return json.loads(self.body) if self.body else None

    @property
    def is_api(self):
        return self.path.startswith("/api/")

    @property
    def is_write(self):
        if self.path == "/api/graphql":
            return self.json["query"].startswith("mutation")
        if self.is_api:
            return self.method != "GET" and not self.path.endswith("/access_tokens")
        return self.path.endswith("/git-receive-pack")

    def require(self, needs):
        if not self.token.allows(needs):
            kind = "integration" if self.token.is_app else "personal access token"
            raise RefusalError(403, f"Resource not accessible by {kind}")

    def page(self, items, key=None, **rest):
        """One page of a list, inside an object if `key` is given."""
        size, number = min(int(self.query.get("per_page", 30)), 100), int(self.query.get("page", 1))
        part, headers = items[(number - 1) * size : number * size], {}
        if number * size < len(items):
            query = urlencode(self.query | {"page": number + 1})
            headers["Link"] = f'<{self.hub.url}{self.path}?{query}>; rel="next"'
        return Response(
            200, {"total_count": len(items), key: part, **rest} if key else part, headers
        )


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern
    needs: str | None
    locked: bool
    handler: object


def route(method, template, needs="metadata: read", locked=True):
    """`{name}` is one segment and `{name*}` several; `{owner}/{repo}` becomes `request.project`.

    `needs` is the permission, or None for a route that does its own authentication.
    """
    pattern = re.sub(
        r"\{(\w+)(\*?)\}", lambda m: f"(?P<{m[1]}>{'.+' if m[2] else '[^/]+'})", template
    )

    def register(handler):
        ROUTES.append(Route(method, re.compile(pattern), needs, locked, handler))
        return handler

    return register
