"""The version of its base that a library's build is labelled with, as in `8.9.6.50-1+cuda12.2`."""

from collections.abc import Iterator
from dataclasses import replace

from upgrader import versions
from upgrader.catalog.builds import build_fit, nearest_built, packaged_for
from upgrader.catalog.queries import Query, Source
from upgrader.catalog.stack import Fit
from upgrader.index import notation
from upgrader.index.artifacts import artifacts_at
from upgrader.index.evidence import version_evidence
from upgrader.index.model import Mention
from upgrader.plan.proposal import ALSO_ANSWER, Change, Note, Outcome, Proposal, ask, doubt, keep
from upgrader.plan.renaming import series_at
from upgrader.plan.vendor_names import confirmed, written


def name_builds(proposal: Proposal) -> Iterator[Outcome]:
    request, changes = proposal.request, proposal.changes
    places = {
        (base, m.path)
        for m in proposal.moving()
        if (base := m.toolkit if m.kind == "build" else request.toolkit(m.toolkit).built_for)
    }
    for suffix in (each for place in sorted(places) for each in request.index.in_file(*place)):
        is_settled = suffix in changes and (changes[suffix].is_confirmed or not changes[suffix].to)
        if suffix.kind != "build" or not suffix.is_spelled or is_settled:
            continue
        library = _library_of(proposal, suffix)
        if library and (suffix in changes or (library in changes and changes[library].to)):
            yield from _use_published_build(proposal, suffix, library)
        elif suffix in changes:
            yield doubt(suffix, "nothing confirms that this build exists")


def _library_of(proposal: Proposal, suffix: Mention) -> Mention | None:
    """The version that a suffix labels: in the same word, or in a variable that the word uses."""
    request = proposal.request
    candidates = (
        mention
        for artifact in artifacts_at(request.index, request.document(suffix), suffix.start)
        for piece in reversed(artifact.pieces)
        for library in request.project.rulebook.toolkits_naming("built-for")
        if library.built_for == suffix.toolkit
        for mention in reversed(request.index.within(library.name, *piece))
    )
    return next((mention for mention in candidates if "." in mention.version), None)


def _use_published_build(
    proposal: Proposal, suffix: Mention, library: Mention
) -> Iterator[Outcome]:
    catalog, title = proposal.request.catalog, proposal.request.title
    version, base = proposal.version_after(library), _base_wanted(proposal, suffix)
    name, base_title = f"{title(library.toolkit)} {version}", title(suffix.toolkit)
    moving = [mention for mention in (suffix, library) if mention in proposal.changes]
    yield from (confirmed(proposal, mention) for mention in moving)
    sure, seen = _builds(proposal, library, suffix, version)
    since = catalog.data(suffix.toolkit).get("compatible_minors_since")
    is_compatible = bool(since) and versions.compare(base, since) >= 0
    shown = notation.precision(suffix.form, suffix.version)
    build = _closest(
        [b for b in sure + seen if len(versions.parts(b)) == shown], base, is_compatible
    )
    # Beside its own major, a release is built only for the last minor of the one before.
    series = catalog.data(suffix.toolkit).get("series", ())
    is_early_minor = is_compatible and any(_is_later_minor(each, base) for each in series)
    is_much_older = any(versions.major(each) > versions.major(base) + 1 for each in sure)
    lacks_it = bool(sure) and (is_early_minor or is_much_older)
    lacks_it = lacks_it or build_fit(catalog, library.toolkit, version, base) is Fit.NO
    newer, missing = (
        packaged_for(catalog, library.toolkit, base),
        f"{name} has no build for {base_title} {base}",
    )
    if build is None and lacks_it:
        nearest = newer or nearest_built(catalog, library.toolkit, version, base)
        answer = f"Move '{suffix.toolkit}' in the same rule. Or: {ALSO_ANSWER}"
        if nearest and library not in moving:
            answer = f"Add '{library.toolkit}: {nearest}' under 'upgrade'."
        yield from (ask(mention, "no-build", f"{missing}.", answer) for mention in moving)
        return
    if build == suffix.version and library not in moving:
        yield keep(suffix, f"{missing}; this one works with it")
        if newer:
            advice = f"add '{library.toolkit}: {newer}' to 'upgrade'"
            yield Note(f"For {base_title} {base}'s own build, {advice}.")
    if build and versions.compare(build, proposal.version_after(suffix)) != 0:
        reason = f"{name} is published as built for {base_title} {build}"
        for each in written(proposal, suffix, build, reason, build):
            yield replace(each, follows=(library,)) if isinstance(each, Change) else each
        moving.append(suffix)
    if build not in sure:
        why = f"nothing confirms a build of {name} for {base_title} {build or base}"
        yield from (doubt(mention, why) for mention in moving)


def _base_wanted(proposal: Proposal, suffix: Mention) -> str:
    """A suffix that lagged behind its toolkit follows it into a new major."""
    own, target = proposal.version_after(suffix), proposal.request.targets.get(suffix.toolkit)
    around = series_at(proposal, suffix.toolkit, suffix) if target and target.to else None
    if around is None or target is None or versions.major(around) == versions.major(own):
        return own
    return around if versions.compare(around, target.release) == 0 else own


def _builds(
    proposal: Proposal, library: Mention, suffix: Mention, version: str
) -> tuple[list[str], list[str]]:
    """The labels that are confirmed for this form of the release, and those only seen."""
    index, catalog = proposal.request.index, proposal.request.catalog
    releases = catalog.releases(library.toolkit)
    known = releases.get(
        versions.newest(v for v in releases if versions.within(v, version)) or "", {}
    )
    form = "archive" if library.kind in ("archive", "download") else "package"
    sure, apt = known.get("builds", {}).get(form, []), catalog.data("apt-indexes")
    package = apt["packages"].get(library.toolkit) if form == "package" else None
    if package and (system := version_evidence(index, apt["system"], suffix, _is_dotted)):
        folder = apt["system"] + proposal.version_after(system.mentions[0]).replace(".", "")
        query = Query(Source.APT, folder, package.format(major=versions.major(version)))
        answer = catalog.live(query, needed=not sure)
        listed = (v.partition(f"+{suffix.toolkit}") for v in (answer["versions"] if answer else ()))
        if live := [label for own, _, label in listed if label and own.startswith(f"{version}-")]:
            return live, []
    return sure, known.get("unconfirmed_builds", [])


def _closest(builds: list[str], base: str, is_compatible: bool) -> str | None:
    """The exact label; else, where the minors of a major are compatible, the nearest of those."""
    if exact := next((build for build in builds if versions.compare(build, base) == 0), None):
        return exact
    alike = versions.ascending(b for b in builds if versions.major(b) == versions.major(base))
    earlier = [build for build in alike if versions.compare(build, base) < 0]
    return next(iter(earlier[-1:] or alike), None) if is_compatible else None


def _is_later_minor(series: str, version: str) -> bool:
    return (
        versions.major(series) == versions.major(version) and versions.compare(series, version) > 0
    )


def _is_dotted(mention: Mention) -> bool:
    return "." in mention.version
