"""`where`, `paths`, `keep` and `also`: which places a rule reaches."""

import pytest

from tests.cases import cases
from tests.planning import plan_for, upgrade

CASES = r"""
    case $CUDA_VERSION in
      10\.2*) package=libcudnn7 ;;
      10\.1*) package=libcudnn7 ;;
    esac
    if [[ $VARIANT == cu101* ]]; then
      CUDNN_VERSION=7.6.5.32
    elif [[ $VARIANT == cu102* ]]; then
      CUDNN_VERSION=7.6.5.32
    fi
    install_cuda102() {
      apt install libcudnn7
    }
"""


def verdicts(plan):
    return {d.mention.line: d.verdict.value for d in plan.decisions}


def test_case_arms_if_branches_and_functions_answer_where():
    plan = upgrade({"install.sh": CASES}, "cudnn-8").plan
    assert verdicts(plan) == {2: "change", 3: "keep", 6: "keep", 8: "change", 11: "change"}
    assert "CUDA is 10.1 here: condition, line 5" in plan.decisions[2].evidence


def test_stages_inherit_from_their_base_and_from_global_args():
    dockerfile = """
        ARG NEW=10.2
        FROM nvidia/cuda:${NEW}-devel-ubuntu18.04 AS base
        FROM nvidia/cuda:10.1-devel-ubuntu18.04 AS old
        ENV CUDNN_VERSION 7.6.5.32
        FROM base
        RUN <<EOF
        apt install libcudnn7
        EOF
    """
    assert verdicts(upgrade({"Dockerfile": dockerfile}, "cudnn-8").plan) == {4: "keep", 7: "change"}


def test_a_script_takes_its_version_from_the_stage_that_copies_it():
    files = {
        "Dockerfile": "FROM nvidia/cuda:10.2-devel-ubuntu18.04\nCOPY ci/cudnn.sh /\n",
        "ci/cudnn.sh": "apt install libcudnn7\n",
    }
    assert upgrade(files, "cudnn-8").files["ci/cudnn.sh"] == "apt install libcudnn8\n"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("jobs:\n  a:\n    run: apt install libcudnn7\n", id="no evidence"),
        pytest.param(
            "jobs:\n  a:\n    run: apt install libcudnn7\n    matrix: {cuda: [10.1, 10.2]}\n",
            id="a job for both versions",
        ),
    ],
)
def test_unsure_is_a_question(text):
    outcome = upgrade({"ci.yml": text}, "cudnn-8")
    assert (outcome.asked, outcome.plan.changes) == ([("where-unsure", 3)], ())


def test_only_linux_jobs_move():
    pipeline = r"""
        jobs:
        - job: One
          pool: Win-GPU
          steps:
          - script: build --cuda_version=10.1
        - job: Two
          pool: Linux-GPU
          steps:
          - script: build --cuda_version=10.1 --cuda_home=/usr/local/cuda-10.1
    """
    outcome = upgrade({"p.yml": pipeline}, "upgrade: {cuda: 10.2}\nwhere: {os: linux}")
    assert verdicts(outcome.plan) == {5: "keep", 9: "change"}


@cases(
    ("path", "text"),
    {
        "above the line": ("a.sh", "# upgrader: keep\nCUDA_VERSION=11.8\n"),
        "on the line, with a capital": ("a.sh", "CUDA_VERSION=11.8  # Upgrader: keep\n"),
        "in a batch file": ("a.bat", "rem upgrader: keep\nset CUDA_VERSION=11.8\n"),
        "above a continued command": (
            "Dockerfile",
            "FROM a\n# upgrader: keep\nRUN apt install \\\n  cuda-nvcc-11-8\n",
        ),
        "above a YAML block": (
            "a.yml",
            "jobs:\n  # upgrader: keep\n  old:\n    env:\n      CUDA: 11.8\n",
        ),
    },
)
def test_keep_comment(path, text):
    (decision,) = plan_for({path: text}, "cuda@12.4").decisions
    assert decision.reason == "marked '# upgrader: keep'"


