"""Runners, base images and languages, and toolkits of the user's own."""

import pytest

from tests.cases import cases
from tests.planning import plan_for, upgrade
from upgrader.catalog.queries import Query, Source
from upgrader.errors import UpgraderError

WORKFLOW = ".github/workflows/ci.yml"


@cases(
    ("rule", "path", "old", "new"),
    {
        "3.10 gains quotes": (
            "python@3.10",
            WORKFLOW,
            "python-version: 3.9",
            'python-version: "3.10"',
        ),
        "3.10 gains quotes in a list": (
            "python@3.10",
            WORKFLOW,
            "python: [3.9, 3.8]",
            'python: ["3.10", 3.8]',
        ),
        "a version file": ("python@3.11.9", ".python-version", "3.10.4\n", "3.11.9\n"),
        "a wheel's ABI tag": (
            "python@3.13",
            "a.sh",
            "ls /opt/python/cp312-cp312",
            "ls /opt/python/cp313-cp313",
        ),
        "a minimum and a lint target stay": (
            "python@3.12",
            "pyproject.toml",
            'requires-python = ">=3.9"\ntarget-version = "py39"',
            None,
        ),
        "a path follows the image": (
            "python@3.14",
            "Dockerfile",
            "FROM python:3.12-slim\nCOPY --from=a /usr/lib/python3.12/site-packages /x",
            "FROM python:3.14-slim\nCOPY --from=a /usr/lib/python3.14/site-packages /x",
        ),
        "Python in another image's tag": (
            "python@3.13",
            "Dockerfile",
            "FROM ghcr.io/astral-sh/uv:python3.12-bookworm AS builder\nFROM python:3.12",
            "FROM ghcr.io/astral-sh/uv:python3.13-bookworm AS builder\nFROM python:3.13",
        ),
        "code names and a compact number": (
            "ubuntu@22.04",
            "Dockerfile",
            "FROM ubuntu:focal\nRUN add 'deb https://x/ubuntu2004 focal main'",
            "FROM ubuntu:jammy\nRUN add 'deb https://x/ubuntu2204 jammy main'",
        ),
        "ubuntu covers runners": (
            "ubuntu@24.04",
            WORKFLOW,
            "runs-on: ubuntu-22.04",
            "runs-on: ubuntu-24.04",
        ),
        "image:ubuntu leaves runners": (
            "image:ubuntu@24.04",
            WORKFLOW,
            "runs-on: ubuntu-22.04",
            None,
        ),
        "runner-ubuntu leaves images": (
            "runner-ubuntu@24.04",
            WORKFLOW,
            "os: [ubuntu-22.04, ubuntu-22.04-arm]\nif: matrix.os == 'ubuntu-22.04'\nimage: a/dev-ubuntu-22.04",
            "os: [ubuntu-24.04, ubuntu-24.04-arm]\nif: matrix.os == 'ubuntu-24.04'\nimage: a/dev-ubuntu-22.04",
        ),
        "a larger runner's own label stays": (
            "runner-ubuntu@24.04",
            WORKFLOW,
            "runs-on: ubuntu-22.04-16core",
            None,
        ),
        "a label keeps its capitals": (
            "runner-macos@13..15-intel",
            WORKFLOW,
            "runs-on: macOS-13",
            "runs-on: macOS-15-intel",
        ),
        "a Windows runner": (
            "runner-windows@2022",
            WORKFLOW,
            "runs-on: windows-2019",
            "runs-on: windows-2022",
        ),
        "only GCC's key": (
            "gcc@14",
            "ci.json",
            '{"gcc": "13", "jobs": "13"}',
            '{"gcc": "14", "jobs": "13"}',
        ),
        "clang and clang++": (
            "clang@18",
            "a.sh",
            "CC=clang-15 CXX=clang++-15",
            "CC=clang-18 CXX=clang++-18",
        ),
        ".nvmrc keeps its v": ("node@22", ".nvmrc", "v20\n", "v22\n"),
        "a wildcard stays": ("node@22", WORKFLOW, "node-version: 20.x", "node-version: 22.x"),
        "Go's toolchain moves and its minimum stays": (
            "go@1.22.3",
            "go.mod",
            "module a\ngo 1.21\ntoolchain go1.21.5\n",
            "module a\ngo 1.21\ntoolchain go1.22.3\n",
        ),
        "release notes stay": (
            "go@1.22.8",
            "release.toml",
            'notes = """\nBuilt with go1.22.4\n"""',
            None,
        ),
        "only Go's dev container feature": (
            "go@1.23.9",
            "devcontainer.json",
            '{\n "a/features/go:1": {\n  "version": "1.23.8"\n },\n "b": {\n  "version": "1.23.8"\n }}',
            '{\n "a/features/go:1": {\n  "version": "1.23.9"\n },\n "b": {\n  "version": "1.23.8"\n }}',
        ),
        "CMake's minimum stays": (
            "cmake@3.28.1",
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)",
            None,
        ),
        "an image by name": (
            "image:nginx@1.27",
            "compose.yml",
            "image: nginx:1.25-alpine",
            "image: nginx:1.27-alpine",
        ),
        "images with similar names stay": (
            "image:nginx@1.27",
            "compose.yml",
            "a: acme/nginx:1.25\nb: my-nginx:1.25",
            None,
        ),
    },
)
def test_edits(rule, path, old, new):
    assert upgrade({path: old}, rule).files[path] == (new or old)


