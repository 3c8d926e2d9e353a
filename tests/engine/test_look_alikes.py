"""What a rule without `from` must leave, or ask about, in projects with many versions."""

import pytest

from tests.planning import upgrade

CUDA = {"Dockerfile": "FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\nRUN pip install acme-cuda12\n"}
PYTHON = {".python-version": "3.11\n"}
MATRIX = (
    "jobs:\n  a:\n    strategy:\n      matrix:\n        zork: ['1.0', '1.4']\n        include:\n"
)
# The rule, the files that move, and a file with the text that must stay.
STAYS = {
    "an architecture in a name": ("cuda@13.0", CUDA, "a.ps1", "$cudaArm64Dir = 1\n", "Arm64"),
    "a GPU in a list": ("cuda@13.0", CUDA, "a.cmake", 'add(cuda_a "75-real;121-virtual")\n', "121"),
    "history in a message": ("cuda@13.0", CUDA, "a.cmake", 'note("It is gone since CUDA 10.0, see <a/b>")\n', "10.0"),
    "a label of another series": ("cuda@13.0", CUDA, "a.sh", 'echo "12.6"  # runs CUDA 12.6\n', '"12.6"'),
    "release notes in YAML": ("python@3.13", PYTHON, "releasenotes/notes/a.yaml", "features:\n  - Wheels for python3.8\n", "3.8"),
    "a sentence in YAML": ("python@3.13", PYTHON, "a.yml", "says: This other image runs Python 3.8, not ours.\n", "3.8"),
    "the stable ABI": ("python@3.13", PYTHON, "pyproject.toml", 'wheel.py-api = "cp311"\n', "cp311"),
    "an override's selector": ("python@3.13", PYTHON, "pyproject.toml", 'select = "cp310-*"\n', "cp310"),
    "another folder of an image": ("zork@2.0.1", {}, "Dockerfile", "ARG GRUE_VERSION=1.2.0\nFROM a.io/${GRUE_VERSION}/ubuntu22.04/zork-base:1\n", "1.2.0"),
    "the older of twin variables": ("zork@2.0", {}, "Makefile", "ZORK_VERSION_OLD := 1.1\nZORK_VERSION_NEW := 1.2\n", "1.1"),
    "the older of twin requirements": ("zork@2.0.1", {}, "requirements.txt", "zork==1.1.0; a\nzork==1.2.0; b\n", "1.1.0"),
    "a platform's oldest": ("zork@2.0", {}, "a.yml", MATRIX + "          - {os: arm, zork: '1.2'}\n", "1.2"),
    "the older of two services": ("postgres@16", {}, "compose.yml", "services:\n  source:\n    image: postgres:13\n  target:\n    image: postgres:15\n", "postgres:13"),
    "the row of another axis's value": ("drop:python@3.11", {}, "a.yml", "matrix:\n  zork: [1.1, 1.2]\n  include:\n    - {python: '3.11', zork: 1.1}\n    - {python: '3.12', zork: 1.2}\n", "{python: '3.12', zork: 1.1}"),
    "a protocol": ("http@2.0", {"Cargo.toml": '[dependencies]\nhttp = "1.0"\n'}, "a.sh", 'send "GET / HTTP/1.0" | nc a 80\n', "HTTP/1.0"),
    "a branch": ("python@3.13", PYTHON, "a.sh", "git checkout python/3.11\n", "3.11"),
    "a fixture": ("python@3.13", PYTHON, "tests/fixtures/a/Dockerfile", "FROM python:3.11\n", "3.11"),
    "an input whose number a test expects": ("python@3.13", PYTHON, "a_test.go", 'in := `FROM python:3.11-slim`\nwant := "3.11"\n', "python:3.11"),
    "the middle of a list": ("zork@1.2..1.4", {}, "a.yml", "zork: ['1.0', '1.2', '1.4']\n", "1.2"),
}  # fmt: skip
ASKS = {
    "a comment against the target": ("zork@1.4", {"a.sh": "# Zork 1.2, not 1.4\nget zork-1.2.tgz\n"}, "comment"),
    "a range for the old major": ("cuda@13.0", {"requirements.txt": "nvidia-cublas-cu12>=12.4,<13\n"}, "own-version"),
    "a folder of a base that stays": ("cuda@12.4", {"Dockerfile": "FROM acme/board:r35.4.1\nENV CUDA_HOME=/usr/local/cuda-11.4\n"}, "fixed-base"),
    "an expression in a shell's test": ("drop:cuda@12.6", {"a.yml": "cuda: ['12.6', '13.0']\nrun: |\n  if [ \"${{ matrix.cuda }}\" = \"12.6\" ]; then skip; fi\n"}, "dropped-test"),
    "a shell's test without brackets": ("drop:cuda@12.6", {"a.yml": "cuda: ['12.6', '13.0']\n", "a.sh": 'test "$CUDA" = 12.6 && skip\n'}, "dropped-test"),
    "compiled requirements": ("zork@1.4", {"requirements.txt": "# uv pip compile a.in\nzork==1.2\n"}, "lock-file"),
    "a generated file for another version": ("zork@1.4", {"a.sh": "ZORK=1.2\n", "b.sh": "# Generated. Do not edit.\nZORK=1.1\n"}, "generated"),
    "a file whose new name is taken": ("node@20..22", {"node20.Dockerfile": "FROM node:20\n", "node22.Dockerfile": "FROM node:22\n"}, "file-name"),
    "docs that name a removed file": ("drop:node@20", {"node20.Dockerfile": "FROM node:20\n", "node24.Dockerfile": "FROM node:24\n", "node22.Dockerfile": "FROM node:22\n", "README.md": "Build node20.Dockerfile.\n"}, "removed-file"),
}  # fmt: skip
# The same look as in the cases above, where it is the toolkit's version after all.
MOVES = {
    "a module": ("zork@1.4", {"a.sh": "module load zork/1.2\n"}, "a.sh", "zork/1.4"),
    "a Conan package": ("zork@1.4", {"conanfile.txt": "[requires]\nzork/1.2\n"}, "conanfile.txt", "zork/1.4"),
    "a fixture that is built": ("python@3.13", {"fixtures/a.Dockerfile": "FROM python:3.11\n", "a.sh": "docker build -f fixtures/a.Dockerfile .\n"}, "fixtures/a.Dockerfile", "3.13"),
    "a folder that a script fills": ("zork@1.4", {"Dockerfile": "FROM ubuntu:22.04\nRUN sh get.sh\nENV A=/opt/zork-1.2\n", "get.sh": "get zork-1.2.tgz\n"}, "Dockerfile", "zork-1.4"),
    "the SDK of global.json": ("dotnet@10.0.100", {"a.yml": "dotnet-version: 8.0.x\n", "global.json": '{\n  "sdk": {\n    "version": "8.0.404"\n  }\n}\n'}, "global.json", "10.0.100"),
}  # fmt: skip


