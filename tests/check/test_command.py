import json
import os
import shlex
from pathlib import Path

import pytest
from jsonschema.validators import validator_for
from ruamel.yaml import YAML

from tests.cases import cases
from tests.check.harness import WORKFLOW, jobs, steps
from tests.live.site import Page, Site

OLD = "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\nENV CUDA_HOME=/usr/local/cuda-11.8\n"
HALF_DONE = OLD.replace("11.8.0", "12.4.1")
HOOKS = YAML(typ="safe").load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")


@pytest.fixture
def check(upgrader, repo):
    return lambda *options: upgrader("check", "--offline", "-C", repo.path, *options)


@pytest.fixture
def half_done(repo):
    repo.commit({"a b,c/Dockerfile": OLD})
    repo.write({"a b,c/Dockerfile": HALF_DONE})
    return repo


def test_text(check, half_done):
    result = check("--since", "HEAD")
    assert result.status == 1
    assert result.out.splitlines() == [
        "CUDA 11.8 is left behind: the change moves to 12.4.1.  [left-behind]",
        "  a b,c/Dockerfile:2  ENV CUDA_HOME=/usr/local/cuda-11.8",
        "    against a b,c/Dockerfile:1  FROM nvidia/cuda:12.4.1-devel-ubuntu22.04",
        "    → Write `CUDA_HOME=/usr/local/cuda-12.4`.",
        "",
        "1 finding; --fix corrects 1.",
        "To keep one of these lines, put '# upgrader: keep' on the line above.",
    ]


def test_json(check, half_done):
    assert check("--format", "json").json["findings"] == [
        {
            "path": "a b,c/Dockerfile",
            "line": 2,
            "code": "wrong-folder",
            "message": "This uses /usr/local/cuda-11.8, but the image has CUDA 12.4.1.",
            "related": {"path": "a b,c/Dockerfile", "line": 1},
            "fix": "Write /usr/local/cuda-12.4.",
            "fixable": True,
        }
    ]


def test_an_annotation_is_one_line_with_escaped_properties(check, half_done):
    annotation, _summary = check("--format", "github").out.splitlines()
    assert annotation.startswith(
        "::error file=a b%2Cc/Dockerfile,line=2,title=upgrader%3A wrong-folder::This uses"
    )
    assert annotation.endswith("%0AWrite /usr/local/cuda-12.4.")


def test_sarif_has_both_places(check, half_done):
    (result,) = check("--format", "sarif").json["runs"][0]["results"]
    places = [each["physicalLocation"] for each in result["locations"] + result["relatedLocations"]]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("a%20b%2Cc/Dockerfile", 2),
        ("a%20b%2Cc/Dockerfile", 1),
    ]


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason=".ci/steps/sarif.sh brings the schema")
@pytest.mark.parametrize("options", [(), ("--ref", "HEAD")], ids=["findings", "none"])
def test_sarif_is_valid(check, half_done, options):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    log = check("--format", "sarif", *options).json
    assert [error.message for error in validator_for(schema)(schema).iter_errors(log)] == []


def test_fix_edits_once(check, half_done):
    result = check("--since", "HEAD", "--fix")
    assert (result.status, result.out.splitlines()[-1]) == (0, "Fixed 1. No findings.")
    assert half_done.read("a b,c/Dockerfile") == HALF_DONE.replace("11.8", "12.4")
    assert check("--since", "HEAD", "--fix").out == "No findings.\n"


def test_since_leaves_out_what_the_base_did_meanwhile(check, repo):
    repo.commit({"Dockerfile": HALF_DONE})
    repo.git("branch", "topic")
    repo.commit({"Dockerfile": HALF_DONE.replace("11.8", "12.4")})
    assert check("--ref", "topic", "--since", "main").status == 0
    assert check("--ref", "topic").status == 1


@cases(
    ("options", "advice"),
    {
        "an unknown ref": (("--since", "nowhere"), "fetch it"),
        "no shared history": (("--since", "unrelated"), "fetch-depth"),
        "a fix in a commit": (("--ref", "HEAD", "--fix"), "without --ref"),
    },
)
def test_bad_input(check, half_done, options, advice):
    half_done.git("branch", "unrelated", half_done.git("commit-tree", "HEAD^{tree}", "-m", "Other"))
    result = check(*options)
    assert result.status == 2
    assert advice in result.err


@pytest.mark.parametrize("hook", HOOKS, ids=lambda hook: hook["id"])
def test_hooks_work_from_the_first_commit_on(upgrader, repo, hook):
    command = (*shlex.split(hook["entry"])[1:], "-C", repo.path)
    repo.write({"Dockerfile": OLD})
    assert upgrader(*command).status == 0
    repo.commit({})
    repo.write({"Dockerfile": HALF_DONE})
    assert upgrader(*command).status == 1


def test_unknown_commits_are_looked_up_unless_offline(upgrader, repo, monkeypatch):
    sha = "1" * 40
    repo.commit({WORKFLOW: jobs(steps(f"- uses: a/b@{sha} # v2.0.0"))})
    tags = [
        {"name": "v1.0.0", "commit": {"sha": sha}},
        {"name": "v2.0.0", "commit": {"sha": "2" * 40}},
    ]
    with Site() as site:
        monkeypatch.setenv("GITHUB_API_URL", site.url)
        for path, body in {"tags": tags, "git/matching-refs/heads/v": [], "releases": []}.items():
            site.pages[f"/repos/a/b/{path}"] = Page(body)
        assert upgrader("check", "-C", repo.path, "--offline").status == 0
        assert site.seen == []
        assert "[sha-comment]" in upgrader("check", "-C", repo.path).out
        assert "upgrader plan a/b@v2.0.0" in upgrader("scan", "-C", repo.path).out
