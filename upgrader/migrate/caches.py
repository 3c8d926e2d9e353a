"""A cache whose key omits a version that changes restores what the old version built."""

import re
from collections import defaultdict

from upgrader.catalog.patterns import has_pattern
from upgrader.migrate.comparison import Comparison
from upgrader.migrate.runs import StepRun
from upgrader.rulebook.globs import glob_matches
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.expressions import open_expressions

_CACHES = ("actions/cache", "actions/cache/restore")
# Downloads, and stores that file each entry under the tool that made it.
_SAFE_PATH = re.compile(
    r"(?i)\b(pip|uv|pypoetry|npm|yarn|pnpm|m2|gradle|ivy2|nuget|registry|git|homebrew|pre-commit)\b"
    r"|ccache|conda_pkgs|/pkgs|go-build|pkg/mod|buildx|bazel|wheel"
    r"|huggingface|download|data|model|\$\{\{"
)
_OF_A_PROGRAM = re.compile(r"~/\.(?:cache|local/share)/.")
_MAY_HOLD_THE_VERSION = re.compile(r"\b(steps|env|matrix|inputs|needs)[.\[)]")
_NEW_EACH_TIME = re.compile(r"github\.(sha|run_)")


def find_stale_caches(comparison: Comparison) -> None:
    changes = comparison.changes(lambda toolkit: True)
    documents = comparison.before.documents
    paths = {mention.path for mention in changes}
    caching = {p for p in paths if re.search(r"actions/cache|uses: *\./", documents[p].lowered)}
    changes = [mention for mention in changes if mention.path in caching]
    before, after = comparison.runs(changes, lambda step: step.uses in _CACHES)
    old_runs, new_runs = _by_step(before), _by_step(after)
    edited = {mention.path for mention in comparison.ledger.changes}
    for address, runs in new_runs.items():
        old, run = old_runs[address], runs[0]
        keys = {new.input("key") for new in runs}
        if not keys <= {was.input("key") for was in old} or _may_change(run, edited):
            continue
        same_runners = {new.host.runner for new in runs} == {was.host.runner for was in old}
        causes = comparison.within(run.host.job, changes)
        for mention in (
            m for m in causes if not (same_runners and m.toolkit.startswith("runner-"))
        ):
            if stale := _stale_path(comparison.ledger.request.toolkit(mention.toolkit), run):
                reason = (
                    f"the cache key for '{stale}' omits the {mention.toolkit} version, "
                    f"so job '{run.host.job.id}' would restore what the old one built"
                )
                comparison.ledger.hazard(mention, "stale-cache", reason, "Put it into the key.")
                break


def _by_step(runs: list[StepRun]) -> dict[tuple[object, ...], list[StepRun]]:
    groups: dict[tuple[object, ...], list[StepRun]] = defaultdict(list)
    for run in runs:
        groups[run.host.job.document.path, run.host.job.id, *run.step.address].append(run)
    return groups


def _may_change(run: StepRun, edited: set[str]) -> bool:
    """Whether a part of the key that only a run knows may differ after the upgrade."""
    parts = " ".join(open_expressions(run.input("key")))
    globs = tuple(glob.removeprefix("./") for glob in re.findall(r"'([\w*./-]+)'", parts))
    return bool(
        _MAY_HOLD_THE_VERSION.search(parts)
        or (_NEW_EACH_TIME.search(parts) and not run.input("restore-keys"))
        or ("hashfiles" in parts.lower() and any(glob_matches(globs, path) for path in edited))
    )


def _stale_path(toolkit: Toolkit, run: StepRun) -> str | None:
    paths = run.input("path").replace("${{ github.workspace }}/", "").splitlines()
    cached = (path for path in paths if not path.startswith(("!", "#")))
    built = (path for path in cached if not toolkit.caches or has_pattern(toolkit.caches, path))
    # What lies in the home folder under another program's name is that program's.
    own = (
        p
        for p in built
        if not _OF_A_PROGRAM.match(p) or toolkit.has_file or toolkit.name in p.lower()
    )
    return next((path for path in own if not _SAFE_PATH.search(path)), None)
