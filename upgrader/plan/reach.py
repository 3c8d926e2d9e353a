"""Which mentions a rule may touch: `paths`, `exclude`, `keep` and `where`."""

import re
from collections.abc import Iterable

from upgrader import versions
from upgrader.mentions.evidence import system_evidence, version_evidence
from upgrader.mentions.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.rulebook.globs import glob_matches
from upgrader.rulebook.rule import Keep, Rule
from upgrader.syntax.document import Document
from upgrader.syntax.text import from_user

_KEEP = re.compile(r"(?i)(?:#|//|::|\brem)\s*upgrader:\s*keep\b")
_SYSTEM_TITLES = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}


def covers(rule: Rule, path: str) -> bool:
    included = not rule.paths or glob_matches(rule.paths, path)
    return included and not glob_matches(rule.exclude, path)


def kept_by(keeps: Iterable[Keep], document: Document, offset: int) -> str:
    """Why the user wants this place left alone; empty if they did not say so."""
    line = document.line_of(offset)
    if "upgrader:" in document.lowered and _has_keep_comment(document, line, offset):
        return "marked '# upgrader: keep'"
    for keep in keeps:
        if glob_matches((keep.path,), document.path) and (
            from_user(keep.text) in document.line_text(line)
        ):
            return "listed under 'keep'"
    return ""


def out_of_reach(draft: Draft, mention: Mention) -> str:
    if not covers(draft.rule, mention.path):
        return "outside the rule's paths"
    return kept_by(draft.rule.keep, draft.document(mention), mention.start)


def admit(draft: Draft, mention: Mention) -> bool:
    """Whether the rule applies here. If not, the mention gets its verdict."""
    if reason := out_of_reach(draft, mention):
        draft.keep(mention, reason)
        return False
    answers = [_answer(draft, mention, *condition) for condition in draft.rule.where.items()]
    if refusal := next((words for holds, words in answers if holds is False), ""):
        draft.keep(mention, refusal)
    elif doubt := next((words for holds, words in answers if holds is None), ""):
        if mention.role is Role.COMMENT:
            draft.keep(mention, "a comment")
        else:
            draft.ask(mention, "where-unsure", f"Does the rule's 'where' hold here? {doubt}.")
    return all(holds for holds, _ in answers)


def _has_keep_comment(document: Document, line: int, offset: int) -> bool:
    """On the line or above it, or above the command or YAML block that the line belongs to."""
    if _KEEP.search(document.line_text(line)):
        return True
    firsts = [line]
    while firsts[-1] > 1 and document.line_text(firsts[-1] - 1).rstrip().endswith("\\"):
        firsts.append(firsts[-1] - 1)
    if node := document.yaml.at(offset):
        firsts += [document.line_of(each.entry_start) for each in node.ancestors() if each.parent]
    return any(_KEEP.match(document.line_text(n - 1).strip()) for n in firsts if n > 1)


def _answer(draft: Draft, mention: Mention, key: str, wanted: str) -> tuple[bool | None, str]:
    """Yes, no or unsure, and the words for it."""
    if key == "os":
        systems, source = system_evidence(draft.document(mention), mention)
        title, verdicts = "the system", {system == wanted for system in systems}
        seen = " and ".join(_SYSTEM_TITLES[system] for system in sorted(systems))
    else:
        # `cuda12` cannot say whether CUDA is 12.4, but it does say that it is not 11.8.
        needed = len(versions.parts(wanted)) if versions.is_version(wanted) else 1

        def is_telling(other: Mention) -> bool:
            precise = len(versions.parts(other.version)) >= min(needed, 2)
            return precise or not versions.matches(other.version, wanted)

        evidence = version_evidence(draft.finder, key, mention, is_telling)
        found = [other.version for other in evidence.mentions] if evidence else []
        title, source = draft.title(key), evidence.source if evidence else ""
        verdicts = {versions.matches(version, wanted) for version in found}
        seen = " and ".join(versions.ascending(map(versions.series, found)))
    if not verdicts:
        return None, f"Nothing near says what {title} is"
    draft.explain(mention, f"{title} is {seen} here: {source}")
    if len(verdicts) > 1:
        return None, f"It serves {seen}" if key == "os" else f"It serves {title} {seen}"
    return verdicts.pop(), f"{title} is not {_SYSTEM_TITLES.get(wanted, wanted)} here"
