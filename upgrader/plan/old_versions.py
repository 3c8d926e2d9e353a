"""Whether a version is one that a rule is to move or drop."""

import re

from upgrader import versions
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention
from upgrader.plan.proposal import Request, Target
from upgrader.plan.write import holds_whole_source, suffix_end
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document


def is_old(request: Request, target: Target, mention: Mention) -> bool:
    source, to, version = target.source, target.to, mention.version
    if source is not None and not versions.matches(version, source):
        return False
    if not to:
        return "." in version or "." not in (source or "")  # `cuda12` outlives CUDA 12.1
    if (sign := versions.compare(version, to)) == 0:
        return _changes_within_series(request, target, mention)
    return sign < 0 or (source is not None and not versions.matches(to, source))


def other_owner(request: Request, target: Target, mention: Mention) -> str:
    """`cu11` may stand for 11.8, but not beside CUDA 11.7. Gives that other version, if any."""
    source, shown = target.source or "", len(versions.parts(mention.version))
    if not versions.is_version(source) or shown >= len(versions.parts(source)):
        return ""

    def says_more(other: Mention) -> bool:
        longer = len(versions.parts(other.version)) > shown
        return longer and versions.within(other.version, mention.version)

    is_build_file = request.document(mention).kind.builds
    evidence = (
        version_evidence(request.index, target.name, mention, says_more) if is_build_file else None
    )
    if evidence is None or any(versions.matches(m.version, source) for m in evidence.mentions):
        return ""
    return evidence.mentions[0].version


def _changes_within_series(request: Request, target: Target, mention: Mention) -> bool:
    """`macos-15` to `macos-15-intel`, `3.13.0rc2` to `3.13.0`, and `6.0` to `6.0.2`."""
    to, shown = target.to, len(versions.parts(mention.version))
    if "-" in to and mention.version == target.source != to:
        return True
    if mention.form not in ("{version}", "{major}") or request.rule.mode is not Mode.REPLACE:
        return False
    if "-" in to and mention.kind != "file":
        return _has_earlier_suffix(request.document(mention), mention, target)
    if mention.end - mention.start > len(mention.version):
        return True
    if not 2 <= shown < len(versions.parts(to)):
        return False
    if target.toolkit.short_versions == "zero":
        return versions.order(mention.version) != versions.order(to)
    # The offsets of a file's name are within its path.
    return mention.kind != "file" and holds_whole_source(request.document(mention), target, mention)


def _has_earlier_suffix(document: Document, mention: Mention, target: Target) -> bool:
    """`4.1-p2` comes before `4.1-p3`. Plain `2.0.0` comes after any `2.0.0-rc1`."""
    written = document.lowered[
        mention.start : suffix_end(document, mention, target.to) or mention.end
    ]
    old, new = ([int(n) for n in re.findall(r"\d{1,9}", each)] for each in (written, target.to))
    return len(old) == len(new) and (old < new or written == target.source)
