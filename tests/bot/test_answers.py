"""Questions are answered on the pull request: by a box, a command, or an edit of the rule."""

import pytest

from tests.backport.support import backports
from tests.bot.support import (
    BRANCH,
    QUESTION,
    RULE,
    SETTINGS,
    comment_on,
    dockerfile,
    rule,
    tick,
    writes,
)
from tests.cases import cases

(GPU,) = QUESTION
LABELS = "runs-on: [self-hosted, cuda-11.8]"
KEPT = f'keep:\n  - {{path: {GPU}, text: "{LABELS}"}}\n'
HAZARD = {
    "ci/arch.sh": "#!/bin/sh\n/usr/local/cuda-11.8/bin/nvcc -gencode arch=compute_35,code=sm_35 a.cu\n"
}


def test_a_tick_is_recorded_on_the_branch_and_a_merge_makes_it_permanent(run, project, hub):
    commented = f"# For Hopper.\n{rule()}# More to come.\n"
    project.commit("main", QUESTION | {RULE: commented})
    run()
    pull = project.pulls[1]
    assert f"`{RULE}` on this branch" in pull.body
    tick(project, pull, "Keep it")
    run("--dry-run")
    assert writes(hub) == []
    run()
    assert project.read(BRANCH, RULE) == commented.replace("# More", f"{KEPT}# More")
    assert (pull.draft, "Needs a decision" in pull.body) == (False, False)
    run()
    assert writes(hub) == []
    project.merge(pull)
    assert "nothing to do" in run().out
    assert BRANCH not in project.heads


@pytest.mark.parametrize("how", ["box", "command"])
def test_a_hazard_is_accepted(run, project, say, how):
    project.commit("main", HAZARD)
    run()
    pull = project.pulls[1]
    assert "nothing to keep" in say(pull, "/upgrader keep")
    if how == "box":
        tick(project, pull, "Accept the hazard")
        run()
    else:
        say(pull, "/upgrader accept")
    assert project.read(BRANCH, RULE) == rule(rest="accept:\n  - architecture\n")
    assert not pull.draft


@cases(("label", "version"), {"kept again": ("Keep it", "11.8"), "changed": ("Change it", "12.4")})
def test_a_kept_line_that_has_changed_is_asked_about_again(run, project, label, version):
    keep = "keep: [{path: ci/build.sh, text: export CUDA_PATH=/usr/local/cuda-11.8}]\n"
    project.commit("main", {RULE: rule(rest=keep)})
    run()
    pull = project.pulls[1]
    assert (pull.draft, list(project.files(pull))) == (True, ["Dockerfile"])
    tick(project, pull, label)
    run()
    assert not pull.draft
    assert f"cuda-{version}" in project.read(BRANCH, "ci/build.sh")


def test_two_boxes_of_one_question(run, project):
    project.commit("main", HAZARD)
    run()
    pull = project.pulls[1]
    for label in ("Accept the hazard", "Keep the old"):
        tick(project, pull, label)
    run()
    assert "are both ticked" in pull.comments[-1].body
    assert (pull.draft, "[x]" in pull.body) == (True, False)


@cases(
    ("value", "label"),
    {
        "a version replaces the version": ("12.4", "cuda-12.4"),
        "a name replaces the whole name": ("`gpu-large`", "gpu-large"),
        "with a place": (f"big at {GPU}:4", "big"),
    },
)
def test_use_writes_the_value_only_where_it_was_asked_for(project, asking, say, value, label):
    assert f"Recorded in `{RULE}`" in say(asking, f"/upgrader use {value}")
    assert f"[self-hosted, {label}]" in project.read(BRANCH, GPU)
    assert "/usr/local/cuda-12.4\n" in project.read(BRANCH, "ci/build.sh")
    assert not asking.draft


def test_a_value_is_data(project, pull, say):
    value = 'RUN echo "a": {b} $(id) @ana \\n #c'
    say(pull, f"/upgrader use {value} for COPY . /src")
    assert value in project.read(BRANCH, "Dockerfile")


def test_keep_undoes_an_edit(project, pull, say):
    say(pull, "Not that one.\r\n/upgrader keep ci/build.sh:2\r\n")
    assert project.files(pull).keys() == {"Dockerfile", RULE}


