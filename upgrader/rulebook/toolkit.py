"""A toolkit: the names and spellings under which its version is written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from upgrader import versions
from upgrader.rulebook.compatibility import (
    COMPATIBILITY_KEYS,
    Compatibility,
    parse_compatibility,
    parse_patterns,
)
from upgrader.rulebook.located import Entry
from upgrader.rulebook.spelling import Spelling, parse_spelling
from upgrader.rulebook.vendor_names import VendorName, parse_vendor_names

# After a toolkit's name: its namesake that is numbered by year and month, as NGC's images are.
DATED = " (dated)"
TOOLKIT_KEYS = (
    *("toolkit", "title", "aliases", "includes", "names", "maybe-names", "qualifiers", "related"),
    "tuples",
    *("versions", "series", "least-numbers", "short-versions", "codenames", "variants"),
    *("spellings", "ignore", "companions", "files", "examples"),
    *("folder", "built-for", "one-per-build", "caches", "vendor-names"),
    *(*COMPATIBILITY_KEYS, "releases"),
)
# Where releases can be looked up, by Renovate's name for it. The values are those of `Source`.
RELEASE_SOURCES = {
    **{name: name for name in ("github-releases", "github-tags", "pypi", "conda", "npm")},
    "docker": "image-tags",
    "endoflife-date": "endoflife",
}


class Example(NamedTuple):
    path: str
    text: str
    versions: tuple[str, ...]  # all that must be found; none for a look-alike
    source: str
    line: int


@dataclass(frozen=True, eq=False)
class Toolkit:
    name: str
    title: str
    names: tuple[str, ...] = ()  # words by which a variable, key or flag names it
    aliases: tuple[str, ...] = ()  # other words for it in a rule
    includes: tuple[str, ...] = ()  # narrower toolkits that a rule for this one moves too
    path: str = ""  # for `image:NAME` and `owner/name`: the one image or repository that it is
    has_file: bool = True
    maybe_names: tuple[str, ...] = ()  # names that hold its version only if the number agrees
    series_numbers: int = 2  # how many numbers name a series: 2 for Python 3.12, 1 for GCC 13
    least_numbers: int = 1  # 2 where a major alone is no version, as in `python3`
    tuples: tuple[str, ...] = ()  # what programs compare with a version written as `(3, 10)`
    qualifiers: tuple[str, ...] = ()  # other words that such a name may hold after one of those
    related: tuple[str, ...] = ()  # words for its parts: the old version near one is a question
    plausible: str = ">=0"  # the versions that can exist, to tell them from other numbers
    spellings: tuple[Spelling, ...] = ()
    ignore: tuple[Spelling, ...] = ()  # look-alikes
    codenames: Mapping[str, str] = field(default_factory=dict)  # by version
    # What 6.0 means: `series` (any 6.0.x; a download needs more), `newest` (a valid name for the
    # newest 6.0.x) or `zero` (6.0.0).
    short_versions: str = "series"
    files: tuple[str, ...] = ()  # globs, if it is found in some build files only
    variants: tuple[str, ...] = ()  # what `{variant}` may be: the `arm` of `ubuntu-24.04-arm`
    examples: tuple[Example, ...] = ()
    vendor_names: tuple[VendorName, ...] = ()  # a repository's own; the bundled ones follow them
    compatibility: Compatibility = field(default_factory=Compatibility)  # likewise
    releases: tuple[str, str] | None = None  # the source that lists them, and its name there
    folder: str = ""  # where its image installs it, up to the version: `/usr/local/cuda-`
    built_for: str = ""  # the toolkit that each of its releases has separate builds for
    # All parts of a build must agree on its version, whereas each job may pick its own Python.
    one_per_build: bool = False
    caches: tuple[str, ...] = ()  # patterns for the cached paths that its version matters to

    def series(self, version: str) -> str:
        return versions.cut(version, self.series_numbers)

    @cached_property
    def search_words(self) -> tuple[str, ...]:
        """A line that names or spells the toolkit holds one of these."""
        words = {*self.maybe_names, *self.codenames.values()}
        words.update(n[3:] if n.startswith("lib") and len(n) > 5 else n for n in self.names)
        for spelling in (each for each in self.spellings if each.form != "{codename}"):
            choices = spelling.fixed_texts
            if not any(
                all(any(w in text for w in words if len(w) > 3) for text in c) for c in choices
            ):
                words.update(choices[0])
        return tuple(sorted(words))


def parse_toolkit(root: Entry, base: Toolkit | None = None) -> Toolkit:
    """A new toolkit, or `base` with what the file adds to it."""
    keys = root.mapping(TOOLKIT_KEYS, required=["toolkit"])
    name = toolkit_name(root)
    base = base or Toolkit(name, name)

    def spellings(key: str) -> tuple[Spelling, ...]:
        return tuple(map(parse_spelling, keys.listed(key)))

    def count(key: str, default: int) -> int:
        return int(keys[key].choice(("1", "2", "3"))) if key in keys else default

    codenames = keys.pairs("codenames")
    short, (fits, hazards) = keys.get("short-versions"), parse_compatibility(name, keys)
    toolkit = replace(
        base,
        title=keys.text("title", base.title),
        names=base.names + keys.words("names"),
        tuples=base.tuples + keys.words("tuples"),
        qualifiers=base.qualifiers + keys.words("qualifiers"),
        related=base.related + keys.words("related"),
        plausible=keys["versions"].range() if "versions" in keys else base.plausible,
        spellings=spellings("spellings") + base.spellings,
        ignore=base.ignore + spellings("ignore"),
        codenames={**base.codenames, **{_version(e): e.text() for e in codenames.values()}},
        short_versions=short.choice(("series", "newest", "zero")) if short else base.short_versions,
        aliases=base.aliases + keys.words("aliases"),
        includes=base.includes + keys.words("includes"),
        maybe_names=base.maybe_names + keys.words("maybe-names"),
        series_numbers=count("series", base.series_numbers),
        least_numbers=count("least-numbers", base.least_numbers),
        files=base.files + keys.words("files"),
        variants=base.variants + keys.words("variants"),
        vendor_names=parse_vendor_names(keys) + base.vendor_names,
        compatibility=Compatibility(
            fits + base.compatibility.fits, hazards + base.compatibility.hazards
        ),
        releases=_releases(keys["releases"]) if "releases" in keys else base.releases,
        folder=keys.text("folder", base.folder),
        built_for=keys.text("built-for", base.built_for).lower(),
        one_per_build=keys.flag("one-per-build", base.one_per_build),
        caches=base.caches + parse_patterns(keys.get("caches"), of_move=False),
        examples=base.examples + tuple(map(_example, keys.listed("examples"))),
    )
    return toolkit if toolkit.names or toolkit.spellings else replace(toolkit, names=(name,))


def toolkit_name(root: Entry) -> str:
    entry = root.mapping(TOOLKIT_KEYS, required=["toolkit"])["toolkit"]
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name := entry.text().lower()):
        raise entry.error(f"'{name}' is no name for a toolkit. Use letters, digits and dashes.")
    return name


def plain_toolkit(name: str) -> Toolkit:
    """Any name is a toolkit: `ruff`, or more narrowly `image:nginx` and `astral-sh/ruff`."""
    if name.endswith(DATED):
        plain = name.removesuffix(DATED)
        return Toolkit(
            name, plain, (plain,), has_file=False, plausible=">=17,<100", least_numbers=2
        )
    path = name.removeprefix("image:").removeprefix("docker.io/").removeprefix("library/")
    is_narrow = path != name or "/" in name
    names = (path.rpartition("/")[2],)
    short = "newest" if name.startswith("image:") else "series"
    return Toolkit(name, path, names, path=path * is_narrow, has_file=False, short_versions=short)


def _releases(entry: Entry) -> tuple[str, str]:
    given = list(entry.mapping(tuple(RELEASE_SOURCES)).items())
    if len(given) != 1:
        raise entry.error("'releases' needs one source, as in 'releases: {pypi: ruff}'.")
    return RELEASE_SOURCES[given[0][0]], given[0][1].text()


def _version(entry: Entry) -> str:
    if not versions.is_version(entry.key):
        raise entry.error(f"'{entry.key}' is no version. Write each code name as '22.04: jammy'.")
    return entry.key


def _example(entry: Entry) -> Example:
    keys = entry.mapping(("text", "finds", "file"), required=("text", "finds"))
    path = keys.text("file", "example.sh")
    return Example(path, keys.text("text"), keys["finds"].texts(), entry.path, entry.line)
