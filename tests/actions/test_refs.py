"""Tags, commits and their comments."""

import json
from datetime import date, timedelta

import pytest

from tests.actions.harness import CI, job, upgrade, workflow
from tests.cases import cases
from upgrader.catalog.actions import action_tags, release_of, retirement
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source
from upgrader.rulebook.rule import rule_data

CHECKOUT_2_7_0 = "ee0669bd1cc54295c223e0bb666b733df41de1c5"
CHECKOUT_4_1_1 = "b4ffde65f46336ab88eb53be808477a3936bae11"
CHECKOUT_4_4_0 = "11d5960a326750d5838078e36cf38b85af677262"
UNKNOWN = "0123456789abcdef0123456789abcdef01234567"
TOOL_TAGS = Query(Source.ACTION_TAGS, "acme/tool")


def live_tags(*tags, **more):
    commits = {tag: f"{index:040x}" for index, tag in enumerate(tags, 1)}
    return {TOOL_TAGS: {"tags": commits, "dates": {}, **more}}


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param("- uses: actions/checkout@main", id="branch"),
        pytest.param("- uses: actions/checkout@releases/v2", id="release branch"),
        pytest.param("- uses: actions/checkout@v5", id="newer"),
        pytest.param("- uses: actions/checkout@v4.1.1", id="within the target"),
        pytest.param("- uses: actions/checkout-plus@v1", id="longer name"),
        pytest.param("- uses: my-actions/checkout@v1", id="other owner"),
        pytest.param("# - uses: actions/checkout@v2\n- run: make", id="commented out"),
        pytest.param("- run: |\n    cat <<E\n    uses: actions/checkout@v2\n    E", id="script"),
        pytest.param("# upgrader: keep\n- uses: actions/checkout@v2", id="keep comment"),
        pytest.param(f"- uses: actions/checkout@{CHECKOUT_4_1_1} # v3", id="comment lies"),
        pytest.param(f"- uses: actions/checkout@{UNKNOWN} # v9.0.0", id="unknown and newer"),
    ],
)
def test_stays(steps):
    outcome = upgrade(job(steps), "checkout-v4")
    assert (outcome.text, outcome.codes) == (job(steps), [])


@cases(
    ("old", "to", "new"),
    {
        "a major stays a major": ("v2", "v4", "v4"),
        "a full version gets the newest release": ("v3.5.2", "v4", "v4.4.0"),
        "a minor gets a tag that exists": ("v3.5", "v4", "v4.4.0"),
        "never less precise than the target": ("v3", "v4.2.2", "v4.2.2"),
        "a pre-release": ("v2-beta", "v4", "v4"),
        "latest gives the floating tag": ("v3", "latest", "v7"),
        "latest keeps a full version full": ("v7.0.0", "latest", "v7.0.1"),
        "a range gives the floating tag": ("v3", ">=4,<6", "v5"),
        "a range that the floating tag is outside": ("v3", "<4.2", "v4.1.7"),
        "from names the floating tag": ("v4", "v4..v4.2.2", "v4.2.2"),
        "from allows a downgrade": ("v5", "v5..v4", "v4"),
        "a comment that repeats the ref": ("v3 # v3", "v4", "v4 # v4"),
        "a comment about another version": ("v3 # 2 is broken", "v4", "v4 # 2 is broken"),
        "a commit and its comment": (
            f"{CHECKOUT_2_7_0}  # v2.7.0",
            "v4.1.1",
            f"{CHECKOUT_4_1_1}  # v4.1.1",
        ),
        "a commit whose comment is wrong": (
            f"{CHECKOUT_2_7_0} # tag=v5",
            "v4",
            f"{CHECKOUT_4_4_0} # tag=v4.4.0",
        ),
        "a commit with a pin@ comment": (
            f"{CHECKOUT_2_7_0} # pin@v2",
            "v4",
            f"{CHECKOUT_4_4_0} # pin@v4.4.0",
        ),
        "a number in a comment that is no version": (
            f"{CHECKOUT_2_7_0} # see issue 12",
            "v4",
            f"{CHECKOUT_4_4_0} # see issue 12",
        ),
        "a comment about a later version": (
            f"{CHECKOUT_2_7_0} # until v5 is out",
            "v4",
            f"{CHECKOUT_4_4_0} # until v5 is out",
        ),
        "a comment for Renovate": (
            f"{CHECKOUT_2_7_0} #renovate: tag=2.7.0",
            "v4",
            f"{CHECKOUT_4_4_0} #renovate: tag=4.4.0",
        ),
        "a sentence that starts with the ref": ("v3 # v3 added this", "v4", "v4 # v3 added this"),
        "a commit in capitals": (CHECKOUT_2_7_0.upper(), "v4", CHECKOUT_4_4_0),
    },
)
def test_a_ref_keeps_its_style(old, to, new):
    outcome = upgrade(job(f"- uses: actions/checkout@{old}"), f"actions/checkout@{to}")
    assert outcome.text == job(f"- uses: actions/checkout@{new}")
    assert not outcome.plan.unverified


