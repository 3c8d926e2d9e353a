"""Names as they were published, and what works with what."""

from tests.cases import cases
from tests.planning import plan_for, upgrade
from upgrader.catalog.queries import Query, Source

URL = "https://developer.download.nvidia.com/compute/cuda"


@cases(
    ("rule", "old", "new"),
    {
        "the tag loses cuDNN's number": (
            "cuda@12.4",
            "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04",
            "nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04",
        ),
        "the tag gets cuDNN 9": (
            "cuda@12.3",
            "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04",
            "nvidia/cuda:12.3.2-cudnn9-devel-ubuntu22.04",
        ),
        "the tag gains a patch number": (
            "cuda@11.8",
            "nvidia/cuda:10.2-devel-ubuntu18.04",
            "nvidia/cuda:11.8.0-devel-ubuntu18.04",
        ),
        "the installer names its driver": (
            "cuda@12.4",
            "cuda_12.1.0_530.30.02_linux.run",
            "cuda_12.4.1_550.54.15_linux.run",
        ),
        "the Windows installer's new layout": (
            "cuda@11.8",
            f"{URL}/10.2/Prod/local_installers/cuda_10.2.89_441.22_win10.exe",
            f"{URL}/11.8.0/local_installers/cuda_11.8.0_522.06_windows.exe",
        ),
        "libraries lose the cuda- prefix": (
            "cuda@11.8",
            "cuda-cufft-dev-10-2 cuda-nvcc-10-2",
            "libcufft-dev-11-8 cuda-nvcc-11-8",
        ),
        "an apt part has its own version": (
            "cuda@12.2.1",
            "cuda-cudart-11-8=11.8.89-1",
            "cuda-cudart-12-2=12.2.128-1",
        ),
        "an rpm part has its own version": (
            "cuda@12.2.1",
            "libcurand-devel-11-8-10.3.0.86-1",
            "libcurand-devel-12-2-10.3.3.129-1",
        ),
        "a conda part has its own version": (
            "cuda@12.2.1",
            "cuda-nvcc=11.8.89 cuda-nvtx=11.8",
            "cuda-nvcc=12.2.128 cuda-nvtx=12.2",
        ),
        "the nearest cuDNN build": (
            "cuda@12.3",
            "libcudnn8=8.9.6.50-1+cuda11.8",
            "libcudnn8=8.9.6.50-1+cuda12.2",
        ),
        "the nearest wheel index": ("cuda@12.5", "whl/cu118", "whl/cu124"),
        "CuPy by major": ("cuda@12.4", "cupy-cuda117 cupy-cuda11x", "cupy-cuda12x cupy-cuda12x"),
        "CUDA 13 drops some wheels' suffix": (
            "cuda@13.0",
            "nvidia-cublas-cu12 nvidia-cudnn-cu12",
            "nvidia-cublas nvidia-cudnn-cu13",
        ),
        "cuDNN 9's package names": (
            "cudnn@9.1.0.70",
            "libcudnn8=8.9.6.50-1+cuda12.2 libcudnn8-dev=8.9.6.50-1+cuda12.2",
            "libcudnn9-cuda-12=9.1.0.70-1 libcudnn9-dev-cuda-12=9.1.0.70-1",
        ),
        "NCCL's revision and build": (
            "nccl@2.20.5",
            "libnccl2=2.19.3-2+cuda12.3",
            "libnccl2=2.20.5-1+cuda12.4",
        ),
        "TensorRT gains a number": (
            "tensorrt@8.6.1.6",
            "libnvinfer8=8.5.3-1+cuda11.8",
            "libnvinfer8=8.6.1.6-1+cuda11.8",
        ),
        "ROCm's packed number": (
            "rocm@6.2",
            "amdgpu-install_6.1.60102-1_all.deb",
            "amdgpu-install_6.2.60200-1_all.deb",
        ),
        "ROCm 7's installer": (
            "rocm@7.0.2",
            "amdgpu-install_6.4.60401-1_all.deb",
            "amdgpu-install_7.0.2.70002-1_all.deb",
        ),
        "the driver's own numbering": (
            "rocm@7.2.1",
            "repo.radeon.com/amdgpu/6.4.1/ubuntu",
            "repo.radeon.com/amdgpu/30.30.1/ubuntu",
        ),
        "ROCm's wheel index has no patch": ("rocm@6.3.4", "whl/rocm6.1", "whl/rocm6.3"),
    },
)
def test_published_names(rule, old, new):
    outcome = upgrade({"a.sh": f"get {old}\n"}, rule)
    assert (outcome.files["a.sh"], outcome.asked) == (f"get {new}\n", [])


def test_a_tag_made_of_variables_is_looked_up_whole():
    text = "ARG V=11.8.0\nFROM nvidia/cuda:${V}-cudnn8-devel-ubuntu22.04\n"
    outcome = upgrade({"Dockerfile": text}, "cuda@12.4")
    assert (
        outcome.files["Dockerfile"]
        == "ARG V=12.4.1\nFROM nvidia/cuda:${V}-cudnn-devel-ubuntu22.04\n"
    )
    assert not outcome.plan.unverified


