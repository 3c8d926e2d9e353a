"""A project that builds for several versions at once, and what it says of them."""

from tests.cases import cases
from tests.planning import upgrade

IMAGE = {"Dockerfile": "FROM nvidia/cuda:12.1.1-devel-ubuntu22.04\n"}
MATRIX = "jobs:\n  a:\n    strategy:\n      matrix:\n"
BOTH_MAJORS = {"ci.yml": MATRIX + "        cuda: ['11.8', '12.1']\n"}
PYTHON = {".python-version": "3.11\n"}


@cases(("rule", "moving", "path", "text"), {
    "a version that a list keeps": ("cuda@12.4", BOTH_MAJORS, "old.sh", "CUDA_VERSION=11.8\n"),
    "a major that a list keeps": ("cuda@12.4", BOTH_MAJORS, "old.sh", "apt install cuda-nvcc-11-6\n"),
    "a choice of ranges": ("node@24", {".nvmrc": "20\n"}, "package.json", '{"engines": {"node": "^18.0.0 || ^20.0.0 || >=22"}}\n'),
    "the compiler, when its formatter moves": ("clang-format@14..17", {"a.sh": "apt install clang-format-14\n"}, "b.yml", "jobs:\n  a:\n    steps: [{run: clang-format}]\n  b:\n    env: {V: 14}\n    steps:\n      - run: ./llvm.sh $V\n"),
    "a code name in a package's name": ("ubuntu@24.04", {"a.sh": "docker run ubuntu:focal\n"}, "b.sh", "pip install focal-loss\n"),
    "a linter's target below what is tested": ("python@3.13", {**PYTHON, "ci.yml": "python: ['3.10', '3.12']\n"}, "ruff.toml", 'target-version = "py311"\n'),
    "a host with a number": ("zorkle@14..16", {"a.yml": "image: zorkle:14\n"}, "a.sh", "ssh zorkle-replica-14\n"),
    "a class in a pattern": ("pytorch@2.6.0", {"requirements.txt": "torch==2.5.1\n"}, "a.sh", "grep -oE 'torch==[0-9][0-9.]*' b\n"),
    "a count": ("node@24", {".nvmrc": "22\n"}, "graph.json", '{\n"nodes": 100\n}\n'),
    "the notes of a release": ("cuda@12.4", IMAGE, "docs/release/1.1.0-notes.rst", "- CUDA 12.1 support.\n"),
    "a build as a program prints it": ("cuda@12.4", IMAGE, "a.md", "Der Test lief mit PyTorch 2.5.1+cu121.\n"),
    "a build in a program's table": ("cuda@12.4", IMAGE, "a.py", 'A = {("2.5.1+cu121", "12.1"): 1}\n'),
    "a page for both majors": ("cuda@13.0", IMAGE, "a.md", "# CUDA 13\n\nThis.\n\n# CUDA 12\n\nThat.\n"),
    "the previous version": ("pytorch@2.6.0", {"requirements.txt": "torch==2.5.1\n"}, "a.sh", "PREV_TORCH_VERSION=2.3.0\n"),
    "a script's argument": ("cuda@12.4", IMAGE, "a.sh", "CUDA_MAJOR=${6:-12}\n"),
    "the choices in a usage text": ("cuda@12.4", IMAGE, "a.sh", 'echo "Usage: a {x|y} [--cuda-version {11|12}]"\n'),
    "a report of a run": ("cuda@12.4", IMAGE, "a.md", "The runtime used CUDA 12.1 and one GPU.\n"),
    "more numbers than the build has": ("python@3.13", PYTHON, "a.md", "One GPU, Python 3.11.15.\n"),
    "results beside the docs": ("cuda@12.4", IMAGE, "docs/run.json", '{"cuda": "12.1"}\n'),
    "a variant of a release": ("cuda@12.4", IMAGE, "a.md", "Pull `acme/app:0.19.0-cu121`.\n"),
    "a variant of a day's build": ("cuda@12.4", IMAGE, "a.md", "Pull `acme/app:main-20240924-cu121`.\n"),
    "where a feature begins": ("cuda@12.4", IMAGE, "a.py", 'LARGE_SMEM_CUDA_VERSION = "12.1"\n'),
    "a test's input": ("cuda@12.4", IMAGE, "test_a.py", 'env = {\n  "CUDA_VERSION": "12.1",\n}\nassert a(env) == "+cu121"\n'),
    "the stable ABI in a tuple": ("python@3.13", PYTHON, "build.py", 'TAGS = ("cp39", "abi3")\n'),
    "the stable ABI as an option": ("python@3.13", PYTHON, "setup.py", "setup(options={'py_limited_api': 'cp310'})\n"),
    "a tool that is written in Go": ("go@1.22..1.23", {"Dockerfile": "FROM golang:1.22\n"}, "a.sh", "go install a.io/b/go-tool@v1.22.0\n"),
    "a linter's target beside a floor": ("python@3.13", {**PYTHON, "setup.cfg": "python_requires = >=3.11\n"}, "ruff.toml", 'target-version = "py311"\n'),
    "a package with an ending": ("zorkle@6.0..7.0", {"a.yml": "image: zorkle:6.0\n"}, "package.json", '{"dependencies": {"zorklejs": "~6.0.0"}}\n'),
})  # fmt: skip
def test_it_stays_while_the_build_moves(rule, moving, path, text):
    outcome = upgrade({**moving, path: text}, rule)
    assert outcome.plan.changes
    assert outcome.files[path] == text


