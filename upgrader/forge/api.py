"""PyGithub with safe manners: reads are retried, and a write only if it did not happen.

PyGithub's own retry repeats POST requests blindly, which doubles comments, so it is off.
"""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from json import JSONDecodeError
from typing import Any

import requests
from github import Auth, Github, GithubException
from requests.utils import parse_header_links

from upgrader import __version__
from upgrader.errors import UpgraderError
from upgrader.forge.limits import WRITE_GAP, RateLimits
from upgrader.forge.model import RefusedError, UnansweredError
from upgrader.git.remote import WORKFLOWS_ADVICE
from upgrader.host import Host
from upgrader.retry import attempts

API_VERSION = "2022-11-28"  # later versions lack a merged pull request's commit
TIMEOUT = 30


_TOO_COSTLY = ("RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED")
_CHECK_ADDRESSES = "Check GITHUB_GRAPHQL_URL, GITHUB_API_URL and GITHUB_SERVER_URL."
_ADVICE = {
    "not permitted to create or approve": (
        "Turn on 'Allow GitHub Actions to create and approve pull requests' under Settings > "
        "Actions > General (an organisation may lock it), or use a GitHub App."
    ),
    "`workflow": WORKFLOWS_ADVICE,
    "bad credentials": "The token is wrong or has expired. Set a new one in GITHUB_TOKEN.",
    "not accessible by": "Give the token the permission '{needs}'.",
    "not found": "Check the name, and that the token has '{needs}' on the repository.",
    "could not resolve": "Check the name, and that the token has '{needs}' on the repository.",
}


class RenewingAuth(Auth.Auth):
    """An App installation's token. PyGithub renews it by the clock; this also does on demand."""

    def __init__(
        self, installation: Callable[[], Auth.AppInstallationAuth], permissions: dict[str, str]
    ) -> None:
        self.permissions = permissions
        self._installation = installation
        self._current = installation()

    @property
    def token_type(self) -> str:
        return self._current.token_type

    @property
    def token(self) -> str:
        return self._current.token

    def forget_token(self) -> None:
        self._current = self._installation()


