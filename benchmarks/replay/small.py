#!/usr/bin/env python3
"""Run upgrader on small inputs whose right result is known. See README.md."""

import argparse
import difflib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def write_repository(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    identity = ("-c", "user.name=Replay", "-c", "user.email=replay@example.invalid")
    for command in (("init", "-q"), ("add", "-Af"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", "-C", root, *command], check=True)


def read_files(root: Path) -> dict[str, str]:
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes().decode() for path in paths}


def faults(case: Case, tool: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        root, rule = Path(folder, "project"), case["rule"]
        write_repository(root, case["files"])
        if isinstance(rule, dict):
            rule = str(Path(folder, "rule.yml"))
            Path(rule).write_text(json.dumps(case["rule"]))
        command = [*tool, "apply", rule, "-C", str(root), "--offline", "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        after = read_files(root)
    if done.returncode not in (0, 1) or not done.stdout:
        return [f"exit {done.returncode}: {done.stderr.strip()[:200]}"]
    mentions = [
        mention for plan in json.loads(done.stdout)["plans"] for mention in plan["mentions"]
    ]
    if any(m["verdict"] == "ask" and m["path"] in case.get("ask", ()) for m in mentions):
        return []
    if "expect" not in case:
        return [f"no question in {' or '.join(case['ask'])}"]
    wanted = case["files"] | case["expect"]
    return [
        line
        for path in sorted(wanted.keys() | after.keys())
        for line in difflib.unified_diff(
            (wanted.get(path) or "").split("\n"),
            after.get(path, "").split("\n"),
            f"wanted {path}",
            f"got {path}",
            n=0,
            lineterm="",
        )
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, default=Path(__file__).with_name("small.jsonl"))
    parser.add_argument("--only", default="", help="regular expression on the case id")
    parser.add_argument("--tool", type=shlex.split, default=["upgrader"], help="command to score")
    parser.add_argument("-v", "--verbose", action="store_true", help="show what differs")
    args = parser.parse_args()
    cases = [
        c
        for c in map(json.loads, args.cases.read_text().splitlines())
        if re.search(args.only, c["id"])
    ]
    if not cases:
        parser.error(f"no case id matches {args.only!r}")
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda case: faults(case, args.tool), cases))
    failed = {case["id"]: found for case, found in zip(cases, results, strict=True) if found}
    for name, found in failed.items():
        print(name, *(found if args.verbose else ()), sep="\n    ")
    print(f"{len(cases) - len(failed)} of {len(cases)} hold")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
