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
    "an abbreviation": ("onnxruntime@1.2.3..2.0.1", {"a.sh": "ORT_VERSION=«1.2.3|2.0.1»\nONNX_VERSION=1.2.3\npip install onnxruntime==«1.2.3|2.0.1»\n"}),
    "a rule that abbreviates": ("ort@1.2.3..2.0.1", {"requirements.txt": "onnxruntime==«1.2.3|2.0.1»\nortools==1.2.3\n", "a.sh": "ORT_VERSION=«1.2.3|2.0.1»\n"}),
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
    "a script in a folder called venv": ("python@3.12", {"venv/make.sh": "python«3.11|3.12» -m venv a\n", "venv/bin/a.sh": "python3.11\n"}),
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
    "an image under the name": ("unclear", "zork@1.23.2", {"a.yml": "image: a.io/zork-project/executor:v1.14.0\n"}),
}  # fmt: skip


def side(files, which):
    return {path: re.sub(r"«(.*?)\|(.*?)»", which, text) for path, text in files.items()}


@pytest.mark.parametrize(("rule", "files"), EDITS.values(), ids=EDITS)
def test_exactly_the_marked_text_changes(rule, files):
    assert upgrade(side(files, r"\1"), rule).files == side(files, r"\2")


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
