"""Replace `::set-output`, `::save-state`, `::set-env` and `::add-path` by environment files."""

import posixpath
import re
from dataclasses import dataclass
from itertools import groupby

import tree_sitter

from upgrader.migrate.editing import lines_after
from upgrader.migrate.ledger import Ledger
from upgrader.migrate.one_line import source_of_lines
from upgrader.migrate.runs import StepRun, runs_of
from upgrader.plan.model import Edit
from upgrader.plan.proposal import Change, ask, place
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind
from upgrader.syntax.parsing import lineage, parse
from upgrader.syntax.workflow import Step, Workflows, scalar
from upgrader.syntax.yaml import Node

CODE = "workflow-commands"

_FILES = {
    "set-output": "GITHUB_OUTPUT",
    "save-state": "GITHUB_STATE",
    "set-env": "GITHUB_ENV",
    "add-path": "GITHUB_PATH",
}
_COMMAND = re.compile(rf"(?:::|##\[)({'|'.join(_FILES)})\b")
_HEAD = re.compile(r"(?:::|##\[)(?:add-path|[\w-]+ name=([^\n:;,\]]+))(?:::|;?\])")
_ECHO = re.compile(r"""echo +(?:-e +)?["']?|printf +["'](?=[^"'\n]*\\n["'])""")
_WRITE = re.compile(r"""(?i)\s*(echo|Write-Output|Write-Host) +["']""")
_ELSEWHERE = re.compile(r"\b(docker|podman|nerdctl|singularity|apptainer|kubectl|ssh|sudo|srun)\b")
_PORTABLE = re.compile(r'echo +"([\w :=,./-]|\$\([\w .-]+\))+"( +#.*)?')
_MULTILINE = re.compile(r"%0[AD]|%25|toJSON\(", re.IGNORECASE)
_PASSING_OUTPUT_ON = re.compile(
    r"program|list|subshell|(compound|if|case|for|while)_statement|(else|elif)_clause|case_item"
    r"|do_group|function_definition"
)
_PROGRAMS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")


class _UnsureError(Exception):
    """Its message says why the command cannot be rewritten."""


@dataclass(frozen=True)
class _Script:
    start: int
    end: int
    shell: str
    quote: str = '"'  # how a double quote is written there
    default: str = ""  # for a script that also runs where the variable is not set
    also: tuple[Edit, ...] = ()


def rewrite_commands(ledger: Ledger) -> None:
    workflows = Workflows(ledger.project.documents)
    for document in ledger.project.holding(_FILES):
        for found in _COMMAND.finditer(document.text):
            if _is_comment(document, found.start()):
                continue
            here = place(document, *found.span(), CODE)
            file = _FILES[found[1]]
            try:
                script = _script_at(workflows, document, found.start())
                edits = _joined([*_rewrite(document, script, found.start(), file), *script.also])
            except _UnsureError as doubt:
                answer = f"Append the value to ${file} by hand, or keep it with '# upgrader: keep'."
                ledger.add(ask(here, CODE, f"::{found[1]} is deprecated, but {doubt}", answer))
            else:
                reason = f"::{found[1]} is deprecated in favour of ${file}"
                ledger.add(Change(here, tuple(edits), reason, code=CODE))
                if part := _source_of_lines(document, script, found.start()):
                    reason = f"`{part}` may give several lines, and ${file} takes only one this way"
                    remedy = "If it does, write the value between 'NAME<<EOF' and 'EOF'."
                    ledger.hazard(here, "several-lines", reason, remedy)
    _note_programs(ledger)


def _joined(edits: list[Edit]) -> list[Edit]:
    """Insertions at one byte become one, so that their order is certain."""
    spans = groupby(edits, key=lambda edit: (edit.path, edit.start, edit.end))
    return [Edit(*span, "".join(edit.text for edit in same)) for span, same in spans]


