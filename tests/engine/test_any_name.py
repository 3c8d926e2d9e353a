"""Any word is a toolkit: its version is found wherever it is pinned, and nobody else's is."""

import pytest

from tests.cases import cases
from tests.planning import plan_for, upgrade

SUM = "ab" * 32
STAYS = {
    "a package that begins alike": ("a.txt", "zork==1.2.3\nzork-plugin==1.2.3\n", "zork-plugin==1.2.3"),
    "a package that ends alike": ("requirements.txt", "zork==1.2.3\ntypes-zork==1.2.3\n", "types-zork==1.2.3"),
    "another variable": ("a.sh", "ZORK_VERSION=1.2.3\nGRUE_VERSION=1.2.3\n", "GRUE_VERSION=1.2.3"),
    "the project's own version": ("Makefile", "VERSION = 1.2.3\n\nZORK ?= 1.2.3\n", "VERSION = 1.2.3"),
    "a neighbour in a manifest": ("package.json", '{\n "zork": "1.2.3",\n "grue": "1.2.3"\n}', '"grue": "1.2.3"'),
    "a module of the same file": ("go.mod", "require (\n\ta.io/x/zork v1.2.3\n\ta.io/x/config v1.2.3\n)", "config v1.2.3"),
    "a digit in the name": ("a.sh", "pip install zork1==1.2.3\n", "zork1=="),
    "an open floor": ("a.sh", "pip install zork==1.2.3\npip install 'zork>=1.2'\n", "zork>=1.2'"),
    "a removal": ("a.sh", "apt remove libzork=1.2.3\nget zork-1.2.3.tgz\n", "libzork=1.2.3"),
}  # fmt: skip
MOVES = {
    "pip": ("requirements.txt", "Zork[all]=={} ; python_version > '3.8'\n"),
    "helm with a registry": ("values.yaml", "a:\n  repository: a.io/acme\n  image: zork\n  version: {}-slim\n"),
    "pip with spaces": ("requirements.txt", "zork == {}\n"),
    "an input that repeats the ref": (".github/workflows/a.yml", "jobs:\n  a:\n    uses: acme/zork/.github/workflows/b.yml@v{0}\n    with:\n      scripts-ref: v{0}\n"),
    "a large manifest": ("pom.xml", "<!-- a -->\n" * 4000 + "<zork.version>{}</zork.version>\n"),
    "conda": ("environment.yml", "dependencies:\n  - conda-forge::libzork-dev={}\n"),
    "apt": ("a.sh", "apt-get install libzork-dev={}-1\n"),
    "npm": ("package.json", '{{"devDependencies": {{"zork": "^{}"}}}}'),
    "cargo": ("Cargo.toml", '[dependencies]\nzork = {{ version = "{}", optional = true }}\n'),
    "cargo install": ("a.sh", "cargo install zork --version {}\n"),
    "go": ("Makefile", "lint:\n\tgo install a.io/acme/zork/v2/cmd/zork@v{}\n"),
    "spack": ("a.sh", "spack install app ^zork@={}\n"),
    "maven": ("pom.xml", "<dependency>\n  <artifactId>zork</artifactId>\n  <version>{}</version>\n</dependency>\n"),
    "gradle": ("build.gradle", "implementation 'io.acme:zork:{}'\n"),
    "git clone": ("a.sh", "git clone -b v{} https://github.com/acme/zork.git\n"),
    "git requirement": ("requirements.txt", "git+https://github.com/acme/zork.git@v{}\n"),
    "a release of another name": ("a.sh", "get https://github.com/acme/tools/releases/download/v{0}/zork-{0}.zip\n"),
    "checkout": ("a.yml", "- uses: actions/checkout@v4\n  with:\n    repository: acme/zork\n    ref: v{}\n"),
    "kustomize": ("kustomization.yaml", "images:\n- name: acme/zork\n  newTag: v{}\n"),
    "hcl": ("bake.hcl", 'variable "ZORK_VERSION" {{\n  default = "{}"\n}}\n'),
    "bazel": ("MODULE.bazel", 'bazel_dep(name = "zork", version = "{}")\n'),
    "envrc": (".envrc", "export OPEN_ZORK_VERSION={0}\nuse zork {0}\n"),
    "tox": ("tox.ini", "[testenv]\ndeps =\n    zork=={}\n"),
    "tool versions": (".tool-versions", "grue 1.2.3\nzork {}\n"),
    "a version file": (".zork-version", "{}\n"),
    "a comment on its line": ("a.sh", "VERSION={} # zork\n"),
    "a variable of another name": ("a.sh", "ZK={}\nget https://a.io/zork-$ZK.tgz\n"),
    "setup.py": ("setup.py", 'setup(version="1.2.3", install_requires=["zork=={}"])\n'),
    "a later command": ("Dockerfile", "FROM a\nRUN cd zork && \\\n  git checkout tags/v{}\n"),
    "a subscript in source": ("app/tools.py", 'env["ZORK_VERSION"] = "{}"\n'),
    "an image in source": ("app/tools.py", "base = f'acme/zork:{}-slim'\n"),
    "a constant in source": ("app/tools.py", 'ZORK_VERSION = "{}"\n'),
}  # fmt: skip


