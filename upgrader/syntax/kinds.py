"""Which files are build files, and how each is read."""

import re
from enum import Enum
from functools import cache


class Kind(Enum):
    DOCKERFILE = "Dockerfile"
    YAML = "YAML"
    SHELL = "shell"
    LINES = "text"
    UNKNOWN = "a script, if its first line says so"


_SKIPPED_FOLDER = re.compile(
    r"(^|/)(vendor|vendored|node_modules|site-packages|\.venv|testdata|issue_template"
    r"|discussion_template|\.github/upgrades)/"
)
# A project's own recipes for its dependencies lie in such a folder; copies of them lie deeper.
_THIRD_PARTY = re.compile(r"(^|/)(third[_-]?party|3rd[_-]?party|extern|external)/[^/]+/")
_OWN_RECIPE = re.compile(r"(^|/)(cmake|ci|docker|\.github|\.ci)/")
# YAML among tests is data, unless its path says that it builds or runs them.
_TEST_DATA = re.compile(r"(^|/)tests?/.*\.ya?ml$")
_RUNS_TESTS = re.compile(
    r"docker|compose|conda|env|workflow|pipeline|build|require|(\b|_)ci(\b|_)|^\."
)
_GENERATED = re.compile(
    r"[._-]lock(\.|$)|^lock\.|^upgrader\.ya?ml$|^(mvnw|gradlew|configure)(\.(cmd|bat))?$"
)
_TEMPLATES = ("tmpl", "tpl", "template", "in", "j2", "jinja", "jinja2", "sample", "example")
_BY_EXTENSION = {
    **dict.fromkeys(("dockerfile", "docker", "containerfile"), Kind.DOCKERFILE),
    **dict.fromkeys(("yml", "yaml"), Kind.YAML),
    **dict.fromkeys(("sh", "bash", "zsh", "ksh", "slurm", "sbatch", "pbs", "lsf"), Kind.SHELL),
    **dict.fromkeys(
        ("ps1", "psm1", "bat", "cmd", "groovy", "jenkins", "jenkinsfile", "mk"), Kind.LINES
    ),
    **dict.fromkeys(("cmake", "bazel", "bzl", "bazelrc", "hcl", "env"), Kind.LINES),
}
_NEVER = {
    *("md", "mdx", "rst", "adoc", "html", "png", "patch", "dockerignore"),
    *("py", "go", "js", "cjs", "mjs", "ts", "c", "cc", "cpp", "cu", "h", "hpp", "rs", "java"),
}
_DOCKERFILE = re.compile(r"(^|[._-])(docker|container)file([._-]|$)")
_BY_NAME = re.compile(
    r"(jenkinsfile|\.jenkins|vagrantfile|(gnu)?makefile|make(?=\.)|justfile|earthfile|workspace|\.env)([._-].*)?"
    r"|build|cmakelists\.txt|tox\.ini|setup\.cfg|pipfile|go\.mod|go\.work|\.nvmrc|runtime\.txt"
    r"|(.*[._-])?(requirements|constraints|packages|pins?|versions?)([._-].*)?\.(txt|in)"
    r"|config\.txt"
    r"|(.*[._-])?(devcontainer|pins?|versions?|matrix|ci|cmakepresets)\.json"
    r"|\.?(pyproject|pixi|mise|uv|cibuildwheel|netlify|(.*[._-])?versions?)([._-].*)?\.toml"
    r"|\.[\w-]+-versions?|\w+[_-]version"
)
_BY_FOLDER = re.compile(
    r"(^|/)(requirements|[\w-]*pins)/[^/]+\.(txt|in)$|^\.(github|ci|devcontainer)/.*\.json$"
)
_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#![^\n]{0,80}\b(ba|z|k|da)?sh\b")


def kind_of(path: str) -> Kind | None:
    """None for prose, program source, lock files and vendored code."""
    lowered = path.lower()
    kind = _kind_by_name(lowered.rpartition("/")[2])
    if kind is None and lowered.endswith((".txt", ".in", ".json")) and _BY_FOLDER.search(lowered):
        kind = Kind.LINES
    return None if kind is None or _is_foreign(lowered) else kind


def is_shell_script(data: bytes) -> bool:
    return _SHEBANG.match(data) is not None


def _is_foreign(path: str) -> bool:
    if _SKIPPED_FOLDER.search(path) or _GENERATED.search(path.rpartition("/")[2]):
        return True
    if _TEST_DATA.search(path) and not _RUNS_TESTS.search(path):
        return True
    return bool(_THIRD_PARTY.search(path)) and not _OWN_RECIPE.match(path)


@cache
def _kind_by_name(name: str) -> Kind | None:
    stem, dot, extension = name.rpartition(".")
    if dot and extension in _NEVER:
        return None
    if dot and extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if _DOCKERFILE.search(name):
        return Kind.DOCKERFILE
    if _BY_NAME.fullmatch(name):
        return Kind.LINES
    if "." in stem and extension in _TEMPLATES:
        return _kind_by_name(stem)
    return None if dot else Kind.UNKNOWN
