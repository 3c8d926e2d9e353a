"""Findings as SARIF, with every property that GitHub's code scanning marks as required."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from upgrader import __version__
from upgrader.check.model import Finding, Place
from upgrader.git.tree import Unreadable
from upgrader.report.console import print_json
from upgrader.report.findings import other_place, whole_message

Files = Mapping[str, bytes | Unreadable]

_TITLES = {
    "left-behind": "An upgrade left the old version behind",
    "wrong-folder": "A path names another version than the one installed",
    "wheel-cuda": "Wheels are built for another CUDA than the image has",
    "package-major": "A package's name and its version have different majors",
    "sha-comment": "A comment names another release than the pinned commit",
    "artifact-versions": "Artifacts cannot pass between these versions of upload and download",
    "not-in-matrix": "A value is not among those of its matrix or choices",
    "no-image": "An image tag was never published",
    "library-build": "A library is not built for this CUDA",
    "torch-wheel": "The index has no wheel of this torch",
    "architecture": "This CUDA cannot compile for a GPU architecture",
    "compiler": "The compiler is too new for this CUDA",
    "runner-python": "The runner has no build of this Python",
}
_HELP = (
    "Each alert says what to change, and 'upgrader check --fix' makes the edits that are sure. "
    "To keep a line as it stands, put '# upgrader: keep' on the line above it. To turn the rule "
    "off, list '{code}' under 'check.ignore' in .github/upgrader.yml."
)
_WORD = re.compile(r"[\w.+-]+|.?")


def print_sarif(findings: Sequence[Finding], read: Callable[[Iterable[str]], Files]) -> None:
    """`read` gives the files' text, from which the columns are counted."""
    files = read({place.path for f in findings for place in (f.place, f.related) if place})
    rules = [_rule(code) for code in sorted({finding.code for finding in findings})]
    run = {
        "tool": {"driver": {"name": "upgrader", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, files) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(code: str) -> dict[str, Any]:
    title = _TITLES.get(code, f"An upgrade needs a further change ({code})")
    return {
        "id": code,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}, so the build may fail or use another version."},
        "help": {"text": _HELP.format(code=code)},
    }


def _result(finding: Finding, files: Files) -> dict[str, Any]:
    other = other_place(finding)
    # In SARIF's text, brackets would make a link.
    text = whole_message(finding).replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": finding.code,
        "level": "error",
        "message": {"text": text},
        "locations": [_location(finding.place, files)],
        "relatedLocations": [_location(other, files)] if other else [],
    }


def _location(place: Place, files: Files) -> dict[str, Any]:
    """The region is the version, or other word, that starts at the place."""
    data = data if isinstance(data := files.get(place.path), bytes) else b""
    before = data[: place.start].rpartition(b"\n")[2].decode("utf-8-sig", "replace")
    word = _WORD.findall(data[place.start :].partition(b"\n")[0].decode(errors="replace"))[0]
    region = {
        "startLine": place.line,
        "startColumn": len(before) + 1,
        "endLine": place.line,
        "endColumn": len(before) + 1 + len(word),
    }
    file = {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": file, "region": region}}