def test_to_changes_the_target_and_a_close_then_declines_the_rule(run, project, pull, say):
    say(pull, "/upgrader to 12.6.3")
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.6.3")
    assert project.read(BRANCH, RULE) == rule('"12.6.3"')
    assert "12.6.3" in pull.title
    project.close(pull)
    assert "closed by a person" in run().out


@cases(
    ("text", "words"),
    {
        "no verb": ("/upgrader", "| `/upgrader rebase` |"),
        "help in capitals": ("/Upgrader HELP", "| `/upgrader rebase` |"),
        "an unknown verb": ("/upgrader merge it @ana", "does not know that command"),
        "a target that is no version": ("/upgrader to soon", "'soon' is no version"),
        "the version in use": ("/upgrader to 11.8", "no edit to make"),
        "a toolkit that the rule lacks": ("/upgrader to 3.12 for python", "name one of cuda"),
        "a place without a question": (
            "/upgrader keep nowhere.txt",
            f"Questions are open at `{GPU}:4`",
        ),
        "a text that no file holds": (
            "/upgrader use a for nothing-like-it",
            "no file that the rule may edit",
        ),
        "the second of two commands fails": (
            "/upgrader keep\n/upgrader accept",
            "nothing to accept",
        ),
    },
)
def test_what_cannot_be_done_gets_one_reply_and_changes_nothing(asking, say, text, words):
    head = asking.head
    assert words in say(asking, text)
    assert (asking.head, asking.draft) == (head, True)


@cases(
    "text",
    {
        "a quotation": "> /upgrader keep",
        "a code block": "```\n/upgrader keep\n```",
        "a path": "/upgrader/x",
    },
)
def test_a_quoted_command_is_none(run, project, asking, hub, text):
    project.comment(asking, text)
    run()
    assert writes(hub) == []


@pytest.mark.parametrize("role", ["read", "triage"])
def test_only_people_with_write_access_are_obeyed(run, project, asking, say, role):
    project.collaborators["ana"], head = role, asking.head
    for verb in ("keep", "recreate", "ignore always"):
        assert "Only people with write access" in say(asking, f"/upgrader {verb}", "ana")
    tick(project, asking, "Keep it", "ana")
    project.edit(asking, f"A maintainer's note.\n\n{asking.body}")
    run()
    assert "can answer by ticking a box" in asking.comments[-1].body
    assert (asking.head, asking.state, "[x]" in asking.body) == (head, "open", False)


def test_a_tick_counts_after_another_app_has_edited_the_text(run, project, asking):
    project.edit(asking, f"{asking.body}\n\nA summary.", "reviewer[bot]")
    tick(project, asking, "Keep it")
    run()
    assert not asking.draft


def test_a_tick_during_a_run_is_not_lost(run, project, asking, hub):
    def tick_at_the_push(request, serve):
        if request.path.endswith("/git-receive-pack") and "[x]" not in asking.body:
            tick(project, asking, "Keep it")
        return serve()

    project.commit("main", {RULE: rule("12.4.0")})
    hub.intercept = tick_at_the_push
    run()
    hub.intercept = lambda request, serve: serve()
    run()
    assert not asking.draft


def test_deleting_a_reply_repeats_nothing(run, project, pull, say):
    say(pull, "/upgrader recreate")
    pull.comments.pop()
    theirs = project.commit(BRANCH, {"fix.txt": "fix"})
    run()
    assert pull.head == theirs
    assert not any("reply-" in each.body for each in pull.comments)


def test_recreate_discards_commits_and_answers_but_none_pushed_since(run, project, asking, say):
    say(asking, "/upgrader keep")
    project.comment(asking, "/upgrader recreate")
    project.hub.advance(minutes=1)
    theirs = project.commit(BRANCH, {"fix.txt": "fix"})
    run()
    assert (asking.head, "pushed since" in asking.comments[-1].body) == (theirs, True)
    say(asking, "/upgrader recreate")
    assert (project.files(asking).keys(), asking.draft) == ({"Dockerfile", "ci/build.sh"}, True)


def test_rebase(project, pull, say):
    project.commit("main", {"new.txt": "new"})
    assert "up to date" in say(pull, "/upgrader rebase")
    assert project.git("rev-parse", f"{BRANCH}^") == project.heads["main"]