@pytest.mark.parametrize(("path", "text", "staying"), STAYS.values(), ids=STAYS)
def test_another_owners_number_stays(path, text, staying):
    after = upgrade({path: text}, "zork@1.2.3..2.0.1").files[path]
    assert staying in after
    assert "2.0.1" in after


@pytest.mark.parametrize(("path", "text"), MOVES.values(), ids=MOVES)
def test_a_pin_moves(path, text):
    outcome = upgrade({path: text.format("1.2.3").encode()}, "zork@1.2.3..2.0.1")
    assert (outcome.files[path], outcome.asked) == (text.format("2.0.1"), [])


def test_a_version_split_after_a_variable():
    text = "ZORK_MAJOR=1\nget zork-${ZORK_MAJOR}.2.3.tgz\n"
    after = upgrade({"a.sh": text}, "zork@1.2.3..2.0.1").files["a.sh"]
    assert after == "ZORK_MAJOR=2\nget zork-${ZORK_MAJOR}.0.1.tgz\n"


def test_a_job_is_renamed_in_its_own_notation_with_its_references():
    text = "jobs:\n  on_zork12:\n    env: {ZORK_VERSION: '1.2'}\n  b:\n    needs: [on_zork12]\n"
    after = upgrade({"a.yml": text}, "zork@1.4").files["a.yml"]
    assert after == text.replace("12", "14").replace("1.2", "1.4")


def test_an_exact_pin_gets_the_whole_release():
    assert upgrade({"a.txt": "zork==1.2\n"}, "zork@1.4.2").files["a.txt"] == "zork==1.4.2\n"


def test_a_floor_moves_if_it_is_all_that_from_can_mean():
    files = {"requirements.txt": "zork>=1.2\n"}
    assert upgrade(files, "zork@1.2..1.4").files["requirements.txt"] == "zork>=1.4\n"
    assert upgrade(files, "zork@1.4").plan.changes == ()


def test_a_floor_at_exactly_the_old_release_is_a_question_that_change_answers():
    files = {"requirements.txt": "zork>=1.2.3\n", "a.sh": "pip install zork==1.2.3\n"}
    assert upgrade(files, "zork@1.2.3..1.4.0").asked == [("floor", 1)]
    rule = "upgrade: {zork: {from: 1.2.3, to: 1.4.0}}\nchange: [requirements.txt]"
    assert upgrade(files, rule).files["requirements.txt"] == "zork>=1.4.0\n"


def test_a_variable_that_two_owners_use_is_a_question():
    text = "V=1.2.3\ndocker pull acme/zork:$V\ndocker pull acme/grue:$V\n"
    outcome = upgrade({"a.sh": text}, "zork@1.2.3..2.0.1")
    assert (outcome.asked, outcome.plan.changes) == ([("unclear", 1)], ())


def test_a_chain_of_variables_past_the_limit_is_a_question():
    chain = "".join(f"V{n + 1}=$V{n}\n" for n in range(30))
    outcome = upgrade({"a.sh": f"V0=1.2.3\n{chain}get zork-$V30.tgz\n"}, "zork@2.0.1")
    assert (outcome.asked, outcome.plan.changes) == ([("unclear", 1)], ())


def test_a_checksum_of_another_download_holds_nothing_up():
    text = f"ZORK_VERSION=1.2.3\nGRUE_SHA256={SUM}\nget https://a.io/zork-$ZORK_VERSION.tgz\n"
    assert upgrade({"a.sh": text}, "zork@2.0.1").asked == []


def test_a_manifest_with_a_lock_file_is_edited_with_the_command_to_run():
    files = {"app/package.json": '{"dependencies": {"zork": "1.2.3"}}', "pnpm-lock.yaml": ""}
    outcome = upgrade(files, "zork@2.0.1")
    assert "2.0.1" in outcome.files["app/package.json"]
    assert "pnpm install" in outcome.plan.questions[0].answer


def test_a_generated_file_is_edited_only_in_step_with_its_source():
    files = {"env.yml": "# Generated by make. Do not edit.\ndependencies: [zork=1.2.3]\n"}
    assert upgrade(files, "zork@2.0.1").asked == [("generated", 2)]
    assert (
        len(upgrade(files | {"Makefile": "ZORK_VERSION = 1.2.3\n"}, "zork@2.0.1").plan.changes) == 2
    )


