"""An answer is spliced into a rule's file, however that is written."""

import random

import pytest

from tests.cases import cases
from upgrader.git.tree import MemoryTree
from upgrader.rulebook.amend import Answer, amended, answered, new_file
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.rule import rule_data

FILES = {
    "block": "# note\nupgrade:\n  cuda: 12.4 # note\n\n# note\n",
    "no last line end": "upgrade: {cuda: {from: 11.8, to: 12.4}} # note",
    "flow": "{upgrade: {cuda: 12.4}, keep: [a,], accept: []} # note\n",
    "json": '{\n\t"upgrade": {"cuda": "12.4"},\n\t"accept": ["x"]\n}\n',
    "block lists": "upgrade:\n- CUDA: {To: '12.4'}\nKeep:\n- path: a\n  text: b # note\n# note\nalso:\n    - replace: old\n      with: x\n",
    "lone values": "upgrade: {cuda: 12.4}\nkeep: a,b # note\naccept: 'x'\nalso: {replace: old, with: x}\n",
    "lone block": "keep:\n  path: a # note\n  text: b\nupgrade: {cuda: 12.4}\n",
    "empty values": "---\nupgrade: {cuda: 12.4}\naccept: null\ncarry: no\nalso: ''\nkeep: # note\n---\n",
    "ends empty": "upgrade: {cuda: 12.4}\npaths:\n\n# note\n",
    "ends in a block scalar": "upgrade: {cuda: 12.4}\ntitle: >\n  Größer\n\n# note\n",
    "tabs": "upgrade:\n\tcuda: 12.4\nkeep:\n\t- a\n",
    "indented": "  upgrade: {cuda: 12.4}\n",
}
ANSWERS = [
    Answer("keep", {"path": "ci/a b", "text": "x: \"é\" # 'y' \\"}),
    Answer("keep", {"path": "/null"}),
    Answer("change", {"path": "/a", "text": "true"}),
    Answer("accept", "compiler"),
    Answer("also", {"replace": "old", "with": "3.10"}),
    Answer("also", {"replace": "*a", "with": "&b"}),
    Answer("carry", True),
    Answer("to", ["cuda", ">=12,<13"]),
]


def read(data, path="a.yml"):
    return rule_data(Rulebook(MemoryTree({})).from_file("a", data, path))


@pytest.mark.parametrize("name", FILES)
@cases(
    ("encoding", "line_end"),
    {
        "UTF-8": ("utf-8", "\n"),
        "a BOM and CRLF": ("utf-8-sig", "\r\n"),
        "UTF-16": ("utf-16", "\r\n"),
    },
)
def test_the_file_says_what_was_answered_and_keeps_the_rest(name, encoding, line_end):
    path, old = "a.json" if name == "json" else "a.yml", FILES[name]
    data, chance = old.replace("\n", line_end).encode(encoding), random.Random(name + encoding)
    for answers in ([each] for each in ANSWERS), [chance.sample(ANSWERS, len(ANSWERS))]:
        for each in answers:
            new = amended(data, path, each)
            assert read(new) == answered(read(data), each), new
            text = new.decode(encoding)
            assert text.count("# note") == old.count("# note")
            assert text.count("\n") == text.count(line_end) or "\n" not in old


def test_a_new_file():
    data = answered(read(b"{upgrade: {a/b: v4}, pin: true, where: {os: linux}}"), ANSWERS[:-1])
    assert read(new_file(data)) == data