@cases(("rule", "others", "path", "old", "new"), {
    "the member of the target's major": ("cuda@12.9", {}, "a.yml", "cuda: ['12.8', '13.0']\n", "cuda: ['12.9', '13.0']\n"),
    "the newer of two ranges": ("cuda@12.4", {}, "a.sh", 'cuda_pin=">=12.1,<12.2"\ncuda_pin=">=11.8,<11.9"\n', 'cuda_pin=">=12.4,<12.5"\ncuda_pin=">=11.8,<11.9"\n'),
    "a pin that only a table has too": ("cuda@12.4", {"a.sh": "case $CUDA in\n11.8) A=cu118;;\n12.1) A=cu121;;\nesac\n"}, "b.sh", "CUDA_VERSION=11.8\n", "CUDA_VERSION=12.4\n"),
    "a variant that the build has": ("cuda@12.4", {**IMAGE, "a.sh": "docker pull acme/app:0.19.0-cu121\n"}, "a.md", "Pull `acme/app:0.19.0-cu121`.\n", "Pull `acme/app:0.19.0-cu124`.\n"),
    "a constant named for the toolkit": ("cuda@12.4", IMAGE, "a.py", 'DEFAULT_CUDA_VERSION = "12.1"\n', 'DEFAULT_CUDA_VERSION = "12.4"\n'),
    "a linter's target": ("python@3.13", PYTHON, "ruff.toml", 'target-version = "py311"\n', 'target-version = "py313"\n'),
    "a name with an ending": ("zorkle@15..16", {}, "a.sh", "apt install zorkledb-server-15\nA=/usr/lib/zorkledb/15/bin\n", "apt install zorkledb-server-16\nA=/usr/lib/zorkledb/16/bin\n"),
    "a publisher, where nothing fits better": ("zorkle@1.2.3..2.0.1", {}, "a.yml", "image: zorkleinc/queue:1.2.3\n", "image: zorkleinc/queue:2.0.1\n"),
    "a code name without the toolkit's": ("debian@13", {}, "Dockerfile", "FROM debian:bookworm\nRUN apt install -t bookworm-backports a\n", "FROM debian:trixie\nRUN apt install -t trixie-backports a\n"),
    "a range of one major": ("node@22", {}, "package.json", '{"engines": {"node": ">=20 <21"}}\n', '{"engines": {"node": ">=22 <23"}}\n'),
    "a choice of ranges": ("drop:node@18", {}, "package.json", '{"engines": {"node": "^18.0.0 || ^20.0.0"}}\n', '{"engines": {"node": "^20.0.0"}}\n'),
    "a pre-release of a major": ("zork@17.2", {}, "a.yml", "image: zork:17beta3\n", "image: zork:17.2\n"),
    "a tag with fewer numbers": ("zork@9..14.8", {}, "a.yml", "image: zork:9.6.17\n", "image: zork:14.8\n"),
    "a tag beside its image": ("cuda@12.4.1", {}, "a.yml", "with:\n  base-image: nvidia/cuda\n  base-tag: 12.1.1-devel\n", "with:\n  base-image: nvidia/cuda\n  base-tag: 12.4.1-devel\n"),
    "a tag below its image": ("zork@2.0.1", {}, "a.env", "APP_IMAGE=acme/zork\nAPP_TAG=1.2.3\nDB_IMAGE=grue\nDB_TAG=1.2.3\n", "APP_IMAGE=acme/zork\nAPP_TAG=2.0.1\nDB_IMAGE=grue\nDB_TAG=1.2.3\n"),
    "a tag and its image as flags": ("zork@2.0.1", {}, "a.sh", "helm --set image.repository=zork --set image.tag=1.2.3\n", "helm --set image.repository=zork --set image.tag=2.0.1\n"),
    "a year and month in a longer name": ("zorkle@23.06..23.07", {"a.sh": "ZORKLE_VERSION=23.06\n"}, "Dockerfile", "FROM acme/zorkleserver:23.06-py3\n", "FROM acme/zorkleserver:23.07-py3\n"),
    "a branch named for the version": ("zork@24.10", {}, "a.sh", "pip install git+https://github.com/a/zork.git@branch-24.04\n", "pip install git+https://github.com/a/zork.git@branch-24.10\n"),
    "a download beside another's checksum": ("zork@2.0.1", {}, "a.sh", f"ZORK_VERSION=1.2.3\nGRUE_SHA256={'a1' * 32}\nget a://b/g-$GRUE_VERSION.tgz && check $GRUE_SHA256 && \\\nget a://b/z-$ZORK_VERSION.tgz\n", f"ZORK_VERSION=2.0.1\nGRUE_SHA256={'a1' * 32}\nget a://b/g-$GRUE_VERSION.tgz && check $GRUE_SHA256 && \\\nget a://b/z-$ZORK_VERSION.tgz\n"),
    "a target that no pin is as exact as": ("go@1.20..1.21.4", {}, "Dockerfile", "FROM golang:1.20\n", "FROM golang:1.21.4\n"),
    "a series beside an exact pin": ("go@1.20..1.21.4", {"a.sh": "GO_VERSION=1.20.3\n"}, "Dockerfile", "FROM golang:1.20\n", "FROM golang:1.21\n"),
    "a setting that takes a series": ("python@3.11..3.12.4", {}, "Pipfile", 'python_version = "3.11"\n', 'python_version = "3.12"\n'),
    "the major that is upgraded": ("cuda@13.0", {"ci.yml": MATRIX + "        cuda: ['12.4', '12.8']\n"}, "a.sh", "CUDA_VERSION=12.8\n", "CUDA_VERSION=13.0\n"),
    "a tag beside a name that is no image": ("zork@7.4.1", {}, "a.sh", "zork_name=cache\nzork_tag=7.2.4\n", "zork_name=cache\nzork_tag=7.4.1\n"),
    "the member below a newer one": ("cuda@12.4", {}, "a.yml", "cuda: ['11.8', '12.1', '12.8']\n", "cuda: ['11.8', '12.4', '12.8']\n"),
    "a default and not its fallback": ("cuda@12.8", {}, "a.sh", "wheel=cu126\nif old; then wheel=cu124; fi\n", "wheel=cu128\nif old; then wheel=cu124; fi\n"),
    "a title with an ending": ("postgres@16", {"a.yml": "image: postgres:15\n"}, "a.md", "It requires PostgreSQL 15.\n", "It requires PostgreSQL 16.\n"),
    "a scope with an ending": ("zorkle@2.0.1", {"a.sh": "ZORKLE_VERSION=1.2.3\n"}, "package.json", '{"@zorklejs/zorkle": "1.2.3"}\n', '{"@zorklejs/zorkle": "2.0.1"}\n'),
    "a quoted requirement with blanks": ("zork@25.09", {}, "pyproject.toml", "a = [\n  'zork == 25.06',\n]\n", "a = [\n  'zork == 25.09',\n]\n"),
    "a package whose name has a variable": ("zork@25.09", {}, "a.sh", "pip install zork-cu${A}==25.06\n", "pip install zork-cu${A}==25.09\n"),
    "a download beside a key": ("zork@1.20", {}, "a.sh", f"ZORK_VERSION=1.19\nget a://b/$ZORK_VERSION.tgz; key={'a1' * 20}; use --digest\n", f"ZORK_VERSION=1.20\nget a://b/$ZORK_VERSION.tgz; key={'a1' * 20}; use --digest\n"),
    "a toolchain beside its installer's checksum": ("rust@1.84.0", {}, "a.sh", f"RUSTUP_SHA256={'a1' * 32}\ninit --default-toolchain 1.74.1\n", f"RUSTUP_SHA256={'a1' * 32}\ninit --default-toolchain 1.84.0\n"),
    "an image with a bland name": ("zorkle@5.0.2..5.6.2", {}, "a.yml", "url: a.io/zorkle/stable:v5.0.2\n", "url: a.io/zorkle/stable:v5.6.2\n"),
    "a name and a tag in PowerShell": ("zork@7.4.1", {}, "a.ps1", '$A = "zork"\n$B = "7.2.4"\ndocker run "${A}:${B}"\n', '$A = "zork"\n$B = "7.4.1"\ndocker run "${A}:${B}"\n'),
})  # fmt: skip
def test_it_moves(rule, others, path, old, new):
    assert upgrade({**others, path: old}, rule).files[path] == new


