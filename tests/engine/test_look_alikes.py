"""Text that resembles a pin and is none, and edits that would be wrong without a question."""

import pytest

from tests.cases import cases
from tests.planning import upgrade

FUNCTIONS = "install_118() { ln -s /usr/local/cuda-11.8 x; }\ninstall_%s() { :; }\n"
BRANCHES = (
    'if ($v -eq "12.0") {\n  $p = $Env:CUDA_PATH_V12_0\n} elseif ($v -eq "12.8") {\n  $p = 1\n}\n'
)
ROWS = "- project: cuda120\n  cuda: '12.0'\n- project: cuda128\n  cuda: '12.8'\n"
TABLE = (
    "matrices:\n- matrix: {cuda: '12.9'}\n  packages: [cupy-cuda12x]\n- matrix: {cuda: '13.0'}\n"
)


@pytest.mark.parametrize(
    ("rule", "path", "text"),
    [
        pytest.param(
            "python@3.13", "requirements.txt", "markdown-it-py==3.0.0", id="a name that ends alike"
        ),
        pytest.param(
            "rocm@11.8..14.1", "a.sh", "cuda=${v:-11.8}\nrocm=${v:-5.5}", id="another's default"
        ),
        pytest.param("node@22", "a.sh", "npm i ts-node@10.9.1", id="a package that ends alike"),
        pytest.param("cuda@12.8", "a.sh", FUNCTIONS % 128, id="a function for each version"),
        pytest.param("cuda@12.8", "a.ps1", BRANCHES, id="a branch for each version"),
        pytest.param("cuda@12.8", "a.yml", ROWS, id="a row for each version"),
        pytest.param("cuda@12.9..13.0", "a.yml", TABLE, id="a table that has the target"),
        pytest.param(
            "cuda@13.0", "a.cmake", 'set(X "libcudart.so.12" "libcudart.so.13")', id="like words"
        ),
        pytest.param("python@3.12", "a.sh", "test py3.11 x\ntest py3.12 x\n", id="like lines"),
        pytest.param(
            "cuda@13.0", "CMakeLists.txt", "find_package(CUDAToolkit 11.0 REQUIRED)", id="a minimum"
        ),
        pytest.param("python@3.12", "pyproject.toml", 'python = "^3.9"', id="a caret"),
        pytest.param("python@3.12", "a.sh", "build --py-limited-api=cp310", id="the stable ABI"),
        pytest.param("python@3.12", "a.sh", "apt-get remove python3.10", id="what is removed"),
        pytest.param("python@3.10..3.12", "a.yml", "CIBW_SKIP: cp310-*", id="what is skipped"),
        pytest.param(
            "cuda@12.8", "a.cmake", "#[==[\nsee /usr/local/cuda-9.0\n#]==]", id="a block comment"
        ),
        pytest.param(
            "cuda@12.8", "a.cmake", 'set(A 1 CACHE STRING "Set if you use CUDA 10.2")', id="prose"
        ),
        pytest.param("cuda@13.0", "Cargo.toml", 'features = ["cuda-11"]', id="another's feature"),
        pytest.param(
            "rocm@7.0.2", "requirements.txt", "torch==2.10.0+rocm7.0", id="the same wheel index"
        ),
    ],
)
def test_stays_without_a_question(rule, path, text):
    outcome = upgrade({path: text}, rule)
    assert (outcome.plan.changes, outcome.asked) == ((), [])


@cases(
    ("rule", "text", "code"),
    {
        "NCCL has no build for that CUDA": (
            "nccl@2.27.7",
            "apt install 'libnccl2=2.11.*+cuda11.5'",
            "no-build",
        ),
        "a pinned wheel has no CUDA 13 build": (
            "cuda@13.0",
            "pip install nvidia-cudnn-cu12==9.1.0.70",
            "no-build",
        ),
        "a tag with a date": ("ubuntu@24.04", "docker run ubuntu:bionic-20221019", "dated-name"),
        "a tag without a system": (
            "cuda@13.0",
            "docker run nvidia/cuda:8.0-cudnn5-devel",
            "no-image",
        ),
        "no image for that Ubuntu": (
            "cuda@13.2.1",
            "docker run nvidia/cuda:12.2.2-devel-ubuntu20.04",
            "no-image",
        ),
        "an ABI tag that is gone": ("python@3.13", "ls /opt/python/cp37-cp37m", "retired-name"),
        "devtoolset is gone": ("gcc@14", "yum install devtoolset-9", "retired-name"),
        "no known patch release": ("gcc@14", "module load gcc/11.2.0", "unknown-release"),
        "a part for another architecture": (
            "cuda@12.5",
            "get cuda-cusparse-cross-aarch64-10-2_10.2.89-1_all.deb",
            "component-version",
        ),
    },
)
def test_is_asked_and_not_edited(rule, text, code):
    outcome = upgrade({"a.sh": text}, rule)
    assert (outcome.plan.changes, {code for code, _ in outcome.asked}) == ((), {code})


