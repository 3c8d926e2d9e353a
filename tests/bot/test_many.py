import json

import pytest

from tests.bot.support import FILES, RULE, dockerfile, rule, writes
from tests.cases import cases

PLAIN = {"Dockerfile": dockerfile("11.8.0"), "model.py": "import torch\n"}


@pytest.fixture
def shared(tmp_path):
    (folder := tmp_path / "shared").mkdir()
    (folder / "cuda.yml").write_text(rule())
    return folder


@pytest.fixture
def many(upgrader, hub):
    def command(*arguments, status=0):
        hub.requests.clear()
        result = upgrader("run", "--offline", *arguments)
        assert result.status == status, result.err
        return result

    return command


def image(project):
    return project.read("upgrader/cuda", "Dockerfile").partition("\n")[0]


def test_an_organisation_with_shared_rules_and_settings(hub, many, shared):
    (shared / "upgrader.yml").write_text("labels: [fleet]\n")
    plain = hub.create("acme/plain", PLAIN)
    own = hub.create("acme/own", PLAIN | {RULE: rule("12.1.1"), ".github/upgrader.yml": "# ours\n"})
    hub.create("acme/docs", {"README.md": "Docs\n"})
    hub.create("acme/empty")
    hub.create("acme/old", PLAIN).archived = True
    hub.create("acme/copy", PLAIN).fork = True
    hub.create("other/plain", PLAIN)

    assert many("--org", "acme", "--shared", shared).out.replace(hub.url, "") == (
        "REPOSITORY  RULE  RESULT         CHECKS         PULL REQUEST\n"
        "acme/docs   cuda  nothing to do\n"
        "acme/own    cuda  opened         no checks yet  /acme/own/pull/1\n"
        "acme/plain  cuda  opened         no checks yet  /acme/plain/pull/1\n"
        "\n3 repositories, 2 opened, 1 nothing to do\n"
    )
    assert "12.4.1" in image(plain)
    assert "12.1.1" in image(own)
    assert (plain.pulls[1].labels, own.pulls[1].labels) == (["fleet"], [])

    many("--org", "acme", "--shared", shared)
    assert not writes(hub)
    many("--repo", "acme/plain")  # the repository's own run does not know the shared rule
    assert not writes(hub)


def test_a_shared_toolkit(hub, many, shared):
    (shared / "frob.yml").write_text("toolkit: frob\nspellings: ['frob-{version}']\n")
    project = hub.create("acme/a", {"Dockerfile": "FROM scratch\nRUN install frob-1.2\n"})
    many("frob@1.3", "--repos", "acme/a", "--shared", shared)
    assert "frob-1.3" in project.read("upgrader/frob-1.3", "Dockerfile")


def test_failures_stop_no_other_repository(hub, many, tmp_path):
    good = hub.create("acme/good", FILES)
    hub.create("acme/broken", FILES | {".github/upgrader.yml": "lables: []\n"})
    listing = tmp_path / "repositories.txt"
    listing.write_bytes(b"\xef\xbb\xbfacme/broken\r\nacme/gone # deleted\r\n\r\nacme/good\r\n")

    result = many("--repos", f"@{listing}", "--format", "json", status=2)

    failed = {each["repository"]: bool(each["errors"]) for each in result.json["repositories"]}
    assert failed == {"acme/broken": True, "acme/gone": True, "acme/good": False}
    assert "error: acme/broken: " in result.err
    assert list(good.pulls) == [1]


def test_build_files_come_in_one_batch_and_source_only_if_something_moves(hub, many):
    project = hub.create("acme/a", FILES | PLAIN | {".github/upgrader.yml": "max-open: 5\n"})
    many("--repos", "acme/a", "--dry-run")

    def fetches_of(path):
        blob = project.git("rev-parse", f"main:{path}").encode()
        return [n for n, request in enumerate(hub.requests) if b"want " + blob in request.body]

    assert len(fetches_of("Dockerfile")) == 1
    assert fetches_of("Dockerfile") == fetches_of(RULE) == fetches_of(".github/upgrader.yml")
    assert len(fetches_of("model.py")) == 1

    project = hub.create("acme/b", {"a.sh": "true\n", "model.py": "other = 1\n"})
    many("--repos", "acme/b", "cuda@12.4", "--dry-run")
    assert not fetches_of("model.py")


def test_a_run_on_one_repository_fetches_commits_then_build_files_then_docs(run, pull, hub):
    run()
    assert sum(b"command=fetch" in request.body for request in hub.requests) == 3


def test_repositories_share_no_template_of_their_own(hub, many):
    template = ".github/upgrades/templates/pull.md"
    projects = [hub.create(f"acme/{name}", FILES | {template: f"From {name}"}) for name in "ab"]
    many("--org", "acme")
    assert [p.name for p in projects if f"From {p.name[-1]}" not in p.pulls[1].body] == []


def test_shards_cover_each_repository_once(hub, many):
    names = [hub.create(f"acme/r{n}", {"README.md": "x"}).name for n in range(5)]
    matrix = json.loads(many("--org", "acme", "--shard-size", "2").out)
    assert matrix == {"shard": ["1/3", "2/3", "3/3"]}
    results = [many("--org", "acme", "--shard", s, "--format", "json") for s in matrix["shard"]]
    assert sorted(each["repository"] for r in results for each in r.json["repositories"]) == names


def test_a_bad_shared_rule_stops_the_run_before_it_starts(hub, many, shared):
    (shared / "bad.yml").write_text("upgrade: {cuda: 12.4}\nexlude: [a]\n")
    assert f"{shared}/bad.yml:2: unknown" in many("--org", "acme", "--shared", shared, status=2).err
    assert not hub.requests


@cases(
    ("arguments", "message"),
    {
        "an unknown organisation": (["--org", "nobody"], "no organisation 'nobody'"),
        "an empty organisation": (["--org", ""], "is no organisation"),
        "an empty list": (["--repos", ""], "no repository was found"),
        "a name without its owner": (["--repos", "trainer"], "OWNER/NAME"),
        "a missing file": (["--repos", "@missing.txt"], "missing.txt: cannot be read"),
        "a bad inline rule": (["--repos", "a/b", "cuda@12.x.y"], "12.x.y"),
        "a shard of no list": (["--shard", "1/2"], "need --org or --repos"),
    },
)
def test_bad_input(many, arguments, message):
    assert message in many(*arguments, status=2).err
