"""Stacks as a plan finds and moves them."""

import itertools
import json

from tests.cases import cases
from tests.check.harness import found
from tests.planning import plan_for, upgrade
from upgrader.catalog.queries import Query, Source
from upgrader.plan.model import Verdict

WORKFLOW = ".github/workflows/ci.yml"
STACK = """\
FROM nvidia/cuda:{}-devel-ubuntu{}
RUN conda create -y -n app python={}
RUN pip install torch=={} torchvision=={} --index-url https://download.pytorch.org/whl/{}
"""
OLD = STACK.format("12.1.1", "20.04", "3.9", "2.4.1", "0.19.1", "cu121")
NEW = STACK.format("13.0.2", "22.04", "3.10", "2.9.1", "0.24.1", "cu130")
AXES = ['python: ["3.12", "3.13"]', "torch: [2.6.0, 2.9.1]"]
ROWS = [
    "include:",
    "  - {cuda: cu121, torch: 2.4.1, torchvision: 0.19.1}",
    "  - {cuda: cpu, torch: 2.4.1, torchvision: 0.19.1}",
]


def matrix(*lines):
    head = "on: push\njobs:\n  test:\n    strategy:\n      matrix:\n"
    steps = "    steps:\n      - run: pip install torch==${{ matrix.torch }}\n"
    return {WORKFLOW: head + "".join(f"        {line}\n" for line in lines) + steps}


def test_carry_moves_the_whole_stack_and_says_why():
    outcome = upgrade({"Dockerfile": OLD}, "cuda@13.0.2+carry")
    assert (outcome.files["Dockerfile"], outcome.asked) == (NEW, [])
    assert {
        "python 3.9 → 3.10: the first series that fits. PyTorch 2.9.1 has no wheels for Python 3.9.",
        "torchvision 0.19.1 → 0.24.1: it goes with pytorch 2.9.1.",
    } < set(outcome.plan.notes)


def test_without_carry_the_question_offers_the_whole_solution():
    plan = plan_for({"Dockerfile": OLD}, "cuda@13.0.2")
    offer = "python 3.10, pytorch 2.9.1, torchvision 0.24.1, ubuntu 22.04"
    assert (plan.changes, {question.carry for question in plan.questions}) == ((), {offer})


def test_what_is_carried_waits_for_the_change_that_needs_it():
    outcome = upgrade({"Dockerfile": OLD}, "upgrade: {cuda: 13.0.2}\ncarry: [torch, python]")
    assert (outcome.plan.changes, {code for code, _ in outcome.asked}) == ((), {"no-image"})


def test_a_kept_line_is_not_carried():
    text = "FROM python:3.9\nRUN pip install torch==2.4.1\n"
    outcome = upgrade({"Dockerfile": f"# upgrader: keep\n{text}"}, "torch@2.9.1+carry")
    assert "python:3.9" in outcome.files["Dockerfile"]
    assert outcome.asked == [("torch-wheel", 3)]


def test_only_the_stage_that_needs_it_is_carried():
    text = "FROM python:3.9 AS docs\nFROM python:{}\nRUN pip install torch=={}\n"
    outcome = upgrade({"Dockerfile": text.format("3.9", "2.4.1")}, "torch@2.9.1+carry")
    assert outcome.files["Dockerfile"] == text.format("3.10", "2.9.1")


def test_requirements_run_in_the_stage_that_installs_them():
    files = {
        "Dockerfile": "FROM python:3.9\nRUN pip install -r requirements.txt\n",
        "requirements.txt": "torch==2.4.1\n",
    }
    assert upgrade(files, "torch@2.9.1").asked == [("torch-wheel", 1)]


def test_versions_that_never_fitted_serve_different_ends():
    files = {"a.sh": "python2.7 legacy.py\npip install torch==2.4.1\n"}
    assert upgrade(files, "torch@2.5.1").asked == []


def test_followers_move_in_other_files_and_in_the_docs():
    files = {"a.txt": "", "requirements.txt": "torch==2.4.1\n"}
    files |= {
        "ci.sh": "pip install torchaudio==2.4.1\n",
        "README.md": "pip install torchaudio==2.4.1\n",
    }
    assert upgrade(files, "torch@2.5.1").files == {
        path: text.replace("2.4.1", "2.5.1") for path, text in files.items()
    }


