"""How each file is read. Every text file is, unless there is a reason to leave it out."""

import re
from enum import Enum
from functools import cache


class Kind(Enum):
    DOCKERFILE = "Dockerfile"
    YAML = "YAML"
    SHELL = "shell"
    LINES = "text"  # a build file that is read by its lines, brackets and indentation
    OTHER = "other text"  # read in the same way, though its name does not say that it builds
    PROGRAM = "build program"  # such as setup.py
    SOURCE = "program source"
    DOCS = "docs"

    @property
    def builds(self) -> bool:
        """The others are searched only for versions that are known to be the old ones."""
        return self not in (Kind.SOURCE, Kind.DOCS)

    @property
    def is_code(self) -> bool:
        return self in (Kind.PROGRAM, Kind.SOURCE)


# In C and its kin a version is a feature test.
_LIKE_C = (
    "c cc cpp cxx cu cuh h hh hpp hxx inl inc ipp hip cl f f90 m mm s asm ptx pyx pxd pyi i idl "
    "pm clj proto"
)
_EXTENSIONS = {
    Kind.DOCKERFILE: "dockerfile docker containerfile",
    Kind.YAML: "yml yaml",
    Kind.SHELL: "sh bash zsh ksh slurm sbatch pbs lsf envrc",
    Kind.LINES: "ps1 psm1 bat cmd groovy gradle jenkins jenkinsfile mk cmake bazel bzl bazelrc "
    "hcl tf tfvars kts env toml ini cfg def nix ac spec wrap sbt csproj props targets",
    Kind.SOURCE: "py go js cjs mjs jsx ts tsx mts rs java kt scala rb lua jl r pl php cs swift",
    Kind.DOCS: "md mdx rst adoc markdown rmd qmd",
    # These are data, generated or not text.
    None: f"{_LIKE_C} html htm css scss map svg ipynb patch diff snap log csv tsv jsonl ndjson "
    "dat data po pot tex bib cff golden out pem crt sum dockerignore png jpg jpeg gif ico webp "
    "bmp tif tiff pdf "
    "zip gz tgz xz bz2 zst tar jar whl so a o dll exe bin npy npz pt pth onnx pb h5 pkl "
    "parquet wav mp3 mp4 flac ttf otf woff woff2 eot",
}
_BY_EXTENSION = {each: kind for kind, listed in _EXTENSIONS.items() for each in listed.split()}
_LANGUAGES = f"{_LIKE_C} {_EXTENSIONS[Kind.SOURCE]}".split()
_TEMPLATES = ("tmpl", "tpl", "template", "in", "j2", "jinja", "jinja2", "sample", "example", "txt")
_DOCKERFILE = re.compile(r"(^|[._-])(docker|container)file([._-]|$)")
_BUILDS = re.compile(
    r"(jenkinsfile\w*|\.jenkins|vagrantfile|(gnu)?makefile|make(?=\.)|justfile|earthfile|workspace"
    r"|\.env)([._-].*)?|build|(cmakelists|conanfile)\.txt|cmake\w*presets\.json|pipfile|gemfile|gradle.*\.properties|pom\.xml|meson\.build|"
    r"go\.(mod|work)|global\.json|runtime\.txt|\.nvmrc|\.[\w-]+-versions?"
    r"|(.*[._-])?(requirements|constraints|packages?|pins?|versions?|devcontainer|matrix)"
    r"([._-].*)?\.(txt|in|json)"
)
_IN_REQUIREMENTS = re.compile(r"(^|/)\.?(requirements|constraints)/.*\.(txt|in)$")
_PROSE = re.compile(r"(readme|install|contributing|building)([._-]\w+)?(\.txt)?")
_LEGAL = re.compile(r"(licen[cs]e|notice|copying|authors|third.?party.?notices?)\b.*")
_GENERATED = re.compile(
    r"(.*[._-])?lock(file)?([._-][\w.-]+)?\.(json|ya?ml|toml|txt|hcl)|.*\.lock(file|b)?"
    r"|npm-shrinkwrap\.json|.*\.min\.js|upgrader\.ya?ml|(mvnw|gradlew|configure)(\.(cmd|bat))?"
)
_HISTORY = re.compile(
    r"change(log|s)|(^|[/_.-])(news|history|blogs?|_?posts|whats.?new|migrat\w+|upgrading"
    r"|versioned.docs|proposals|rfcs?|keps?|adrs?|metainfo|appdata|20\d\d-\d\d-\d\d)([/_.-]|$)|rel(ease)?.?notes|(^|/)releases[/.]"
    r"|(^|/)v?\d+\.\d+[\w.]*(/|(-notes)?\.\w+$)"
)
_DATA_IN_DOCS = re.compile(r"(^|/)(docs?|results)/.*\.json$")
_NOTES_FOLDER = re.compile(r"(^|/)(release.?notes|changelogs?|\.changes)/")
_COPIED = re.compile(
    r"(^|/)(vendor|vendored|_vendor|node_modules|site-packages|\.?venv|testdata|issue_template"
    r"|discussion_template|\.github/upgrades)/"
)
# A project's own recipes for its dependencies lie in such a folder; copies of them lie deeper.
_THIRD_PARTY = re.compile(r"(^|/)(third[_-]?party|3rd[_-]?party|extern|external)/[^/]+/")
_BUILD_FOLDER = re.compile(r"(^|/)(\.?ci|\.github|\.buildkite|\.circleci|cmake|docker|packaging)/")
_BUILD_PROGRAM = re.compile(
    r"(^|/)(setup|noxfile|conanfile|\w*build\w*|install\w*)\.\w+$|package\.swift$"
)
_TESTS = re.compile(r"(^|/)(tests?|fixtures|__tests__)/|(^|/)test_[^/]*\.py$|[_.](test|spec)\.\w+$")
_RUNS_TESTS = re.compile(
    r"docker|compose|conda|env|workflow|pipeline|build|require|(\b|_)ci(\b|_)|^\."
)
_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#![^\n]{0,80}\b(?:(?P<shell>(ba|z|k|da)?sh\b)|python|perl)")


