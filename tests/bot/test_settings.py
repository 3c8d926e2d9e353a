"""Each setting, through the command."""

from tests.bot.support import BRANCH, RULE, SETTINGS, dockerfile, rule, writes
from tests.cases import cases

TEMPLATE = ".github/upgrades/templates/pull.md"


def test_labels_reviewers_and_assignees_are_given_once(run, project, hub):
    project.collaborators |= {"ana": "write", "bo": "write"}
    settings = "labels: [gpu, deps]\nreviewers: [gone, '@ana', acme/infra]\nassignees: bo"
    project.commit("main", {SETTINGS: settings})
    assert "could not ask gone for a review" in run().err
    pull = project.pulls[1]
    assert (pull.labels, pull.reviewers, pull.assignees) == (
        ["gpu", "deps"],
        ["ana", "acme/infra"],
        ["bo"],
    )
    pull.labels.remove("deps")
    run()
    assert writes(hub) == []


def test_one_pull_request_for_each_base(run, project):
    project.commit("release/1.x", {RULE: rule("12.6.3")})  # only the default branch's rules count
    project.commit("main", {SETTINGS: "base-branches: [main, release/1.x, gone]"})
    assert "no branch 'gone'" in run(status=2).err
    release = project.pulls[2]
    assert (release.branch, release.base) == ("upgrader/cuda--release/1.x", "release/1.x")
    assert project.read(release.head, "Dockerfile") == dockerfile("12.4.1")
    project.commit("main", {SETTINGS: None})
    run()
    assert [pull.state for pull in project.pulls.values()] == ["open", "closed"]


def test_the_limit_on_open_pull_requests(run, project):
    project.commit("main", {SETTINGS: "max-open: 1", ".github/upgrades/next.yml": rule("12.6.3")})
    assert "max-open" in run().out
    assert list(project.pulls) == [1]
    project.close(project.pulls[1])
    run()
    assert project.pulls[2].branch == "upgrader/next"


def test_commit_message_author_and_sign_off(run, project):
    commit = 'commit: {message: "ci({rule}): {title}", sign-off: yes, author: Bo <bo@example.com>}'
    project.commit("main", {SETTINGS: commit, RULE: rule(rest="title: Use {rule}")})
    run()
    shown = project.git("log", "-1", "--format=%an|%s|%(trailers:key=Signed-off-by)", BRANCH)
    assert shown == "Bo|ci(cuda): Use {rule}|Signed-off-by: Bo <bo@example.com>"


def test_verified_commits_keep_modes_and_stay_the_bots(run, project):
    project.commit("main", {SETTINGS: "commit: {verified: true}"})
    run()
    project.commit("main", {RULE: rule("12.6.3")})
    assert "rebuilt" in run().out
    assert project.heads[BRANCH] in project.signed
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.6.3")
    assert project.git("ls-tree", BRANCH, "ci/build.sh").startswith("100755")
    assert not project.git("for-each-ref", "refs/upgrader")


def test_a_template_can_extend_ours(run, project):
    own = '{% extends "default/pull.md" %}{% block summary %}{{ super() }}Ask @acme/gpu: {{ base }}{% endblock %}'
    project.commit("main", {TEMPLATE: b"\xef\xbb\xbf" + own.encode()})
    run()
    assert "Ask @acme/gpu: main" in project.pulls[1].body
    assert "\n**Upgrade CUDA" in project.pulls[1].body
    assert "What changed" in project.pulls[1].body


@cases(
    "template",
    {
        "it leaves the sandbox": "{{ plan.__class__.__mro__ }}",
        "bad syntax": "{% if %}",
        "an unknown value": "{{ plna }}",
    },
)
def test_a_bad_template_is_an_error_with_its_path(run, project, hub, template):
    project.commit("main", {TEMPLATE: template})
    assert TEMPLATE in run(status=2).err
    assert not project.pulls


@cases(
    ("text", "words"),
    {
        "a misspelt key": (
            "reruns: 1\nlabel: [a]",
            "2: unknown key 'label'. Did you mean 'labels'?",
        ),
        "a number out of range": ("reruns: 50", "from 0 to 5"),
        "two accounts without a comma": ("reviewers: ana bo", "is no account"),
        "braces without quotes": ("commit:\n  message: {title}", "in quotes"),
        "a label without the branch": ("backport: {label: backport}", "needs {branch} once"),
        "a password in an address": (
            "lookups: {nvidia: 'https://me:secret@example.com'}",
            "no password",
        ),
    },
)
def test_a_mistake_gives_file_and_line_and_writes_nothing(run, project, hub, text, words):
    project.commit("main", {SETTINGS: text})
    error = run(status=2).err
    assert error.startswith(f"error: {SETTINGS}:")
    assert words in error
    assert writes(hub) == []


@cases(
    ("branch", "title", "body", "linked"),
    {
        "Dependabot's": (
            "dependabot/docker/nvidia/cuda-12.4.1",
            "Bump nvidia/cuda from 11.8.0 to 12.4.1",
            "",
            True,
        ),
        "Renovate's group": (
            "renovate/all",
            "Update all",
            "| Package |\n| [nvidia/cuda](https://example.com) |",
            True,
        ),
        "a name that only starts alike": (
            "renovate/cuda-python-12.x",
            "Update dependency cuda-python to v12",
            "Needs cuda",
            False,
        ),
    },
)
def test_another_bots_pull_request_is_linked(run, project, branch, title, body, linked):
    project.commit(branch, {"other.txt": "theirs"})
    project.open_pull(branch, title=title, body=body, who="other[bot]")
    run()
    assert ("same toolkit: #1." in project.pulls[2].body) is linked


def test_a_cooldown_holds_back_a_release_that_the_bot_would_choose(run, project):
    project.commit("main", {SETTINGS: "cooldown: 9999w", RULE: rule("'>=12.4,<12.5'")})
    run()
    assert not project.pulls
    project.commit("main", {SETTINGS: "cooldown: 1h"})
    run()
    assert "12.4" in project.pulls[1].title
