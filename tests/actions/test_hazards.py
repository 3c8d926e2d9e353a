"""What may break although every edit is right, and the look-alikes that raise nothing."""

from tests.actions.harness import CI, job, upgrade, workflow
from tests.cases import cases
from tests.planning import plan_for
from upgrader.syntax.expressions import holds

CHECKOUT = "- uses: actions/checkout@v3\n"
PYTHON = "- uses: actions/setup-python@v5\n  with:\n    python-version: %s\n"
TO_24 = "runner-ubuntu@22.04..24.04"
ON_22 = "runs-on: ubuntu-22.04"


@cases(
    ("image", "old"),
    {
        "CentOS 7": ("centos:7", True),
        "Ubuntu 18.04 in a tag's suffix": ("{image: 'nvidia/cuda:11.8.0-devel-ubuntu18.04'}", True),
        "manylinux2014": ("quay.io/pypa/manylinux2014_x86_64", True),
        "Amazon Linux 2": ("amazonlinux:2", True),
        "Amazon Linux 2023 is new enough": ("amazonlinux:2023", False),
        "glibc 2.28 is new enough": ("quay.io/pypa/manylinux_2_28_x86_64", False),
        "Ubuntu 20.04 is new enough": ("ubuntu:20.04", False),
    },
)
def test_node_20_in_a_container_with_old_glibc(image, old):
    text = job(CHECKOUT * 2, f"runs-on: ubuntu-24.04\ncontainer: {image}")
    outcome = upgrade(text, "checkout-v4")
    assert (outcome.text, outcome.codes) == (text.replace("@v3", "@v4"), ["old-glibc"] * old)


@cases(
    ("condition", "codes"),
    {
        "the step runs in every row": ("true", ["old-glibc"]),
        "the step skips the old image": ("matrix.os != 'centos:7'", []),
    },
)
def test_old_glibc_through_a_matrix_and_a_composite_action(condition, codes):
    head = "runs-on: x\ncontainer: ${{ matrix.os }}\nstrategy: {matrix: {os: [fedora, 'centos:7']}}"
    files = {
        CI: job(f"- uses: ./ci\n  if: {condition}", head),
        "ci/action.yml": f"runs:\n  using: composite\n  steps:\n    {CHECKOUT}",
    }
    assert upgrade(files, "checkout-v4").codes == codes