def test_answers_survive_a_rebuild_and_an_edit_of_the_rule_on_the_base(run, project, asking, say):
    say(asking, "/upgrader keep")
    project.commit("main", {RULE: rule("12.6.3", "title: Hopper\n")})
    run()
    assert project.read(BRANCH, RULE) == rule("12.6.3", f"title: Hopper\n{KEPT}")
    project.commit("main", {RULE: project.read(BRANCH, RULE)})
    run()
    assert (RULE in project.files(asking), asking.draft) == (False, False)


def test_an_answer_about_a_line_that_is_gone_is_dropped(run, project, asking, say):
    say(asking, "/upgrader keep")
    project.commit("main", {GPU: None})
    run()
    assert project.files(asking).keys() == {"Dockerfile", "ci/build.sh"}


def test_an_upgrade_without_a_rule_file_gets_one(run, project, say):
    project.commit("main", QUESTION | {RULE: None})
    run("cuda@11.8..12.4.1")
    pull = project.pulls[1]
    say(pull, "/upgrader keep")
    text = project.read(pull.head, ".github/upgrades/cuda-12.4.1.yml")
    assert (text, pull.draft) == (rule('"12.4.1"').replace("11.8", '"11.8"') + KEPT, False)
    project.merge(pull)
    assert "nothing to do" in run().out


def test_an_answer_on_another_base_is_permanent_too(run, project, say):
    project.commit("main", QUESTION | {SETTINGS: "base-branches: [v1]"})
    project.commit("v1", {RULE: rule(rest="also: {replace: make, with: stale}\n")})
    run()
    say(project.pulls[1], "/upgrader keep")
    project.merge(project.pulls[1])
    assert "nothing to do" in run().out
    assert "stale" not in project.read("v1", "ci/build.sh")


def test_a_backport_takes_the_answers_but_not_the_rules_file(run, project, say):
    project.commit("main", QUESTION)
    project.commit("v1", {RULE: None})
    project.commit("main", {RULE: rule(rest="backport: [v1]\n")})
    run()
    say(project.pulls[1], "/upgrader keep")
    project.merge(project.pulls[1])
    run()
    (backport,) = backports(project)
    assert (project.files(backport).keys(), backport.draft) == (
        {"Dockerfile", "ci/build.sh"},
        False,
    )
    assert "only `/upgrader rebase`" in say(backport, "/upgrader keep")
    project.commit("v1", {"new.txt": "new"})
    say(backport, "/upgrader rebase")
    assert project.read(backport.head, "new.txt") == "new"


def test_a_broken_rule_is_named_in_the_reply(run, project, pull):
    project.commit("main", {RULE: "upgrad: {cuda: 12.4}"})
    comment = project.comment(pull, "/upgrader rebase")
    run(status=2)
    assert f"{RULE}:1" in comment_on(pull, f"reply-{comment.id}")


@pytest.mark.parametrize("how", ["box", "command", "box beside a person"])
def test_the_proposed_edit_is_made(run, project, asking, say, how):
    if how.endswith("person"):
        project.commit(BRANCH, {"notes.txt": "mine"})
        run()
    if how == "command":
        say(asking, "/upgrader change")
    else:
        tick(project, asking, "Change it to `runs-on: [self-hosted, cuda-12.4]`")
        run()
    assert "[self-hosted, cuda-12.4]" in project.read(BRANCH, GPU)
    assert project.read(BRANCH, RULE) == rule(rest=KEPT.replace("keep", "change"))
    assert not asking.draft


@pytest.mark.parametrize("how", ["box", "command", "box beside a person"])
def test_the_stack_is_carried(run, project, say, how):
    install = "RUN pip install torch==2.1.0 --index-url https://download.pytorch.org/whl/cu118"
    project.commit("main", {"Dockerfile": dockerfile("11.8.0", install)})
    run()
    pull = project.pulls[1]
    if how.endswith("person"):
        project.commit(BRANCH, {"notes.txt": "mine"})
        run()
    if how == "command":
        say(pull, "/upgrader carry")
    else:
        tick(project, pull, "Also move to")
        run()
    assert install.replace("2.1.0", "2.4.1").replace("118", "124") in project.read(
        BRANCH, "Dockerfile"
    )
    assert (project.read(BRANCH, RULE), pull.draft) == (rule(rest="carry: true\n"), False)
    run()
    assert writes(project.hub) == []
