"""A toolkit: the names and spellings under which its version is written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from upgrader import versions
from upgrader.rulebook.located import Entry
from upgrader.rulebook.spelling import Spelling, parse_spelling

TOOLKIT_KEYS = (
    *(
        "toolkit",
        "title",
        "names",
        "qualifiers",
        "related",
        "versions",
        "spellings",
        "ignore",
        "codenames",
    ),
    *("short-versions", "companions", "files", "variants", "examples"),
)


@dataclass(frozen=True)
class Example:
    path: str
    text: str
    versions: tuple[str, ...]  # all that must be found; none for a look-alike
    source: str
    line: int


@dataclass(frozen=True)
class Toolkit:
    name: str
    title: str
    names: tuple[str, ...] = ()  # words by which a variable, key or flag names it
    qualifiers: tuple[str, ...] = ()  # other words that such a name may hold after one of those
    related: tuple[str, ...] = ()  # words for its parts: the old version near one is a question
    plausible: str = ">=0"  # the versions that can exist, to tell them from other numbers
    spellings: tuple[Spelling, ...] = ()
    ignore: tuple[Spelling, ...] = ()  # look-alikes
    codenames: Mapping[str, str] = field(default_factory=dict)  # by version
    # What 6.0 means: `series` (any 6.0.x; a download needs more), `newest` (a valid name for the
    # newest 6.0.x) or `zero` (6.0.0).
    short_versions: str = "series"
    companions: tuple[str, ...] = ()  # toolkits that are written beside it, and may look alike
    files: tuple[str, ...] = ()  # globs, if it is found in some build files only
    variants: tuple[str, ...] = ()  # what `{variant}` may be: the `arm` of `ubuntu-24.04-arm`
    examples: tuple[Example, ...] = ()


def parse_toolkit(root: Entry, base: Toolkit | None = None) -> Toolkit:
    """A new toolkit, or `base` with what the file adds to it."""
    keys = root.mapping(TOOLKIT_KEYS, required=["toolkit"])
    name = toolkit_name(root)
    base = base or Toolkit(name, name)

    def words(key: str) -> tuple[str, ...]:
        return tuple(word.lower() for word in keys[key].texts()) if key in keys else ()

    def spellings(key: str) -> tuple[Spelling, ...]:
        return tuple(map(parse_spelling, keys[key].items())) if key in keys else ()

    codenames = keys["codenames"].mapping() if "codenames" in keys else {}
    short = keys.get("short-versions")
    toolkit = replace(
        base,
        title=keys["title"].text() if "title" in keys else base.title,
        names=base.names + words("names"),
        qualifiers=base.qualifiers + words("qualifiers"),
        related=base.related + words("related"),
        plausible=_range(keys["versions"]) if "versions" in keys else base.plausible,
        spellings=spellings("spellings") + base.spellings,
        ignore=base.ignore + spellings("ignore"),
        codenames={**base.codenames, **{_version(e): e.text() for e in codenames.values()}},
        short_versions=short.choice(("series", "newest", "zero")) if short else base.short_versions,
        companions=base.companions + words("companions"),
        files=base.files + words("files"),
        variants=base.variants + words("variants"),
        examples=base.examples + (_examples(keys["examples"]) if "examples" in keys else ()),
    )
    if not (toolkit.names or toolkit.spellings):
        raise root.error("this toolkit cannot be found anywhere. Give it 'names' or 'spellings'.")
    return toolkit


def toolkit_name(root: Entry) -> str:
    entry = root.mapping(TOOLKIT_KEYS, required=["toolkit"])["toolkit"]
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name := entry.text().lower()):
        raise entry.error(f"'{name}' is no name for a toolkit. Use letters, digits and dashes.")
    return name


def image_toolkit(name: str) -> Toolkit:
    """`image:nginx`: the version at the start of that image's tags."""
    image = name.removeprefix("image:").removeprefix("docker.io/").removeprefix("library/")
    spellings = tuple(Spelling(f"{image}:{v}{{version}}", kind="image") for v in ("", "v"))
    return Toolkit(name, image, spellings=spellings, short_versions="newest")


def _range(entry: Entry) -> str:
    if not versions.is_range(text := entry.text().replace(" ", "")):
        raise entry.error("'versions' needs a range, such as \">=7,<20\".")
    return text


def _version(entry: Entry) -> str:
    if not versions.is_version(entry.key):
        raise entry.error(f"'{entry.key}' is no version. Write each code name as '22.04: jammy'.")
    return entry.key


def _examples(entry: Entry) -> tuple[Example, ...]:
    examples = []
    for item in entry.items():
        keys = item.mapping(("text", "finds", "file"), required=("text", "finds"))
        path = keys["file"].text() if "file" in keys else "example.sh"
        examples.append(
            Example(path, keys["text"].text(), keys["finds"].texts(), item.path, item.line)
        )
    return tuple(examples)
