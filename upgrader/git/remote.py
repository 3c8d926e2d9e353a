"""A remote's branches, through a throwaway clone that holds only what is asked for.

The user's checkout is not used: fetching would change it, and its credentials would beat ours.
"""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from upgrader.errors import UpgraderError
from upgrader.git.branches import BranchMovedError
from upgrader.git.repository import Output, Repository
from upgrader.git.tree import CommitTree, Tree, Unreadable, commit_tree
from upgrader.retry import attempts

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none")
_SPARE = "refs/upgrader/"
_FINAL = re.compile(
    r"Authentication failed|could not read Username|not found|error: 40[0-4]|denied"
)
_UNSURE = "Unable to determine if workflow"  # a time-out on GitHub's side; a retry may pass

WORKFLOWS_ADVICE = (
    "The token may not change files in .github/workflows, and GITHUB_TOKEN never may. Use a "
    "GitHub App or a fine-grained token with 'Workflows: write', or a classic token with the "
    "'workflow' scope."
)
_CONTENTS_ADVICE = "Check that the token is valid and has 'contents: write' on this repository."


class RemoteBranches:
    def __init__(self, folder: Path, url: str, token: Callable[[bool], str]) -> None:
        """`folder` is empty, and the caller removes it. `token(True)` gets a new one if it can."""
        self._url, self._token = url, token
        self._depths: dict[str, int] = {}
        self._objects: set[str] = set()  # known to be in the clone
        self._trees: dict[str, Tree] = {}
        self.repository = Repository(folder, self._environment)
        no_hooks = {"GIT_TEMPLATE_DIR": ""}
        self.repository.git("init", "--quiet", "--bare", env=no_hooks)
        self.refresh()

    def refresh(self) -> None:
        patterns = ("HEAD", "refs/heads/*", f"{_SPARE}*")
        listing = self._network("ls-remote", "--symref", "origin", *patterns)
        self._left_behind = re.findall(rf"(?m)\t({_SPARE}[0-9a-f]{{32}})$", listing)
        self.heads = {
            name: sha for sha, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)
        }
        default = re.search(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
        if not default or default[1] not in self.heads:
            raise UpgraderError(f"{self._url} has no default branch. Push a first commit.")
        self.default = default[1]

    def fetch(self, commits: Iterable[str], depth: int = 2) -> None:
        if wanted := sorted({name for name in commits if self._depths.get(name, 0) < depth}):
            specs = (f"+{name}:{name}" if name.startswith("refs/") else name for name in wanted)
            self._network(*_FETCH, f"--depth={depth}", "--stdin", "origin", lines=specs)
            self._depths |= dict.fromkeys(wanted, depth)

    def fetch_blobs(self, blobs: Iterable[str]) -> None:
        """In one batch, where git itself would ask for them one by one."""
        listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        if missing := set(blobs) - self._objects:
            self._objects = set(self.repository.git(*listing).split())
        if missing := missing - self._objects:
            unrelated = ("-c", "fetch.negotiationAlgorithm=noop")
            self._network(*unrelated, *_FETCH, "--stdin", "origin", lines=sorted(missing))
            self._objects |= missing

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = _FetchingTree(commit_tree(self.repository.path, commit), self)
        return self._trees[commit]

    def move(self, branch: str, commit: str | None) -> None:
        self._push(f"refs/heads/{branch}", commit, self.heads.get(branch))
        self.heads.pop(branch, None)
        self.heads.update({branch: commit} if commit else {})

    @contextmanager
    def spare_ref(self, commit: str) -> Iterator[str]:
        """Hold the commit on the remote meanwhile, under a ref that starts no CI."""
        ref = f"{_SPARE}{uuid4().hex}"
        self._push(ref, commit, None)
        try:
            yield ref
        finally:
            self._repeat("push", "origin", f":{ref}")

    def remove_spare_refs(self) -> None:
        """Those that a killed run left. A run that still needs one gives way to this run."""
        if self._left_behind:
            self._repeat("push", "origin", *(f":{ref}" for ref in self._left_behind))
            self._left_behind = []

    def _push(self, ref: str, commit: str | None, expected: str | None) -> None:
        lease = f"--force-with-lease={ref}:{expected or ''}"
        # Repeating is safe: git finds a ref that is already there up to date.
        done = self._repeat("push", "--porcelain", lease, "origin", f"{commit or ''}:{ref}")
        if done.status and (now := self._position(ref)) != commit:  # else only the answer was lost
            name = ref.removeprefix("refs/heads/")
            raise _refusal(name, done) if now == expected else BranchMovedError(name)

    def _position(self, ref: str) -> str | None:
        return self._network("ls-remote", "origin", ref).partition("\t")[0] or None

    def _network(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        done = self._repeat(*arguments, stdin="".join(f"{line}\n" for line in lines).encode())
        if done.status:
            advice = _CONTENTS_ADVICE if _FINAL.search(done.err) else "Try again later."
            raise UpgraderError(f"could not fetch from {self._url}: {done.err} {advice}")
        return os.fsdecode(done.out)

    def _repeat(self, *arguments: str, stdin: bytes = b"") -> Output:
        for _ in attempts():
            done = self.repository.attempt(*arguments, stdin=stdin)
            rejected = b"rejected]" in done.out and _UNSURE.encode() not in done.out
            if not done.status or rejected:
                break
            if _FINAL.search(done.err) and self._token(False) == self._token(True):
                break
        return done

    def _environment(self) -> dict[str, str]:
        """Settings go through the environment, so the token is in no argument and no file."""
        login = b64encode(f"x-access-token:{self._token(False)}".encode()).decode()
        config = [
            ("remote.origin.url", self._url),
            # The longest match wins, so these undo a user's rewriting of the host, say to SSH.
            (f"url.{self._url}.insteadOf", self._url),
            (f"url.{self._url}.pushInsteadOf", self._url),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialclonefilter", "blob:none"),
            (f"http.{self._url}.extraheader", ""),  # drops any header that is configured already
            (f"http.{self._url}.extraheader", f"Authorization: Basic {login}"),
            ("credential.helper", ""),
            ("http.lowSpeedLimit", "1"),
            ("http.lowSpeedTime", "120"),
            ("core.hooksPath", os.devnull),
            ("safe.bareRepository", "all"),
            ("core.fsync", "none"),  # the clone need not survive a power cut
            ("gc.auto", "0"),
            ("maintenance.auto", "false"),
            ("push.negotiate", "true"),  # or a base that moved meanwhile is uploaded whole
        ]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GIT_DIR": str(self.repository.path)}
        for index, (key, value) in enumerate(config, first):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return env | {"GIT_CONFIG_COUNT": str(first + len(config))}


@dataclass(frozen=True)
class _FetchingTree:
    tree: CommitTree
    remote: RemoteBranches

    @property
    def paths(self) -> Iterable[str]:
        return self.tree.paths

    def is_executable(self, path: str) -> bool:
        return self.tree.is_executable(path)

    def read(self, paths: Iterable[str]) -> dict[str, bytes | Unreadable]:
        if wanted := list(paths):
            self.remote.fetch_blobs(self.tree.blobs[path].decode() for path in wanted)
        return self.tree.read(wanted)


def _refusal(branch: str, done: Output) -> UpgraderError:
    rejection = re.search(r"rejected\] \((.*)\)", os.fsdecode(done.out))
    reason = rejection[1] if rejection else done.err
    if re.search(r"`workflows?` (permission|scope)", reason):
        advice = WORKFLOWS_ADVICE
    elif rejection:
        advice = "Check the rulesets and branch protection that cover upgrader/**."
    else:
        advice = _CONTENTS_ADVICE if _FINAL.search(reason) else "Try again later."
    return UpgraderError(f"could not push {branch}: {reason.rstrip('.')}. {advice}")
