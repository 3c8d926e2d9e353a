"""What a version does where it stands."""

import re
from itertools import islice

from upgrader.index.model import Mention, Role
from upgrader.index.words import words_of
from upgrader.syntax.document import Document
from upgrader.syntax.holders import Tie, holders
from upgrader.syntax.kinds import Kind
from upgrader.syntax.lines import REFERENCE, quote_around
from upgrader.syntax.model import Binding, Use

_LEAVES_OUT = re.compile(r"(?i)skip|exclude|ignore|unsupported")
_LABEL_KEY = re.compile(r"(?i)(?:display|run-)?name|description|label|title|body|message|help")
_MACHINE_KEY = re.compile(r"(?i)runs-on|\w*pool(?:name)?|queue|resource_class|agents?|runners?")
_STORED_VALUE = re.compile(r"\$\{\{.*\b(?:secrets|vars)\.\w*$")  # in the settings on GitHub
_JENKINS_AGENT = re.compile(r"\b(?:label |node ?\()[\"'][^\"']*$")
# An action's inputs and Ansible's package modules, whose `name` is no label.
_TAKES_NAME = re.compile(r"with|(?:\w+\.)*(?:apt|yum|dnf|apk|package|pip)")
_IMAGE = re.compile(r"[\w.-]+/[\w./-]+:[\w.-]+")
_PRINTS = re.compile(
    r"(?i)[\s@&|>2-]*(?:run:? )?(?:echo|printf?|println|message|write-\w+|label|stage|raise"
    r"|log\w*)\b"
    r"(?!(?:[^\"]|\"[^\"]*\")*?(?<![2\s])\s*[>|])"  # not into a file or pipe
    r"(?! +\S+\s*$)"  # and no lone word
)
_SENTENCE = re.compile(r"(?:\b[A-Za-z_]+[,.:]? ){4}")
# Plain words up to the number's own, with a small word that no command has: "a crash in zork==1".
_ENDS_IN_PROSE = re.compile(r"^(?:\w+[,.]? )+(?:in|since|the|is|by|of|until) (?:\w+ )*\S*$")
_WHOLE_SENTENCE = re.compile(r"[A-Z][a-z]* .*[.!?]")
_REMOVES = re.compile(
    r"(?:^|\s)(?:remove|purge|uninstall|unload|erase|rm|rmi|rmdir|del|remove-item) [^;&|]*$"
)
_CONDITION = re.compile(
    r"\b(?:if|elif|elseif|when|while|assert|and|or|unless)\b|\[\[? |; ?\w+ ?\W+$|\$\{\{"
)
_OPERATOR = re.compile(r"(?<![-=<>~])(?<!\w>)(>=?|<=?|!=) ?v?$|\w(>)v?$")
_OR_NEWER = re.compile(
    r"(?!\.\+)(?:\.x)?\W{0,2}(?:\+(?![\w$%{])|(?:\(\w+\) )?(?:or|and) (?:newer|later|higher|above"
    r"|up|greater))"
)
# NuGet and Maven write `[3.1,3.2)`.
_INTERVAL = re.compile(r"[\">:]\[(?:[\d.]+, ?)?$")
_INTERVAL_END = re.compile(r"(?:, ?[\d.]*)?\)[\"<]")
_CHOICE_OF_RANGES = re.compile(r"[~^]?\d[\w.]* \|\| [~^>=]*\d")
_FLOOR_WORDS = {"min", "minimum", "oldest", "require", "requires", "required", "least"}
_CEILING_WORDS = {"max", "maximum"}
_DEFINES = re.compile(r"(?i)\( ?\)|\b(?:function|def|void|macro|as)\b|^:")