def test_the_follower_of_a_leader_that_stays_stays():
    rows = [
        "include:",
        "  - {torch: 2.1.0, torchvision: 0.16.0}",
        "  - {torch: %s, torchvision: %s}",
    ]
    before, after = (
        matrix(*rows[:2], rows[2] % v) for v in (("2.4.1", "0.19.1"), ("2.5.1", "0.20.1"))
    )
    assert upgrade(before, "torch@2.5.1").files == after


def test_only_the_row_that_needs_it_is_carried():
    moved = "  - {cuda: cu128, torch: 2.7.1, torchvision: 0.22.1}"
    assert upgrade(matrix(*ROWS), "cuda@12.8+carry").files == matrix(ROWS[0], moved, ROWS[2])


def test_a_new_row_is_carried_and_its_model_is_not():
    rows = [ROWS[0], "  - {cuda: cu118, torch: 2.1.0, torchvision: 0.16.0}", ROWS[1]]
    added = "  - {cuda: cu128, torch: 2.7.1, torchvision: 0.22.1}"
    assert upgrade(matrix(*rows), "add:cuda@12.8+carry").files == matrix(*rows, added)


def test_an_exclude_row_prevents_the_question():
    assert upgrade(matrix(*AXES), "python@3.14").asked == [("torch-wheel", 7)]
    assert (
        upgrade(matrix(*AXES, 'exclude: [{python: "3.13", torch: 2.6.0}]'), "python@3.14").asked
        == []
    )


@cases(
    ("before", "after", "asked"),
    {
        "no exclusions yet": ([], ["exclude:", "  - ROW"], [("exclusion", True)]),
        "the version before is left out too, so it is no question": (
            ["exclude: [{torch: 2.6.0, python: '3.13'}]"],
            ["exclude: [{torch: 2.6.0, python: '3.13'}, ROW]"],
            [],
        ),
        "a block list with a comment": (
            ["exclude:", "- os: a # why"],
            ["exclude:", "- os: a # why", '- python: "3.14"', "  torch: 2.6.0"],
            [("exclusion", True)],
        ),
    },
)
@cases("newline", {"LF": "\n", "CRLF": "\r\n"})
def test_add_proposes_the_exclusions_that_the_new_version_needs(before, after, asked, newline):
    def saved(*lines):
        text = matrix(*lines)[WORKFLOW].replace("ROW", '{python: "3.14", torch: 2.6.0}')
        return {WORKFLOW: text.replace("\n", newline).encode()}

    files, grown = saved(*AXES, *before), [AXES[0].replace("]", ', "3.14"]'), AXES[1]]
    questions = plan_for(files, "add:python@3.14").questions
    assert [(question.code, bool(question.proposal)) for question in questions] == asked
    outcome = upgrade(files, "add:python@3.14+carry")
    assert (outcome.files[WORKFLOW].encode(), outcome.asked) == (
        saved(*grown, *after)[WORKFLOW],
        [],
    )


def test_an_action_is_carried():
    text = "on: push\njobs:\n  a:\n    steps:\n      - uses: Jimver/cuda-toolkit@v{}\n        with: {{cuda: {}}}\n"
    files = {WORKFLOW: text.format("0.2.30", "12.4.1")}
    assert upgrade(files, "cuda@13.2.0").asked == [("action-version", 6)]
    outcome = upgrade(files, "cuda@13.2.0+carry")
    assert (outcome.files[WORKFLOW], outcome.asked) == (text.format("0.2.35", "13.2.0"), [])


def test_each_gpu_that_is_lost_is_named():
    files = {"a.sh": "CUDA=12.4\n", "CMakeLists.txt": "set(CMAKE_CUDA_ARCHITECTURES 60;70;80)\n"}
    assert [q.reason[-6:] for q in plan_for(files, "cuda@13.0").questions] == ["sm_60.", "sm_70."]


def test_the_order_of_keys_does_not_matter():
    files = {"Dockerfile": "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\nENV CC=gcc-11\n" + OLD}
    orders = itertools.permutations(["cuda: latest", "gcc: latest", "torch: latest"])
    plans = [plan_for(files, f"upgrade: {{{', '.join(order)}}}") for order in orders]
    assert len({plan.changes for plan in plans}) == 1
    assert plans[0].changes


