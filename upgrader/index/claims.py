"""Claims: the names that may own a number, from the nearest to the farthest."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from upgrader.caching import cached_on_first_argument
from upgrader.index.words import is_generic, says_version
from upgrader.syntax.brackets import item_at
from upgrader.syntax.commands import operand_of
from upgrader.syntax.document import Document
from upgrader.syntax.holders import Tie, holders
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE, comment_start
from upgrader.syntax.model import Binding


class Basis(Enum):
    """Where a name stands. Each value leads into the name, for people to read."""

    DECLARED = "the Renovate comment for"
    IMAGE = "the image"
    PACKAGE = "the package"
    ACTION = "the action"
    REPOSITORY = "the repository"
    PREFIX = "the word"  # that the number is part of: `gcc-13`
    GLUED = "the prefix"  # the same without a separator: `cu118`
    VARIANT = "the tag's word"  # `alpine` in `deno:alpine-2.3.1`
    FOLDER = "the path's part"
    KEY = "the name"
    CALL = "the call of"
    SUBJECT = "the record of"
    WORD = "the preceding word"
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
    def kind(self) -> str:
        """What a version with this owner is the version of."""
        kinds = {Basis.IMAGE: "image", Basis.PACKAGE: "requirement", Basis.REPOSITORY: "download"}
        return kinds.get(self.basis, "")

    @property
    def is_artifact(self) -> bool:
        return self.basis in (Basis.IMAGE, Basis.PACKAGE, Basis.REPOSITORY, Basis.ACTION)


_FIRM = (
    *(Basis.DECLARED, Basis.IMAGE, Basis.PACKAGE, Basis.ACTION),
    *(Basis.REPOSITORY, Basis.PREFIX, Basis.GLUED, Basis.SUBJECT, Basis.OPERAND),
)
# The owner of the `530.30` in `cuda_12.1.0_530.30` is not written anywhere.
_UNNAMED = Claim(Basis.PREFIX, "unnamed")

# A JVM artifact's name ends in its language's version: `spark-core_2.12-3.5.0.jar`.
_BUILT_FOR = re.compile(r"(?<=[a-z]_)2\.1[0-3](?:[\"<:]|[-/]\d+\.\d)")

_BREAK = re.compile(r"[\s\"'`=,;()\[\]{}<>|*]|:-")
_REQUIREMENT = re.compile(
    r"(?<![\w$.+/-])(?P<name>@?[a-zA-Z][\w.+/-]*)(?:\[[\w, -]*\])?(?P<gap> *)\(?"
    r"(?:[<>=!~]=? ?[\w.*]+, ?)*(?P<operator>===?|[<>!~]=|[<>=]|@[=^~]?) ?$"
)
_IMAGE = re.compile(r"(?P<image>(?:[\w$.-]+(?::\d+)?/)*\w[\w.-]*):(?P<tag>[\w.$+-]*)$")
_HOSTED = re.compile(  # a host, and not the folder `.github`
    r"(?:git(?:hub|lab)(?:\w*\.[\w.]+|(?=:))|bitbucket\.org)[/:](?:repos/)?([\w.-]+)/([\w.-]+)"
)
_GIT_FOLDER = re.compile(r"([\w.-]+)/([\w.-]+)\.git\b")
_LEAD = re.compile(r"(?:^|\d\.\d+|[^\w.+-])[\d._+-]*([a-zA-Z](?:(?!\d\.\d)[\w.+-])*)$")
_NUMBERED = re.compile(r"/[a-z]+\d+\.\d+/")  # a folder for another product's version
_FILE_AFTER = re.compile(r"[^\s\"']*/([a-zA-Z][\w+-]*?)(?:[-_.]v?[\d$]|[.\s\"']|$)")
_DECLARATION = re.compile(r"renovate:.*\b(?:dep|package)Name=(\S+)")
_ASKS_VERSION = re.compile(r"[(`]([\w+-]+) --version")
_SEARCHES_ANSWER = re.compile(r"([\w+-]+ --version)[^|;]*\| *e?grep(?: -\w+)* [\"'^v]*$")
_DOMAIN = re.compile(r"(?:^app)?\.[\w.-]+\.[a-z]+/")  # `zork.acme.io/version`
_VERSION_FLAG = re.compile(
    r"(?i)(?<![\w-])-(?:v|b|-?(?:required)?vers(?:ion)?|-branch|-tag|-channel)[ =\"',]+(?:\w+/)?v?$"
)
_ONLY_A_NAME = re.compile(r"[a-zA-Z][\w+-]*(?: version)?")
_SCOPED_PACKAGE = re.compile(r"\"@([\w-]+)/[\w.-]+\": *\"[~^]?$")  # `"@zork/client": "1.2"`
_EARLIER_VERSIONS = re.compile(r"(?: \d+\.[\d.]+)+ $")  # `zork install 1.1 1.2 1.3`
_IN_CLONE = re.compile(r"\bgit\b.* (?:checkout|reset|switch|fetch) ")
_FULL = re.compile(r"\d+\.\d+\.\d")
_NAME = re.compile(r"[a-zA-Z][\w.+-]*")
_NAME_AND_VERSION = re.compile(r"(?: *- )?([a-z][\w-]*) +v?")
_GO_MODULE = re.compile(r"([\w-]+\.[\w./-]+/[\w.-]+) v$")
# A `v`, or the brace and earlier choices of `py{39,310}`.
_BEFORE_NUMBER = re.compile(r"(?<![a-zA-Z])[vV]$|(?<=[\w-])\{(?:[\w.-]+,)*$")


@lru_cache(maxsize=4096)
def claims_in_word(before: str, after: str) -> tuple[Claim, ...]:
    """What the word of a number says. `before` and `after` are the rest of its line."""
    if module := _GO_MODULE.search(before) if before.endswith(" v") else None:
        return (_module(module[1]),)
    before = _BEFORE_NUMBER.sub("", REFERENCE.sub("$", before))
    if before.endswith(("?ref=", "&ref=")):  # a remote base of Kustomize, or a Terraform module
        address = before.rpartition(" ")[2]
        if hosted := _HOSTED.search(address) or _GIT_FOLDER.search(address):
            return (_repository(hosted),)
    if before[-1:] in ("=", "<", ">", "@", "^", "~", " ") and (
        found := _REQUIREMENT.search(before)
    ):
        return tuple(_requirement(found))
    word = _BREAK.split(before)[-1].removeprefix("docker://").replace("\\", "/")
    if "://" not in word and after[:1] != "/" and (found := _IMAGE.search(word)):
        return tuple(_image(found["image"], found["tag"]))
    if word.endswith("@") and (hosted := _HOSTED.search(word)):
        return (_repository(hosted),)
    if word.startswith("/") and word.endswith("@"):  # a folder of Homebrew: `/opt/zork@18`
        return (Claim(Basis.PREFIX, word[:-1].rpartition("/")[2]),)
    if "@" in word and (action := re.search(r"([\w.-]+)/([\w.-]+)[\w./-]*@[\w./-]*$", word)):
        return (Claim(Basis.ACTION, action[2], f"{action[1]}/{action[2]}"),)
    *folders, last = word.split("/")
    if len(folders) == 1 and not (last or after.startswith("/")) and _NAME.fullmatch(folders[0]):
        return (Claim(Basis.PREFIX, folders[0]),)  # `zlib/1.3`, for Conan or `module load`
    return (*_lead(last, Basis.PREFIX), *(_path(word, folders, after) if folders else ()))


def _requirement(found: re.Match[str]) -> Iterator[Claim]:
    name, operator = found["name"], found["operator"]
    if operator[0] == "@" and "/" in name and name[0] != "@":
        owner, repository, *_ = name.split("/")
        yield (
            _module(name)
            if "." in owner or found.string.endswith("gh:", 0, found.start())
            else Claim(Basis.ACTION, repository, f"{owner}/{repository}")
        )
    elif not (says_version(name) or name.isupper() or (operator == "=" and "-" not in name)):
        yield Claim(Basis.PACKAGE, name.lstrip("@"))


def _repository(hosted: re.Match[str]) -> Claim:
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
        yield _UNNAMED


def _path(word: str, folders: list[str], after: str) -> Iterator[Claim]:
    """A folder named for a version belongs to the file in it, or to the folders above."""
    if hosted := _HOSTED.search(word):
        yield _repository(hosted)
    # In `v8.7.0/installers/11.8/zork.zip`, the file's version has gone before.
    is_first = not any(re.fullmatch(r"v?\d+\.[\d.]+", folder) for folder in folders)
    if (
        is_first
        and (file := _FILE_AFTER.match(after))
        and not _NUMBERED.search(after, 0, file.start(1))
    ):
        yield Claim(Basis.FOLDER, file[1])
    yield from (Claim(Basis.FOLDER, folder) for folder in reversed(folders) if folder)


def claims_on(document: Document, start: int, before: str, after: str) -> Iterator[Claim]:
    """On the number at `start`. A file is parsed only if the nearer claims decide nothing."""
    yield from _declaration(document, start)
    if _BUILT_FOR.match(document.text, start):
        yield _UNNAMED
    yield from claims_in_word(before, after)
    yield from claims_around(document, start, before)


def _declaration(document: Document, offset: int) -> Iterator[Claim]:
    line = document.line_of(offset)
    for number in (line, line - 1):
        text = document.line_text(number) if number else ""
        found = _DECLARATION.search(text)
        if found and (number == line or not text[: comment_start(text)].strip()):
            yield Claim(Basis.DECLARED, found[1].rpartition("/")[2], found[1])


def value_binding(document: Document, offset: int) -> Binding | None:
    """The binding whose value a number is. In `run: make -j 8` the 8 is not the value of `run`."""
    binding = document.binding_at(offset)
    if binding is None or document.in_comment(offset):
        return None
    lead = document.text[binding.start : offset]
    if lead[:1] == "|" and document.shell_at(offset) is None:  # one value a line
        lead = lead.rpartition("\n")[2].lstrip()
    is_value = re.fullmatch(
        r"(?:refs/tags/)?[\w.+-]*|[ <>=!~^*]*(?:[\w.*]+(?:, ?| )[<>=!~]+ ?)*v?", lead
    )
    return binding if is_value else None


def claims_around(document: Document, start: int, before: str) -> Iterator[Claim]:
    """What stands outside the number's word."""
    binding = value_binding(document, start)
    if document.kind is Kind.DOCS and before.lstrip().startswith("|"):
        yield from _headings(document, start, before)
    if (
        alone := _NAME_AND_VERSION.fullmatch(before)
        if document.kind.builds and not binding
        else None
    ):
        yield Claim(Basis.KEY, alone[1])  # as in `.tool-versions` and conda's recipes
    line = document.line_at(start)
    comment = line[comment_start(line) :].strip("#/ \t")
    comment = "" if document.in_comment(start) or document.kind is Kind.DOCS else comment
    if _ONLY_A_NAME.fullmatch(comment) and _FULL.match(document.text, start):
        # In `mio = "0.8.1"  # zork` the comment says who needs it, and not whose version it is.
        is_variable = binding and binding.name.isupper() and not says_version(binding.name)
        is_bare = not before.strip(" \t\"'")
        yield from [Claim(Basis.COMMENT, comment)] if is_variable or is_bare else ()
    yield from _of_command(document, start, before, binding)
    if scoped := _SCOPED_PACKAGE.search(before):
        yield Claim(Basis.NAMESPACE, scoped[1])
    if binding and (binding.name or document.kind is not Kind.DOCS):
        yield from _holders(document, binding)
    else:
        command = _EARLIER_VERSIONS.sub(" ", before)
        words = _NAME.findall(re.split(r"&&|[;|]|\d\.\d", command)[-1])
        while words and is_generic(words[-1]):
            yield Claim(Basis.WORD, words.pop())
        yield from (Claim(Basis.WORD, word.rstrip(".")) for word in words[-1:])
    yield from [Claim(Basis.COMMENT, comment)] if comment else ()
    folder, _, file = document.path.rpartition("/")
    is_version_file = re.fullmatch(r"[\s\xef\xbb\xbfvV]*[\w.-]+\s*", line[: comment_start(line)])
    yield Claim(Basis.KEY if is_version_file and document.kind.builds else Basis.FILE, file)
    yield Claim(Basis.NEARBY, (_own_entry(document, start) or line)[:300])
    if binding and says_version(binding.name):
        yield from _asked_for_version(document)
    # The earlier commands of one statement: `git clone zork && cd zork && git checkout v1.2.3`.
    earlier = document.text[document.statement_at(start)[0] : start].splitlines()[:-1]
    yield from (Claim(Basis.NEARBY, each[:300]) for each in earlier[:-3:-1])
    for scope in document.scopes_at(start):
        yield Claim(Basis.SCOPE, scope.name or document.text[scope.start : scope.header_end][:300])
    yield Claim(Basis.NEARBY, folder.rpartition("/")[2])