@cases(
    ("rule", "text", "code"),
    {
        "Ubuntu lacks the new Python": (
            "python@3.13",
            "FROM ubuntu:24.04\nRUN apt-get install \\\n python3.12-dev",
            "distribution-package",
        ),
        "the new Ubuntu lacks the Python": (
            "ubuntu@24.04",
            "FROM ubuntu:22.04\nRUN apt-get install python3.10",
            "distribution-package",
        ),
        "torch lacks the new index": (
            "cuda@13.0",
            "FROM a\nARG PYTORCH_VERSION=2.6.0\nARG BACKEND=cu126",
            "torch-wheel",
        ),
        "a part's version beside the pin": (
            "cuda@13.0",
            "FROM a\nENV CUDA=12.4 CUBLAS_VER=12.4.5.8",
            "unclear",
        ),
    },
)
def test_is_edited_with_a_question(rule, text, code):
    outcome = upgrade({"Dockerfile": text + "\n"}, rule)
    assert outcome.plan.changes
    assert [code for code, _ in outcome.asked] == [code]


def test_a_download_and_its_folder_keep_one_precision():
    text = "tar xf Python-3.12.5.tgz && cd Python-3.12.5 && cp lib-cpython-312 x"
    new = upgrade({"a.sh": text}, "python@3.13.2").files["a.sh"]
    assert new == text.replace("3.12.5", "3.13.2").replace("312", "313")


def test_a_stage_waits_for_its_image():
    text = "FROM nvidia/cuda:11.8.0-devel-ubuntu18.04\nENV P=/usr/local/cuda-11.8\n"
    outcome = upgrade({"Dockerfile": text}, "cuda@12.4")
    assert (outcome.asked, outcome.plan.changes) == ([("no-image", 1), ("no-image", 2)], ())


def test_a_selector_stays_while_a_member_that_it_tests_stays():
    matrix = "matrix: {python: ['3.8', '3.13']}\nif: matrix.python == '3.8'\n"
    files = {"a.yml": matrix, "b.yml": "python: '3.8'\n"}
    assert upgrade(files, "python@3.13").files == files | {"b.yml": "python: '3.13'\n"}


def test_a_row_that_is_a_job_of_its_own_is_moved_and_not_dropped_or_copied_unasked():
    text = (
        "include:\n- {task: sdist, python: '3.9'}\n- {task: wheel, python: '3.13', name: wheel}\n"
    )
    outcome = upgrade({"a.yml": text}, "upgrade: {python: 3.14}\nmode: rotate")
    assert (outcome.asked, outcome.plan.changes) == ([("unique-row", 3)], ())
    outcome = upgrade({"a.yml": text}, "upgrade: {python: {from: 3.9}}\nmode: drop")
    assert (outcome.asked, outcome.files["a.yml"]) == ([], text.replace("3.9", "3.13"))


def test_a_step_for_a_dropped_version_is_asked():
    text = "python: ['3.9', '3.12']\nif: matrix.python == '3.9'\n"
    outcome = upgrade({"a.yml": text}, "upgrade: {python: {from: 3.9}}\nmode: drop")
    assert outcome.asked == [("dropped-test", 2)]


def test_a_job_that_adds_packages_for_its_old_runner_is_asked():
    text = "jobs:\n  a:\n    runs-on: ubuntu-22.04\n    steps:\n    - run: get https://x/ubuntu2204/key\n"
    outcome = upgrade({".github/workflows/a.yml": text}, "runner-ubuntu@24.04")
    assert outcome.asked == [("runner-packages", 5)]


def test_an_undated_release_waits_out_the_cooldown():
    plan = upgrade({"a.sh": "CUDA=11.8"}, "upgrade: {cuda: latest}\ncooldown: 9999w").plan
    assert (plan.changes, plan.incomplete) == ((), True)


def test_a_compiler_in_another_stage_is_no_hazard():
    text = "stage('a') {\n  image 'x:cuda11.8'\n}\nstage('b') {\n  image 'gcc:15.1'\n}\n"
    outcome = upgrade({".jenkins": text}, "cuda@12.8")
    assert (outcome.files[".jenkins"], outcome.asked) == (text.replace("11.8", "12.8"), [])


def test_a_nameless_list_in_a_branch_for_the_toolkit_is_asked():
    text = 'if [ "$kind" == cuda ]; then\n  variant_versions=(\n    12.6.3\n    12.8.1\n  )\nfi\n'
    assert upgrade({"a.sh": text}, "cuda@12.8..12.9").asked == [("unclear", 4)]


def test_a_program_that_makes_the_matrix_is_pointed_at():
    files = {".github/matrix.py": "def cuda():\n    return ['12.8.1']\n"}
    plan = upgrade(files, "cuda@12.8..12.9").plan
    assert (plan.changes, [d.mention.line for d in plan.decisions]) == ((), [2])


