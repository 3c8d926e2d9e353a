"""Put a batch of queries to their sources, several at a time."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from upgrader.catalog.live import actions, indexes, registry, vendors
from upgrader.catalog.live.addresses import address
from upgrader.catalog.live.cache import Cache
from upgrader.catalog.live.downloads import Downloads
from upgrader.catalog.live.web import NoAnswerError, Web
from upgrader.catalog.queries import Answer, Query, Source
from upgrader.rulebook.settings import LookupSettings

WORKERS = 8
READERS: Mapping[Source, Callable[[Web, str, Query], Answer]] = {
    Source.IMAGE: registry.image,
    Source.IMAGE_TAGS: registry.image_tags,
    Source.ACTION_TAGS: actions.action_tags,
    Source.ACTION_MANIFEST: actions.action_manifest,
    Source.APT: vendors.apt,
    Source.REDIST: vendors.redist,
    Source.WHEELS: vendors.wheels,
    Source.GITHUB_RELEASES: indexes.github_releases,
    Source.GITHUB_TAGS: indexes.github_tags,
    Source.PYPI: indexes.pypi,
    Source.CONDA: indexes.conda,
    Source.NPM: indexes.npm,
    Source.END_OF_LIFE: indexes.end_of_life,
}
# What reading a reply raises when it is not in the documented format.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, zlib.error)


def ask_all(
    queries: Sequence[Query], lookups: LookupSettings, cache: Cache
) -> tuple[dict[Query, Answer], dict[Query, str]]:
    web = Web(lookups.timeout, cache)
    downloads = Downloads(lookups)
    answers: dict[Query, Answer] = {}
    failures: dict[Query, str] = {}

    def ask(query: Query) -> None:
        base = address(query, lookups)
        try:
            if query.source is Source.CHECKSUM:
                answers[query] = downloads.checksum(query)
            else:
                answers[query] = READERS[query.source](web, base, query)
        except NoAnswerError as error:
            failures[query] = str(error)
        except MALFORMED:
            failures[query] = f"{base} answered in a format that is not the documented one"
        else:
            cache.keep(query, answers[query])

    with downloads, ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(ask, queries))
    return answers, failures
