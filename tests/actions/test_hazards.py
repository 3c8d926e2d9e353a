"""What may break although every edit is right, and the look-alikes that raise nothing."""

import pytest

from tests.actions.harness import CI, job, upgrade, workflow
from tests.planning import plan_for
from upgrader.syntax.expressions import holds

CHECKOUT = "- uses: actions/checkout@v3\n"
PYTHON = "- uses: actions/setup-python@v5\n  with:\n    python-version: %s\n"
TO_24 = "runner-ubuntu@22.04..24.04"
ON_22 = "runs-on: ubuntu-22.04"


@pytest.mark.parametrize(
    ("image", "old"),
    [
        ("centos:7", True),
        ("{image: 'nvidia/cuda:11.8.0-devel-ubuntu18.04'}", True),
        ("quay.io/pypa/manylinux2014_x86_64", True),
        ("amazonlinux:2", True),
        ("amazonlinux:2023", False),
        ("quay.io/pypa/manylinux_2_28_x86_64", False),
        ("ubuntu:20.04", False),
    ],
)
def test_node_20_in_a_container_with_old_glibc(image, old):
    text = job(CHECKOUT * 2, f"runs-on: ubuntu-24.04\ncontainer: {image}")
    outcome = upgrade(text, "checkout-v4")
    assert (outcome.text, outcome.codes) == (text.replace("@v3", "@v4"), ["old-glibc"] * old)


@pytest.mark.parametrize(
    ("condition", "codes"), [("true", ["old-glibc"]), ("matrix.os != 'centos:7'", [])]
)
def test_old_glibc_through_a_matrix_and_a_composite_action(condition, codes):
    head = "runs-on: x\ncontainer: ${{ matrix.os }}\nstrategy: {matrix: {os: [fedora, 'centos:7']}}"
    files = {
        CI: job(f"- uses: ./ci\n  if: {condition}", head),
        "ci/action.yml": f"runs:\n  using: composite\n  steps:\n    {CHECKOUT}",
    }
    assert upgrade(files, "checkout-v4").codes == codes


@pytest.mark.parametrize(
    ("steps", "codes"),
    [
        ("- uses: actions/checkout@v1 # v1 is required in 32-bit containers", ["held-back"]),
        (f"# Do not upgrade: the runner is old\n{CHECKOUT}", ["held-back"]),
        (f"# Needed for the update\n{CHECKOUT}", []),
    ],
)
def test_a_comment_that_holds_a_version_back(steps, codes):
    assert upgrade(job(steps), "checkout-v4").codes == codes


def test_an_action_that_calls_itself_ends():
    steps = "    - uses: ./.github/loop\n" * 40 + f"    {CHECKOUT}      if: false\n"
    files = {
        CI: job("- uses: ./.github/loop"),
        ".github/loop/action.yml": f"runs:\n  steps:\n{steps}",
    }
    assert len(plan_for(files, "checkout-v4").changes) == 1


def test_an_upgrade_on_the_same_node_raises_nothing():
    text = job("- uses: actions/checkout@v4.1.1", "runs-on: self-hosted\ncontainer: centos:7")
    plan = upgrade(text, "actions/checkout@v4.2.2").plan
    assert (plan.questions, plan.notes) == ([], ())


def test_self_hosted_runners_get_one_note_and_no_question():
    files = {
        f".github/workflows/{name}.yml": job(CHECKOUT, "runs-on: [self-hosted, gpu]")
        for name in "ab"
    }
    plan = upgrade(files, "actions/checkout@v5").plan
    assert (plan.questions, len(plan.notes)) == ([], 1)
    assert "2.327.1" in plan.notes[0]
    assert upgrade(job(CHECKOUT), "actions/checkout@v5").plan.notes == ()


@pytest.mark.parametrize(
    ("python", "lacking"),
    [("3.7", True), ("3.7.x", True), ("3.8", False), ("3.x", False), ("3.6", False)],
)
def test_a_runner_without_the_pinned_python(python, lacking):
    outcome = upgrade(job(PYTHON % python, ON_22), TO_24)
    assert outcome.text == job(PYTHON % python)
    assert [(q.code, q.mention.line) for q in outcome.plan.questions] == [
        ("runner-python", 4)
    ] * lacking