def operator_at(document: Document, start: int, end: int, name: str) -> str:
    """Such as `>=`, however it is said; empty if the version is no bound. `name` is its owner."""
    before, binding = document.before(start), document.binding_at(start)
    is_element = re.search(r"<[\w.-]+>v?$", before)
    if not is_element and (found := _OPERATOR.search(before)):
        return found[1] or found[2]
    if before.rstrip().endswith(("==", "~=", "~>", "~", "^")):
        return ""
    if binding and binding.operator:
        return binding.operator
    if _INTERVAL.search(before) and _INTERVAL_END.match(document.text, end):
        return ">=" if before[-1] == "[" else "<"
    bracket = next(document.brackets_at(start), None)
    words = {*words_of(name), *words_of(bracket.callee if bracket else "")}
    words.update(words_of(binding.name) if binding else ())
    if binding and words_of(binding.name) == ("required", "version") and not binding.name.isupper():
        words.discard("required")  # to Terraform, ruff and PowerShell this means "exactly"
    if re.search(r"[\w=@:/-]$", before.removesuffix("v")) and not (
        binding and binding.start == start
    ):
        words.clear()  # `requires: [test_py3.9]` lists names, and not floors
    is_found = (
        bracket
        and bracket.callee.lower() == "find_package"
        and "EXACT" not in document.line_at(start)
    )
    if words & _FLOOR_WORDS or is_found or _OR_NEWER.match(document.lowered, end):
        return "<=" if before.endswith("...") else ">="
    return "<=" if words & _CEILING_WORDS else ""


def role_at(document: Document, start: int, operator: str, is_artifact: bool) -> Role:
    """`is_artifact`: it is part of an image, package or address, wherever that stands."""
    if document.kind is Kind.DOCS:
        return Role.DOCS
    if document.in_comment(start):
        return Role.COMMENT
    binding = document.binding_at(start) or Binding("", start)
    before = document.before(start)
    keys = [
        holder.name for holder in islice(holders(document, binding), 6) if holder.tie is Tie.KEY
    ]
    if not operator and binding.use is Use.VALUE and _names_machine(document, before, keys):
        return Role.OUTSIDE
    if _STORED_VALUE.search(before) or binding.name in ("branches", "branches-ignore"):
        return Role.OUTSIDE
    if _is_text(document, start, binding) and not (is_artifact and binding.name == "name"):
        return Role.LABEL
    if operator:
        is_test = binding.use is Use.TEST and not is_artifact and "require" not in binding.name
        return Role.SELECTOR if is_test or _CONDITION.search(before) else Role.BOUND
    if _is_removed(document, start):
        return Role.REMOVAL
    if _defines_name(document, start, binding):
        return Role.IDENTIFIER
    if any(map(_LEAVES_OUT.search, keys[:3])):
        return Role.EXCEPTION
    if "||" in (line := document.line_at(start)) and _CHOICE_OF_RANGES.match(
        line, before.rfind('"') + 1
    ):
        return Role.SUPPORT
    is_value = binding.use is Use.VALUE and binding.name != "select"
    is_value = is_value and not _is_row_condition(document, start)
    return Role.PIN if is_value else Role.SELECTOR


def is_own_version(document: Document, start: int) -> bool:
    """At the top of a manifest, `version` is the project's own and no dependency's."""
    indent = "" if document.kind is Kind.YAML else r" {0,2}\{?"
    return re.match(rf"{indent}\"?(?:app)?version\b", document.before(start)) is not None


def _names_machine(document: Document, before: str, keys: list[str]) -> bool:
    """A runner, pool or queue, which somebody has to provide."""
    key = next((key for key in keys if key not in ("name", "labels")), "")
    is_tag = key == "tags" and "gitlab" in document.path
    return bool(_MACHINE_KEY.fullmatch(key) or is_tag or _JENKINS_AGENT.search(before))


def _is_removed(document: Document, start: int) -> bool:
    node = document.yaml.at(start)
    state = node.parent.get("state") if node and node.key and node.parent else None
    is_absent = state is not None and state.text == "absent"  # Ansible's way to remove
    return is_absent or bool(
        _REMOVES.search(document.lowered, document.statement_at(start)[0], start)
    )


