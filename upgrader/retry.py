"""How often, and how patiently, a failing network call is tried again."""

from collections.abc import Iterator
from time import sleep

PAUSES = (0.1, 2.0, 8.0)  # seconds before each retry


def attempts() -> Iterator[int]:
    """Yields once for each try, pausing between them. Leave the loop on success."""
    yield 0
    for number, pause in enumerate(PAUSES, 1):
        sleep(pause)
        yield number
