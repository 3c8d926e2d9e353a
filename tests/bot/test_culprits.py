"""A failure is traced to an edit only where the log names what the edit wrote."""

import pytest

from tests.bot.support import BRANCH, comment_on, dockerfile, failed_job, tick, writes
from tests.cases import cases
from upgrader.bot.culprits import culprits, missing_names, written_lines

IMAGE = "nvidia/cuda:12.4.1-devel-ubuntu22.04"
URL = "https://example.com/cuda_12.4.1_linux.run"
BUILDKIT = (
    f"ERROR: failed to solve: {IMAGE}: failed to resolve source metadata for docker.io/{IMAGE}"
)
NOT_FOUND = f"{BUILDKIT}: docker.io/{IMAGE}: not found"
PIP = """ERROR: Could not find a version that satisfies the requirement torch==2.4.2 (from versions: 2.3.1, 2.4.0, 2.4.1, 2.5.0)
ERROR: No matching distribution found for torch==2.4.2"""
WGET = f"""--2027-01-04 10:00:00--  {URL}
Resolving example.com (example.com)... 192.0.2.1
Connecting to example.com (example.com)|192.0.2.1|:443... connected.
HTTP request sent, awaiting response... 404 Not Found
2027-01-04 10:00:00 ERROR 404: Not Found."""


def traced(log, old, new):
    patch = f"@@ -7,3 +7,3 @@ RUN\n \n-{old}\n+{new}\n last\n\\ No newline at end of file"
    return culprits(missing_names(log.split("\n")), [*written_lines({"file": patch})])


@pytest.mark.parametrize(
    ("log", "new"),
    [
        pytest.param(NOT_FOUND, f"FROM {IMAGE} AS build", id="BuildKit"),
        pytest.param(NOT_FOUND, "ARG CUDA_VERSION=12.4.1", id="through a variable"),
        pytest.param(
            f"Error response from daemon: manifest for {IMAGE} not found: manifest unknown: manifest unknown",
            f"container: {IMAGE}",
            id="docker pull",
        ),
        pytest.param("#7 1.2 E: Unable to locate package cuda-toolkit-12-4", "apt-get install cuda-toolkit-12-4", id="apt"),
        pytest.param("E: Version '2.21.5-1' for 'libnccl2' was not found", "  libnccl2=2.21.5-1 \\", id="apt version"),
        pytest.param(PIP, "torch==2.4.2", id="pip"),
        pytest.param(WGET, f"wget {URL}", id="wget"),
        pytest.param("##[error]Unable to resolve action `a/b@v9`, unable to find version `v9`", "- uses: a/b@v9", id="action"),
    ],
)  # fmt: skip
def test_the_line_is_found(log, new):
    (culprit,) = traced(log, "old", new)
    assert (culprit.written.line, culprit.written.before) == (8, "old")


@pytest.mark.parametrize(
    ("log", "old", "new"),
    [
        pytest.param(f"{BUILDKIT}: failed to do request: i/o timeout", "", f"FROM {IMAGE}", id="a time-out"),
        pytest.param("curl: (22) The requested URL returned error: 404", "", f"curl {URL}", id="no address"),
        pytest.param("E: Unable to locate package gti", "install gti cuda-11-8", "install gti cuda-12-4", id="there before"),
        pytest.param("E: Unable to locate package cuda-12", "", "install cuda-12-4", id="a longer name"),
        pytest.param(NOT_FOUND, "", "ARG MARIADB_VERSION=12.4.1", id="another's version"),
    ],
)  # fmt: skip
def test_nothing_is_claimed_without_evidence(log, old, new):
    assert traced(log, old, new) == ()


def test_pip_lists_what_is_published():
    assert traced(PIP, "torch==2.1.0", "torch==2.4.2 # gpu")[0].mended == "torch==2.4.1 # gpu"


@pytest.fixture
def verdict(run, project, pull):
    project.ci.run(pull.head, {"build": failed_job("Build", NOT_FOUND)})
    run()
    return pull.comments[0]


def test_the_verdict_points_at_the_line(run, pull, verdict, upgrader, hub):
    assert f"`{IMAGE}` was not found, and [`Dockerfile:1`]" in verdict.body
    assert "`Dockerfile:1`" in upgrader("status", 1).out
    run()
    assert writes(hub) == []


@cases(
    ("label", "text"),
    {
        "the nearest name": ("Use `nvidia", "12.5.0"),
        "the old line": ("Keep the old line", "11.8.0"),
    },
)
def test_a_box_mends_it(run, project, pull, verdict, label, text):
    tick(project, verdict, label)
    run()
    assert project.read(BRANCH, "Dockerfile") == dockerfile(text)
    assert "No checks yet" in comment_on(pull)


def test_a_strangers_tick_is_taken_back(run, project, pull, verdict):
    head = pull.head
    tick(project, verdict, "Keep the old line", "stranger")
    run()
    assert (pull.head, "[x]" in verdict.body) == (head, False)
