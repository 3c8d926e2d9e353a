"""Time whole processes of upgrader and Renovate side by side. Linux only: it needs `unshare`.

Prints a Markdown table of the median wall time and peak memory of each.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from replay.replay import object_store

HERE = Path(__file__).parent
REFERENCES = (
    "mxnet-cudnn8",
    "onnxruntime-cuda10.2",
    "oneflow-checkout4",
    "fbgemm-rocm6",
    "onednn-checkout7",
)
TIMES = 10
NO_NETWORK = ["unshare", "--map-root-user", "--net"]
RENOVATE_SETTINGS = {
    "useCloudMetadataServices": False,
    "onboarding": False,
    "requireConfig": "ignored",
    "enabledManagers": ["dockerfile", "docker-compose", "github-actions", "circleci", "gitlabci"],
}
TWENTY_RULES = [
    *(f"cuda@{version}" for version in ("10.2", "11.0.3", "11.8", "12.1", "12.4")),
    *("cudnn-8", "cudnn@8.9.7.29", "nccl@2.20.5", "tensorrt@8.6.1.6", "ubuntu@22.04"),
    *("ubuntu@20.04", "python@3.8", "python@3.12", "gcc@11", "cmake@3.28.1", "checkout-v4"),
    *("actions/setup-python@v5", "actions/cache@v4", "runner-macos@15", "runner-ubuntu@24.04"),
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def measure(command: list, folder: Path, runs: int, **variables: str) -> Cost:
    """One run to warm the caches, then the median of the rest."""
    environment = os.environ | variables
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    costs = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        costs.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed in {folder}: {command}")
    return Cost(*map(statistics.median, zip(*costs[1:], strict=True)))


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check).stdout.strip()


def check_out(folder: Path, clones: Path, cases: list[dict]) -> None:
    """The first case's repository at the top, and each further one in a folder."""
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    stores = (f"{object_store(clones, case['repo'])}\n" for case in cases)
    (folder / ".git/objects/info/alternates").write_text("".join(stores))
    git(folder, "read-tree", cases[0]["base"])
    size = len(git(folder, "ls-files").splitlines())
    for case in cases[1:]:
        if len(git(folder, "ls-files").splitlines()) < TIMES * size:
            git(folder, "read-tree", f"--prefix={case['repo']}/", case["base"])
    tree = git(folder, "write-tree", "--missing-ok")
    git(folder, "update-ref", "HEAD", git(folder, "commit-tree", tree, "-m", "Base"))
    git(folder, "checkout-index", "--all", "--index", check=False)  # a clone may lack large files


def projects(clones: Path, scratch: Path) -> Iterator[tuple[str, Path, dict]]:
    small = scratch / "small"
    subprocess.run(["cp", "-r", HERE.parent / "examples/gpu-project", small], check=True)
    git(small, "init", "--initial-branch=main")
    git(small, "add", "--all")
    git(small, "commit", "--message", "Base")
    yield "example project", small, {"upgrade": {"cuda": "12.4"}}
    lines = (HERE / "replay/reference.jsonl").read_text().splitlines()
    cases = {case["id"].partition("/")[2]: case for case in map(json.loads, lines)}
    for name in REFERENCES:
        check_out(scratch / name, clones, [cases[name]])
        yield name.partition("-")[0], scratch / name, cases[name]["rule"]
    first = cases[REFERENCES[0]]
    lines = (HERE / "replay/wild.jsonl").read_text().splitlines()
    others = {case["repo"]: case for case in map(json.loads, lines)}
    check_out(
        scratch / "large",
        clones,
        [first, *(c for c in others.values() if c["repo"] != first["repo"])],
    )
    yield f"other repositories added, to {TIMES} times the first", scratch / "large", first["rule"]


def upgrader_costs(tool: str, folder: Path, rule: Path, runs: int) -> dict[str, Cost]:
    def cost(*arguments) -> Cost:
        return measure([tool, *arguments, "--offline"], folder, runs)

    costs = {"plan": cost("plan", rule), "scan": cost("scan"), "check": cost("check")}
    costs["20 rules"] = cost("plan", *TWENTY_RULES)
    costs["run --local"] = cost("run", rule, "--local", "--dry-run")
    git(folder, "branch", "release")
    subprocess.run([tool, "apply", rule, "--offline"], cwd=folder, capture_output=True, check=False)
    git(folder, "add", "--update", "--ignore-removal")
    tree = git(folder, "write-tree", "--missing-ok")
    git(
        folder,
        "update-ref",
        "HEAD",
        git(folder, "commit-tree", tree, "-p", "HEAD", "-m", "Upgrade"),
    )
    costs["check --since"] = cost("check", "--since", "HEAD~")
    costs["backport"] = cost("backport", "--commit", "HEAD", "--to", "release", "--dry-run")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=Path, default=HERE / "replay/clones")
    parser.add_argument("--renovate", help="its command; without it, only upgrader is timed")
    parser.add_argument("--tool", default="upgrader")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        settings, rule_file = scratch / "renovate.json", scratch / "rule.yml"
        settings.write_text(json.dumps(RENOVATE_SETTINGS | {"baseDir": str(scratch / "renovate")}))
        for index, (title, folder, rule) in enumerate(projects(args.clones, scratch)):
            rule_file.write_text(json.dumps(rule))
            costs = {}
            if args.renovate:
                command = [*NO_NETWORK, args.renovate, "--platform=local", "--dry-run=extract"]
                costs["Renovate"] = measure(
                    command, folder, args.runs, RENOVATE_CONFIG_FILE=str(settings)
                )
            costs |= upgrader_costs(args.tool, folder, rule_file, args.runs)
            if index == 0:
                print("| |", " | ".join(costs), "|\n|" + "---|" * (len(costs) + 1))
            cells = (f"{cost.seconds:.2f} s, {cost.mebibytes:.0f} MiB" for cost in costs.values())
            print(f"| {title} |", " | ".join(cells), "|", flush=True)
        for command in ([sys.executable, "-c", "pass"], [args.tool, "--help"]):
            print(f"\n{command[-1]}: {measure(command, scratch, 20).seconds * 1000:.0f} ms")


if __name__ == "__main__":
    main()
