import pytest

from tests.bot.support import FILES, RULE, SETTINGS, rule, writes
from tests.cases import cases
from tests.github.model import ACTIONS_BOT
from tests.setup.support import ACTION, BOT, CHECK, PROJECT

EDITS_WORKFLOWS = PROJECT | {".github/upgrades/checkout.yml": "upgrade: {actions/checkout: v4}\n"}


@pytest.fixture
def project(hub):
    return hub.create("acme/trainer", FILES)


@pytest.fixture
def doctor(upgrader, hub, project):
    """What it says at a level, as one text. It must never write."""

    def command(level="problem"):
        result = upgrader("doctor", "--offline", "--repo", project.name, "--format", "json")
        remarks = result.json["remarks"]
        assert result.status == any(each["level"] == "problem" for each in remarks)
        assert (writes(hub), list(project.heads.keys() - {"upgrader"})) == ([], ["main"])
        return "\n".join(f"{r['subject']}: {r['text']}" for r in remarks if r["level"] == level)

    return command


@pytest.fixture
def token(hub, monkeypatch):
    def use(login, **permissions):
        monkeypatch.setenv("GITHUB_TOKEN", (made := hub.add_token(login, **permissions)).value)
        return made

    return use


def test_a_sound_set_up(doctor):
    assert not doctor()
    assert "rule cuda: it changes 2 files on main." in doctor("ok")
    assert "'pull-requests: write'" in doctor("unknown")
    assert "upgrader init" in doctor("warning")


def test_every_bad_rule_and_missing_branch_is_named(doctor, project):
    project.set_branch("upgrader", project.heads["main"])
    files = {
        RULE: rule(rest="backport: [v1.x]\n"),
        ".github/upgrades/bad.yml": "upgrad: {cuda: 1}",
    }
    project.commit("main", files | {SETTINGS: "base-branches: [main, next]\n"})
    for words in ("bad.yml:1: unknown key", "no branch 'v1.x'", "no branch 'next'", "Rename"):
        assert words in doctor()


def test_bad_settings_do_not_hide_a_bad_token(doctor, project, token):
    project.commit("main", {SETTINGS: "lables: []\n"})
    token("upgrader[bot]", contents="read")
    assert "Did you mean 'labels'" in (said := doctor())
    assert "'contents: write'" in said


def test_the_jobs_own_token(doctor, project, token):
    project.commit("main", EDITS_WORKFLOWS)
    token(ACTIONS_BOT, checks=None)
    assert "workflows are edited by checkout" in doctor()
    assert "Give it 'checks: read'" in doctor("warning")
    assert "only an admin can see" in doctor("unknown")


def test_a_classic_token_shows_its_scopes(doctor, project, token):
    project.commit("main", EDITS_WORKFLOWS)
    (classic := token("ana")).scopes = "repo"
    assert "'workflow' scope" in doctor()
    classic.scopes = "repo, workflow"
    assert not doctor()


def test_an_app_shows_its_permissions(doctor, project, hub, app):
    project.commit("main", EDITS_WORKFLOWS | {SETTINGS: "dashboard: true\n"})
    hub.app_permissions = {"contents": "write", "pull_requests": "write"}
    assert "lacks 'issues: write'" in (said := doctor())
    assert "Workflows: write" in said
    hub.app_permissions |= {"issues": "write", "workflows": "write"}
    assert not doctor()


def test_repository_settings(doctor, project, token):
    settings = "{dashboard: true, auto-merge: true, merge-method: rebase}"
    project.commit("main", {SETTINGS: settings, BOT: "on: push\n"})
    token("ana", administration="read")
    project.archived, project.has_issues, project.actions_may_open_pulls = True, False, False
    project.merge_methods, project.workflow_state = {"squash"}, "disabled_inactivity"
    project.protection["upgrader/doctor"].restrictions = ["creation", "required_signatures"]
    problems, warnings = doctor(), doctor("warning")
    for words in ("archived", "method rebase", "disabled_inactivity", "signed commits"):
        assert words in problems
    for words in ("needs issues", "Allow GitHub Actions", "(creation)"):
        assert words in warnings


