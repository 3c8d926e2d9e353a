"""Which numbers a rule is about. A weak name counts if its number is the old version's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from upgrader import versions
from upgrader.index.actions import action_mentions
from upgrader.index.evidence import version_evidence
from upgrader.index.index import between
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.regions import named_lines
from upgrader.plan.belonging import Belonging, is_plain_pin, is_sure
from upgrader.plan.proposal import Objection, Request, Target
from upgrader.plan.write import suffix_end
from upgrader.rulebook.rule import Mode
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import Kind, is_test
from upgrader.syntax.model import Span

_ASKED_FOR = (Role.PIN, Role.BOUND)
_TELLING_TAG = re.compile(r":(\d[\d.]*)[_-][a-z]+\d[\d.]*")


@dataclass
class Selection:
    """One toolkit's mentions, as one rule sees them."""

    target: Target
    by_path: dict[str, list[Mention]] = field(default_factory=dict)  # of every version
    candidates: dict[str, list[Mention]] = field(default_factory=dict)  # of every grade too
    old: list[Mention] = field(default_factory=list)  # those that the rule is to move or drop
    objections: list[Objection] = field(default_factory=list)  # to numbers of unclear owner

    @property
    def mentions(self) -> list[Mention]:
        return [mention for found in self.by_path.values() for mention in found]

    def within(self, document: Document, start: int, end: int) -> list[Mention]:
        return between(self.by_path.get(document.path, []), start, end)


def select(request: Request, target: Target) -> Selection:
    index, name = request.index, target.name
    found = {path: index.candidates(name, path) for path in index.paths_of(name)}
    sure = [m for each in found.values() for m in each if is_sure(request, target, m)]
    sure = [mention for mention in sure if _was_released(request, mention)]
    strays = _numbered_otherwise(target, sure)
    olds = {
        m.version for m in sure if m.sets_version and is_old(request, target, m) and m not in strays
    }
    olds |= {target.source} if target.source and versions.is_version(target.source) else set()
    refs = (
        () if target.toolkit.has_file else action_mentions(request.project, request.catalog, name)
    )
    olds |= {m.version for m in refs if "." in m.version and is_old(request, target, m)}
    if not (olds or sure or refs or target.toolkit.has_file):
        olds = _pinned_in_source(request, target)
    tags = _telling_tags(request, [m for m in sure if m.version in olds])
    for document, lines in _elsewhere(request, target, olds):
        builds = document.kind.builds
        more = (
            index.candidates(name, document.path, *lines)
            if builds
            else index.on_lines(name, document, lines)
        )
        more = [*_in_same_tags(document, tags), *more]
        known = {mention.start: mention for mention in (*more, *found.get(document.path, ()))}
        found[document.path] = [known[start] for start in sorted(known)]
    # `flashinfer@0.4.1..0.5` means `flashinfer-cubin==0.4.1` where nothing fits the name better.
    is_named = refs or any(
        m.grade >= Grade.LIKELY and m.role in _ASKED_FOR for each in found.values() for m in each
    )
    least = Grade.HINTED if is_named or target.toolkit.has_file else Grade.DOUBTFUL
    selection, belonging = Selection(target), Belonging(request, target, olds, least)
    in_use = olds | {mention.version for mention in sure}
    for path, candidates in found.items():
        document = request.project.document(path)
        candidates = [_compact(target, m, in_use) for m in candidates if _was_released(request, m)]
        selection.candidates[path] = candidates
        ours = belonging.ours(document, candidates)
        old = [m for m in ours if is_old(request, target, m)]
        for mention in sorted(set(candidates).difference(ours), key=lambda m: m.start):
            is_artifact = mention.kind in ("image", "requirement")
            enough = belonging.least if is_artifact else Grade.HINTED
            enough = enough if mention.version.count(".") > 1 else Grade.LIKELY
            is_likely = enough <= mention.grade < Grade.SURE and "." in mention.version
            is_unmatched = is_likely and document.kind.builds and (not olds or bool(target.source))
            is_unmatched |= mention.found_by.startswith("a chain")
            is_alike = is_unmatched or belonging.agrees(mention)
            if is_alike and is_old(request, target, mention) and not index.is_anothers(mention):
                objection = belonging.objection(mention, old)
                selection.objections += [objection] if objection else []
                old += [mention] if objection is None or objection.code else []
                ours += [mention] if objection is None else []
        selection.by_path[path] = sorted(ours, key=lambda mention: mention.start)
        selection.old += sorted(old, key=lambda mention: mention.start)
        selection.objections += [belonging.question(m) for m in old if m in strays]
    return selection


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
    if mention.kind == "file":  # its offsets are within a path
        return False
    is_wildcard = request.document(mention).text.startswith((".x", ".*", "*"), mention.end)
    holds_whole_version = bool(mention.kind) or not mention.is_spelled
    return holds_whole_version and target.source == mention.version and not is_wildcard


