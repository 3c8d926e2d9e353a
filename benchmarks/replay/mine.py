#!/usr/bin/env python3
"""Mine upgrade cases for replay.py from the history of clones. Nobody labels them.

A case is a person's commit whose subject names a dependency and a version. Its gold lines are
those in which nothing changed but that version. See README.md.
"""

import argparse
import difflib
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Lines = dict[str, list[int]]

MOST_FILES = 60
MOST_CASES_A_REPOSITORY = 8
MOST_CASES_A_NAME = 2
ROBOT = re.compile(r"bot\b|\[bot\]|renovate|github.actions|automat", re.IGNORECASE)
UPGRADE = re.compile(r"\b(bump|upgrad|updat|use\b|using|mov(e|ing)|switch|migrat)", re.IGNORECASE)
NOT_UPGRADE = re.compile(r"revert|downgrad|release|cherry|backport|merge|changelog", re.IGNORECASE)
FLOOR = re.compile(r"\b(drop|remov|min(imum)?\b|at least|lower|requir)", re.IGNORECASE)
SUPPORT = re.compile(
    r"\b(?P<mode>drop|remove|add)\w*\s+(?:support\s+for\s+)?(?P<name>python|cuda|rocm|pytorch|torch)"
    r"\s*(?P<version>\d+\.\d+)(?![.\d+]|\s*(,|and|&|/|-)\s*(python\s*)?\d)",
    re.IGNORECASE,
)
SUBJECT_TOKEN = re.compile(
    r"(?P<version>\d+(?:\.\d+)*)"
    r"|(?P<word>[a-z][\w/+-]*[a-z+]\d?(?= (to|from) )|[a-z][a-z_/+-]*[a-z+]|[a-z])"
)
FILLER = {
    "to", "v", "version", "versions", "from", "up", "the", "latest", "in", "ci", "of", "use",
    "used", "using", "default", "and", "for", "with", "pin", "pinned", "on", "a", "minimum",
    "min", "image", "images", "docker", "container", "base", "dependency", "dep", "toolkit",
    "toolchain", "stable", "new", "lts",
}  # fmt: skip
NO_NAME = re.compile(
    r"bump|upgrad|updat|mov|switch|migrat|test|build|doc|chore|fix|tag|branch|main|dev|rc$|py$|cu$|x$"
)
# The word before the version is not the dependency's name, or only the end of it.
TOO_VAGUE = {
    "action", "actions", "address", "alpha", "api", "artifact", "as", "axis", "beta", "cache",
    "chart", "cli", "dependabot", "deployer", "discovery", "driver", "feature", "gateway",
    "gitlab", "matrix", "mi", "module", "nvidia", "operator", "or", "platform", "plugin",
    "post", "pre", "readme", "sdk", "sql", "stack", "supported", "target", "workflow",
    "workflows",
}  # fmt: skip
ALIASES = {
    "golang": "go",
    "nodejs": "node",
    "trt": "tensorrt",
    "torch": "pytorch",
    "jdk": "java",
    "ctk": "cuda",
    "nvidia/cuda": "cuda",
    "cpython": "python",
    "g++": "gcc",
    "msrv": "rust",
    "net": "dotnet",
    "hip": "rocm",
    "io/nvidia/pytorch": "image:nvcr.io/nvidia/pytorch",
}
NUMBERS = re.compile(r"\d+(?:[._-]\d+)*")
LOCK = re.compile(
    r"lock|go\.(sum|mod)$|(^|/)(vendor|third.?party|node_modules|testdata)/|\.(patch|diff|svg|ipynb|snap)$",
    re.IGNORECASE,
)
PROSE = re.compile(r"\.(md|mdx|rst|adoc|html)$|(^|/)(README|INSTALL)[^/]*$", re.IGNORECASE)
HISTORY = re.compile(r"change(log|s)|news|history|release.?notes", re.IGNORECASE)
BUILD = re.compile(
    r"dockerfile|containerfile|jenkins|makefile|\.(ya?ml|sh|bat|ps1|docker|hcl|mk)$", re.IGNORECASE
)
SUPPORT_FILE = re.compile(BUILD.pattern + r"|\.(toml|ini|cfg)$|(setup|noxfile)\.py$", re.IGNORECASE)
COMMENT = re.compile(r"\s*(#|//|::\s|@?rem\s|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Change:
    """One line of a diff. An added line has no `old`, a deleted one no `new`."""

    path: str
    line: int
    old: str | None
    new: str | None


def git(store: Path, *args: str) -> str:
    """A diff that fails, as it does where the clone lacks a large file, counts as empty."""
    done = subprocess.run(
        ["git", "-C", store, "-c", "core.quotePath=false", *args], capture_output=True, check=False
    )
    return "" if done.returncode and args[0] == "diff" else done.stdout.decode(errors="replace")


def changes(store: Path, commit: str) -> Iterator[Change]:
    """Lines of files that both sides have, paired as replay.py pairs them."""
    if (
        len(git(store, "diff", "--name-only", "--no-renames", f"{commit}^", commit).splitlines())
        > MOST_FILES
    ):
        return
    for file in git(store, "diff", "-U0", "-M20%", "--diff-filter=MR", f"{commit}^", commit).split(
        "\ndiff --git "
    ):
        header, *hunks = file.split("\n@@ -")
        name = re.search(r"^--- a/([^\t\n]+)", header, re.MULTILINE)
        if not name or LOCK.search(name[1]) or HISTORY.search(name[1]):
            continue
        for hunk in hunks:
            first, *lines = hunk.split("\n")
            start = int(re.split("[, ]", first)[0])
            removed = [line[1:] for line in lines if line.startswith("-")]
            added = [line[1:] for line in lines if line.startswith("+")]
            if len(removed) == len(added) or not added:
                for offset, old in enumerate(removed):
                    yield Change(name[1], start + offset, old, added[offset] if added else None)
            elif not removed:
                yield from (Change(name[1], start, None, new) for new in added)


def named_versions(subject: str) -> dict[str, str]:
    """Each name in the subject, with the last version that follows it."""
    found, name = {}, None
    for token in SUBJECT_TOKEN.finditer(
        re.sub(r"\(?#\d+\)?|\[[^\]]*\]|[A-Z]+-\d+\b(?!\.)", " ", subject).lower()
    ):
        word = token["word"]
        if token["version"] and name:
            found[name] = token["version"]
        elif word and word not in FILLER:
            name = None if len(word) < 2 or NO_NAME.match(word) else word
    return found


def swaps(change: Change) -> list[tuple[str, str]] | None:
    """The numbers that a line swaps, or None if anything else in it changed."""
    if (
        change.old is None
        or change.new is None
        or NUMBERS.sub("0", change.old) != NUMBERS.sub("0", change.new)
    ):
        return None
    pairs = zip(NUMBERS.findall(change.old), NUMBERS.findall(change.new), strict=True)
    return [(old, new) for old, new in pairs if old != new]


def parts(version: str) -> list[str]:
    return re.split("[._-]", version)


def spells(text: str, version: str) -> bool:
    """Whether the text is the version, or a shorter, dashed or compact form of it."""
    wanted = parts(version)
    return parts(text) == wanted[: len(parts(text))] or text in (
        "".join(wanted[:2]),
        "".join(wanted[:3]),
    )


def old_and_new(target: str, swapped: list[tuple[str, str]]) -> tuple[str, str] | None:
    """What the subject's version replaced, and its fullest form in the diff."""
    size = len(parts(target))
    pairs = [
        (o, n)
        for o, n in swapped
        if parts(n)[:size] == parts(target) and re.fullmatch(r"[\d.]+", o + n)
    ]
    if not pairs:
        return None
    ((old, _),) = Counter(".".join(parts(o)[:size]) for o, _ in pairs).most_common(1)
    fullest = max(
        (pair for pair in pairs if parts(pair[0])[:size] == parts(old)),
        key=lambda pair: len(parts(pair[1])),
    )
    older = [int(n) for n in parts(fullest[0])] < [int(n) for n in parts(fullest[1])]
    return (old if old != target else fullest[0], fullest[1]) if older else None


def is_move(swap: tuple[str, str], old: str, new: str) -> bool:
    return (spells(swap[0], old) or parts(swap[0])[: len(parts(old))] == parts(old)) and spells(
        swap[1], new
    )


def by_path(lines: list[Change]) -> Lines:
    found: Lines = {}
    for change in lines:
        found.setdefault(change.path, []).append(change.line)
    return found


def written(version: str) -> str:
    """A pattern for the dotted, dashed and compact forms of a version."""
    return r"(?<![0-9.])" + "[._-]?".join(parts(version)[:3]) + r"(?![0-9])"


def gone(store: Path, commit: str, name: str, old: str) -> bool:
    """Whether no line of code still holds the old version, with the name in it or its path."""
    short = {"pytorch": "torch", "cuda": "cu", "python": "py", "tensorrt": "rt", "java": "j"}.get(
        name, name
    )
    for hit in git(store, "grep", "-IP", written(old), commit).splitlines():
        path, _, text = hit.partition(":")[2].partition(":")
        if (
            not (LOCK.search(path) or PROSE.search(path) or COMMENT.match(text))
            and short in (path + text).lower()
        ):
            return False
    return True


def upgrade_case(store: Path, commit: str, subject: str, own: str) -> Case | None:
    named = {name: to for name, to in named_versions(subject).items() if name not in own}
    if named.keys() & TOO_VAGUE:
        return None
    diff = [(change, swaps(change)) for change in changes(store, commit)] if named else []
    code = [(change, swapped) for change, swapped in diff if not PROSE.search(change.path)]
    moves = {}
    for name, target in named.items():
        beside = [
            s
            for c, swapped in code
            if name.removeprefix("py") in f"{c.path} {c.old}".lower()
            for s in swapped or []
        ]
        if move := old_and_new(target, beside):
            action = re.search(
                rf"uses: *([\w.-]+/{re.escape(name)})@", "\n".join(c.old or "" for c, _ in code)
            )
            moves[action[1] if action else ALIASES.get(name, name)] = move
    pure = [
        c
        for c, swapped in diff
        if swapped and all(any(is_move(s, *m) for m in moves.values()) for s in swapped)
    ]
    gold = [c for c in pure if not PROSE.search(c.path) and not COMMENT.match(c.old or "")]
    if len(gold) < 2 or not any(BUILD.search(change.path) for change in gold):
        return None
    return {
        "upgrades": [
            {"toolkit": name, "from": old, "to": new} for name, (old, new) in moves.items()
        ],
        "gold": by_path(gold),
        "prose": by_path([change for change in pure if PROSE.search(change.path)]),
        "whole_repo": all(gone(store, commit, name, old) for name, (old, _) in moves.items()),
    }


def neighbour(version: str, step: int) -> str:
    major, minor = parts(version)
    return f"{major}.{int(minor) + step}"


def masked(line: str) -> str:
    return NUMBERS.sub("0", line).strip().rstrip(",")


def only_drops(change: Change, version: str) -> bool:
    """The line goes, loses the version, or takes the next one in its place."""
    if not re.search(written(version), change.old or ""):
        return False
    if change.old is None or change.new is None:
        return True
    gained = set(NUMBERS.findall(change.new)) - set(NUMBERS.findall(change.old))
    similar = difflib.SequenceMatcher(None, change.old, change.new).ratio() > 0.6
    moved_up = all(re.match(written(neighbour(version, 1)), number) for number in gained)
    return similar and moved_up and not re.search(written(version), change.new)


def only_adds(change: Change, version: str, base_lines: list[str]) -> bool:
    """A list gains the version and nothing else, or a line of the version before is copied."""
    holds, holds_earlier = (
        re.compile(written(version)).search,
        re.compile(written(neighbour(version, -1))).search,
    )
    if change.new is None or not holds(change.new):
        return False
    if change.old is None:
        return any(
            holds_earlier(line) and masked(line) == masked(change.new) for line in base_lines
        )
    before, after = set(NUMBERS.findall(change.old)), set(NUMBERS.findall(change.new))
    return bool(holds_earlier(change.old)) and before < after and all(map(holds, after - before))


def support_case(store: Path, commit: str, found: re.Match[str]) -> Case | None:
    """Dropping a version, or adding one: the lines of build files that lose or gain it."""
    name, version, adds = found["name"].lower(), found["version"], found["mode"].lower() == "add"
    diff = [
        c
        for c in changes(store, commit)
        if SUPPORT_FILE.search(c.path) and not COMMENT.match(c.old or c.new or "")
    ]
    if adds:
        base = {
            path: git(store, "show", f"{commit}^:{path}").splitlines()
            for path in {c.path for c in diff}
        }
        gold = [change for change in diff if only_adds(change, version, base[change.path])]
    else:
        gold = [change for change in diff if only_drops(change, version)]
    if len(gold) < 2:
        return None
    return {
        "upgrades": [
            {
                "toolkit": ALIASES.get(name, name),
                "from": None if adds else version,
                "to": version if adds else None,
            }
        ],
        "mode": "add" if adds else "drop",
        "gold": by_path([change for change in gold if change.old is not None]),
        "gains": dict(Counter(change.path for change in gold if change.old is None)),
        "whole_repo": not adds and gone(store, commit, ALIASES.get(name, name), version),
    }


def mine(folder: Path, since: str) -> list[Case]:
    """The newest cases of one clone: few of each name, so that no project's habit weighs much."""
    store = next((folder / sub for sub in ("repo", ".git") if (folder / sub).is_dir()), folder)
    repo = folder.name.replace("+", "/", 1)
    cases: list[Case] = []
    taken: Counter[str] = Counter()
    for entry in git(
        store, "log", "--no-merges", f"--since={since}", "--format=%H%x00%P%x00%as%x00%an%x00%s"
    ).splitlines():
        commit, base, date, author, subject = (entry.split("\0") + [""] * 4)[:5]
        if not base or ROBOT.search(author) or NOT_UPGRADE.search(subject):
            continue
        if support := SUPPORT.search(subject):
            kind, names = "support", {f"{support['mode']} {support['name']}".lower()}
        elif UPGRADE.search(subject) and not FLOOR.search(subject):
            kind, names = "move", {ALIASES.get(name, name) for name in named_versions(subject)}
        else:
            continue
        if not names or any(taken[name] >= (1 if support else MOST_CASES_A_NAME) for name in names):
            continue
        own = repo.split("/")[1].lower()
        if (
            case := support_case(store, commit, support)
            if support
            else upgrade_case(store, commit, subject, own)
        ):
            taken.update(names)
            cases.append(
                {
                    "id": f"{kind}/{repo}@{commit[:8]}",
                    "repo": repo,
                    "base": base,
                    "head": commit,
                    "date": date,
                    **case,
                }
            )
        if len(cases) == MOST_CASES_A_REPOSITORY:
            break
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="clones named owner+name")
    parser.add_argument("--since", default="2021-01-01")
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        for cases in pool.map(partial(mine, since=args.since), args.clones):
            for case in cases:
                print(json.dumps(case), flush=True)


if __name__ == "__main__":
    main()
