"""Claims: the names that may own a number. Those here come from its own word, as in `zork==1.2`."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from upgrader.index.words import is_generic, says_version
from upgrader.syntax.lines import REFERENCE


class Basis(Enum):
    """Where a name stands. Each value leads into the name, for people to read."""

    DECLARED = "the Renovate comment for"
    IMAGE = "the image"
    PACKAGE = "the package"
    ACTION = "the action"
    REPOSITORY = "the repository"
    PREFIX = "the word"  # that the number is part of: `gcc-13`
    GLUED = "the prefix"  # the same without a separator: `cu118`
    MODULE = "the module"  # `zlib/1.3`, for Conan or `module load`
    VARIANT = "the tag's word"  # `alpine` in `deno:alpine-2.3.1`
    FOLDER = "the path's part"
    KEY = "the name"
    CALL = "the call of"
    SUBJECT = "the record of"
    WORD = "the preceding word"
    REQUIREMENT = "the requirement of"  # `zork @ git+https://host/fork@v1.2`
    NAMESPACE = "the package's scope"
    ANSWER = "the search in the answer to"
    OPERAND = "the command for"
    COMMENT = "the comment"
    FILE = "the file's name"
    NEARBY = "the nearby name"
    SCOPE = "the enclosing block"


class Claim(NamedTuple):
    basis: Basis
    name: str
    path: str = ""  # all of an image's name, or a repository's `owner/name`

    @property
    def is_firm(self) -> bool:
        """A firm claim ends the search: in `zlib==1.3`, no name farther off can own the number."""
        return self.basis in _FIRM or (self.basis is Basis.KEY and says_version(self.name))

    @property
    def may_be_package(self) -> bool:
        """Manifests write one as a key, an argument or a record's name."""
        is_variable = says_version(self.name) or self.name.isupper()
        return self.basis in _OF_PACKAGES and not is_variable

    @property
    def kind(self) -> str:
        """What a version with this owner is the version of."""
        kinds = {Basis.IMAGE: "image", Basis.PACKAGE: "requirement", Basis.REPOSITORY: "download"}
        return kinds.get(self.basis, "")

    @property
    def is_artifact(self) -> bool:
        return self.basis in (Basis.IMAGE, Basis.PACKAGE, Basis.REPOSITORY, Basis.ACTION)


_FIRM = (
    *(Basis.DECLARED, Basis.IMAGE, Basis.PACKAGE, Basis.ACTION),
    *(Basis.REPOSITORY, Basis.PREFIX, Basis.GLUED, Basis.MODULE, Basis.SUBJECT, Basis.OPERAND),
)
_OF_PACKAGES = (Basis.PACKAGE, Basis.NAMESPACE, Basis.KEY, Basis.WORD, Basis.SUBJECT)
# The owner of the `530.30` in `cuda_12.1.0_530.30` is not written anywhere.
UNNAMED = Claim(Basis.PREFIX, "unnamed")


_BREAK = re.compile(r"[\s\"'`=,;()\[\]{}<>|*]|:-")
_REQUIREMENT = re.compile(
    r"(?<![\w$.+/-])(?P<name>@?[a-zA-Z](?:[\w.+/-]|(?<=[a-z])\$)*)(?:\[[\w, -]*\])?(?P<gap> *)\(?"
    r"(?:[<>=!~]=? ?[\w.*]+, ?)*(?P<operator>===?|[<>!~]=|[<>=]|@[=^~]?) ?$"
)
_IMAGE = re.compile(r"(?<!\w)(?P<image>(?:[\w$.-]+(?::\d+)?/)*\w[\w.-]*):(?P<tag>[\w.$+-]*)$")
HOSTED = re.compile(  # a host, and not the folder `.github`
    r"(?:git(?:hub|lab)(?:\w*\.[\w.]+|(?=:))|bitbucket\.org)[/:](?:repos/)?([\w.-]+)/([\w.-]+)"
)
TRANSPORT = r"(?:docker|docker-image|registry|oci)://"  # in front of an image's name
_LEADING_TRANSPORT = re.compile(f"^{TRANSPORT}")
_DIRECT_REFERENCE = re.compile(r"([a-zA-Z][\w.-]*)(?:\[[\w, -]*\])? @ git\+\S*$")
_GIT_FOLDER = re.compile(r"([\w.-]+)/([\w.-]+)\.git\b")
_LEAD = re.compile(r"(?:^|\d\.\d+|[^\w.+-])[\d._+-]*([a-zA-Z](?:(?!\d\.\d)[\w.+-])*)$")
_NUMBERED = re.compile(r"/[a-z]+\d+\.\d+/")  # a folder for another product's version
_FILE_AFTER = re.compile(r"[^\s\"']*/([a-zA-Z][\w+-]*?)(?:[-_.]v?[\d$]|[.\s\"']|$)")
NAME = re.compile(r"[a-zA-Z][\w.+-]*")
_GO_MODULE = re.compile(r"([\w-]+\.[\w./-]+/[\w.-]+) v$")
# A `v`, or the brace and earlier choices of `py{39,310}`.
_BEFORE_NUMBER = re.compile(r"(?<![a-zA-Z])[vV]$|(?<=[A-Z])v$|(?<=[\w-])\{(?:[\w.-]+,)*$")


