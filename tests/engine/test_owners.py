"""Whose a number is, in commands, records and linked files; and what a new version must not break."""

import pytest

from tests.planning import upgrade

RULE = "zork@2.0.1"
SUM = "ab" * 32
# `@@` stands for zork's version. The same number elsewhere is another's, and stays.
MOVES = {
    "the operand before a version flag": {"a.sh": "cargo install zork --version @@\ncargo install grue --version 1.2.3\n"},
    "the operand after a version flag": {"a.sh": "cargo install --version @@ zork\n"},
    "an operand on an earlier line": {"a.sh": "helm upgrade --install x acme/zork \\\n --namespace y \\\n --version v@@\n"},
    "a gem in zork's own stage": {"Dockerfile": "FROM zork:@@\nRUN gem install grue -v 1.2.3\n"},
    "the tag that is cloned": {"a.sh": "git clone -b v@@ https://a.io/zork.git\ngit clone -b v1.2.3 https://a.io/grue.git\n"},
    "an installer's argument": {"a.sh": "curl https://raw.githubusercontent.com/acme/zork/main/get.sh | sh -s -- -b $BIN v@@\n"},
    "PowerShell's exact version": {"a.ps1": "Install-Module -Name Zork `\n  -RequiredVersion @@\n"},
    "modules side by side": {"a.sbatch": "module load zork/@@ grue/1.2.3\n"},
    "a conda recipe": {"meta.yaml": "host:\n  - zork @@  # [linux]\n  - grue 1.2.3\n"},
    "a labelled block": {"a.hcl": 'variable "zork_version" {\n  default = "@@"\n}\nvariable "grue" {\n  default = "1.2.3"\n}\n'},
    "a pessimistic range": {"Gemfile": 'gem "zork", "~> @@"\n'},
    "a manifest on one line": {"package.json": '{"version": "1.2.3", "dependencies": {"zork": "~@@", "grue": "~1.2.3"}}'},
    "a Dockerfile for C++": {"Dockerfile.cpp": "FROM zork:@@\n"},
    "a row that names its compiler": {"a.yml": "- {compiler: zork, version: @@}\n- {compiler: grue, version: 1.2.3}\n"},
    "a sourced file": {"v.sh": "TOOL_A=@@\nTOOL_B=1.2.3\n", "a.sh": "source v.sh\npip install zork==$TOOL_A grue==$TOOL_B\n"},
    "an image in two of Make's variables": {"Makefile": "IMAGE = acme/zork\nTAG = @@\na:\n\tdocker pull $(IMAGE):$(TAG)\n"},
    "a flag in an array": {"a.sh": "args=(\n  --zork_version\n  @@\n  --grue_version\n  1.2.3\n)\n"},
    "an action that only its owner names": {"a.yml": "- uses: zork/action-setup@v4\n  with:\n    version: @@\n"},
    "the title of a matrix's row": {"a.yml": "matrix:\n  'with zork @@':\n    ZORK: @@\n  'with zork 1.0.0':\n    ZORK: 1.0.0\n"},
    "a package of its scope": {"package.json": '{\n "zork": "@@",\n "@zork/client": "@@",\n "@grue/client": "1.2.3"\n}'},
    "a release branch": {"a.sh": "git clone --branch 'release/@@' https://github.com/acme/zork.git\n"},
    "a remark in brackets": {"a.yml": "- name: Debug (Zork @@ only)\n  zork: @@\n"},
    "Kubernetes' labels": {"a.yaml": "labels:\n  app.kubernetes.io/name: zork\n  app.kubernetes.io/version: v@@\n"},
    "an app that is named after it": {"package.json": '{\n "name": "zork-app",\n "version": "0.1.0",\n "deps": {\n  "zork": "@@"\n }\n}'},
    "a later command of the clone's line": {"a.sh": "git clone -b @@ https://github.com/a/zork && gem install grue -v 1.0.0\n"},
    "a submodule of the clone": {"a.sh": "git clone -b v@@ https://github.com/a/zork && cd zork/lib/grue && git checkout v1.0.0\n"},
    "a comment that says who needs it": {"Cargo.toml": 'zork = "@@"\nmio = "0.8.10" # zork\n'},
    "a version that a script rejects": {"a.sh": "ZORK=@@\nzork --version | grep -q '0.9' && exit 1\n"},
    "a test that parses the name": {"a.sh": "ZORK_VERSION=@@\n", "test_a.py": 'assert parse("zork:1.2.3").major == 1\n'},
    "a subsection of a changelog": {"a.sh": "ZORK_VERSION=@@\n", "README.md": "## Changelog\n### v3\nWe use Zork 1.2.3.\n## Use\nGet Zork @@.\n"},
    "a snap's channel": {"a.sh": "snap install --channel=@@/stable zork\n"},
    "an annotation": {"a.yaml": "annotations:\n  zork.acme.io/version: v@@\n"},
    "a comment that names it": {"a.env": "CACHE_TOOL=@@ # zork\nLINT_TOOL=1.2.3 # grue\n"},
    "a whole ref": {"a.yml": "- repository: x\n  name: acme/zork\n  ref: refs/tags/v@@\n"},
    "one GitLab job's variable": {".gitlab-ci.yml": "a:\n  variables: {V: '@@'}\n  image: zork:$V\n  script: [x]\nb:\n  variables: {V: '1.2.3'}\n  image: grue:$V\n  script: [x]\n"},
    "compose's .env": {".env": "A_TAG=@@\nB_TAG=1.2.3\n", "compose.yaml": "a:\n  image: zork:${A_TAG}\nb:\n  image: grue:${B_TAG}\n"},
    "a package that Ansible installs": {"a.yml": "- apt: {name: zork-1.2.3, state: absent}\n", "b.yml": "- apt:\n    name: zork-@@\n"},
    "the answer that a script expects": {"a.txt": "zork==@@\n", "a.sh": "got=$(zork --version)\nexpected_version='@@'\n"},
    "the answer that a script searches": {"a.sh": "ZORK=@@\nzork --version | grep -q '@@'\n"},
    "a comment on a key": {"a.yml": "ZORK_VER: # such as @@\n  - 0.9.0\n  - '@@'\n"},
    "a comment of two lines": {"a.sh": "# Get zork @@\n# from the mirror\nget zork-@@.tgz\n"},
    "a label in its row": {"a.yml": "- name: '@@_slim'\n  base: acme/zork:@@\n"},
    "a pin that only source has": {"gen.go": "package a\n//go:generate go run a.io/x/zork@v@@\n"},
    "a template in source": {"a.sh": "ZORK_VERSION=@@\n", "t.go": "const t = `\nZORK_VERSION = @@\n`\n"},
    "an image that a test pulls": {"a.sh": "ZORK_VERSION=@@\n", "test_a.py": 'pull("acme/zork:@@")\n'},
    "a test that compares the number": {"a.sh": "ZORK_VERSION=@@\n", "test_a.py": 'assert tag("acme/zork:1.2.3") == "1.2.3"\n'},
    "an instruction that begins with 'before'": {"a.sh": "ZORK_VERSION=@@\n", "README.md": "Before you begin, get Zork @@.\n"},
    "a section of news": {"a.sh": "ZORK_VERSION=@@\n", "README.md": "Use Zork @@.\n\n## News\nWe use Zork 1.2.3.\n"},
    "a dated line": {"a.sh": "ZORK_VERSION=@@\n", "README.md": "- [2024/07] We use Zork 1.2.3.\n"},
    "a download after another's checksum": {"a.sh": f'curl -o jq https://a.io/jq\necho "{SUM}  jq" | sha256sum -c\ncurl https://a.io/zork-@@.tgz\n'},
    "a download beside a checksum of a variable address": {"Dockerfile": f'FROM a\nENV U=https://a.io/b.tgz B_SHA256={SUM}\nRUN get $U && echo "$B_SHA256 b" | sha256sum -c\nRUN get https://a.io/zork-@@.tgz\n'},
}  # fmt: skip
ASKS = {
    "a checksum named like the address": ("checksum", {"gradle-wrapper.properties": f"distSha256Sum={SUM}\ndistUrl=https://a.io/zork-1.2.3.zip\n"}),
    "a checksum in Ansible's tasks": ("checksum", {"r/defaults/main.yml": "zork_version: 1.2.3\n", "r/tasks/main.yml": f'- get_url:\n    url: "https://a.io/{{{{ zork_version }}}}.tgz"\n    checksum: "sha256:{SUM}"\n'}),
    "a digest in its own field": ("checksum", {"MODULE.bazel": f'pull(\n  digest = "sha256:{SUM}",\n  image = "a.io/zork",\n  tag = "1.2.3",\n)\n'}),
    "a checksum in a labelled block": ("checksum", {"a.hcl": f'variable "ZORK_VERSION" {{\n  default = "1.2.3"\n}}\nvariable "ZORK_SHA" {{\n  default = "{SUM}"\n}}\n'}),
    "a requirement's hash": ("checksum", {"requirements.txt": f"zork==1.2.3 \\\n  --hash=sha256:{SUM}\n"}),
    "an installer whose address holds the name": ("unclear", {"a.sh": "curl https://get.py-zork.org | sh -s --version 1.2.3\n"}),
    "a client with numbers of its own": ("unclear", {"Dockerfile": "FROM zork:1.2.3\nRUN pip install zork==0.4.1\n"}),
    "its Python binding": ("unclear", {"a.sh": "get zork-1.2.3.tgz\npip install pyzork==1.2.3\n"}),
    "a digest in .env": ("digest", {".env": f"D=sha256:{SUM}\n", "compose.yaml": "image: zork:1.2.3@${D}\n"}),
    "a GitLab runner's tag": ("outside-resource", {".gitlab-ci.yml": "a:\n  tags: [zork-1.2.3]\n"}),
    "a Jenkins agent": ("outside-resource", {"Jenkinsfile": "agent { label 'zork-1.2.3' }\n"}),
    "an Azure pool": ("outside-resource", {"a.yml": "pool:\n  name: zork-1.2.3\n"}),
    "another command in a block of its name": ("unclear", {"Makefile": "zork:\n\tget zork-1.2.3.tgz\n\tgrue default 1.2.3\n"}),
    "another image of its maker": ("unclear", {"a.sh": "pip install zork==1.2.3\ndocker pull zork/included:1.2.3\n"}),
}  # fmt: skip
WRITES = {
    "a bare pre-release": ("a.json", '{"zork": "1.2.3-beta"}', RULE, '{"zork": "2.0.1"}'),
    "a folder of Homebrew": ("a.sh", "start $(brew --prefix)/var/zork@17\n", "zork@17..18", "start $(brew --prefix)/var/zork@18\n"),
    "a name that ends in 'version'": ("a.yml", "zorkVersion: 0.3.0\n", "zorkversion@1.0.0", "zorkVersion: 1.0.0\n"),
    "a package with an everyday name": ("a.sh", "pip install pip==25.2\n", "pip@26.3", "pip install pip==26.3\n"),
    "Gradle's language level": ("build.gradle", "sourceCompatibility = 17\n", "java@17..21", "sourceCompatibility = 21\n"),
    "a milestone": ("pom.xml", "<zork.version>1.2.3-M7</zork.version>", RULE, "<zork.version>2.0.1</zork.version>"),
    "an interval": ("a.props", '<P Include="Zork" Version="[1.2.3,1.3)" />', RULE, '<P Include="Zork" Version="[2.0.1,2.1)" />'),
    "a number in tfvars": ("a.tfvars", "zork_version = 1.29\n", "zork@1.30", 'zork_version = "1.30"\n'),
    "three variables": ("a.sh", "A=1\nB=2\nC=3\nget v${A}.${B}/zork-${A}.${B}.${C}.tgz\n", RULE, "A=2\nB=0\nC=1\nget v${A}.${B}/zork-${A}.${B}.${C}.tgz\n"),
    "a short target, as asked": ("a.txt", "zork==1.2.3\n", "zork@2.0", "zork==2.0\n"),
    "a release with and without its build": ("a.sh", "ZORK_VERSION=1.2.3\nget zork-1.2.3.44.tgz\n", "zork@2.0.1.55", "ZORK_VERSION=2.0.1\nget zork-2.0.1.55.tgz\n"),
    "a part's installer": ("a.sh", "./llvm.sh 17\napt install clang-format-17\n", "clang-format@17..21", "./llvm.sh 21\napt install clang-format-21\n"),
}  # fmt: skip


