"""Which numbers a rule is about. A weak name counts if its number is the old version's."""

from dataclasses import dataclass, field, replace

from upgrader import versions
from upgrader.index.actions import action_mentions
from upgrader.index.index import between
from upgrader.index.model import Grade, Mention, Role
from upgrader.index.regions import named_lines
from upgrader.plan.belonging import Belonging, is_plain_pin, is_sure
from upgrader.plan.elsewhere import candidates_elsewhere
from upgrader.plan.old_versions import is_old
from upgrader.plan.proposal import Objection, Request, Target
from upgrader.syntax.document import Document
from upgrader.syntax.kinds import is_test

_ASKED_FOR = (Role.PIN, Role.BOUND)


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
    for document, more in candidates_elsewhere(request, target, olds, sure):
        known = {mention.start: mention for mention in (*more, *found.get(document.path, ()))}
        found[document.path] = [known[start] for start in sorted(known)]
    # `zork@0.4.1..0.5` means `zork-kernels==0.4.1` where nothing fits the name better.
    is_named = refs or any(
        m.grade >= Grade.LIKELY and m.role in _ASKED_FOR for each in found.values() for m in each
    )
    least = Grade.HINTED if is_named or target.toolkit.has_file else Grade.DOUBTFUL
    selection, belonging = Selection(target), Belonging(request, target, olds, least)
    in_use = sorted(olds | {mention.version for mention in sure}, reverse=True)
    compact = {versions.series(v).replace(".", ""): versions.series(v) for v in in_use if "." in v}
    for path, candidates in found.items():
        document = request.project.document(path)
        candidates = [_compact(target, m, compact) for m in candidates if _was_released(request, m)]
        selection.candidates[path] = candidates
        ours = belonging.ours(document, candidates)
        old = [m for m in ours if is_old(request, target, m)]
        for mention in sorted(set(candidates).difference(ours), key=lambda m: m.start):
            is_artifact = mention.kind in ("image", "requirement")
            enough = belonging.least if is_artifact else Grade.HINTED
            enough = enough if mention.version.count(".") > 1 else Grade.LIKELY
            is_likely = enough <= mention.grade < Grade.SURE and "." in mention.version
            is_unmatched = is_likely and document.kind.builds and (not olds or bool(target.source))
            is_alike = is_unmatched or mention.is_lost or belonging.agrees(mention)
            if is_alike and is_old(request, target, mention) and not index.is_anothers(mention):
                objection = belonging.objection(mention, old)
                selection.objections += [objection] if objection else []
                old += [mention] if objection is None or objection.code else []
                ours += [mention] if objection is None else []
        selection.by_path[path] = sorted(ours, key=lambda mention: mention.start)
        selection.old += sorted(old, key=lambda mention: mention.start)
        selection.objections += [belonging.question(m) for m in old if m in strays]
    return selection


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


def _compact(target: Target, mention: Mention, in_use: dict[str, str]) -> Mention:
    """Without a range of versions, `121` can be read as 12.1 only because 12.1 is in use."""
    if target.toolkit.has_file or mention.form != "{major}" or mention.grade < Grade.LIKELY:
        return mention
    version = in_use.get(mention.version)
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
