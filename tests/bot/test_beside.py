"""The bot goes on working on a branch that people have pushed to, and rewrites none of it."""

import pytest

from tests.bot.support import BRANCH, QUESTION, RULE, SETTINGS, comment_on, dockerfile, rule, writes
from tests.bot.test_answers import GPU, HAZARD
from tests.cases import cases


@pytest.fixture
def settle(run, project, hub):
    """Push a person's commit and run. It must still be there, and another run must be quiet."""

    def push(files):
        theirs = project.commit(BRANCH, files)
        run()
        assert project.git("merge-base", theirs, BRANCH) == theirs
        run()
        assert (writes(hub), sum(request.is_api for request in hub.requests)) == ([], 2)
        return theirs

    return push


def test_a_question_that_a_person_settles_is_dropped(project, asking, settle):
    theirs = settle({GPU: QUESTION[GPU].replace("cuda-11.8", "gpu")})
    assert (asking.head, asking.draft, "Needs a decision" in asking.body) == (theirs, False, False)


def test_a_hazard_stays_open_until_its_line_changes(run, project, settle):
    project.commit("main", HAZARD)
    run()
    settle({"notes.txt": "unrelated"})
    assert project.pulls[1].draft
    settle({"ci/arch.sh": project.read(BRANCH, "ci/arch.sh").replace("35", "80")})
    assert not project.pulls[1].draft


def test_a_rule_edited_on_the_branch_is_an_answer_also_if_repeated_on_main(
    run, project, asking, settle
):
    edited = {RULE: rule(rest=f"keep: [{GPU}]\nexclude: [ci/]\n")}
    settle(edited)
    assert (asking.draft, project.files(asking).keys()) == (False, {"Dockerfile", RULE})
    project.commit("main", edited)
    head = asking.head
    assert "held" not in run().out
    assert (asking.head, asking.draft) == (head, False)


def test_a_mistake_in_the_branchs_rule_is_named_until_it_is_mended(project, asking, settle):
    settle({RULE: rule(rest="kep: [a]\n")})
    assert f"{RULE}:3" in comment_on(asking, "note")
    settle({RULE: rule(rest=f"keep: [{GPU}]\n")})
    assert not any("upgrader:note" in each.body for each in asking.comments)


def test_further_edits_are_a_new_commit(project, pull, settle):
    theirs = settle({"Dockerfile.test": dockerfile("11.8.0")})
    assert project.git("rev-parse", f"{BRANCH}^") == theirs
    assert project.read(BRANCH, "Dockerfile.test") == dockerfile("12.4.1")


def test_an_edit_that_a_person_undoes_is_kept_so(run, project, pull, settle):
    settle({"Dockerfile": dockerfile("11.8.0")})
    assert project.files(pull).keys() == {"ci/build.sh", RULE}
    project.merge(pull)
    assert "nothing to do" in run().out


def test_a_version_that_a_person_chose_is_not_moved(run, project, settle):
    project.commit("main", {RULE: "upgrade: {cuda: 12.4.1}\n"})
    run()
    settle({"Dockerfile": dockerfile("12.1.1")})
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.1.1")
    assert "cuda-12.4" in project.read(BRANCH, "ci/build.sh")


def test_commands_work_beside_a_persons_adjacent_line(project, asking, settle, say):
    settle({"Dockerfile": dockerfile("12.4.1", "RUN make")})
    say(asking, "/upgrader to 12.6.3\n/upgrader use gpu")
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.6.3", "RUN make")
    assert ("[self-hosted, gpu]" in project.read(BRANCH, GPU), asking.draft) == (True, False)


def test_a_conflict_is_told_and_rebase_merges(run, project, pull, settle, say):
    theirs = settle({"README.md": "Ours\n"})
    project.commit("main", {"README.md": "Theirs\n"})
    assert "conflicts with `main` in `README.md`" in say(pull, "/upgrader rebase")
    assert ("`README.md`" in comment_on(pull, "note"), pull.head) == (True, theirs)
    project.commit("main", {"README.md": "A trainer.\n", "new.txt": "new"})
    say(pull, "/upgrader rebase")
    assert project.git("log", "-1", "--format=%P", BRANCH) == f"{theirs} {project.heads['main']}"
    assert not any("upgrader:note" in each.body for each in pull.comments)


@pytest.mark.parametrize("method", ["merge", "rebase"])
@pytest.mark.parametrize("then", ["merged", "rebuilt"])
def test_update_branch_is_no_persons_change(run, project, pull, method, then):
    for number in range(2):
        project.commit("main", {SETTINGS: "auto-merge: true", "a.txt": str(number)})
        project.update_branch(pull, method)
    project.ci.run(pull.head, {"build": "success"})
    if then == "rebuilt":
        project.commit("main", {RULE: rule("12.6.3")})
    assert then in run().out


def test_a_merge_that_holds_a_persons_change_is_theirs(run, project, pull):
    base = project.commit("main", {RULE: rule("12.6.3")})
    tree = project.tree_with(
        project.merged_tree(base, pull.head), [("100644", project.blob(b"x"), "x")]
    )
    project.set_branch(BRANCH, project.commit_tree(tree, [pull.head, base], "Merge branch 'main'"))
    run()
    assert project.read(BRANCH, "x") == "x"
    assert project.read(BRANCH, "Dockerfile") == dockerfile("12.6.3")


@cases("has_persons_commit", {"only the bot's commits": False, "with a person's commit": True})
def test_red_only_because_the_base_was(run, project, pull, hub, has_persons_commit):
    if has_persons_commit:
        project.commit(BRANCH, {"fix.txt": "fix"})
    head = pull.head
    for commit in (project.heads["main"], head):
        project.ci.run(commit, {"build": "failure"})
    run()
    run()
    assert sum(request.is_api for request in hub.requests) == 2
    mended = project.commit("main", {"mended.txt": "yes"})
    suite = project.ci.run(mended, {"build": "in_progress"})
    run()
    assert pull.head == head
    project.ci.finish(suite, {"build": "success"})
    run()
    assert project.read(pull.head, "mended.txt") == "yes"
    project.ci.run(head := pull.head, {"build": "failure"})
    run()
    project.ci.run(project.commit("main", {"more.txt": "yes"}), {"build": "success"})
    run()
    assert pull.head == head


def test_commits_on_top_of_peoples_are_signed_too(project, pull, settle, say):
    project.commit("main", {SETTINGS: "commit: {verified: true}"})
    settle({"Dockerfile.test": dockerfile("11.8.0")})
    added = pull.head
    say(pull, "/upgrader rebase")
    assert {added, pull.head} <= project.signed
    assert project.git("log", "-1", "--format=%P", BRANCH) == f"{added} {project.heads['main']}"


def test_a_file_saved_as_utf16_with_crlf(run, project, settle, say):
    def script(version, more=""):
        return f'$env:CUDA_PATH = "C:\\CUDA\\v{version}"\r\n{more}'.encode("utf-16")

    project.commit("main", {"env.ps1": script("11.8")})
    run()
    settle({"env.ps1": script("12.4", "nmake\r\n")})
    say(project.pulls[1], "/upgrader to 12.6.3")
    assert project.run("show", f"{BRANCH}:env.ps1").stdout == script("12.6", "nmake\r\n")
    say(project.pulls[1], "/upgrader keep env.ps1")
    assert project.run("show", f"{BRANCH}:env.ps1").stdout == script("11.8", "nmake\r\n")
