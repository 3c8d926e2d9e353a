"""A bare repository, changed through git's own plumbing and none of the product's."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.github.model import PERSON
from tests.support import as_bytes

# What these print depends only on their input and the refs.
_READ_ONLY = {"cat-file", "diff", "for-each-ref", "log", "merge-tree", "rev-list", "upload-pack"}
_CONFIG = """
[core]
ignoreCase = false
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[pack]
threads = 1
"""


class Bare:
    def __init__(self, path, default, source=None):
        self.path = path
        self._answers = {}
        path.mkdir(parents=True)
        if source:
            self.git("clone", "--quiet", "--bare", "--shared", "--template=", source, ".")
            self.git("symbolic-ref", "HEAD", f"refs/heads/{default}")
        else:
            self.git("init", "--quiet", "--bare", "--template=", f"--initial-branch={default}")
        with (path / "config").open("a") as config:
            config.write(_CONFIG)

    def run(self, *arguments, stdin=b"", who=PERSON, env=None):
        """Starting git is most of this server's work, so it is not asked the same thing twice."""
        if arguments[0] not in _READ_ONLY:
            return self._run(arguments, stdin, who, env)
        question = (arguments, stdin, repr(env), refs := self._ref_files())
        if question in self._answers:
            return self._answers[question]
        done = self._run(arguments, stdin, who, env)
        if done.returncode == 0 and refs and refs == self._ref_files():
            self._answers[question] = done
        return done

    def _ref_files(self):
        """Read from the disk, since tests also push here directly. None while one is changing."""
        loose = (f"{at}/{name}" for at, _, names in os.walk(self.path / "refs") for name in names)
        files = [*loose, self.path / "HEAD", *filter(Path.exists, [self.path / "packed-refs"])]
        try:
            return tuple((file, Path(file).read_bytes()) for file in files)
        except OSError:
            return None

    def _run(self, arguments, stdin, who, env):
        person = {"NAME": who, "EMAIL": f"{who}@example.com"}
        names = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in person.items()}
        return subprocess.run(
            ["git", "-C", self.path, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env=os.environ | names | (env or {}),
            check=False,
        )

    def git(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    @property
    def heads(self):
        listing = self.git(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split(" ") for line in listing.splitlines())

    def read(self, ref, path):
        return self.run("cat-file", "blob", f"{ref}:{path}").stdout.decode()

    def blob(self, content):
        return self.git("hash-object", "-w", "--stdin", stdin=content)

    def tree_with(self, base, entries):
        """`entries` are (mode, blob, path); mode 0 deletes."""
        with TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", base or "--empty", env=env)
            lines = "".join(f"{mode} {blob}\t{path}\0" for mode, blob, path in entries)
            self.git("update-index", "-z", "--index-info", stdin=lines.encode(), env=env)
            return self.git("write-tree", "--missing-ok", env=env)

    def commit_tree(self, tree, parents, message, **options):
        flags = [word for parent in parents for word in ("-p", parent)]
        return self.git("commit-tree", tree, *flags, stdin=message.encode(), **options)

    def commit_files(self, parent, files, message, who=PERSON):
        """None deletes a file, and one that starts with `#!` is executable."""
        stream = [b"commit refs/scratch", b"mark :1"]
        stream += [
            f"committer {who} <{who}@example.com> now".encode(),
            _data(f"{message}\n".encode()),
        ]
        stream += [f"from {parent}".encode()] if parent else []
        for path, content in files.items():
            name = b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
            data = as_bytes(content or "")
            mode = b"100755" if data.startswith(b"#!") else b"100644"
            added = [b"M %s inline %s" % (mode, name), _data(data)]
            stream += [b"D " + name] if content is None else added
        stream += [b"", b"get-mark :1", b"reset refs/scratch", b""]  # so no ref is written
        return self.git("fast-import", "--quiet", "--date-format=now", stdin=b"\n".join(stream))

    def merged_tree(self, ours, theirs):
        """None if they conflict."""
        done = self.run("merge-tree", "--write-tree", ours, theirs)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def replay(self, commit, onto):
        """As a rebase does: the same author and message, and another committer."""
        stand_in = self.commit_tree(f"{onto}^{{tree}}", [f"{commit}^"], "stand-in")
        *author, message = self.git("log", "-1", "--format=%an%n%ae%n%aI%n%B", commit).split(
            "\n", 3
        )
        env = dict(
            zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), author, strict=True)
        )
        tree = self.merged_tree(stand_in, commit)
        return self.commit_tree(tree, [onto], message + "\n", who="GitHub", env=env)


def _data(content):
    return b"data %d\n%s" % (len(content), content)
