"""Let git list a tree while Python imports the rest."""

from collections.abc import Callable
from threading import Thread


def in_background[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Gives a function that waits for the result. concurrent.futures is too slow to import."""
    results: list[Result] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    def wait() -> Result:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    thread = Thread(target=run, daemon=True)
    thread.start()
    return wait
