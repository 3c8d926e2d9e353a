"""GitHub's rate limits. They hold for a token, however many threads and repositories use it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from time import monotonic, sleep, time

from upgrader.forge.model import RateLimitedError

MAX_WAIT = 300  # seconds that one wait for a rate limit may take
MOST_WAITS = 3  # for one request
WRITE_GAP = 1.0  # GitHub asks for a second between writes; its own servers enforce it


class RateLimits:
    def __init__(self) -> None:
        self._writing = RLock()
        self._wrote_at = 0.0
        self._exhausted = ""

    def check(self) -> None:
        """Once one request has given up, no other is sent: that could get the token banned."""
        if self._exhausted:
            raise RateLimitedError(self._exhausted)

    @contextmanager
    def turn_to_write(self, gap: float) -> Iterator[None]:
        with self._writing:
            if (early := self._wrote_at + gap - monotonic()) > 0:
                sleep(early)
            try:
                yield
            finally:
                self._wrote_at = monotonic()

    def wait(self, headers: Mapping[str, str], earlier_waits: int) -> None:
        """Wait as a refusal's headers say, twice as long for each refusal in a row, or give up."""
        if headers.get("x-ratelimit-remaining") == "0" and "retry-after" not in headers:
            seconds = float(headers["x-ratelimit-reset"]) - time() + 1
        else:
            seconds = float(headers.get("retry-after", 60)) * 2**earlier_waits
        if earlier_waits >= MOST_WAITS or (earlier_waits and seconds > MAX_WAIT):
            self._exhausted = "GitHub's rate limit still holds. A later run finishes the job."
        elif seconds > MAX_WAIT:
            self._exhausted = (
                f"GitHub's rate limit is used up for another {seconds / 60:.0f} minutes. "
                "The next run after that finishes the job."
            )
        self.check()
        sleep(max(seconds, 0))
