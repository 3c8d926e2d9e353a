"""Clone the repositories that the replay cases name. It takes a few gigabytes."""

import argparse
import json
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="?", default=HERE / "clones")
    parser.add_argument("--server", default="https://github.com")
    args = parser.parse_args()
    lines = (line for file in HERE.glob("*.jsonl") for line in file.read_text().splitlines())
    for repo in sorted({case["repo"] for case in map(json.loads, lines) if "repo" in case}):
        if not (folder := args.clones / repo.replace("/", "+")).exists():
            subprocess.run(["git", "clone", "--bare", f"{args.server}/{repo}", folder], check=True)


if __name__ == "__main__":
    main()
