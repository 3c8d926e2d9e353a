"""Conflicts that remain, and changes that need earlier ones."""

import pytest

from tests.backport.support import RELEASE, backports, dockerfile, log, merged, report
from tests.bot.support import SETTINGS, writes
from tests.cases import cases


@pytest.fixture
def conflicting(project):
    project.commit(RELEASE, {"train.py": "RATE = 2\n"})
    return merged(project, {"train.py": "RATE = 3\n"})


def test_a_conflict_is_told_once_and_nothing_is_pushed(command, project, hub, conflicting):
    assert "train.py" in command("backport", status=1).out
    assert "`train.py`" in report(conflicting)
    assert f"git cherry-pick -x {conflicting.merge_commit}" in report(conflicting)
    assert not [name for name in project.heads if name.startswith("upgrader/")]
    first = conflicting.comments[0].id
    command("run")
    assert writes(hub) == []
    project.commit(RELEASE, {"other.txt": "a\n"})
    command("run")
    assert [comment.id for comment in conflicting.comments] == [first]


def test_markers_are_pushed_only_on_request_as_a_draft(command, project, hub, conflicting):
    project.commit("main", {SETTINGS: "auto-merge: true\nbackport: {conflicts: draft}\n"})
    command("backport", status=1)
    (backport,) = backports(project)
    assert backport.draft
    assert "<<<<<<<" in project.read(backport.head, "train.py")
    assert "conflict markers" in backport.body
    project.set_draft(backport, False)
    project.ci.run(backport.head, {"build": "success"})
    hub.advance(hours=1)
    command("run")
    assert backport.state == "open"


def test_markers_do_not_stay_where_there_are_no_drafts(command, project, conflicting):
    project.commit("main", {SETTINGS: "backport: {conflicts: draft}\n"})
    project.has_drafts = False
    command("run")
    project.commit(RELEASE, {"other.txt": "a\n"})
    command("run")
    assert [each.state for each in backports(project)] == ["closed"]
    assert not [name for name in project.heads if name.startswith("upgrader/")]


def test_a_needed_change_is_named_and_its_arrival_is_noticed(command, project):
    first = merged(project, {"train.py": "RATE = 2\n"}, labels=())
    second = merged(project, {"train.py": "RATE = 3\n"})
    command("run")
    assert "It builds on #1" in report(second)
    assert f"upgrader backport 1 2 --to {RELEASE}" in report(second)
    command("backport", first.number, "--to", RELEASE)
    project.merge(backports(project)[0])
    command("run")
    assert project.read(backports(project)[1].head, "train.py") == "RATE = 3\n"


def test_a_clean_pick_of_half_an_upgrade_names_the_other_half(command, project):
    def install(major):
        return f"#!/bin/sh\napt-get install libcudnn{major}=${{CUDNN_VERSION}}-1+cuda10.2\n"

    def image(version):
        return f"FROM nvidia/cuda:10.2-devel-ubuntu18.04\nENV CUDNN_VERSION={version}\n"

    for branch in ("main", RELEASE):
        project.commit(branch, {"install.sh": install(7), "Dockerfile": image("7.6.5.32")})
    merged(project, {"Dockerfile": image("8.0.4.30")}, labels=())
    second = merged(project, {"install.sh": install(8)})
    command("run")
    assert "It builds on #1" in report(second)
    assert backports(project)[0].draft


def test_several_pull_requests_go_in_one_backport_in_merge_order(command, project, hub):
    pulls = [merged(project, {"train.py": f"RATE = {rate}\n"}) for rate in (2, 3)]
    command("backport", "2", "#1")
    (backport,) = backports(project)
    assert log(project, backport, "%s") == ["Mend things (#1)", "Mend things (#2)"]
    assert all("picked: #3" in report(pull) for pull in pulls)
    pulls[0].comments.clear()
    command("run")
    assert len(backports(project)) == 1


@cases("touched", {"only the bot's commits": False, "a person added to it": True})
def test_a_backport_that_comes_to_conflict_is_rebuilt_unless_a_person_added_to_it(
    command, project, touched
):
    merged(project, {"Dockerfile": dockerfile("12.4.1")})
    command("run")
    (backport,) = backports(project)
    if touched:
        project.commit(backport.branch, {"mine.txt": "mine\n"})
    project.commit(RELEASE, {"Dockerfile": dockerfile(packages="curl")})
    command("run")
    packages = "git" if touched else "curl"
    assert project.read(backport.head, "Dockerfile") == dockerfile("12.4.1", packages)
