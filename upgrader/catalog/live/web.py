"""HTTP for look-ups: bounded in time and size, and careful with credentials."""

import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from upgrader import __version__
from upgrader.catalog.live.cache import Cache

CONNECT_TIMEOUT = 3
MAX_BYTES = 64 << 20
MAX_PAGES = 100
MAX_REDIRECTS = 5

_SEGMENT = re.compile(r"\w[\w.+-]*|\.\w[\w.-]*", re.ASCII)


class NoAnswerError(Exception):
    """The source gave no answer that can be trusted, either way."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str

    def content(self) -> bytes:
        if self.status != 200:
            raise NoAnswerError(f"{self.url} answered {self.status}")
        return self.body

    def json(self) -> Any:
        return json.loads(self.content())


@dataclass
class Web:
    """Shared by the threads of one batch."""

    timeout: int
    cache: Cache
    _unreachable: set[str] = field(default_factory=set)
    _shared: dict[Hashable, Future[Any]] = field(default_factory=dict)

    def get(
        self, url: str, authorization: str = "", accept: str = "*/*", method: str = "GET"
    ) -> Reply:
        """`authorization` goes to the origin of `url`, and to no other that it redirects to."""
        home = origin(url)
        for _ in range(MAX_REDIRECTS):
            headers = {"Accept": accept, "User-Agent": f"upgrader/{__version__}"}
            if authorization and origin(url) == home:
                headers["Authorization"] = authorization
            reply = self._send(method, url, headers)
            if reply.status not in (301, 302, 303, 307, 308):
                return reply
            url = urljoin(url, reply.headers["Location"])
            if home.startswith("https:") and not url.startswith("https:"):
                raise NoAnswerError(f"{home} redirects to an address without TLS")
        raise NoAnswerError(f"{home} redirects in a loop")

    def once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Let queries share a download or a token: one makes it and the others wait."""
        mine: Future[T] = Future()
        if (shared := self._shared.setdefault(key, mine)) is mine:
            settle(mine, make)
        result: T = shared.result()
        return result

    def _send(self, method: str, url: str, headers: dict[str, str]) -> Reply:
        host = origin(url)
        if host in self._unreachable or self.cache.is_silent(host):
            raise NoAnswerError(f"{host} cannot be reached")
        # Sockets time each address and each byte anew, and name resolution not at all.
        reply: Future[Reply] = Future()
        request = partial(_request, method, url, headers, self.timeout)
        Thread(target=settle, args=(reply, request), daemon=True).start()
        try:
            return reply.result(self.timeout)
        except (TimeoutError, requests.Timeout) as error:
            self.cache.note_silence(host)
            raise NoAnswerError(f"{host} timed out") from error
        except requests.ConnectionError as error:
            self._unreachable.add(host)
            raise NoAnswerError(f"{host} cannot be reached") from error
        except requests.RequestException as error:
            # Not the error's own text, which may quote a header.
            raise NoAnswerError(f"{url} failed with {type(error).__name__}") from error


def pages(url: str, get: Callable[[str], Reply]) -> Iterator[Any]:
    """Every page, or a failure: half a list would make the other half look unpublished."""
    home = origin(url)
    for _ in range(MAX_PAGES):
        reply = get(url)
        yield reply.json()
        if not reply.next_page:
            return
        if origin(url := urljoin(reply.url, reply.next_page)) != home:
            raise NoAnswerError(f"{home} links its next page to another host")
    raise NoAnswerError(f"{home} has more than {MAX_PAGES} pages")


def origin(url: str) -> str:
    parts = urlsplit(url.lower())
    return f"{parts.scheme}://{parts.netloc}"


def path(text: str) -> str:
    """Text from a repository may name something, but may not steer the request."""
    if not all(_SEGMENT.fullmatch(segment) for segment in text.split("/")):
        raise NoAnswerError(f"'{text}' is not a name that can be looked up")
    return text


def settle[T](future: Future[T], make: Callable[[], T]) -> None:
    try:
        future.set_result(make())
    except Exception as error:
        future.set_exception(error)


def _request(method: str, url: str, headers: dict[str, str], timeout: int) -> Reply:
    with requests.request(
        method,
        url,
        headers=headers,
        auth=lambda request: request,  # or requests would add a login from ~/.netrc
        timeout=(min(timeout, CONNECT_TIMEOUT), timeout),
        allow_redirects=False,
        stream=True,
    ) as response:
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > MAX_BYTES:
                raise NoAnswerError(f"{url} is larger than {MAX_BYTES >> 20} MiB")
        next_page = response.links.get("next", {}).get("url", "")
        return Reply(url, response.status_code, response.headers, bytes(body), next_page)
