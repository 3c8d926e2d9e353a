"""Which mentions a rule may touch: `paths`, `exclude`, `keep` and `where`."""

import re
from collections.abc import Iterable

from upgrader import versions
from upgrader.index.evidence import system_evidence, version_evidence
from upgrader.index.model import Mention
from upgrader.plan.proposal import Objection, Request, ask, keep
from upgrader.rulebook.globs import glob_matches
from upgrader.rulebook.rule import Keep, Rule
from upgrader.syntax.document import Document
from upgrader.syntax.text import from_user

_KEEP = re.compile(r"(?i)(?:#|//|::|<!--|\brem)\s*upgrader:\s*keep\b")
_FIXTURES = re.compile(r"(?i)(?:^|/)_*fixtures_*/")
_SYSTEM_TITLES = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}


def covers(rule: Rule, path: str) -> bool:
    included = not rule.paths or glob_matches(rule.paths, path)
    return included and not glob_matches(rule.exclude, path)


def kept_by(keeps: Iterable[Keep], document: Document, offset: int) -> str:
    """Why the user wants this place left alone; empty if they did not say so."""
    line = document.line_of(offset)
    if "upgrader:" in document.lowered and _has_keep_comment(document, line, offset):
        return "marked '# upgrader: keep'"
    return "listed under 'keep'" if _is_listed(keeps, document, line) else ""


def out_of_reach(request: Request, mention: Mention) -> str:
    if not covers(request.rule, mention.path):
        return "outside the rule's paths"
    return kept_by(request.rule.keep, request.document(mention), mention.start)


def is_confirmed(request: Request, mention: Mention) -> bool:
    """The rule's `change` says that the edit which a question proposes here is right."""
    return _is_listed(request.rule.change, request.document(mention), mention.line)


def admission(request: Request, mention: Mention) -> tuple[Objection | None, tuple[str, ...]]:
    """Why the rule does not apply here, if it does not, and the evidence for its `where`."""
    if reason := out_of_reach(request, mention):
        return keep(mention, reason), ()
    if _is_test_input(request, mention):
        return keep(mention, "in a fixture that no build file uses"), ()
    answers = [_answer(request, mention, *condition) for condition in request.rule.where.items()]
    evidence = tuple(evidence for _, _, evidence in answers if evidence)
    if refusal := next((words for holds, words, _ in answers if holds is False), ""):
        return keep(mention, refusal), evidence
    if doubt := next((words for holds, words, _ in answers if holds is None), ""):
        question = f"Does the rule's 'where' hold here? {doubt}."
        return ask(mention, "where-unsure", question), evidence
    return None, evidence


def _is_test_input(request: Request, mention: Mention) -> bool:
    """Tests read such a file and expect what it says now. A rule's `paths` may still choose it."""
    if request.rule.paths or not _FIXTURES.search(mention.path):
        return False
    users = request.index.links.users_of(mention.path)
    return request.document(mention).kind.builds and all(_FIXTURES.search(u.path) for u in users)


def _is_listed(places: Iterable[Keep], document: Document, line: int) -> bool:
    return any(
        glob_matches((each.path,), document.path)
        and from_user(each.text) in document.line_text(line)
        for each in places
    )


def _has_keep_comment(document: Document, line: int, offset: int) -> bool:
    """On the line or above it, or above the command or YAML block that the line belongs to."""
    if _KEEP.search(document.line_text(line)):
        return True
    firsts = list(range(document.line_of(document.statement_at(offset)[0]), line + 1))
    if node := document.yaml.at(offset):
        firsts += [document.line_of(each.entry_start) for each in node.ancestors() if each.parent]
    return any(_KEEP.match(document.line_text(n - 1).strip()) for n in firsts if n > 1)


def _answer(
    request: Request, mention: Mention, key: str, wanted: str
) -> tuple[bool | None, str, str]:
    """Yes, no or unsure, the words for it, and the evidence."""
    if key == "os":
        systems, source = system_evidence(request.document(mention), mention)
        title, verdicts = "the system", {system == wanted for system in systems}
        seen = " and ".join(_SYSTEM_TITLES[system] for system in sorted(systems))
    else:
        # `cuda12` cannot say whether CUDA is 12.4, but it does say that it is not 11.8.
        needed = len(versions.parts(wanted)) if versions.is_version(wanted) else 1

        def is_telling(other: Mention) -> bool:
            precise = len(versions.parts(other.version)) >= min(needed, 2)
            return precise or not versions.matches(other.version, wanted)

        evidence = version_evidence(request.index, key, mention, is_telling)
        found = [other.version for other in evidence.mentions] if evidence else []
        title, source = request.title(key), evidence.source if evidence else ""
        verdicts = {versions.matches(version, wanted) for version in found}
        seen = " and ".join(versions.ascending(map(versions.series, found)))
    if not verdicts:
        return None, f"Nothing near says what {title} is", ""
    shown = f"{title} is {seen} here: {source}"
    if len(verdicts) > 1:
        return None, f"It serves {seen}" if key == "os" else f"It serves {title} {seen}", shown
    return verdicts.pop(), f"{title} is not {_SYSTEM_TITLES.get(wanted, wanted)} here", shown
