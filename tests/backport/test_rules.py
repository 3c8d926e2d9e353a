"""A rule's pull request is backported as a rule."""

import pytest

from tests.backport.support import FILES, LABEL, RELEASE, backports, dockerfile, log, report
from tests.bot.support import QUESTION, RULE, SETTINGS, rule
from tests.cases import cases

LISTED = f"backport: [{RELEASE}]\n"


@pytest.fixture
def upgrade(command, project):
    """Open the rule's pull request, merge it, and run again."""

    def run(text, extra=None):
        project.commit("main", {RULE: text})
        command("run")
        pull = project.pulls[1]
        if extra:
            project.commit(pull.branch, extra)
        if "backport" not in text:
            project.label(pull, LABEL)
        project.merge(pull)
        command("run")
        return pull

    return run


def test_a_clean_pick_is_finished_and_starts_no_further_backport(command, project, upgrade):
    project.commit(RELEASE, {"Dockerfile.old": dockerfile()})
    upgrade(rule(rest=LISTED))
    (backport,) = backports(project)
    assert set(project.files(backport)) == {"Dockerfile", "Dockerfile.old", "ci/build.sh"}
    assert len(log(project, backport, "%s")) == 2
    assert "Dockerfile.old:1" in backport.body
    project.merge(backport)
    command("run")
    assert len(project.pulls) == 2


def test_on_a_conflict_the_rule_is_applied_and_a_persons_fix_comes_along(project, upgrade):
    project.commit(RELEASE, {"Dockerfile": dockerfile(packages="curl")})
    pull = upgrade(rule(), {"train.py": "RATE = 2\n"})
    (backport,) = backports(project)
    assert project.read(backport.head, "Dockerfile") == dockerfile("12.4.1", "curl")
    assert project.read(backport.head, "train.py") == "RATE = 2\n"
    assert "made again" in report(pull)


@pytest.mark.parametrize("text", [rule(), "upgrade: {cuda: 12.4.1}\n"], ids=["from", "no from"])
def test_a_branch_on_another_series_is_asked_about(project, upgrade, text):
    project.commit(RELEASE, {"Dockerfile": dockerfile("11.7.1")})
    pull = upgrade(text)
    assert backports(project) == []
    assert "Which version should" in report(pull)


def test_a_rule_without_from_does_not_reach_a_series_that_only_the_branch_has(project, upgrade):
    project.commit(RELEASE, {"Dockerfile.old": dockerfile("11.7.1")})
    assert "Dockerfile.old:1" in report(upgrade("upgrade: {cuda: 12.4.1}\n"))
    assert backports(project) == []


@cases("start", {"the same version as main": "11.8.0", "an older series": "11.7.1"})
def test_a_branch_can_have_a_target_of_its_own(project, upgrade, start):
    project.commit(RELEASE, {"Dockerfile": dockerfile(start)})
    upgrade(rule(rest=f"backport:\n- {{branch: {RELEASE}, upgrade: {{cuda: 12.1.1}}}}\n"))
    (backport,) = backports(project)
    assert project.read(backport.head, "Dockerfile") == dockerfile("12.1.1")
    assert "cuda-12.1\n" in project.read(backport.head, "ci/build.sh")
    assert backport.title == f"[{RELEASE}] Upgrade CUDA to 12.1.1"
    assert log(project, backport, "%s") == ["Upgrade CUDA to 12.1.1"]


def test_a_persons_edits_do_not_bring_the_other_target_along(project, upgrade):
    own = f"backport:\n- {{branch: {RELEASE}, upgrade: {{cuda: 12.1.1}}}}\n"
    upgrade(rule(rest=own), {"train.py": "CUDA = '12.4'\n"})
    (backport,) = backports(project)
    assert "train.py" not in project.files(backport)
    assert (backport.draft, "`train.py`" in backport.body) == (True, True)


def test_a_clean_pick_does_not_override_the_rules_where(project, upgrade):
    def image(cuda, cudnn):
        return f"FROM nvidia/cuda:{cuda}-devel-ubuntu18.04\n\n\nENV CUDNN_VERSION={cudnn}\n"

    for branch, cuda in (("main", "10.2"), (RELEASE, "10.1")):
        project.commit(branch, {"Dockerfile": image(cuda, "7.6.5.32")})
    pull = upgrade("upgrade: {cudnn: {from: 7, to: 8.0.4.30}}\nwhere: {cuda: 10.2}\n")
    assert backports(project) == []
    assert "the rule does not move `ENV CUDNN_VERSION=7.6.5.32` here" in report(pull)


def test_a_tag_that_was_never_published_is_not_written(project, upgrade):
    def image(system):
        return f"ARG CUDA_VERSION=11.8.0\n\n\nFROM nvidia/cuda:${{CUDA_VERSION}}-devel-{system}\n"

    for branch, system in (("main", "ubuntu22.04"), (RELEASE, "ubuntu18.04")):
        project.commit(branch, {"Dockerfile": image(system)})
    pull = upgrade(rule())
    assert not backports(project)  # the script's path alone would be half an upgrade
    assert "There is no image nvidia/cuda:" in report(pull)
    assert "does not move" not in report(pull)


def test_a_question_on_the_branch_makes_a_draft(project, upgrade):
    project.commit(RELEASE, QUESTION)
    upgrade(rule())
    (backport,) = backports(project)
    assert backport.draft
    assert "gpu.yml:4" in backport.body


def test_the_run_that_merges_also_backports_and_the_backport_merges_too(command, project, hub):
    project.commit("main", {RULE: rule(rest=LISTED), SETTINGS: "auto-merge: true\n"})
    command("run")
    for number in (1, 2):
        project.ci.run(project.pulls[number].head, {"build": "success"})
        hub.advance(hours=1)
        command("run")
    assert project.read(RELEASE, "Dockerfile") == dockerfile("12.4.1")


def test_a_local_run_backports_what_was_merged(upgrader, repo):
    repo.commit(FILES | {RULE: rule(rest="backport: [release]\n")})
    repo.git("switch", "--quiet", "--create", "release")
    repo.commit({"Dockerfile.old": dockerfile()})
    repo.git("switch", "--quiet", "main")
    run = ("run", "--local", "--offline", "--format", "json", "-C", repo.path)
    assert upgrader(*run).json["backports"] == []
    repo.git("merge", "--quiet", "upgrader/cuda")
    branch = upgrader(*run).json["backports"][0]["pull"]["branch"]
    assert repo.git("show", f"{branch}:Dockerfile.old") == dockerfile("12.4.1").strip()
    head = repo.git("rev-parse", branch)
    upgrader(*run)
    assert repo.git("rev-parse", branch) == head
