"""A project that serves several versions on purpose goes on serving the older ones."""

import pytest

from tests.planning import plan_for, upgrade

WORKFLOW = ".github/workflows/ci.yml"
MATRIX = "jobs:\n  a:\n    strategy:\n      matrix:\n        cuda: ['12.9', '13.0']\n"
STAYS = {
    "a package for the older major": ("a.sh", "get nvshmem-cu12\nstop\nfetch nvshmem-cu13\n"),
    "a major that a matrix keeps": (".gitignore", "build/cu12/\n"),
    "a variable's name": ("a.sh", "cu12_wheel=a\ncu13_wheel=b\ntest -z $cu12_wheel\n"),
    "a number that was never a release": ("a.sh", "CUDA99_GCC=1\nget cuda99\n"),
    "a platform": ("a.sh", "conda install cuda-nvcc_linux-64\n"),
    "a size in the docs": ("README.md", 'v = randn(32, 130, device="cuda")\n'),
    "docs on a version that stays": ("README.md", "We test with CUDA 12.9.\n"),
    "what a version cannot do": ("README.md", "CUDA 13.0 cannot compile this.\n"),
    "a wheel that the build does not use": ("README.md", "pip install torch==2.9.0+cu130\n"),
    "the versions that a program knows": ("app/main.py", 'CUDA_VERSIONS = ("12.9", "13.0", "13.4")\n'),
    "a test's input": ("ci/test_parse.py", 'cuda_version = "13.0"\n'),
}  # fmt: skip


@pytest.mark.parametrize(("path", "text"), STAYS.values(), ids=STAYS)
def test_only_the_newest_member_moves(path, text):
    files = upgrade({WORKFLOW: MATRIX, path: text}, "cuda@13.2").files
    assert files == {WORKFLOW: MATRIX.replace("13.0", "13.2"), path: text}


def test_what_sets_up_a_listed_version_stays_with_it():
    text = MATRIX + "    steps:\n      - run: apt install cuda-nvcc-12-9\n"
    assert upgrade({WORKFLOW: text}, "cuda@13.2").files[WORKFLOW] == text.replace("13.0", "13.2")


def test_an_installer_built_from_a_variable_does_not_keep_the_old_driver():
    text = "CUDA_SHORT=12.9\nFILE=cuda_${CUDA_SHORT}.1_576.57_windows.exe\n"
    plan = plan_for({"a.sh": text}, "cuda@13.0.2")
    assert not plan.changes
    assert plan.questions


def test_a_folder_for_the_build_does_not_make_a_function_another_versions():
    function = "install_{0}() {{\n  get https://a.io/v{1}/installers/{2}/cudnn-{1}.84.tar\n}}\n"
    text = function.format(118, "8.7.0", "11.8") + function.format(121, "8.8.1", "12.1")
    after = upgrade({"a.sh": text}, "cudnn@8.8..8.9.2.26").files["a.sh"]
    assert after == text.replace("8.8.1.84", "8.9.2.26").replace("8.8.1", "8.9.2")


def test_a_placeholder_in_an_image_does_not_hold_the_upgrade_up():
    text = "ARG CUDA_VER={}\nARG OS=notset\nFROM nvidia/cuda:${{CUDA_VER}}-devel-${{OS}}\n"
    outcome = upgrade({"Dockerfile": text.format("13.0.1")}, "cuda@13.0.2")
    assert (outcome.files["Dockerfile"], outcome.asked) == (text.format("13.0.2"), [])
