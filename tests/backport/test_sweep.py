"""What the sweep takes for a request, and what it leaves alone."""

from tests.backport.support import LABEL, RELEASE, backports, merged, proposed, report
from tests.bot.support import SETTINGS, comment_on, writes
from tests.cases import cases
from tests.github.model import ACTIONS_BOT

FIX = {"fix.txt": "mended\n"}


def settings(project, text):
    project.commit("main", {SETTINGS: f"backport: {text}\n"})


def test_a_label_gives_a_pull_request_and_then_the_run_is_quiet(command, project, hub):
    pull = merged(project, FIX)
    command("run")
    (backport,) = backports(project)
    assert (backport.branch, backport.base) == (f"upgrader/backport-1--{RELEASE}", RELEASE)
    assert (backport.title, backport.draft) == (f"[{RELEASE}] Mend things", False)
    assert "#1 " in backport.body
    assert "picked: #2" in report(pull)
    assert "No checks yet" in comment_on(backport)
    command("run")
    assert writes(hub) == []
    assert len([request for request in hub.requests if request.is_api]) <= 3


def test_a_dry_run_writes_nothing(command, project, hub):
    merged(project, FIX)
    assert "+mended" in command("backport", "--dry-run").out
    assert writes(hub) == []


def test_old_labels_are_ignored_but_a_late_one_counts(command, project, hub):
    old, late = merged(project, FIX), merged(project, {"late.txt": "late\n"}, labels=())
    hub.advance(days=400)
    project.comment(old, "Thanks!")
    command("run")
    assert writes(hub) == []
    project.label(late, LABEL.upper())
    command("run")
    assert [project.files(each) for each in backports(project)] == [{"late.txt": "A"}]


@cases(
    ("branch", "title", "body"),
    {
        "backport-action's branch": ("backport-1-to-release/1.0", "Whatever", ""),
        "Mergify's branch": ("mergify/bp/release/1.0/pr-1", "Whatever", ""),
        "the number in the title": ("mine", "Mend things (#1)", ""),
        "the same title": ("mine", "[Backport release/1.0] Mend things", ""),
        "the number in the text": ("mine", "Whatever", "Manual backport of #1."),
    },
)
def test_anothers_backport_keeps_it_quiet(command, project, hub, branch, title, body):
    merged(project, FIX)
    project.commit(branch, {"fix.txt": "adapted\n"}, start=RELEASE)
    project.open_pull(branch, RELEASE, title, body)
    command("run")
    assert writes(hub) == []


def test_a_mere_mention_is_no_backport(command, project):
    merged(project, FIX)
    project.commit("backport-11-to-x", {"other.txt": "a\n"}, start=RELEASE)
    project.open_pull("backport-11-to-x", RELEASE, "Other (#11)", "Unrelated to #1.")
    command("run")
    assert len(backports(project)) == 1


@cases("content", {"the same content": "mended\n", "adapted content": "adapted\n"})
def test_a_backport_that_was_pushed_by_hand_keeps_it_quiet(command, project, hub, content):
    pull = merged(project, FIX)
    message = f"Mend\n\n(cherry picked from commit {pull.merge_commit})"
    project.commit(RELEASE, {"fix.txt": content}, message)
    hub.advance(days=2)
    command("run")
    assert writes(hub) == []


def test_only_someone_who_may_write_can_ask_by_comment(command, project, hub):
    pull = merged(project, FIX, labels=())
    project.collaborators["helper"] = "read"
    for who in ("stranger", "helper"):
        project.comment(pull, f"/backport {RELEASE}", who)
    project.comment(pull, f"You could write /backport {RELEASE}")
    command("run")
    assert writes(hub) == []
    project.comment(pull, f"/backport {RELEASE}\r\nPlease.")
    command("run")
    assert len(backports(project)) == 1


def test_another_tools_label_and_several_branches_in_one(command, project):
    settings(project, '{label: "needs backport to {branch}"}')
    project.set_branch("v2", project.heads[RELEASE])
    merged(project, FIX, labels=[f"needs backport to {RELEASE}, v2", "backport nowhere"])
    command("backport")
    assert {each.base for each in backports(project)} == {RELEASE, "v2"}


def test_a_target_must_exist_and_be_allowed_and_the_others_go_on(command, project, hub):
    settings(project, '{branches: ["release/*"]}')
    project.set_branch("stable", project.heads[RELEASE])
    labels = ["backport release/1.9", "backport stable", "backport --force", LABEL]
    pull = merged(project, FIX, labels=labels)
    command("run")
    assert [each.base for each in backports(project)] == [RELEASE]
    assert "no such branch" in report(pull)
    assert "does not allow it" in report(pull)
    project.set_branch("release/1.9", project.heads[RELEASE])
    command("run")
    assert len(backports(project)) == 2
    assert "picked: #2" in report(pull)