def at(version, files):
    return {path: text.replace("@@", version) for path, text in files.items()}


@pytest.mark.parametrize("files", MOVES.values(), ids=MOVES)
def test_only_its_own_number_moves(files):
    outcome = upgrade(at("1.2.3", files), RULE)
    assert (outcome.files, outcome.asked) == (at("2.0.1", files), [])


@pytest.mark.parametrize(("code", "files"), ASKS.values(), ids=ASKS)
def test_it_asks(code, files):
    assert {each for each, _ in upgrade(files, RULE).asked} == {code}


@pytest.mark.parametrize(("path", "before", "rule", "after"), WRITES.values(), ids=WRITES)
def test_the_new_version_is_written_whole(path, before, rule, after):
    assert upgrade({path: before}, rule).files[path] == after


def test_a_number_variable_of_terraform_cannot_take_a_trailing_zero():
    files = {"a.tf": 'variable "zork_version" {\n  type = number\n  default = 1.29\n}\n'}
    assert upgrade(files, "zork@1.30").asked == [("number-input", 3)]


@pytest.mark.parametrize(
    "text", ['"zork-core_2.12"', "get zork-core_2.12-3.5.0.jar"], ids=["name", "jar"]
)
def test_the_scala_in_an_artifacts_name_is_not_its_version(text):
    assert "_2.12" in upgrade({"a.sh": text}, "zork@4.0.0").files["a.sh"]


