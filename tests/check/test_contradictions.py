import pytest

from tests.cases import cases
from tests.check.harness import WORKFLOW, check, fixed, found, jobs, steps
from upgrader.catalog.actions import bundled_tags
from upgrader.catalog.catalog import Catalog

BASE = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04 AS base\n"
TORCH = "RUN pip install torch{} --index-url https://download.pytorch.org/whl/{}\n"
CHECKOUT = bundled_tags(Catalog(), "actions/checkout").commit("4.1.1")
MATRIX = ["strategy:", "  matrix:", "    python: ['3.11', 3.12]"]
CHOICE = "on:\n  workflow_dispatch:\n    inputs:\n      cuda:\n        default: '{}'\n        options: ['12.4', '12.6']\n"


def dockerfile(text):
    return {"Dockerfile": text}


def workflow(*bodies):
    return {WORKFLOW: jobs(*bodies)}


def artifact(way, major, name="a"):
    return steps(f"- uses: actions/{way}-artifact@v{major}", f"  with: {{name: {name}}}")


def python(version, runner):
    return steps(
        "- uses: actions/setup-python@v5", f"  with: {{python-version: '{version}'}}", runner=runner
    )


def only_if(condition):
    return MATRIX + steps(f"- if: {condition}", "  run: publish")


CONSISTENT = {
    "same series": dockerfile(f"{BASE}ENV A=/usr/local/cuda-12.4\n"),
    "installed too": dockerfile(
        f"{BASE}RUN apt-get install cuda-nvcc-12-1\nENV A=/usr/local/cuda-12.1\n"
    ),
    "linked": dockerfile(f"{BASE}RUN ln -s x /usr/local/cuda-12.1\nENV A=/usr/local/cuda-12.1\n"),
    "copied": dockerfile(f"{BASE}COPY --from=old /usr/local/cuda-11.8/lib /lib\n"),
    "another stage": dockerfile(f"{BASE}FROM scratch\nENV A=/usr/local/cuda-12.1\n"),
    "a branch": dockerfile(f'{BASE}RUN if [ -n "$OLD" ]; then\\\n ls /usr/local/cuda-12.1; fi\n'),
    "a comment": dockerfile(f"{BASE}# was /usr/local/cuda-12.1\n"),
    "kept": dockerfile(f"{BASE}# upgrader: keep\nENV A=/usr/local/cuda-12.1\n"),
    "wheels of an earlier minor": dockerfile(BASE + TORCH.format("", "cu121")),
    "wheels removed": dockerfile(f"{BASE}RUN pip uninstall -y nvidia-nccl-cu11\n"),
    "package and version": dockerfile(f"{BASE}RUN apt-get install libcudnn8=8.9.7.29-1+cuda12.2\n"),
    "compiler only installed": dockerfile(f"{BASE}RUN apt-get install gcc-14\n"),
    "major in the comment": workflow(steps(f"- uses: actions/checkout@{CHECKOUT} # v4")),
    "unknown commit": workflow(steps(f"- uses: actions/checkout@{'1' * 40} # v3")),
    "two pairs": workflow(
        *(artifact(way, major, f"a{major}") for major in (3, 4) for way in ("upload", "download"))
    ),
    "row exists": workflow(only_if("matrix.python == '3.12'")),
    "one alternative exists": workflow(only_if("matrix.python == 3.9 || matrix.python == 3.12")),
    "computed matrix": workflow(
        ["strategy:", "  matrix: ${{ fromJSON(inputs.m) }}", *only_if("matrix.python == 3.9")[3:]]
    ),
    "default among the choices": {WORKFLOW: CHOICE.format("12.4")},
    "python on its runner": workflow(python("3.7", "ubuntu-22.04")),
}
CONTRADICTORY = {
    "CUDA's folder in a later stage": (
        "wrong-folder",
        3,
        dockerfile(f"{BASE}FROM base\nENV A=/usr/local/cuda-12.1\n"),
    ),
    "Python's folder under an image from a variable": (
        "wrong-folder",
        3,
        dockerfile("ARG V=3.12\nFROM python:${V}\nRUN ls /usr/local/lib/python3.11/site\n"),
    ),
    "CUDA's folder in a job's container": (
        "wrong-folder",
        7,
        workflow(
            [
                "container: nvidia/cuda:12.4.1-devel-ubuntu22.04",
                *steps("- run: ls /usr/local/cuda-12.1"),
            ]
        ),
    ),
    "torch's index for another major": (
        "wheel-cuda",
        2,
        dockerfile(BASE + TORCH.format("", "cu118")),
    ),
    "NVIDIA's wheel for another major": (
        "wheel-cuda",
        2,
        dockerfile(f"{BASE}RUN pip install nvidia-nccl-cu11\n"),
    ),
    "a package's name against its version": (
        "package-major",
        1,
        {"a.sh": "apt-get install libcudnn7=8.0.4.30-1+cuda10.2\n"},
    ),
    "the same through a variable": (
        "package-major",
        2,
        {"a.sh": "CUDNN_VERSION=8.0.4.30\napt-get install libcudnn7-dev=${CUDNN_VERSION}-1\n"},
    ),
    "a tag that was never published": (
        "no-image",
        1,
        dockerfile("FROM nvidia/cuda:12.4.1-cudnn8-devel-ubuntu22.04\n"),
    ),
    "torch has no such wheel": (
        "torch-wheel",
        2,
        dockerfile(BASE + TORCH.format("==2.0.1", "cu124")),
    ),
    "cuDNN is too old": ("library-build", 2, dockerfile(f"{BASE}ENV CUDNN_VERSION=7.6.5.32\n")),
    "a GPU that CUDA dropped": (
        "architecture",
        2,
        dockerfile(f'{BASE}ENV TORCH_CUDA_ARCH_LIST="3.5;8.0"\n'),
    ),
    "GCC is too new": ("compiler", 2, dockerfile(f"{BASE}ENV CC=gcc-14\n")),
    "a comment that belies its commit": (
        "sha-comment",
        6,
        workflow(steps(f"- uses: actions/checkout@{CHECKOUT} # v3.6.0")),
    ),
    "upload 3 with download 4": (
        "artifact-versions",
        11,
        workflow(artifact("upload", 3), artifact("download", 4)),
    ),
    "a condition that no row meets": (
        "not-in-matrix",
        9,
        workflow(only_if("matrix.python == '3.10'")),
    ),
    "the same through env": (
        "not-in-matrix",
        10,
        workflow(["env: {MAIN: '3.10'}", *only_if("matrix.python == env.MAIN")]),
    ),
    "a default that is no choice": ("not-in-matrix", 5, {WORKFLOW: CHOICE.format("11.8")}),
    "a Python that the runner lacks": ("runner-python", 4, workflow(python("3.7", "ubuntu-24.04"))),
}


@pytest.mark.parametrize("files", CONSISTENT.values(), ids=CONSISTENT)
def test_consistent(files):
    assert found(files) == []


@cases(("code", "line", "files"), CONTRADICTORY)
def test_contradictory(code, line, files):
    assert found(files) == [(code, *files, line)]
    assert check(files)[0].fix


def test_sure_fixes_change_nothing_else():
    files = dockerfile(f"{BASE}ENV A=/usr/local/cuda-12.1:/usr/local/cuda-12.1/lib\n")
    files |= workflow(steps(f"- uses: actions/checkout@{CHECKOUT} # tag=v3.6.0, pinned"))
    assert (mended := fixed(files)) == {
        "Dockerfile": files["Dockerfile"].replace("12.1", "12.4"),
        WORKFLOW: files[WORKFLOW].replace("3.6.0", "4.1.1"),
    }
    assert found(mended) == []