@pytest.mark.parametrize(
    ("other", "codes"), [("windows-2022", []), ("ubuntu-22.04", ["runner-python"])]
)
def test_only_the_rows_on_the_new_runner_count(other, codes):
    rows = f"[{{os: ubuntu-22.04, py: '3.10'}}, {{os: {other}, py: 3.7}}]"
    head = f"runs-on: ${{{{ matrix.os }}}}\nstrategy:\n  matrix:\n    include: {rows}"
    assert upgrade(job(PYTHON % "${{ matrix.py }}", head), TO_24).codes == codes


def test_a_python_that_moves_with_the_runner_raises_nothing():
    rule = "upgrade: {runner-ubuntu: 24.04, python: 3.9}"
    assert upgrade(job(PYTHON % "3.7", ON_22), rule).codes == []


@pytest.mark.parametrize(
    ("steps", "codes"),
    [
        ("- run: g++-10 main.cc", ["runner-compiler"]),
        ("- run: make\n  env: {CXX: clang++-14}", ["runner-compiler"]),
        ("- run: pip install x && CC=gcc-10 make", ["runner-compiler"]),
        ("- run: sudo apt-get install clang-13", ["runner-compiler"]),
        ("- run: sudo apt-get install g++-10\n- run: g++-10 main.cc", []),
        ("- run: g++-12 main.cc", []),
        ("- run: docker run old g++-10 main.cc", []),
        ("- run: sbt test", ["runner-program"]),
        ("- uses: sbt/setup-sbt@v1\n- run: sbt test", []),
    ],
)
def test_a_runner_without_the_compiler(steps, codes):
    assert upgrade(job(steps, ON_22), TO_24).codes == codes


@pytest.mark.parametrize(("to", "codes"), [("15", ["macos-arm"]), ("15-intel", [])])
def test_macos_from_intel_to_arm(to, codes):
    assert upgrade(job("- run: make", "runs-on: macos-13"), f"runner-macos@{to}").codes == codes
    assert not upgrade(
        {".github/azure.yml": "pool: {vmImage: macos-13}\n"}, f"runner-macos@{to}"
    ).codes


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ('cmake -G "Visual Studio 16 2019"', ["visual-studio"]),
        ("ci/build.bat", ["visual-studio"]),
        ("cmake -G Ninja", []),
    ],
)
def test_a_visual_studio_generator(command, codes):
    files = {
        CI: job(f"- run: {command}", "runs-on: windows-2019"),
        "ci/build.bat": 'call "C:\\Microsoft Visual Studio\\2019\\vcvars64.bat"\n',
    }
    assert upgrade(files, "runner-windows@2022").codes == codes


@pytest.mark.parametrize(
    ("path", "key", "stale"),
    [
        (".venv", "venv-${{ runner.os }}-${{ hashFiles('poetry.lock') }}", True),
        (".venv", "venv-${{ env.PYTHON_VERSION }}", False),
        (".venv", "venv-${{ env.pythonLocation }}", False),
        (".venv", "venv-${{ hashFiles('.github/**') }}", False),
        ("~/.cache/pip", "pip", False),
        ("node_modules", "node", False),
    ],
)
def test_a_cache_key_that_omits_the_version(path, key, stale):
    steps = PYTHON % "${{ env.PYTHON_VERSION }}"
    steps += f"- uses: actions/cache@v4\n  with:\n    path: {path}\n    key: {key}"
    text = job(steps, "runs-on: ubuntu-24.04\nenv: {PYTHON_VERSION: '3.11'}")
    assert upgrade(text, "python@3.12").codes == ["stale-cache"] * stale


def test_only_the_job_whose_runner_moves_has_a_stale_cache():
    cache = "[{uses: actions/cache@v4, with: {path: build, key: build}}]"
    text = workflow(f"a:\n  {ON_22}\n  steps: {cache}\nb:\n  runs-on: macos-15\n  steps: {cache}")
    assert [(q.code, q.mention.line) for q in upgrade(text, TO_24).plan.questions] == [
        ("stale-cache", 4)
    ]


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("matrix.os == 'LINUX'", True),
        ("${{ !(matrix.os == 'linux') }}", False),
        ("unknown.value && matrix.os != 'linux'", False),
        ("unknown.value || matrix.os != 'linux'", None),
        ("!cancelled() && contains(matrix.os, 'nu')", True),
        ("contains(fromJSON('[\"a\"]'), matrix.os)", None),
        ("__import__('os').getpid() == (", None),
        ("(" * 500, None),
    ],
)
def test_conditions(condition, verdict):
    assert holds(condition, {"matrix.os": "linux"}.get) is verdict
