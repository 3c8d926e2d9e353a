"""Flow, selectors, bounds, labels, identifiers and the second look."""

from textwrap import dedent

import pytest

from tests.cases import cases
from tests.planning import plan_for, upgrade

RULE = "cuda@11.8..12.4"


def after(text, rule=RULE, path="a.sh"):
    return upgrade({path: text}, rule).files[path]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("pip install keras==11.8 cuda-python==11.8.0", id="other products"),
        pytest.param("CUDA_VERSION=11.80", id="a longer number"),
        pytest.param("# We used CUDA 11.8 once", id="a comment"),
        pytest.param('echo "Built with CUDA 11.8"', id="a label without a pin"),
        pytest.param('echo "Give the CUDA version (e.g., 11.8)"', id="a number in a message"),
        pytest.param("accu118=1", id="inside another word"),
    ],
)
def test_stays(text):
    outcome = upgrade({"a.sh": text}, RULE)
    assert (outcome.plan.changes, outcome.asked) == ((), [])


@cases(
    ("rule", "old", "new"),
    {
        "a series gains a patch that the rule names": (
            "rocm@6.0..6.0.2",
            "ROCM_VERSION=6.0",
            "ROCM_VERSION=6.0.2",
        ),
        "the variable is short and the folder full": (
            "rocm@6.2",
            "ROCM_VERSION=6.1.1; cd /opt/rocm-6.1.1",
            "ROCM_VERSION=6.2; cd /opt/rocm-6.2.0",
        ),
        "each place keeps its precision": (
            "cuda@12.4",
            "CUDA_VERSION=11.8.0 CUDA=11.8",
            "CUDA_VERSION=12.4.1 CUDA=12.4",
        ),
        "a folder has no patch number": (
            "cuda@11.0..11.0.3",
            "V=11.0; cd /usr/local/cuda-$V",
            "V=11.0; cd /usr/local/cuda-$V",
        ),
        "one variable for each number": (
            "cuda@12.4",
            "CUDA_MAJOR=11\nCUDA_MINOR=8",
            "CUDA_MAJOR=12\nCUDA_MINOR=4",
        ),
        "no downgrade unasked": ("cuda@11.8", "CUDA=12.1", "CUDA=12.1"),
        "a downgrade that from names": ("cuda@12.1..11.8", "CUDA=12.1", "CUDA=11.8"),
        "a broad from downgrades nothing": ("cuda@11..11.4", "CUDA=11.8", "CUDA=11.8"),
        "through two variables": (
            "cuda@12.4",
            "A=11.8; B=$A; cd /usr/local/cuda-${B}",
            "A=12.4; B=$A; cd /usr/local/cuda-${B}",
        ),
        "a message and a comment follow": (
            "cuda@12.4",
            'echo "Using CUDA 11.8"\nCUDA=11.8 # CUDA 11.8',
            'echo "Using CUDA 12.4"\nCUDA=12.4 # CUDA 12.4',
        ),
        "a range that holds one series": (
            "tensorrt@10.12.0.36",
            "pip install 'tensorrt>=10.11.0,<10.12.0'",
            "pip install 'tensorrt>=10.12.0,<10.13.0'",
        ),
    },
)
def test_pins(rule, old, new):
    assert after(old, rule) == new


def test_digits_are_never_made_up():
    outcome = upgrade({"a.sh": "CUDNN_VERSION=9.1.0.70"}, "cudnn@9.99")
    assert (outcome.asked, outcome.plan.changes) == ([("unknown-release", 1)], ())


def test_values_flow_across_files():
    files = {
        "docker/Dockerfile.gpu": "ARG TAG\nFROM nvidia/cuda:${TAG}-devel-ubuntu22.04\n",
        "compose.yml": "build:\n  dockerfile: docker/Dockerfile.gpu\n  args: {TAG: 11.8.0}\n",
        ".github/workflows/inner.yml": "env:\n  CUDA_VERSION: ${{ inputs.flavour }}\n",
        ".github/workflows/outer.yml": "uses: ./.github/workflows/inner.yml\nwith: {flavour: 11.8}\n",
        "unrelated.yml": "args: {TAG: 11.8.0}\n",
    }
    changed = [change.path for change in upgrade(files, RULE).plan.changes]
    assert changed == [".github/workflows/outer.yml", "compose.yml"]


def test_an_anchor_is_edited_where_its_literal_is():
    text = "x-v: &v 11.8\nenv:\n  CUDA_VERSION: *v\n"
    assert after(text, path="a.yml") == text.replace("11.8", "12.4")


def test_a_selector_moves_with_the_value_that_it_tests():
    text = """
jobs:
  a:
    strategy: {matrix: {cuda: ["11.7", "11.8"]}}
    steps:
    - if: matrix.cuda == '11.7'
    - if: matrix.cuda == '11.8'
      run: cd /usr/local/cuda-11.8
"""[1:]
    assert after(text, path="a.yml") == text.replace("11.8", "12.4")


TABLE = """
    case $CUDA_VERSION in
      11.7) apt install cuda-nvcc-11-7 ;;
      11.8) apt install cuda-nvcc-11-8 ;;
      %s
    esac
"""


