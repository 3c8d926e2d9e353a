"""Answer the catalog's queries from registries, GitHub, package indexes and vendors."""

from collections.abc import Iterable

from upgrader.catalog.live.cache import Cache
from upgrader.catalog.queries import Answer, Query
from upgrader.rulebook.settings import LookupSettings
lazy from upgrader.catalog.live.sources import ask_all  # importing requests takes 100 ms


def look_up(queries: Iterable[Query], lookups: LookupSettings) -> dict[Query, Answer]:
    """A query that failed is absent from the result: it is unverified, not missing."""
    return look_up_with_reasons(queries, lookups)[0]


def look_up_with_reasons(
    queries: Iterable[Query], lookups: LookupSettings
) -> tuple[dict[Query, Answer], dict[Query, str]]:
    """The answers, and why each of the other queries failed."""
    cache, wanted = Cache(lookups), sorted(set(queries))
    answers = {query: answer for query in wanted if (answer := cache.answer(query)) is not None}
    if not (unknown := [query for query in wanted if query not in answers]):
        return answers, {}

    fresh, failures = ask_all(unknown, lookups, cache)
    return answers | fresh, failures
