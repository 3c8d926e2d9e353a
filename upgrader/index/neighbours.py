"""The claims on a number from outside its own word: its key, record, command, comment and file."""

import re
from collections.abc import Iterator

from upgrader.caching import cached_on_first_argument
from upgrader.index.claims import (
    HOSTED,
    NAME,
    UNNAMED,
    Basis,
    Claim,
    claims_in_word,
    repository_claim,
)
from upgrader.index.words import is_generic, says_version
from upgrader.syntax.brackets import item_at
from upgrader.syntax.commands import is_installed, operand_of
from upgrader.syntax.document import Document
from upgrader.syntax.holders import Tie, holders
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE, comment_start
from upgrader.syntax.model import Binding

# A JVM artifact's name ends in its language's version: `spark-core_2.12-3.5.0.jar`.
_BUILT_FOR = re.compile(r"(?<=[a-z]_)2\.1[0-3](?:[\"<:]|[-/]\d+\.\d)")
_DECLARATION = re.compile(r"renovate:.*\b(?:dep|package)Name=(\S+)")
_ASKS_VERSION = re.compile(r"[(`]([\w+-]+) --version")
_SEARCHES_ANSWER = re.compile(r"([\w+-]+ --version)[^|;]*\| *e?grep(?: -\w+)* [\"'^v]*$")
_DOMAIN = re.compile(r"(?:^app)?\.[\w.-]+\.[a-z]+/")  # `zork.acme.io/version`
_VERSION_FLAG = re.compile(
    r"(?i)(?<![\w-])-(?:v|b|-?(?:required)?vers(?:ion)?|-branch|-tag|-channel)[ =\"',]+(?:\w+/)?v?$"
)
_SCRIPT = re.compile(r"([\w-]+\.(?:sh|py|ps1)) [^;&|]*$")  # `build_zork.sh --version 1.2`
_ONLY_A_NAME = re.compile(r"[a-zA-Z][\w+-]*(?: version)?")
_SCOPED_PACKAGE = re.compile(r"\"@?(([\w-]+)/[\w.-]+)\": *\"[~^]?$")  # `"@zork/client": "1.2"`
_EARLIER_VERSIONS = re.compile(r"(?: \d+\.[\d.]+)+ $")  # `zork install 1.1 1.2 1.3`
_IN_CLONE = re.compile(r"\bgit\b.* (?:checkout|reset|switch|fetch) ")
_MANIFESTS = ("pyproject.toml", "Cargo.toml", "package.json", "CMakeLists.txt")
_FULL = re.compile(r"\d+\.\d+\.\d")
_NAME_AND_VERSION = re.compile(r"(?: *- )?([a-z][\w-]*) +v?")


def claims_on(document: Document, start: int, before: str, after: str) -> Iterator[Claim]:
    """On the number at `start`. A file is parsed only if the nearer claims decide nothing."""
    yield from _declaration(document, start)
    if _BUILT_FOR.match(document.text, start):
        yield UNNAMED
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
        yield Claim(Basis.NAMESPACE, scoped[2], scoped[1])
    if binding and (binding.name or document.kind is not Kind.DOCS):
        yield from _holders(document, binding)
        if before.endswith("=") and binding.name.islower() and is_installed(document, start):
            yield UNNAMED  # the name in `apk add grue=1.2` is a package's, and not just any key
    else:
        command = _EARLIER_VERSIONS.sub(" ", before)
        words = NAME.findall(re.split(r"&&|[;|]|\d\.\d", command)[-1])
        while words and is_generic(words[-1]):
            yield Claim(Basis.WORD, words.pop())
        yield from (Claim(Basis.WORD, word.rstrip(".")) for word in words[-1:])
        if document.kind is Kind.DOCS and words and words[-1][0].isupper():
            yield UNNAMED  # in a sentence, a capital marks the name of a product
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
    if document.kind is Kind.DOCS and is_generic(before) and (above := document.line_of(start) - 1):
        yield Claim(Basis.NEARBY, document.line_text(above)[:300])  # a wrapped sentence, or a key
    for scope in document.scopes_at(start):
        yield Claim(Basis.SCOPE, scope.name or document.text[scope.start : scope.header_end][:300])
    yield Claim(Basis.NEARBY, folder.rstrip("0123456789./").rpartition("/")[2])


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
    elif flag and (script := _SCRIPT.search(before)):
        yield Claim(Basis.FILE, script[1])


def repository_of_command(document: Document, offset: int) -> list[Claim]:
    """The one repository that a command names, or that it checks out after `git clone URL &&`."""
    start, end = document.statement_at(offset)
    *earlier, head = re.split("&&|;", document.text[start:offset])
    own = head + re.split("&&|;", document.text[offset:end])[0]
    named = set(map(repository_claim, HOSTED.finditer(own)))
    if not named and _IN_CLONE.search(own):
        named = set(map(repository_claim, HOSTED.finditer(" ".join(earlier))))
        folders = re.findall(r"\bcd +\S+/([\w.-]+)", " ".join(earlier))[-1:]
        is_clones = " ".join(earlier).count(f"/{''.join(folders)} ") > 1  # `clone URL /x && cd /x`
        named = {claim for claim in named if is_clones or folders in ([], [claim.name])}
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
    is_own = binding.name.lower() == "version" and document.path.endswith(_MANIFESTS)
    for tie, name in holders(document, binding):
        if name == "appVersion" and document.path.endswith("Chart.yaml"):
            continue  # Helm's word for the version of what the chart is named for
        if tie is Tie.KEY:
            # A job called `cuda` does not own every version in its matrix or its steps.
            yield Claim(basis, _DOMAIN.sub("-", name))
            basis = Basis.NEARBY if name in ("matrix", "steps", "env", "jobs") else basis
        elif tie is Tie.CALL:
            yield Claim(Basis.CALL if basis is Basis.KEY else basis, name)
        elif " " in name or basis is Basis.NEARBY:
            yield Claim(Basis.NEARBY, name)
        elif hosted := HOSTED.search(name):
            yield repository_claim(hosted)
        elif is_own and name.isalpha() and is_generic(name) and not says_version(name):
            yield UNNAMED  # the project itself, however bland its name: `name = "core"`
        else:
            path = re.sub(r"@.*|:[\w.-]*$", "", REFERENCE.sub("$", name))
            path = "/".join(path.split("/")[:2]) if "@" in name else path  # an action's folder
            named = (part for part in path.split("/")[:-3:-1] if not is_generic(part))
            yield Claim(Basis.SUBJECT, next(named, path.rpartition("/")[2]), path)  # `pnpm/setup`