def test_paths_exclude_and_keep_keys():
    line = "CUDA_VERSION=11.8\n"
    files = {"ci/a.sh": line + "CUDA=11.8\n", "ci/jetson.sh": line, "other.sh": line}
    rule = """
        upgrade: {cuda: 12.4}
        paths: ci/**
        exclude: ["*jetson*"]
        keep: [{path: a.sh, text: "CUDA=11"}]
    """
    assert upgrade(files, rule).files == files | {"ci/a.sh": "CUDA_VERSION=12.4\nCUDA=11.8\n"}


def test_also_swaps_once_even_if_the_new_text_holds_the_old():
    rule = "upgrade: {cuda: 12.4}\nalso: [{replace: 'build:a', with: 'build:a2'}]"
    outcome = upgrade({"a.sh": "docker run build:a\n", "README.md": "build:a\n"}, rule)
    assert outcome.files == {"a.sh": "docker run build:a2\n", "README.md": "build:a\n"}


@cases(
    "path",
    {
        "a changelog": "CHANGELOG.md",
        "CUDA source": "src/kernel.cu",
        "a lock file by its extension": "uv.lock",
        "a lock file by its name": "conda-lock.yml",
        "vendor": "vendor/x/Dockerfile",
        "third_party": "third_party/x/a.sh",
    },
)
def test_history_locks_and_vendored_code_are_never_read(path):
    assert plan_for({path: "FROM nvidia/cuda:11.8.0\n"}, "cuda@12.4").decisions == ()


@cases(
    ("path", "text"),
    {
        "a Dockerfile by its extension": ("gpu.docker", "ARG CUDA_VERSION=11.8"),
        "a Dockerfile's template": ("Dockerfile.gpu.tmpl", "ENV CUDA_VERSION 11.8"),
        "a script by its first line": ("bin/setup", "#!/usr/bin/env bash\nCUDA_VERSION=11.8"),
        "a workflow": (".github/workflows/configure.yml", "env: {cuda: 11.8}"),
        "a Slurm job": ("job.slurm", "module load cuda/11.8"),
        "PowerShell": ("a.ps1", '$CudaVersion = "11.8"'),
        "a batch file": ("a.bat", "set CUDA_VERSION=11.8"),
        "Jenkins": ("Jenkinsfile", "build(cuda_version: '11.8')"),
        "Make": ("Makefile", "CUDA_VERSION ?= 11.8"),
        "CMake": ("CMakeLists.txt", 'set(CUDA_VERSION "11.8")'),
        "Bazel": ("WORKSPACE", 'path = "/usr/local/cuda-11.8",'),
        "conda": ("environment.yml", "dependencies:\n- cuda-version=11.8"),
        "JSON with comments": (
            ".devcontainer/devcontainer.json",
            '{"args": {"CUDA": "11.8"}} // a comment',
        ),
        "a shell default": ("a.sh", 'CUDA_VERSION="${1:-x}"; build "${CUDA_VERSION:-11.8}"'),
    },
)
def test_kinds_of_build_file(path, text):
    assert upgrade({path: text}, "cuda@12.4").files[path] == text.replace("11.8", "12.4")


def test_a_file_that_cannot_be_parsed_is_raised_and_stops_nothing():
    outcome = upgrade({"a.yml": "a: [b\ncuda: 11.8\n", "b.sh": "CUDA=11.8\n"}, "cuda@12.4")
    assert outcome.asked == [("unparsed", 2)]
    assert outcome.files["b.sh"] == "CUDA=12.4\n"


def test_a_rule_that_matches_nothing_says_what_it_found():
    plan = plan_for({"a.sh": "CUDA=12.1\nCUDA_VERSION=11.8.0\n"}, "cuda-10.2")
    assert plan.notes == ("Nothing to change for CUDA. Versions found: 11.8.0, 12.1.",)
