"""Hash downloads whose addresses come from a repository, and so cannot be trusted."""

import hashlib
import ipaddress
import re
import socket
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from threading import Lock, Thread
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy
lazy from rich.console import Console  # most batches download nothing
lazy from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from upgrader import __version__
from upgrader.catalog.live.addresses import mirrored
from upgrader.catalog.live.web import CONNECT_TIMEOUT, MAX_REDIRECTS, NoAnswerError, origin, settle
from upgrader.catalog.queries import Answer, Query
from upgrader.rulebook.settings import LookupSettings

MAX_BYTES = 2 << 30  # of one file
MAX_SECONDS = 300  # for one file, with its redirects

# No login, and nothing in the host that two URL parsers could read differently.
_URL = re.compile(
    r"https://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:[/?][!-\[\]-~]*)?", re.I | re.A
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class _File:
    digest: str
    is_web_page: bool


@dataclass
class Downloads:
    """Shared by the threads of one batch. Nothing is written to disk."""

    lookups: LookupSettings
    _progress: Progress | None = None
    _lock: Lock = field(default_factory=Lock)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self._progress:
            self._progress.stop()

    def checksum(self, query: Query) -> Answer:
        algorithm, old_digest, old_url = query.detail.split(" ", 2)
        for url in (old_url, query.subject):
            _check_url(url)
        if (old := self._hash(old_url, algorithm)).digest != old_digest:
            return {"confirmed": False, "digest": ""}
        new = self._hash(query.subject, algorithm)
        if new.is_web_page and not old.is_web_page:
            raise NoAnswerError(f"{query.subject} is a web page, not a download")
        if new.digest == old.digest:
            raise NoAnswerError(f"{query.subject} serves the same file as {old_url}")
        return {"confirmed": True, "digest": new.digest}

    def _hash(self, url: str, algorithm: str) -> _File:
        # Sockets time each byte anew, and name resolution not at all.
        result: Future[_File] = Future()
        work = partial(self._follow, url, algorithm, time.monotonic() + MAX_SECONDS)
        Thread(target=settle, args=(result, work), daemon=True).start()
        try:
            return result.result(MAX_SECONDS)
        except TimeoutError as error:
            raise NoAnswerError(f"{url} takes more than {MAX_SECONDS} seconds") from error
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise NoAnswerError(f"{url} failed with {type(error).__name__}") from error

    def _follow(self, first: str, algorithm: str, deadline: float) -> _File:
        url = mirrored(first, self.lookups)
        for _ in range(MAX_REDIRECTS + 1):
            with self._open(url) as response:
                if response.is_redirect:
                    url = mirrored(urljoin(url, response.headers["Location"]), self.lookups)
                elif response.status_code != 200:
                    raise NoAnswerError(f"{first} answered {response.status_code}")
                else:
                    return self._read(first, response, algorithm, deadline)
        raise NoAnswerError(f"{first} redirects more than {MAX_REDIRECTS} times")

    def _open(self, url: str) -> requests.Response:
        _check_url(url)
        parts = urlsplit(url)
        found = socket.getaddrinfo(parts.hostname, parts.port or 443, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
        is_mirror = origin(url) in map(origin, self.lookups.mirrors.values())
        if not (is_mirror or all(map(is_public, addresses))):
            advice = "Name it under 'lookups.mirrors' to allow it"
            raise NoAnswerError(f"{origin(url)} is at a private address. {advice}")
        for address in addresses[:-1]:
            try:
                return self._request(url, address)
            except requests.ConnectionError:
                continue
        return self._request(url, addresses[-1])

    def _request(self, url: str, address: str) -> requests.Response:
        """Without a session's handling, which would add logins and read a redirect's whole body."""
        headers = {
            "Host": urlsplit(url).netloc,
            "Accept": "*/*",
            "Accept-Encoding": "identity",
            "User-Agent": f"upgrader/{__version__}",
        }
        request = requests.Request("GET", url, headers).prepare()
        environment = requests.Session().merge_environment_settings(url, {}, True, None, None)
        proxies, trusted = environment["proxies"], environment["verify"] or True
        is_proxied = select_proxy(url, proxies) is not None
        adapter = HTTPAdapter() if is_proxied else _PinnedAdapter(address)
        timeout = (min(self.lookups.timeout, CONNECT_TIMEOUT), self.lookups.timeout)
        return adapter.send(request, stream=True, timeout=timeout, verify=trusted, proxies=proxies)

    def _read(self, url: str, reply: requests.Response, algorithm: str, deadline: float) -> _File:
        too_large = NoAnswerError(f"{url} is larger than {MAX_BYTES >> 20} MiB")
        if (total := int(reply.headers.get("Content-Length", 0))) > MAX_BYTES:
            raise too_large
        progress = self._bars()
        bar = progress.add_task(urlsplit(url).path.rpartition("/")[2], total=total or None)
        digest, size = hashlib.new(algorithm, usedforsecurity=False), 0
        # The bytes as they are sent, which is what curl and wget save.
        for chunk in reply.raw.stream(1 << 16, decode_content=False):
            if (size := size + len(chunk)) > MAX_BYTES:
                raise too_large
            if time.monotonic() > deadline:
                raise TimeoutError
            digest.update(chunk)
            progress.advance(bar, len(chunk))
        progress.remove_task(bar)
        if not size or size < total:
            raise NoAnswerError(f"{url} is empty or was cut short")
        return _File(digest.hexdigest(), "text/html" in reply.headers.get("Content-Type", ""))

    def _bars(self) -> Progress:
        with self._lock:
            if self._progress is None:
                console = Console(stderr=True)
                name = TextColumn("Hashing {task.description}", markup=False)
                self._progress = Progress(
                    *(name, BarColumn(), DownloadColumn()),
                    console=console,
                    transient=True,
                    redirect_stdout=False,
                    disable=not console.is_terminal,
                )
                self._progress.start()
            return self._progress


def is_public(address: str) -> bool:
    """Also looks inside the IPv6 forms that carry an IPv4 address."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def _check_url(url: str) -> None:
    if not _URL.fullmatch(url):
        # Not the address itself, which may hold a password.
        raise NoAnswerError("only an https:// address without a login is downloaded")


class _PinnedAdapter(HTTPAdapter):
    """Connects to the address that was checked. A second look-up of the name could give another."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return {**host, "host": self._address}, {**pool, "server_hostname": host["host"]}