def _has_earlier_suffix(document: Document, mention: Mention, target: Target) -> bool:
    """`4.1-p2` comes before `4.1-p3`. Plain `2.0.0` comes after any `2.0.0-rc1`."""
    written = document.lowered[
        mention.start : suffix_end(document, mention, target.to) or mention.end
    ]
    old, new = ([int(n) for n in re.findall(r"\d{1,9}", each)] for each in (written, target.to))
    return len(old) == len(new) and (old < new or written == target.source)


def _was_released(request: Request, mention: Mention) -> bool:
    """`cuda99` is no CUDA 9.9, since the catalog goes from 9.2 to 10.0."""
    if mention.form != "{major}{minor}":
        return True
    known = [versions.series(each) for each in request.catalog.releases(mention.toolkit)]
    signs = {versions.compare(mention.version, each) for each in known}
    return signs != {-1, 1}


def _numbered_otherwise(target: Target, sure: list[Mention]) -> set[Mention]:
    """Beside the image `redis:7`, the package `redis==5.0.1` is another product of that name."""
    pins = [mention for mention in sure if mention.sets_version]
    if target.source or target.toolkit.has_file or not (pins and target.to):
        return set()
    goal = versions.major(target.to)
    major = min((versions.major(pin.version) for pin in pins), key=lambda each: abs(goal - each))
    kinds = {pin.kind for pin in pins if versions.major(pin.version) == major}
    ours = {pin.version for pin in pins if pin.kind in kinds}
    return {pin for pin in pins if pin.version not in ours}


def _compact(target: Target, mention: Mention, in_use: set[str]) -> Mention:
    """Without a range of versions, `121` can be read as 12.1 only because 12.1 is in use."""
    if target.toolkit.has_file or mention.form != "{major}" or mention.grade < Grade.LIKELY:
        return mention
    series = (versions.series(each) for each in sorted(in_use) if "." in each)
    version = next((each for each in series if each.replace(".", "") == mention.version), None)
    return replace(mention, version=version, form="{major}{minor}") if version else mention


def _pinned_in_source(request: Request, target: Target) -> set[str]:
    """The old versions of a dependency that no build file has."""
    texts = request.project.texts_holding(target.toolkit.search_words)
    programs = (each for each in texts if each.kind.is_code and not is_test(each.path.lower()))
    return {
        mention.version
        for each in programs
        for mention in request.index.on_lines(target.name, each, named_lines(each, target.toolkit))
        if mention.grade is Grade.SURE
        and "." in mention.version
        and is_plain_pin(each, mention)
        and is_old(request, target, mention)
    }


def _telling_tags(request: Request, pins: list[Mention]) -> dict[str, Mention]:
    """A whole version with another one's mark, as in `:2.5.1_cu124`, is no coincidence."""
    images = (m for m in pins if m.kind == "image" and m.version.count(".") > 1)
    found = ((_TELLING_TAG.match(request.document(m).text, m.start - 1), m) for m in images)
    return {tag[0]: mention for tag, mention in found if tag}


def _in_same_tags(document: Document, tags: dict[str, Mention]) -> Iterator[Mention]:
    """The docs name the project's own images, which are tagged like the image under them."""
    for found in _TELLING_TAG.finditer(document.text) if document.kind is Kind.DOCS else ():
        if pin := tags.get(found[0]):
            place = document.path, document.line_of(found.start()), *found.span(1)
            evidence = f"the tag at {pin.path}:{pin.line}"
            yield Mention(
                *place, pin.toolkit, pin.version, Role.DOCS, kind="image", found_by=evidence
            )


def _elsewhere(
    request: Request, target: Target, olds: set[str]
) -> Iterator[tuple[Document, list[Span]]]:
    """The lines that hold an old version's number: in docs, in source, and far from any name."""
    project, index = request.project, request.index
    series = {versions.series(old) for old in olds if "." in old}
    # A full version is worth a look even in a build file that does not name the toolkit.
    full = [old for old in olds if old.count(".") > 1]
    for document in project.holding(series) if request.rule.mode is not Mode.ADD else ():
        is_named = document.path in index.paths_of(target.name)
        if document.kind is not Kind.OTHER and (
            lines := _lines(document, series if is_named else full)
        ):
            yield document, lines
    words = {each.replace(".", sign) for each in series for sign in (".", "-", "_", "")}
    words |= {name for v, name in target.toolkit.codenames.items() if _agrees_with(v, olds)}
    words |= {old for old in olds if "." not in old}
    if not olds or request.rule.mode is Mode.ADD:
        return
    for document in project.texts_holding(words, target.toolkit.search_words):
        named = named_lines(document, target.toolkit)
        spans = {(a, b) for a, b in named if any(map(document.lowered[a:b].__contains__, words))}
        # Programs are full of decimals. A version in one is in a string, or has a third number.
        forms = ('"{}', "'{}", "v{}", "{}.") if document.kind.is_code else ("{}",)
        spans.update(_lines(document, (f.format(s) for f in forms for s in series if named)))
        if spans:
            yield document, sorted(spans)


def _lines(document: Document, words: Iterable[str]) -> list[Span]:
    return sorted({span for word in words for span in document.lines_holding(word)})


def _agrees_with(version: str, olds: set[str]) -> bool:
    return any(versions.compare(version, old) == 0 for old in olds)
