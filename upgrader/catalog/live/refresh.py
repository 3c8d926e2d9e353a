"""Bring `rules/releases/` up to date: `python -m upgrader.catalog.live.refresh [FOLDER]`.

A refresh adds and confirms. It takes no release away, because absence today proves little.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable
from copy import deepcopy
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from upgrader import versions
from upgrader.catalog.builds import index_query
from upgrader.catalog.catalog import Catalog
from upgrader.catalog.live import look_up_with_reasons
from upgrader.catalog.queries import Answer, Query, Source
from upgrader.catalog.releases import with_life_cycles
from upgrader.data import RULES_DIR
from upgrader.rulebook.settings import LookupSettings

Files = dict[str, Any]
Ask = Callable[[Iterable[Query]], dict[Query, Answer]]

_NUMBER = r"\d{1,4}(?:\.\d{1,4})"
_RELEASE_TAG = re.compile(r"v?\d{1,9}(\.\d{1,9}){0,2}", re.ASCII)


def refresh(folder: Path, lookups: LookupSettings, today: date) -> list[str]:
    """Rewrites the files that gained something. Returns their names."""
    before = {file.stem: json.loads(file.read_bytes()) for file in sorted(folder.glob("*.json"))}
    files = deepcopy(before)
    answered: list[Query] = []

    def ask(queries: Iterable[Query]) -> dict[Query, Answer]:
        answers, failures = look_up_with_reasons(queries, lookups)
        answered.extend(answers)
        for reason in sorted(set(failures.values())):
            print(f"unverified: {reason}", file=sys.stderr)
        return dict(sorted(answers.items()))

    for step in (_images, _packages, _wheels, _life_cycles):
        step(files, ask)
    _actions(files["actions"]["actions"], ask, today.isoformat())
    if not answered:
        raise SystemExit("error: no source answered. Check the network.")
    changed = [name for name in files if files[name] != before[name]]
    for name in changed:
        text = _layout(files[name] | {"as_of": today.isoformat()})
        (folder / f"{name}.json").write_bytes(f"{text}\n".encode())
    return changed


def _images(files: Files, ask: Ask) -> None:
    owners = {name.removeprefix("images-"): data for name, data in files.items() if "tags" in data}
    names = (f"{owner}/{name}" for owner, data in owners.items() for name in data["repositories"])
    for query, answer in ask(Query(Source.IMAGE_TAGS, name) for name in names).items():
        owner, _, name = query.subject.partition("/")
        data, toolkit = owners[owner], files[owners[owner]["tags"]["toolkit"]]
        for tag in (each for each in answer["tags"] if re.fullmatch(data["release_tags"], each)):
            version, _, rest = tag.partition("-")
            is_new = versions.series(version) not in map(versions.series, toolkit["releases"])
            if not (is_new and data.get("has_previews")):
                known = data["repositories"][name].setdefault(version, {})
                _confirm(known, "listed", rest, known, "sighted", "withdrawn")
                _confirm_release(toolkit, versions.cut(f"{version}.0", 3))


def _packages(files: Files, ask: Ask) -> None:
    apt = files["apt-indexes"]["refresh"]
    base = files[apt["base"]]
    majors = {versions.major(v) for v in base["releases"]}
    packages = {
        each["name"].format(base=major): (each, str(major) * ("{base}" in each["name"]))
        for each in apt["packages"]
        for major in majors
        if major >= int(base["compatible_minors_since"])
    }
    queries = (Query(Source.APT, system, name) for system in apt["systems"] for name in packages)
    for query, answer in ask(queries).items():
        package, major = packages[query.detail]
        shape = rf"({_NUMBER}{{{package['numbers'] - 1}}})-1(?:\+{apt['base']}({_NUMBER}))?"
        for found in filter(None, (re.fullmatch(shape, text) for text in answer["versions"])):
            if label := found[2] or major:
                release = _confirm_release(files[package["toolkit"]], found[1])
                builds = release.setdefault("builds", {})
                _confirm(builds, "package", label, release, "unconfirmed_builds")


def _wheels(files: Files, ask: Ask) -> None:
    keys, indexes = ("indexes", "unconfirmed_indexes"), {}
    for project, data in ((name, data) for name, data in files.items() if "wheels" in data):
        releases = data["releases"]
        for base in data["wheels"]["index_names"]:
            known = [v for r in releases.values() for k in keys for v in r.get(k, {}).get(base, ())]
            for index in (
                known + versions.ascending(map(versions.series, files[base]["releases"]))[-3:]
            ):
                indexes[index_query(Catalog(), project, base, index)] = releases, base, index
    for query, answer in ask(indexes).items():
        releases, base, index = indexes[query]
        for version in (v for v in answer["versions"] if re.fullmatch(f"{_NUMBER}{{2}}", v)):
            release = releases.setdefault(version, {})
            # `indexes` is read as complete, which the answers of one day cannot promise.
            key = "indexes" if "indexes" in release else "unconfirmed_indexes"
            _confirm(release.setdefault(key, {}), base, index, release)


def _life_cycles(files: Files, ask: Ask) -> None:
    by_product = {data["product"]: data for data in files.values() if "product" in data}
    for query, answer in ask(Query(Source.END_OF_LIFE, name) for name in by_product).items():
        data = by_product[query.subject]
        releases = with_life_cycles(data, answer["releases"])
        data["releases"] = {version: releases[version] for version in versions.ascending(releases)}


def _actions(actions: dict[str, Any], ask: Ask, today: str) -> None:
    manifests = {}
    for query, answer in ask(Query(Source.ACTION_TAGS, name) for name in actions).items():
        action = actions[query.subject]
        for major, tag in _add_tags(action, answer, today).items():
            for folder, known in action["manifests"].items():
                uses = f"{query.subject}/{folder}".rstrip("/")
                manifests[Query(Source.ACTION_MANIFEST, uses, tag)] = known, major
    for query, answer in ask(manifests).items():
        known, major = manifests[query]
        known[major] = answer


def _add_tags(action: dict[str, Any], answer: Answer, today: str) -> dict[str, str]:
    """Returns the newest tag of each major that gained one."""
    tags, grown = action["tags"], set()
    for tag, commit in answer["tags"].items():
        if not _RELEASE_TAG.fullmatch(tag) or tag in answer["prereleases"]:
            continue
        major = versions.cut(tag.lstrip("v"), 1)
        if tag not in tags:
            grown.add(major)
            day = answer["dates"].get(tag, today if tag.count(".") == 2 else "")
            action["dates"][major] = max(action["dates"].get(major, ""), day) or today
        elif tags[tag] != commit and tag.count(".") == 2:
            # Only `v4` and `v4.1` float. A release that moves may have been hijacked.
            print(f"kept: {tag} was {tags[tag]}, but now is {commit}", file=sys.stderr)
            continue
        tags[tag] = commit
    action["tags"] = dict(sorted(tags.items(), key=lambda t: versions.numbers(t[0].lstrip("v"))))
    newest = {versions.cut(tag.lstrip("v"), 1): tag for tag in action["tags"]}
    return {major: tag for major, tag in newest.items() if major in grown}


def _confirm_release(data: dict[str, Any], version: str) -> dict[str, Any]:
    release: dict[str, Any] = data["releases"].setdefault(version, {})
    release.pop("unconfirmed", None)
    return release


def _confirm(lists: dict[str, Any], key: str, value: str, release: Files, *doubts: str) -> None:
    """Put the value in `lists[key]`, and take it off the release's lists of doubts."""
    if value not in lists.setdefault(key, []):
        lists[key].append(value)
    for doubt in doubts:
        if value in release.get(doubt, ()):
            release[doubt].remove(value)
            if not release[doubt]:
                del release[doubt]


def _layout(node: Any, path: tuple[str, ...] = ()) -> str:
    """JSON with one release, tag or manifest a line, so that a refresh is easy to review."""
    inner = " " * (len(path) + 1)
    if isinstance(node, list) and path[-1] == "retired":
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in node) + f"\n{inner[1:]}]"
    if path[:1] == ("actions",):
        spread = (
            len(path) < 3 or path[2:] == ("tags",) or (path[2] == "manifests" and len(path) < 5)
        )
    else:
        spread = len(path) < 2 + (path[:1] == ("repositories",)) and path != ("runtimes_removed",)
    if not (spread and isinstance(node, dict) and node):
        return json.dumps(node, ensure_ascii=False)
    lines = (f"{inner}{json.dumps(k)}: {_layout(value, (*path, k))}" for k, value in node.items())
    return "{\n" + ",\n".join(lines) + f"\n{inner[1:]}}}"


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else RULES_DIR / "releases"
    names = refresh(target, LookupSettings(timeout=60, cache=timedelta(0)), date.today())
    print(f"refreshed: {', '.join(names)}" if names else "nothing new")
