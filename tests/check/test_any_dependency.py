"""`check --since` on dependencies without a toolkit file, and on added and dropped versions."""

import random

import pytest

from tests.check.harness import WORKFLOW, check, edited, found, jobs, steps

HOOK = "repos:\n- repo: https://github.com/acme/{name}-pre-commit\n  rev: v{version}\n"
PLACES = {
    "requirements.txt": "{name}=={version}\n",
    ".pre-commit-config.yaml": HOOK,
    "Dockerfile": "FROM scratch\nARG {upper}_VERSION={version}\n",
    "ci/get.sh": "V={version}\nwget https://example.com/{name}-$V.tar.gz\n",
    WORKFLOW: jobs(steps("- run: pip install {name}=={version}")),
}
PYPROJECT = """[project]
requires-python = ">=3.9"
classifiers = [
  "Programming Language :: Python :: 3.9",
  "Programming Language :: Python :: 3.10",
]
"""


def project(name, version, paths=PLACES):
    return {p: PLACES[p].format(name=name, upper=name.upper(), version=version) for p in paths}


def matrix(*listed):
    return ["strategy:", "  matrix:", f"    python: {list(listed)}"]


def paths(after, before):
    return {path for _, path, _ in found(after, before)}


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        pytest.param("lr: 0.1\n", "0.1", "0.2", id="a rate"),
        pytest.param("timeout: 10\n", "10", "20", id="a count"),
        pytest.param("host: 10.0.0.1\n", "0.1", "0.2", id="an address"),
        pytest.param("url: db:5432\n", "5432", "5433", id="a port"),
    ],
)
def test_a_setting_is_no_dependency(text, old, new):
    before = {"a.yml": text, "b.yml": text}
    assert found(edited(before, "a.yml", old, new), before) == []


def test_another_package_with_the_same_version_stays():
    before = {"requirements.txt": "ruff==0.8.0\nmypy==0.8.0\n"}
    assert found(edited(before, "requirements.txt", "0.8.0", "0.9.1", 1), before) == []


def test_one_of_several_subprojects_moves_alone():
    before = {f"{folder}/requirements.txt": "ruff==0.8.0\n" for folder in "abc"}
    assert found(edited(before, "a/requirements.txt", "0.8.0", "0.9.1"), before) == []


def test_a_list_that_was_generated_anew_is_no_upgrade():
    frozen = "".join(f"package{letter}==1.0.0\n" for letter in "abcdefghijklmnopq")
    before = {"a/requirements.txt": frozen, "b/requirements.txt": frozen}
    assert found(edited(before, "a/requirements.txt", "1.0.0", "1.1.0"), before) == []


def test_any_part_of_an_upgrade_shows_the_rest():
    for seed in range(25):
        chance = random.Random(seed)
        name = "".join(chance.sample("bdfgjkqwxz", 5))
        old, new = (f"{chance.randrange(9)}.{minor}.{chance.randrange(9)}" for minor in (3, 4))
        old, new = f"1{old[1:]}", f"1{new[1:]}"
        done = chance.sample(sorted(PLACES), chance.randint(1, len(PLACES)))
        before = project(name, old)
        assert paths(before | project(name, new, done), before) == PLACES.keys() - done, seed


def test_a_longer_name_of_the_same_package():
    before = {"requirements.txt": "dm-haiku==0.0.7\n", "Dockerfile": "ARG HAIKU_VERSION=0.0.7\n"}
    assert paths(edited(before, "requirements.txt", "0.0.7", "0.0.9"), before) == {"Dockerfile"}


def test_a_fix_lands_where_the_line_is_now():
    url = "wget https://example.com/v{0}/ucx-{1}.tar.gz\n"
    before = {"a.sh": url.format("1.14.1", "1.14.1")}
    after = {"a.sh": "set -e\n  " + url.format("1.20.10", "1.14.1")}
    (finding,) = check(after, before)
    assert finding.place.line == 2
    assert finding.fix == "Write `https://example.com/v1.20.10/ucx-1.20.10.tar.gz`."


def test_a_job_is_renamed_but_its_version_stays():
    before = {".gitlab-ci.yml": "gcc_13:\n  image: gcc:13\nother:\n  image: gcc:13\n"}
    after = edited(before, ".gitlab-ci.yml", "gcc_13", "gcc_14")
    assert found(after, before) == [("left-behind", ".gitlab-ci.yml", 2)]


def test_an_added_version_is_missing_only_from_lists_that_were_in_step():
    before = {WORKFLOW: jobs(matrix("3.11", "3.12"), matrix("3.11", "3.12"), matrix("3.9", "3.10"))}
    (finding,) = check(edited(before, WORKFLOW, "'3.12'", "'3.12', '3.13'", 1), before)
    assert finding.message == "Python 3.13 is missing here: the change adds it."
    assert (finding.place.line, finding.edits) == (10, ())


