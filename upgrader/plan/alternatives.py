"""What the members of a family are to each other: alternatives, or jobs of their own."""

import re
from collections.abc import Iterator, Sequence

from upgrader import versions
from upgrader.index.families import Family, Member, families_in
from upgrader.index.model import Grade, Role
from upgrader.plan.members import ANCHOR, ROW_NAME
from upgrader.plan.proposal import Request, Target
from upgrader.plan.select import Selection
from upgrader.syntax.listings import shape
from upgrader.syntax.model import Layout

_FALLBACKS = re.compile(r"(?i)cache.?from|restore.?keys")


def families_of(request: Request, selection: Selection) -> Iterator[Family]:
    """In the files that have an old version; also those families that have only one version."""
    for path in dict.fromkeys(m.path for m in selection.old if not m.only_describes):
        ours = {mention.start: mention for mention in selection.by_path[path]}
        # A number of weak grade is selected only if it is old, but its like holds other versions.
        signs = {mention.name or mention.found_by for mention in ours.values()}
        is_build_file = path in request.project.documents
        found = selection.candidates[path] if is_build_file else []
        alike = (m for m in found if m.grade >= Grade.HINTED and (m.name or m.found_by) in signs)
        keys = (mention for _, mention in sorted(({m.start: m for m in alike} | ours).items()))
        keys = (m for m in keys if not (m.only_describes or m.operator or m.role is Role.BUILD))
        yield from families_in(request.project.document(path), keys)


def extensible(families: Sequence[Family]) -> Iterator[Family]:
    """Those that say what is supported, each member once though two of its keys give a version."""
    families = [f for f in families if not (f.is_exceptions or _FALLBACKS.search(f.listing.name))]
    with_several = {family.document for family in families if family.has_several}
    seen = set[object]()
    for family in families:
        if family.has_several or (family.document not in with_several and _is_list_of_one(family)):
            items = {(family.document, member.item) for member in family.members}
            yield from [family] if seen.isdisjoint(items) else ()
            seen |= items


def dispensable(family: Family, leaving: list[Member], successor: Target | None) -> list[Member]:
    """The leaving members whose work another does. The rest move to the successor.

    `[3.9, 3.13]` tests the two ends of a range, so 3.13 does not stand in for a 3.9 that 3.10
    succeeds. Nor does any row stand in for the only one for Windows.
    """
    leaving = list(filter(family.can_edit, leaving))
    if family.is_exceptions and family.listing.layout in (Layout.VALUES, Layout.ROWS):
        return leaving
    gone = {member.version for member in leaving}
    heirs = [
        member
        for member in family.members
        if all(versions.compare(member.version, version) for version in gone)
        and not (successor and versions.compare(member.version, successor.to) > 0)
    ]
    if family.is_table or family.listing.layout is not Layout.ROWS:
        return leaving if heirs else []
    jobs = {sign for heir in heirs for sign in _signs_of_job(family, heir)}
    return [
        member
        for member in leaving
        if jobs & _signs_of_job(family, member) or (heirs and _only_adds_settings(family, member))
    ]


def repeated(selection: Selection, family: Family, moved: list[Member], to: str) -> list[Member]:
    """The moved members that would then be the same as another."""

    def likeness(member: Member) -> str:
        (at, _, end), text, pieces = member.item, family.document.text, []
        for mention in selection.within(family.document, at, end):
            pieces += [text[at : mention.start], mention.version.partition("-")[2]]
            at = mention.end
        return re.sub(rf"{ANCHOR.pattern}|[\s\"']", "", "".join([*pieces, text[at:end]]))

    others = set(family.members).difference(moved) if moved else ()
    there = {likeness(member) for member in others if not versions.compare(member.version, to)}
    lasting = {sign: member for member in moved if (sign := likeness(member)) not in there}
    staying = set(lasting.values())
    return [member for member in moved if member not in staying]


def _is_list_of_one(family: Family) -> bool:
    """It plainly lists versions, and is not a job's default: `[3.12]`, or a row named `py3.12`."""
    member = family.members[0]
    if family.listing.layout is Layout.ROWS:
        return family.is_list and family.is_matrix and bool(_names_with_version(family, member))
    is_bare = not shape(family.text(member)).strip("-0v")
    return is_bare and family.is_list and family.listing.layout is Layout.VALUES


def _names_with_version(family: Family, row: Member) -> list[str]:
    version = re.compile("[._-]?".join(versions.parts(row.version)[:2]))
    return list(filter(version.search, ROW_NAME.findall(family.text(row))))


def _signs_of_job(family: Family, row: Member) -> set[tuple[str, ...]]:
    """Two rows are one job for two versions if their texts or names differ only in numbers.

    Where the version is no axis, a row gives it to certain axes' values, which would have none.
    """
    own_key, axes = _axes(family, row)
    others = [f"{key}={value}" for key, value in sorted(axes.items()) if row.version not in value]
    served = [] if own_key in axes else others
    return {(shape(t), *served) for t in (family.text(row), *_names_with_version(family, row))}


def _axes(family: Family, row: Member) -> tuple[str, dict[str, str]]:
    """The key of a row's version, and what the row has for the axes of its matrix."""
    node = family.document.yaml.at(row.key.start)
    if node is None or node.parent is None:
        return "", {}
    matrices = [each for each in node.ancestors() if each.name == "matrix"][:1]
    axes = {child.name for matrix in matrices for child in matrix.children if child.is_list}
    return node.name, {c.name: c.text for c in node.parent.children if c.name in axes}


def _only_adds_settings(family: Family, row: Member) -> bool:
    """A row of `include` whose only axis is the version adds settings to that version's jobs."""
    own_key, axes = _axes(family, row)
    return axes.keys() == {own_key}
