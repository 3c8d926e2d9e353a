import random

import pytest

from tests.cases import cases
from tests.check.harness import WORKFLOW, check, edited, fixed, found, jobs, steps
from tests.planning import upgrade

CUDA_BUILD = "- run: ./build --cuda_version=11.8"
IMAGE = "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\n"
CUDNN = {
    "docker/Dockerfile.a": """
        FROM nvidia/cuda:10.1-devel-ubuntu18.04
        ENV CUDNN_VERSION=7.6.5.32
        COPY cudnn.sh /
    """,
    "docker/Dockerfile.b": """
        FROM nvidia/cuda:10.2-devel-ubuntu18.04
        ENV CUDNN_VERSION=7.6.5.32
        COPY cudnn.sh /
    """,
    "docker/cudnn.sh": """
        case $CUDA_VERSION in
          10.1*) package=libcudnn7 ;;
          10.2*) package=libcudnn7 ;;
        esac
    """,
}


def since(files, path, old, new, times=-1):
    return found(edited(files, path, old, new, times), files)


@pytest.mark.parametrize(
    "others",
    [
        pytest.param(
            {WORKFLOW: jobs(["strategy:", "  matrix:", "    cuda: ['11.7', '11.8']"])}, id="list"
        ),
        pytest.param({WORKFLOW: jobs(steps(CUDA_BUILD, runner="windows-2022"))}, id="platform"),
        pytest.param({"Dockerfile.cuda11.8": IMAGE}, id="named for its version"),
        pytest.param({"a/Dockerfile": IMAGE, "b/Dockerfile": IMAGE}, id="one of many builds"),
        pytest.param({"a/Dockerfile": f"# upgrader: keep\n{IMAGE}"}, id="keep comment"),
        pytest.param(
            {"a/Dockerfile": IMAGE, ".github/upgrader.yml": "check: {keep: [a/]}"}, id="settings"
        ),
        pytest.param(
            {"a/Dockerfile": IMAGE, ".github/upgrader.yml": "check: {ignore: [left-behind]}"},
            id="ignored code",
        ),
        pytest.param(
            {"versions.yml": "".join(f"- cuda: '{v}'\n" for v in ("11.7", "11.8", "12.1"))},
            id="table",
        ),
        pytest.param(
            {"a/Dockerfile": IMAGE}
            | {".github/upgrades/r.yml": "upgrade: {cuda: 12.4.1}\nexclude: [a/]"},
            id="outside the rule",
        ),
    ],
)
def test_kept_on_purpose(others):
    assert since({"Dockerfile": IMAGE} | others, "Dockerfile", "11.8.0", "12.4.1") == []


def test_the_only_other_build_is_left_behind_but_not_fixed_unasked():
    before = {"Dockerfile": IMAGE, "a/Dockerfile": IMAGE}
    after = edited(before, "Dockerfile", "11.8.0", "12.4.1")
    assert found(after, before) == [("left-behind", "a/Dockerfile", 1)]
    assert fixed(after, before) == {}


def test_a_downgrade_means_only_its_own_build():
    files = {"Dockerfile": IMAGE, "a/Dockerfile": IMAGE}
    assert since(files, "Dockerfile", "11.8.0", "11.7.1") == []


def test_a_rule_reaches_further_than_a_guess():
    files = dict.fromkeys(["Dockerfile", "a/Dockerfile", "b/Dockerfile"], IMAGE)
    files[".github/upgrades/r.yml"] = "upgrade: {cuda: 12.4.1}"
    assert since(files, "Dockerfile", "11.8.0", "12.4.1") == [
        ("left-behind", "a/Dockerfile", 1),
        ("left-behind", "b/Dockerfile", 1),
    ]


def test_only_the_arm_for_the_same_cuda_is_left_behind():
    after = edited(CUDNN, "docker/Dockerfile.b", "7.6.5.32", "8.0.4.30")
    (finding,) = check(after, CUDNN)
    assert (finding.place.path, finding.place.line) == ("docker/cudnn.sh", 3)
    assert (finding.related.path, finding.related.line) == ("docker/Dockerfile.b", 2)
    script = fixed(after, CUDNN)["docker/cudnn.sh"]
    assert "10.1*) package=libcudnn7 ;;\n  10.2*) package=libcudnn8 ;;" in script
    assert found(after | {"docker/cudnn.sh": script}, CUDNN) == []