def _is_comment(document: Document, offset: int) -> bool:
    # The `##[` form looks like a comment itself, so the test is on what comes before it.
    return offset > 0 and document.text[offset - 1] != "\n" and document.in_comment(offset - 1)


def _note_programs(ledger: Ledger) -> None:
    tree = ledger.project.tree
    files = tree.read(p for p in tree.paths if p.startswith(".github/") and p.endswith(_PROGRAMS))
    marks = [f"::{command}".encode() for command in _FILES]
    for path, data in sorted(files.items()):
        if isinstance(data, bytes) and any(mark in data for mark in marks):
            ledger.note(f"{path} prints a deprecated command too. Program source is never edited.")


def _script_at(workflows: Workflows, document: Document, offset: int) -> _Script:
    if document.kind is Kind.SHELL:
        return _script_file(workflows, document)
    for step in workflows.steps(document.path):
        if (run := step.node.get("run")) and run.start <= offset < run.end:
            return _script_in_step(workflows, step, run)
    raise _UnsureError("this is no 'run:' step or shell script")


def _script_file(workflows: Workflows, document: Document) -> _Script:
    name = posixpath.basename(document.path)
    steps = (step for path in workflows.holding(name.lower()) for step in workflows.steps(path))
    callers = [step for step in steps if name in step.node.text]
    if not callers or not all(name in step.script for step in callers):
        raise _UnsureError("no step runs this script directly, so the file may be out of its reach")
    if any(_ELSEWHERE.search(step.script) for step in callers):
        raise _UnsureError("the script may run in a container, where the value would be lost")
    return _Script(0, len(document.text), "bash", default=":-/dev/stdout")


def _script_in_step(workflows: Workflows, step: Step, run: Node) -> _Script:
    literal = run.style == "block_scalar" and run.text.startswith("|")
    escaped = {"double_quote_scalar": "\\", "single_quote_scalar": "''"}.get(run.style, "\0")
    if escaped in run.text or (not literal and "\n" in scalar(run)):
        raise _UnsureError("YAML folds or escapes this script")
    shells = set(map(_shell, runs_of(workflows, [step.document.path], lambda s: s is step)))
    start = run.start + (run.text.index("\n") if run.style == "block_scalar" else 0)
    quote = '\\"' if run.style == "double_quote_scalar" else '"'
    if len(shells) == 1 and "" not in shells:
        return _Script(start, run.end, shells.pop(), quote)
    if shells != {"bash", "pwsh"} or not _is_portable(step):
        raise _UnsureError("the step has no 'shell:', and its runners may not all use the same")
    return _Script(
        start, run.end, "bash", quote, also=(lines_after(step.document, run, ["shell: bash"]),)
    )


def _is_portable(step: Step) -> bool:
    """One echo, with nothing in it that bash and PowerShell read differently."""
    editable = not (step.node.is_flow or step.node.get("shell"))
    return editable and _PORTABLE.fullmatch(step.script) is not None


def _shell(run: StepRun) -> str:
    job, default = run.step.job, ("defaults", "run", "shell")
    node = run.step.node.get("shell") or job.node.get(*default) or job.document.yaml.get(*default)
    if node and (words := run.render(scalar(node)).split()):
        name = posixpath.basename(words[0]).removesuffix(".exe")
        return "bash" if name in ("sh", "zsh", "msys2") else name
    if run.host.system is None and "${{" in run.host.runner:
        return ""
    return "pwsh" if run.host.system == "Windows" else "bash"


def _rewrite(document: Document, script: _Script, at: int, file: str) -> list[Edit]:
    if (head := _HEAD.match(document.text, at)) is None:
        raise _UnsureError("its name cannot be read")
    if script.shell == "bash":
        start, end = _echo_span(document, script, at)
        variable = f"${{{file}{script.default}}}" if script.default else f"${file}"
        edits = [Edit(document.path, end, end, f" >> {script.quote}{variable}{script.quote}")]
    elif script.shell in ("pwsh", "powershell"):
        start, end, edits = _powershell_edits(document, script, at, file)
    else:
        raise _UnsureError("the step's shell is neither bash nor PowerShell")
    text = document.text[script.start : script.end]
    if _MULTILINE.search(document.text, start, end) or "%0a" in text.lower():
        raise _UnsureError("the value may have several lines, which need a delimiter in the file")
    return [Edit(document.path, *head.span(), f"{head[1]}=" if head[1] else ""), *edits]


