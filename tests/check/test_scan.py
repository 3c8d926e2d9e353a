import re
import shlex
from datetime import date

import pytest

from tests.cases import cases
from tests.check.harness import WORKFLOW, jobs, steps, tree
from tests.planning import upgrade
from upgrader.catalog.builds import build_fit
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.stack import Fit
from upgrader.check.inventory import Standing, take_inventory
from upgrader.check.offers import offers_for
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


@cases(
    ("today", "standing"),
    {
        "long before the end": (date(2024, 1, 1), Standing.OUTDATED),
        "the last day": (date(2025, 4, 14), Standing.RETIRING),
        "the day of retirement": (date(2025, 4, 15), Standing.RETIRED),
    },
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
    assert build_fit(Catalog(), "nccl", to, "9.2") is not Fit.NO


def test_only_the_withdrawn_image_is_retired():
    files = {"Dockerfile": "FROM nvidia/cuda:10.2-devel-ubuntu18.04\nENV A=/usr/local/cuda-10.2\n"}
    uses = stock(files, "cuda").uses
    assert [(use.standing, len(use.mentions)) for use in uses] == [
        (Standing.RETIRED, 1),
        (Standing.OUTDATED, 1),
    ]


def test_every_suggested_command_makes_edits(upgrader, repo):
    repo.commit(FILES | RUFF)
    lines = upgrader("scan", "--all", "--offline", "-C", repo.path).out.splitlines()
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
        "The whole list: upgrader scan --all",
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


def offers(files, toolkit):
    project = Project(tree(files), Rulebook(tree(files)))
    return [offer.rule for offer in offers_for(stock(files, toolkit), project)]


def names(files):
    index = Index(Project(tree(files), Rulebook(tree(files))))
    stocks = take_inventory(index, Catalog())
    return {each.toolkit: [use.version for use in each.uses] for each in stocks}


NO_PINS = {
    "settings": {"train.yml": "lr: 0.001\ntimeout: 30\nhost: 10.0.0.1\nname: worker-1\n"},
    "ports": {"compose.yml": "services:\n  a:\n    environment:\n      - DB=db:5432\n"},
    "a file format": {"pod.yml": "apiVersion: v1\nschema_version: 2\n"},
    "a chart's own version": {"Chart.yaml": "name: shop\nversion: 1.2.3\nappVersion: '2.0'\n"},
    "a package's own version": {"package.json": '{\n  "name": "shop",\n  "version": "1.2.3"\n}\n'},
    "a lock file": {"uv.lock": '[[package]]\nname = "ruff"\nversion = "0.8.0"\n'},
}
PINS = {
    "GitLab image": (".gitlab-ci.yml", "a:\n  image:\n    name: acme/ci:2.1\n", "image:acme/ci"),
    "GitLab service": (".gitlab-ci.yml", "services:\n  - mariadb:2.1\n", "image:mariadb"),
    "feature": (
        ".devcontainer.json",
        '{"features": {"ghcr.io/acme/features/git:2.1": {}}}\n',
        "image:ghcr.io/acme/features/git",
    ),
    "Helm image": ("values.yaml", "image:\n  repository: a/redis\n  tag: 2.1\n", "image:a/redis"),
    "Helm chart": (
        "Chart.yaml",
        "dependencies:\n- name: redis\n  version: 2.1\n  repository: https://example.com/charts\n",
        "redis",
    ),
    "Kustomize image": (
        "kustomization.yaml",
        "images:\n- name: web\n  newTag: v2.1\n",
        "image:web",
    ),
    "Kustomize base": ("kustomization.yaml", "bases:\n- github.com/a/flux/base?ref=v2.1\n", "flux"),
    "requirement": ("requirements.txt", "Apache_Beam==2.1\n", "apache-beam"),
    "variable": ("Dockerfile", "ARG DEFAULT_OPENMPI_VERSION=2.1\n", "openmpi"),
    "through a variable": ("a.sh", "V=2.1\nwget https://example.com/ucx-$V.tar.gz\n", "ucx"),
}
RUFF = {
    "requirements.txt": "ruff==0.9.1\n",
    ".pre-commit-config.yaml": """
        repos:
          - repo: https://github.com/astral-sh/ruff-pre-commit
            rev: v0.8.0
    """,
}


@pytest.mark.parametrize("files", NO_PINS.values(), ids=NO_PINS)
def test_numbers_that_pin_nothing(files):
    assert names(files) == {}


@pytest.mark.parametrize(("path", "text", "name"), PINS.values(), ids=PINS)
def test_a_pin_has_a_name_that_a_rule_can_move(path, text, name):
    assert names({path: text}) == {name: ["2.1"]}
    assert upgrade({path: text}, f"{name}@2.1..2.2").files[path] == text.replace("2.1", "2.2")


def test_pins_that_disagree_move_to_the_newest_in_use():
    assert offers(RUFF, "ruff") == ["ruff@0.8.0..0.9.1"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"a.yml": "matrix:\n  kokkos_version: [4.3.0, 4.4.0]\n"}, id="a list"),
        pytest.param(
            {f"kokkos-{v}/a.sh": f"KOKKOS_VERSION={v}\n" for v in ("4.3.0", "4.4.0")},
            id="folders named for them",
        ),
        pytest.param(
            {"a.sh": "KOKKOS_VERSION=4.4\n", "b.sh": "KOKKOS_VERSION=4.4.1\n"}, id="short"
        ),
    ],
)
def test_versions_that_do_not_disagree(files):
    assert stock(files, "kokkos").disagreeing == ()