def test_a_raised_floor_drops_the_version_everywhere():
    before = {"pyproject.toml": PYPROJECT, WORKFLOW: jobs(matrix("3.9", "3.10"))}
    findings = check(edited(before, "pyproject.toml", ">=3.9", ">=3.10"), before)
    assert [(f.place.path, f.place.line) for f in findings] == [
        (WORKFLOW, 6),
        ("pyproject.toml", 4),
    ]
    assert {f.message for f in findings} == {"Python 3.9 is left behind: the change drops it."}


def test_one_shorter_list_withdraws_no_support():
    before = {"pyproject.toml": PYPROJECT, WORKFLOW: jobs(matrix("3.9", "3.10", "3.11"))}
    assert found(edited(before, WORKFLOW, "'3.9', ", ""), before) == []


def test_most_lists_rotate_and_one_does_not():
    before = {WORKFLOW: jobs(*[matrix("3.10", "3.11")] * 3)}
    after = edited(before, WORKFLOW, "'3.10', '3.11'", "'3.11', '3.12'", 2)
    assert found(after, before) == [("left-behind", WORKFLOW, 14)]


NODE = {
    "Dockerfile": "FROM node:20-slim\n",
    ".nvmrc": "20\n",
    WORKFLOW: jobs(steps("- uses: actions/setup-node@v4", "  with: {node-version: 20}")),
}


def test_a_project_that_had_one_version_is_told_of_its_other_pins():
    findings = check(edited(NODE, "Dockerfile", "20", "22"), NODE)
    assert [(each.place.path, each.edits) for each in findings] == [(WORKFLOW, ()), (".nvmrc", ())]


def test_a_project_that_had_several_versions_may_move_one_build():
    before = NODE | {"legacy/Dockerfile": "FROM node:18-slim\n"}
    assert found(edited(before, "Dockerfile", "20", "22"), before) == []


@pytest.mark.parametrize(
    ("third", "left"),
    [("1.25.4", {"b/Dockerfile", "c/Dockerfile", "d/Dockerfile"}), ("1.25.1", set())],
    ids=["all had the same patch", "each build picks its patch"],
)
def test_a_patch_release_is_meant_for_every_build(third, left):
    versions = {"a": "1.25.4", "b": "1.25.4", "c": "1.25.4", "d": third}
    before = {f"{name}/Dockerfile": f"FROM golang:{v}\n" for name, v in versions.items()}
    assert paths(edited(before, "a/Dockerfile", ".4", ".5"), before) == left


def test_most_lines_of_one_wording_show_the_rest_of_them():
    before = {f"{name}.sh": "OS=ubuntu1804\n" for name in "abc"}
    before |= {f"{name}/Dockerfile": "FROM ubuntu:18.04\n" for name in "abc"}
    before |= {"new/Dockerfile": "FROM ubuntu:22.04\n"}
    after = before | dict.fromkeys(("a.sh", "b.sh"), "OS=ubuntu2004\n")
    assert paths(after, before) == {"c.sh"}


def test_an_exclusion_follows_its_axis():
    before = {WORKFLOW: jobs([*matrix("3.11"), "    exclude:", "    - {python: '3.11', os: a}"])}
    assert found(edited(before, WORKFLOW, "3.11", "3.12", 1), before) == [
        ("left-behind", WORKFLOW, 8)
    ]


def test_a_conda_package_with_two_numbers():
    before = {"meta.yaml": "host:\n  - libzork =25.10\nrun:\n  - libzork =25.10\n"}
    assert paths(edited(before, "meta.yaml", "25.10", "26.02", 1), before) == {"meta.yaml"}


def test_a_languages_floor_need_not_follow_a_patch_release():
    before = {"Dockerfile": "FROM golang:1.23.1\n", "go.mod": "module a\n\ngo 1.23.1\n"}
    assert found(edited(before, "Dockerfile", "1.23.1", "1.23.8"), before) == []


def test_an_indirect_module_is_no_leftover():
    line = "require (\n\ta.io/x/zork v0.3.12 // indirect\n)\n"
    before = {"go.mod": line, "cmd/go.mod": line}
    assert found(edited(before, "go.mod", "0.3.12", "0.3.13"), before) == []


def test_a_new_formatter_leaves_no_compiler_behind():
    before = {"lint.sh": "apt install clang-format-15\n", "Dockerfile": "FROM a\nENV CC=clang-15\n"}
    assert found(edited(before, "lint.sh", "15", "18"), before) == []


def test_another_package_in_a_file_of_that_name_is_no_leftover():
    manifest = 'grue = { version = "0.32.0" }\n'
    before = {"dist.toml": 'cargo-dist-version = "0.32.0"\n', "Cargo.toml": manifest}
    assert found(edited(before, "dist.toml", "0.32.0", "0.34.0"), before) == []


def test_a_floor_that_jumps_drops_each_series_between_and_advises_the_new_floor():
    before = {
        "pyproject.toml": '[project]\nrequires-python = ">=3.10"\n',
        "a.Dockerfile": "FROM python:3.10\n",
        "b.Dockerfile": "FROM python:3.11\n",
    }
    findings = check(edited(before, "pyproject.toml", "3.10", "3.13"), before)
    assert [each.fix for each in findings] == ["Write `python:3.13`."] * 2
