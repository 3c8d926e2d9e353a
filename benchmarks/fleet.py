"""Take an organisation through the loopback GitHub: python -m benchmarks.fleet --help.

Times include the server, which shares the machine, and no network delay. Needs Linux or macOS.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from graphql import parse, value_from_ast_untyped
from graphql.language import FragmentSpreadNode

from tests.github import GitHub

# For an App at its lowest tier, or a personal token.
HOURLY = {"REST requests": 5000, "GraphQL points": 5000, "creations": 500}

RULE = "upgrade:\n  cuda: {from: 11.8, to: 12.4.1}\n"
FILES = {
    "Dockerfile": "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\nCOPY . /src\nRUN /src/ci/build.sh\n",
    "ci/build.sh": "#!/bin/sh\nexport CUDA_HOME=/usr/local/cuda-11.8\nmake\n",
    ".github/workflows/ci.yml": """
        on: pull_request
        jobs:
          build:
            runs-on: ubuntu-latest
            container: nvidia/cuda:11.8.0-devel-ubuntu22.04
            steps: [{uses: actions/checkout@v4}, {run: ci/build.sh}]
    """,
    **{f"src/kernel{number}.cu": f"// kernel {number}\n" * 200 for number in range(100)},
}


def points(body: dict):
    """GitHub's documented price: the requests that all connections would need, by the hundred."""
    operation, *rest = parse(body["query"]).definitions
    fragments = {each.name.value: each for each in rest}

    def requests(node, parents):
        node = fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
        arguments = getattr(node, "arguments", None) or ()
        limits = (a.value for a in arguments if a.name.value in ("first", "last"))
        sizes = [value_from_ast_untyped(each, body.get("variables")) for each in limits]
        children = node.selection_set.selections if node.selection_set else ()
        inner = sum(requests(child, parents * max(sizes, default=1)) for child in children)
        return inner + (parents if sizes else 0)

    return max(1, round(requests(operation, 1) / 100))


def tally(requests):
    counts = Counter()
    for request in requests:
        if request.path == "/api/graphql":
            counts.update({"GraphQL requests": 1, "GraphQL points": points(request.json)})
        elif request.is_api:
            counts.update({"REST requests": 1, "creations": int(request.method == "POST")})
        else:
            counts["git requests"] += 1
    return counts


def measure(hub, arguments):
    hub.requests.clear()
    command = [sys.executable, "-m", "upgrader", "run", "--offline", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.monotonic()
    with subprocess.Popen(command, env=os.environ | hub.env(), **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"upgrader failed with {os.waitstatus_to_exitcode(status)}")
    seconds = time.monotonic() - start
    counts, total = tally(hub.requests), len(hub.projects)
    allowed = {
        name: limit * total // counts[name] for name, limit in HOURLY.items() if counts[name]
    }
    tightest = min(allowed, key=allowed.get)
    return {
        "seconds": f"{seconds:.1f}",
        "CPU seconds, with git": f"{usage.ru_utime + usage.ru_stime:.1f}",
        "peak MiB": usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10),
        **{name: counts[name] for name in ("git requests", "GraphQL requests", *HOURLY)},
        "writes": sum(request.is_write for request in hub.requests),
        "repositories an hour": f"{allowed[tightest]} (by {tightest})",
    }


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repositories", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=4)
    args = parser.parse_args()
    with TemporaryDirectory() as folder, GitHub(folder) as hub:
        (shared := Path(folder, "shared")).mkdir()
        (shared / "cuda.yml").write_text(RULE)
        source = hub.create("acme/project0", FILES).path
        for number in range(1, args.repositories):
            hub.create(f"acme/project{number}", source=source)
        arguments = ["--org", "acme", "--shared", shared, "--jobs", args.jobs]
        first = measure(hub, arguments)
        assert all(len(project.pulls) == 1 for project in hub.projects.values())
        for project in hub.projects.values():
            project.ci.run(project.pulls[1].head, {"build": "success"})
        runs = {
            "first": first,
            "verdicts": measure(hub, arguments),
            "quiet": measure(hub, arguments),
        }
    print(f"| {args.repositories} repositories | {' | '.join(runs)} |\n{'|---' * 4}|")
    for name in first:
        print(f"| {name} | {' | '.join(str(run[name]) for run in runs.values())} |")


if __name__ == "__main__":
    main()