@cases(
    ("rule", "path", "old", "new"),
    {
        "one variable for each number": (
            "cuda@12.9.1",
            "a.sh",
            "CUDA_MAJOR=12 CUDA_MINOR=6 CUDA_PATCH=2",
            "CUDA_MAJOR=12 CUDA_MINOR=9 CUDA_PATCH=1",
        ),
        "a Jenkins parameter": (
            "rocm@6.2",
            "Jenkinsfile",
            "string(\n name: 'ROCMVERSION',\n defaultValue: '6.1')",
            "string(\n name: 'ROCMVERSION',\n defaultValue: '6.2')",
        ),
        "a makefile's include": (
            "cuda@12.4",
            "Make.defs",
            "CUDA_VERSION := 11.8",
            "CUDA_VERSION := 12.4",
        ),
        "Go's toolchain moves and its minimum stays": (
            "go@1.25.1",
            "go.work",
            "go 1.24.0\ntoolchain go1.24.5",
            "go 1.24.0\ntoolchain go1.25.1",
        ),
        "a CMake list": (
            "python@3.13",
            "a.cmake",
            "set(PY_VERSIONS 3.9 3.10 3.11)",
            "set(PY_VERSIONS 3.9 3.10 3.13)",
        ),
        "a list in a string loses its duplicate": (
            "cuda@11.8..12.4",
            "a.sh",
            'CUDA_VERSIONS="11.8;12.4"',
            'CUDA_VERSIONS="12.4"',
        ),
        "a distant twin has the target": (
            "python@3.11..3.13",
            "pixi.toml",
            "test-py311 = 1\n" + "\n" * 20 + "test-py313 = 2",
            None,
        ),
        "another project's major": ("tensorrt@10.3", "a.cmake", "set(ONNX2TRT_MAJOR 7)", None),
        "a node that is no Node.js": (
            "node@24",
            "a.sh",
            "run --node ${GPUS:-8}; node=${GPUS:-8}",
            None,
        ),
        "a minimum in a variable": (
            "python@3.13",
            "a.cmake",
            "set(_version 3.6)\nfind_package(Python ${_version})",
            None,
        ),
        "a parameter's description follows": (
            "rocm@6.2",
            "Jenkinsfile",
            "string(name: 'ROCM', defaultValue: '6.1',\n description: 'Use: 6.1')",
            "string(name: 'ROCM', defaultValue: '6.2',\n description: 'Use: 6.2')",
        ),
        "a message without a pin": (
            "cuda@12.9",
            "a.cmake",
            'message(\n "It is not here, so getting CUDA12.6 now")',
            None,
        ),
        "a DLL's name": ("cuda@10.1", "a.cmd", "copy cudart64_100.dll", "copy cudart64_101.dll"),
        "a matrix row's name follows": (
            "python@3.12",
            "a.yml",
            "matrix:\n include:\n - {name: cpu-3.11, python: '3.11'}",
            "matrix:\n include:\n - {name: cpu-3.12, python: '3.12'}",
        ),
        "a job's name follows": (
            "cuda@11.8",
            "a.yml",
            "jobs:\n a_cu113:\n  env: {NAME: a_cu113}",
            "jobs:\n a_cu118:\n  env: {NAME: a_cu118}",
        ),
        "a table that has the target": (
            "cuda@12.4",
            "a.sh",
            '"124": get cuda-12.4\n"121": run /usr/local/cuda-12.1',
            None,
        ),
        "test data": ("cuda@13.0", "tests/data/model.yaml", "torch: 2.5.0+cu124", None),
    },
)
def test_places_that_are_easily_missed_or_mistaken(rule, path, old, new):
    outcome = upgrade({path: old}, rule)
    assert (outcome.files[path], outcome.asked) == (new or old, [])


@cases(
    ("rule", "text", "code"),
    {
        "a private image's tag": (
            "cuda@12.9.1..13.0.1",
            "image: acme/release:12.9.1_ubuntu24.04",
            "unclear",
        ),
        "a generic key in a row": (
            "rocm@6.1..6.2",
            "matrix:\n  kind: [rocm]\n  short_version: ['6.1']",
            "unclear",
        ),
        "an address with a hash": (
            "cuda@12.9",
            f"url: https://x/Cuda126/{'a1' * 20}/lib.tgz",
            "dated-name",
        ),
        "another project's release": (
            "go@1.26.1",
            "url: https://x/releases/download/v1.3/doc.go1.12.6.tgz",
            "dated-name",
        ),
        "a package revision": ("cuda@7.5", "CUDA_VERSION: 7.0-28", "component-version"),
        "an archive whose name changed": (
            "tensorrt@8.6.1.6",
            "get: TensorRT-8.2.3.0.Linux.x86_64-gnu.cuda-11.4.cudnn8.2.tar.gz",
            "retired-name",
        ),
    },
)
def test_what_only_a_person_knows(rule, text, code):
    outcome = upgrade({"a.yml": text}, rule)
    assert (outcome.plan.changes, {code for code, _ in outcome.asked}) == ((), {code})


def test_a_label_is_about_its_own_row():
    rows = (
        "include:\n- {name: CUDA 11.8 test, cuda: '11.8'}\n- {cuda: '12.1'}\nenv: {CUDA: '11.8'}\n"
    )
    assert "CUDA 11.8 test" in upgrade({"a.yml": rows}, "cuda@12.4").files["a.yml"]
