"""`add`, `drop` and `require` on the kinds of file that projects have.

Each case is written as a diff: `-` marks a line that goes, and `+` one that comes.
"""

from textwrap import dedent

import pytest

from tests.planning import plan_for, upgrade
from upgrader.plan.model import Verdict

CI = ".github/workflows/ci.yml"
ADD, DROP = "add:python@3.13", "drop:python@3.9"
IN_USE = {".python-version": "3.10\n"}  # so a drop of 3.9 leads to 3.10


def sides(diff):
    lines = dedent(diff).strip("\n").split("\n")
    return ["".join(f"{line[1:]}\n" for line in lines if line[0] != mark) for mark in "+-"]


def case(reason, rule, path, diff, asked=()):
    return pytest.param(rule, path, *sides(diff), list(asked), id=reason)


def matrix(reason, rule, diff):
    head = "jobs:\n  a:\n    strategy:\n      matrix:\n"
    rows = ("".join(f"        {row}" for row in side.splitlines(True)) for side in sides(diff))
    return pytest.param(rule, CI, *(head + each for each in rows), [], id=reason)


CASES = [
    case(
        "the words of a condition are no list",
        DROP,
        CI,
        """
        |jobs:
        |  a:
        |    if: (inputs.python == '3.10' || inputs.python == '3.9')
        """,
        ["dropped-test"],
    ),
    case(
        "a command goes with all of its lines",
        DROP,
        "a.sh",
        """
        -python3.9 -m pip install a \\
        -  b
        |python3.10 -m pip install a \\
        |  b
        """,
    ),
    case(
        "a command is copied with all of its lines",
        ADD,
        "Dockerfile",
        """
        |FROM a
        |RUN python3.11 -m pip install a \\
        |  b
        |RUN python3.12 -m pip install a \\
        |  b
        +RUN python3.13 -m pip install a \\
        +  b
        """,
    ),
    case(
        "the first and the last command of a chain go",
        DROP,
        "Dockerfile",
        """
        |FROM a
        -RUN python3.9 -m x && \\
        -    python3.10 -m x
        +RUN python3.10 -m x
        -RUN python3.10 -m y \\
        - && python3.9 -m y
        +RUN python3.10 -m y
        """,
    ),
    case(
        "a chain gains a command",
        ADD,
        "Dockerfile",
        """
        |FROM a
        |RUN python3.11 -m x \\
        - && python3.12 -m x
        + && python3.12 -m x \\
        + && python3.13 -m x
        """,
    ),
    case(
        "an argument on a line of its own goes",
        DROP,
        "Dockerfile",
        """
        |FROM a
        |RUN apt-get install \\
        |    python3.10 \\
        -    python3.9 \\
        |    git && make
        """,
    ),
    case(
        "a line that opens a block does not go without it",
        DROP,
        "Makefile",
        """
        -ifeq ($(shell which python3.9),)
        +ifeq ($(shell which python3.10),)
        |  A = 1
        |endif
        |ifeq ($(shell which python3.10),)
        |  B = 1
        |endif
        """,
    ),
    case("a choice of two is no list", ADD, CI, "|python: ${{ a && '3.12' || '3.10' }}"),
    case(
        "a list in a file of no known kind is extended once",
        ADD,
        "tags.txt",
        """
        |python3.9
        |python3.10
        +python3.13
        """,
    ),
    case(
        "the blocks of an if are no rows",
        DROP,
        "a.ps1",
        """
        |function ActivatePython($version) {
        |    if ($version -eq "3.9") {
        |        $pydir = "Python39"
        |    } elseif ($version -eq "3.10") {
        |        $pydir = "Python310"
        |    }
        |}
        """,
        ["dropped-test"],
    ),
    case("a source and a target are no list", ADD, "a.sh", "|ln -s python3.11 python3.12"),
    case(
        "an elif is copied",
        ADD,
        "a.sh",
        """
        |if [ "$PYTHON" = 3.11 ]; then
        |  make py311
        |elif [ "$PYTHON" = 3.12 ]; then
        |  make py312
        +elif [ "$PYTHON" = 3.13 ]; then
        +  make py313
        |else
        |  exit 1
        |fi
        """,
    ),
    case(
        "a branch for the dropped version does not build the next",
        DROP,
        "a.sh",
        """
        |if [ "$PYTHON" = 3.9 ]; then
        |  make py39
        |fi
        """,
        ["dropped-test"],
    ),
    case(
        "a tox condition does not pass to the next version",
        DROP,
        "tox.ini",
        """
        |[gh-actions]
        |python =
        -    3.9: py39
        |    3.10: py310, lint
        |[testenv]
        |deps =
        |    py39: mock
        """,
        ["dropped-test"],
    ),
    case(
        "a list that stops early is not extended",
        ADD,
        "tox.ini",
        """
        |[tox]
        -envlist = py{39,310,312}
        +envlist = py{39,310,312,313}
        |[gh-actions]
        |python =
        |    3.10: py310
        |    3.12: py312
        +    3.13: py313
        |[testenv]
        |deps =
        |    py{39,310}: tomli
        """,
    ),
    case(
        "images that only fill a cache are no promise",
        "add:cuda@12.4",
        ".devcontainer/devcontainer.json",
        '|{"build": {"cacheFrom": ["a.io/b:cuda11.8", "a.io/b:cuda12.1"]}}',
    ),
    case(
        "an index of the project's own need not be one of PyTorch's",
        "add:cuda@12.5",
        "a.sh",
        """
        |index site/whl/cu121
        |index site/whl/cu124
        +index site/whl/cu125
        """,
    ),
    case(
        "a skip line that holds more than the version stays",
        DROP,
        "pyproject.toml",
        '|skip = "cp39-* *musl*"',
    ),
    case(
        "a comment above several entries stays",
        DROP,
        ".codecov.yml",
        """
        |flags:
        |  # One for each version
        -  python-3.9:
        -    carryforward: true
        |  python-3.10:
        |    carryforward: true
        """,
    ),
    case(
        "a job moves if only a much newer twin is left",
        DROP,
        CI,
        """
        |jobs:
        -  test-py39:
        -    container: python:3.9
        +  test-py310:
        +    container: python:3.10
        |  test-py312:
        |    container: python:3.12
        |  docs:
        -    needs: test-py39
        +    needs: test-py310
        """,
    ),
    case(
        "a template stays while a question about its user is open",
        DROP,
        ".gitlab-ci.yml",
        """
        |.use-py39:
        |  image: python:3.9
        |.use-py310:
        |  image: python:3.10
        |build/py39/static:
        |  extends: .use-py39
        |build/py310/shared:
        |  extends: .use-py310
        """,
        ["dropped-default"] * 3,
    ),
    matrix(
        "the row for the oldest version moves",
        DROP,
        """
        |include:
        -  - {python: '3.9', session: tests}
        +  - {python: '3.10', session: tests}
        |  - {python: '3.13', session: tests}
        """,
    ),
    matrix(
        "settings move with their axis",
        DROP,
        """
        -python: ['3.9', '3.13']
        +python: ['3.10', '3.13']
        |include:
        -  - {python: '3.9', deps: oldest}
        +  - {python: '3.10', deps: oldest}
        |  - {python: '3.13', coverage: true}
        """,
    ),
    matrix(
        "a row does not move onto another's name",
        DROP,
        """
        |include:
        -  - {name: gpu-py3.9, python: '3.9', index: old}
        |  - {name: gpu-py3.10, python: '3.10'}
        """,
    ),
    matrix(
        "PyPy goes with its language version",
        DROP,
        """
        -python: ['3.9', '3.10', pypy3.9, pypy3.10]
        +python: ['3.10', pypy3.10]
        """,
    ),
    matrix(
        "a package's name is no name of the row",
        ADD,
        """
        |include:
        |  - {pkg-name: a, python: '3.11'}
        |  - {pkg-name: a, python: '3.12'}
        +  - {pkg-name: a, python: '3.13'}
        """,
    ),
    matrix(
        "a lone row that is named for its version is copied",
        ADD,
        """
        |include:
        |  - {name: py3.12, python: '3.12'}
        +  - {name: py3.13, python: '3.13'}
        """,
    ),
    matrix("a lone row for a system is not", ADD, "|include: [{name: mac, python: '3.12'}]"),
    case(
        "a range is never left empty, and admits the target",
        "require:numpy@1.26",
        "requirements.txt",
        """
        -numpy<1.25,>=1.21
        -numpy>=1.21,!=1.24.0,<1.25
        -numpy>1.20
        +numpy<1.27,>=1.26
        +numpy>=1.26,!=1.24.0,<1.27
        +numpy>=1.26
        """,
    ),
    case(
        "a lone ceiling is a question",
        "require:numpy@1.26",
        "requirements.txt",
        "|numpy<1.24",
        ["outside-bound"],
    ),
    case(
        "a tuple stays a tuple",
        DROP,
        "noxfile.py",
        """
        -PYTHONS = ("3.9", "3.10")
        -PYTHON_VERSIONS = ("3.10", "3.9")
        +PYTHONS = ("3.10",)
        +PYTHON_VERSIONS = ("3.10",)
        """,
    ),
    case("a range of tox is not copied", ADD, "tox.ini", "|envlist = py{39-310}, py{311-312}t"),
    case(
        "a list that conda pairs with another does not change alone",
        DROP,
        "conda_build_config.yaml",
        """
        |python: [3.9, '3.10']
        |numpy: [1.22, 1.26]
        |zip_keys: [[python, numpy]]
        """,
        ["paired-list"],
    ),
    case(
        "a comparison by order is no question",
        DROP,
        "requirements.txt",
        "|a; python_version >= '3.9'",
    ),
    case(
        "CMake's range of policies is never left upside down",
        "require:cmake@3.26",
        "CMakeLists.txt",
        """
        -cmake_minimum_required(VERSION 3.18...3.24)
        +cmake_minimum_required(VERSION 3.26...3.26)
        """,
    ),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("rule", "path", "before", "after", "asked"), CASES)