@cases(
    "steps",
    {
        "mixed letter case": "- uses: Actions/CHECKOUT@v2",
        "quotes": "- uses: 'actions/checkout@v2'",
        "a flow mapping after a wide character": '- {name: é, "uses": "actions/checkout@v2"}',
        "an anchor": "- uses: &checkout actions/checkout@v2\n- uses: *checkout",
        "a folded scalar": "- uses: >-\n    actions/checkout@v2",
        "on the next line": "- uses:\n    actions/checkout@v2",
    },
)
def test_any_way_of_writing_it(steps):
    assert upgrade(job(steps), "checkout-v4").text == job(steps.replace("@v2", "@v4"))


def test_composite_actions_templates_and_reusable_workflows():
    files = {
        "action.yml": "runs:\n  using: composite\n  steps:\n    - uses: acme/tool/setup@v1\n",
        ".github/ci.yml.j2": "{% for x in y %}\n- uses: acme/tool@v1\n: ]\n{% endfor %}\n",
        CI: workflow("call:\n  uses: acme/tool/.github/workflows/build.yml@v1"),
    }
    outcome = upgrade(files, "acme/tool@v2", live_tags("v2"))
    assert outcome.files == {path: text.replace("@v1", "@v2") for path, text in files.items()}


@cases(
    ("old", "new"),
    {
        "an older tag": ("v2", f"{CHECKOUT_4_4_0} # v4.4.0"),
        "the target's own tag": ("v4", f"{CHECKOUT_4_4_0} # v4.4.0"),
        "a full tag keeps its release and comment": (
            "v4.1.1 # for LFS",
            f"{CHECKOUT_4_1_1} # v4.1.1 # for LFS",
        ),
        "a branch stays": ("main", "main"),
    },
)
def test_pin(old, new):
    rule = "upgrade: {actions/checkout: v4}\npin: true"
    outcome = upgrade(job(f"- uses: actions/checkout@{old}"), rule)
    assert outcome.text == job(f"- uses: actions/checkout@{new}")


@cases(
    ("ref", "to", "code"),
    {
        "the old commit is unknown": (f"{UNKNOWN} # v2", "v4", "unknown-commit"),
        "the target is unknown": (CHECKOUT_2_7_0, "v40", "unknown-release"),
    },
)
def test_no_commit_is_guessed(ref, to, code):
    outcome = upgrade(job(f"- uses: actions/checkout@{ref}"), f"actions/checkout@{to}")
    assert (outcome.plan.changes, outcome.codes) == ((), [code])


def test_a_tag_that_nothing_confirms_is_doubted():
    outcome = upgrade(job("- uses: acme/tool@1.2"), "acme/tool@v2.0")
    assert outcome.text == job("- uses: acme/tool@2.0")
    assert len(outcome.plan.unverified) == 1


def test_what_the_bundle_lacks_is_looked_up():
    catalog = Catalog()
    assert release_of(catalog, "acme/tool", UNKNOWN) == ""
    assert catalog.needed == {TOOL_TAGS}


def test_a_tag_that_does_not_exist_is_asked_about():
    outcome = upgrade(job("- uses: acme/tool@v1"), "acme/tool@v3", live_tags("v1", "v2"))
    assert (outcome.plan.changes, outcome.codes) == ((), ["never-published"])


def test_without_a_floating_tag_the_release_is_named():
    answers = live_tags("v1", "2.0.0", "2.1.0", "2.2.0", prereleases=["2.2.0"])
    outcome = upgrade(job("- uses: acme/tool@v1"), "acme/tool@v2", answers)
    assert outcome.text == job("- uses: acme/tool@2.1.0")


def test_cooldown():
    days = {"v1.1.0": "2020-01-01", "v1.2.0": str(date.today() - timedelta(days=1))}
    answers = live_tags("v1.0.0", "v1.1.0", "v1.2.0", "v1.3.0", dates=days)
    rule = "upgrade: {acme/tool: latest}\ncooldown: 7d"
    outcome = upgrade(job("- uses: acme/tool@v1.0.0"), rule, answers)
    assert outcome.text == job("- uses: acme/tool@v1.1.0")


def test_a_retired_target_is_doubted():
    outcome = upgrade(job("- uses: actions/cache@v2"), "actions/cache@v4.0.2")
    assert "retired on 2025-02-01" in outcome.plan.unverified[0].unverified


@cases(
    ("uses", "version", "fails"),
    {
        "cache 3 before its new service": ("actions/cache", "3.0.11", True),
        "a sub-path of cache 4 before its new service": ("actions/cache/save", "4.1.2", True),
        "the floating tag has the fix": ("actions/cache", "4", False),
        "upload-artifact 3": ("actions/upload-artifact", "3", True),
        "CodeQL 2": ("github/codeql-action/init", "2.22.11", True),
        "no retirement is known": ("actions/checkout", "5", None),
        "an unknown action": ("acme/tool", "1", None),
    },
)
def test_retirement(uses, version, fails):
    end = retirement(Catalog(), uses, version)
    assert (end and end.fails) is fails


