"""A web server on loopback that serves given pages and remembers who asked."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Page:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(ThreadingHTTPServer):
    """`pages` maps a path, with or without its query, to a Page or to a function that makes one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.seen = {}, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that hangs up is part of several tests."""

    @property
    def credentials(self):
        return {authorization for _, _, authorization in self.seen if authorization}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.seen.append((self.command, self.path, self.headers.get("Authorization")))
        page = site.pages.get(self.path) or site.pages.get(self.path.partition("?")[0])
        page = (page(self) if callable(page) else page) or Page(status=404)
        body = page.body if isinstance(page.body, bytes) else json.dumps(page.body).encode()
        self.send_response(page.status)
        for name, value in {"Content-Length": len(body), **page.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
