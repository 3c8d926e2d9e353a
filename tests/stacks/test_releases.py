from datetime import timedelta

from tests.cases import cases
from tests.stacks.support import TODAY, newest_patch
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.releases import Origin, choosable

WEEK = timedelta(days=7)
TAGS = ["18-alpine", "24-alpine", "25-alpine", "24.1-alpine", "26", "20260805-alpine", "latest"]


def names(origin, answer=None, cooldown=None, query=None):
    answers = {query or Query(origin.source, origin.name): answer} if answer else {}
    return [each.version for each in choosable(Catalog(answers, TODAY), origin, cooldown)]


def test_nothing_is_chosen_before_the_source_has_answered():
    catalog = Catalog()
    assert choosable(catalog, Origin("ruff", Source.PYPI)) is None
    assert catalog.needed == {Query(Source.PYPI, "ruff")}


def test_marked_young_and_undated_releases_are_left_out():
    answer = {
        "releases": {
            "v1.9.0": {"date": "2026-12-28"},
            "v1.10.0": {"date": "2026-12-29"},
            "v1.11.0": {},
            "v1.12.0": {"date": "2026-01-01", "yanked": True},
            "v1.13.0": {"date": "2026-01-01", "prerelease": True},
            "v2.0.0-rc1": {"date": "2026-01-01"},
            "other-3.0.0": {"date": "2026-01-01"},
        }
    }
    origin = Origin("a/b", Source.GITHUB_RELEASES)
    assert names(origin, answer) == ["1.9.0", "1.10.0", "1.11.0"]
    assert names(origin, answer, WEEK) == ["1.9.0"]
    assert names(Origin("a/b", Source.GITHUB_RELEASES, prefix="other-"), answer) == ["3.0.0"]


def test_image_tags_keep_their_shape_and_take_dates_from_the_life_cycle():
    plain = Origin("node", Source.IMAGE_TAGS, suffix="-alpine", like="18")
    assert names(plain, {"tags": TAGS}) == ["18", "24", "25"]
    assert names(plain, {"tags": TAGS}, WEEK) == []
    known = Origin("node", Source.IMAGE_TAGS, suffix="-alpine", like="18", life_cycle="node")
    assert names(known, {"tags": TAGS}, WEEK) == ["24"]


@cases(
    ("name", "left_out"),
    {"a retired series": ("node", "25"), "a preview": ("cuda", "13.4.0"), "for one architecture only": ("manylinux", "2.35"), "retired without a date": ("manylinux", "2.24"), "a runner's variant": ("runner-ubuntu", "24.04-arm")},
)  # fmt: skip
def test_bundled_releases_that_are_never_chosen(name, left_out):
    assert left_out in Catalog().releases(name)
    assert left_out not in names(Origin(name))


PYTHON = list(Catalog().releases("python"))[-1]


@cases(
    ("name", "product", "cycles", "newest"),
    {
        "a newer patch wins": (
            "python",
            "python",
            {PYTHON: {"latest": f"{PYTHON}.99"}},
            f"{PYTHON}.99",
        ),
        "an older patch changes nothing": (
            "python",
            "python",
            {PYTHON: {"latest": f"{PYTHON}.0"}},
            newest_patch("python", PYTHON),
        ),
        "an interim Ubuntu is not chosen": ("ubuntu", "ubuntu", {"26.10": {}}, "26.04"),
        "a new series keeps the toolkit's precision": (
            "dotnet",
            "dotnet",
            {"29": {"latest": "29.0.1"}},
            "29.0",
        ),
    },
)
def test_endoflife_date_adds_to_the_bundled_data(name, product, cycles, newest):
    query = Query(Source.END_OF_LIFE, product)
    assert names(Origin(name), {"releases": cycles}, query=query)[-1] == newest
