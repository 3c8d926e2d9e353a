import pytest

from tests.cases import cases
from tests.check.harness import WORKFLOW, edited, jobs, steps, tree
from upgrader.catalog.catalog import Catalog
from upgrader.check.infer import infer_rules
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.reach import covers
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.rule import Upgrade


def rules(before, after):
    new = tree(after)
    return infer_rules(tree(before), Index(Project(new, Rulebook(new))), Catalog())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("FROM golang:1.22\n", "FROM golang:1.22 AS build\n", id="same version"),
        pytest.param("FROM golang:1.22\n", b"FROM golang:1.22\r\n", id="line ends"),
        pytest.param("# golang:1.21\n", "# golang:1.22\n", id="comment"),
        pytest.param("FROM golang:1.22\n", "FROM golang:1.22\nFROM golang:1.23\n", id="added"),
        pytest.param(
            "FROM golang:1.22\nFROM golang:1.23\n",
            "FROM golang:1.23\nFROM golang:1.22\n",
            id="reordered",
        ),
    ],
)
def test_no_upgrade(old, new):
    assert rules({"Dockerfile": old}, {"Dockerfile": new}) == []


@cases(
    ("text", "old", "new", "upgrade"),
    {
        "a toolkit by its image's name": (
            "FROM golang:{}\n",
            "1.21.5",
            "1.22.1",
            Upgrade("go", "1.22.1", "1.21.5"),
        ),
        "any other image": (
            "FROM nginx:{}-alpine\n",
            "1.25",
            "1.27",
            Upgrade("image:nginx", "1.27", "1.25"),
        ),
        "code names": ("FROM ubuntu:{}\n", "jammy", "noble", Upgrade("ubuntu", "24.04", "22.04")),
        "a downgrade": ("FROM node:{}\n", "22", "20", Upgrade("node", "20", "22")),
    },
)
def test_toolkit_from_and_to(text, old, new, upgrade):
    (rule,) = rules({"Dockerfile": text.format(old)}, {"Dockerfile": text.format(new)})
    assert (rule.upgrades, rule.where, rule.paths) == ((upgrade,), {}, ())


def test_actions_and_runners():
    before = {WORKFLOW: jobs(steps("- uses: Actions/Checkout@v3", runner="ubuntu-22.04"))}
    after = edited(edited(before, WORKFLOW, "@v3", "@v4"), WORKFLOW, "22.04", "24.04")
    assert [rule.id for rule in rules(before, after)] == [
        "actions/checkout@3..4",
        "runner-ubuntu@22.04..24.04",
    ]


def test_short_spellings_join_the_whole_version_across_a_rename():
    text = "FROM nvidia/cuda:{0}.0-base-ubuntu22.04\nRUN ls /usr/local/cuda-{0}\n"
    (rule,) = rules(
        {"Dockerfile.cu118": text.format("11.8")}, {"Dockerfile.cu124": text.format("12.4")}
    )
    assert rule.upgrades == (Upgrade("cuda", "12.4.0", "11.8.0"),)


def test_scope_is_one_cuda():
    image = "FROM nvidia/cuda:{}-devel-ubuntu18.04\nENV CUDNN_VERSION=7.6.5.32\n"
    before = {"a/Dockerfile": image.format("10.1"), "b/Dockerfile": image.format("10.2")}
    (rule,) = rules(before, edited(before, "b/Dockerfile", "7.6.5.32", "8.0.4.30"))
    assert (rule.where, rule.paths) == ({"cuda": "10.2"}, ())


def test_scope_is_one_system():
    step = "- run: ./build --cuda_version=11.8"
    before = {WORKFLOW: jobs(steps(step), steps(step, runner="windows-2022"))}
    (rule,) = rules(before, edited(before, WORKFLOW, "11.8", "12.4", 1))
    assert rule.where == {"os": "linux"}


def test_scope_is_the_files_that_moved():
    before = dict.fromkeys(["[a]/Dockerfile", "a/Dockerfile"], "FROM golang:1.21\n")
    (rule,) = rules(before, edited(before, "[a]/Dockerfile", "1.21", "1.22"))
    assert [path for path in before if covers(rule, path)] == ["[a]/Dockerfile"]


def test_a_rotated_list_replaces_nothing():
    before = {WORKFLOW: jobs(["strategy:", "  matrix:", "    python: ['3.9', '3.10']"])}
    assert rules(before, edited(before, WORKFLOW, "'3.9', '3.10'", "'3.10', '3.11'")) == []
