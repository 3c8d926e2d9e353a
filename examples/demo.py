"""Show upgrader at work on a small GPU project: python examples/demo.py

It needs Python 3.15 and git 2.38, or later. Unless upgrader can be imported already, it first
installs the pinned requirements into .venv. The demo itself uses no token and no network.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
CHECKOUT = EXAMPLES.parent
RELEASE = "release/1.0"
UPGRADE = "upgrader/cuda-12.4"


def python_with_upgrader() -> Path:
    if find_spec("upgrader") and find_spec("tree_sitter"):
        return Path(sys.executable)
    return runpy.run_path(str(CHECKOUT / "requirements/install.py"))["install"]("runtime")


class Project:
    """The temporary repository, cut off from the user's git settings and tokens."""

    def __init__(self, folder: Path, python: Path) -> None:
        self.folder, self.python = folder, python
        foreign = ("GIT_", "GITHUB_", "GH_")
        self.env = {key: text for key, text in os.environ.items() if not key.startswith(foreign)}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_PAGER": ""}

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.folder, env=self.env, check=True)

    def show(self, line: str, status: int = 0) -> None:
        """Run a command as the user would type it."""
        print(f"\n$ {line}", flush=True)
        program, *arguments = line.split()
        start = [self.python, "-m", "upgrader"] if program == "upgrader" else [program]
        done = subprocess.run(
            [*start, *arguments], cwd=self.folder, env=self.env, stderr=sys.stdout, check=False
        )
        if done.returncode != status:
            raise subprocess.CalledProcessError(done.returncode, line)

    def replace(self, path: str, old: str, new: str) -> None:
        file = self.folder / path
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def create(project: Project) -> None:
    """A main branch, and a release branch that has drifted from it as they do."""
    shutil.copytree(EXAMPLES / "gpu-project", project.folder)
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Demo")
    project.git("config", "user.email", "demo@example.com")
    project.git("add", "--all")
    project.git("commit", "--quiet", "--message", "Add the kernel and its build")
    project.git("switch", "--quiet", "--create", RELEASE)
    project.replace("docker/Dockerfile", "12.1.1\nARG", "12.1.0\nARG")
    project.replace("ci/build.sh", "sm_80", "sm_70")
    image = b"FROM nvidia/cuda:12.1.0-runtime-ubuntu22.04\nCOPY saxpy.ptx /opt/\n"
    (project.folder / "docker" / "Dockerfile.runtime").write_bytes(image)
    project.git("add", "--all")
    project.git("commit", "--quiet", "--message", "Prepare release 1.0")
    project.git("switch", "--quiet", "main")


def heading(text: str) -> None:
    print(f"\n\n{'=' * 100}\n{text}\n{'=' * 100}", flush=True)


def demonstrate(project: Project) -> None:
    heading("1. The plan. CUDA moves in every spelling; pillow 12.1.1 and the legacy image stay.")
    project.show("git show HEAD:.github/upgrades/cuda-12.4.yml")
    project.show("upgrader plan cuda-12.4 --offline")

    heading("2. A branch and a pull request for each rule. On GitHub they would be opened.")
    project.show("upgrader run --local --offline")
    project.show("git branch")

    heading(f"3. The CUDA upgrade is merged, and cherry-picking it to {RELEASE} fails.")
    project.show(f"git merge --quiet {UPGRADE}")
    project.show(f"git switch --quiet {RELEASE}")
    project.show("git cherry-pick --no-commit main", status=1)
    project.git("reset", "--quiet", "--hard")
    project.git("switch", "--quiet", "main")

    heading("4. upgrader makes the upgrade again there, also in a file that main does not have.")
    project.show("upgrader backport --local --offline")
    project.show(f"git log --patch --unified=0 --branches=upgrader/backport-* --not {RELEASE}")


def main() -> int:
    if sys.version_info < (3, 15) or not shutil.which("git"):
        print("The demo needs Python 3.15 or later, and git on the PATH.", file=sys.stderr)
        return 2
    try:
        python = python_with_upgrader()
        with tempfile.TemporaryDirectory(prefix="upgrader-demo-") as folder:
            project = Project(Path(folder) / "saxpy", python)
            create(project)
            demonstrate(project)
    except subprocess.CalledProcessError as error:
        print(f"The demo stopped: {error}", file=sys.stderr)
        return 1
    print(f"\nNext, on a project of yours: {python} -m upgrader scan -C PATH")
    return 0


if __name__ == "__main__":
    sys.exit(main())
