"""What a version does where it stands."""

import re

from upgrader.mentions.model import Role
from upgrader.mentions.spelled import Sighting
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.model import Binding, Span, Use

_LABEL_KEYS = (
    "name",
    "displayname",
    "description",
    "label",
    "title",
    "run-name",
    "body",
    "message",
)
_PRINTS = re.compile(
    r"(?i)[\s@&|>2-]*(?:run:? )?(?:echo|printf|println|message|write-\w+|label|stage)\b"
    r"(?!.*[^2\s]\s*[>|])(?! +\S+\s*$)"  # not into a file or pipe, and no lone word
)
_MACHINE_KEY = re.compile(r"(?i)runs-on|\w*pool(name)?|queue|resource_class|agents?|runners?")
_LIMIT = re.compile(
    r"(?i)(?:^|[\W_])(min|minimum|oldest|requires?|required|max|maximum)(?:$|[\W_])"
)
LEAVES_OUT = re.compile(r"(?i)skip|exclude|ignore|unsupported")
_REPOSITORY = re.compile(r"(?<![\w./-])(\w[\w./-]*(?::\d+/[\w./-]+)?):v?$")
_HUB = re.compile(r"^(?:docker\.io/)?(?:library/)?")
_MAY_DEFINE = re.compile(r"(?i)\( ?\)|\b(?:function|def|void|macro|as)\b|^:")
_SAYS_AT_LEAST = re.compile(
    r"[\d.]{1,20}(?:\+(?![\w$%{])| (?:or|and) (?:newer|later|higher|above|up))"
)
_ENDS_PACKAGE = re.compile(r"[a-z][-_/][a-z]+@v?$")  # ts-node@10
_REMOVES = re.compile(r"\b(?:remove|purge|uninstall|rm) ")
_WORD = re.compile(r"[\w.+-]*")


def role_of(toolkit: Toolkit, document: Document, sighting: Sighting) -> Role | None:
    """None if its place shows that it is no mention after all."""
    if document.in_comment(sighting.start):
        return Role.COMMENT
    binding = document.binding_at(sighting.start) or Binding("", sighting.start)
    if sighting.kind == "runner" and not _is_hosted_label(toolkit, document, sighting):
        word_start, _ = word_at(document, sighting.start)
        is_label = word_start == binding.start and not {"/", ":"} & set(_value(document, binding))
        return Role.OUTSIDE if is_label and _names_machine(binding, "os") else None
    if sighting.kind == "image" and _is_another_image(toolkit, document, sighting):
        return None
    if not sighting.distinctive and _ENDS_PACKAGE.search(
        document.lowered, max(0, sighting.start - 20), sighting.start
    ):
        return None
    if sighting.kind == "build":
        return Role.BUILD
    if _defines_identifier(document, sighting, binding):
        return Role.IDENTIFIER
    if bound_operator(document, sighting.start):
        return Role.BOUND
    keys = (binding.name, *binding.parents[:1])
    if binding.use is not Use.VALUE or any(LEAVES_OUT.search(key) for key in keys):
        return Role.SELECTOR
    return _role_of_value(document, sighting, binding)


def bound_operator(document: Document, offset: int) -> str:
    # The `go` line of go.mod is the oldest release that may build the module.
    if document.path.endswith("go.mod") and document.text.endswith("\ngo ", 0, offset):
        return ">="
    is_caret = document.text.endswith(('"^', "'^"), 0, offset)
    if (
        is_caret
        or _SAYS_AT_LEAST.match(document.lowered, offset)
        or _asks_cmake_for_minimum(document, offset)
    ):
        return ">="
    binding = document.binding_at(offset)
    if binding and binding.use is not Use.BOUND and (limit := _LIMIT.search(binding.name)):
        return "<=" if limit[1].lower().startswith("max") else ">="
    return binding.operator if binding else ""


def _asks_cmake_for_minimum(document: Document, offset: int) -> bool:
    line = document.line_text(document.line_of(offset))
    return "find_package" in line.lower() and "EXACT" not in line


