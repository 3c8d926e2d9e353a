"""A `keep` whose line has changed since holds up that line's file, and no other."""

from tests.cases import cases
from tests.cli.support import NEW, OLD, RULE, UPGRADE

QUOTED = "run --legacy --home /usr/local/cuda-11.8"
CHANGED = f"{QUOTED.replace('--legacy', '--legacy -v')}\n"
OTHER = "export PATH=/usr/local/cuda-11.8/bin\n"
KEEP = f"{UPGRADE}keep:\n- {{path: old.sh, text: '{QUOTED}'}}\n"
FILES = {"Dockerfile": OLD, "old.sh": CHANGED + OTHER, RULE: KEEP}


def asked(result):
    (plan,) = result.json["plans"]
    return [(m["path"], m["line"], m["code"]) for m in plan["mentions"] if m["verdict"] == "ask"]


def test_only_that_file_waits(run, repo):
    repo.commit(FILES)
    result = run("apply", "--format=json")
    assert asked(result) == [("old.sh", 1, "stale-keep"), ("old.sh", 2, "stale-keep")]
    assert (result.status, repo.read("Dockerfile"), repo.read("old.sh")) == (
        1,
        NEW,
        CHANGED + OTHER,
    )
    assert asked(run("apply", "--format=json")) == asked(result)
    assert repo.read("old.sh") == CHANGED + OTHER


def test_each_line_is_answered_before_the_file_is_edited(run, repo):
    change = "change: [{path: old.sh, text: PATH}]\n"
    repo.commit(FILES | {RULE: KEEP + change})
    assert asked(run("apply", "--format=json")) == [("old.sh", 1, "stale-keep")]
    assert repo.read("old.sh") == CHANGED + OTHER
    repo.commit({RULE: KEEP + "- {path: old.sh, text: --legacy}\n" + change})
    result = run("apply")
    assert (result.status, repo.read("old.sh")) == (0, CHANGED + OTHER.replace("11.8", "12.4"))
    assert "no line of `old.sh` holds" in result.out


@cases(
    "files",
    {
        "the line is gone, and may be anywhere": {"old.sh": OTHER, "new.sh": CHANGED},
        "the path is wrong, and names a look-alike": {"new.sh": QUOTED},
        "another pattern has a typo": {RULE: KEEP + "exclude: [legcy/]\n"},
    },
)
def test_without_that_evidence_every_edit_waits(run, repo, files):
    repo.commit(FILES | files)
    assert {code for _, _, code in asked(run("apply", "--format=json"))} == {"unmatched-path"}
    assert repo.git("status", "--porcelain") == ""


def test_a_file_that_the_waiting_one_refers_to_keeps_its_name(run, repo):
    script = CHANGED + "docker build -f cuda11.8.Dockerfile .\n"
    repo.commit(FILES | {"old.sh": script, "cuda11.8.Dockerfile": OLD})
    run("apply")
    assert (repo.read("old.sh"), repo.read("cuda11.8.Dockerfile")) == (script, NEW)
