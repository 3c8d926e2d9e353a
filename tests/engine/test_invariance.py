"""What must change no verdict, tried on seeded projects with real and invented toolkits."""

import json
import random
import tomllib

import pytest
from ruamel.yaml import YAML

from tests.planning import plan_for, upgrade

TOOLKITS = {
    "python": ["3.8", "3.9", "3.10"],
    "cuda": ["11.8", "12.1", "12.4"],
    "go": ["1.19", "1.20", "1.21"],
    "zork": ["2.8", "2.9", "2.10"],
    "quux-lint": ["0.8", "0.9", "0.10"],
}
JOBS = [
    ["env:", "  {NAME}_VERSION: '{old}'"],
    ["strategy:", "  matrix:", "    {name}: ['{oldest}', '{old}']"],
    ["strategy:", "  matrix:", "    {name}-version:", "    - '{oldest}'", "    - '{old}'"],
    ["env:", "  VERSION: '{old}'", "steps:", "- run: docker pull acme/{name}:$VERSION"],
    ["env:", "  VERSION: '{old}'", "steps:", "- run: docker pull acme/other:$VERSION"],
    ["steps:", "- uses: acme/setup-{name}@main", "  with:", "    version: {old}"],
    ["steps:", "- name: Get {name} {old}", "  run: get {name}-{old}.zip"],
]
UNRELATED = ["env:", "  VERSION: '{old}'", "steps:", "- run: docker pull mariadb:$VERSION"]
LISTS = {
    "a.yml": "{name}: [{listed}]\n",
    "b.yml": "{name}-version:\n{dashed}",
    "versions.json": '{{"{name}": [{listed}]}}\n',
    "c.toml": "[tool.x]\n{name} = [\n{lined}]\n",
    "d.sh": '{NAME}_VERSIONS="{spaced}"\nfor {short}_version in {spaced}; do :; done\n',
    "e.cmake": "set({NAME}_VERSIONS {spaced})\n",
}


def fields(name):
    oldest, old, new = TOOLKITS[name]
    names = {"name": name, "NAME": name.upper().replace("-", "_"), "short": name.replace("-", "_")}
    return names | {"oldest": oldest, "old": old, "new": new}


def project(jobs, names, filler=list):
    lines = ["jobs:"]
    for number, (name, body) in enumerate(jobs):
        lines += [f"  job{number}:"]
        for line in body:
            lines += [*filler(), "    " + line.format(**fields(name))]
    pins = [fields(name) for name in names]
    return {
        "ci.yml": "\n".join([*lines, ""]),
        "versions.json": "{" + ", ".join('"{name}": {old}'.format(**pin) for pin in pins) + "}",
        "tools.toml": "".join("[{name}]\nversion = {old}\n".format(**pin) for pin in pins),
    }


def rule_for(names):
    return "upgrade:\n" + "".join(f"  {name}: {TOOLKITS[name][2]}\n" for name in names)


def verdicts(files, rule):
    decisions = plan_for(files, rule).decisions
    return [(d.mention.toolkit, d.excerpt, d.verdict, d.to, d.code) for d in decisions]


@pytest.mark.parametrize("seed", range(40))
def test_key_order_blank_lines_comments_and_an_unrelated_job_change_no_verdict(seed):
    chance = random.Random(seed)
    names = chance.sample(list(TOOLKITS), 2)
    jobs = [(chance.choice(names), chance.choice(JOBS)) for _ in range(5)]
    files, rule = project(jobs, names), rule_for(names)
    plain = verdicts(files, rule)
    assert any(verdict == "change" for _, _, verdict, _, _ in plain)

    def filler():
        return chance.choice([[], [""], ["    # a remark"], [""] * 40])

    assert verdicts(files, rule_for(reversed(names))) == plain
    assert verdicts(project(jobs, names, filler), rule) == plain
    assert verdicts(project([*jobs, (names[0], UNRELATED)], names), rule) == plain


@pytest.mark.parametrize("seed", range(40))
def test_every_edited_file_loads_with_the_version_that_was_meant(seed):
    chance = random.Random(seed)
    names = chance.sample(list(TOOLKITS), 2)
    jobs = [(chance.choice(names), chance.choice(JOBS)) for _ in range(5)]
    files = project(jobs, names)
    after = upgrade(files, rule_for(names)).files
    assert len(YAML(typ="safe").load(after["ci.yml"])["jobs"]) == len(jobs)
    for name in (name for name in names if not TOOLKITS[name][1].endswith("0")):
        assert str(json.loads(after["versions.json"])[name]) == TOOLKITS[name][2]
        assert str(tomllib.loads(after["tools.toml"])[name]["version"]) == TOOLKITS[name][2]


@pytest.mark.parametrize("seed", range(40))
def test_adding_a_version_and_dropping_it_restores_the_lists(seed):
    chance = random.Random(seed)
    name, quote = chance.choice(list(TOOLKITS)), '"'
    *listed, new = TOOLKITS[name]
    listed = listed[:: chance.choice([1, -1])]
    layouts = {
        "listed": ", ".join(f"{quote}{each}{quote}" for each in listed),
        "dashed": "".join(f"  - {quote}{each}{quote}\n" for each in listed),
        "lined": "".join(f"  {quote}{each}{quote},\n" for each in listed),
        "spaced": " ".join(listed),
    }
    end = chance.choice(["\n", "\r\n"])
    files = {
        path: text.format(**fields(name), **layouts).replace("\n", end)
        for path, text in chance.sample(list(LISTS.items()), 3)
    }
    added = upgrade(
        {path: text.encode() for path, text in files.items()}, f"add:{name}@{new}"
    ).files
    assert all(new in text for text in added.values())
    encoded = {path: text.encode() for path, text in added.items()}
    dropped = upgrade(encoded, f"drop:{name}@{new}").files
    assert dropped == files
