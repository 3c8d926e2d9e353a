"""The names that GitHub gives a matrix's checks."""

from tests.cases import cases
from upgrader.bot.workflows import renamed_jobs, requirements_to_rename, untriggered
from upgrader.plan.model import FileChange


@cases(
    ("name", "matrix", "renamed"),
    {
        "no name": ("", "{cuda: [11.8, 12.1]}", {"job (11.8)": "job (12.4)"}),
        "a plain name gets the values": (
            "GPU",
            "{os: [a], cuda: ['11.8']}",
            {"GPU (a, 11.8)": "GPU (a, 12.4)"},
        ),
        "a name with a nested value": (
            "CUDA ${{ matrix.on.cuda }}",
            "{on: [{cuda: 11.8}]}",
            {"CUDA 11.8": "CUDA 12.4"},
        ),
        "a name that leaves the version out": (
            "on ${{ matrix.os }}",
            "{os: [a], cuda: [11.8]}",
            {},
        ),
        "a row from include": (
            "",
            "{include: [{os: a, cuda: 11.8}]}",
            {"job (a, 11.8)": "job (a, 12.4)"},
        ),
        "a key that include adds is not shown": (
            "",
            "{os: [a], include: [{os: a, cuda: 11.8}]}",
            {},
        ),
        "an excluded row": (
            "",
            "{os: [a, b], cuda: [11.8], exclude: [{os: a}]}",
            {"job (b, 11.8)": "job (b, 12.4)"},
        ),
        "a computed matrix": (
            "CUDA 11.8",
            "'${{ fromJSON(needs.a.outputs.b) }}'",
            {"CUDA 11.8": "CUDA 12.4"},
        ),
    },
)
def test_renamed_jobs(name, matrix, renamed):
    old = f"jobs:\n  job:\n    strategy:\n      matrix: {matrix}\n"
    old += f"    name: {name}\n" if name else ""
    change = FileChange(
        ".github/workflows/ci.yml", old.encode(), old.replace("11.8", "12.4").encode()
    )
    assert renamed_jobs([change]) == renamed


def test_a_called_workflows_checks_are_renamed_in_either_part():
    renamed = {"build (11.8)": "build (12.4)", "gone": ""}
    assert requirements_to_rename(renamed, ["build (11.8) / test", "gone", "lint"]) == [
        ["build (11.8) / test", "build (12.4) / test"],
        ["gone", ""],
    ]


@cases(
    ("on", "runs"),
    {
        "pull_request in a list": ("[schedule, pull_request]", True),
        "any push": ("push", True),
        "pushes to any branch": ("{push: {branches: ['**']}}", True),
        "pushes to main only": ("{push: {branches: [main]}}", False),
        "tags only": ("{push: {tags: [v*]}}", False),
        "pull_request_target runs the base's file": ("pull_request_target", False),
    },
)
def test_untriggered(on, runs):
    change = FileChange(".github/workflows/ci.yml", b"", f"on: {on}\n".encode())
    assert untriggered([change]) == ([] if runs else [change.path])
