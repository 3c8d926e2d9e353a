"""Inputs, scripts and configuration that change with an action."""

import random

import pytest
from ruamel.yaml import YAML

from tests.actions.harness import CI, job, upgrade, workflow
from tests.cases import cases
from tests.planning import plan_for
from upgrader.catalog.queries import Query, Source
from upgrader.data import RULES_DIR
from upgrader.migrate.migrate import PROCEDURES
from upgrader.rulebook.migration import migrations_of

LABELS = ".github/labeler.yml"


def step(uses, *inputs):
    lines = [f"- uses: {uses}", *["  with:"][: len(inputs)], *(f"    {line}" for line in inputs)]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "file", sorted((RULES_DIR / "migrations").glob("*/*.yml")), ids=lambda f: f.stem
)
def test_every_migration_loads_and_does_something(file):
    migrations = migrations_of(f"{file.parent.name}/{file.stem}")
    assert migrations
    for m in migrations:
        assert m.procedure in ("", *PROCEDURES)
        assert any((m.rename, m.remove, m.add, m.replace, m.together, m.procedure, m.ask, m.note))


@cases(
    ("action", "old", "new", "before", "after"),
    {
        "renamed, in any letter case": (
            "codecov/codecov-action",
            4,
            5,
            ["File: a.xml # all"],
            ["files: a.xml # all"],
        ),
        "one renamed and one removed": (
            "actions/setup-node",
            1,
            6,
            ["version: 20", "always-auth: true"],
            ["node-version: 20"],
        ),
        "the last input is removed": ("actions/setup-go", 2, 3, ["stable: false"], []),
        "the old default is written out": (
            "actions/setup-python",
            3,
            5,
            [],
            ["python-version: 3.x"],
        ),
        "the default had changed before": ("actions/setup-python", 4, 5, [], []),
        "the old folder is written out": (
            "actions/download-artifact",
            1,
            4,
            ["name: dist"],
            ["name: dist", "path: dist"],
        ),
        "the migration lies behind the old version": (
            "actions/labeler",
            5,
            6,
            ["sync-labels: true"],
            ["sync-labels: true"],
        ),
        "a default is removed and an input renamed": (
            "docker/setup-buildx-action",
            3,
            4,
            ["install: false", "config: a"],
            ["buildkitd-config: a"],
        ),
        "a value that depends on another input": (
            "actions/setup-java",
            1,
            4,
            ["jdkFile: a"],
            ["jdkFile: a", "distribution: jdkfile"],
        ),
    },
)
def test_inputs(action, old, new, before, after):
    outcome = upgrade(job(step(f"{action}@v{old}", *before)), f"{action}@v{new}")
    assert (outcome.text, outcome.codes) == (job(step(f"{action}@v{new}", *after)), [])


def test_setup_java_gains_its_required_distribution():
    head = "runs-on: ubuntu-24.04\nstrategy:\n  matrix:\n    java: ['%s', 11]"
    version = "java-version: ${{ matrix.java }}"
    outcome = upgrade(
        job(step("actions/setup-java@v1", version), head % "1.8"), "actions/setup-java@v4"
    )
    assert outcome.text == job(
        step("actions/setup-java@v4", version, "distribution: zulu"), head % "8"
    )


def test_a_matrix_value_that_is_also_compared_is_asked_about():
    head = "runs-on: ubuntu-24.04\nstrategy:\n  matrix:\n    java: ['1.8', 11]"
    steps = step("actions/setup-java@v1", "java-version: ${{ matrix.java }}")
    outcome = upgrade(
        job(f"{steps}- {{if: matrix.java == '1.8', run: make}}", head), "actions/setup-java@v4"
    )
    assert "['1.8', 11]" in outcome.text
    assert outcome.codes == ["java-version-name"]


