"""The HTTP server: authentication, routing, faults and a record of the traffic."""

import gzip
import json
import os
import pkgutil
import threading
import traceback
from base64 import b64decode
from contextlib import nullcontext, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.github.model import Token
from tests.github.project import Project
from tests.github.web import API, ROUTES, RefusalError, Request, Response

for _module in pkgutil.iter_modules([str(Path(__file__).parent / "routes")]):
    import_module(f"tests.github.routes.{_module.name}")


_EXCEEDED = {
    "type": "RESOURCE_LIMITS_EXCEEDED",
    "path": ["repository"],
    "message": "Resource limits for this query exceeded.",
}
RESOURCE_LIMIT = Response(200, {"data": {"repository": None}, "errors": [_EXCEEDED]})
TIME_OUT = Response(504, {"message": "We couldn't respond to your request in time."})


class GitHub:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.projects, self.tokens, self.apps = {}, {}, {}
        self.app_permissions = {}  # what an installation says it has
        self.requests = []
        self.crashes = []  # mistakes in this server
        self.ids = count(5_000_000_000)
        self.ahead = timedelta()  # of the real clock
        self.secondary_limit = False  # while it holds, every write through the API is refused
        self.most_pulls_per_query, self.too_costly = 10**6, RESOURCE_LIMIT  # or TIME_OUT
        self.lock = threading.RLock()
        # A test's hook: `serve()` lets the server act. Returning None drops the connection.
        self.intercept = lambda request, serve: serve()
        self.token = self.add_token("upgrader[bot]")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api = self.url + API

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def now(self):
        return (datetime.now(UTC) + self.ahead).replace(microsecond=0)

    def advance(self, **time):
        self.ahead += timedelta(**time)

    def add_token(self, login, expires=None, **permissions):
        """It may do everything except as given, like `workflows=None` or `contents="read"`."""
        token = Token(f"ghs_loopback{next(self.ids):028}", login, permissions, expires)
        self.tokens[token.value] = token
        return token

    def create(self, name, files=None, source=None, default="main"):
        """A repository with these files in one commit, or with the branches of `source`."""
        project = self.projects[name] = Project(self, name, default, source)
        if files is not None:
            project.commit(default, files, "Start")
        return project

    def env(self, project=None, token=None):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": self.api,
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GITHUB_TOKEN": (token or self.token).value,
        } | ({"GITHUB_REPOSITORY": project.name} if project else {})

    def serve(self, request):
        try:
            answer = self._route(request)
        except RefusalError as refusal:
            answer = refusal.response
        except Exception:
            self.crashes.append(traceback.format_exc())
            answer = Response(500, {"message": self.crashes[-1]})
        answer = answer if isinstance(answer, Response) else Response(200, answer)
        if request.is_api and (folder := os.environ.get("LOOPBACK_TRAFFIC")):
            self._record(Path(folder), request, answer)
        return answer

    def _route(self, request):
        for route in ROUTES:
            if route.method == request.method and (found := route.pattern.fullmatch(request.path)):
                break
        else:
            raise RefusalError(404, "Not Found")
        names = {name: unquote(value) for name, value in found.groupdict().items()}
        if route.needs:
            request.token = self._authenticate(request)
            request.require(route.needs)
        if self.secondary_limit and request.is_api and request.is_write:
            raise RefusalError(403, "You have exceeded a secondary rate limit.")
        with self.lock if route.locked else nullcontext():
            if "repo" in names:
                request.project = self.projects.get(f"{names.pop('owner')}/{names.pop('repo')}")
                if not request.project:
                    raise RefusalError(404, "Not Found")
            return route.handler(request, **names)

    def _authenticate(self, request):
        given = request.headers.get_all("Authorization", [])
        if len(given) > 1:
            raise RefusalError(400, 'Duplicate header: "Authorization"')
        scheme, _, value = "".join(given).partition(" ")
        if scheme.lower() == "basic":
            value = b64decode(value).decode().partition(":")[2]
        token = self.tokens.get(value)
        if not token or (token.expires and token.expires <= self.now()):
            raise RefusalError(401, "Bad credentials", headers={"WWW-Authenticate": "Basic"})
        return token

    def _record(self, folder, request, answer):
        exchange = {
            "method": request.method,
            "path": request.path.removeprefix(API),
            "query": request.query,
            "request": request.json,
            "status": answer.status,
            "response": None if isinstance(answer.body, bytes) else answer.body,
        }
        with self.lock, (folder / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(exchange) + "\n")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill the client
            super().handle()

    def answer(self):
        hub, url = self.server.hub, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        request = Request(hub, self.command, url.path, query, self.headers, self._body())
        hub.requests.append(request)
        response = hub.intercept(request, lambda: hub.serve(request))
        if response is None:
            self.close_connection = True
            return
        raw = response.body is None or isinstance(response.body, bytes)
        body = (response.body or b"") if raw else json.dumps(response.body).encode()
        headers = {"Date": format_datetime(hub.now(), usegmt=True), "Content-Length": len(body)}
        headers |= {} if raw else {"Content-Type": "application/json; charset=utf-8"}
        self.send_response_only(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
