"""A cache that goes with its subject. `lru_cache` would keep every earlier tree in memory."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def cached_on_first_argument(function: _Function) -> _Function:
    name = f"_results_of_{function.__name__}"

    @wraps(function)
    def cached(subject: object, *rest: object) -> object:
        results = vars(subject).setdefault(name, {})
        if rest not in results:
            results[rest] = function(subject, *rest)
        return results[rest]

    return cast(_Function, cached)
