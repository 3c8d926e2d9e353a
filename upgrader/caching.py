"""A cache that goes with its subject. `lru_cache` would keep every earlier tree in memory."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast


def cached_on_first_argument[Function: Callable[..., Any]](function: Function) -> Function:
    name = f"_results_of_{function.__name__}"

    @wraps(function)
    def cached(subject: object, *rest: object) -> object:
        results = vars(subject).setdefault(name, {})
        if rest not in results:
            results[rest] = function(subject, *rest)
        return results[rest]

    return cast(Function, cached)