@cases("newline", {"LF": "\n", "CRLF": "\r\n"})
def test_the_same_stage_is_mended_byte_for_byte(newline):
    text = f"\ufeff{IMAGE}ENV HOME=/usr/local/cuda-11.8 # é\n".replace("\n", newline)
    before = {"Dockerfile": text.encode()}
    after = edited(before, "Dockerfile", "11.8.0", "12.4.1")
    assert found(after, before) == [("left-behind", "Dockerfile", 2)]
    assert fixed(after, before) == {
        "Dockerfile": text.replace("11.8.0", "12.4.1").replace("11.8", "12.4")
    }


def test_a_label_follows_only_in_its_own_function():
    body = '{}() {{\n  echo "Installing cuDNN 8.1 now"\n  CUDNN_VERSION=8.1.0.77\n}}\n'
    files = {"install.sh": body.format("one") + body.format("two") + body.format("three")}
    assert since(files, "install.sh", "8.1.0.77", "8.2.0.53", 1) == [
        ("left-behind", "install.sh", 2)
    ]


def test_a_test_of_the_value_that_moved():
    files = {"build.sh": 'CUDA_VERSION=11.8\nif [ "$CUDA_VERSION" = "11.8" ]; then x; fi\n'}
    assert since(files, "build.sh", "=11.8", "=12.4") == [("left-behind", "build.sh", 2)]


def test_a_version_that_the_change_wrote_is_not_left_behind():
    before = {WORKFLOW: jobs(steps(CUDA_BUILD.replace("11.8", "11.7")), steps(CUDA_BUILD))}
    after = edited(edited(before, WORKFLOW, "11.8", "12.4"), WORKFLOW, "11.7", "11.8")
    assert found(after, before) == []


def test_jobs_pick_their_own_python_unless_most_of_them_move():
    job = steps("- uses: actions/setup-python@v5", "  with: {python-version: '3.11'}")
    files = {WORKFLOW: jobs(job, job, job)}
    assert since(files, WORKFLOW, "3.11", "3.12", 1) == []
    assert since(files, WORKFLOW, "3.11", "3.12", 2) == [("left-behind", WORKFLOW, 17)]


def test_another_row_of_an_azure_matrix():
    rows = "".join(f"    {name}:\n      cuda_version: '11.8'\n" for name in ("oldest", "newest"))
    files = {"azure-pipelines.yml": f"strategy:\n  matrix:\n{rows}"}
    assert since(files, "azure-pipelines.yml", "11.8", "12.4", 1) == []


def test_a_new_line_that_sets_the_variable_again():
    pin = "ENV CUDNN_VERSION=8.6.0.163\n"
    new = pin.replace("8.6.0.163", "8.9.7.29")
    before = {f"{folder}/Dockerfile": IMAGE + pin for folder in "abcde"}
    after = before | {"a/Dockerfile": IMAGE + new, "b/Dockerfile": IMAGE + new + pin}
    assert found(after, before) == [("left-behind", "b/Dockerfile", 3)]


def test_a_range_of_one_series_moves_whole_and_an_open_one_stays():
    text = """
        TENSORRT_VERSION=10.7.0
        pip install 'tensorrt>=10.7.0,<10.8.0'
        pip install 'tensorrt>=10.7'
    """
    after = edited(before := {"a.sh": text}, "a.sh", "VERSION=10.7", "VERSION=10.9")
    (finding,) = check(after, before)
    assert (finding.place.line, finding.fix) == (2, "Write `'tensorrt>=10.9.0,<10.10.0'`.")


def test_an_action_in_a_composite_action():
    job, action = steps("- uses: actions/checkout@v3"), ".github/actions/a/action.yml"
    files = {WORKFLOW: jobs(job, job), action: "runs:\n  steps:\n  - uses: actions/checkout@v3\n"}
    assert since(files, WORKFLOW, "@v3", "@v4") == [("left-behind", action, 3)]


def test_a_skipped_migration_is_found_and_made():
    before = {
        WORKFLOW: jobs(steps("- uses: actions/setup-java@v1", "  with:", "    java-version: 17"))
    }
    after = edited(before, WORKFLOW, "@v1", "@v4")
    (finding,) = check(after, before)
    assert "distribution" in finding.fix
    assert "distribution: zulu" in (done := fixed(after, before))[WORKFLOW]
    assert found(done, before) == []


