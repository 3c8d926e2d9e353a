"""How the cost of a command grows with its input, on generated projects. Needs no clones.

Prints a Markdown table. CPU is the least of several whole processes. The last ratio leaves out
start-up, which is the cost of the same command on the smallest project of the kind.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CI = ".github/workflows/ci.yml"
JOBS = "on: push\njobs:\n"

Input = tuple[dict[str, str], list[str]]  # the files, and the command's arguments


@dataclass(frozen=True)
class Row:
    title: str
    make: Callable[[int], Input]
    small: int
    large: int
    target: str


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def uploads(jobs: int) -> Input:
    """Every job of a matrix uploads under one name, and a last job downloads it."""
    job = """\
  build{0}:
    runs-on: ${{{{ matrix.os }}}}
    strategy:
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    steps:
      - run: make part{0}
      - uses: actions/upload-artifact@v3
        with:
          name: dist
          path: dist/
"""
    last = """\
  publish:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v3
        with:
          name: dist
"""
    text = JOBS + "".join(map(job.format, range(jobs))) + last
    return {CI: text}, ["plan", "actions/upload-artifact@v4"]


def matrix(rows: int) -> dict[str, str]:
    row = '          - python: "3.{}"\n            target: part-{:04}\n'
    head = "  test:\n    runs-on: ubuntu-24.04\n    strategy:\n      matrix:\n        include:\n"
    steps = """\
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
"""
    body = "".join(row.format(11 + number % 2, number // 2) for number in range(rows))
    return {CI: JOBS + head + body + steps}


def added_rows(rows: int) -> Input:
    return matrix(rows), ["plan", "add:python@3.13"]


def dropped_rows(rows: int) -> Input:
    return matrix(rows), ["plan", "drop:python@3.11"]


def renames(files: int) -> Input:
    """Each file is named for its version, and a Makefile names them all."""
    paths = [f"images/part-{number:04}/py3.11-{number:04}.Dockerfile" for number in range(files)]
    makefile = "all:\n" + "".join(f"\tdocker build -f {path} .\n" for path in paths)
    tree = dict.fromkeys(paths, "FROM python:3.11-slim\n") | {"Makefile": makefile}
    return tree, ["plan", "python@3.12"]


def shared_files(command: str) -> Callable[[int], Input]:
    """The same 20 files pin 200 packages, and each rule moves one of them in all."""
    names = [f"pkg{a}{b}{c}x" for a in "ab" for b in "abcdefghij" for c in "abcdefghij"]
    pins = "".join(f"RUN pip install {name}==1.2.3\n" for name in names)
    files = {f"part{number}/Dockerfile": f"FROM base{number}\n{pins}" for number in range(20)}
    return lambda rules: (files, [*command.split(), *(f"{name}@1.3.0" for name in names[:rules])])


ROWS = (
    Row("upload-artifact migration, jobs", uploads, 30, 300, "CPU 12"),
    Row("`mode: add`, matrix rows", added_rows, 100, 1000, "CPU 12"),
    Row("`mode: drop`, matrix rows", dropped_rows, 100, 1000, "CPU 12"),
    Row("rename, files", renames, 30, 300, "CPU 12"),
    Row("`plan`, rules", shared_files("plan"), 1, 20, "CPU 3"),
    Row("`plan`, rules on shared files", shared_files("plan"), 20, 200, "memory 10"),
    Row("`apply`, rules on shared files", shared_files("apply --dry-run"), 20, 200, "memory 10"),
)


def write(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def measure(tool: list[str], made: Input, runs: int) -> Cost:
    files, arguments = made
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), files)
        command = [*tool, *arguments, "--offline"]
        for _ in range(runs):
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
            summary = process.stdout.read().decode().rstrip().rpartition("\n")[2]
            _, status, usage = os.wait4(process.pid, 0)
            # A refusal or a question would be quick for the wrong reason.
            if status or "No edits" in summary:
                sys.exit(f"{shlex.join(arguments[:3])} did not make its edits: {summary}")
            costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs, key=lambda cost: cost.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=shlex.split, default=["upgrader"], help="command to time")
    parser.add_argument("--only", default="", help="regular expression on the row's title")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| | Small | Large | CPU | Memory | CPU without start-up | Target |\n|" + "---|" * 7)
    for row in (row for row in ROWS if re.search(args.only, row.title)):
        small, large = (measure(args.tool, row.make(n), args.runs) for n in (row.small, row.large))
        net = "-"
        if row.small > 2:
            start = measure(args.tool, row.make(2), args.runs).seconds
            net = f"{(large.seconds - start) / max(small.seconds - start, 0.001):.1f}"
        cells = (
            f"{row.title}: {row.small} to {row.large:,}",
            *(f"{cost.seconds:.2f} s, {cost.mebibytes:.0f} MiB" for cost in (small, large)),
            f"{large.seconds / small.seconds:.1f}",
            f"{large.mebibytes / small.mebibytes:.1f}",
            net,
            row.target,
        )
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