def _own_entry(document: Document, offset: int) -> str:
    """The entries of `{"a": 1, "b": 2}` have no more to do with each other than its lines would."""
    bracket = next(document.brackets_at(offset), None)
    is_record = bracket and document.text[bracket.start] == "{"
    item = item_at(bracket.listing, offset) if bracket and is_record else None
    return document.text[item.start : item.end] if item else ""


def _of_command(
    document: Document, start: int, before: str, binding: Binding | None
) -> Iterator[Claim]:
    """A command's version is that of the thing which it fetches, installs or asks."""
    if "grep" in before and (asked := _SEARCHES_ANSWER.search(before)):
        yield Claim(Basis.ANSWER, asked[1])
    flag = _VERSION_FLAG.search(before)
    if flag or (before.endswith(" v") and not (binding and says_version(binding.name))):
        yield from repository_of_command(document, start)  # a tag, as in `git checkout v1.2`
    if flag and "." in document.text[start : start + 6] and (name := operand_of(document, start)):
        yield Claim(Basis.OPERAND, name.removesuffix(".git").rpartition("/")[2])


def repository_of_command(document: Document, offset: int) -> list[Claim]:
    """The one repository that a command names, or that it checks out after `git clone URL &&`."""
    start, end = document.statement_at(offset)
    *earlier, head = re.split("&&|;", document.text[start:offset])
    own = head + re.split("&&|;", document.text[offset:end])[0]
    named = set(map(_repository, _HOSTED.finditer(own)))
    if not named and _IN_CLONE.search(own):
        named = set(map(_repository, _HOSTED.finditer(" ".join(earlier))))
        folders = re.findall(r"\bcd +\S+/([\w.-]+)", " ".join(earlier))[-1:]
        named = {claim for claim in named if folders in ([], [claim.name])}
    return list(named) if len(named) == 1 else []