class Api:
    def __init__(self, host: Host, auth: Auth.Auth, limits: RateLimits | None = None) -> None:
        self.host, self.auth = host, auth
        self._limits = limits or RateLimits()
        self._asked = host.api  # the last request, for an error message
        self.now = datetime.now(UTC)  # GitHub's clock, as of its last GraphQL answer
        self.writes = 0
        self.client = Github(
            auth=auth,
            base_url=host.api,
            api_version=API_VERSION,
            user_agent=f"upgrader/{__version__}",
            timeout=TIMEOUT,
            per_page=100,
            lazy=True,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,  # it would count every GraphQL read as a write
        )

    def token(self, fresh: bool = False) -> str:
        """An App's token is renewed shortly before it expires, or for `fresh` at once."""
        if fresh and isinstance(self.auth, RenewingAuth):
            self.auth.forget_token()
        return self.read(lambda: self.auth.token, "metadata: read")

    def read[T](self, call: Callable[[], T], needs: str) -> T:
        """`needs` is the permission to name if GitHub refuses."""
        return self._persist(call, needs, lambda: None)

    def write[T](
        self, call: Callable[[], T], needs: str, done: Callable[[], T | None] = lambda: None
    ) -> T:
        """A call that is not safe to repeat passes `done`, to find out whether it took effect."""
        self.writes += 1
        with self._limits.turn_to_write(WRITE_GAP if self.host.is_cloud else 0):
            return self._persist(call, needs, done)

    def request(self, verb: str, path: str, body: Any = None) -> Any:
        """One try of a REST call, for `read` or `write`."""
        return self._exchange(verb, path, body)[1]

    def tail(self, path: str, size: int) -> bytes:
        """One try, for `read`: the end of the file that a REST call redirects to."""
        status, headers, _ = self.client.requester.requestJson("GET", path)
        if status != 302:
            raise GithubException(status, {}, headers)
        tail = b""
        # The address is signed, and is another host's: it gets no token.
        with requests.get(headers["location"], stream=True, timeout=TIMEOUT) as answer:
            if not answer.ok:
                raise GithubException(answer.status_code, {})
            for chunk in answer.iter_content(size):
                tail = (tail + chunk)[-size:]
        return tail

    def pages(self, path: str, needs: str, key: str = "", **query: str) -> list[Any]:
        """Every item of a REST list; `key` names the list if the answer is an object."""
        parameters = {**query, "per_page": 100}
        url: str | None = self.client.requester.add_parameters_to_url(path, parameters)
        items: list[Any] = []
        while url:
            headers, page = self.read(partial(self._exchange, "GET", url), needs)
            items += page[key] if key else page
            links = parse_header_links(headers.get("link", ""))
            url = next((link["url"] for link in links if link.get("rel") == "next"), None)
        return items

    def graphql(
        self, query: str, variables: Mapping[str, Any], optional: frozenset[str] = frozenset()
    ) -> Any:
        """One try, for `read` or `write`. Refused `optional` fields are listed under `denied`."""
        body = {"query": query, "variables": variables}
        headers, answer = self._exchange("POST", self.host.graphql, body)
        if "date" in headers:
            self.now = parsedate_to_datetime(headers["date"])
        errors = answer.get("errors") or []
        for error in errors:
            if error.get("type") in _TOO_COSTLY:
                raise UnansweredError(f"GitHub refused a query as too costly: {error['message']}")
            if error.get("type") != "FORBIDDEN" or optional.isdisjoint(error.get("path", ())):
                status = {"RATE_LIMITED": 429, None: 502}.get(error.get("type"), 422)
                raise GithubException(status, error, headers)
        if not answer.get("data"):
            raise GithubException(502, {"message": "an empty answer"}, headers)
        return answer["data"] | {"denied": {name for error in errors for name in error["path"]}}

    def _exchange(self, verb: str, url: str, body: Any = None) -> tuple[dict[str, Any], Any]:
        self._asked = f"{verb} {self.host.api * url.startswith('/')}{url}"
        try:
            return self.client.requester.requestJsonAndCheck(verb, url, input=body)
        except AssertionError as error:  # how PyGithub keeps the token from other addresses
            problem = f"{url} is not part of the API at {self.host.api}."
            raise UpgraderError(f"{problem} {_CHECK_ADDRESSES}") from error

    def _persist[T](self, call: Callable[[], T], needs: str, done: Callable[[], T | None]) -> T:
        problem = ""
        for attempt in attempts():
            if attempt and (result := done()) is not None:
                return result
            try:
                return self._within_limits(call)
            except (requests.RequestException, JSONDecodeError) as error:
                problem = type(error).__name__
            except GithubException as error:
                problem = f"{error.status} {_message(error)}".strip()
                if error.status < 500 and not self._renewed(error):
                    raise self._refusal(error, needs) from error
        raise UnansweredError(f"{self.host.api} keeps failing ({problem}). Try again later.")

    def _within_limits[T](self, call: Callable[[], T]) -> T:
        waits = 0
        while True:
            self._limits.check()
            try:
                return call()
            except GithubException as error:
                if error.status != 429 and "rate limit" not in _message(error).lower():
                    raise
                self._limits.wait(error.headers or {}, waits)
                waits += 1

    def _refusal(self, error: GithubException, needs: str) -> RefusedError:
        message = _message(error).rstrip(".")
        advice = next((text for sign, text in _ADVICE.items() if sign in message.lower()), "")
        text = f"GitHub refused: {message}. {advice.format(needs=needs)}"
        # GraphQL reports a missing repository with status 200, so a 404 is about the address.
        if error.status == 404 and self._asked == f"POST {self.host.graphql}":
            text = f"{self.host.graphql} is no GraphQL API (status 404). {_CHECK_ADDRESSES}"
        elif not message:
            text = (
                f"{self._asked} was refused with status {error.status} and no reason. "
                "Check the address, and any proxy on the way."
            )
        return RefusedError(text.strip(), error.status)

    def _renewed(self, error: GithubException) -> bool:
        """An App's token can end before its time, by our clock or by being revoked."""
        if error.status != 401 or not isinstance(self.auth, RenewingAuth):
            return False
        self.auth.forget_token()
        return True


def _message(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = [
        item.get("message") or f"{item.get('field')} is {item.get('code')}"
        if isinstance(item, dict)
        else item
        for item in data.get("errors", [])
    ]
    return " ".join(": ".join(filter(None, [data.get("message"), *details])).split())