def test_a_rule_that_would_only_ask_is_not_offered():
    text = f"FROM nginx:1.25@sha256:{'a' * 64}\n"
    files = {"a/Dockerfile": text, "b/Dockerfile": text.replace("1.25", "1.27")}
    assert stock(files, "image:nginx").disagreeing == ("1.25", "1.27")
    assert offers(files, "image:nginx") == []


def test_a_list_drops_what_is_retired_and_adds_what_is_new():
    newest = stock(FILES, "python").newest
    assert offers(FILES, "python") == ["drop:python@<=3.8", f"add:python@{newest}"]


def test_a_list_of_only_retired_versions_is_replaced():
    files = {WORKFLOW: jobs(["strategy:", "  matrix:", "    python: ['3.7', '3.8']"])}
    assert offers(files, "python") == [stock(files, "python").suggestion]


def test_one_screen_leads_with_what_matters(upgrader, repo):
    many = "".join(
        f"package{letter}{other}==1.0\n" for letter in "abcdefgh" for other in "abcdefgh"
    )
    repo.commit(FILES | RUFF | {"requirements-dev.txt": many})
    short, whole = (upgrader("scan", "--offline", "-C", repo.path, *o).out for o in ((), ["--all"]))
    headings = [line for line in short.splitlines() if line[:1].isalpha()][:4]
    assert headings == ["Retired", "Pins that disagree", "Out of date", "Also in use"]
    assert len(short.splitlines()) <= 40
    assert "ruff@0.8.0..0.9.1" in short
    assert ("packagehh" in short, "packagehh" in whole) == (False, True)


def test_the_fallback_of_an_environment_variable_is_a_pin():
    text = "env = {\n  'GO_VERSION': ENV['GO_VERSION'] || \"1.23.8\",\n}\n"
    assert names({"Vagrantfile": text}) == {"go": ["1.23"]}


@cases(
    ("tag", "rule"),
    {
        "its CUDA has no newer Ubuntu": ("11.8.0-devel-ubuntu20.04", "ubuntu@20.04..24.04+carry"),
        "its CUDA is withdrawn too": ("10.2-devel-ubuntu18.04", "ubuntu@18.04..24.04+carry"),
        "its CUDA can stay": ("12.6.3-devel-ubuntu20.04", "ubuntu@20.04..24.04"),
    },
)
def test_a_retired_system_in_an_images_tag_gets_a_rule_that_works(tag, rule):
    files = {"Dockerfile": f"FROM nvidia/cuda:{tag}\n"}
    assert offers(files, "ubuntu") == [rule]
    outcome = upgrade(files, rule)
    assert re.fullmatch(
        r"FROM nvidia/cuda:12\.[\d.]+-devel-ubuntu24.04\n", outcome.files["Dockerfile"]
    )
    assert (outcome.asked, outcome.plan.unverified) == ([], [])


def test_a_rule_that_carries_is_suggested_as_it_is_typed(upgrader, repo):
    repo.commit({"Dockerfile": "FROM nvidia/cuda:11.8.0-devel-ubuntu20.04\n"})
    out = upgrader("scan", "--offline", "-C", repo.path).out
    assert re.search(r"upgrader plan ubuntu@20.04..[\d.]+ --carry", out)


@pytest.mark.parametrize("name", Rulebook(tree({})).toolkit_names)
def test_every_bundled_toolkits_examples_can_be_scanned(name):
    for example in Rulebook(tree({})).toolkit(name).examples:
        files = tree({example.path: example.text})
        stocks = take_inventory(Index(Project(files, Rulebook(files))), Catalog())
        assert all(stock.uses for stock in stocks)


def test_a_release_that_is_retired_on_no_known_day():
    files = tree({"Dockerfile": "FROM quay.io/pypa/manylinux2010_x86_64\n"})
    stocks = take_inventory(Index(Project(files, Rulebook(files))), Catalog())
    assert {stock.toolkit: stock.standing for stock in stocks}["manylinux"] is Standing.RETIRED
