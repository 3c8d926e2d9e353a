import pytest

from upgrader.git.tree import MemoryTree
from upgrader.index.examples import versions_found
from upgrader.rulebook.book import Rulebook

BOOK = Rulebook(MemoryTree({}))
EXAMPLES = [(name, each) for name in BOOK.toolkit_names for each in BOOK.toolkit(name).examples]


@pytest.mark.parametrize(
    ("toolkit", "example"), EXAMPLES, ids=[f"{name}:{each.line}" for name, each in EXAMPLES]
)
def test_example(toolkit, example):
    assert versions_found(BOOK, toolkit, example) == example.versions


@pytest.mark.parametrize("toolkit", BOOK.toolkit_names)
def test_each_toolkit_shows_a_hit_and_a_miss(toolkit):
    assert {bool(example.versions) for example in BOOK.toolkit(toolkit).examples} == {True, False}
