"""Lists of versions, in each mode."""

from tests.cases import cases
from tests.planning import upgrade


def rule(mode, source="12.1"):
    wanted = {"drop": f"{{from: {source}}}"}.get(mode, f"{{from: {source}, to: 12.4}}")
    return f"upgrade: {{cuda: {wanted if source else '12.4'}}}\nmode: {mode}"


@cases(
    ("mode", "source", "old", "new"),
    {
        "replace moves the newest": (
            "replace",
            "",
            'cuda: ["11.8", "12.1"]',
            'cuda: ["11.8", "12.4"]',
        ),
        "replace moves the one that from names": (
            "replace",
            "11.8",
            'cuda: ["11.8", "12.1"]',
            'cuda: ["12.4", "12.1"]',
        ),
        "replace makes no duplicate": (
            "replace",
            "12.1",
            'cuda: ["12.1", "12.4"]',
            'cuda: ["12.4"]',
        ),
        "replace merges two members": ("replace", "11", "cuda: [11.7, 11.8]", "cuda: [12.4]"),
        "add keeps quotes and spacing": (
            "add",
            "12.1",
            'cuda: [ "11.8", "12.1" ]',
            'cuda: [ "11.8", "12.1", "12.4" ]',
        ),
        "add keeps the precision": ("add", "", "cuda: [12.1.1]", "cuda: [12.1.1, 12.4.1]"),
        "add does not copy a comment": (
            "add",
            "12.1",
            "cuda:\n  - 12.1 # now\nx: 1\n",
            "cuda:\n  - 12.1 # now\n  - 12.4\nx: 1\n",
        ),
        "add keeps CRLF": ("add", "12.1", "cuda:\r\n- 12.1\r\n", "cuda:\r\n- 12.1\r\n- 12.4\r\n"),
        "add keeps a falling order and the default": (
            "add",
            "12.1",
            "cuda: {options: [12.1, 11.8], default: 12.1}",
            "cuda: {options: [12.4, 12.1, 11.8], default: 12.1}",
        ),
        "rotate in a flow list": ("rotate", "12.1", "cuda: [11.8, 12.1]", "cuda: [12.1, 12.4]"),
        "rotate in a block list": (
            "rotate",
            "",
            "cuda:\n- 11.8\n- 12.1\n",
            "cuda:\n- 12.1\n- 12.4\n",
        ),
        "rotate with one member": ("rotate", "", "cuda: [12.1]", "cuda: [12.4]"),
        "drop every member of a major": ("drop", "11", "cuda: [11.7, 12.1, 11.8]", "cuda: [12.1]"),
        "drop in a block list": ("drop", "11.8", "cuda:\n- 11.8\n- 12.1\n", "cuda:\n- 12.1\n"),
    },
)
def test_yaml_lists(mode, source, old, new):
    assert upgrade({"a.yml": old}, rule(mode, source)).files["a.yml"] == new


@cases(
    ("path", "mode", "old", "new"),
    {
        "a shell array": (
            "a.sh",
            "add",
            "CUDA_VERSIONS=(11.8 12.1)",
            "CUDA_VERSIONS=(11.8 12.1 12.4)",
        ),
        "a for loop": (
            "a.sh",
            "add",
            "for cuda in 11.8 12.1; do :; done",
            "for cuda in 11.8 12.1 12.4; do :; done",
        ),
        "compact names beside a word": (
            "a.sh",
            "rotate",
            "all=('cpu' 'cu118' 'cu121')",
            "all=('cpu' 'cu121' 'cu124')",
        ),
        "an array of several lines": (
            "a.sh",
            "add",
            "cuda=(\n  12.1\n)",
            "cuda=(\n  12.1\n  12.4\n)",
        ),
        "a Groovy list": (
            "Jenkinsfile",
            "add",
            "cudaVersions = ['11.8', '12.1']",
            "cudaVersions = ['11.8', '12.1', '12.4']",
        ),
        "JSON in a string": (
            "a.yml",
            "add",
            """cuda: '["12.1"]'""",
            """cuda: '["12.1", "12.4"]'""",
        ),
    },
)
def test_other_lists(path, mode, old, new):
    assert upgrade({path: old}, rule(mode)).files[path] == new


MATRIX = """\
matrix:
  cuda: ["11.8", "12.1"]
  include:
    - cuda: "11.8"
      gcc: 9
    - cuda: "12.1"
      image: nvidia/cuda:12.1.1-cudnn8-devel-ubuntu22.04

  exclude:
    - {cuda: "11.8", os: arm}
    - {cuda: "12.1", os: windows}
"""


def test_rows_are_added_with_their_published_names_and_no_exception_is_copied():
    row = '    - cuda: "12.4"\n      image: nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04\n'
    wanted = MATRIX.replace('"12.1"]', '"12.1", "12.4"]').replace("\n\n", f"\n{row}\n")
    assert upgrade({"a.yml": MATRIX}, rule("add")).files["a.yml"] == wanted


def test_rows_are_dropped_whole():
    text = upgrade({"a.yml": MATRIX}, rule("drop", "11.8")).files["a.yml"]
    assert text == (
        MATRIX.replace('["11.8", ', "[")
        .replace('    - cuda: "11.8"\n      gcc: 9\n', "")
        .replace('    - {cuda: "11.8", os: arm}\n', "")
    )


def test_an_exclusion_does_not_move_onto_a_version_that_was_there_before():
    text = "matrix:\n  cuda: [12.1, 12.4]\n  exclude:\n  - {cuda: 12.1, os: arm}\n"
    assert "{cuda: 12.4" not in upgrade({"a.yml": text}, rule("replace")).files["a.yml"]


def test_the_last_version_is_not_dropped():
    plan = upgrade({"a.yml": "cuda: [12.1]"}, rule("drop")).plan
    assert plan.changes == ()
    assert "is the only version in use" in plan.notes[0]


def test_a_default_moves_to_the_oldest_version_that_remains():
    outcome = upgrade({"a.yml": "cuda: {options: [12.1, 12.4], default: 12.1}"}, rule("drop"))
    assert outcome.files["a.yml"] == "cuda: {options: [12.4], default: 12.4}"


def test_dropping_a_download_needs_no_new_name():
    text = "images: [rocm/dev-ubuntu-22.04:5.7, rocm/dev-ubuntu-22.04:6.1]"
    outcome = upgrade({"a.yml": text}, "upgrade: {rocm: 5}\nmode: drop")
    assert outcome.files["a.yml"] == "images: [rocm/dev-ubuntu-22.04:6.1]"


def test_a_copy_never_takes_the_old_digest():
    image = "- nvidia/cuda:{}-devel-ubuntu22.04@sha256:" + "ab" * 32 + "\n"
    text = "images:\n" + image.format("11.8.0") + image.format("12.1.1")
    outcome = upgrade({"a.yml": text}, rule("add"))
    assert (outcome.asked, outcome.plan.changes) == ([("digest", 3)], ())