def test_an_infix_shared_with_a_version_that_stays_is_asked():
    text = "matrix: {cuda: [11.8.0, 12.1.1]}\nimage: nvidia/cuda:${{ matrix.cuda }}-cudnn8-devel-ubuntu22.04\n"
    outcome = upgrade({"a.yml": text}, "cuda@12.4")
    assert (outcome.asked, outcome.plan.changes) == ([("no-image", 1)], ())


@cases(
    ("rule", "text", "code", "words"),
    {
        "no image for that Ubuntu": (
            "cuda@12.4",
            "FROM nvidia/cuda:11.8.0-devel-ubuntu18.04",
            "no-image",
            "12.4.1-devel-ubuntu20.04 or 12.1.0-devel-ubuntu18.04",
        ),
        "a release that never was": ("cuda@12.7", "FROM a\nENV CUDA=12.1", "no-release", "12.8"),
        "torch has no such wheel": (
            "cuda@12.4",
            "FROM a\nRUN pip install torch==2.1.0 -i https://x/whl/cu118",
            "torch-wheel",
            "to also move to pytorch 2.4.1. Or: Use PyTorch 2.4.0",
        ),
        "the cuDNN package has no such build": (
            "cuda@12.4",
            "FROM a\nRUN apt install libcudnn8=8.6.0.163-1+cuda11.8",
            "no-build",
            "cudnn: 8",
        ),
        "a cuDNN variable that is too old": (
            "cuda@12.4",
            "FROM a\nENV CUDA=11.8\nENV CUDNN_VERSION=8.6.0.163",
            "library-build",
            "Use cuDNN 8.8",
        ),
        "an architecture in torch's list": (
            "cuda@12.4",
            "FROM a\nENV CUDA=11.8 TORCH_CUDA_ARCH_LIST='3.7;8.0'",
            "architecture",
            "sm_37",
        ),
        "an architecture in nvcc's flags": (
            "cuda@13.0",
            "FROM a\nENV CUDA=12.8\nRUN nvcc -gencode arch=compute_70,code=sm_70",
            "architecture",
            "12.9",
        ),
        "GCC is too new": (
            "gcc@12",
            "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\nRUN apt install g++-11",
            "compiler",
            "GCC 11",
        ),
        "no such conda package": (
            "cuda@12.6",
            "FROM a\nRUN conda install pytorch-cuda=12.1",
            "no-wheel",
            "12.4",
        ),
        "a part's version in a variable": (
            "cuda@12.4",
            "FROM a\nRUN apt install libcublas-11-8=$BLAS",
            "component-version",
            "also",
        ),
        "no known driver for that ROCm": (
            "rocm@7.1",
            "FROM a\nRUN get repo.radeon.com/amdgpu/6.4.1/ubuntu",
            "no-installer",
            "amdgpu/",
        ),
        "ROCm's new layout": (
            "rocm@7.14",
            "FROM rocm/dev-ubuntu-24.04:6.4.1-complete",
            "rocm-layout",
            "another host",
        ),
    },
)
def test_incompatibilities_are_asked_with_the_nearest_choice(rule, text, code, words):
    questions = upgrade({"Dockerfile": text + "\n"}, rule).plan.questions
    assert {question.code for question in questions} == {code}
    assert words in f"{questions[0].reason} {questions[0].answer}"


@cases(
    ("condition", "asked"),
    {
        "a test of CUDA's version": ("cuda_version < (13, 0)", []),
        "a test of something else": ("is_release", [("architecture", 3)]),
    },
)
def test_an_architecture_that_a_program_uses_only_for_older_cuda_is_no_hazard(condition, asked):
    program = f'def flags():\n    if {condition}:\n        return "-arch=sm_70"\n'
    assert upgrade({"a.sh": "CUDA=12.8\n", "setup.py": program}, "cuda@13.0").asked == asked


def test_an_accepted_hazard_is_not_asked_again():
    files = {"a.sh": "CUDA=11.8\nTORCH_CUDA_ARCH_LIST=3.7\n"}
    assert not plan_for(files, "upgrade: {cuda: 12.4}\naccept: architecture").questions


def test_a_withdrawn_tag_is_a_hazard_and_a_newer_driver_a_note():
    files = {"Dockerfile": "FROM nvidia/cuda:10.2-devel-ubuntu18.04\n"}
    outcome = upgrade(files, "cuda@11.2.1")
    assert outcome.files["Dockerfile"] == "FROM nvidia/cuda:11.2.1-devel-ubuntu18.04\n"
    assert (outcome.asked, outcome.plan.needs_a_person) == ([("withdrawn", 1)], True)
    assert "11.2.2-devel-ubuntu18.04" in outcome.plan.questions[0].reason
    assert "driver 450" in outcome.plan.notes[0]
    assert not plan_for(files, "upgrade: {cuda: 11.2.1}\naccept: withdrawn").questions


