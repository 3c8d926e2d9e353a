"""Each limit in docs/commands.md, just within it and just past it."""

import pytest

from tests.cases import cases
from tests.planning import plan_for
from upgrader.errors import UpgraderError
from upgrader.git.tree import Unreadable, open_tree
from upgrader.rulebook.located import read_yaml
from upgrader.syntax.yaml import YamlFile

PIN = "CUDA=12.1\n"
UPGRADE = "upgrade: {cuda: 12.4}\n"


def padded(text, size):
    """With comment lines, to exactly this many bytes."""
    lines, rest = divmod(size - len(text), 1000)
    return text + ("#" * 999 + "\n") * lines + "#" * rest


def chain(links):
    between = "".join(f"V{n + 1}=$V{n}\n" for n in range(links))
    return f"V0=12.1\n{between}cd /usr/local/cuda-$V{links}\n"


def outcome(files):
    plan = plan_for(files, "cuda@12.1..12.4")
    return "unread" if plan.unread else "asked" if plan.questions else len(plan.changes)


@cases(
    ("path", "text", "limit", "past_it"),
    {
        "bytes in a file of no known kind": ("rows", lambda n: padded(PIN, n), 32_000, 0),
        "bytes in a line": ("a.sh", lambda n: PIN + "#" * n, 20_000, "unread"),
        "mentions": ("a.sh", lambda n: PIN * n, 2_000, "unread"),
        "variables in a chain": ("a.sh", chain, 20, "asked"),
        "columns of YAML": ("a.yml", lambda n: f"a:\n{' ' * n}cuda: 12.1\n", 200, "unread"),
    },
)  # fmt: skip
def test_a_build_file(path, text, limit, past_it):
    assert (outcome({path: text(limit)}), outcome({path: text(limit + 1)})) == (1, past_it)


def test_another_toolkits_mentions_do_not_count_towards_the_limit():
    assert outcome({"a.sh": "pull nvidia/cuda:12.1.1-devel-ubuntu22.04\n" * 1_011}) == 1


def test_yaml_of_more_than_30_000_lines_has_no_keys():
    within, past = (YamlFile("cuda: 12.1" + "\n" * lines) for lines in (30_000, 30_001))
    assert (within.get("cuda").text, past.get("cuda")) == ("12.1", None)


def test_sixteen_mappings_are_searched_through_merge_keys():
    links = "".join(f"m{n + 1}: &m{n + 1} {{<<: *m{n}}}\n" for n in range(17))
    file = YamlFile(f"m0: &m0 {{cuda: 12.1}}\n{links}")
    assert (file.get("m15", "cuda").text, file.get("m16", "cuda")) == ("12.1", None)


@cases(
    ("rule", "limit", "words"),
    {
        "bytes": (lambda n: padded(UPGRADE, n).encode(), 64 * 1024, "larger than 64 KiB"),
        "stars in a glob": (lambda n: f"{UPGRADE}exclude: [{'x*' * n}]", 8, "at most 8 stars"),
    },
)
def test_a_rule(rule, limit, words):
    def plan(size):
        return plan_for({"a.sh": PIN, ".github/upgrades/a.yml": rule(size)}, "a")

    assert plan(limit).changes
    with pytest.raises(UpgraderError, match=words):
        plan(limit + 1)


@cases(
    ("text", "limit"),
    {
        "levels": (lambda n: "[" * n + "a" + "]" * n, 20),
        "values, the list among them": (lambda n: f"[{'a,' * (n - 1)}]", 10_000),
    },
)
def test_any_file_of_upgraders_own(text, limit):
    assert read_yaml(text(limit).encode(), "a.yml").value
    with pytest.raises(UpgraderError, match="expands to more than"):
        read_yaml(text(limit + 1).encode(), "a.yml")


def test_the_size_of_a_build_file(repo):
    repo.write({"a.sh": b"#" * 4 * 1024 * 1024, "b.sh": b"#" * (4 * 1024 * 1024 + 1)})
    repo.commit({})
    for tree in (open_tree(repo.path), open_tree(repo.path, "HEAD")):
        assert [type(data) for data in tree.read(["a.sh", "b.sh"]).values()] == [bytes, Unreadable]