def test_a_companion_that_had_to_move_too_is_one_finding():
    before = {
        WORKFLOW: jobs(
            steps("- uses: actions/upload-artifact@v3", "  with: {name: a, path: dist}"),
            steps("- uses: actions/download-artifact@v3", "  with: {name: a}"),
        )
    }
    after = edited(before, WORKFLOW, "upload-artifact@v3", "upload-artifact@v4")
    assert found(after, before) == [("artifact-versions", WORKFLOW, 11)]
    assert found(fixed(after, before), before) == []


def test_only_new_contradictions_are_the_fault_of_a_change():
    before = {"Dockerfile": f"{IMAGE}ENV A=/usr/local/cuda-11.2\n"}
    after = edited(before, "Dockerfile", "ENV", "RUN true\nENV B=/usr/local/cuda-11.4\nENV")
    assert found(after, before) == [("wrong-folder", "Dockerfile", 3)]


def random_project(chance):
    def cuda():
        return chance.choice(["11.8", "12.1"])

    def dockerfile():
        version = cuda()
        lines = [
            f"ENV CUDA_HOME=/usr/local/cuda-{version}",
            f"# upgrader: keep\nENV OLD=/usr/local/cuda-{version}",
            f"RUN pip install torch -i https://example.com/whl/cu{version.replace('.', '')}",
            f"RUN apt-get install cuda-nvcc-{version.replace('.', '-')}",
        ]
        tag = f"{version}.0-{chance.choice(['', 'cudnn8-'])}devel-ubuntu22.04"
        return "\n".join([f"FROM nvidia/cuda:{tag}", *chance.sample(lines, 2), ""])

    def job():
        lines = [
            f"- uses: actions/checkout@v{chance.choice('23')}",
            f"- run: ./build --cuda_version={cuda()}",
            f"- {{uses: actions/upload-artifact@v3, with: {{name: a{chance.random()}, path: b}}}}",
            "- {uses: actions/download-artifact@v3, with: {name: a, path: b}}",
        ]
        matrix = ["strategy:", "  matrix:", "    cuda: ['11.8', '12.1']"] * chance.randrange(2)
        runner = chance.choice(["ubuntu-22.04", "windows-2022"])
        return matrix + steps(*chance.sample(lines, 3), runner=runner)

    files = {f"{folder}/Dockerfile": dockerfile() for folder in "abc"}
    return files | {WORKFLOW: jobs(job(), job(), job()), "a/env.sh": f"CUDA_VERSION={cuda()}\n"}


def random_rule(chance):
    upgrades = [
        "cuda: 12.4.1",
        "cuda: 12.2",
        "cuda: {from: 11.8, to: 12.1}",
        "actions/checkout: v4",
        "actions/upload-artifact: v4",
        "runner-ubuntu: 24.04",
    ]
    scopes = [
        "",
        "where: {os: linux}",
        "exclude: [b/]",
        "paths: [a/, .github/]",
        "keep: [{path: '*', text: CUDA_HOME}]",
        "mode: add",
    ]
    return f"upgrade: {{{chance.choice(upgrades)}}}\n{chance.choice(scopes)}\n"


def test_nothing_is_found_after_a_rule_without_questions():
    applied = 0
    for seed in range(120):
        chance = random.Random(seed)
        files, rule = random_project(chance), random_rule(chance)
        files[".github/upgrades/rule.yml"] = rule
        outcome = upgrade(files, rule)
        if outcome.plan.changes and not outcome.plan.questions:
            applied += 1
            assert found(outcome.files, files) == [], f"seed {seed}"
    assert applied > 50


def test_the_build_suffix_of_a_library_is_no_move_of_its_platform():
    archive = "TensorRT-10.1.0.27.Linux.x86_64-gnu.cuda-11.8.tar.gz"
    files = {"Dockerfile": f"{IMAGE}RUN tar xf {archive} && rm {archive}\n"}
    assert since(files, "Dockerfile", "cuda-11.8", "cuda-12.5") == []


def test_a_tools_other_pins_are_mended_but_no_image_is_guessed():
    hooks = "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.8.0\n"
    before = {
        "pyproject.toml": '[project]\ndependencies = ["ruff==0.8.0"]\n',
        ".pre-commit-config.yaml": hooks,
        "ci/lint.sh": "pip install ruff==0.8.0\n",
        "Dockerfile": "FROM acme/ruff:0.8.0\n",
    }
    assert fixed(edited(before, "pyproject.toml", "0.8.0", "0.9.0"), before) == {
        ".pre-commit-config.yaml": hooks.replace("0.8.0", "0.9.0"),
        "ci/lint.sh": "pip install ruff==0.9.0\n",
    }
