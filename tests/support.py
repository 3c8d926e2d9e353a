"""Real git repositories and plans over small trees."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent


def as_bytes(content):
    """Text is dedented and loses its first newline; bytes stay as they are."""
    return content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@dataclass
class Repo:
    path: Path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", "--initial-branch=main")
        return repo

    def git(self, *arguments):
        identity = ["-c", "user.name=Maintainer", "-c", "user.email=maintainer@example.com"]
        options = [*identity, "-c", "maintenance.auto=false"]
        command = ["git", "-C", str(self.path), *options, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write files by path; None deletes one."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if content is None else file.write_bytes(as_bytes(content))

    def commit(self, files, message="Change files"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def read(self, name):
        return (self.path / name).read_bytes().decode()
