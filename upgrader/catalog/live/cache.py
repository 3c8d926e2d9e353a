"""Answers on disk, one file each, so that concurrent runs never share a half-written file."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
lazy from tempfile import NamedTemporaryFile

from upgrader.catalog.live.addresses import address
from upgrader.catalog.queries import Answer, Query
from upgrader.rulebook.settings import LookupSettings

FOLDER = "upgrader/lookups-1"  # the number is the format's version
SILENCE = 60  # seconds for which a host that timed out is left alone


@dataclass(frozen=True)
class Cache:
    lookups: LookupSettings

    def answer(self, query: Query) -> Answer | None:
        return _read(self._key(query), self.lookups.cache.total_seconds())

    def keep(self, query: Query, answer: Answer) -> None:
        # Whoever is told that a tag is missing may push it and run again at once.
        if self.lookups.cache and answer.get("exists", True):
            _write(self._key(query), answer)

    def is_silent(self, origin: str) -> bool:
        return _read(origin, SILENCE) is not None

    def note_silence(self, origin: str) -> None:
        _write(origin, {})

    def _key(self, query: Query) -> str:
        return f"{address(query, self.lookups)} {query.source} {query.subject} {query.detail}"


def _file(key: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home, FOLDER, hashlib.sha256(key.encode(errors="replace")).hexdigest())


def _read(key: str, lifetime: float) -> Answer | None:
    with suppress(OSError, ValueError):
        file = _file(key)
        if time.time() - file.stat().st_mtime < lifetime and lifetime:
            answer: Answer = json.loads(file.read_bytes())
            return answer
    return None


def _write(key: str, answer: Answer) -> None:
    with suppress(OSError):  # a read-only home only makes the next run slower
        file = _file(key)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump(answer, draft)
        Path(draft.name).replace(file)
