"""Rules as people really write them, and inline rules with a mode."""

import pytest

from tests.cases import cases
from tests.cli.support import NEW, OLD, RULE, UPGRADE

MATRIX = "on: push\njobs:\n  test:\n    strategy:\n      matrix:\n        python-version: [{}]\n"
CI = ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(UPGRADE + "paths: null\n", id="null is no path"),
        pytest.param(UPGRADE + "paths: ~\nexclude: NULL\nwhere: null\n", id="other nulls"),
        pytest.param(f"---\n{UPGRADE}---\n# the end\n", id="a trailing document mark"),
        pytest.param("upgrade:\n  cuda:\n    <<: {to: 12.4.1}\n", id="a merge"),
        pytest.param(
            "upgrade:\n  cuda:\n    to: 12.4.1\n    <<: [{to: 12.1, from: 11.8}, {from: 10}]\n",
            id="own keys win, then the first merge",
        ),
        pytest.param("upgrade:\r\n\tcuda: 12.4.1\r\n".encode("utf-16"), id="UTF-16 with tabs"),
    ],
)
def test_it_reads_like_a_clean_rule(run, repo, text):
    repo.commit({"Dockerfile": OLD, RULE: text})
    assert (run("apply").status, repo.read("Dockerfile")) == (0, NEW)


@cases(
    ("text", "error"),
    {
        "a key twice, in another case": (
            UPGRADE + "exclude: [Dockerfile]\nExclude: [x]\n",
            ":3: 'Exclude' is given twice",
        ),
        "a toolkit twice, in another case": (
            "upgrade:\n  cuda: 12.4\n  CUDA: 12.1\n",
            ":3: 'CUDA' is given twice",
        ),
        "a toolkit twice in a list": (
            "upgrade:\n  - cuda: 12.4\n  - cuda: 12.1\n",
            ":3: 'cuda' is given twice",
        ),
        "two sub-paths of one action": (
            "upgrade:\n  a/cache/save: v3\n  a/cache/restore: v4\n",
            ":3: 'a/cache/restore' is given",
        ),
        "a condition twice": (
            UPGRADE + "where:\n  os: linux\n  OS: windows\n",
            ":4: 'OS' is given twice",
        ),
        "a branch twice": (
            UPGRADE + "backport:\n- v1\n- {branch: v1, upgrade: {cuda: 12.1}}\n",
            ":4: the branch",
        ),
        "a bad glob under exclude": (
            UPGRADE + 'exclude: ["[z-a]"]\n',
            ":2: '[z-a]' is no valid pattern",
        ),
        "a bad glob under keep": (
            UPGRADE + 'keep: [{path: "[z-a]"}]\n',
            ":2: '[z-a]' is no valid pattern",
        ),
        "a second document": (UPGRADE + "---\nexclude: [Dockerfile]\n", ":3: a second document"),
        "a merge of plain text": (UPGRADE + "<<: text\n", ":2: '<<' needs 'key: value' pairs"),
    },
)
def test_an_ambiguous_rule_is_refused_at_its_line(run, repo, text, error):
    repo.commit({"Dockerfile": OLD, RULE: text})
    result = run("apply")
    assert (result.status, repo.read("Dockerfile")) == (2, OLD)
    assert result.err.startswith(f"error: {RULE}{error}")


def test_parts_of_one_action_may_agree(run, repo):
    repo.commit({RULE: "upgrade: {actions/cache/save: v4, actions/cache/restore: v4}\n"})
    (plan,) = run("plan", "--format=json").json["plans"]
    assert plan["title"] == "Upgrade actions/cache to v4"


@cases(
    ("rule", "mode", "name", "versions"),
    {
        "drop": ("python@3.9", "drop", "drop-python-3.9", '"3.10"'),
        "add, with a capital": ("python@3.11", "Add", "add-python-3.11", '"3.9", "3.10", "3.11"'),
        "rotate": ("python@3.11", "rotate", "rotate-python-3.11", '"3.10", "3.11"'),
        "replace": ("python@3.11", "replace", "python-3.11", '"3.9", "3.11"'),
    },
)
def test_an_inline_rule_takes_a_mode(run, repo, rule, mode, name, versions):
    repo.commit({CI: MATRIX.format('"3.9", "3.10"')})
    assert run("run", rule, "--mode", mode, "--local").status == 0
    assert repo.git("show", f"upgrader/{name}:{CI}") == MATRIX.format(versions).strip()
    assert run("apply", rule, "--mode", mode, "--format=json").json["plans"][0]["rule"] == name
    assert repo.read(CI) == MATRIX.format(versions)


@cases(
    ("rules", "error"),
    {
        "no rule": ([], "for inline rules"),
        "a rule's id": (["cuda"], "for inline rules"),
        "drop with two versions": (["cuda@11..12"], "one version"),
    },
)
def test_a_mode_that_cannot_apply_is_refused(run, repo, rules, error):
    repo.commit({"Dockerfile": OLD, RULE: UPGRADE})
    result = run("apply", *rules, "--mode=drop")
    assert (result.status, error in result.err, repo.read("Dockerfile")) == (2, True, OLD)
