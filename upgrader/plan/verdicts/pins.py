"""Which mentions are of the old version, and how the new one is written in their place."""

import re

from upgrader import versions
from upgrader.mentions import notation
from upgrader.mentions.evidence import version_evidence
from upgrader.mentions.model import Mention
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.rulebook.rule import Upgrade
from upgrader.syntax.document import Document

ALSO_ANSWER = "Give the new text in the rule, as 'also: [{replace: OLD, with: NEW}]'."

_LOSES_ITS_ZERO = re.compile(r"\d+\.\d*0")


def is_old(draft: Draft, upgrade: Upgrade, mention: Mention) -> bool:
    source, to, version = upgrade.source, upgrade.to, mention.version
    if source is not None and not versions.matches(version, source):
        return False
    if to is None:
        return True
    if (sign := versions.compare(version, to)) == 0:
        return _must_grow(draft, upgrade, mention) or _other_variant(upgrade, mention)
    return sign < 0 or (source is not None and not versions.matches(to, source))


def _other_variant(upgrade: Upgrade, mention: Mention) -> bool:
    """From `macos-15` to `macos-15-intel`."""
    return "-" in (upgrade.to or "") and mention.version == upgrade.source != upgrade.to


def _must_grow(draft: Draft, upgrade: Upgrade, mention: Mention) -> bool:
    """`6.0` becomes `6.0.2` where the rule would otherwise be lost."""
    to, shown = upgrade.to or "", len(versions.parts(mention.version))
    if mention.form != "{version}" or not 2 <= shown < len(versions.parts(to)):
        return False
    if draft.toolkit(mention.toolkit).short_versions == "zero":
        return versions.order(mention.version) != versions.order(to)
    holds_whole_version = bool(mention.kind) or not mention.is_spelled
    return holds_whole_version and upgrade.source == mention.version


def belongs_to_another(draft: Draft, upgrade: Upgrade, mention: Mention) -> str:
    """`cu11` may stand for 11.8, but not beside CUDA 11.7. Gives that other version, if any."""
    source, shown = upgrade.source or "", len(versions.parts(mention.version))
    if not versions.is_version(source) or shown >= len(versions.parts(source)):
        return ""

    def says_more(other: Mention) -> bool:
        longer = len(versions.parts(other.version)) > shown
        return longer and versions.within(other.version, mention.version)

    evidence = version_evidence(draft.finder, mention.toolkit, mention, says_more)
    if evidence is None or any(versions.matches(m.version, source) for m in evidence.mentions):
        return ""
    return evidence.mentions[0].version


def move(draft: Draft, mention: Mention, reason: str = "") -> None:
    """Change a mention to the target, in its own spelling."""
    toolkit = draft.toolkit(mention.toolkit)
    to = draft.upgrades[mention.toolkit].to or ""
    version = _version_for(draft, mention, to)
    text = notation.write(toolkit, mention.form, version) if version else None
    if version is None or text is None:
        question = f"Which {toolkit.title} {to} release is meant? This place needs more than {to}."
        draft.ask(
            mention, "unknown-release", question, "Give the whole version as the rule's 'to'."
        )
        return
    if mention.version.partition("-")[2] not in ("", version.partition("-")[2]):
        question = f"Which kind of machine is meant? This is {mention.version}; the rule says {to}."
        draft.ask(mention, "runner-variant", question)
        return
    write(draft, mention, text, reason or f"{toolkit.title} {mention.version} becomes {to}")
    draft.new_versions[mention] = max(to, version, key=len)


def write(draft: Draft, mention: Mention, text: str, reason: str) -> None:
    document = draft.document(mention)
    if text == document.lowered[mention.start : mention.end]:
        draft.keep(mention, "written the same for the new version")
        return
    if _LOSES_ITS_ZERO.fullmatch(text) and _is_plain_scalar(document, mention):
        quote = "'" if document.text.count("'") > document.text.count('"') else '"'
        text = f"{quote}{text}{quote}"  # YAML would read 3.10 as 3.1
    draft.change(mention, reason, Edit(mention.path, mention.start, mention.end, text))


def _is_plain_scalar(document: Document, mention: Mention) -> bool:
    node = document.yaml.at(mention.start)
    plain = (each for each in (node, node and node.key) if each and each.style == "plain_scalar")
    return any((each.start, each.end) == (mention.start, mention.end) for each in plain)


def _version_for(draft: Draft, mention: Mention, to: str) -> str | None:
    """The target at the precision of this place; None if nobody knows that many numbers."""
    style = draft.toolkit(mention.toolkit).short_versions
    shown = notation.precision(mention.form, mention.version)
    if "{variant}" in mention.form:
        return to if "-" in to else "-".join([to, *mention.version.split("-")[1:]])
    if style == "zero" and "." in to and shown > 1:
        return _with_or_without_zero(mention, to)
    if mention.form == "{version}" and versions.compare(mention.version, to) == 0:
        return to
    if shown <= len(versions.parts(to)):
        return versions.cut(to, shown)
    release = draft.release(mention.toolkit)
    if release != to or (style != "newest" and to in draft.catalog.releases(mention.toolkit)):
        return versions.cut(release, shown)
    return to if style == "newest" and mention.kind == "image" else None


def _with_or_without_zero(mention: Mention, to: str) -> str:
    """ROCm 6.2.0 is `6.2` in tags and addresses, and 6.2.4 is never `6.2`."""
    whole = versions.cut(f"{to}.0", 3)
    writes_zero = mention.form != "{version}" or versions.parts(mention.version)[2:] == ["0"]
    return whole if writes_zero else whole.removesuffix(".0")