def test_bundled_releases():
    assert action_tags(Catalog(), "actions/checkout").newest() == "7.0.1"
    assert release_of(Catalog(), "actions/checkout", CHECKOUT_4_4_0) == "4.4.0"


CHECKOUT_4_2_2 = "11bd71901bbe5b1630ceea73d27597364c9af683"


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param("# v{0}\n- uses: actions/checkout@{1}", id="above the step"),
        pytest.param("- name: Get\n  # v{0}\n  uses: actions/checkout@{1}", id="above the key"),
        pytest.param("# v{0}\n- name: Get\n  uses: actions/checkout@{1}", id="above its name"),
        pytest.param("# actions/checkout@v{0}\n- uses: actions/checkout@{1}", id="with its action"),
        pytest.param("# v{0}\n- uses: actions/checkout@v{0}", id="repeats a tag"),
    ],
)
@cases("name", {"owner and name": "actions/checkout", "a plain name": "checkout"})
def test_a_version_comment_above_moves_with_the_ref(steps, name):
    outcome = upgrade(job(steps.format("4.1.1", CHECKOUT_4_1_1)), f"{name}@v4.2.2")
    assert outcome.text == job(steps.format("4.2.2", CHECKOUT_4_2_2))
    assert len(outcome.plan.decisions) == 1


@pytest.mark.parametrize(
    "above",
    [
        pytest.param("# v1.7.0", id="another version"),
        pytest.param("# v4.1.1 broke the cache", id="a remark"),
        pytest.param("# v4.1.1\n- name: Other\n  run: make", id="another step's"),
    ],
)
def test_other_comments_above_stay(above):
    steps = above + "\n- uses: actions/checkout@{}"
    outcome = upgrade(job(steps.format(CHECKOUT_4_1_1)), "actions/checkout@v4.2.2")
    assert outcome.text == job(steps.format(CHECKOUT_4_2_2))


@cases(
    ("old", "to", "new"),
    {
        "a named target": ("lint/v1.0.0", "v2.0.0", "lint/v2.0.0"),
        "latest": ("lint/v1.0.0", "latest", "lint/v2.1.0"),
        "a floating tag": ("lint/v1", "v2", "lint/v2"),
        "a prefix with a dash": ("docs-1.0.0", "latest", "docs-1.3.0"),
        "a release branch stays": ("release/v1.0.0", "v2.0.0", "release/v1.0.0"),
    },
)
def test_a_prefixed_tag_moves_among_the_tags_with_its_prefix(old, to, new):
    tags = live_tags("v9.0.0", "lint/v1.0.0", "lint/v2", "lint/v2.0.0", "lint/v2.1.0", "docs-1.3.0")
    outcome = upgrade(job(f"- uses: acme/tool/lint@{old}"), f"acme/tool@{to}", tags)
    assert (outcome.text, outcome.codes) == (job(f"- uses: acme/tool/lint@{new}"), [])


def test_a_version_that_the_prefix_lacks_is_asked_about():
    tags = live_tags("v2.0.0", "lint/v1.0.0")
    outcome = upgrade(job("- uses: acme/tool/lint@lint/v1.0.0"), "acme/tool@v2.0.0", tags)
    assert outcome.codes == ["never-published"]


@cases("name", {"owner and name": "acme/widget", "a plain name": "widget"})
def test_a_repository_moves_wherever_it_is_named_with_one_verdict_each(name):
    def files(version):
        url = f"https://github.com/acme/widget/releases/download/v{version}/linux.tar.gz"
        return {
            CI: job(f"- uses: acme/widget@v{version} # v{version}\n- run: curl -O {url}"),
            ".pre-commit-config.yaml": (
                f"repos:\n- repo: https://github.com/acme/widget\n  rev: v{version}\n"
            ),
        }

    outcome = upgrade(files("1.2.0"), f"{name}@v1.3.0")
    assert outcome.files == files("1.3.0")
    assert [d.verdict for d in outcome.plan.decisions] == ["change"] * 3


@cases(
    "name",
    {"as written": "setup-python", "an underscore": "setup_python", "camel case": "SetupPython"},
)
def test_a_plain_name_is_the_action_in_title_and_resolved_rule_too(name):
    outcome = upgrade(job("- uses: actions/setup-python@v4"), f"{name}@>=5,<6")
    assert outcome.text == job("- uses: actions/setup-python@v5")
    assert outcome.plan.title.endswith(" to v5")
    again = json.dumps(rule_data(outcome.plan.resolved))
    assert upgrade(job("- uses: actions/setup-python@v4"), again).text == outcome.text


def test_the_refs_version_is_not_left_silently_in_a_command():
    steps = "- uses: acme/widget@v1.2.0\n- run: git clone -b v1.2.0 https://github.com/acme/widget"
    outcome = upgrade(job(steps), "widget@1.3.0")
    assert [d.verdict != "keep" for d in outcome.plan.decisions] == [True, True]