def test_a_table_gains_a_row_and_loses_none():
    row = "12.4) apt install cuda-nvcc-12-4 ;;"
    assert after(TABLE % "*) ;;") == dedent(TABLE % f"{row}\n      *) ;;").lstrip()


def test_a_table_that_has_the_target_stays():
    assert upgrade({"a.sh": TABLE % "12.4) true ;;"}, RULE).plan.changes == ()


def test_a_row_that_holds_other_versions_is_not_copied_unasked():
    outcome = upgrade({"a.sh": TABLE.replace("cuda-nvcc-11-8", "foo=1.2") % ""}, RULE)
    assert (outcome.asked, outcome.plan.changes) == ([("missing-row", 3)], ())


def test_a_table_is_known_by_what_looks_it_up():
    text = 'declare -A tool=(\n ["117"]=a\n ["118"]=b\n)\nget "${tool[$cuda_short]}"\n'
    assert after(text) == text.replace("=b\n", '=b\n ["124"]=b\n')


def test_a_bound_that_shuts_the_target_out_is_asked():
    files = {"a.sh": "CUDA=11.8", "requirements.txt": "cuda-version>=11.2,<12"}
    assert upgrade(files, RULE).asked == [("outside-bound", 1)]


@cases(
    ("test", "asked"),
    {
        "it fails on the new version": (
            "CUDA_VERSION VERSION_GREATER 12.0",
            [("outside-bound", 2)],
        ),
        "it passes on the new version": ("NOT CUDA_VERSION VERSION_GREATER 12.0", []),
    },
)
def test_a_gate_is_asked_only_if_it_would_stop_the_build(test, asked):
    text = f"set(CUDA_VERSION 11.8)\nif({test})\n  message(FATAL_ERROR no)\nendif()\n"
    assert upgrade({"a.cmake": text}, RULE).asked == asked


def test_a_function_is_renamed_with_its_callers_or_not_at_all():
    files = {"a.sh": "build_cuda118() { :; }\n", "b.sh": "build_cuda118\n"}
    assert upgrade(files, RULE).files == {
        "a.sh": "build_cuda124() { :; }\n",
        "b.sh": "build_cuda124\n",
    }
    outcome = upgrade(files, "upgrade: {cuda: 12.4}\nexclude: b.sh")
    assert (outcome.asked, outcome.plan.changes) == ([("identifier", 1)], ())


def test_a_function_with_a_twin_for_the_target_stays():
    text = "setup_cu118() { cd /usr/local/cuda-11.8; }\nsetup_cu124() { :; }\n"
    assert after(text) == text


def test_a_machine_must_be_provisioned():
    assert upgrade({"a.yml": "runs-on: [self-hosted, cuda-11.8]"}, RULE).asked == [
        ("outside-resource", 1)
    ]


@cases(
    "text",
    {
        "a bare number after the name": "run: fetch cuda --pick 1 11.8",
        "a bare number in a matrix": "jobs:\n  a: {matrix: {config: [[pip, 11.8]]}, run: cd /usr/local/cuda-11.8}",
    },
)
def test_second_look(text):
    assert [code for code, _ in upgrade({"a.yml": text}, RULE).asked] == ["unclear"]


SUM = "ab" * 32
DOWNLOAD = f"""
    set(NCCL_URL https://github.com/NVIDIA/nccl/archive/v2.18.1-1.tar.gz)

    ExternalProject_Add(nccl URL ${{NCCL_URL}}
      URL_HASH SHA256={SUM})
"""


def test_a_download_changes_with_its_checksum_or_not_at_all():
    outcome = upgrade({"a.cmake": DOWNLOAD}, "nccl@2.20.5")
    assert (outcome.asked, outcome.plan.changes) == ([("checksum", 1)], ())
    answered = f"upgrade: {{nccl: 2.20.5}}\nalso: [{{replace: {SUM}, with: {'cd' * 32}}}]"
    outcome = upgrade({"a.cmake": DOWNLOAD}, answered)
    assert not outcome.asked
    assert "v2.20.5-1" in outcome.files["a.cmake"]
    assert "cd" * 32 in outcome.files["a.cmake"]


def test_a_tag_changes_with_its_digest_or_not_at_all():
    from upgrader.catalog.queries import Query, Source

    files = {"Dockerfile": f"FROM python:3.11-slim@sha256:{SUM}\n"}
    assert plan_for(files, "python@3.12").questions[0].code == "digest"
    answers = {
        Query(Source.IMAGE, "python", "3.12-slim"): {
            "exists": True,
            "digest": "sha256:" + "cd" * 32,
        }
    }
    outcome = upgrade(files, "python@3.12", answers)
    assert outcome.files["Dockerfile"] == f"FROM python:3.12-slim@sha256:{'cd' * 32}\n"
    assert not outcome.plan.unverified


def test_a_condition_written_as_a_key_follows_its_value():
    text = "cuda: '11.8'\nsteps:\n- ${{ if eq(parameters.cuda, '11.8') }}:\n  - script: make\n"
    assert after(text, path="a.yml") == text.replace("11.8", "12.4")


def test_a_name_outside_yaml_is_no_label():
    text = "stash name: 'wheel_cuda11'\n" + "\n" * 40 + "unstash name: 'wheel_cuda11'\n"
    assert after(text, path="Jenkinsfile") == text.replace("11", "12")