def test_a_name_that_the_tree_lacks_gives_the_nearest_that_it_has():
    (note,) = plan_for({"a.sh": "pip install zork==1.2.3\n"}, "zorg@2").notes
    assert note.endswith("No build file mentions it. Did you mean zork?")


def test_no_build_file_is_said_to_lack_a_name_that_it_holds():
    (note,) = plan_for({"a.sh": "pip install zork\n"}, "zork@2").notes
    assert "It is named in a.sh" in note


DOCS = {
    "a command": ("Run `pip install zork==1.2.3`.", True),
    "a statement": ("We build with Zork 1.2.3.", True),
    "a table's column": ("| OS | Zork |\n|---|---|\n| Linux | 1.2.3 |", True),
    "history": ("Colour works since Zork 1.2.3.", False),
    "a list of versions": ("Zork 1.2.3 and Zork 1.1.0 both work.", False),
    "another's number": ("Zork needs grue==1.2.3.", False),
}


@pytest.mark.parametrize(("text", "follows"), DOCS.values(), ids=DOCS)
def test_docs_follow_the_build(text, follows):
    files = {"README.md": text, "NEWS.md": text, "a.sh": "pip install zork==1.2.3"}
    after = upgrade(files, "zork@2.0.1").files
    assert after["README.md"] == (text.replace("1.2.3", "2.0.1") if follows else text)
    assert after["NEWS.md"] == text


def test_docs_stay_while_the_build_does():
    files = {"README.md": "Use Zork 1.2.3.", "a.sh": f"ZORK_VERSION=1.2.3\nZORK_SHA256={SUM}\n"}
    assert upgrade(files, "zork@2.0.1").plan.changes == ()


def test_excluding_docs_and_source_restores_the_narrow_reach():
    files = {
        "README.md": "Use Zork 1.2.3.",
        "setup.py": 'x = ["zork==1.2.3"]',
        "a.sh": "ZORK=1.2.3",
    }
    plan = upgrade(files, "upgrade: {zork: 2.0.1}\nexclude: ['*.md', '*.py']").plan
    assert [change.path for change in plan.changes] == ["a.sh"]


@pytest.mark.parametrize("name", ["golang_version", "GOLANG_VERSION", "go-version", "golang"])
def test_a_rule_may_name_a_toolkit_as_its_variable_does(name):
    files = upgrade({"v.mk": "GOLANG_VERSION := 1.20.1\n"}, f"{name}@1.20.4").files
    assert files["v.mk"] == "GOLANG_VERSION := 1.20.4\n"


def test_an_owners_image_is_the_same_at_any_registry():
    text = "FROM ghcr.io/acme/dev:v{}-rust\nFROM ghcr.io/other/dev:v48-rust\n"
    files = upgrade({"Dockerfile": text.format(48)}, "acme/dev@48..50").files
    assert files["Dockerfile"] == text.format(50)


def test_a_variable_that_a_program_computes_is_no_pin():
    text = 'if new:\n    cuda_version = parse("12.3")\nelse:\n    cuda_version = parse("11.8")\n'
    assert not plan_for({"setup.py": text}, "cuda@13.2").changes


def test_a_floor_in_the_docs_does_not_rise_with_a_pin():
    files = {"a.sh": "CUDA_VERSION=12.3\n", "README.md": "It needs CUDA >= 12.3.\n"}
    assert [change.path for change in plan_for(files, "cuda@12.4").changes] == ["a.sh"]


@cases(
    ("first_line", "is_edited"),
    {
        "a first line that says it is a script": ("#!/bin/sh", True),
        "a first line that says nothing": ("rows", False),
    },
)
def test_a_large_file_of_no_known_kind_is_data(first_line, is_edited):
    text = f"{first_line}\nZORK_VERSION=1.2.3\n" + "a b c\n" * 6000
    assert bool(plan_for({"tools/fetch": text}, "zork@2.0.1").changes) == is_edited


def test_a_name_reaches_the_action_that_is_called_after_it():
    text = "jobs:\n  a:\n    steps:\n      - uses: acme/zork-action/init@v{}\n"
    path = ".github/workflows/a.yml"
    assert upgrade({path: text.format(2)}, "zork@2..3").files[path] == text.format(3)
    assert not plan_for({path: text.format(2)}, "zork@3").changes


def test_a_checksum_that_a_longer_file_uses():
    files = {
        "env.sh": f"ZORK_VERSION=1.2.3\nGRUE_SHA256={SUM}\n",
        "a.sh": "true\n" * 50 + ". env.sh\necho $GRUE_SHA256\n",
    }
    assert plan_for(files, "zork@1.2.3..2.0.1").changes
