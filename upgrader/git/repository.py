"""Read and write git objects through GitPython, never through an index or a work tree."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from upgrader.errors import UpgraderError
from upgrader.git.tree import Executable

try:
    from git import Git
except ImportError as error:  # GitPython runs git as it is imported
    raise UpgraderError("git is not on the PATH. Install git 2.38 or later.") from error

_SCRATCH = b"refs/upgrader/scratch"


@dataclass(frozen=True)
class Identity:
    name: str
    email: str
    date: str = ""  # as git prints it, `1700000000 +0100`; empty for now

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    parents: tuple[str, ...]  # also at the edge of a shallow clone
    author: Identity
    message: str


@dataclass(frozen=True)
class Output:
    status: int
    out: bytes
    err: str


PLACEHOLDER = Identity("upgrader", "upgrader@localhost")


@dataclass(frozen=True)
class Repository:
    path: Path
    # Asked before each command, since a token can expire during a run.
    environment: Callable[[], Mapping[str, str]] = dict
    _commits: dict[str, Commit] = field(default_factory=dict, compare=False, repr=False)

    def attempt(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> Output:
        with TemporaryFile() as stream:
            stream.write(stdin)
            stream.seek(0)
            status, out, err = Git(self.path).execute(
                ["git", *arguments],
                istream=stream,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                env={**self.environment(), **(env or {})},
            )
        return Output(status, out, " ".join(err.split()))

    def git(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, env=env)
        if done.status:
            raise UpgraderError(f"git {arguments[0]} failed: {done.err}")
        return done.out.decode(errors="surrogateescape").rstrip("\n")

    def read_commit(self, sha: str) -> Commit:
        """`sha` is no ref's name, since the answer is kept."""
        if sha in self._commits:
            return self._commits[sha]
        head, _, message = self.git("cat-file", "commit", sha).partition("\n\n")
        author = re.search(r"^author (.*?) ?<(.*)> (.*)$", head, re.MULTILINE)
        parents = tuple(re.findall(r"^parent (\w+)$", head, re.MULTILINE))
        identity = Identity(*author.groups()) if author else PLACEHOLDER
        self._commits[sha] = Commit(sha, head.split()[1], parents, identity, message)
        return self._commits[sha]

    def _modes(self, commit: str) -> dict[str, str]:
        entries = self.git("ls-tree", "-rz", "--full-tree", commit).split("\0")[:-1]
        return {entry.partition("\t")[2]: entry[:6] for entry in entries}

    def write_tree(self, commit: str, files: Mapping[str, bytes | None]) -> str:
        """The commit's tree with these files, each in the mode that it had. None deletes."""
        modes = self._modes(commit)
        # fast-import needs none of the other files' content, which a partial clone lacks.
        stream = [b"commit %s\nmark :1\ncommitter - <-> 0 +0000\ndata 0\n" % _SCRATCH]
        stream.append(f"from {commit}\n".encode())
        for path, data in files.items():
            quoted = '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
            if data is None:
                stream.append(f"D {quoted}\n".encode())
            else:
                mode = modes.get(path, "100755" if isinstance(data, Executable) else "100644")
                header = f"M {mode} inline {quoted}\ndata {len(data)}\n"
                stream += [header.encode(), data, b"\n"]
        stream.append(b'\nls :1 ""\nreset %s\n' % _SCRATCH)  # a reset ref is never written
        command = ("-c", "core.ignoreCase=false", "fast-import", "--quiet")
        return self.git(*command, stdin=b"".join(stream)).split()[2]

    def write_commit(
        self,
        tree: str,
        parents: Iterable[str],
        message: str,
        committer: Identity = PLACEHOLDER,
        author: Identity | None = None,
    ) -> str:
        env: dict[str, str] = {}
        for role, who in (("AUTHOR", author or committer), ("COMMITTER", committer)):
            env |= {f"GIT_{role}_NAME": who.name, f"GIT_{role}_EMAIL": who.email}
            env |= {f"GIT_{role}_DATE": f"@{who.date}"} if who.date else {}
        options = [word for parent in parents for word in ("-p", parent)]
        text = message.encode(errors="surrogateescape")
        return self.git("commit-tree", tree, *options, stdin=text, env=env)

    def configured_identity(self) -> Identity:
        name, email = (self.attempt("config", f"user.{key}").out for key in ("name", "email"))
        if not (name.strip() and email.strip()):
            return PLACEHOLDER
        return Identity(os.fsdecode(name).strip(), os.fsdecode(email).strip())
