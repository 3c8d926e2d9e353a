"""Files and folders that are named for a version."""

from tests.cases import cases
from tests.planning import plan_for, upgrade

OLD, NEW = "Dockerfile.gpu_cu118", "Dockerfile.gpu_cu124"
FILES = {OLD: "FROM a\nENV CUDA=11.8\n", "a.sh": f"build {OLD}\n", "README.md": f"See {OLD}\n"}
RULE = "cuda@11.8..12.4"


def test_a_file_is_renamed_with_its_references():
    assert upgrade(FILES, RULE).files == {
        NEW: "FROM a\nENV CUDA=12.4\n",
        "a.sh": f"build {NEW}\n",
        "README.md": f"See {NEW}\n",
    }


def test_a_file_stays_beside_one_for_the_target_and_its_users_move():
    files = FILES | {NEW: "FROM a\nENV CUDA=12.4\n"}
    after = upgrade(files, RULE).files
    assert (after[OLD], after["a.sh"]) == (FILES[OLD], f"build {NEW}\n")


def test_a_reference_that_the_rule_may_not_edit_holds_the_rename_up():
    outcome = upgrade(FILES, "upgrade: {cuda: 12.4}\nexclude: [a.sh]")
    assert ({code for code, _ in outcome.asked}, outcome.plan.changes) == ({"file-name"}, ())


def test_a_kept_reference_keeps_the_name_and_not_the_contents():
    outcome = upgrade(FILES, "upgrade: {cuda: 12.4}\nkeep: [a.sh]")
    assert outcome.files == FILES | {OLD: FILES[OLD].replace("11.8", "12.4")}
    assert not outcome.asked


def test_a_folder_takes_all_of_its_files():
    files = {"env/cuda11.8/Dockerfile": "FROM a\nENV CUDA=11.8\n", "env/cuda11.8/logo.png": "\x01"}
    assert set(upgrade(files, RULE).files) == {path.replace("11.8", "12.4") for path in files}


def test_a_name_that_is_taken_is_a_question():
    files = {
        "x-cuda11.8/a.sh": "CUDA=11.8\n",
        "x-cuda11.8/cuda11.8.sh": "",
        "x-cuda11.8/cuda12.4.sh": "",
    }
    outcome = upgrade(files, RULE)
    assert ({code for code, _ in outcome.asked}, outcome.plan.changes) == ({"file-name"}, ())


def test_a_file_that_is_no_text_of_ours_is_not_renamed():
    files = {"wheels/zork-1.2.3.whl": "", "a.sh": "pip install wheels/zork-1.2.3.whl\n"}
    outcome = upgrade(files, "zork@2.0.1")
    assert (outcome.asked, outcome.plan.changes) == ([("file-name", 1)], ())


def test_a_dropped_version_takes_its_file_along():
    files = {f"py3.{n}.Dockerfile": f"FROM python:3.{n}\n" for n in (9, 10)}
    assert set(upgrade(files, "drop:python@3.9").files) == {"py3.10.Dockerfile"}


@cases(
    "path", {"vendored": "vendor/a/runtime_go1.23.go", "the project's own": "pkg/runtime_go1.23.go"}
)
@cases("to", {"to a new series": "1.24", "to a new patch": "1.23.4"})
def test_source_that_is_named_for_a_version_keeps_its_name(path, to):
    plan = plan_for({"Dockerfile": "FROM golang:1.23\n", path: "package a\n"}, f"go@1.23..{to}")
    assert [decision.mention.path for decision in plan.decisions] == ["Dockerfile"]
