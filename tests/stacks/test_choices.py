"""`latest`, `lts`, `minor`, `patch` and globs, for any name."""

import pytest

from tests.cases import cases
from tests.planning import plan_for, upgrade
from upgrader.catalog.queries import Query, Source
from upgrader.errors import UpgraderError

WORKFLOW = ".github/workflows/ci.yml"
HOOK = "repos:\n  - repo: https://github.com/acme/zork\n    rev: v%s\n"
RENOVATE = "# renovate: datasource=npm depName=@acme/zork\nZORK_VERSION=%s\n"


def listed(source, name, *tags, **facts):
    return {Query(source, name): {"releases": dict.fromkeys(tags, facts)}}


def steps(*uses):
    return "on: push\njobs:\n  a:\n    steps:\n" + "".join(f"      - uses: {u}\n" for u in uses)


@cases(
    ("path", "text", "source", "name", "tag"),
    {
        "a requirements file": ("requirements.txt", "zork==%s\n", Source.PYPI, "zork", "2.0.1"),
        "pipx through a variable": ("a.sh", "V=%s\npipx install zork==$V\n", Source.PYPI, "zork", "2.0.1"),
        "a conda channel": ("a.sh", "conda install -c bioconda zork=%s\n", Source.CONDA, "bioconda/zork", "2.0.1"),
        "a conda environment": ("environment.yml", "dependencies:\n- zork=%s\n", Source.CONDA, "zork", "2.0.1"),
        "pip inside a conda environment": ("environment.yml", "dependencies:\n- pip:\n  - zork==%s\n", Source.PYPI, "zork", "2.0.1"),
        "an npm command": ("a.sh", "npm install -g zork@%s\n", Source.NPM, "zork", "2.0.1"),
        "package.json": ("package.json", '{\n "dependencies": {\n  "zork": "%s"\n }\n}\n', Source.NPM, "zork", "2.0.1"),
        "Poetry": ("pyproject.toml", '[tool.poetry.dependencies]\nzork = "%s"\n', Source.PYPI, "zork", "2.0.1"),
        "a pre-commit rev": (".pre-commit-config.yaml", HOOK, Source.GITHUB_TAGS, "acme/zork", "v2.0.1"),
        "a GitHub release with a prefix": ("a.sh", "get https://github.com/acme/zork/releases/download/zork-%s/a.zip\n", Source.GITHUB_RELEASES, "acme/zork", "zork-2.0.1"),
        "a GitHub archive": ("a.sh", "get https://github.com/acme/zork/archive/v%s.zip\n", Source.GITHUB_TAGS, "acme/zork", "v2.0.1"),
        "a comment for Renovate": ("a.sh", RENOVATE, Source.NPM, "@acme/zork", "2.0.1"),
    },
)  # fmt: skip
def test_the_source_comes_from_where_the_version_stands(path, text, source, name, tag):
    files = {path: text % "1.2.3"}
    assert plan_for(files, "zork@latest").incomplete
    assert upgrade(files, "zork@latest", listed(source, name, tag)).files[path] == text % "2.0.1"


def test_a_system_package_is_not_looked_up_on_pypi():
    answers = listed(Source.PYPI, "zork", "2.0.1")
    plan = plan_for(
        {"a.sh": "apt-get install zork=1.2.3\nZORK_VERSION=1.2.3\n"}, "zork@latest", answers
    )
    assert plan.changes == ()
    assert "renovate: datasource=" in plan.notes[0]


def test_a_toolkit_file_names_the_source():
    files = {".github/upgrades/t.yml": "toolkit: zork\nreleases: {pypi: Acme-Zork}"}
    outcome = upgrade(
        files | {"a.sh": "ZORK_VERSION=1.2\n"},
        "zork@latest",
        listed(Source.PYPI, "Acme-Zork", "2.0"),
    )
    assert outcome.files["a.sh"] == "ZORK_VERSION=2.0\n"