def kind_of(path: str) -> Kind | None:
    """None for lock files, vendored code, history, test data and what is not text."""
    lowered = path.lower()
    folder, _, name = lowered.rpartition("/")
    if folder.endswith(".github/workflows") and name.endswith((".yml", ".yaml")):
        return Kind.YAML
    kind = _kind_by_name(name)
    if kind is None or _is_copied(folder + "/"):
        return None
    if kind is Kind.OTHER and _IN_REQUIREMENTS.search(lowered):
        return Kind.LINES
    if kind in (Kind.DOCS, Kind.OTHER) and _HISTORY.search(lowered):
        return None
    if kind is Kind.OTHER and _DATA_IN_DOCS.search(lowered):
        return Kind.SOURCE  # mostly measurements, so only what is plainly a pin is one
    if kind is Kind.YAML and _NOTES_FOLDER.search(lowered):
        return None
    if kind in (Kind.YAML, Kind.OTHER) and is_test(lowered) and not _RUNS_TESTS.search(lowered):
        return Kind.SOURCE if kind is Kind.YAML else None  # what a test deploys or expects
    if kind is Kind.SOURCE and (_BUILD_PROGRAM.search(lowered) or _BUILD_FOLDER.search(lowered)):
        return Kind.PROGRAM
    return kind


def kind_by_content(kind: Kind, data: bytes) -> Kind:
    """A script without an extension says what it is on its first line."""
    if kind is Kind.OTHER and (found := _SHEBANG.match(data)):
        return Kind.SHELL if found["shell"] else Kind.PROGRAM
    return kind


def is_test(path: str) -> bool:
    return _TESTS.search(path) is not None


@cache
def _is_copied(folder: str) -> bool:
    is_third_party = _THIRD_PARTY.search(folder) and not _BUILD_FOLDER.match(folder)
    return bool(is_third_party or _COPIED.search(folder))


@cache
def _kind_by_name(name: str) -> Kind | None:
    stem, dot, extension = name.rpartition(".")
    kind = _BY_EXTENSION.get(extension, Kind.OTHER) if dot else Kind.OTHER
    # `Dockerfile.go` builds a Go program, and `dockerfile_parser.go` is one.
    if stem in ("dockerfile", "containerfile") and extension in _LANGUAGES:
        return Kind.DOCKERFILE
    if kind is None or (kind is not Kind.SHELL and _GENERATED.fullmatch(name)):
        return None
    if kind is Kind.OTHER and _DOCKERFILE.search(name):
        return Kind.DOCKERFILE
    if kind is not Kind.OTHER:
        return kind
    if _BUILDS.fullmatch(name):
        return Kind.LINES
    if "." in stem and extension in _TEMPLATES:
        return _kind_by_name(stem)
    return None if _LEGAL.fullmatch(name) else Kind.DOCS if _PROSE.fullmatch(name) else kind
