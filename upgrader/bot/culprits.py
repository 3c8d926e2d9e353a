"""Trace a failure to an edit: the log says that a name does not exist, and the edit wrote it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from upgrader import versions
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.images import tags_of

_NAME = r"(?P<name>[^\s'\"`]{1,300})"
_URL = r"(?P<name>https?://[^\s'\"`]{1,300})"
# In the tools' own words. A time-out or a refused login says nothing about the name.
_MISSING = [
    re.compile(pattern)
    for pattern in (
        rf"manifest for {_NAME} not found",  # docker
        rf"(?:docker pull|Unable to find image) '?{_NAME}.*\n(?:.*\n)?.*daemon: manifest unknown",
        rf"failed to solve: {_NAME}: .*: not found",  # BuildKit
        rf"failed to resolve source metadata for {_NAME}: .*not found",
        rf"Unable to locate package {_NAME}",  # apt
        rf"Version '(?P<version>\S+)' for '{_NAME}' was not found",
        rf"No matching distribution found for {_NAME}",  # pip
        rf"(?:HTTP error 404 while getting|404 Client Error: Not Found for url:) {_URL}",
        rf"Failed to fetch {_URL} +404",
        rf"--  {_URL}\n(?:.*(?:Resolving|Connecting|Reusing).*\n)*.*response\.\.\. 404",  # wget
        rf"{_URL}:\n.*ERROR 404",
        rf"Unable to resolve action `{_NAME}`, unable to find version",
    )
]
_ASSIGNMENT = re.compile(r"(?P<key>[\w-]+)\s*[:=]\s*[\"']?(?P<value>\d+(?:[.-]\d+)+)[\"']?\s*$")


@dataclass(frozen=True)
class Written:
    """A line that the pull request wrote."""

    path: str
    line: int
    text: str
    before: str  # the line that it replaced; empty if it is new, or that is not plain


@dataclass(frozen=True)
class Missing:
    name: str
    nearest: str = ""  # a name that is known to be published


@dataclass(frozen=True)
class Culprit:
    written: Written
    missing: Missing

    @property
    def mended(self) -> str:
        """The line with the nearest published name; empty if that cannot be written."""
        text, name, nearest = self.written.text, self.missing.name, self.missing.nearest
        return text.replace(name, nearest) if nearest and name in text else ""


def missing_names(lines: Iterable[str]) -> tuple[Missing, ...]:
    log = "\n".join(line[:20_000] for line in lines)
    names = []
    for found in (found for pattern in _MISSING for found in pattern.finditer(log)):
        name = re.sub(r"^docker\.io/(library/)?", "", found["name"]).rstrip(".,;")
        names.append(f"{name}={found['version']}" if "version" in found.groupdict() else name)
    return tuple(Missing(name, _nearest(name, log)) for name in [*dict.fromkeys(names)][:20])


def written_lines(patches: Mapping[str, str]) -> Iterator[Written]:
    for path, patch in patches.items():
        for start, hunk in re.findall(r"(?ms)^@@ \S+ \+(\d+)[^\n]*\n(.*?)(?=^@@ |\Z)", patch):
            number = int(start)
            hunk = re.sub(r"(?m)^\\.*\n?", "", hunk + "\n")
            for same, gone, come in re.findall(r"(?m)^((?: .*\n)*)((?:-.*\n)*)((?:\+.*\n)*)", hunk):
                old, new = ([x[1:].strip() for x in run.split("\n")[:-1]] for run in (gone, come))
                number += same.count("\n")
                for index, text in enumerate(new):
                    before = old[index] if len(old) == len(new) else ""
                    if text not in old:
                        yield Written(path, number + index, text, before)
                number += len(new)


def culprits(names: Sequence[Missing], written: Sequence[Written]) -> tuple[Culprit, ...]:
    found = []
    for missing in names:
        name = missing.name
        lines = [w for w in written if _holds(w.text, name) and not _holds(w.before, name)]
        found += [Culprit(w, missing) for w in lines or [w for w in written if _feeds(w, name)]]
    return tuple(found)


def _holds(text: str, part: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(part)}(?![\w+-]|\.\w)", text))


def _feeds(written: Written, name: str) -> bool:
    """`CUDA_VERSION=12.4.1` for `nvidia/cuda:12.4.1-devel`: both the word and the version fit."""
    found = _ASSIGNMENT.search(written.text)
    if not found or found["value"] in written.before:
        return False
    words = set(re.findall("[a-z]{2,}", found["key"].lower())) - {"version"}
    has_version = re.search(rf"(?<![\d.]){re.escape(found['value'])}(?!\.?\d)", name)
    return bool(has_version) and not words.isdisjoint(re.findall("[a-z]+", name.lower()))


def _nearest(name: str, log: str) -> str:
    image, _, tag = name.partition(":")
    if tags := tags_of(Catalog(), image):
        return next((f"{image}:{nearest}" for nearest in tags.nearest(tag)), "")
    package, _, wanted = name.partition("==")
    listing = re.search(rf"requirement {re.escape(name)} .*\(from versions: (.*)\)", log)
    if not (listing and versions.is_version(release := wanted.partition("+")[0])):
        return ""
    known = {v.partition("+")[0]: v for v in listing[1].split(", ")}
    ordered = versions.ascending(filter(versions.is_version, known))
    later = [v for v in ordered if versions.order(v) >= versions.order(release)]
    in_series = [
        v for v in ordered if v not in later and versions.within(v, versions.series(release))
    ]
    if later and versions.within(later[0], versions.series(release)):
        in_series = later[:1]
    choices = in_series[-1:] or later[:1] or ordered[-1:]
    return next((f"{package}=={known[v]}" for v in choices if known[v] != wanted), "")