def test_the_release_is_one_that_every_place_can_have():
    files = {"requirements.txt": "zork==1.2.3\n", "Dockerfile": "FROM acme/zork:1.2-slim\n"}
    answers = listed(Source.PYPI, "zork", "1.3.0", "1.3.1", "1.4.0")
    answers[Query(Source.IMAGE_TAGS, "acme/zork")] = {"tags": ["1.3-slim", "1.4", "1.5-slim"]}
    assert upgrade(files, "zork@latest", answers).files == {
        "requirements.txt": "zork==1.3.1\n",
        "Dockerfile": "FROM acme/zork:1.3-slim\n",
    }


@cases(
    ("to", "after"),
    {
        "patch": ("patch", ("1.2.9", "2.0.1")),
        "minor": ("minor", ("1.3.0", "2.1.0")),
        "latest": ("latest", ("3.0.0", "3.0.0")),
    },
)
def test_each_series_or_major_gets_its_own_newest(to, after):
    files = {"a.sh": "pip install zork==1.2.3\n", "b.sh": "pip install zork==2.0.0\n"}
    answers = listed(Source.PYPI, "zork", "1.2.9", "1.3.0", "2.0.1", "2.1.0", "3.0.0")
    moved = upgrade(files, f"zork@{to}", answers).files
    assert tuple(moved.values()) == tuple(f"pip install zork=={each}\n" for each in after)


def test_a_series_stays_a_series():
    assert plan_for({"Dockerfile": "FROM python:3.12\n"}, "python@patch").changes == ()
    assert plan_for({"Dockerfile": "FROM python:3.12\n"}, "python@<3.14").title.endswith(" 3.13")


def test_lts():
    assert (
        "java-version: 21"
        in upgrade({"a.yml": "java-version: 11\n"}, "upgrade: {java: '<22'}").files["a.yml"]
    )
    answers = {Query(Source.END_OF_LIFE, "zork"): {"releases": {"2": {"lts": True}, "3": {}}}}
    files = {".github/upgrades/t.yml": "toolkit: zork\nreleases: {endoflife-date: zork}"}
    outcome = upgrade(files | {"a.sh": "ZORK_VERSION=1\n"}, "zork@lts", answers)
    assert outcome.files["a.sh"] == "ZORK_VERSION=2\n"


def test_a_glob_means_each_action_in_use_and_a_full_name_outranks_it():
    files = {WORKFLOW: steps("actions/checkout@v3", "actions/cache@v3", "docker/login-action@v1")}
    outcome = upgrade(files, "upgrade: {'actions/*': '<5', actions/cache: 3}")
    assert outcome.files[WORKFLOW] == files[WORKFLOW].replace("checkout@v3", "checkout@v4")


def test_the_newest_minor_of_each_action():
    files = {WORKFLOW: steps("actions/checkout@v3.1.0", "actions/cache@v3")}
    outcome = upgrade(files, "actions/*@minor")
    assert outcome.files[WORKFLOW] == files[WORKFLOW].replace("3.1.0", "3.7.0")
    assert (outcome.plan.title, outcome.plan.notes) == ("Upgrade actions/checkout to v3.7.0", ())


def test_a_glob_that_matches_nothing_is_a_note():
    plan = plan_for({WORKFLOW: steps("actions/checkout@v3")}, "acme/*@latest")
    assert (plan.changes, plan.incomplete, plan.resolved) == ((), False, plan.rule)
    assert "acme/*" in plan.notes[0]


@cases(
    ("rule", "words"),
    {
        "patch with add": ("add:python@patch", "needs 'mode: replace'"),
        "lts of an action": ("actions/checkout@lts", "no long-term releases"),
        "a glob of packages": ("pytest-*@latest", "Only actions"),
    },
)
def test_mistakes(rule, words):
    with pytest.raises(UpgraderError, match=words):
        plan_for({}, rule)


def test_the_newest_of_a_name_that_the_tree_lacks_is_a_note():
    plan = plan_for({"a.sh": "pip install zorq==1.2.3\n"}, "zork@latest")
    assert not plan.needs_a_person
    assert "Did you mean zorq?" in plan.notes[0]
