"""Under `replace`: the older versions that a project uses beside newer ones on purpose."""

from collections.abc import Container, Iterator, Mapping, Sequence

from upgrader import versions
from upgrader.index.families import Family, Member
from upgrader.index.model import Mention, Role
from upgrader.index.words import product_words, words_of
from upgrader.plan.bounds import is_window
from upgrader.plan.proposal import Request, Target
from upgrader.plan.select import Selection
from upgrader.syntax.document import Document
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Layout

_OLD_ON_PURPOSE = {"oldest", "lowest", "min", "minimum", "msrv", "legacy", "prev", "previous"}


def spared_members(
    family: Family, target: Target, old: Container[Mention]
) -> tuple[list[Member], str]:
    """The members of a family that stay as they are, and why."""
    others = [m for m in family.members if versions.compare(m.version, target.to)]
    is_rows = family.listing.layout is Layout.ROWS and not family.is_table
    is_dispensable = family.is_list and (not is_rows or family.is_matrix)
    # Taking 3.11 out of `[3.10, 3.11, 3.12]` would leave a hole in what is supported.
    is_dispensable &= is_rows or any(
        m.key in old and m.version == family.versions[0] for m in others
    )
    if family.has(target.to) and not (is_dispensable and target.source):
        if is_rows and target.source:  # a row without a twin for the target is a job of its own
            twins = {shape(family.text(m)) for m in set(family.members).difference(others)}
            others = [member for member in others if shape(family.text(member)) in twins]
        return others, f"kept beside {target.toolkit.title} {target.to}"
    if target.source is None:
        newest = _newest(target, family.versions)
        older = [m for m in others if versions.compare(m.version, newest) < 0]
        return older, "an older member of a list of supported versions"
    # A row for 11.7 may use a wheel for 11.8, which is the row's business.
    theirs = [m for m in others if m.key not in old and target.toolkit.one_per_build]
    return theirs, "belongs to another version's row"


def older_twins(
    request: Request, selection: Selection, staying: Sequence[Mention]
) -> Iterator[Mention]:
    """Those that no list shows, for a rule without `from`. `staying` is what the lists keep."""
    target = selection.target
    new_major, series = versions.major(target.to), target.toolkit.series
    listed = {(m.path, series(m.version)) for m in staying if m.role is Role.PIN}

    def likeness(mention: Mention) -> tuple[str, str]:
        document = request.document(mention)
        word = document.text[slice(*document.word_at(mention.start))]
        return mention.path, shape(word) if mention.is_spelled else mention.name

    pins = [m for m in selection.mentions if m.role in (Role.PIN, Role.BUILD) and m.kind != "file"]
    pins += [
        m for m in selection.mentions if m.role is Role.BOUND and is_window(request, target, m)
    ]
    at_new_major = {likeness(m) for m in pins if versions.major(m.version) == new_major}
    lists = {(m.path, m.name) for m in staying if m.role is Role.PIN}
    newest_series = series(versions.newest(pin.version for pin in pins) or "")
    alike: dict[object, list[Mention]] = {}
    for pin in pins:
        document = request.document(pin)
        is_twin = versions.major(pin.version) < new_major and likeness(pin) in at_new_major
        # With `cu12` and `cu13` a file serves both majors.
        is_chosen = "." not in pin.version or is_in_list(document, pin)
        if is_twin and is_chosen and target.toolkit.one_per_build:
            yield pin
        elif (pin.path, series(pin.version)) in listed:
            yield pin  # the file's list keeps this version, so what sets it up is still needed
        elif series(pin.version) != newest_series and _is_for_oldest(document, pin):
            yield pin
        elif pin.name and (pin.path, pin.name) in lists and _is_in_matrix(document, pin):
            alike.setdefault((pin.path, pin.name), []).append(pin)
        elif _is_service(document, pin):
            alike.setdefault((likeness(pin), "service"), []).append(pin)
        elif target.toolkit.one_per_build and (variable := _variable_of(document, pin)):
            alike.setdefault(variable, []).append(pin)
        elif pin.kind in ("", "requirement"):
            name = (
                likeness(pin) if pin.is_spelled else (pin.path, *product_words(words_of(pin.name)))
            )
            alike.setdefault((name, pin.kind, *document.scopes_at(pin.start)[:1]), []).append(pin)
    for twins in alike.values():
        # A script that runs `python2.7` and `python3.9` means both, as do `GO_OLD` and `GO_NEW`.
        first = twins[0]
        is_command = first.is_spelled and not (first.kind or first.name)
        precision = 1 if is_command else target.toolkit.series_numbers
        newest = versions.cut(_newest(target, [pin.version for pin in twins]), precision)
        yield from (pin for pin in twins if versions.compare(pin.version, newest) < 0)


