"""Names as words: `ZorkVersion`, `--zork-version` and `ZORK_VER` all say "zork" and "version"."""

import re
from collections.abc import Collection, Iterable
from functools import cache


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They say that a value is a version.
VERSION_WORDS = _set(
    """
    version versions ver vers v semver release rel tag ref rev channel series major minor patch
    """
)
# They name a package or build of the same release: `libfoo-dev` and `foo-linux-x64` are foo.
PACKAGING_WORDS = VERSION_WORDS | _set(
    """
    lib libs dev devel headers static shared bin binary binaries src source so dylib dll exe
    linux windows win macos macosx mac osx darwin apple android ios manylinux musllinux
    universal unknown pc msvc gnu musl x arm amd aarch ppc le sbsa s i cpu gpu npu xpu tpu cu
    whl wheel pip conda apt yum deb rpm pre commit mirrors mirror toolkit toolchain toolset
    official
    """
)
# They say nothing of any product.
GENERIC_WORDS = PACKAGING_WORDS | _set(
    """
    default defaults value values options choices enum input inputs param params parameters main
    full short long base image images docker container pkg package packages tool tools dot
    dotted dash nodot compact display target stable latest nightly build builder test list min
    max minimum maximum oldest newest required requires require supported id arg args spec specs
    config use using with without desired host install installed installer setup set get all ci
    cd expected string str number num pinned pin pins current new old git branch checkout
    runtime sdk cli core slim download downloads archive archives releases refs tags heads files
    file ftp dist www com org io action actions hook hooks repo repos name url uri path dir home
    root opt usr local tmp env export from to at is of the and or in on for compiler nvidia amd
    intel google apache microsoft ms global activate add load module update upgrade run dep deps
    dependency dependencies extra final variant variants vars var matrix include exclude skip
    script scripts workflow project b steps job compat wanted recommended constraint constraints
    standard cpp exact revision label labels annotations metadata
    """
)

_MOST_WORDS = 8  # in a toolkit's name
_WORD = re.compile(r"(?:[A-Z]+(?![a-z])|[A-Z]?[a-z]+)\+*(?:\d+x?(?![a-z]))?|\d+")
_EXTENSION = re.compile(r"(?<=\w)\.(?:sh|py|js|git|bat|ps1|cmake|txt|toml|ya?ml|json|exe|env|mk)$")
_CONTEXT = re.compile(r"^(?:-D(?=[A-Z])|(?:matrix|inputs|env|params|parameters|vars|self)\.)")


@cache
def words_of(name: str) -> tuple[str, ...]:
    """Digits stay with the word before them: `grue-zork12x` gives grue and zork12x."""
    return tuple(word.lower() for word in _WORD.findall(_EXTENSION.sub("", _CONTEXT.sub("", name))))


def squeezed(name: str) -> str:
    """`open-mpi` and `OPEN_MPI` both give `openmpi`."""
    return name.lower().replace("-", "").replace("_", "")


@cache
def stem(word: str) -> str:
    return re.sub(r"\d+x?$", "", word) if word[-1] in "0123456789x" else word


def product_words(words: Iterable[str], silent: Collection[str] = GENERIC_WORDS) -> list[str]:
    """The words that may name a product."""
    return [word for word in words if (plain := stem(word)) and plain not in silent]


@cache
def is_generic(name: str) -> bool:
    """A name that says nothing of a product, such as `default` or `BASE_TAG`."""
    return not product_words(word.removesuffix("version") or "v" for word in words_of(name))


@cache
def says_version(name: str) -> bool:
    words = words_of(name)
    return not VERSION_WORDS.isdisjoint(words) or "".join(words[-1:]).endswith(("version", "ver"))


def abbreviates(short: str, long: str) -> bool:
    """`ort` does so for onnxruntime. A part of a name, as `pip` of pipenv, is a name of its own."""
    letters = iter(long)
    is_picked = short[0] == long[0] and all(letter in letters for letter in short)
    return is_picked and short not in long and 2 * len(short) <= len(long)


@cache
def plain_name(name: str) -> str:
    """One form for `ZORK_VERSION`, `matrix.zork-version` and `-DZORK_VERSION`."""
    return re.sub("^-D", "", name).rpartition(".")[2].lower().strip("-").replace("-", "_")


@cache
def forms_of(names: tuple[str, ...]) -> frozenset[str]:
    """The ways to write any of these names as one word: `libpng`, `PNGVERSION`, `pythons`."""
    plain = {re.sub(r"[^a-z\d+]", "", name) for name in names}
    plain |= {name[3:] for name in plain if name.startswith("lib") and len(name) > 5}
    endings = ("", "s", "ver", "version")
    return frozenset(
        f"{lib}{name}{end}" for name in plain for lib in ("", "lib") for end in endings
    )


def find_name(words: tuple[str, ...], names: tuple[str, ...]) -> tuple[int, int] | None:
    """The last run of words that spells one of the names; `open`, `mpi` spells openmpi."""
    forms, whole = forms_of(names), "".join(words)
    for end in range(len(words) * any(form in whole for form in forms), 0, -1):
        for start in range(max(0, end - _MOST_WORDS), end):
            joined = "".join(words[start:end])
            is_whole = end - start == 1 or words[end - 1] not in VERSION_WORDS or joined in names
            if is_whole and (joined in forms or stem(joined) in forms):
                return start, end
    return None
