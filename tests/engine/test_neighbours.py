"""What stands beside a version decides whether it moves, stays or is asked about."""

from tests.cases import cases
from tests.planning import upgrade

MENU = """CUDA_VERSION=cu117
if [ "$CUDA_VERSION" == "cu118" ]; then BASE=a
elif [ "$CUDA_VERSION" == "cu117" ]; then BASE=b
elif [ "$CUDA_VERSION" == "cu116" ]; then BASE=c
fi
"""
PARTS = "FROM a\nENV CUDA_MAJOR_VERSION=10\nENV CUDA_MINOR_VERSION=2\nENV CUDA_PATCH_VERSION=89\n"
WHOLE = "ENV CUDA_VERSION=$CUDA_MAJOR_VERSION.$CUDA_MINOR_VERSION.$CUDA_PATCH_VERSION\n"
CUDART = "RUN apt install cuda-cudart-$SERIES=$CUDA_VERSION-1\n"
NGC_ROW = "matrix:\n  include:\n  - {cuda: '12.6', image: 'nvcr.io/nvidia/pytorch:24.10-py3'}\n"


def test_a_menu_keeps_its_entry_when_the_default_moves():
    outcome = upgrade({"a.sh": MENU}, "cuda@11.7..12.1")
    assert outcome.files["a.sh"] == MENU.replace("=cu117", "=cu121")
    assert outcome.asked == [("missing-row", 3)]


@cases(
    ("text", "lines"),
    {
        "parts, the whole and cudart": (PARTS + WHOLE + CUDART, [2, 3, 4]),
        "only cudart": ("FROM a\nENV CUDA_VERSION=10.2.89\n" + CUDART, [2]),
    },
)
def test_from_cuda_11_a_part_is_not_pinned_to_the_toolkits_version(text, lines):
    outcome = upgrade({"Dockerfile": text}, "cuda@10.2..11.0")
    assert outcome.asked == [("component-version", line) for line in lines]
    assert "89" in outcome.files["Dockerfile"]


def test_a_row_in_an_ngc_image_is_asked_about_until_the_image_moves_too():
    assert upgrade({"a.yml": NGC_ROW}, "cuda@12.8").asked == [("ngc-image", 3)]
    rule = "upgrade: {cuda: 12.8}\nalso: [{replace: 24.10-py3, with: 25.03-py3}]"
    assert upgrade({"a.yml": NGC_ROW}, rule).asked == []


def test_a_torch_in_a_comment_is_no_pin():
    script = (
        "# torch==2.2.2\nT=torch==2.6.0\npip install $T -i https://download.pytorch.org/whl/cu126"
    )
    assert upgrade({"a.sh": script}, "cuda@12.9").asked == [("torch-wheel", 3)]


@cases(
    ("text", "code"),
    {
        "torch's image has no such tag": (
            "FROM pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime",
            "no-image",
        ),
    },
)
def test_lines_that_would_break_are_left_and_asked_about(text, code):
    outcome = upgrade({"Dockerfile": f"FROM a\n{text}"}, "cuda@12.8..13.0")
    assert (outcome.asked, outcome.plan.changes) == ([(code, 2)], ())


@cases(
    ("path", "rule", "old", "new"),
    {
        "a sibling key gives the type": (
            "a.yml",
            "cuda@13.0",
            "a:\n  arch-type: cuda\n  arch-version: '12.6'\nb:\n  arch-type: xpu\n  arch-version: 12.6",
            "a:\n  arch-type: cuda\n  arch-version: '13.0'\nb:\n  arch-type: xpu\n  arch-version: 12.6",
        ),
        "a Spack spec and its job": (
            ".gitlab-ci.yml",
            "rocm@5.7.1..6.1.0",
            "rocmcc_5_7_1:\n  variables: {SPEC: '%rocmcc@=5.7.1 ^hip@5.7.1'}\nb: {needs: [rocmcc_5_7_1]}",
            "rocmcc_6_1_0:\n  variables: {SPEC: '%rocmcc@=6.1.0 ^hip@6.1.0'}\nb: {needs: [rocmcc_6_1_0]}",
        ),
        "a plain text file": (
            "config.txt",
            "cuda@11.8",
            "CUDA_VERSION=11.3\n",
            "CUDA_VERSION=11.8\n",
        ),
    },
)
def test_versions_that_their_neighbours_name(path, rule, old, new):
    outcome = upgrade({path: old}, rule)
    assert (outcome.files[path], outcome.asked) == (new, [])


def test_a_command_that_names_both_versions_stays():
    text = "FROM a\nRUN cp /usr/local/cuda-13.0/lib/a.so /usr/local/cuda-12.8/lib/a.so"
    (decision,) = upgrade({"Dockerfile": text}, "cuda@12.8..13.0").plan.decisions
    assert decision.reason == "kept beside CUDA 13.0"
