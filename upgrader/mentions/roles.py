"""What a version does where it stands."""

import re

from upgrader.mentions.bounds import bound_operator
from upgrader.mentions.look_alikes import is_hosted_label, is_look_alike
from upgrader.mentions.model import Role
from upgrader.mentions.spelled import Sighting
from upgrader.rulebook.toolkit import Toolkit
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.model import Binding, Use

LEAVES_OUT = re.compile(r"(?i)skip|exclude|ignore|unsupported")

_LABEL_KEY = re.compile(r"(?i)(?:display|run-)?name|description|label|title|body|message")
_MACHINE_KEY = re.compile(r"(?i)runs-on|\w*pool(?:name)?|queue|resource_class|agents?|runners?")
# The items of such a list are installed or run together; they are not alternatives.
_ALL_AT_ONCE = re.compile(
    r"(?i)depend|packages|requir|specs|pip|script|command|arg|env|install|run(?!s-on|ner)|host|mounts"
)
PRINTS = re.compile(
    r"(?i)[\s@&|>2-]*(?:run:? )?(?:echo|printf|println|message|write-\w+|label|stage)\b"
    r"(?!.*[^2\s]\s*[>|])(?! +\S+\s*$)"  # not into a file or pipe, and no lone word
)
_SENTENCE = re.compile(r'\s*"(?:[A-Za-z_]+,? ){4}')  # a message that goes on from the line above
_REMOVES = re.compile(r"\b(?:remove|purge|uninstall|rm) ")
_TAKES_A_VERSION = ("install ", "use ", "global ", "local ", ".sh ", "version ")
_MAY_DEFINE = re.compile(r"(?i)\( ?\)|\b(?:function|def|void|macro|as)\b|^:")
_LINE_REACH = 400


def role_of(toolkit: Toolkit, document: Document, sighting: Sighting) -> Role | None:
    """None if its place shows that it is no mention after all."""
    if is_look_alike(toolkit, document, sighting):
        return None
    if document.in_comment(sighting.start):
        return Role.COMMENT
    if sighting.kind == "build":
        return Role.BUILD
    binding = document.binding_at(sighting.start) or Binding("", sighting.start)
    if sighting.kind == "runner" and not is_hosted_label(toolkit, document, sighting):
        return Role.OUTSIDE if _is_custom_label(document, sighting, binding) else None
    if sighting.kind == "runner" and binding.use is Use.KEY and binding.name == "jobs":
        return None  # a job's id names no runner, and required checks may depend on it
    if _defines_identifier(document, sighting, binding):
        return Role.IDENTIFIER
    if bound_operator(document, sighting.start):
        return Role.BOUND
    if binding.use is not Use.VALUE or any(
        map(LEAVES_OUT.search, (binding.name, *binding.parents[:1]))
    ):
        return Role.SELECTOR
    return _role_of_value(document, sighting, binding)


def _role_of_value(document: Document, sighting: Sighting, binding: Binding) -> Role:
    if not sighting.name:
        if sighting.kind not in ("runner", "image") and _names_machine(binding):
            return Role.OUTSIDE
        is_shown = document.kind is Kind.YAML and binding.parents[:1] != ("with",)
        is_label = is_shown and _LABEL_KEY.fullmatch(binding.name)
        if is_label or (not sighting.distinctive and _only_follows(document, sighting)):
            return Role.LABEL
    if (listing := binding.listing) and (listing.rows or not _ALL_AT_ONCE.search(binding.name)):
        return Role.MEMBER
    return Role.PIN


def _only_follows(document: Document, sighting: Sighting) -> bool:
    """It is printed, said in a sentence, or removed: right only if the same file sets it."""
    line = document.line_at(sighting.start)[:_LINE_REACH]
    before = document.before(sighting.start).rstrip("v")
    if PRINTS.match(line) or _REMOVES.search(before):
        return True
    if _SENTENCE.match(line):
        return True
    is_apart = before.endswith(" ") and not before.endswith(_TAKES_A_VERSION)
    return is_apart and len(line.partition("#")[0].split()) > 3 and sighting.form != "{codename}"


def _names_machine(binding: Binding) -> bool:
    holders = binding.parents[:1] if binding.name in ("name", "labels") else ()
    return any(map(_MACHINE_KEY.fullmatch, (binding.name, *holders)))


def _is_custom_label(document: Document, sighting: Sighting, binding: Binding) -> bool:
    start, end = document.word_at(sighting.start)
    is_whole_value = start == binding.start and document.text[end : end + 1] not in ("/", ":")
    return is_whole_value and (binding.name == "os" or _names_machine(binding))


def _defines_identifier(document: Document, sighting: Sighting, binding: Binding) -> bool:
    if sighting.distinctive and sighting.kind != "package":
        return False
    holders_of_jobs = ("",) if "gitlab" in document.path else ("jobs", "services")
    if binding.use is Use.KEY and binding.name in holders_of_jobs:
        return True
    if not _MAY_DEFINE.search(document.line_at(sighting.start)[:_LINE_REACH]):
        return False
    word = document.text[slice(*document.word_at(sighting.start))]
    scopes = document.scopes_at(sighting.start)
    return any(scope.name == word and sighting.start < scope.header_end for scope in scopes)
