"""A standing rule, which keeps the supported versions of a toolkit current."""

import json
import random
from datetime import date

import pytest

from tests.cases import cases
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.git.tree import MemoryTree
from upgrader.index.index import Index
from upgrader.index.project import Project
from upgrader.plan.planner import make_plan
from upgrader.plan.total import Total
from upgrader.rulebook.book import Rulebook
from upgrader.rulebook.rule import rule_data

CI, RULE = ".github/workflows/ci.yml", ".github/upgrades/window.yml"
MAINTAINED = "support: {python: maintained}"
# Python 3.13 came out on 2024-10-07, the day on which 3.8 retired. 3.14 followed a year later.
DAY = "2025-01-15"


def matrix(*versions, key="python"):
    head = "on: push\njobs:\n  test:\n    strategy:\n      matrix:\n"
    return f"{head}        {key}: {json.dumps(versions)}\n"


def planned(files, rule, day=DAY, answers=None):
    tree = MemoryTree({path: text.encode() for path, text in (files | {RULE: rule}).items()})
    rulebook, catalog = Rulebook(tree), Catalog(answers or {}, date.fromisoformat(day))
    return make_plan(rulebook.rule("window"), Index(Project(tree, rulebook)), catalog)


def kept_current(files, rule, day=DAY, answers=None):
    """The plan and the files after it. A second run must change nothing."""
    plan = planned(files, rule, day, answers)
    tree = (
        Total()
        .followed_by(plan.changes)
        .over(MemoryTree({p: t.encode() for p, t in files.items()}))
    )
    after = {path: data.decode() for path, data in tree.read(tree.paths).items()}
    assert planned(after, rule, day, answers).changes == ()
    return plan, after


@pytest.mark.parametrize(
    ("support", "before", "after"),
    [
        pytest.param(
            "maintained",
            "3.8 3.9 3.10 3.11 3.12",
            "3.9 3.10 3.11 3.12 3.13",
            id="one comes, one goes",
        ),
        pytest.param("maintained", "3.12 3.13", "3.12 3.13", id="nothing older is added"),
        pytest.param("maintained", "3.12 3.13 3.14", "3.12 3.13 3.14", id="a preview stays"),
        pytest.param("maintained", "3.11 3.13", "3.11 3.12 3.13", id="a gap is filled"),
        pytest.param("maintained", "3.12", "3.12 3.13", id="a list of one"),
        pytest.param("{newest: 2}", "3.7 3.8", "3.12 3.13", id="all are replaced"),
        pytest.param("{newest: 2, within: '<3.13'}", "3.9 3.10", "3.11 3.12", id="within a range"),
        pytest.param("[3.8, 3.10]", "3.7 3.8 3.9", "3.8 3.10", id="as listed"),
        pytest.param("{within: '>=4'}", "3.7 3.8", "3.7 3.8", id="an empty window drops nothing"),
    ],
)
def test_a_list_follows_the_window(support, before, after):
    rule = f"support: {{python: {support}}}"
    plan, files = kept_current({CI: matrix(*before.split())}, rule)
    assert (files[CI], plan.questions) == (matrix(*after.split()), [])


@cases(
    ("day", "cooldown", "title"),
    {
        "before the release": ("2024-10-01", "0d", "Keep Python current"),
        "one released and one retired": ("2024-10-20", "0d", "Add Python 3.13, drop 3.8"),
        "the cooldown holds the new one back": ("2024-10-20", "30d", "Drop Python 3.8"),
        "two of each": ("2025-11-15", "0d", "Add Python 3.13 and 3.14, drop 3.8 and 3.9"),
    },
)
def test_the_day_decides(day, cooldown, title):
    files = {CI: matrix("3.8", "3.9", "3.10", "3.11", "3.12")}
    assert planned(files, f"{MAINTAINED}\ncooldown: {cooldown}", day).title == title


def test_only_long_term_releases():
    _, files = kept_current({CI: matrix("16", "18", "21", key="node")}, "support: {node: lts}")
    assert files[CI] == matrix("18", "20", "22", key="node")


def test_any_product_with_a_life_cycle():
    cycles = {"1.1": {"retired": True}, "1.2": {"retired": "2030-01-01"}, "1.3": {}}
    answers = {Query(Source.END_OF_LIFE, "widget"): {"releases": cycles}}
    before, rule = {CI: matrix("1.1", "1.2", key="widget")}, "support: {widget: maintained}"
    assert kept_current(before, rule, answers=answers)[1][CI] == matrix("1.2", "1.3", key="widget")
    assert planned(before, rule).needs_a_person