@pytest.mark.parametrize(("rule", "files", "path", "new"), MOVES.values(), ids=MOVES)
def test_it_moves(rule, files, path, new):
    assert new in upgrade(files, rule).files[path]


@pytest.mark.parametrize(("rule", "others", "path", "text", "staying"), STAYS.values(), ids=STAYS)
def test_it_stays(rule, others, path, text, staying):
    assert staying in upgrade(others | {path: text}, rule).files[path]


@pytest.mark.parametrize(("rule", "files", "code"), ASKS.values(), ids=ASKS)
def test_it_asks(rule, files, code):
    assert code in dict(upgrade(files, rule).asked)


def test_an_arrow_is_no_bound():
    files = upgrade({"Jenkinsfile": "run({ n -> on(n, 'cu121') })\n"}, "cuda@12.4").files
    assert "cu124" in files["Jenkinsfile"]


def test_rotating_files_removes_the_oldest():
    files = {f"node{n}.Dockerfile": f"FROM node:{n}\n" for n in (20, 22)}
    assert sorted(upgrade(files, "rotate:node@24").files) == [
        "node22.Dockerfile",
        "node24.Dockerfile",
    ]


def test_docs_follow_a_renamed_file_that_they_name_with_a_variable():
    files = {
        "envs/all_cuda-121_x86.yaml": "dependencies: [cuda-version=12.1]\n",
        "README.md": "Use envs/all_cuda-121_$(uname -m).yaml\n",
    }
    assert "all_cuda-124_" in upgrade(files, "cuda@12.1..12.4").files["README.md"]


def test_the_versions_after_one_command_are_one_list():
    files = upgrade({"a.sh": "uv python install 3.9 3.10 3.11\n"}, "add:python@3.12").files
    assert files["a.sh"] == "uv python install 3.9 3.10 3.11 3.12\n"


def test_a_list_inside_an_element_loses_its_member():
    files = upgrade({"a.csproj": "<T>net6.0;net8.0;net9.0</T>\n"}, "drop:dotnet@6.0").files
    assert files["a.csproj"] == "<T>net8.0;net9.0</T>\n"


def test_manylinux_moves_by_its_published_names_and_leaves_anothers_wheel():
    text = "FROM quay.io/pypa/{}_x86_64\nRUN pip install a-1.0-py3-none-manylinux2014_x86_64.whl\n"
    files = upgrade({"Dockerfile": text.format("manylinux2014")}, "manylinux@2.28").files
    assert files["Dockerfile"] == text.format("manylinux_2_28")