@lru_cache(maxsize=4096)
def claims_in_word(before: str, after: str) -> tuple[Claim, ...]:
    """What the word of a number says. `before` and `after` are the rest of its line."""
    if module := _GO_MODULE.search(before) if before.endswith(" v") else None:
        return (_module(module[1]),)
    before = _BEFORE_NUMBER.sub("", REFERENCE.sub("$", before))
    if before.endswith(("?ref=", "&ref=")):  # a remote base of Kustomize, or a Terraform module
        address = before.rpartition(" ")[2]
        if hosted := HOSTED.search(address) or _GIT_FOLDER.search(address):
            return (repository_claim(hosted),)
    if before[-1:] in ("=", "<", ">", "@", "^", "~", " ") and (
        found := _REQUIREMENT.search(before)
    ):
        return tuple(_requirement(found))
    word = _LEADING_TRANSPORT.sub("", _BREAK.split(before)[-1]).replace("\\", "/")
    if "://" not in word and after[:1] != "/" and ":" in word and (found := _IMAGE.search(word)):
        return tuple(_image(found["image"], found["tag"]))
    address, at, ref = word.rpartition("@")
    if at and is_generic(ref) and (hosted := HOSTED.search(address)):  # `@v1.2`, `@branch-1.2`
        named = (Claim(Basis.REQUIREMENT, name) for name in _DIRECT_REFERENCE.findall(before))
        return (*named, repository_claim(hosted))
    if word.startswith("/") and word.endswith("@"):  # a folder of Homebrew: `/opt/zork@18`
        return (Claim(Basis.PREFIX, word[:-1].rpartition("/")[2]),)
    if "@" in word and (action := re.search(r"([\w.-]+)/([\w.-]+)[\w./-]*@[\w./-]*$", word)):
        return (Claim(Basis.ACTION, action[2], f"{action[1]}/{action[2]}"),)
    *folders, last = word.split("/")
    if len(folders) == 1 and not (last or after.startswith("/")) and NAME.fullmatch(folders[0]):
        return (Claim(Basis.MODULE, folders[0]),)
    return (*_lead(last, Basis.PREFIX), *(_path(word, folders, after) if folders else ()))


def _requirement(found: re.Match[str]) -> Iterator[Claim]:
    name, operator = found["name"], found["operator"]
    if operator[0] == "@" and "/" in name and name[0] != "@":
        owner, repository, *_ = name.split("/")
        if "/cmd/" in name:  # a Go program has the version of its module
            yield Claim(Basis.REQUIREMENT, name.partition("/cmd/")[0].rpartition("/")[2])
        yield (
            _module(name)
            if "." in owner or found.string.endswith("gh:", 0, found.start())
            else Claim(Basis.ACTION, repository, f"{owner}/{repository}")
        )
    elif not (says_version(name) or name.isupper() or (operator == "=" and "-" not in name)):
        yield Claim(Basis.PACKAGE, name.lstrip("@"))


def repository_claim(hosted: re.Match[str]) -> Claim:
    name = hosted[2].removesuffix(".git")
    return Claim(Basis.REPOSITORY, name, f"{hosted[1]}/{name}")


def _module(path: str) -> Claim:
    """Of Go. Its `/api` or `/cmd/tool` is released with the repository."""
    parts = [part for part in path.split("/") if not re.fullmatch(r"v\d+|api|apis|pkg", part)]
    return Claim(Basis.PACKAGE, parts[-1], "/".join(parts[1:3]))


def _image(image: str, tag: str) -> Iterator[Claim]:
    if "devcontainers/" in image:  # their tags begin with the image's own major: `1-3.11`
        tag = re.sub(r"^\d-", "", tag)
    yield from _lead(tag, Basis.VARIANT)
    if re.search(r"\d\.\d", tag):  # the image's own version has gone before
        return
    yield from image_claims(image)


def image_claims(image: str) -> Iterator[Claim]:
    *owners, name = image.split("/")
    yield Claim(Basis.IMAGE, name, image)
    yield from (Claim(Basis.NEARBY, owner) for owner in owners[-1:])


def _lead(text: str, basis: Basis) -> Iterator[Claim]:
    if found := _LEAD.search(text.replace("$", "x")):
        yield Claim(Basis.GLUED if text[-1].isalpha() else basis, found[1].rstrip("._-"))
    elif re.search(r"\d[._+-]$", text):
        yield UNNAMED


def _path(word: str, folders: list[str], after: str) -> Iterator[Claim]:
    """A folder named for a version belongs to the file in it, or to the folders above."""
    if hosted := HOSTED.search(word):
        yield repository_claim(hosted)
    # In `v8.7.0/installers/11.8/zork.zip`, the file's version has gone before.
    is_first = not any(re.fullmatch(r"v?\d+\.[\d.]+", folder) for folder in folders)
    if (
        is_first
        and (file := _FILE_AFTER.match(after))
        and not _NUMBERED.search(after, 0, file.start(1))
    ):
        yield Claim(Basis.FOLDER, file[1])
    yield from (Claim(Basis.FOLDER, folder) for folder in reversed(folders) if folder)
