"""An upgrade is made whole or not at all. In a file's text, «old|new» marks what must change."""

import re

import pytest

from tests.planning import upgrade

SUM = "3f9a" * 16
CUDA = "FROM nvidia/cuda:«12.1.1|12.4.1»-devel-ubuntu22.04\n"
ZORK = {"a.sh": "ZORK_VERSION=«1.2.3|2.0.1»\n"}
EDITS = {
    "a package's own version": ("poetry@1.8.5", {"pyproject.toml": '[tool.poetry]\nname = "core"\nversion = "1.7.1"\n'}),
    "a project's own version": ("cmake@3.30.5", {"a.sh": "CMAKE_VERSION=«3.27.9|3.30.5»\n", "CMakeLists.txt": "project(cli VERSION 3.27.9)\n"}),
    "a ceiling before its floor": ("zork@4.2..5.1.4", {"requirements.txt": "Zork<«4.3|5.2»,>=«4.2.11|5.1.4»\n"}),
    "a job for the oldest version": ("zork@2.2.0", {"ci.yml": "oldest:\n  script:\n    - pip install zork==1.2.5\nnew:\n  script:\n    - pip install zork==«2.1.3|2.2.0»\n"}),
    "a row under a key that stays": ("cuda@12.1..12.4", {"a.ps1": '$CudaUrls = @{\n  "12.1" = "https://a.io/cuda-12.1.exe"\n  "12.4" = "https://a.io/cuda-12.4.exe"\n}\n'}),
    "a row of a program's table": ("cuda@12.1..13.0", {"a.sh": "CUDA_VERSION=«12.1|13.0»\n", "setup.py": 'extras = {\n    "a_cu12": ["b_cu12"],\n    "a_cu13": ["b_cu13"],\n}\n'}),
    "a test that has the new version": ("cuda@12.1..12.4", {"a.sh": 'CUDA=«12.1|12.4»\n[ "$CUDA" == "12.1" ] || [ "$CUDA" == "12.4" ] && go\n'}),
    "a table that has the new checksum": ("zork@1.2.3..2.0.1", {"a.bzl": f'ZORK_VERSION = "«1.2.3|2.0.1»"\nZORK_SHA256 = {{\n    "1.2.3": "{SUM}",\n    "2.0.1": "{SUM[::-1]}",\n}}\n'}),
    "the changelog of a spec file": ("zork@1.2.3..2.0.1", {"a.spec": "%global zork_version «1.2.3|2.0.1»\n%changelog\n- Bundle zork-1.2.3\n"}),
    "history that begins a line above": ("zork@2.0.1", ZORK | {"a.rst": ".. versionchanged:: 2.0\n   Switched to Zork 1.2.3.\n"}),
    "history with markup": ("zork@2.0.1", ZORK | {"a.md": "Starting from **v0.13**, it is built with Zork 1.2.3.\n"}),
    "a measurement": ("zork@2.0.1", ZORK | {"a.md": "Measured with Zork 1.2.3: 41 ms.\n"}),
    "docs that name both majors": ("cuda@12.1..13.0", {"a.sh": "CUDA_VERSION=«12.1|13.0»\n", "a.md": "Pick `cu12` or `cu13`.\n"}),
    "docs that repeat the build's list": ("zork@1.2.3..1.2.4", {"a.yml": "zork: [1.1.0, «1.2.3|1.2.4»]\n", "a.md": "Tested with Zork 1.1.0 and Zork «1.2.3|1.2.4».\n"}),
    "a table's row that is named for it": ("node@20..22", {".nvmrc": "«20|22»\n", "a.md": "| Tool | Version |\n|---|---|\n| Node.js | «20|22» |\n| Workers | 20 |\n"}),
    "a series in the docs": ("rocm@7.2.1..7.2.4", {"a.sh": "ROCM_VERSION=«7.2.1|7.2.4»\n", "a.md": "This is for ROCm 7.2.\n"}),
    "a folder of a series on Windows": ("rocm@6.2.4", {"a.bat": 'set P="C:\\Program Files\\AMD\\ROCm\\«6.1|6.2»\\bin"\n'}),
    "a removal from the base image": ("cuda@12.4", {"Dockerfile": CUDA + "RUN apt-get purge -y cuda-compat-«12-1|12-4»\nRUN rm -rf /usr/local/cuda-11.8\n"}),
    "a download that is named again": ("zork@2.0.1", {"a.sh": "wget https://github.com/a/zork/releases/download/v«1.2.3|2.0.1»/grue-«1.2.3|2.0.1».zip\nunzip grue-«1.2.3|2.0.1».zip\ncat my-grue-1.2.3\n"}),
    "packages that alone bear the name": ("zork@1.2.3..2.0.1", {"requirements.txt": "zork-cubin==«1.2.3|2.0.1»\nzork-cache==«1.2.3|2.0.1»\nzork-lint==0.4.0\n"}),
    "a rule in compact notation": ("python@310..312", {"a.yml": "pyver: py«310|312»\n"}),
    "a direct reference": ("zork@2.0.1", {"requirements.txt": "zork[all] @ git+https://github.com/a/fork.git@v«1.2.3|2.0.1»\n"}),
    "a v after capitals": ("zork@1.3..1.4", {"a.sh": "cp ZORKv«1.3|1.4».pth /data\n"}),
    "a script's flag": ("zork@21.08..21.11", {"a.sh": "./build_zork.sh --version «21.08|21.11»\n"}),
    "a snap's channel": ("go@1.16", {"a.sh": "snap install --channel=«1.15|1.16»/stable --classic go\n"}),
    "a build context": ("image:alpine@3.21", {"a.sh": "docker build --build-context base=docker-image://alpine:«3.19|3.21» .\n"}),
    "an image with a bland name": ("docker@27.3.1", {"a.yml": "image: docker:«24.0.7|27.3.1»\n"}),
    "a pre-release of a major": ("postgres@17", {"a.yml": "image: postgres:«17beta3|17»-bookworm\n"}),
    "a folder under the name": ("zork@17", {"Dockerfile": "FROM zork:«15|17»\nENV PATH=/usr/lib/zork/«15|17»/bin\n"}),
    "a series and a patch": ("zork@2.11.2", {"a.sh": "ZORK_SERIES=«2.9|2.11»\nZORK_VERSION=${ZORK_SERIES}.«3|2»\n"}),
    "GitLab's include": ("acme/zork@v3.0.0", {".gitlab-ci.yml": "include:\n  - project: acme/zork\n    ref: v«2.4.1|3.0.0»\n  - project: acme/grue\n    ref: v2.4.1\n"}),
    "an element's child": ("zork@4.2.0", {"a.csproj": '<PackageReference Include="Zork">\n  <Version>«3.1.1|4.2.0»</Version>\n</PackageReference>\n'}),
    "a Terraform variable": ("zork@3.2.1", {"variables.tf": 'variable "proxy_tag" {\n  default = "v«2.11.0|3.2.1»"\n}\n', "main.tf": 'image = "zork:${var.proxy_tag}"\n'}),
    "a list over several lines of Make": ("python@3.13", {"Makefile": "PYTHONS := \\\n\t3.11 \\\n\t«3.12|3.13»\n"}),
    "three of four numbers": ("zork@2.0.1.9", {"a.sh": "ZORK_VERSION=«1.2.3|2.0.1»\nget zork-«1.2.3.4|2.0.1.9».tgz\n"}),
    "a package with a longer name": ("zork@7.1.0..7.2.2", {"Gemfile": "gem 'zork', '«7.1.0|7.2.2»'\ngem 'rspec-zork', '7.1.0'\ngem 'zork-i18n', '7.1.0'\n"}),
    "a package named after an image": ("zork@6.0..7.0", {"a.yml": "image: zork:«6.0|7.0»\n", "package.json": '{"dependencies": {"connect-zork": "~6.0.0"}}\n'}),
    "an abbreviation of something else": ("terraform@1.5.0..1.9.0", {".terraform-version": "«1.5.0|1.9.0»\n", "a.sh": "TF_VERSION=1.5.0\npip install tensorflow==$TF_VERSION\n"}),
    "another product in a sentence": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "It uses Zork «1.2|2.0» and Grue 1.2.\n"}),
    "what was new in a version": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "This is new in Zork 1.2.\n"}),
    "a page named for a day": ("zork@1.2.3..2.0.1", ZORK | {"docs/2023-04-02-outage.md": "It ran Zork 1.2.3.\n"}),
    "a dated line in another script": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "- 2023-05-01\uff1a支持 Zork 1.2.3\n"}),
    "a key under its name in the docs": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "```\n- repo: https://a.io/zork\n  rev: v«1.2.3|2.0.1»\n- repo: https://a.io/grue\n  rev: v1.2.3\n```\n"}),
    "an example that cannot change whole": ("cuda@12.1..12.4", {"Dockerfile": CUDA, "a.md": "```\nCuda tools, release 12.1, V12.1.66\nexport PATH=/usr/local/cuda-12.1/bin\n```\n"}),
    "a row of a table of majors": ("zork@16..17", {"a.tf": 'zork_version = "«16|17»"\nfamily = {\n  "16" = "zork16"\n  "17" = "zork17"\n}\n'}),
    "a schema's enum": ("zork@18..19", {"a.yml": 'zork:\n  version:\n    enum: ["17", "18"«|, "19"»]\n'}),
    "a step for a version that stays": ("cuda@13.1", {"a.yml": "jobs:\n  b:\n    strategy: {matrix: {cuda: [«12.4|13.1», 11.8]}}\n    steps:\n      - if: matrix.cuda == '11.8'\n        run: echo CUDA_PATH_V11_8=$D >> $GITHUB_ENV\n"}),
    "a dotted pre-release": ("zork@8.0.1", {"Gemfile": 'gem "zork", "«8.0.0.rc2|8.0.1»"\n'}),
    "a numbered suffix": ("zork@4.1-p3", {"a.yml": "image: a.io/zork:«4.1-p2|4.1-p3»\n"}),
    "a build's number": ("zork@26.9.0-0", {"a.sh": "ZORK_VERSION=«26.7.2-1|26.9.0-0»\n"}),
    "a move to a pre-release": ("zork@2.0.0-rc1", {"a.sh": "ZORK_VERSION=«1.2.3|2.0.0-rc1»\n"}),
    "an interval in a coordinate": ("zork@4.12.0", {"build.gradle": 'implementation "a.b:zork:[«4.9.0,4.10|4.12.0,4.13»)"\n'}),
    "a tag with underscores": ("zork@2.7.1", {"a.sh": "curl -O https://a.io/download/R_«2_6_4|2_7_1»/zork-«2.6.4|2.7.1».tar.xz\n"}),
    "a file's name in a variable": ("zork@2.0.1", {"a.sh": "ZIP=zork-«1.2.3|2.0.1».zip\ncurl -O https://github.com/a/grue/releases/download/v«1.2.3|2.0.1»/$ZIP\n"}),
    "a number in Jsonnet": ("python@3.10", {"a.jsonnet": 'local python_version = «3.9|"3.10"»;\n'}),
    "a code name with a suffix": ("ubuntu@24.04", {"a.sh": 'echo "deb http://a.io/apt «jammy|noble»-pgdg main" > a.list\n'}),
    "a script's own dependencies": ("zork@2.0.1", {"tools/sync.py": '# /// script\n# dependencies = ["zork==«1.2.3|2.0.1»"]\n# ///\n# zork==1.2.3\n'}),
    "an element's attributes": ("zork.core@2.0.1", {"a.props": '<PackageVersion Include="Zork.Core" Version="«1.2.3|2.0.1»" />\n<PackageVersion Include="Grue" Version="1.2.3" />\n'}),
    "a vendor's package": ("acme/zork@7.2", {"composer.json": '{"require": {"acme/zork": "«6.4|7.2».*", "acme/grue": "^6.4"}}\n'}),
    "a Go module's path": ("github.com/acme/zork/v5@5.2.0", {"go.mod": "require github.com/acme/zork/v5 v«5.0.1|5.2.0»\n"}),
    "a flag in the same section": ("zork@0.15.0", {"pyproject.toml": '[tool.zork]\nrequired-version = "~=«0.14.0|0.15.0»"\npackage = false\n'}),
    "a dropped factor of tox": ("drop:zork@3.2", {"tox.ini": "[tox]\nenvlist = zork{«32,|»42}\n", "a.yml": 'zork: [«"3.2", |»"4.2"]\n'}),
    "an element whose version has a v": ("zork@2.0.1", {"pom.xml": "<zork.version>v«1.2.3|2.0.1»</zork.version>\n"}),
    "a program of a Go module": ("zork-kit@2.0.1", {"a.sh": "go install a.io/zork-kit/cmd/grue@v«1.2.3|2.0.1»\n"}),
    "an own image in the docs": ("zork@1.2.3..2.0.1", {"Dockerfile": "FROM a/zork:«1.2.3|2.0.1»_cu124-slim\n", "a.md": "On Zork, use `a/app:«1.2.3|2.0.1»_cu124-latest`.\n\nOr `a/db:1.2.3-slim`.\n"}),
    "initials that match by chance": ("requests@2.31.0..2.32.3", {"requirements.txt": "requests==«2.31.0|2.32.3»\nrq==2.31.0\n"}),
    "a floor of the package itself": ("zork@3.0.0..3.1.0", {"requirements.txt": "zork>=2\nzork-cors==3.0.0\n"}),
    "a longer number of something else": ("zork@1.26..2.1.3", {"requirements.txt": "zork==«1.26|2.1.3»\ngrue==1.26.18\n"}),
    "a range in the docs": ("zork@3.9..3.13", {"a.yml": 'zork: ["«3.9|3.13»", "3.12"]\n', "a.md": "It supports Zork 3.9 - Zork 3.12.\nOr Zork 3.9 to 3.12.\n"}),
    "a later suffix": ("zork@4.1-p3", {"a.yml": "image: zork:4.1-p5\n"}),
    "a release after its candidate": ("zork@2.0.0-rc1", {"a.sh": "ZORK_VERSION=2.0.0\n"}),
    "another project's download": ("zork@2.0.1", {"a.sh": "get https://a.io/zork/v«1.2.3|2.0.1»/release-«1.2.3|2.0.1».zip\nget https://github.com/a/grue/archive/release-1.2.3.zip\n"}),
    "a project that is no repository": ("zork@2.0.1", {"a.yml": "zork:\n  project: prod\n  version: «1.2.3|2.0.1»\n"}),
    "a sentence under a heading": ("zork@2.0.1", ZORK | {"a.md": "## Before you start\nInstall Zork «1.2.3|2.0.1».\n"}),
    "a page's number": ("node@18..20", {".nvmrc": "«18|20»\n", "a.sh": "get https://a.io/node/18/edit\n"}),
    "the majors that a program knows": ("node@18..20", {".nvmrc": "«18|20»\n", "a.py": "NODE_VERSIONS = ['16', '18', '20']\n"}),
    "a size": ("cuda@12.1..12.4", {"Dockerfile": CUDA, "a.md": "- CUDA «12.1|12.4»\n- 12.1 GB of disk\n"}),
    "a module that is unloaded": ("gcc@13.2.0", {"a.sh": "module unload gcc/11.2.0\nmodule load gcc/13.2.0\n"}),
    "a removal beside a setting": ("python@3.12", {"a.yml": 'steps:\n  - run: rm -rf /opt/Python/3.11*\n  - with: {python-version: "«3.11|3.12»"}\n'}),
    "one of several choices in an example": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "```\npip install zork==1.2.3\n# or\npip install zork==2.0.1\n```\n"}),
    "quoted output": ("zork@1.2.3..2.0.1", ZORK | {"a.md": "You may see this error:\n\n```\nzork 1.2.3: no such file\n```\n"}),
    "Gradle's newest patch": ("zork@4.12.0", {"build.gradle": "implementation 'a.b:zork:«4.10|4.12».+'\n"}),
    "an engine's version": ("zork@16.3", {"a.tf": 'resource "db" "a" {\n  engine         = "zork"\n  engine_version = "«15.4|16.3»"\n}\n'}),
    "a clone in a folder of another name": ("zork@2.0.1", {"a.sh": "git clone https://github.com/a/zork.git /tmp/g && cd /tmp/g && git checkout v«1.2.3|2.0.1»\n"}),
    "the parts of one install": ("zork@15..16", {"a.sh": "apt install zork-«15|16» zork-client-«15|16» grue-15\n"}),
    "a matrix that reaches a service's image": ("add:postgres@17", {"a.yml": "jobs:\n  t:\n    strategy:\n      matrix:\n        pg: [15, 16«|, 17»]\n    services:\n      db:\n        image: postgres:${{ matrix.pg }}\n"}),
    "a package in its maker's scope": ("zork@1.2.3..2.0.1", {"a.yml": 'image: zork:«1.2.3|2.0.1»\nneeds: ["@zorkjs/zork@«1.2.3|2.0.1»", "@types/zork@1.2.3"]\n'}),
    "a long file in a folder of requirements": ("zork@2.0.1", {"requirements/dev.txt": "# filler\n" * 4000 + "zork==«1.2.3|2.0.1»\n"}),
    "the application of a chart": ("zork@2.0.1", ZORK | {"a/Chart.yaml": "name: zork\nappVersion: «1.2.3|2.0.1»\n", "b/Chart.yaml": "name: grue\nappVersion: 1.2.3\n"}),
    "docs of an image that the rule names in full": ("image:zork@2.0.1", {"Dockerfile": "FROM zork:«1.2.3|2.0.1»\n", "a.md": "It runs zork «1.2.3|2.0.1».\n"}),
}  # fmt: skip
# Nothing may change until the question is answered.
QUESTIONS = {
    "a checksum in the only section": ("checksum", "zork@1.3.1", {"zork.wrap": f"[wrap-file]\nsource_url = https://a.io/zork-1.2.13.tgz\nsource_hash = {SUM}\n"}),
    "a checksum after the version": ("checksum", "pnpm@9.15.0", {"package.json": f'{{"packageManager": "pnpm@9.1.0+sha512.{SUM * 2}"}}\n'}),
    "a secret's name": ("outside-resource", "python@3.13", {"a.yml": "token: ${{ secrets.PY311_TOKEN }}\n"}),
    "a registry in a dotted variable": ("no-image", "ubuntu@24.04", {"Jenkinsfile": 'image "${env.HUB}/nvidia/cuda:11.8.0-devel-ubuntu22.04"\n'}),
    "a stage that is built on one that waits": ("no-image", "cuda@12.4", {"Dockerfile": "FROM nvidia/cuda:11.2.2-devel-ubuntu16.04 AS base\nFROM base AS b\nRUN make cuda_11_2\n"}),
    "a file that a variable picks": ("checksum", "cuda@12.1..12.4", {"Makefile": "KIND = cu121\na:\n\tpip install -r requirements-$(KIND).txt\n", "requirements-cu121.txt": f"cuda-toolkit==12.1.1 \\\n    --hash=sha256:{SUM}\n"}),
    "a function that an old row calls": ("identifier", "cuda@12.1..12.4", {"a.sh": 'install_121() { apt install cuda-toolkit-12-1; }\ncase "$1" in\n  12.1) install_121 ;;\n  13.0) other ;;\nesac\n'}),
    "a build for a much older major": ("no-build", "nccl@2.30.7", {"a.sh": "wget https://a.io/nccl_2.15.5-1+cuda11.8_x86_64.txz\n"}),
    "a file name with a build number": ("unknown-release", "zork@2026.0", {"a.sh": "run zork-2025.3.0.372_offline.exe\n"}),
    "a test of a pin that waits": ("checksum", "zork@2.0.1", {"a.sh": f"wget https://a.io/zork-1.2.3.tgz && echo '{SUM} zork.tgz' | sha256sum -c\n", "lib.py": 'LIBS = ["libzork.so.1.2.3"]\n'}),
    "a version file in its folder": ("unclear", "zork@1.2.3..2.0.1", {"zork/TAG": "1.2.3.1\n"}),
    "a command that has the release twice": ("unknown-release", "zork@1.17", {"a.sh": "# Zork v1.16.1\nexport D=zork-1.16.1 && git clone -b 1.16.1 https://github.com/a/zork.git $D\n"}),
    "a checksum that a later line compares": ("checksum", "zork@2.0.1", {"a.ps1": f'$expected = "{SUM}"\nget https://a.io/zork-1.2.3.zip\nif ((Get-FileHash z.zip).Hash -ne $expected) {{ throw }}\n'}),
    "the new version in another table": ("checksum", "zork@1.2.3..2.0.1", {"a.sh": f"ZORK_VERSION=1.2.3\ncase $ZORK_VERSION in\n 1.2.3) ZORK_SHA256={SUM};;\nesac\ncase $GRUE in\n 2.0.1) GRUE_SHA256={SUM[::-1]};;\nesac\n"}),
    "a branch's name": ("outside-resource", "python@3.12", {"a.yml": "on:\n  push:\n    branches: [main, python-3.11]\n"}),
    "an own runner in a matrix": ("outside-resource", "ubuntu@24.04", {".github/workflows/a.yml": 'jobs:\n  t:\n    strategy:\n      matrix:\n        os: [ubuntu-22.04]\n    runs-on: [self-hosted, "${{ matrix.os }}"]\n'}),
    "a package that ended": ("retired-name", "cuda@12.4", {"environment.yml": "dependencies:\n  - cudatoolkit=11.8\n"}),
    "a major of one digit in a longer name": ("unclear", "zorkle@5..6", {"a.sh": "apt install zorkledb-server-5\n"}),
    "another image of the publisher": ("unclear", "zorkle@1.2.3..2.0.1", {"a.yml": "image: zorkleinc/queue:1.2.3\n", "b.yml": "image: zorkle:2.0.1\n"}),
    "an image under the name": ("unclear", "zork@1.23.2", {"a.yml": "image: a.io/zork-project/executor:v1.14.0\n"}),
}  # fmt: skip