@cases(
    ("path", "text"),
    {
        "a registry in a variable": (
            "Dockerfile",
            "ARG REGISTRY\nFROM ${REGISTRY}/nvidia/cuda:TAG\n",
        ),
        "NVIDIA's own registry": ("Dockerfile", "FROM nvcr.io/nvidia/cuda:TAG\n"),
        "name and tag in variables": (
            "Dockerfile",
            "ARG BASE=nvidia/cuda\nARG V=TAG\nFROM ${BASE}:${V}\n",
        ),
        "a shell default": ("compose.yml", "image: ${IMAGE:-nvidia/cuda:TAG}\n"),
        "Helm's name and tag": ("values.yaml", "image:\n  repository: nvidia/cuda\n  tag: TAG\n"),
    },
)
def test_a_tag_is_looked_up_however_the_image_is_composed(path, text):
    outcome = upgrade({path: text.replace("TAG", "12.1.1-cudnn8-devel-ubuntu22.04")}, "cuda@12.8.1")
    assert outcome.files[path] == text.replace("TAG", "12.8.1-cudnn-devel-ubuntu22.04")
    assert (outcome.asked, outcome.plan.unverified) == ([], [])
    missing = upgrade({path: text.replace("TAG", "12.4.1-devel-ubuntu22.04")}, "ubuntu@24.04")
    assert [code for code, _ in missing.asked] == ["no-image"]


def test_latest_says_what_holds_back_a_newer_release():
    outcome = upgrade({"Dockerfile": "FROM nvidia/cuda:11.8.0-devel-ubuntu20.04\n"}, "cuda@latest")
    assert outcome.files["Dockerfile"] == "FROM nvidia/cuda:12.9.1-devel-ubuntu20.04\n"
    assert outcome.plan.resolved.upgrades[0].to == "12.9.1"
    assert (
        "is held back: nvidia/cuda 13.0.0 has no such image for Ubuntu 20.04"
        in outcome.plan.notes[0]
    )


def test_a_range_picks_the_newest_that_has_the_pinned_torch():
    files = {"a.sh": "pip install torch==2.5.1 -i https://x/whl/cu118\n"}
    assert "whl/cu124" in upgrade(files, "cuda@>=12,<13").files["a.sh"]


@cases(
    ("exists", "asked"),
    {"it has the tag": (True, []), "it lacks the tag": (False, [("no-image", 1)])},
)
def test_the_registry_decides_what_the_catalog_does_not_know(exists, asked):
    files = {"Dockerfile": "FROM nvidia/cuda:12.8.1-devel-ubuntu24.04\n"}
    assert plan_for(files, "cuda@13.9.0").unverified
    query = Query(Source.IMAGE, "nvidia/cuda", "13.9.0-devel-ubuntu24.04")
    outcome = upgrade(files, "cuda@13.9.0", {query: {"exists": exists, "digest": ""}})
    assert (outcome.asked, outcome.plan.unverified) == (asked, [])


@cases(("to", "is_listed"), {"listed": ("22.04", True), "not listed": ("24.04", False)})
def test_any_part_of_a_listed_image_is_checked_against_its_list(to, is_listed):
    plan = plan_for({"Dockerfile": "FROM rocm/dev-ubuntu-20.04:5.7.1-complete\n"}, f"ubuntu@{to}")
    assert plan.changes
    assert bool(plan.unverified) is not is_listed


@cases(
    ("rule", "notes"),
    {
        "a newer driver": (
            "cuda@13.0",
            ["CUDA 13.0 needs Linux driver 580 or newer wherever it runs."],
        ),
        "the same driver": ("cuda@12.4", []),
        "an older driver": ("cuda@12.1..11.8", []),
        "fewer GPUs": (
            "cudnn@9.14.0.64",
            ["cuDNN 9.11 and later do not run on GPUs older than sm_75."],
        ),
        "the same GPUs": ("cudnn@9.1.0.70", []),
    },
)
def test_what_the_machines_need_is_a_note(rule, notes):
    files = {"a.sh": "CUDA=12.1\nCUDA_VERSION=12.1.1\nCUDNN_VERSION=8.9.7.29\n"}
    plan = plan_for(files, rule)
    assert plan.changes
    assert list(plan.notes) == notes


def test_a_toolkit_file_can_have_a_note_and_a_table_by_the_other_toolkit():
    toolkit = """
toolkit: acme
fits: {with: zork, other-versions: {1: "<3", 2: ">=3"}}
hazards: {code: licence, crossing: 3, says: "Acme {new} needs a new licence.", remedy: Get one.}
"""
    files = {".github/upgrades/acme.yml": toolkit, "a.sh": "pip install acme==2.0 zork==1\n"}
    outcome = upgrade(files, "acme@3.0+carry")
    assert outcome.files["a.sh"] == "pip install acme==3.0 zork==2\n"
    assert "Acme 3.0 needs a new licence. Get one." in outcome.plan.notes
    assert upgrade(files, "acme@3.0").asked == [("incompatible", 1)]