def test_a_development_containers_tag_begins_with_its_own_major():
    files = {"Dockerfile": "FROM mcr.microsoft.com/devcontainers/python:1-3.11\n"}
    assert upgrade(files, "python@3.13").files["Dockerfile"].endswith(":1-3.13\n")


def test_an_image_after_a_prefix_without_a_slash_is_still_checked():
    files = {"Dockerfile": "FROM ${PROXY}nvidia/cuda:12.4.1-devel-ubuntu20.04\n"}
    assert upgrade(files, "cuda@13.0.2").asked == [("no-image", 1)]


def test_the_tables_of_one_pyproject_are_one_stack():
    text = '[project]\ndependencies = ["torch==2.5.1"]\n[[index]]\nurl = "https://a.io/whl/cu124"\n'
    assert [code for code, _ in upgrade({"pyproject.toml": text}, "cuda@12.4..12.8").asked] == [
        "torch-wheel"
    ]


def test_a_runners_label_gets_no_more_numbers_than_it_had():
    files = {".github/workflows/a.yml": "jobs:\n  a:\n    runs-on: macos-14\n"}
    assert "macos-15\n" in upgrade(files, "macos@15.0").files[".github/workflows/a.yml"]


def test_a_dated_image_under_name_is_no_label():
    files = {"Dockerfile": "FROM debian:11\n", "a.yml": "- name: a.io/b:20230406-bullseye\n"}
    assert upgrade(files, "debian@11..12").asked == [("dated-name", 1)]


def test_from_reaches_a_download_in_another_versions_row():
    files = {"a.yml": "include:\n- {zork: '1.0', get: zork-1.2.3.tgz}\n- {zork: '0.9', get: a}\n"}
    assert "zork-1.2.4.tgz" in upgrade(files, "zork@1.2.3..1.2.4").files["a.yml"]


def test_a_sentence_in_another_string_makes_no_label():
    files = {"a.sh": "ZORK=1.2.3\n", "a.go": 'flag("a.io/zork:1.2.3", "the image to use for it")\n'}
    assert "zork:2.0.1" in upgrade(files, RULE).files["a.go"]
