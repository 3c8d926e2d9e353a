"""The bundled release data and the answers of live look-ups, behind one interface."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from typing import Any

from upgrader.catalog.queries import Answer, Query
from upgrader.data import RULES_DIR
from upgrader.host import find_host

Release = dict[str, Any]


@dataclass
class Catalog:
    """It never connects: it lists the queries that it cannot answer for the caller to look up."""

    answers: Mapping[Query, Answer] = field(default_factory=dict)
    today: date = field(default_factory=date.today)
    needed: set[Query] = field(default_factory=set)  # the bundled data cannot answer these
    advisable: set[Query] = field(default_factory=set)  # these would confirm what it says
    enterprise_server: bool = field(default_factory=lambda: find_host().is_enterprise_server)

    def data(self, name: str) -> dict[str, Any]:
        """The file `rules/releases/<name>.json`; empty if there is none. A `/` is saved as `-`."""
        name = name.replace("/", "-")
        # Enterprise Server has no hosted runners: there, `ubuntu-22.04` is someone's own label.
        return {} if self.enterprise_server and name.startswith("runner-") else _bundled(name)

    def releases(self, toolkit: str) -> dict[str, Release]:
        """What is known of each release, by version. A missing entry means unknown, not absent."""
        releases: dict[str, Release] = self.data(toolkit).get("releases", {})
        return releases

    def apart(self) -> Catalog:
        """The same knowledge, for work whose open questions are not worth a look-up."""
        return replace(self, needed=set(), advisable=set())

    def live(self, query: Query, *, needed: bool) -> Answer | None:
        """None until the query has been looked up with success."""
        if query not in self.answers:
            (self.needed if needed else self.advisable).add(query)
        return self.answers.get(query)


@cache
def _bundled(name: str) -> dict[str, Any]:
    file = RULES_DIR / "releases" / f"{name}.json"
    known = name.replace("-", "").isalnum() and file.is_file()
    data: dict[str, Any] = json.loads(file.read_bytes()) if known else {}
    return data