def _newest(target: Target, found: Sequence[str]) -> str:
    """The one to replace. `[12.8, 13.0]` has a build for each major, and 12.9 is for the first."""
    own = (v for v in found if versions.major(v) == versions.major(target.to))
    own = (v for v in own if versions.compare(v, target.to) <= 0)
    return (target.toolkit.one_per_build and versions.newest(own)) or versions.ascending(found)[-1]


def _variable_of(document: Document, pin: Mention) -> tuple[object, ...]:
    """For a script's variable. Its values in different branches are alternatives."""
    if not (pin.name and pin.is_spelled and document.shell_at(pin.start)):
        return ()
    scopes = (scope for scope in document.scopes_at(pin.start) if not scope.is_branch)
    is_assigned = document.text.endswith("=", 0, document.word_at(pin.start)[0])
    return (pin.path, pin.name, next(scopes, None)) if is_assigned else ()


def _is_for_oldest(document: Document, pin: Mention) -> bool:
    """Its variable, job, function or file is named for an older version that is supported."""
    scopes = document.scopes_at(pin.start)
    names = [pin.name, document.path.rpartition("/")[2], *(scope.name for scope in scopes)]
    return any(not _OLD_ON_PURPOSE.isdisjoint(words_of(name)) for name in names)


def _is_in_matrix(document: Document, mention: Mention) -> bool:
    node = document.yaml.at(mention.start)
    return node is not None and "matrix" in node.path


def _is_service(document: Document, mention: Mention) -> bool:
    """Services run side by side, as the source and the target of a migration do."""
    node = document.yaml.at(mention.start)
    return node is not None and mention.kind == "image" and node.path[-1:] == ("services",)


def is_in_list(document: Document, mention: Mention) -> bool:
    node = document.yaml.at(mention.start)
    return bool(node and node.parent and node.parent.is_list and not mention.is_spelled)


def kept_elsewhere(
    target: Target, moving: Sequence[Mention], spared: Mapping[Mention, Family]
) -> Iterator[Mention]:
    """Where a build has one version, what one list keeps is a build of its own in every file.

    So is the whole of a major that a list has beside a newer major. A bare `cu12` is needed while
    any 12.x stays, unless its own file leaves 12.
    """
    if not target.toolkit.one_per_build:
        return
    major = versions.major
    kept = [m for m in spared if m.role is Role.PIN and "." in m.version]
    listed = [m for m in kept if not spared[m].is_table]
    series = {versions.series(m.version) for m in listed}
    whole = {major(m.version) for m in listed if major(m.version) < major(spared[m].versions[-1])}
    whole.discard(major(target.to))
    needed = {major(m.version) for m in kept}
    leaving = {(m.path, major(m.version)) for m in moving if "." in m.version}
    for mention in moving:
        own = major(mention.version)
        is_needed = "." not in mention.version and own in needed
        is_own_build = versions.series(mention.version) in series or own in whole
        if is_own_build or (is_needed and (mention.path, own) not in leaving):
            yield mention