@cases(
    ("before", "after"),
    {
        "a flow step without inputs": (
            "- {uses: A@v3}",
            "- {uses: A@v5, with: {python-version: 3.x}}",
        ),
        "a flow step with inputs": (
            "- {uses: A@v3, with: {cache: pip}}",
            "- {uses: A@v5, with: {cache: pip, python-version: 3.x}}",
        ),
        "a block step without inputs": (
            "- uses: A@v3 # why\n  id: a",
            "- uses: A@v5 # why\n  with:\n    python-version: 3.x\n  id: a",
        ),
        "after a block scalar, before a comment": (
            "- with:\n      token: |\n        a\n\n  # next\n  uses: A@v3",
            "- with:\n      token: |\n        a\n      python-version: 3.x\n"
            "\n  # next\n  uses: A@v5",
        ),
    },
)
def test_an_input_is_added_in_the_step_s_style(before, after):
    before, after = (job(text.replace("A@", "actions/setup-python@")) for text in (before, after))
    assert upgrade(before, "actions/setup-python@v5").text == after


def test_any_order_and_style_of_inputs_gives_the_same_data():
    chance = random.Random(4)
    for _ in range(25):
        others = {key: "x" for key in ("cache", "scope") if chance.random() < 0.5}
        inputs = [
            *others.items(),
            ("always-auth", "true"),
            *[("version", "20")][: chance.randrange(2)],
        ]
        chance.shuffle(inputs)
        pairs = [f"{key}: {value}" for key, value in inputs]
        flow = f"- uses: actions/setup-node@v2\n  with: {{{', '.join(pairs)}}}"
        steps = chance.choice([flow, step("actions/setup-node@v2", *pairs)])
        text = upgrade(job(steps), "actions/setup-node@v6").text
        (result,) = YAML(typ="base").load(text)["jobs"]["build"]["steps"]
        renamed = {"node-version": "20"} if "version" in dict(inputs) else {}
        assert result.get("with", {}) == others | renamed


def test_inputs_that_an_anchor_shares_are_asked_about():
    steps = "- uses: actions/setup-java@v1\n  with: &java {java-version: 11}\n"
    steps += "- uses: acme/java@v1\n  with: *java"
    outcome = upgrade(job(steps), "actions/setup-java@v4")
    assert "distribution" not in outcome.text
    assert outcome.codes == ["java-distribution"]


@cases(
    ("uses", "inputs", "to", "code"),
    {
        "a token is now needed": ("codecov/codecov-action@v3", [], "v4", "codecov-token"),
        "the old and the new name are both set": (
            "codecov/codecov-action@v4",
            ["file: a", "files: b"],
            "v5",
            "codecov-inputs",
        ),
        "an input is gone": ("actions/setup-python@v6", ["pip-install: x"], "v7", "removed-input"),
        "an input that needs a rewrite": (
            "docker/setup-buildx-action@v3",
            ["install: true"],
            "v4",
            "buildx-install",
        ),
        "the default CUDA changes": ("Jimver/cuda-toolkit@v0.2.11", [], "v0.2.15", "default-cuda"),
        "a path means something else now": (
            "actions/checkout@v1",
            ["path: src"],
            "v4",
            "checkout-path",
        ),
    },
)
def test_questions(uses, inputs, to, code):
    action = uses.partition("@")[0]
    assert upgrade(job(step(uses, *inputs)), f"{action}@{to}").codes == [code]
    accepted = f"upgrade: {{{action}: {to}}}\naccept: [{code}]"
    assert plan_for({CI: job(step(uses, *inputs))}, accepted).questions == []


@cases(
    ("on", "codes"),
    {
        "with the base's secrets": ("pull_request_target", ["checkout-fork"]),
        "without secrets": ("pull_request", []),
    },
)
def test_checkout_of_a_fork(on, codes):
    steps = step("actions/checkout@v6", "ref: ${{ github.event.pull_request.head.sha }}")
    assert upgrade(job(steps, on=on), "actions/checkout@v7").codes == codes


def test_checkout_keeps_the_history_that_a_job_reads():
    outcome = upgrade(job("- uses: actions/checkout@v1\n- run: git describe"), "checkout-v4")
    assert outcome.text == job(
        step("actions/checkout@v4", "fetch-depth: 0") + "- run: git describe"
    )