def _source_of_lines(document: Document, script: _Script, at: int) -> str:
    if script.shell != "bash":  # PowerShell joins a command's lines with spaces
        return ""
    text = document.text[script.start : script.end]
    nodes, depth = _command_at(text, at - script.start)
    return " ".join(source_of_lines(nodes[depth], nodes[0], text).split())


def _command_at(text: str, offset: int) -> tuple[list[tree_sitter.Node], int]:
    """The nodes from the script down to an offset, and the index of the innermost command."""
    nodes = list(lineage(parse("bash", _with_heredocs_closed(text)), offset))
    return nodes, max((i for i, node in enumerate(nodes) if node.type == "command"), default=0)


def _echo_span(document: Document, script: _Script, at: int) -> tuple[int, int]:
    text = document.text[script.start : script.end]
    nodes, depth = _command_at(text, at - script.start)
    start, end = script.start + nodes[depth].start_byte, script.start + nodes[depth].end_byte
    echo = _ECHO.match(document.text, start)
    direct = all(map(_passes_output_on, nodes[:depth], nodes[1:], strict=False))
    if depth and direct and echo and echo.end() == at and not nodes[depth].has_error:
        return start, end
    if _ELSEWHERE.search(text, 0, at - script.start):
        raise _UnsureError(
            "it is printed in a container or elsewhere, where the value would be lost"
        )
    raise _UnsureError("it is not a plain echo to the step's output")


def _with_heredocs_closed(text: str) -> str:
    """YAML indents the word that ends a here-document. Line ends take the place of its padding."""
    for word in set(re.findall(r"<<-? *[\"']?(\w+)", text)):
        text = re.sub(rf"(?m)^ *{word}\r?$", lambda end: re.sub(r"\s", "\n", end[0]), text)
    return text


def _passes_output_on(outer: tree_sitter.Node, inner: tree_sitter.Node) -> bool:
    if outer.type == "pipeline":
        return inner.end_byte == outer.end_byte
    if outer.type == "redirected_statement" and inner == outer.child_by_field_name("body"):
        redirects = outer.children_by_field_name("redirect")
        return all(r.type == "file_redirect" and r.children[0].type == "<" for r in redirects)
    return _PASSING_OUTPUT_ON.fullmatch(outer.type) is not None


def _powershell_edits(
    document: Document, script: _Script, at: int, file: str
) -> tuple[int, int, list[Edit]]:
    start, end = document.line_span(document.line_of(at))
    start = max(start, script.start)
    line = document.text[start : min(end, script.end)].rstrip()
    end = start + len(line)
    write = _WRITE.match(line)
    rest = re.sub(r"\$\{\{.*?\}\}|\$\([^\n]*\)", "", document.text[at:end])
    if not write or start + write.end() != at or rest.find(write[0][-1]) != len(rest) - 1:
        raise _UnsureError("it is not a plain echo to the step's output")
    if _ELSEWHERE.search(document.text, script.start, at):
        raise _UnsureError("it may be printed in a container, where the value would be lost")
    # Windows PowerShell would write UTF-16 with `>>`.
    append = f" | Out-File -FilePath $env:{file} -Encoding utf8 -Append"
    edits = [Edit(document.path, end, end, append)]
    if write[1].lower() == "write-host":  # which writes past the pipeline
        edits.append(
            Edit(document.path, start + write.start(1), start + write.end(1), "Write-Output")
        )
    return start, end, edits