@cases(
    ("steps", "codes"),
    {
        "beside the action": (
            "- uses: actions/checkout@v1 # v1 is required in 32-bit containers",
            ["held-back"],
        ),
        "above the action": (f"# Do not upgrade: the runner is old\n{CHECKOUT}", ["held-back"]),
        "a comment that forbids nothing": (f"# Needed for the update\n{CHECKOUT}", []),
    },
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


@cases(
    ("python", "lacking"),
    {
        "a series that the new runner lacks": ("3.7", True),
        "the same with a wildcard": ("3.7.x", True),
        "a series that it has": ("3.8", False),
        "any Python 3": ("3.x", False),
        "the old runner lacked it too": ("3.6", False),
    },
)
def test_a_runner_without_the_pinned_python(python, lacking):
    outcome = upgrade(job(PYTHON % python, ON_22), TO_24)
    assert outcome.text == job(PYTHON % python)
    assert [(q.code, q.mention.line) for q in outcome.plan.questions] == [
        ("runner-python", 4)
    ] * lacking


@cases(
    ("other", "codes"),
    {
        "the old Python runs on another system": ("windows-2022", []),
        "the old Python runs on the runner that moves": ("ubuntu-22.04", ["runner-python"]),
    },
)
def test_only_the_rows_on_the_new_runner_count(other, codes):
    rows = f"[{{os: ubuntu-22.04, py: '3.10'}}, {{os: {other}, py: 3.7}}]"
    head = f"runs-on: ${{{{ matrix.os }}}}\nstrategy:\n  matrix:\n    include: {rows}"
    assert upgrade(job(PYTHON % "${{ matrix.py }}", head), TO_24).codes == codes


def test_a_python_that_moves_with_the_runner_raises_nothing():
    rule = "upgrade: {runner-ubuntu: 24.04, python: 3.9}"
    assert upgrade(job(PYTHON % "3.7", ON_22), rule).codes == []


@cases(
    ("steps", "codes"),
    {
        "run directly": ("- run: g++-10 main.cc", ["runner-compiler"]),
        "named in env": ("- run: make\n  env: {CXX: clang++-14}", ["runner-compiler"]),
        "set for one command": ("- run: pip install x && CC=gcc-10 make", ["runner-compiler"]),
        "a package that the new Ubuntu lacks": (
            "- run: sudo apt-get install clang-13",
            ["runner-compiler"],
        ),
        "the job installs it": ("- run: sudo apt-get install g++-10\n- run: g++-10 main.cc", []),
        "the new runner has it": ("- run: g++-12 main.cc", []),
        "it runs in a container": ("- run: docker run old g++-10 main.cc", []),
        "a program that is gone": ("- run: sbt test", ["runner-program"]),
        "an action installs the program": ("- uses: sbt/setup-sbt@v1\n- run: sbt test", []),
    },
)
def test_a_runner_without_the_compiler(steps, codes):
    assert upgrade(job(steps, ON_22), TO_24).codes == codes


@cases(("to", "codes"), {"an Arm label": ("15", ["macos-arm"]), "an Intel label": ("15-intel", [])})
def test_macos_from_intel_to_arm(to, codes):
    assert upgrade(job("- run: make", "runs-on: macos-13"), f"runner-macos@{to}").codes == codes
    assert not upgrade(
        {".github/azure.yml": "pool: {vmImage: macos-13}\n"}, f"runner-macos@{to}"
    ).codes


@cases(
    ("command", "codes"),
    {
        "in the step": ('cmake -G "Visual Studio 16 2019"', ["visual-studio"]),
        "in a script that the step runs": ("ci/build.bat", ["visual-studio"]),
        "another generator": ("cmake -G Ninja", []),
    },
)
def test_a_visual_studio_generator(command, codes):
    files = {
        CI: job(f"- run: {command}", "runs-on: windows-2019"),
        "ci/build.bat": 'call "C:\\Microsoft Visual Studio\\2019\\vcvars64.bat"\n',
    }
    assert upgrade(files, "runner-windows@2022").codes == codes


@cases(
    ("path", "key", "stale"),
    {
        "the key lacks the version": (
            ".venv",
            "venv-${{ runner.os }}-${{ hashFiles('poetry.lock') }}",
            True,
        ),
        "the key holds the version's variable": (".venv", "venv-${{ env.PYTHON_VERSION }}", False),
        "the key holds Python's location": (".venv", "venv-${{ env.pythonLocation }}", False),
        "the key hashes the workflow": (".venv", "venv-${{ hashFiles('.github/**') }}", False),
        "downloads do not go stale": ("~/.cache/pip", "pip", False),
        "another toolkit's cache": ("node_modules", "node", False),
    },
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


@cases(
    ("condition", "verdict"),
    {
        "comparison ignores letter case": ("matrix.os == 'LINUX'", True),
        "negation": ("${{ !(matrix.os == 'linux') }}", False),
        "unknown and false is false": ("unknown.value && matrix.os != 'linux'", False),
        "unknown or false is unknown": ("unknown.value || matrix.os != 'linux'", None),
        "functions": ("!cancelled() && contains(matrix.os, 'nu')", True),
        "fromJSON is unknown": ("contains(fromJSON('[\"a\"]'), matrix.os)", None),
        "code is not run": ("__import__('os').getpid() == (", None),
        "endless brackets": ("(" * 500, None),
    },
)
def test_conditions(condition, verdict):
    assert holds(condition, {"matrix.os": "linux"}.get) is verdict
