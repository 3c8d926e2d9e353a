"""Bundled facts about actions and runners, as they show in plans."""

from tests.actions.harness import CI, job, upgrade
from tests.cases import cases
from tests.planning import plan_for

CODECOV = "codecov/codecov-action"


@cases(
    ("to", "runs"),
    {
        "5 before the fix": ("5.5.2", False),
        "6 before the fix": ("6.0.1", False),
        **{f"{v} has the fix": (v, True) for v in ("5", "5.5.5", "6.0.2", "7")},
    },
)
def test_codecov_releases_with_the_lost_key(to, runs):
    plan = upgrade(job(f"- uses: {CODECOV}@v4"), f"{CODECOV}@{to}").plan
    said = " ".join(f"{each.reason} {each.unverified}" for each in plan.decisions)
    assert ("cannot verify its uploader" in said) != runs


def test_a_pinned_codecov_moves_to_a_release_that_runs():
    text = job(f"- uses: {CODECOV}@v4.6.0")
    assert upgrade(text, f"{CODECOV}@5").text == text.replace("4.6.0", "5.5.5")


@cases(
    ("old", "new", "program"),
    {
        **{
            f"26.04 lacks {name}": ("24.04", "26.04", name)
            for name in ("swift", "julia", "hg", "pulumi", "fastlane")
        },
        **{
            f"{new} lacks {name}": ("22.04", new, name)
            for new in ("24.04", "26.04")
            for name in ("oras", "heroku")
        },
    },
)
def test_programs_that_newer_runners_lack(old, new, program):
    def codes(steps):  # without the harness, whose actionlint does not know 26.04 yet
        plan = plan_for({CI: job(steps, f"runs-on: ubuntu-{old}")}, f"runner-ubuntu@{new}")
        return [question.code for question in plan.questions]

    assert codes(f"- run: {program} x") == ["runner-program"]
    assert (
        codes(f"- uses: a/setup-{program.replace('hg', 'mercurial')}@v1\n- run: {program} x") == []
    )


def test_ubuntu_latest_is_26_04():
    text = job(
        "- uses: actions/setup-python@v6\n  with: {python-version: 3.8}", "runs-on: ubuntu-latest"
    )
    assert upgrade(text, "python@3.9").codes == ["runner-python"]


@cases(
    ("go", "head", "breaks"),
    {
        "an older series": ("'1.22'", "", True),
        "an older patch": ("1.23.1", "", True),
        "one older row of a matrix": (
            "${{ matrix.go }}",
            "strategy: {matrix: {go: [1.22.x, 1.24.x]}}",
            True,
        ),
        "the go.mod of the working directory": (
            "'1.24'",
            "defaults: {run: {working-directory: ./tool}}",
            True,
        ),
        "the newest patch of the same series": ("1.23.x", "", False),
        "a newer series": ("'1.24'", "", False),
        "the newest release": ("stable", "", False),
        "a Go that never fetched toolchains": ("'1.20'", "", False),
        "fetching was off already": ("'1.22'", "env: {GOTOOLCHAIN: local}", False),
    },
)
def test_setup_go_6_no_longer_fetches_the_go_of_go_mod(go, head, breaks):
    text = job(
        f"- uses: actions/setup-go@v5\n  with:\n    go-version: {go}",
        f"runs-on: ubuntu-24.04\n{head}",
    )
    files = {CI: text, "go.mod": "module a\n\ngo 1.23.4\n", "tool/go.mod": "module b\ngo 1.25\n"}
    outcome = upgrade(files, "actions/setup-go@v6")
    assert (outcome.text, outcome.codes) == (text.replace("@v5", "@v6"), ["go-toolchain"] * breaks)