def test_edits(rule, path, before, after, asked, newline):
    outcome = upgrade(IN_USE | {path: before.replace("\n", newline).encode()}, rule)
    assert outcome.files[path] == after.replace("\n", newline)
    assert [code for code, _ in outcome.asked] == asked


def test_a_major_succeeds_a_full_version_of_node():
    files = {CI: "node: [18.x, 20.x]\n", ".nvmrc": "18\n", "Dockerfile": "FROM node:18.18.0\n"}
    assert upgrade(files, "drop:node@18").files[".nvmrc"] == "20\n"


def test_tests_that_a_drop_decides_are_listed_and_not_edited():
    tests = ("< (3, 10)", "< (3, 11)", "== (3, 9)", "== (3, 10)")
    source = "".join(f"a = sys.version_info[:2] {test}\n" for test in tests)
    files = {"pyproject.toml": 'requires-python = ">=3.9"\n', "src/a.py": source}
    kept = plan_for(files, DROP).having(Verdict.KEEP)
    assert [(d.mention.path, d.mention.line) for d in kept] == [("src/a.py", 1), ("src/a.py", 3)]


def test_no_test_is_decided_while_an_older_version_is_supported():
    files = {"setup.cfg": "python_requires = >=3.8\n", "a.py": "a = sys.version_info < (3, 10)\n"}
    assert plan_for(files | {CI: "python: [3.8, 3.9, '3.10']"}, DROP).having(Verdict.KEEP) == []


@pytest.mark.parametrize(("to", "is_unverified"), [("3.11", False), ("3.99", True)])
def test_a_floor_that_rises_to_an_unknown_release_is_unverified(to, is_unverified):
    plan = plan_for({"pyproject.toml": 'requires-python = ">=3.9"\n'}, f"require:python@{to}")
    assert [bool(decision.unverified) for decision in plan.decisions] == [is_unverified]


def images(*versions):
    return {f"docker/{v}/Dockerfile": f"FROM python:{v}\n" for v in versions}


def test_a_folder_is_renamed_if_only_a_much_newer_twin_is_left():
    assert upgrade(IN_USE | images("3.9", "3.12"), DROP).files == IN_USE | images("3.10", "3.12")


def test_a_folder_is_not_removed_while_something_names_it():
    files = images("3.9", "3.10") | {"Makefile": "a:\n\tdocker build docker/3.9\n"}
    outcome = upgrade(files, DROP)
    assert (outcome.files, outcome.asked[0]) == (files, ("file-name", 2))