def side(files, which):
    return {path: re.sub(r"«(.*?)\|(.*?)»", which, text) for path, text in files.items()}


@pytest.mark.parametrize(
    ("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["LF", "Windows"]
)
@pytest.mark.parametrize(("rule", "files"), EDITS.values(), ids=EDITS)
def test_exactly_the_marked_text_changes(rule, files, mark, newline):
    files = {path: mark + text.replace("\n", newline) for path, text in files.items()}
    before = {path: text.encode() for path, text in side(files, r"\1").items()}
    assert upgrade(before, rule).files == side(files, r"\2")


@pytest.mark.parametrize(("code", "rule", "files"), QUESTIONS.values(), ids=QUESTIONS)
def test_everything_waits_for_the_answer(code, rule, files):
    outcome = upgrade(files, rule)
    assert code in dict(outcome.asked)
    assert outcome.files == files


def test_another_variable_that_is_passed_for_the_toolkit_is_a_question():
    text = 'ZORK_VERSION=3.5.3\nGRUE_VERSION=3.5.3\n./build_zork.sh "$GRUE_VERSION"\n'
    assert upgrade({"a.sh": text}, "zork@3.9.1").asked == [("unclear", 2)]


def test_a_sibling_package_at_the_same_release_is_a_question():
    text = '{"dependencies": {\n"zork": "18.3.1",\n"zork-dom": "18.3.1"}}\n'
    assert upgrade({"package.json": text}, "zork@19.0.0").asked == [("unclear", 3)]


def test_a_file_named_for_a_code_name_is_renamed():
    files = {"bookworm.Dockerfile": "FROM debian:bookworm\n", "a.sh": "b bookworm.Dockerfile\n"}
    assert upgrade(files, "debian@12..13").files == {
        "trixie.Dockerfile": "FROM debian:trixie\n",
        "a.sh": "b trixie.Dockerfile\n",
    }


def test_an_abbreviation_with_the_old_version_is_a_question():
    text = "ORT_VERSION=1.2.3\nGRUE_VERSION=1.2.3\npip install onnxruntime==1.2.3\n"
    assert upgrade({"a.sh": text}, "onnxruntime@2.0.1").asked == [("unclear", 1)]
