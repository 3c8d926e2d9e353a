"""Pins by commit outside `uses:`, whose version is in a comment."""

import pytest

from tests.cases import cases
from tests.planning import upgrade
from upgrader.catalog.queries import Query, Source

OLD, NEW, OTHER = "a1" * 20, "b2" * 20, "c3" * 20
HOOKS = ".pre-commit-config.yaml"
FROZEN = "repos:\n- repo: https://github.com/acme/widget\n  rev: {0}  # frozen: v{1}\n"
FETCHED = "FetchContent_Declare(widget\n  GIT_REPOSITORY {2}\n  GIT_TAG {0} # v{1}\n)\n"
PLACES = [
    pytest.param(HOOKS, FROZEN, id="pre-commit"),
    pytest.param("CMakeLists.txt", FETCHED, id="CMake"),
    pytest.param("build.sh", "git clone {2} && git -C src checkout {0} # v{1}\n", id="checkout"),
    pytest.param("requirements.txt", "# {1}\nwidget @ git+{2}@{0}\n", id="pip, comment above"),
]
URL = "https://github.com/acme/widget.git"


def tags(commits):
    return {Query(Source.ACTION_TAGS, "acme/widget"): {"tags": commits}}


@cases("name", {"a plain name": "widget", "owner and name": "acme/widget"})
@cases("prefix", {"tags with v": "v", "bare tags": "", "tags with a prefix": "release-"})
@pytest.mark.parametrize(("path", "text"), PLACES)
def test_commit_and_comment_move_together(path, text, prefix, name):
    known = tags({f"{prefix}1.2.0": OLD, f"{prefix}1.3.0": NEW, "docs-1.3.0": OTHER})
    outcome = upgrade({path: text.format(OLD, "1.2.0", URL)}, f"{name}@1.3.0", known)
    assert (outcome.files[path], outcome.asked) == (text.format(NEW, "1.3.0", URL), [])


@pytest.mark.parametrize(
    ("known", "code"),
    [
        pytest.param(None, "unknown-release", id="no look-up"),
        pytest.param(tags({"v1.2.0": OLD}), "never-published", id="no such tag"),
        pytest.param(tags({"v1.2.0": OTHER, "v1.3.0": NEW}), "unknown-commit", id="comment lies"),
    ],
)
@pytest.mark.parametrize(("path", "text"), PLACES)
def test_an_unknown_commit_is_a_question(path, text, known, code):
    plan = upgrade({path: text.format(OLD, "1.2.0", URL)}, "widget@1.3.0", known).plan
    assert (plan.changes, [(q.code, q.proposal) for q in plan.questions]) == ((), [(code, ())])


def test_githubs_tags_do_not_speak_for_another_host():
    text = FETCHED.format(OLD, "1.2.0", "https://gitlab.com/acme/widget.git")
    outcome = upgrade(
        {"CMakeLists.txt": text}, "widget@1.3.0", tags({"v1.2.0": OLD, "v1.3.0": NEW})
    )
    assert outcome.asked == [("unknown-release", 3)]


def test_the_rule_may_give_the_commit():
    rule = f"upgrade: {{widget: 1.3.0}}\nalso: [{{replace: {OLD}, with: {NEW}}}]"
    outcome = upgrade({HOOKS: FROZEN.format(OLD, "1.2.0")}, rule)
    assert (outcome.files[HOOKS], outcome.asked) == (FROZEN.format(NEW, "1.3.0"), [])


def test_another_repositorys_commit_is_not_touched():
    plan = upgrade({HOOKS: FROZEN.format(OLD, "1.2.0")}, "gadget@1.2.0..1.3.0").plan
    assert (plan.changes, plan.questions) == ((), [])