def word_at(document: Document, offset: int) -> Span:
    """The identifier or file name around a byte."""
    before = _WORD.match(document.text[max(0, offset - 200) : offset][::-1])
    after = _WORD.match(document.text, offset, offset + 200)
    return offset - (before.end() if before else 0), after.end() if after else offset


def _role_of_value(document: Document, sighting: Sighting, binding: Binding) -> Role:
    if sighting.kind not in ("runner", "image") and not sighting.name and _names_machine(binding):
        return Role.OUTSIDE
    is_label_key = binding.name.lower() in _LABEL_KEYS and binding.parents[:1] != ("with",)
    prints = _PRINTS.match(document.line_text(document.line_of(sighting.start))[:400])
    is_said = not sighting.distinctive and (prints or _is_in_sentence(document, sighting))
    # What a script removes is the old version, unless the same script installs it.
    is_removed = not sighting.distinctive and _REMOVES.search(
        document.lowered, document.line_span(document.line_of(sighting.start))[0], sighting.start
    )
    if not sighting.name and (is_label_key or is_said or is_removed):
        return Role.LABEL
    return Role.MEMBER if binding.listing and not _is_package_list(binding) else Role.PIN


def _is_in_sentence(document: Document, sighting: Sighting) -> bool:
    """`CUDA 10.2` among other words; `python 3.9` alone on its line is a pin."""
    line_start, line_end = document.line_span(document.line_of(sighting.start))
    before = document.text[max(line_start, sighting.start - 80) : sighting.start].rstrip("v")
    is_command = re.search(r"(?:install|use|global|local|\.sh|version)[ =]$", before)
    words = document.text[line_start : min(line_end, line_start + 200)].partition("#")[0].split()
    return (
        before.endswith(" ") and not is_command and len(words) > 3 and sighting.form != "{codename}"
    )


def _is_package_list(binding: Binding) -> bool:
    """Its items are installed or run together; they are not alternatives."""
    together = "depend|packages|requir|specs|pip|script|command|arg|env|install|run|host|mounts"
    return not (binding.listing and binding.listing.rows) and bool(
        re.search(together, binding.name.lower().replace("runs-on", "").replace("runner", ""))
    )


def _names_machine(binding: Binding, *more: str) -> bool:
    keys = [binding.name, *(binding.parents[:1] if binding.name in ("name", "labels") else ())]
    return any(_MACHINE_KEY.fullmatch(key) or key in more for key in keys)


def _value(document: Document, binding: Binding) -> str:
    return document.text[binding.start : binding.start + 200].split(None, 1)[0]


def _is_another_image(toolkit: Toolkit, document: Document, sighting: Sighting) -> bool:
    """`my-nginx` and `acme/nginx` are not `nginx`, but `cimg/python:3.12` does hold Python 3.12."""
    found = _REPOSITORY.search(document.lowered, max(0, sighting.start - 200), sighting.start)
    repository = found[1] if found else ""
    if toolkit.name.startswith("image:"):
        return _HUB.sub("", repository) != toolkit.title
    name = repository.rpartition("/")[2]
    return any(name.endswith((f"-{word}", f"_{word}")) for word in toolkit.names)


def _is_hosted_label(toolkit: Toolkit, document: Document, sighting: Sighting) -> bool:
    start, end = word_at(document, sighting.start)
    variant = sighting.version.partition("-")[2]
    is_whole = end == sighting.end and document.text[start : sighting.start].count("-") == 1
    in_path = document.text[start - 1 : start] == "/" or document.text[end : end + 1] == "/"
    return is_whole and not in_path and variant in ("", *toolkit.variants)


def _defines_identifier(document: Document, sighting: Sighting, binding: Binding) -> bool:
    if sighting.distinctive and sighting.kind != "package":
        return False
    if binding.use is Use.KEY and binding.name in ("jobs", "services"):
        return True
    if not _MAY_DEFINE.search(document.line_text(document.line_of(sighting.start))[:300]):
        return False
    word = document.text[slice(*word_at(document, sighting.start))]
    scopes = document.scopes_at(sighting.start)
    return any(scope.name == word and sighting.start < scope.header_end for scope in scopes)