def test_the_manifests_of_any_action_are_compared():
    manifests = {"v1": (["old", "kept"], []), "v2": (["kept", "key"], ["key"])}
    answers = {
        Query(Source.ACTION_MANIFEST, "acme/tool", ref): {
            "using": "docker",
            "inputs": inputs,
            "required": required,
        }
        for ref, (inputs, required) in manifests.items()
    }
    steps = step("acme/tool@v1", "old: 1", "kept: 2")
    outcome = upgrade(job(steps), "acme/tool@v2", answers)
    assert sorted(outcome.codes) == ["removed-input", "required-input"]
    assert "no longer takes 'old'" in outcome.reasons


def test_github_script_calls_move_under_rest():
    script = [
        "script: |",
        "  await github.%sissues.createComment({body: '${{ github.repository }}'})",
        "  await github.paginate(github.%spulls.list, {url: 'https://github.git.io/'})",
        "  github.request('GET /'); github.graphql(query); github.rest.repos.get()",
    ]
    text = job(step("actions/github-script@%s", *script))
    outcome = upgrade(text % ("0.9.0", "", ""), "actions/github-script@v6")
    assert (outcome.text, outcome.codes) == (text % ("v6.4.1", "rest.", "rest."), [])


def test_a_script_that_passes_the_client_on_is_asked_about():
    steps = step("actions/github-script@v4", "script: require('./ci/triage.js')({github, context})")
    assert upgrade(job(steps), "actions/github-script@v7").codes == ["script-rest-elsewhere"]


def test_the_labeler_s_configuration_changes_shape():
    labels = """
        # Areas
        docs: docs/**
        ci: ['.github/**', ci/**]
        core:
          # the library
          - 'src/**'

          - "*.h" # headers
        tests:
        - tests/**
    """
    files = {CI: job("- uses: actions/labeler@v4"), LABELS: labels.rstrip(" ")}
    outcome = upgrade(files, "actions/labeler@v6")
    globs = {
        "docs": "docs/**",
        "ci": [".github/**", "ci/**"],
        "core": ["src/**", "*.h"],
        "tests": ["tests/**"],
    }
    assert YAML(typ="base").load(outcome.files[LABELS]) == {
        label: [{"changed-files": [{"any-glob-to-any-file": value}]}]
        for label, value in globs.items()
    }
    assert outcome.files[LABELS].count("#") == 3
    assert outcome.codes == []


@cases(
    "labels", {"any": "a:\n  - any: [x, y]\n", "a negated glob": "a: [x, '!y']\n", "no file": None}
)
def test_a_configuration_that_cannot_be_converted_is_asked_about(labels):
    files = {CI: job("- uses: actions/labeler@v4")} | ({LABELS: labels} if labels else {})
    outcome = upgrade(files, "actions/labeler@v5")
    assert (outcome.files.get(LABELS), outcome.codes) == (labels, ["labeler-config"])


@cases(
    ("old", "new"),
    {
        "an older major": ("v6", "v7"),
        "an older patch": ("v7.0.5", "v7.0.9"),
        "new enough already": ("v8", "v8"),
    },
)
def test_create_pull_request_moves_with_checkout_6(old, new):
    text = job("- uses: actions/checkout@%s\n- uses: peter-evans/create-pull-request@%s")
    assert upgrade(text % ("v5", old), "actions/checkout@v6").text == text % ("v6", new)


@cases(
    "rule",
    {
        "the rule names deploy": "actions/deploy-pages@v4",
        "the rule names upload": "actions/upload-pages-artifact@v3",
    },
)
def test_the_pages_actions_move_together(rule):
    text = workflow("""
        build:
          runs-on: ubuntu-24.04
          steps: [{uses: actions/upload-pages-artifact@%s}]
        deploy:
          runs-on: ubuntu-24.04
          steps:
            - uses: actions/deploy-pages@%s
    """)
    assert upgrade(text % ("v2", "v2"), rule).text == text % ("v3", "v4")


def test_a_codeql_step_that_is_held_back_is_asked_about():
    steps = step("github/codeql-action/init@v2") + "- uses: github/codeql-action/analyze@v2"
    steps += " # upgrader: keep"
    outcome = upgrade(job(steps), "github/codeql-action@v3")
    assert (outcome.text, outcome.codes) == (
        job(steps.replace("init@v2", "init@v3")),
        ["codeql-versions"],
    )
