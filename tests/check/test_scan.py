import shlex
from datetime import date

import pytest

from tests.check.harness import WORKFLOW, jobs, steps, tree
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.cuda import lacks_build
from upgrader.check.inventory import Standing, take_inventory
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.rulebook.book import Rulebook

FILES = {
    WORKFLOW: jobs(
        steps("- uses: actions/checkout@v2", "- uses: some/action@main", runner="ubuntu-20.04"),
        steps("- uses: actions/upload-artifact@v3", "  with: {name: a, path: b}"),
        ["strategy:", "  matrix:", "    python: ['3.7', '3.8', '3.13']"],
    ),
    "Dockerfile": """
        FROM nvidia/cuda:12.1.1-devel-rockylinux8
        ENV NCCL_VERSION=2.18.3
        FROM nginx:1.25
        FROM golang:1.20
    """,
}


def stock(files, toolkit, today=date(2026, 6, 1)):
    index = Index(Project(tree(files), Rulebook(tree(files))))
    return {s.toolkit: s for s in take_inventory(index, Catalog(today=today))}.get(toolkit)


@pytest.mark.parametrize(
    ("today", "standing"),
    [
        (date(2024, 1, 1), Standing.OUTDATED),
        (date(2025, 4, 14), Standing.RETIRING),
        (date(2025, 4, 15), Standing.RETIRED),
    ],
)
def test_standing_goes_by_the_day(today, standing):
    files = {WORKFLOW: jobs(steps("- run: x", runner="ubuntu-20.04"))}
    (use,) = stock(files, "runner-ubuntu", today).uses
    assert (use.standing, use.retired) == (standing, date(2025, 4, 15))


def test_retired_versions_move_to_one_that_is_in_use():
    assert stock(FILES, "python").suggestion == "python@<=3.8..3.13"


def test_an_image_counts_once_and_comments_and_bounds_not_at_all():
    assert stock(FILES, "image:golang") is None
    assert stock(FILES, "image:nginx").standing is Standing.UNKNOWN
    assert stock({"a.sh": "# python3.8\npip install 'tensorrt>=8.6'\n"}, "tensorrt") is None


def test_a_library_moves_no_further_than_its_cuda_allows():
    files = {"Dockerfile": "FROM nvidia/cuda:9.2-devel\nENV NCCL_VERSION=2.2.13\n"}
    to = stock(files, "nccl").suggestion.rpartition("..")[2]
    assert not lacks_build(Catalog(), "nccl", to, "9.2")


def test_only_the_withdrawn_image_is_retired():
    files = {"Dockerfile": "FROM nvidia/cuda:10.2-devel-ubuntu18.04\nENV A=/usr/local/cuda-10.2\n"}
    uses = stock(files, "cuda").uses
    assert [(use.standing, len(use.mentions)) for use in uses] == [
        (Standing.RETIRED, 1),
        (Standing.OUTDATED, 1),
    ]


def test_every_suggested_command_makes_edits(upgrader, repo):
    repo.commit(FILES)
    lines = upgrader("scan", "--offline", "-C", repo.path).out.splitlines()
    commands = [shlex.split(line.partition("→ upgrader")[2]) for line in lines if "→" in line]
    assert len(commands) >= 7
    for command in commands:
        (plan,) = upgrader(*command, "--offline", "--format", "json").json["plans"]
        assert plan["diff"], command


def test_text(upgrader, repo, monkeypatch):
    repo.commit({"Dockerfile": "FROM ubuntu:18.04\nFROM ubuntu:18.04\nFROM nginx:1.25\n"})
    monkeypatch.chdir(repo.path)
    result = upgrader("scan", "--offline")
    use = upgrader("scan", "--offline", "--format", "json").json["toolkits"][0]
    assert result.status == 0
    assert result.out.splitlines() == [
        "Retired",
        f"  Ubuntu  newest known: {use['newest']}",
        "    18.04  since 2023-05-31  Dockerfile:1 and 1 more",
        f"    → upgrader plan {use['rule']}",
        "",
        "Also in use",
        "  nginx  1.25  (1 place)",
        "",
        "2 toolkits in 1 build file: 1 retired.",
        "'plan' shows the edits and writes nothing; 'apply' makes them.",
        "Every place of a toolkit: upgrader scan ubuntu",
    ]


def test_a_named_toolkit_shows_every_place(upgrader, repo):
    repo.commit(FILES)
    out = upgrader("scan", "CUDA", "--offline", "-C", repo.path).out
    assert "Dockerfile:1  FROM nvidia/cuda:12.1.1" in out
    assert "Python" not in out
    assert "Did you mean 'cuda'?" in upgrader("scan", "cuad", "--offline", "-C", repo.path).err


def test_an_empty_repository(upgrader, repo):
    result = upgrader("scan", "--offline", "-C", repo.path)
    assert (result.status, result.out[:10]) == (0, "No version")
