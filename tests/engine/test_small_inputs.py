"""The small inputs of the benchmarks, whose right results are known."""

import json
from pathlib import Path

import pytest

from tests.planning import upgrade

FILE = Path(__file__).parents[2] / "benchmarks/replay/small.jsonl"
CASES = {case["id"]: case for case in map(json.loads, FILE.read_text().splitlines())}


@pytest.mark.parametrize("name", CASES)
def test_small_input(name):
    case = CASES[name]
    rule = case["rule"] if isinstance(case["rule"], str) else json.dumps(case["rule"])
    outcome = upgrade({path: text.encode() for path, text in case["files"].items()}, rule)
    if not any(question.mention.path in case.get("ask", ()) for question in outcome.plan.questions):
        wanted = case["files"] | case["expect"]
        assert outcome.files == {path: text for path, text in wanted.items() if text is not None}
