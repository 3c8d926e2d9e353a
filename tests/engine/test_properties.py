"""Promises that hold for any project, tried on seeded random ones."""

import random
import re
from contextlib import suppress

import pytest

from tests.planning import plan_for
from upgrader.errors import UpgraderError
from upgrader.git.tree import MemoryTree
from upgrader.plan.model import Verdict
from upgrader.rulebook.book import Rulebook

RELEASES = ["11.7.1", "11.8.0", "12.1.1", "12.4.1"]
COMMANDS = [
    "export CUDA_VERSION={full}",
    "cd /usr/local/cuda-{a}.{b} # café",
    "apt install cuda-nvcc-{a}-{b} libcudnn8=8.9.6.50-1+cuda{a}.{b}",
    "pip install -i https://x/whl/cu{a}{b} torch",
    "docker run nvidia/cuda:{full}-cudnn8-devel-ubuntu22.04",
    'echo "Now on CUDA {a}.{b}"',
    'if [ "$CUDA" = {a}.{b} ]; then make; fi',
    "all_cuda=(cu{a}{b} cu126)",
    "pip install other==3.{b} && sleep {a}",
]
BLOCKS = [
    "    env: {{CUDA: '{a}.{b}'}}",
    "    matrix:\n      cuda: [{full}, 12.6.3]",
    "    matrix:\n      include:\n      - cuda: '{a}.{b}'\n        os: x\n      - cuda: '12.6'",
    "    if: matrix.cuda == '{a}.{b}'",
    *(f"    run: |\n      {command}" for command in COMMANDS),
]
RULES = [
    *(
        f"upgrade: {{cuda: {{from: 11.8, to: 12.8}}}}\nmode: {m}"
        for m in ("replace", "add", "rotate")
    ),
    "upgrade: {cuda: {from: 11.8}}\nmode: drop",
    "cuda@11.8..12.4",
    "cuda@12.8",
]


def project(chance):
    def some(templates):
        for _ in range(chance.randint(1, 6)):
            a, b, _ = (full := chance.choice(RELEASES)).split(".")
            yield chance.choice(templates).format(full=full, a=a, b=b)

    files = {
        "a.sh": "\n".join(some(COMMANDS)),
        "Dockerfile": "\n".join(["FROM a", *(f"RUN {command}" for command in some(COMMANDS))]),
        "ci.yml": "\n".join(
            ["jobs:", *(f"  j{n}:\n{block}" for n, block in enumerate(some(BLOCKS)))]
        ),
    }
    start, end = chance.choice(["", "\ufeff"]), chance.choice(["\n", "\r\n"])
    return {path: (start + text.replace("\n", end)).encode() for path, text in files.items()}


@pytest.mark.parametrize("seed", range(150))
def test_promises(seed):
    chance = random.Random(seed)
    files, rule = project(chance), chance.choice(RULES)
    plan = plan_for(files, rule)

    for change in plan.changes:  # bytes outside the edits are unchanged
        spans = sorted(
            {(e.start, e.end) for d in plan.decisions for e in d.edits if e.path == change.path}
        )
        edges = [0, *(edge for span in spans for edge in span), len(change.old)]
        kept = (re.escape(change.old[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert re.fullmatch(b".*?".join(kept), change.new, re.DOTALL)

    after = files | {change.path: change.new for change in plan.changes}
    assert plan_for(after, rule).having(Verdict.CHANGE) == []

    judged = {(d.mention.path, d.mention.line) for d in plan.decisions}
    for path, data in files.items():  # every mention of the old version has a verdict
        for number, line in enumerate(data.split(b"\n"), 1):
            assert not re.search(rb"11[.-]?8", line) or (path, number) in judged, line


NOISE = [*b"\"'\\\n\r\t #$&*:-[]{}()<>|=%!`\xff", *b"0189."]


def damaged(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 8)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.randint(0, 3)] = bytes(chance.choices(NOISE, k=chance.randint(0, 3)))
    return bytes(data)


@pytest.mark.parametrize("seed", range(100))
def test_damaged_files_give_a_plan_with_places_that_exist(seed):
    chance = random.Random(seed)
    files = {path: damaged(chance, data) for path, data in project(chance).items()}
    for decision in plan_for(files, chance.choice(RULES)).decisions:
        mention = decision.mention
        assert files[mention.path].count(b"\n", 0, mention.start) + 1 == mention.line


@pytest.mark.parametrize("seed", range(100))
def test_damaged_rules_load_or_give_a_message(seed):
    chance = random.Random(seed)
    text = f"{chance.choice(RULES[:4])}\nwhere: {{os: linux}}\npaths: ['**/a*']\nalso: [{{replace: a, with: b}}]"
    book = Rulebook(MemoryTree({".github/upgrades/r.yml": damaged(chance, text.encode())}))
    with suppress(UpgraderError):
        assert book.rule("r").upgrades