def test_a_toolkit_with_a_follower_a_table_and_a_vendor_name_needs_only_yaml():
    toolkit = """
        toolkit: spark
        fits:
          - with: java
            versions: {"3": [8, 11, 17], "4": [17, 21]}
        followers: [pyspark]
        vendor-names:
          - forms:
              - {for: "<4", text: "spark-{version}-bin-hadoop2.tgz"}
              - {for: ">=4", text: "spark-{version}-bin-hadoop3.tgz"}
    """
    text = (
        "ENV JAVA_VERSION={}\nRUN tar xf spark-{}-bin-hadoop{}.tgz\nRUN pip install pyspark=={}\n"
    )
    files = {".github/upgrades/spark.yml": toolkit}
    files["Dockerfile"] = "FROM a\n" + text.format(11, "3.5.1", 2, "3.5.1")
    assert upgrade(files, "spark@4.0.0").asked == [("incompatible", 2)]
    outcome = upgrade(files, "spark@4.0.0+carry")
    assert outcome.files["Dockerfile"] == "FROM a\n" + text.format(17, "4.0.0", 3, "4.0.0")
    assert outcome.asked == []


def test_a_base_image_breaks_its_own_stage_and_those_built_on_it():
    text = "FROM ubuntu:{} AS a\nRUN apt-get install git{}\nFROM a\nRUN useradd -u 1000 x\n"
    text += "ENV P=/usr/lib/python{}/dist-packages\nFROM scratch\nRUN useradd -u 1000 y\n"
    files = {"Dockerfile": text.format("22.04", " python3-distutils", "3.10")}
    outcome = upgrade(files, "ubuntu@24.04")
    assert outcome.files["Dockerfile"] == text.format("24.04", "", "3.12")
    assert outcome.asked == [("distutils", 2), ("user-1000", 4)]
    accepted = upgrade(files, "upgrade: {ubuntu: 24.04}\naccept: [distutils, user-1000]")
    assert (accepted.files["Dockerfile"], accepted.asked) == (outcome.files["Dockerfile"], [])


def test_nothing_is_mended_that_an_older_row_still_needs():
    files = matrix('python: ["3.10", "3.11"]')
    files[WORKFLOW] += "      - run: apt-get install git python${{ matrix.python }}-distutils\n"
    outcome = upgrade(files, "python@3.12")
    assert outcome.files[WORKFLOW] == files[WORKFLOW].replace("3.11", "3.12")
    assert outcome.asked == [("distutils", 9)]


@cases(
    ("text", "codes"),
    {
        "torch on too old a Python": (
            "FROM python:3.8\nRUN pip install torch==2.9.1\n",
            ["torch-wheel"],
        ),
        "torchvision for another torch": (
            "FROM a\nRUN pip install torch==2.9.1 torchvision==0.19.1\n",
            ["follower"],
        ),
        "a Python that Ubuntu lacks": (
            "FROM ubuntu:24.04\nRUN apt-get install python3.8\n",
            ["distribution-package"],
        ),
        "a private image may have other sources": (
            "FROM acme/base:ubuntu24.04\nRUN apt-get install python3.8\n",
            [],
        ),
        "torch goes into another Python": (
            "FROM python:3.8\nRUN conda create python=3.12\nRUN pip install torch==2.9.1\n",
            [],
        ),
    },
)
def test_check_asks_the_same_tables(text, codes):
    assert [code for code, *_ in found({"Dockerfile": text})] == codes


def test_latest_is_one_that_the_image_has():
    answers = {
        Query(Source.IMAGE, "python", "3.14-buster"): {"exists": False, "digest": ""},
        Query(Source.IMAGE_TAGS, "python"): {"tags": ["3.9-buster", "3.11-buster", "3.14"]},
    }
    outcome = upgrade({"Dockerfile": "FROM python:3.9-buster\n"}, "python@latest", answers)
    assert outcome.files["Dockerfile"] == "FROM python:3.11-buster\n"


def test_carry_on_the_command_line(repo, upgrader):
    repo.commit({"Dockerfile": OLD, ".github/upgrades/a.yml": "upgrade: {cuda: 13.0.2}"})
    assert "write 'carry: true'" in upgrader("plan", "a", "--carry", "-C", repo.path).err
    arguments = ("cuda@13.0.2", "--carry", "--offline", "--format", "json", "-C", repo.path)
    result = upgrader("apply", *arguments)
    assert (result.status, repo.read("Dockerfile")) == (0, NEW)
    assert "the first series that fits" in json.dumps(json.loads(result.out))


def test_a_toolkit_without_tables_looks_for_no_stack(monkeypatch):
    monkeypatch.delattr("upgrader.plan.stacks.Stacks.__init__")
    plan = plan_for({"Dockerfile": OLD + "RUN pip install ruff==0.1.0\n"}, "ruff@0.2.0+carry")
    assert len(plan.having(Verdict.CHANGE)) == 1
