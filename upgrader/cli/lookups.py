"""Work from the bundled catalog, look up in one batch what that left open, and work again."""

from collections.abc import Callable

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Source
from upgrader.rulebook.settings import Settings
lazy from upgrader.catalog.live import look_up


def with_action_tags[Result](
    work: Callable[[Catalog], Result], settings: Settings, offline: bool
) -> Result:
    """Only for the actions and commits that are not bundled: GitHub rations its answers."""
    result = work(catalog := Catalog())
    queries = {query for query in catalog.needed if query.source is Source.ACTION_TAGS}
    if offline or not queries:
        return result

    answers = look_up(queries, settings.lookups)
    return work(Catalog(answers)) if answers else result