def test_a_wrong_token(doctor, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    assert "token is valid" in doctor()


def test_a_checkout_is_examined_before_it_is_pushed(upgrader, repo, project, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", project.name)
    repo.commit(PROJECT)
    upgrader("init", "--offline", "--action", ACTION, "-C", repo.path)
    out = upgrader("doctor", "--offline", "-C", repo.path).out
    assert "the set-up here differs from that on main" in out
    assert f"ok       workflow: {BOT} is there." in out

    repo.write({".github/workflows/new.yml": "name: GPU tests\non: push\n"})
    assert (
        "when these workflows end: GPU tests."
        in upgrader("doctor", "--offline", "-C", repo.path).out
    )


def test_without_github(upgrader, repo):
    repo.commit(FILES)
    result = upgrader("doctor", "--offline", "-C", repo.path)
    assert result.status == 0
    assert "unknown  GitHub: not examined" in result.out


@pytest.mark.parametrize("branch", ["main", "v1.x"])
@cases("ruleset", {"a ruleset": True, "branch protection": False})
def test_signed_commits_are_a_matter_of_the_base(upgrader, project, token, branch, ruleset):
    project.set_branch("v1.x", project.commit("main", {RULE: rule(rest="backport: [v1.x]\n")}))
    token("upgrader[bot]", administration="read")
    project.protection[branch].restrictions = ["required_signatures"] * ruleset
    project.protection[branch].signatures = not ruleset
    result = upgrader("doctor", "--offline", "--repo", project.name)
    assert (result.status, f"signed commits are required on {branch}." in result.out) == (1, True)
    project.commit("main", {SETTINGS: "commit: {verified: true}\n"})
    assert upgrader("doctor", "--offline", "--repo", project.name).status == 0


def test_github_does_not_sign_for_a_personal_token(doctor, project, token):
    project.commit("main", {SETTINGS: "commit: {verified: true}\n"})
    token("ana")
    assert "signs no commits for a personal token" in doctor()


def test_the_jobs_token_cannot_ask_a_team(doctor, project, token):
    project.commit("main", {SETTINGS: "reviewers: [ana, acme/gpu]\n"})
    assert "'Members: read'" in doctor("unknown")
    token(ACTIONS_BOT)
    assert "asking acme/gpu for a review" in doctor()


def test_an_app_needs_members_to_ask_a_team(doctor, project, hub, app):
    project.commit("main", {SETTINGS: "reviewers: [acme/gpu]\n"})
    hub.app_permissions = {"contents": "write", "pull_requests": "write"}
    assert "'Members: read'" in doctor()
    hub.app_permissions["members"] = "read"
    assert not doctor()


def test_a_merge_queue_needs_its_event(doctor, project):
    project.protection["main"].restrictions = ["merge_queue"]
    project.commit("main", {CHECK: "on: [pull_request]\n"})
    assert "Add 'merge_group:'" in doctor("warning")
    project.commit("main", {CHECK: "on:\n  pull_request:\n  merge_group:\n"})
    assert "merge_group" not in doctor("warning")


def test_a_placeholder_is_no_address(doctor, project):
    project.commit("main", {BOT: "on: push\njobs: {a: {steps: [{uses: OWNER/upgrader@REF}]}}\n"})
    assert "the placeholder OWNER/upgrader@REF" in doctor()


def test_enterprise_server_has_no_hosted_runners(upgrader, repo, monkeypatch):
    repo.commit(FILES)
    upgrader("init", "--offline", "--action", ACTION, "-C", repo.path)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.example.com")
    result = upgrader("doctor", "--offline", "-C", repo.path)
    assert (result.status, result.out.count("has no hosted runners")) == (1, 2)
    assert "actions/setup-python" in result.out


def test_an_older_workflow_that_hears_no_answers(doctor, project, upgrader, repo):
    upgrader("init", "--offline", "-C", repo.path, "--action", ACTION)
    project.commit("main", {BOT: repo.read(BOT)})
    assert "ticked boxes wait" not in doctor("warning")
    project.commit("main", {BOT: repo.read(BOT).replace(", edited]", "]")})
    assert "ticked boxes wait for the next scheduled run. To update" in doctor("warning")