def _is_text(document: Document, start: int, binding: Binding) -> bool:
    """It is shown to people: a step's name, a message, a sentence."""
    line = document.line_at(start)
    node = document.yaml.at(start)
    if node and node.key and node.is_map and " " in node.name and start < node.key.end:
        return "{{" not in node.name and "matrix" in node.path  # the title of one of Azure's rows
    if node and _LABEL_KEY.fullmatch(node.name) and start >= node.start:
        is_input = _TAKES_NAME.fullmatch("".join(node.path[1:2])) or _IMAGE.fullmatch(node.text)
        return node.name != "name" or not is_input
    column = start - document.line_span(document.line_of(start))[0]
    command = line if quote_around(line, column) else line[line.rfind(";", 0, column) + 1 :]
    if _PRINTS.match(command[:400]) or re.match(r"\s*description\b", line):
        return True
    if quote_around(line, column) and _ENDS_IN_PROSE.search(line[:column].rpartition('"')[2]):
        return True
    is_sentence = node is not None and _WHOLE_SENTENCE.fullmatch(node.text) is not None
    is_prose = document.kind in (Kind.OTHER, Kind.PROGRAM, Kind.SOURCE) or is_sentence
    is_prose = is_prose or bool(quote_around(line, column))
    end = column + len(line[column:].partition('"')[0])
    sentence = _SENTENCE.search(line, line.rfind('"', 0, column) + 1, end)
    is_command = re.search(
        r"\b(?:install|run|docker|pip) |[=/]|--", line[sentence.start() :] if sentence else ""
    )
    return bool(
        is_prose and sentence and not is_command and not (binding.name and binding.start == start)
    )


def _defines_name(document: Document, start: int, binding: Binding) -> bool:
    """A job, anchor, input, variable, function or stage."""
    word_start, word_end = document.word_at(start)
    if word_start == start and binding.use is Use.KEY:
        return False
    reference = REFERENCE.search(document.text, max(0, word_start - 2), word_end + 1)
    if reference and reference.start(reference.lastindex or 0) < start < reference.end(
        reference.lastindex or 0
    ):
        return True  # `$cu12_wheel` can only change with the variable's other uses
    if node := document.yaml.at(start):
        is_key = binding.use is Use.KEY and "{" not in document.text[binding.start : start]
        # In a table, `cu118` is what is looked up.
        is_looked_up = re.fullmatch(r"[a-z]+[\d.]+", document.lowered[word_start:word_end])
        is_top = node.name and node.path[1:2] in ((), ("jobs",), ("services",), ("inputs",))
        if (is_key and (is_top or not is_looked_up)) or document.text[
            word_start - 1 : word_start
        ] == "&":
            return True
    if re.match(r"[ \t]*[:?]?=(?!=)", document.text[word_end : word_end + 20]):
        return document.text[word_start:word_end].isupper()
    if not _DEFINES.search(document.line_at(start)[:400]):
        return False
    word = document.text[word_start:word_end]
    return any(s.name == word and start < s.header_end for s in document.scopes_at(start))


def _is_row_condition(document: Document, start: int) -> bool:
    """In `- matrix: {cuda: 12.9}` with `packages:` beside it, the version picks the row."""
    node = document.yaml.at(start)
    condition = node.parent if node and node.key else None
    row = condition.parent if condition and condition.name in ("matrix", "match", "when") else None
    return bool(row and row.parent and row.parent.is_list and row.children[0] is condition)


def runner_role(document: Document, label: Mention, variants: tuple[str, ...]) -> Role | None:
    """`ubuntu-22.04-arm` is a hosted runner, and `ubuntu-22.04-16core` is somebody's own.

    None where the label is part of a path or image, or a job's id, which checks may depend on.
    """
    start, end = document.word_at(label.start)
    edges = document.text[start - 1 : start] + document.text[end : end + 1].strip(":")
    if label.role is Role.IDENTIFIER or "/" in edges or ":" in edges:
        return None
    is_whole = end == label.end and document.text[start : label.start].count("-") == 1
    node = document.yaml.at(label.start)
    is_own = node and node.parent and node.parent.is_list and "self-hosted" in node.parent.text
    jobs = (document.text[s.start : s.end] for s in document.scopes_at(start) if s.kind == "job")
    picks = rf"runs-on:.*self-hosted.*matrix\.{re.escape(label.name)}\b"
    is_own = is_own or any(re.search(picks, job) for job in jobs if "self-hosted" in job)
    is_outside_yaml = document.kind is not Kind.YAML and label.role is Role.OUTSIDE
    is_own = is_own or is_outside_yaml or label.name in ("queue", "tags")
    if is_whole and label.version.partition("-")[2] in ("", *variants) and not is_own:
        return Role.PIN if label.role is Role.OUTSIDE else label.role
    return Role.OUTSIDE if label.role is Role.OUTSIDE or label.name == "os" else None