@cases(("code", "rule", "files"), {
    "a row": ("unknown-release", "cuda@12.1..12.19", {"ci.yml": MATRIX + "        include:\n          - {cuda: 12.1.1, wheels: app-cu121}\n"}),
    "a stage": ("unknown-release", "cuda@12.19", {"Dockerfile": "ARG V=12.1.1\nFROM nvidia/cuda:${V}-devel-ubuntu22.04\nENV CUDA_SERIES=12.1\n"}),
    "the names in other files": ("rocm-layout", "rocm@7.14", {"Dockerfile": "FROM rocm/dev-almalinux-8:7.2.1-complete\n", "a.sh": "cmake --preset rocm_v7_2_linux\n"}),
    "a folder of a base in a variable": ("fixed-base", "python@3.13", {"Dockerfile": "ARG A=acme/b:26.05\nFROM ${A}\nENV B=/usr/lib/python3.12/c\n"}),
    "a Debian that the new Python lacks": ("no-image", "python@3.13", {"Dockerfile": "FROM python:3.9-slim-buster\n"}),
    "a digest after a transport": ("digest", "zork@2.0.1", {"a.sh": f"pull oci://a.io/zork:1.2.3@sha256:{'a1' * 32}\n"}),
    "a wheel with a commit": ("dated-name", "zork@2.0.1", {"a.sh": "get https://a.io/zork-1.2.3.git3d3aa833-any.whl\n"}),
    "a Go that the new Debian lacks": ("no-image", "debian@13", {"Dockerfile": "FROM golang:1.21-bookworm\n"}),
})  # fmt: skip
def test_all_of_it_waits(code, rule, files):
    outcome = upgrade(files, rule)
    assert {asked for asked, _ in outcome.asked} == {code}
    assert outcome.files == files


def test_one_image_that_waits_does_not_hold_up_another():
    files = {**IMAGE, "old.Dockerfile": "FROM nvidia/cuda:12.1.1-devel-centos7\n"}
    outcome = upgrade(files, "cuda@12.6.3")
    assert outcome.asked == [("no-image", 1)]
    assert "12.6.3" in outcome.files["Dockerfile"]


def test_a_range_under_the_name_of_a_part_is_a_question():
    text = 'cuda_pin=">=12.1,<12.2"\ncudart_pin=">=12.1,<12.2"\n'
    assert upgrade({"a.sh": text}, "cuda@12.1..12.4").asked == [("unclear", 2)]


def test_a_package_beside_the_toolkit_is_no_question():
    outcome = upgrade({"a.sh": "apk add zork=3.5.7 grue=3.5.7\n"}, "zork@3.5.8")
    assert (outcome.files["a.sh"], outcome.asked) == ("apk add zork=3.5.8 grue=3.5.7\n", [])
