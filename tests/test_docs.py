"""The examples in the docs work, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

from tests.planning import upgrade
from upgrader.git.tree import MemoryTree
from upgrader.index.examples import check_own_examples
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.settings import Settings, load_settings

TOP = Path(__file__).parent.parent
PAGES = {
    page: page.read_text("utf-8") for page in [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
}
FILES = [
    pytest.param(path, text, id=f"{page.name}:{path}")
    for page, markdown in PAGES.items()
    for text, path in re.findall(r"```yaml\n(# (\.github/upgrade\S+)\n.*?)```", markdown, re.DOTALL)
]


@pytest.mark.parametrize(("path", "text"), FILES)
def test_example_files_load(path, text):
    tree = MemoryTree({path: text.encode()})
    book = Rulebook(tree)
    check_own_examples(book)
    assert (
        book.select([])
        or book.own_toolkit_files
        or (isinstance(load_settings(tree), Settings) and path.endswith("upgrader.yml"))
    )


def test_a_toolkit_is_added_without_python():
    path, text = next(file.values for file in FILES if "openmpi" in file.id)
    script = "get https://x/open-mpi/v4.1/openmpi-4.1.5.tar.gz\nOMPI_VERSION=4.1.5\nOTHER=4.1.6\n"
    outcome = upgrade({path: text, "a.sh": script}, "openmpi@5.0.3")
    assert outcome.files["a.sh"] == script.replace("4.1.5", "5.0.3").replace("v4.1", "v5.0")


@pytest.mark.parametrize(
    ("keys", "result"),
    re.findall(r"(?m)^\| (`cuda: .*?) \| `(\[.*?\])`", PAGES[TOP / "docs/rules.md"]),
)
def test_the_table_of_modes(keys, result):
    wanted, *mode = re.findall("`(.*?)`", keys)
    rule = "\n".join([f"upgrade: {{{wanted}}}", *mode])
    assert upgrade({"a.yml": "cuda: [11.8, 12.1]"}, rule).files["a.yml"] == f"cuda: {result}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for name, anchor in re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", prose):
        headings = re.findall(
            r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text("utf-8")
        )
        assert anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]