def test_a_run_is_capped_and_the_next_goes_on_in_merge_order(command, project):
    settings(project, "{limit: 2}")
    pulls = [proposed(project, {f"{name}.txt": "a\n"}) for name in "abc"]
    for pull in reversed(pulls):
        project.hub.advance(minutes=1)
        project.merge(pull)
    assert "1 more" in command("run").err
    assert [[*project.files(each)] for each in backports(project)] == [["c.txt"], ["b.txt"]]
    command("run")
    assert len(backports(project)) == 3


def test_a_forecast_becomes_the_result_in_the_same_comment(command, project, hub):
    pull = proposed(project, FIX)
    command("run")
    assert "will pick cleanly" in report(pull)
    assert backports(project) == []
    command("run")
    assert writes(hub) == []
    project.merge(pull)
    command("run")
    assert "picked: #2" in report(pull)


def test_a_forecast_follows_the_head_and_goes_with_the_label(command, project):
    project.commit(RELEASE, {"train.py": "RATE = 2\n"})
    pull = proposed(project, FIX)
    command("run")
    project.commit(pull.branch, {"train.py": "RATE = 3\n"})
    command("run")
    assert "will conflict" in report(pull)
    pull.labels.clear()
    command("run")
    assert pull.comments == []


def test_what_a_person_closed_stays_closed_until_they_ask_again(command, project, hub):
    pull = merged(project, FIX)
    command("run")
    project.close(backports(project)[0])
    pull.comments.clear()
    command("run")
    assert len(backports(project)) == 1
    assert "a person closed it" in report(pull)
    hub.advance(minutes=5)
    project.comment(pull, f"/backport {RELEASE}")
    command("run")
    assert [each.state for each in backports(project)] == ["closed", "open"]


def test_copying_labels_starts_no_backport_of_the_backport(command, project):
    settings(project, "{copy: [labels, reviewers, milestone]}")
    project.collaborators["reviewer"] = "write"
    merged(project, FIX, labels=[LABEL, "bug"], reviewers=["reviewer"], milestone=3)
    command("run")
    (backport,) = backports(project)
    assert (backport.labels, backport.reviewers, backport.milestone) == (["bug"], ["reviewer"], 3)
    project.label(backport, LABEL)
    project.merge(backport)
    command("run")
    assert len(backports(project)) == 1
    assert "against that branch already" in report(backport)


def test_a_refused_workflow_says_which_permission_and_is_tried_again(
    command, project, hub, monkeypatch
):
    project.commit(RELEASE, {".github/workflows/ci.yml": "on: push\n\n\n\njobs: {}\n"})
    project.commit("main", {".github/workflows/ci.yml": "on: push\n\n\n\njobs: {} # main\n"})
    first = merged(project, {".github/workflows/ci.yml": "on: fork\n\n\n\njobs: {} # main\n"})
    merged(project, FIX)
    with monkeypatch.context() as patch:
        patch.setenv("GITHUB_TOKEN", hub.add_token(ACTIONS_BOT).value)
        assert "Workflows: write" in command("run", status=2).err
    assert "Workflows: write" in report(first)
    assert len(backports(project)) == 1
    command("run")
    assert len(backports(project)) == 2


def test_a_run_that_died_after_the_push_is_finished_by_the_next(command, project, hub, monkeypatch):
    merged(project, FIX)
    with monkeypatch.context() as patch:
        patch.setenv("GITHUB_TOKEN", hub.add_token("upgrader[bot]", pull_requests="read").value)
        command("run", status=2)
    pushed = project.heads[f"upgrader/backport-1--{RELEASE}"]
    command("run")
    assert [each.head for each in backports(project)] == [pushed]


def test_a_persons_branch_of_that_name_is_kept(command, project):
    merged(project, FIX)
    branch = f"upgrader/backport-1--{RELEASE}"
    head = project.commit(branch, {"mine.txt": "mine\n"}, start=RELEASE)
    assert "other people's commits" in command("backport").out
    assert project.heads[branch] == head


def test_another_tools_backport_that_copies_our_marker_is_still_theirs(command, project):
    command("run", "cuda@12.4")
    original = project.pulls[1]
    project.merge(original)
    project.label(original, LABEL)
    project.commit("backport-1-to-release", {"Dockerfile": "FROM theirs\n"}, start=RELEASE)
    project.open_pull("backport-1-to-release", RELEASE, body=original.body, who=ACTIONS_BOT)
    command("backport")
    assert not backports(project)