@cached_on_first_argument
def _asked_for_version(document: Document) -> list[Claim]:
    """A script that asks one program for its version holds the number that it expects."""
    programs = set(_ASKS_VERSION.findall(document.text)) if "--version" in document.text else set()
    return [Claim(Basis.NEARBY, name) for name in programs] if len(programs) == 1 else []


def _headings(document: Document, start: int, before: str) -> Iterator[Claim]:
    """A Markdown table's cell belongs to the heading of its column, or to the start of its row."""
    top = document.line_of(start)
    while top > 1 and document.line_text(top - 1).lstrip().startswith("|"):
        top -= 1
    cells = before.split("|")
    if not re.search("[a-zA-Z]", cells[-1]):
        headings = [*document.line_text(top).split("|")[len(cells) - 1 :][:1], *cells[1:-1][:1]]
        yield from (
            Claim(Basis.FOLDER if at else Basis.KEY, name.strip(" `*"))
            for at, name in enumerate(headings)
        )


def _holders(document: Document, binding: Binding) -> Iterator[Claim]:
    basis = Basis.KEY
    for tie, name in holders(document, binding):
        if tie is Tie.KEY:
            # A job called `cuda` does not own every version in its matrix or its steps.
            yield Claim(basis, _DOMAIN.sub("-", name))
            basis = Basis.NEARBY if name in ("matrix", "steps", "env", "jobs") else basis
        elif tie is Tie.CALL:
            yield Claim(Basis.CALL if basis is Basis.KEY else basis, name)
        elif " " in name or basis is Basis.NEARBY:
            yield Claim(Basis.NEARBY, name)
        elif hosted := _HOSTED.search(name):
            yield _repository(hosted)
        else:
            path = re.sub(r"@.*|:[\w.-]*$", "", REFERENCE.sub("$", name))
            path = "/".join(path.split("/")[:2]) if "@" in name else path  # an action's folder
            named = (part for part in path.split("/")[:-3:-1] if not is_generic(part))
            yield Claim(Basis.SUBJECT, next(named, path.rpartition("/")[2]), path)  # `pnpm/setup`