def test_latest_of_an_image_comes_from_its_registry():
    files = {"Dockerfile": "FROM nginx:1.25\n"}
    assert plan_for(files, "image:nginx@latest").incomplete
    answers = {
        Query(Source.IMAGE_TAGS, "nginx"): {"tags": ["1.9", "1.27", "1.28.1", "1.28-rc", "new"]}
    }
    assert upgrade(files, "image:nginx@latest", answers).files["Dockerfile"] == "FROM nginx:1.27\n"


def test_a_tag_of_unknown_age_does_not_pass_a_cooldown():
    answers = {Query(Source.IMAGE_TAGS, "nginx"): {"tags": ["1.27.2"]}}
    rule = "upgrade: {'image:nginx': latest}\ncooldown: 7d"
    assert plan_for({"Dockerfile": "FROM nginx:1.25\n"}, rule, answers).changes == ()


def test_a_file_adds_spellings_to_a_built_in_toolkit():
    files = {
        ".github/upgrades/ours.yml": "toolkit: cuda\nspellings: ['gpukit_{major}_{minor}']",
        "a.sh": "load gpukit_11_8 cuda-nvcc-11-8",
    }
    assert upgrade(files, "cuda@12.4").files["a.sh"] == "load gpukit_12_4 cuda-nvcc-12-4"


def test_a_failing_example_stops_the_plan(repo, upgrader):
    toolkit = (
        "toolkit: kit\nspellings: ['kit-{version}']\nexamples:\n- {text: kit_1.2, finds: 1.2}\n"
    )
    repo.write({".github/upgrades/kit.yml": toolkit})
    result = upgrader("plan", "kit@2", "-C", repo.path, "--offline")
    assert result.status == 2
    assert "kit.yml:4: this example should find 1.2, but finds nothing" in result.err


@cases(
    ("spelling", "words"),
    {
        "a misspelt field": ("kit-{verison}", "Did you mean 'version'"),
        "no field": ("kit", "holds no version"),
        "only a field": ("{version}", "fixed text"),
        "three stars": ("a*b*c*{major}", "too intricate"),
    },
)
def test_bad_spellings(spelling, words):
    with pytest.raises(UpgraderError, match=f"kit.yml:2: .*{words}"):
        plan_for({".github/upgrades/kit.yml": f"toolkit: kit\nspellings: ['{spelling}']"}, "kit@2")


def test_the_title_names_the_tag_that_is_written():
    plan = plan_for(
        {WORKFLOW: "jobs: {a: {steps: [{uses: actions/checkout@v4}]}}"}, "actions/checkout@<8"
    )
    assert plan.title == "Upgrade actions/checkout to v7"