def test_a_list_that_skips_what_another_holds_is_not_filled():
    files = {
        CI: matrix("3.11", "3.12", "3.13"),
        ".github/workflows/mac.yml": matrix("3.11", "3.13"),
    }
    assert planned(files, MAINTAINED).changes == ()


def test_a_pin_elsewhere_does_not_count_as_support():
    files = {CI: matrix("3.11", "3.12"), "Dockerfile": "FROM python:3.13\n"}
    assert planned(files, MAINTAINED).title == "Add Python 3.13"


def test_a_place_is_reported_where_it_stands_before_any_step():
    rows = "".join(f'          - "3.{minor}"\n' for minor in range(8, 12))
    text = f"{matrix().removesuffix(' []' + chr(10))}\n{rows}  lint:\n    container: python:3.8\n"
    plan = planned({CI: text}, MAINTAINED)
    places = {(d.mention.line, d.excerpt) for d in plan.decisions}
    assert places == {(7, '- "3.8"'), (10, '- "3.11"'), (12, "container: python:3.8")}


def test_the_rules_reach_holds_for_each_step():
    files = {CI: matrix("3.8", "3.12"), "old/ci.yml": matrix("3.7", "3.8")}
    assert [c.path for c in planned(files, f"{MAINTAINED}\nexclude: [old/]").changes] == [CI]


def test_the_resolved_rule_gives_the_same_edits_years_later():
    files = {CI: matrix("3.8", "3.12")}
    plan = planned(files, MAINTAINED)
    assert (
        planned(files, json.dumps(rule_data(plan.resolved)), "2031-01-01").changes == plan.changes
    )


def test_any_lists_end_inside_the_window_and_then_stay():
    chance = random.Random(3)
    for _ in range(25):
        lists = [sorted(chance.sample(range(6, 14), chance.randint(2, 4))) for _ in range(2)]
        files = {
            f".github/workflows/{n}.yml": matrix(*(f"3.{m}" for m in each))
            for n, each in enumerate(lists)
        }
        newest = chance.randint(1, 5)
        _, after = kept_current(files, f"support: {{python: {{newest: {newest}}}}}")
        held = {v for text in after.values() for v in json.loads(text.rpartition(": ")[2])}
        assert held == {f"3.{m}" for m in range(max(14 - newest, min(map(min, lists))), 14)}


def test_apply_makes_and_deletes_sibling_files(run, repo):
    files = {f"docker/{v}/Dockerfile": f"FROM python:{v}-slim\n" for v in ("3.9", "3.10")}
    repo.commit(files | {RULE: "support: {python: [3.11, 3.12]}"})
    assert "Written: 2 new files, 2 deleted files." in run("apply").out
    repo.git("add", "-A")
    assert repo.git("grep", "FROM").split("\n") == [
        f"docker/{v}/Dockerfile:FROM python:{v}-slim" for v in ("3.11", "3.12")
    ]
    assert "No edits." in run("plan").out


@cases(
    ("rule", "said"),
    {
        "no dates of retirement": (
            "support: {cuda: maintained}",
            "CUDA has no dates of retirement",
        ),
        "no list to keep": (MAINTAINED, "No list, matrix or set of files holds versions of Python"),
        "a bare number": ("support: {python: 3}", "window.yml:1: this does not say which versions"),
        "none of the newest": ("support: {python: {newest: 0}}", "from 1 to 20"),
        "a version for a range": ("support: {python: {within: 3.12}}", "needs a range"),
        "a word for a version": ("support: {python: [three]}", "'three' is no version"),
        "no toolkit": ("support: {}", "names no toolkit"),
        "an action": ("support: {actions/cache: lts}", "one version of an action"),
        "with a mode": (
            f"{MAINTAINED}\nmode: add",
            "window.yml:2: 'mode' does not go with 'support'",
        ),
        "with a backport's own target": (
            f"{MAINTAINED}\nbackport: [{{branch: v1, upgrade: {{python: 3.9}}}}]",
            "'upgrade' does not go",
        ),
    },
)
def test_a_rule_that_can_do_nothing_says_why(run, repo, rule, said):
    repo.commit({RULE: rule, "Dockerfile": "FROM python:3.8\n"})
    result = run("apply")
    assert (said in result.out + result.err, repo.git("status", "--porcelain")) == (True, "")
