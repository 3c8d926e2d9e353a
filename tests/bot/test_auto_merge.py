"""Auto-merge happens only on request, and only when nothing at all speaks against it."""

import pytest

from tests.bot.support import BRANCH, QUESTION, RULE, SETTINGS, rule, writes
from tests.cases import cases


@pytest.fixture
def green(project, pull):
    project.commit("main", {SETTINGS: "auto-merge: true"})
    project.ci.run(pull.head, {"build": "success"})
    return pull


def test_is_off_by_default(run, project, pull):
    project.ci.run(pull.head, {"build": "success"})
    run()
    assert pull.state == "open"


@cases(
    ("repository", "ruleset", "parents"),
    {
        "squash comes first": ({"merge", "squash"}, None, 1),
        "the repository allows only merges": ({"merge"}, None, 2),
        "a ruleset allows only merges": ({"merge", "squash"}, ["merge"], 2),
    },
)
def test_uses_an_allowed_method(run, project, green, repository, ruleset, parents):
    project.merge_methods, project.protection["main"].merge_methods = repository, ruleset
    assert "passed; merged" in run().out
    assert len(project.git("log", "-1", "--format=%P", "main").split()) == parents


def test_a_method_that_is_not_allowed_names_the_setting(run, project, green):
    project.commit("main", {SETTINGS: "auto-merge: true\nmerge-method: rebase"})
    project.merge_methods = {"squash"}
    assert "'merge-method'" in run(status=2).err


OBSTACLES = {
    "no checks yet": lambda project, _: project.ci.suites.clear(),
    "running": lambda project, pull: project.ci.status(pull.head, "jenkins", "pending"),
    "a draft": lambda project, pull: project.set_draft(pull, True),
    "needs a review": lambda project, _: setattr(project.protection["main"], "reviews", 1),
    "asked for changes": lambda _, pull: pull.reviews.update(ana="CHANGES_REQUESTED"),
    "other people's commits": lambda p, _: p.ci.run(p.commit(BRANCH, {"a": "a"}), {"a": "success"}),
    "rebuilt": lambda project, _: project.commit("main", {RULE: rule("12.6.3")}),
    "not worked out": lambda project, _: setattr(project, "knows_mergeability", False),
    "may yet appear": lambda project, _: project.hub.advance(minutes=-4),
}


@pytest.mark.parametrize("words", OBSTACLES)
def test_waits(run, project, green, words):
    OBSTACLES[words](project, green)
    assert words in run().out
    assert green.state == "open"


def test_waits_for_answers_even_if_a_person_marked_it_ready(run, project, green):
    project.commit("main", QUESTION)
    run()
    project.set_draft(green, False)
    assert "open questions" in run().out
    assert green.state == "open"


def test_never_merges_an_unverified_name(run, project, green):
    project.commit("main", {RULE: rule("19.9.1")})
    run()
    project.ci.run(green.head, {"build": "success"})
    assert "unverified" in run().out
    assert green.state == "open"


def test_never_merges_while_the_rule_is_broken(run, project, green):
    project.commit("main", {RULE: "upgrade: ["})
    run(status=2)
    assert green.state == "open"


def test_merges_after_the_review(run, project, green):
    project.protection["main"].reviews = 1
    run()
    green.reviews["ana"] = "APPROVED"
    run()
    assert green.state == "merged"


def test_a_forged_verdict_merges_nothing(run, project, green):
    project.ci.run(green.head, {"build": "failure"})
    run()
    green.comments[0].body = green.comments[0].body.replace('"failed"', '"passed"')
    run()
    assert green.state == "open"


def test_a_push_just_before_the_merge_stops_it(run, project, green, hub):
    def intercept(request, serve):
        if request.path.endswith("/merge"):
            project.commit(BRANCH, {"late.txt": "untested"})
        return serve()

    hub.intercept = intercept
    assert "changed during this run" in run().out
    assert green.state == "open"


def test_joins_the_merge_queue_once_and_respects_a_removal(run, project, green, hub):
    project.protection["main"].queue = True
    assert "queued" in run().out
    assert (green.queued, green.state) == (True, "open")
    run()
    assert writes(hub) == []
    green.queued = False
    project.event(green, "RemovedFromMergeQueueEvent")
    assert "taken out of the merge queue" in run().out
    assert not green.queued


def test_a_dry_run_does_not_merge(run, green, hub):
    run("--dry-run")
    assert writes(hub) == []
