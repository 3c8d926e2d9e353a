"""Rules as people type them, and their mistakes."""

import pytest

from tests.cases import cases
from upgrader.data import RULES_DIR
from upgrader.git.tree import MemoryTree
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.bundled import read_bundled
from upgrader.rulebook.located import read_yaml
from upgrader.rulebook.rule import Upgrade, rule_data

PATH = ".github/upgrades/r.yml"


def load(data):
    return Rulebook(MemoryTree({PATH: data})).rule("r")


@cases(
    "data",
    {
        "an unquoted 3.10": b"upgrade:\n  python: 3.10\n",
        "a BOM and CRLF": b"\xef\xbb\xbfupgrade:\r\n  python: '3.10'\r\n",
        "capitals, a tab and a v": b"Upgrade:\n\tPython: {To: v3.10}",
        "a list, a wildcard and a comment": b"---\nupgrade:\n  - python: 3.10.x  # soon\n",
        "JSON": b'{"upgrade": {"python": {"to": 3.10}}}',
        "UTF-16": "upgrade: {python: 3.10}".encode("utf-16"),
    },
)
def test_as_people_type_them(data):
    assert load(data).upgrades == (Upgrade("python", "3.10"),)


@cases(
    ("text", "message"),
    {
        "a misspelt key": (
            "upgrade: {cuda: 12}\nexlude: [a]",
            "2: unknown key 'exlude'. Did you mean 'exclude'?",
        ),
        "a name with a space": ("upgrade:\n  my tool: 8", "2: 'my tool' is no name"),
        "a misspelt inner key": (
            "upgrade:\n  cuda: {form: 11, to: 12}",
            "2: unknown key 'form'. Did you mean 'from'?",
        ),
        "no target": ("upgrade:\n  cuda: {from: 11}", "2: 'cuda' lacks the key 'to'"),
        "a word for a version": ("upgrade:\n  cuda: twelve", "2: 'twelve' is no version"),
        "an unquoted range": ("upgrade:\n  cuda: >=12", "2: "),
        "no space after the colon": (
            "upgrade:\n  cuda:12.4",
            "1: 'upgrade' needs 'key: value' pairs, with a space",
        ),
        "a misspelt mode": (
            "upgrade: {cuda: 12}\nmode: ad",
            "2: 'ad' is no value for 'mode'. Did you mean 'add'?",
        ),
        "a misspelt system": (
            "upgrade: {cuda: 12}\nwhere: {os: linx}",
            "2: 'linx' is no value for 'os'",
        ),
        "a key twice": ("upgrade: {cuda: 12}\nupgrade: {rocm: 6}", "2: 'upgrade' is given twice"),
        "a word for a time": ("upgrade: {cuda: 12}\ncooldown: soon", "2: 'cooldown' needs a time"),
        "an action under where": (
            "upgrade: {cuda: 12}\nwhere: {a/b: 1}",
            "2: 'where' cannot test an action",
        ),
        "drop with a target": (
            "upgrade: {cuda: {from: 11, to: 12}}\nmode: drop",
            "1: mode 'drop' takes",
        ),
        "an empty file": ("", "1: 'the file' lacks the key 'upgrade'"),
        "an alias of itself": ("upgrade: &a [*a]", "1: expands to more than"),
        "deep nesting": ("a: " + "[" * 5000, " "),
        "large": ("#" * 70_000, " is larger than 64 KiB"),
    },
)
def test_mistakes_give_file_line_and_advice(repo, upgrader, text, message):
    repo.write({PATH: text.encode()})
    result = upgrader("plan", "-C", repo.path, "--offline")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith(f"error: {PATH}:{message}")


@cases(
    ("name", "rule_id", "upgrade"),
    {
        "a target": ("cuda@12.4", "cuda-12.4", Upgrade("cuda", "12.4")),
        "from and to, with capitals": (
            "Actions/Checkout@v2..v4",
            "actions-checkout-v4",
            Upgrade("actions/checkout", "4", "2"),
        ),
        "an image": ("image:nginx@latest", "image-nginx-latest", Upgrade("image:nginx", "latest")),
        "ready-made": ("cudnn-8", "cudnn-8", Upgrade("cudnn", "8.0.4.30", "7")),
    },
)
def test_inline_and_ready_made(name, rule_id, upgrade):
    rule = Rulebook(MemoryTree({})).rule(name)
    assert (rule.id, rule.upgrades) == (rule_id, (upgrade,))


def test_a_rule_survives_being_stored():
    rule = load(
        """
        title: Größer 😀
        upgrade: {cuda: {from: ">=10,<11", to: 12.10}}
        where: {os: linux, gcc: 9}
        paths: [a]
        exclude: [b]
        also: [{replace: "a: b", with: ""}]
        keep: [c, {path: d, text: e}]
        accept: [compiler]
        mode: add
        backport: [v1, {branch: v2, upgrade: {cuda: 11.8}}]
        cooldown: 2w
        pin: true
        """.encode()
    )
    assert Rulebook(MemoryTree({})).from_data("r", rule_data(rule)) == rule


@pytest.mark.parametrize("file", sorted(RULES_DIR.rglob("*.yml")), ids=lambda file: file.name)
def test_both_readers_agree_on_bundled_files(file):
    assert read_bundled(file).plain() == read_yaml(file.read_bytes(), file.name).plain()
