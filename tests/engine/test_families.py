"""What `add` and `drop` do to versions that are kept side by side."""

from tests.planning import plan_for, upgrade

PATH = ".github/workflows/ci.yml"
MATRIX = "jobs:\n  a:\n    strategy:\n      matrix:\n"
ROW = '          - {{cuda: "{0}", image: "nvidia/cuda:{0}.{1}-devel-ubuntu22.04"}}\n'


def test_a_row_that_gives_the_version_twice_is_copied_once():
    text = MATRIX + "        include:\n" + ROW.format("11.8", 0) + ROW.format("12.1", 1)
    assert upgrade({PATH: text}, "add:cuda@12.4").files[PATH] == text + ROW.format("12.4", 1)


def test_a_list_of_the_two_ends_goes_on_testing_the_oldest():
    lists = (
        MATRIX + "        python: [{}]\n  b:\n    strategy:\n      matrix:\n        python: [{}]\n"
    )
    before = lists.format("'3.8', '3.11'", "'3.8', '3.9', '3.11'")
    after = lists.format("'3.9', '3.11'", "'3.9', '3.11'")
    assert upgrade({PATH: before}, "drop:python@3.8").files[PATH] == after


def test_a_scripts_test_of_the_newest_version_is_a_question_for_the_added_one():
    files = {
        PATH: MATRIX + "        cuda: ['11.8', '12.1']\n",
        "build.sh": 'if [ "$CUDA_VERSION" = 12.1 ]; then\n  ARCHS=90\nfi\n',
    }
    asked = plan_for(files, "add:cuda@12.4").questions
    assert [(each.mention.path, each.code) for each in asked] == [("build.sh", "missing-row")]


def test_three_numbers_without_dots_move_together():
    text = "a:\n  image: acme/rocm:{}-openmpi\n"
    files = upgrade({".gitlab-ci.yml": text.format(502)}, "rocm@5.0.2..5.1.4").files
    assert files[".gitlab-ci.yml"] == text.format(514)


def test_a_table_of_checksums_gains_no_row_with_the_old_one():
    table = f'declare -A SUMS=(\n  ["1.2.3"]={"ab" * 32}\n)\nZORK_VERSION=1.2.3\n'
    text = table + 'check "${SUMS[$ZORK_VERSION]}"\n'
    outcome = upgrade({"a.sh": text}, "zork@1.2.3..1.2.4")
    assert outcome.files["a.sh"].count("ab" * 32) == 1
    assert outcome.plan.questions
